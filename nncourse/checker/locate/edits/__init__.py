"""The small changes that might repair an answer.

Each undoes a slip that people make, and is one that a teacher would suggest. To teach the search a
new kind of slip, yield one more `Option` from the file that fits:

    omissions      a step is missing around an expression
    replacements   an expression is wrong; `operations` has the sums, calls and indexings
    restatements   a right expression stands in the wrong kind of statement
    moves          a statement stands in the wrong place
    twins          one slip is repeated in a few like places

`option` has the scale of costs, and `scope` has what an edit can bring in.
"""

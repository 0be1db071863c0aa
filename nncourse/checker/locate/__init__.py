"""Find the line of an answer that is at fault, and blame none without proof.

A beginner believes a verdict, and will edit a correct line if it says so. There are three kinds of
proof, which are sought in this order:

1. At a glance (`glance`). Some code is never what was meant, such as `B[0] == 0` on its own.
2. By repair (`search`). Small edits are tried, likeliest first. If one makes the tests pass, and no
   edit on another line does so as plausibly (`choice`), then the fault is where that edit is.
3. By values (`reading`). The answer's variables are compared with the worked solution's. A line
   that turns right values into a wrong one is at fault.

Without a proof, the verdict says how far the answer is right, and stops.

Start reading at `locating`, which runs these steps. `blame` decides what they have proved, and
`wording` says it. The other files serve them:

    program, syntax    the answer and its helpers as syntax trees, and a count of the work done
    trace, values      what each statement made, and the numbers of the worked solution
    edits, candidates  the kinds of slip, and the list of all the edits to one answer
    order              which of those to try first
    change, preview    making one edit, and seeing what its line then gives
    mender             running the edited answer, and judging how far it gets
    clues, influence   what guides the search in a learner's own network, which has no solution
    location           what is handed back
"""

from nncourse.checker.locate.locating import locations
from nncourse.checker.locate.location import Location

__all__ = ["Location", "locations"]

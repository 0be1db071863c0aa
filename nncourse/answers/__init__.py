"""A learner's answers. Their notebooks are the only record of them, and are never run again.

An answer gets from a saved notebook into another lesson in four steps.

1. Read. `reading.py` opens the file, `statements.py` and `scopes.py` tell what each statement is,
   and `work.py` tells which others it needs.
2. Find. `saved.py` lists the attempts at an exercise. It leaves out the lessons' own code
   (`released.py`), and keeps the lesson's data from them (`lesson_data.py`).
3. Choose. `choice.py` takes the first attempt that passes and is not refused (`refusals.py`).
   `attempts.py` does the testing for a learner's folder.
4. Load. `loading.py` runs the answer with just the statements that it needs, and `arrays.py` gives
   its results the types that the lessons expect.

A learner calls `mine.py` (`my_answers`), `overview.py` (`progress`) and `export.py`. `live.py` and
`typed.py` apply the same rules to a running kernel, so that `check` agrees with what is saved.
"""

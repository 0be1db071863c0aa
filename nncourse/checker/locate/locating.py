"""The way in: trace the answer, glance at it, search for a repair, and say what is known."""

from collections.abc import Iterator
from contextlib import chdir, contextmanager
from tempfile import TemporaryDirectory

import numpy as np

import nncourse as nc
from nncourse.checker import errors
from nncourse.checker.definition import EXERCISES, Exercise
from nncourse.checker.locate.blame import SLIGHT_MARGIN, blamed
from nncourse.checker.locate.clues import Clues
from nncourse.checker.locate.glance import at_a_glance
from nncourse.checker.locate.influence import Influence, influence_of
from nncourse.checker.locate.location import NOWHERE, Location, located, marked
from nncourse.checker.locate.mender import Gain, Mender
from nncourse.checker.locate.program import Program
from nncourse.checker.locate.search import Search
from nncourse.checker.locate.trace import Idle, Trace
from nncourse.checker.locate.wording import with_repair
from nncourse.checker.source import Function
from nncourse.checker.trials import Trial, contained
from nncourse.checker.verdict import Finding
from nncourse.checker.watching import WATCHER

MOST_STEPS = 500_000  # for the whole search, which is about two seconds
STEPS_BESIDE_A_CAUSE = 70_000  # the learner has something to go on, and should not wait long
# A network of the learner's own has no values to guide the search, and its loops make edits dear.
LONG_RUN, STEPS_FOR_LOOPS = 100, 2 * MOST_STEPS
SYMPTOMS = {None, "raises", "wrong-shape"}  # the names of findings that do not say why


def locations(
    answer: Function,
    first: Trial,
    trials: list[Trial],
    findings: list[Finding],
    clues: Clues | None = None,
) -> Iterator[Location]:
    """Yield what can be said of where an answer goes wrong. Each replaces the one before.

    `first` is the failing trial to explain, and a repair must pass all the `trials`. Their exercise
    says how a result is judged: by its worked solution, or by its `judge`, for which fewer findings
    are better. `findings` are the causes known so far, and `clues` are given for a network of the
    learner's own. Nothing is yielded if the answer's source cannot be had.
    """
    with TemporaryDirectory() as scratch, chdir(scratch), contained(answer):
        program = Program(answer, first.run)
        if not program.parts:
            return
        if any(finding.name == "uses-failing-exercise" for finding in findings):
            program.suspects = [part for part in program.suspects if part.is_helper]
        program.constants = clues.constants() if clues else {}
        mender = Mender(program, trials, first)
        with editable(program, first.exercise):
            trace = Trace(program, first)
            sight = at_a_glance(trace)
            if sight and sight.node:
                location = located(sight.finding.text, marked(sight.part, sight.node))
                yield location._replace(findings=(sight.finding,))
                return
            named = any(finding.name not in SYMPTOMS for finding in findings)
            if sight is None or (named and not first.exercise.judge):  # its mistake says more
                yield by_search(mender, trace, clues, named)
            else:  # an argument is never used, and the search may yet find where it belongs
                yield NOWHERE.opened_by(sight.finding)
                yield by_search(mender, trace, clues, named).opened_by(sight.finding)


@contextmanager
def editable(program: Program, exercise: Exercise) -> Iterator[None]:
    """Have the functions count their steps, and let them see what an edit may need."""
    names: dict[str, object] = {"tick_": program.tick, WATCHER: Idle(program)}
    modules = {"np": np, "nc": nc} if exercise.name in EXERCISES else {"np": np}  # as in a lesson
    for name, module in modules.items():
        if all(part.function.__globals__.get(name, module) is module for part in program.parts):
            names[name] = module
    with program.lent(**names):
        for part in program.parts:
            part.refresh()
        yield


def by_search(mender: Mender, trace: Trace, clues: Clues | None, named: bool) -> Location:
    """Search for a repair, and weigh it with the values. `named` says that a cause is known."""
    failure = mender.failure(trace)
    influence = influence_of(mender, trace, clues) if clues and clues.wrong else Influence()
    steps = STEPS_BESIDE_A_CAUSE if named else MOST_STEPS
    if clues and trace.steps > LONG_RUN:
        steps = STEPS_FOR_LOOPS
    search = Search(mender, influence, steps)
    repair = [] if errors.is_missing_import(trace.trial.run.error) else search.repair(failure, [])
    location = blamed(failure.reading, repair, named, influence)
    # Where a judge allows many results, a senseless edit can pass, so rivals are a bad sign.
    least = SLIGHT_MARGIN if mender.exercise.judge and not named else 0
    plausible = all(choice.margin >= least and not choice.covers_up for choice in repair)
    if repair and repair[-1].gain is Gain.PASSES and plausible:
        return with_repair(location, [choice.edit for choice in repair])
    return location

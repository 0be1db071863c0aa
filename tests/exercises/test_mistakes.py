"""No mistake is dead: each entry of each exercise is shown to fire."""

import numpy as np
import pytest

from nncourse.checker.grading import grade
from nncourse.checker.mistakes import Variation
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.usefixtures("remembering")
STOCK = [exercise for exercise in EXERCISES.values() if exercise.stock]


def answer_with(exercise, form):
    return exercise.fallible.varied(Variation((form,), factor=3))


def opening(mistake):
    return mistake.explanation.partition("{factor")[0]


@pytest.mark.parametrize("exercise", STOCK, ids=lambda e: e.name)
def test_each_mistake_is_the_verdict_on_an_answer_that_makes_it(exercise):
    def fires(mistake):
        forms = (form for form in exercise.forms if form.mistake is mistake)
        verdicts = (grade(exercise, answer_with(exercise, form), locate=False) for form in forms)
        return any(opening(mistake) in verdict.message for verdict in verdicts)

    assert [m.explanation for m in exercise.mistakes if not fires(m)] == []


def test_each_alternative_of_each_step_is_used_by_some_exercise():
    listed, used = {}, set()
    for exercise in STOCK:
        for mistake in exercise.mistakes:
            for step, changes in mistake.changes.items():
                listed |= {(mistake, step, c): (step, mistake.explanation) for c in changes}
        stages, edges, _ = exercise.draw()
        calls = [*(stage[0] for stage in stages.values()), *edges, *sum(stages.values(), [])]
        for form in exercise.forms:
            with np.errstate(all="ignore"):
                if any(exercise.shows(form, a, exercise.result(Variation(), a)) for a in calls):
                    used |= {(form.mistake, step, c) for step, c in form.changes.items()}
    assert [place for key, place in listed.items() if key not in used] == []


@pytest.mark.parametrize("exercise", STOCK, ids=lambda e: e.name)
def test_the_worked_solution_does_not_count_as_an_answer(exercise):
    assert grade(exercise, exercise.worked).mistakes == ("calls-the-answer",)

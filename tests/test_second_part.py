"""Lessons 11 to 13 as they are stored. `browser/test_second_part_in_jupyterlab.py` solves them."""

import re

import numpy as np
import pytest
import second_part
import test_lessons as first_part

from nncourse import plots
from nncourse.course.editions import edition
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES


@pytest.fixture(params=second_part.CLAIMS)
def lesson(request):
    with second_part.among_the_lessons():
        yield request.param


def test_they_keep_the_rules_of_the_first_part(lesson):
    first_part.test_a_lesson_sets_its_exercises_and_is_fit_to_store(lesson)
    first_part.test_the_outcome_of_a_prediction_is_folded_below_its_widget(lesson)
    first_part.test_the_cells_run_the_learners_functions(lesson)


def test_no_answer_is_in_view_even_in_the_engines_source(lesson):
    notebook = first_part.stored(lesson)
    for cell in list(notebook.cells):
        if "plots.source(" in cell.source:
            listing = cell.outputs[0].data["text/markdown"]
            assert listing.startswith("<details>") == ("worked" in tags(cell))
            cell.update(cell_type="markdown", source=listing)
    assert first_part.given_away(notebook, lesson) == []
    text = "\n".join(c.source for c in edition(notebook, "handout").cells if not tags(c))
    for exercise in first_part.set_in(lesson):
        answer = rf"\b{exercise.worked()}\b" if exercise.by_hand else rf"def {exercise.name}\("
        assert not re.search(answer, text)


def test_the_sliding_filter_is_drawn_with_the_map_that_the_exercise_asks_for():
    rng = np.random.default_rng(0)
    image, weights = rng.integers(0, 9, (4, 6)), rng.integers(0, 9, (3, 3))
    (axes,) = plots.sliding(image, weights, (1, 2), alt="A filter and its map.").axes
    expected = EXERCISES["convolve_loop"].worked(image, weights)
    entries = axes.texts[-expected.size - 1 : -1]
    assert [float(text.get_text()) for text in entries] == expected.ravel().tolist()
    assert axes.patches[-1].contains_point(axes.transData.transform(entries[6].get_position()))

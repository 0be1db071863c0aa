import re

import nbformat
from nbformat.v4 import new_code_cell

from nncourse.course import notebooks
from nncourse.course.folder import fresh_copy
from nncourse.exercises import EXERCISES, my_answers
from nncourse.problems.topics import TOPICS

LESSONS = {path.name.partition("_")[0]: path for path in notebooks.lessons()}


def text_of(lesson):
    return "\n".join(cell.source for cell in notebooks.read(LESSONS[lesson]).cells)


def test_the_review_follows_lesson_10():
    order = list(LESSONS)
    assert order[order.index("10") :][:3] == ["10", "review", "11"]


def test_it_is_stored_with_a_problem_on_each_topic_and_twelve_questions():
    cells = nbformat.read(LESSONS["review"], 4).cells
    stored = [cell for cell in cells if cell.source.startswith("practice(")]
    assert [cell.source for cell in stored] == [f'practice("{topic}")' for topic in TOPICS]
    for cell in stored:
        (output,) = cell.outputs
        assert "<img" in output.data["text/html"] and "<details>" in output.data["text/html"]
    assert text_of("review").count("<summary>Answer</summary>") == 12


def test_each_word_of_the_glossary_is_in_the_lesson_that_it_names():
    rows = re.findall(r"^\| ([a-z][^|,]*?)(?:, \$.*?)? \|.*\| (\d+) \|$", text_of("review"), re.M)
    assert len(rows) == 40
    lessons = {number: text_of(f"{int(number):02}").lower() for _, number in rows}
    assert [word for word, number in rows if word not in lessons[number]] == []


def test_a_wrong_blank_page_leaves_the_lessons_passes_alone(tmp_path):
    names = {"01": "sigmoid", "05": "cost", "06": "backprop"}
    for lesson, name in names.items():
        notebook = fresh_copy(LESSONS[lesson])
        (cell,) = (cell for cell in notebook.cells if cell.source.endswith(f"check({name})"))
        cell.source = f"{EXERCISES[name].solution}\ncheck({name})"
        nbformat.write(notebook, tmp_path / LESSONS[lesson].name)
    review = fresh_copy(LESSONS["review"])
    review.cells += [new_code_cell(f"def {name}(*given):\n    return 0") for name in names.values()]
    nbformat.write(review, tmp_path / LESSONS["review"].name)
    assert my_answers(tmp_path).owns(*names.values())

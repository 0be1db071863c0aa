"""The one rule for what students may see."""

import textwrap
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from tagged_cells import tagged

from nncourse.course import CourseError, cli, notebooks
from nncourse.course.editions import Editor, edition
from nncourse.course.giveaways import at_a_glance, is_kept_back
from nncourse.course.handouts.cells import render
from nncourse.course.handouts.prose import Typesetter
from nncourse.exercises import EXERCISES

FIXTURES = Path(__file__).parents[1] / "fixtures"
OLD_LESSONS = sorted(FIXTURES.glob("lessons_*"))
SQUASH = "def squash(z):\n    return 1 / (1 + np.exp(-z))"
WRONG = "def sigmoid(z):\n    return 4711"
WORKING = "first = -np.log(0.8) - np.log(0.7)\nsecond = -np.log(0.6) - np.log(0.5)"
markdown = new_markdown_cell


def quiz(*cells, sigmoid="check(sigmoid)", by_hand="cost_by_hand = 0.892"):
    """It sets two exercises. The teacher's own cells start at number 2."""
    own = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in cells]
    tasks = [sigmoid, f'{by_hand}\ncheck(cost_by_hand, "cost_by_hand")']
    opening = new_code_cell("import numpy as np\nimport nncourse as nc")
    return new_notebook(cells=[opening, *own, *(tagged("exercise", task) for task in tasks)])


GIVEAWAYS = {
    "its own name": (WRONG, "defines sigmoid"),
    "a slip in it": ("def sigmoid(z):\n    return (1 /", "defines sigmoid"),
    "checked": ("def g(z):\n    return z\ncheck(g, 'sigmoid')", "checks sigmoid"),
    "another name": (SQUASH, "passes sigmoid"),
    "a lambda": ("g = lambda z: 1 / (1 + np.exp(-z))", "passes sigmoid"),
    "decorated": (f"@np.vectorize\n{SQUASH}", "passes sigmoid"),
    "wrapped": ("g = np.vectorize(lambda z: 1 / (1 + np.exp(-z)))", "passes sigmoid"),
    "switched off": (f"if False:\n{textwrap.indent(WRONG, '    ')}", "defines sigmoid"),
    "timed": (f"%%time\n{SQUASH}", "passes sigmoid"),
    "a comment": (textwrap.indent(SQUASH, "# "), "passes sigmoid"),
    "a string": (f'"""\n{SQUASH}\n"""', "passes sigmoid"),
    "fenced": (markdown(f"Mine:\n\n```python\n{SQUASH}\n```\nNice."), "passes sigmoid"),
    "pasted": (markdown(f"Mine is\n{WRONG}\nand it works"), "defines sigmoid"),
    "quoted": (markdown(textwrap.indent(f"```\n{SQUASH}\n```", "> ")), "passes sigmoid"),
    "html": (markdown(f"<pre><code>{SQUASH}</code></pre>"), "passes sigmoid"),
    "hidden": (markdown(f"<!-- {SQUASH} -->"), "passes sigmoid"),
    "a number": (markdown("So `cost_by_hand = 0.9`."), "defines cost_by_hand"),
    "a checked number": (markdown('`check(0.9, "cost_by_hand")`'), "checks cost_by_hand"),
    "working": (f"{WORKING}\nJ = (first + second) / 2", "passes cost_by_hand"),
    "a result": (f"{WORKING}\n(first + second) / 2", "passes cost_by_hand"),
    "printed": (f"{WORKING}\nprint(f'J is {{(first + second) / 2:.3f}}')", "passes cost_by_hand"),
    "listed": ("plots.source(nc.sigmoid)", "shows the source of sigmoid"),
    "looked up": ("nc.sigmoid??", "shows the source of sigmoid"),
    "a model answer": (markdown("**Model answer.** It only shifts."), 'starts "Model answer"'),
    "an answer": (markdown("Why?\n\n*Answer:* it only shifts."), 'starts "Answer"'),
    "folded": (markdown("<details><summary><b>Solution</b></summary>So.</details>"), '"Solution"'),
    "nbgrader's": ("### BEGIN SOLUTION\nx = 1\n### END SOLUTION", 'starts "BEGIN SOLUTION"'),
}


@pytest.mark.parametrize(("cell", "reason"), GIVEAWAYS.values(), ids=GIVEAWAYS)
def test_an_answer_in_an_added_cell_stops_the_build_until_it_is_tagged(cell, reason):
    notebook = quiz(cell)
    added = notebook.cells[1]
    for kind in ("homework", "handout"):
        added.metadata.pop("tags", None)
        with pytest.raises(CourseError, match=rf"cell 2 \(it starts .*{reason}.*\nTag such"):
            edition(notebook, kind)
        added.metadata.tags = ["worked"]
        assert added.id not in [cell.id for cell in edition(notebook, kind).cells]
        added.metadata.tags = ["shown"]
        assert edition(notebook, kind).cells[1] == added


@pytest.mark.parametrize("tag", ["solution", "Answer", "model-answer", "remove-cell"])
def test_so_does_a_tag_that_only_looks_as_if_it_kept_a_cell_back(tag):
    cell = markdown("It only shifts.", metadata={"tags": [tag]})
    with pytest.raises(CourseError, match=f"is tagged `{tag.lower()}`, which does not keep it"):
        edition(quiz(cell), "homework")
    cell.metadata.tags.append("worked")
    assert "shifts" not in str(edition(quiz(cell), "homework"))


def test_an_edited_lesson_is_not_taken_for_an_answer_by_its_words():
    cells = [cell for path in notebooks.lessons() for cell in notebooks.read(path).cells]
    cells += [markdown("Answer in two lines.\n\n**Answer:** ..."), new_code_cell("solution.fun")]
    assert [c.source for c in cells if not is_kept_back(c) and at_a_glance(c, [])] == []


@pytest.mark.parametrize(
    ("helper", "answers"),
    [
        ("def bottom(z):\n    return 1 + np.exp(-z)", {"sigmoid": "sigmoid = lambda z: bottom(z)"}),
        ("E = np.exp(1)", {"sigmoid": "def g(z):\n    return E**z\ncheck(g, 'sigmoid')"}),
        (WORKING, {"by_hand": "cost_by_hand = (first + second) / 2"}),
    ],
)
def test_so_does_what_an_answer_uses(helper, answers):
    with pytest.raises(CourseError, match=r"cell 2 .* which the answer in cell [34] uses"):
        edition(quiz(helper, **answers), "homework")
    assert edition(quiz(helper), "homework").cells[1].source == helper


def test_an_answer_that_is_kept_back_does_not_leave_its_helper_behind():
    answer = tagged("worked", "def g(z):\n    return 1 / bottom(z)")
    with pytest.raises(CourseError, match="cell 2 .* defines bottom, which the answer in cell 3"):
        edition(quiz("def bottom(z):\n    return 1 + np.exp(-z)", answer), "handout")


def test_other_cells_go_out_and_are_listed(tmp_path):
    cells = [
        markdown("The sigmoid is $1 / (1 + e^{-z})$. Write `sigmoid`, and run `check(sigmoid)`."),
        markdown(
            "Begin with\n\n    def sigmoid(z):\n\nor with\n\n    def sigmoid(z):\n        ..."
        ),
        "def cost(x):\n    return x**2",
        "@lru_cache(maxsize=None)\ndef fib(n):\n    cases = [0, 1]\n    return cases[n]",
        "sigmoid = my_answers().use('sigmoid')\nprint(sigmoid(0), 'an exercise(s)')",
        "sizes = [3, 4]",
        f"import os\ndef tidy(z):\n    os.mkdir({str(tmp_path / 'ran')!r})",
        f"def note(z):\n    import math\n    open({str(tmp_path / 'ran')!r}, 'w')",
        f"np.save({str(tmp_path / 'ran')!r}, 1)",
    ]
    notebook = quiz(*cells, sigmoid=f"{WRONG}\nprint(sigmoid(sizes))\ncheck(sigmoid)")
    assert edition(notebook, "homework").cells[:-2] == notebook.cells[:-2]
    *others, first, second = Editor("homework", EXERCISES).report(notebook)
    assert [line.rpartition(") ")[2] for line in others] == ["goes out"] * (len(cells) + 1)
    assert first == 'cell 11 ("def sigmoid(z):") becomes the stub of sigmoid'
    assert list(tmp_path.iterdir()) == []


def test_an_endless_function_is_no_answer(monkeypatch):
    monkeypatch.setattr("nncourse.checker.runner.SECONDS", 1)
    notebook = quiz("def spin(z):\n    while True:\n        pass")
    assert edition(notebook, "handout").cells[1] == notebook.cells[1]


@pytest.mark.parametrize("ending", ["", "\ncheck(one_hot)"])
def test_a_new_function_in_a_copy_of_an_exercises_cell_is_not_turned_back(ending):
    source = f"def double(x):\n    return 2 * x{ending}"
    copy = tagged("exercise", source, nncourse={"exercise": "one_hot"})
    with pytest.raises(CourseError, match="stub of one_hot, but it defines double"):
        edition(quiz(copy), "handout")
    copy.source = "def double(x):\n    return 2 * x\ncheck(double)"
    assert edition(quiz(copy), "handout").cells[1].source.startswith("def double(x):\n    ...")


def test_a_written_question_is_typeset_without_its_folded_answer():
    source = "*Why?*\n\n<details><summary>Answer</summary>It shifts.</details>"
    notebook = quiz(markdown(source, metadata={"tags": ["written"]}))
    for kind in ("homework", "handout", "key"):
        page = render(edition(notebook, kind).cells[1], Typesetter(Path()))
        assert page.em.text == "Why?" and ("shifts" in page.text) == (kind == "key")


def test_two_tags_that_disagree_are_refused():
    cell = new_code_cell("1", metadata={"tags": ["worked", "shown"]})
    with pytest.raises(CourseError, match="both `shown` and `worked`"):
        edition(quiz(cell), "homework")


def test_a_note_in_a_worked_answer_stays_in_the_key_and_is_reported_elsewhere():
    notebook = edition(quiz(), "learner")
    notebook.cells[2].source += "\nHalf marks for a loop."
    assert "Half marks" in edition(notebook, "key").cells[2].source
    assert "Half marks" not in str(edition(notebook, "handout"))
    (line,) = [line for line in Editor("handout", EXERCISES).report(notebook) if "cell 3" in line]
    assert line.endswith("is tagged `worked`, and is left out")


def test_a_copy_of_a_lessons_worked_answer_is_the_teachers_own_cell():
    lesson = notebooks.read(next(path for path in notebooks.lessons() if path.name[:2] == "01"))
    worked = next(c for c in lesson.cells if "def sigmoid(" in c.source and "<details" in c.source)
    with pytest.raises(CourseError, match="defines sigmoid"):
        edition(quiz(markdown(worked.source)), "homework")


@pytest.mark.parametrize("folder", OLD_LESSONS, ids=lambda folder: folder.name)
def test_every_released_lesson_goes_out_even_without_its_tags(folder, tmp_path):
    for path in folder.glob("*.ipynb"):
        lesson = notebooks.read(path)
        assert Editor("homework", EXERCISES).report(lesson) == []
        expected = [cell.source for cell in edition(lesson, "homework").cells]
        for cell in lesson.cells:
            cell.metadata = {}
        lesson.cells.append(tagged("worked", "4711"))  # added after the tags were lost
        (copy := tmp_path / "copy.ipynb").write_bytes(notebooks.to_bytes(lesson))
        assert [cell.source for cell in edition(notebooks.read(copy), "homework").cells] == expected


def test_homework_has_the_closing_questions_without_their_answers():
    for path in notebooks.lessons():
        before, after = (
            "\n".join(cell.source for cell in edition(notebooks.read(path), kind).cells)
            for kind in ("handout", "homework")
        )
        assert "<summary>Answer<" in before and "<summary>Answer<" not in after
        assert after.count("**2.**") == before.count("**2.**")
        assert after.count("What happens") == before.count("What happens")


@pytest.mark.parametrize("command", ["assign", "handouts"])
def test_both_commands_stop_before_they_write_anything(command, tmp_path, write_notebook):
    (tmp_path / "mine.py").write_text(f"import numpy as np\n{SQUASH}")
    first = write_notebook(tmp_path / "a.ipynb", tagged("exercise", "check(sigmoid)"))
    second = write_notebook(tmp_path / "b.ipynb", SQUASH, markdown("[Mine](mine.py)"))
    with pytest.raises(SystemExit, match=r"b.ipynb, cell 1 .*passes sigmoid.*\nb.ipynb, cell 2 "):
        cli.main([command, str(first), str(second), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()

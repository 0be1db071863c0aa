"""The lessons as they are stored.

nbval runs them untouched. `browser/test_lessons_in_jupyterlab.py` runs them solved, and
`test_lessons_again.py` on answers in other styles.
"""

import ast
import re
import symtable
from collections import Counter

import nbformat
import pytest
from lesson_claims import CLAIMS, LESSONS, printed
from nbformat.v4 import new_code_cell

from nncourse.course import notebooks
from nncourse.course.editions import edition
from nncourse.course.notebooks import tags
from nncourse.exercises import EXERCISES
from nncourse.reader import training

each_lesson = pytest.mark.parametrize("lesson", CLAIMS)
# The pieces of an answer that its lesson shows on purpose: one logarithm, the forward pass, and
# the lines that are right in the function whose bug is to be found.
TAUGHT = {
    "03": ["np.log(1 - p)"],
    "05": ["np.log(1 - sure)"],
    "06": ["np.append(1, sigmoid(z2))"],
    "07": [
        "sigmoid(w * x + b)",
        "w * a + c - y",
        "delta3 * w * a * (1 - a)",
        "w * a + c",
        "delta3 * w * a",
    ],
}


def stored(lesson):
    return nbformat.read(LESSONS[lesson], 4)


def set_in(lesson):
    return [exercise for exercise in EXERCISES.values() if exercise.lesson == lesson]


@each_lesson
def test_a_lesson_sets_its_exercises_and_is_fit_to_store(lesson):
    notebook, course = stored(lesson), notebooks.lessons()
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    stubs = [cell.source for cell in code if "exercise" in tags(cell)]
    assert stubs == [exercise.stub for exercise in set_in(lesson)]
    renewed = edition(notebook, "learner").cells
    assert [cell.source for cell in renewed] == [cell.source for cell in notebook.cells]
    assert not stubs or code[-1].source == "progress()"
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert max(len(cell.source.splitlines()) for cell in code) <= 20
    assert not any(re.search("threadpool|progress_bar|tqdm", cell.source) for cell in code)
    assert "widgets" not in notebook.metadata and LESSONS[lesson].stat().st_size < 400_000
    for output in (output for cell in code for output in cell.outputs):
        assert output.get("name") != "stderr"
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]
    for following in course[course.index(LESSONS[lesson]) + 1 :][:1]:
        assert any(f"({following.name})" in cell.source for cell in notebook.cells)


def formulas(source):
    """Each expression of some substance, with its variables' names taken out."""
    found = {}
    for node in ast.walk(ast.parse(re.sub(r"\bnc\.", "", source))):
        if isinstance(node, ast.BinOp | ast.Call | ast.AugAssign | ast.Subscript):
            text = ast.unparse(node)
            shape = re.sub(r"(?<![\w.])(?!np\b)[A-Za-z_]\w*\b(?![(=])", "v", text)
            operations = (ast.BinOp, ast.Call, ast.Compare, ast.Slice)
            if sum(isinstance(part, operations) for part in ast.walk(node)) >= 2:
                found[shape] = text
    return found


def given_away(notebook, lesson):
    """The formulas of the worked answers that the code of a handout shows as well."""
    cells = [cell for cell in edition(notebook, "handout").cells if "exercise" not in tags(cell)]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    code += [b for cell in cells for b in re.findall(r"```python\n(.*?)```", cell.source, re.S)]
    shown = formulas("\n".join(code))
    answers = formulas("\n".join(e.solution for e in set_in(lesson) if not e.by_hand))
    return [shown[shape] for shape in shown if shape in answers]


@each_lesson
def test_no_answer_is_in_view(lesson):
    notebook = stored(lesson)
    assert given_away(notebook, lesson) == TAUGHT.get(lesson, [])
    for cell in notebook.cells:
        if "plots.source(" in cell.source:
            assert "worked" in tags(cell) and "folded=True" in cell.source
        elif "worked" in tags(cell) and "nncourse" in cell.metadata:
            assert cell.source.startswith("<details>") and cell.source.endswith("</details>")
    text = "\n".join(c.source + printed(c) for c in notebook.cells if "worked" not in tags(c))
    for exercise in set_in(lesson):
        if exercise.by_hand:
            number = re.escape(f"{round(exercise.worked(), 3):g}")
            assert not re.search(rf"(?<![\d.]){number}(?!\.?\d)", text)


def test_an_answer_under_other_names_would_be_noticed():
    notebook = stored("01")
    notebook.cells.append(new_code_cell("curve = 1 / (1 + np.exp(-totals))"))
    assert "1 / (1 + np.exp(-totals))" in given_away(notebook, "01")


@each_lesson
def test_the_outcome_of_a_prediction_is_folded_below_its_widget(lesson):
    cells = stored(lesson).cells
    for i, cell in enumerate(cells):
        if "**Predict:**" in cell.source:
            assert "widgets." in cells[i + 1].source
            outcome = next(c for c in cells[i + 2 : i + 4] if c.source.startswith("<details>"))
            assert "worked" not in tags(outcome)


@pytest.mark.parametrize(
    ("lesson", "words"),
    {
        "01": ["decision boundary", "linearly separable"],
        "03": ["likelihood", "logit", "loss", "L2 regularization", "weight decay", "one-vs-rest"]
        + ["hyperparameters", "overfitting", "underfitting", "bias", "variance"],
        "04": ["fully connected", "multilayer perceptron", "moved the points"],
        "05": ["local minimum"],
        "06": ["vanishing gradient"],
        "07": ["truncation error", "rounding error"],
    }.items(),
)
def test_the_fields_words_are_defined_where_every_reader_sees_them(lesson, words):
    shown = [c.source for c in stored(lesson).cells if not {"worked", "notebook-only"} & {*tags(c)}]
    in_view = re.sub(r"<details>.*?</details>", "", "\n".join(shown), flags=re.S)
    assert [word for word in words if f"**{word}**" not in in_view] == []


@each_lesson
def test_the_cells_run_the_learners_functions(lesson):
    code = "\n".join(c.source for c in stored(lesson).cells if "exercise" not in tags(c))
    used = " ".join(re.findall(r"mine\.(?:use|owns)\((.*?)\)", code, re.S))
    unused = [e.name for e in set_in(lesson) if not e.by_hand and f'"{e.name}"' not in used]
    assert unused == []


def global_names(table):
    """The notebook's variables that a scope, or any inside it, reads."""
    read = {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    return read.union(*map(global_names, table.get_children()))


def taken_and_set(source):
    """The names that a cell takes from other cells, and those that it sets but for `mine.use`."""
    taken, made = set(), set()
    for statement in ast.parse(source).body:
        text = ast.unparse(statement)
        table = symtable.symtable(text, "cell", "exec")
        assigned = {symbol.get_name() for symbol in table.get_symbols() if symbol.is_assigned()}
        if not isinstance(statement, ast.Assign | ast.AugAssign):  # a loop sets what it then reads
            made |= assigned
        taken |= global_names(table) - made
        if "= mine.use(" not in text:
            made |= assigned
    return taken, made


def overwritten(notebook):
    """Names that one cell takes, and that could hold another value when it is run again."""
    code = [c for c in notebook.cells if c.cell_type == "code" and "exercise" not in tags(c)]
    cells = [taken_and_set(cell.source) for cell in code]
    times_set = Counter(name for _, made in cells for name in made)
    return {name for taken, _ in cells for name in taken if times_set[name] > 1}


@pytest.mark.parametrize("lesson", [lesson for lesson in CLAIMS if not "08" <= lesson <= "99"])
def test_no_cell_overwrites_what_another_needs(lesson):
    assert overwritten(stored(lesson)) == set()


def test_a_cell_that_cuts_down_the_training_set_would_be_noticed():
    notebook = stored("03")
    notebook.cells.append(new_code_cell("X_train = X_train[:500]"))
    assert overwritten(notebook) == {"X_train"}


def test_the_final_recipe_is_the_readers_own():
    (recipe,) = (cell.source for cell in stored("09").cells if "refinements" in cell.source)
    assert "three hidden layers" in recipe
    assert len(training.train_digit_reader.__kwdefaults__["hidden"]) == 3
    assert "four smaller refinements, which `help(nc.train_digit_reader)` lists" in recipe
    assert len(re.findall(r"^ *- ", training.train_digit_reader.__doc__, re.M)) == 4

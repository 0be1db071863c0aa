"""Untidy copies of lesson 05, run in a real kernel: every command counts the same answers."""

import io
import os
import re
import shutil
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from answers import untidy
from bs4 import BeautifulSoup
from checker.watched_kernel import kernel_in
from marking.homework import marks_in, write
from nbformat.v4 import new_code_cell

from nncourse.checker import frozen
from nncourse.course import notebooks
from nncourse.course.marking.mark import mark
from nncourse.course.update import update
from nncourse.exercises import EXERCISES, my_answers

pytestmark = pytest.mark.slow
LESSON = Path(__file__).parents[1] / "fixtures/lessons_0.2.0/05_nn_cost.ipynb"
NAMES = untidy.EXERCISES
SEEDS = range(int(os.environ.get("NNCOURSE_UNTIDY_SEEDS", "6")))
RIGHT, WRONG = untidy.RIGHT["cost"], untidy.WRONG["cost"][0]
HELPER, BAD_HELPER, HELPED = untidy.HELPED["cost"]
HANDED_OUT = {"given.py": f"import numpy as np\n{HELPER}", "data/two.txt": "2"}


def cost_with(line):
    return RIGHT.replace("    m =", f"    {line}\n    m =")


def checked(source):
    return f"{source}\ncheck(cost)"


def by_hand(source):
    return {"cost_by_hand": [f'{source}\ncheck(cost_by_hand, "cost_by_hand")']}


# For each: the cells that take an exercise's place, what passes, and words from the last verdict.
# "^" starts a cell above the exercise's own, and "*" one that is run again at the end.
HABITS = {
    "wrong-try-later": ({"cost": [checked(RIGHT), checked(WRONG)]}, "cost", ""),
    "another-name": (
        {"cost": [checked(WRONG), RIGHT.replace("cost(", "cost2(") + '\ncheck(cost2, "cost")']},
        "cost",
        "",
    ),
    "number-in-the-call": ({"cost_by_hand": ['check(0.892, "cost_by_hand")']}, "cost_by_hand", ""),
    "debug-off": (
        {"cost": ["^DEBUG = False", checked(cost_with("if DEBUG: print(trained[0].shape)"))]},
        "cost",
        "",
    ),
    "debug-on": (
        {"cost": ["^DEBUG = True", checked(cost_with("if DEBUG: print(trained[0].shape)"))]},
        "",
        "reads `trained` from the notebook",
    ),
    "size-of-the-data": (
        {"cost": ["^HOW_MANY = len(X_train)", checked(cost_with("assert HOW_MANY"))]},
        "",
        "reads `HOW_MANY` from the notebook",
    ),
    "trained-weights": (
        {"cost": ["^T1, T2 = trained", checked(cost_with("thetas = [T1, T2]"))]},
        "",
        "reads `T1` and `T2` from the notebook",
    ),
    "missing-module": ({"cost": ["^from my_plots import *", checked(RIGHT)]}, "cost", ""),
    "handed-out": (
        {
            "cost": [
                "^from given import weight_size\nTWO = np.loadtxt('data/two.txt')",
                checked(HELPED.replace("2 * m", "TWO * m")),
            ]
        },
        "cost",
        "",
    ),
    "runs-a-file": ({"cost": ["^%run given.py", checked(HELPED)]}, "cost", ""),
    "use-inside": (
        {"cost": [checked(cost_with('feedforward = mine.use("feedforward")'))]},
        "cost",
        "",
    ),
    "me": (
        {
            "cost": [
                "^me = my_answers()",
                checked(RIGHT.replace("feedforward(", "me.use('feedforward')(")),
            ]
        },
        "cost",
        "",
    ),
    "computed": (
        {"cost": ["^EPS = np.finfo(float).eps", checked(RIGHT.replace("log(H)", "log(H + EPS)"))]},
        "cost",
        "",
    ),
    "loop": (
        by_hand(
            "total = 0\nfor h in [0.8, 0.7, 0.6, 0.5]:\n    total -= np.log(h)\n"
            "cost_by_hand = total / 2"
        ),
        "cost_by_hand",
        "",
    ),
    "weights": (
        by_hand("weights = np.array([0.0])\ncost_by_hand = 1.784 * nc.sigmoid(weights[0])"),
        "cost_by_hand",
        "",
    ),
    "not-by-hand": (by_hand("cost_by_hand = 0.892 * nc.count_features(1, 0)"), "", "by hand"),
    "helper-redefined": ({"cost": [f"^{HELPER}", checked(HELPED), BAD_HELPER]}, "cost", ""),
    "out-of-order": ({"cost": [f"^{BAD_HELPER}", f"*{checked(HELPED)}", HELPER]}, "cost", ""),
    "saves-and-displays": (
        {"cost": [checked(cost_with("np.save('checkpoint.npy', X); display(X.shape)"))]},
        "cost",
        "",
    ),
    "checked-after-use": (
        {"cost": [checked(WRONG), 'cost = mine.use("cost")', "check(cost)"]},
        "",
        "That is about your own `cost`",
    ),
    "calls-the-course": (
        {"cost": [checked(cost_with("nc.cost(thetas, X, Y, lam)"))]},
        "",
        "It calls `cost`, which comes with the course",
    ),
    "bias": ({"cost": [checked(untidy.WRONG["cost"][1])]}, "", "bias"),
}
LEARNERS = [*HABITS, *(f"seed-{seed}" for seed in SEEDS)]
# One kernel serves them all, and forgets each. It trains for one step: only the shapes matter.
SET_UP = """
import functools, nncourse, nncourse.exercises
nncourse.train = functools.partial(nncourse.train, iterations=1)"""
FORGET = """
%reset -f
%cd {folder}
__import__("sys").modules.pop("helpers", None)
__import__("importlib").invalidate_caches()
__import__("nncourse").checker.commands.CHECKED.clear()"""
PASSED = """
from nncourse.checker.commands import CHECKED
print(*[name for name in CHECKED if any(checked.verdict for checked in CHECKED[name])])"""
COUNTED = f"print(*[name for name in {NAMES} if my_answers().owns(name)])"
WORKS = """
from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES
print(not mine.owns("cost") or bool(grade(EXERCISES["cost"], mine.use("cost"), locate=False)))"""


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, source):
        """What a cell shows, and its count."""
        shown = []

        def note(message):
            content = message["content"]
            shown.append(content.get("text") or content.get("data", {}).get("text/plain", ""))

        reply = self.client.execute_interactive(source, output_hook=note, allow_stdin=False)
        return "".join(shown), reply["content"]["execution_count"]

    def names(self, source):
        return set(self.run(source)[0].split())

    def run_notebook(self, path):
        """Run and save it, but for the cells that only draw. Gives each exercise's verdicts."""
        self.run(FORGET.format(folder=path.parent))
        notebook, verdicts = nbformat.read(path, 4), {name: [] for name in NAMES}
        cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
        for cell in [*cells, *(cell for cell in cells if cell.metadata.get("again"))]:
            if not re.search(r"plots\.|widgets\.|progress\(|_train,|zeros", cell.source) or (
                "nc.train" in cell.source or "check(" in cell.source
            ):
                shown, cell.execution_count = self.run(cell.source)
                if called := re.search(r'^check\((?:.*")?(\w+)"?\)', cell.source, re.MULTILINE):
                    verdicts[called[1]].append(shown)
        nbformat.write(notebook, path)
        return verdicts


def write_habit(path, cells):
    notebook = nbformat.read(path, 4)
    for name, sources in cells.items():
        index = untidy.exercise_index(notebook, name)
        above = [new_code_cell(source[1:]) for source in sources if source.startswith("^")]
        own, *below = (source for source in sources if not source.startswith("^"))
        cell = notebook.cells[index]
        cell.source, cell.metadata["again"] = own.removeprefix("*"), own.startswith("*")
        notebook.cells[index : index + 1] = [*above, cell, *map(new_code_cell, below)]
    nbformat.write(notebook, path)


def counted(folder):
    mine = my_answers(folder)
    return {name for name in NAMES if mine.owns(name)}


@dataclass
class Outcome:
    expected: set
    verdicts: dict
    counted: dict  # by each command
    works: bool  # what `mine.use` gives, once the whole notebook has run
    checkpoint: str


def work_through(learner, root, kernel):
    folder = root / "folders" / learner
    write(folder, HANDED_OUT | {"checkpoint.npy": "mine"})
    notebook = notebooks.read(LESSON)
    notebook.metadata["nncourse"] = {"version": "0.2.0", "lesson": "05"}
    nbformat.write(notebook, path := folder / LESSON.name)
    if learner in HABITS:
        write_habit(path, HABITS[learner][0])
        expected = set(HABITS[learner][1].split())
    else:
        expected = untidy.build(path, int(learner.removeprefix("seed-")))
    verdicts = kernel.run_notebook(path)
    by = {"check": kernel.names(PASSED), "this kernel": kernel.names(COUNTED)}
    by["a new kernel"] = counted(folder)
    checkpoint = (folder / "checkpoint.npy").read_text("latin-1")
    works = kernel.run(WORKS)[0].endswith("True\n")
    handed_out = shutil.ignore_patterns("given.py", "data", "__pycache__")
    shutil.copytree(folder, root / "handed_in" / learner, ignore=handed_out)
    with redirect_stdout(io.StringIO()):
        update(folder)
    for copy in set(folder.glob("*.ipynb")) - {path}:
        copy.unlink()
    by["after update"] = counted(folder)
    kernel.run_notebook(path)
    by["check after update"] = kernel.names(PASSED)
    return Outcome(expected, verdicts, by, works, checkpoint)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    root = tmp_path_factory.mktemp("untidy")
    lesson = [path for path in notebooks.lessons() if path.name == LESSON.name]
    with kernel_in(root) as started:
        kernel = Kernel(started.client)
        kernel.run(SET_UP)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(notebooks, "lessons", lambda: lesson)
            found = {learner: work_through(learner, root, kernel) for learner in LEARNERS}
    write(root / "homework", HANDED_OUT)
    assignment = frozen.to_bytes([LESSON.name], [EXERCISES[name] for name in NAMES])
    (root / "homework/assignment.npz").write_bytes(assignment)
    mark(
        root / "handed_in", root / "homework", root / "marks", unconfined=not shutil.which("bwrap")
    )
    for learner, shares in marks_in(root / "marks/marks.csv").items():
        marked = {name for name, share in zip(NAMES, shares, strict=False) if share == 1}
        found[learner].counted["mark"] = marked
    return found, root / "marks/feedback"


@pytest.mark.parametrize("learner", LEARNERS)
def test_check_progress_update_and_mark_agree(outcomes, learner):
    outcome = outcomes[0][learner]
    assert outcome.counted == dict.fromkeys([*outcome.counted, "mark"], outcome.expected)
    assert outcome.works and outcome.checkpoint == "mine"


def feedback(outcomes, learner):
    return BeautifulSoup((outcomes[1] / f"{learner}.html").read_text("utf-8"), "html.parser").text


@pytest.mark.parametrize("learner", [name for name in HABITS if not HABITS[name][1]])
def test_the_feedback_is_the_verdict_of_check(outcomes, learner):
    cells, _, words = HABITS[learner]
    first, *_, last = 2 * outcomes[0][learner].verdicts[next(iter(cells))]
    assert words in last
    for sentence in re.findall(r"^[A-Z].{40,}", first.removeprefix("Not yet. "), re.MULTILINE):
        if "`hint(" not in sentence:
            assert sentence.replace("`", "") in feedback(outcomes, learner)


def test_a_pass_that_outranks_the_exercises_cell_is_named(outcomes):
    said = f"cost in {LESSON.name}, cell 17 passes, so that one counts"
    assert said in feedback(outcomes, "another-name")


def test_a_cell_that_is_run_again_replaces_its_earlier_check(tmp_path):
    """JupyterLab sends each cell's id with its code."""
    with kernel_in(tmp_path) as started:
        kernel = Kernel(started.client)
        kernel.run("from nncourse.exercises import check, my_answers")
        for cell, value, counts in [("a", 0.892, True), ("b", 1, True), ("a", 1, False)]:
            content = {"code": f"check({value}, 'cost_by_hand')", "silent": False}
            request = kernel.client.session.msg(
                "execute_request", content, metadata={"cellId": cell}
            )
            kernel.client.shell_channel.send(request)
            assert bool(kernel.names(COUNTED)) == counts

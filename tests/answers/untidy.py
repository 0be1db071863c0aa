"""Rewrite a fresh copy of lesson 05 as an untidy but ordinary learner would leave it.

Model-written, without sight of `nncourse/answers/`. "Saw pass" means that, when the cells are run
from top to bottom and on past errors, a right answer to the exercise reaches `check`.
"""

import random
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell

FUNCTIONS = ("one_hot", "cost")
NUMBERS = ("cost_by_hand", "penalty_by_hand")
EXERCISES = ("one_hot", *NUMBERS, "cost")

ONE_HOT = "def one_hot(y, num_classes):\n    return {}"
COST = """def cost(thetas, X, Y, lam):
    m = len(X)
    H = {forward}(thetas, X)
    data = {data}
    return data + lam / (2 * m) * {squares}"""


def cost_source(
    forward="feedforward",
    data="-np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H)) / m",
    squares="sum(np.sum(t[:, 1:] ** 2) for t in thetas)",
):
    return COST.format(forward=forward, data=data, squares=squares)


RIGHT = {
    "one_hot": ONE_HOT.format("np.eye(num_classes)[y]"),
    "cost_by_hand": "cost_by_hand = 0.892",
    "penalty_by_hand": "penalty_by_hand = 3 / 20 * 19",
    "cost": cost_source(),
}
WRONG = {
    "one_hot": [ONE_HOT.format(f"np.eye(num_classes)[{rows}]") for rows in ("y - 1", ":, y")],
    "cost_by_hand": ["cost_by_hand = 0.458", "cost_by_hand = 1.784"],
    "penalty_by_hand": ["penalty_by_hand = 4.95", "penalty_by_hand = 5.7"],
    "cost": [
        cost_source(data="-np.mean(Y * np.log(H) + (1 - Y) * np.log(1 - H))"),
        cost_source(squares="sum(np.sum(t ** 2) for t in thetas)"),
    ],
}
# For each function: a right helper, a wrong one of the same name, and an answer that calls it.
HELPED = {
    "one_hot": (
        "def unit_rows(k):\n    return np.eye(k)",
        "def unit_rows(k):\n    return np.eye(k)[::-1]",
        ONE_HOT.format("unit_rows(num_classes)[y]"),
    ),
    "cost": (
        "def weight_size(ts):\n    return sum(np.sum(t[:, 1:] ** 2) for t in ts)",
        "def weight_size(ts):\n    return sum(np.sum(np.abs(t)) for t in ts)",
        cost_source(squares="weight_size(thetas)"),
    ),
}
HELPER_NAMES = {"one_hot": "unit_rows", "cost": "weight_size"}


@dataclass
class Work:
    """What the learner did about one exercise."""

    name: str
    answer: str | None  # None leaves the exercise's cell untouched
    check: str
    passed: bool = True
    above: list = field(default_factory=list)  # the sources of new cells
    below: list = field(default_factory=list)
    at_end: list = field(default_factory=list)
    module: str = ""  # what goes into helpers.py

    def cell(self, answer=None):
        return f"{answer or self.answer}\n\n{self.check}".strip()


def tidy(name):
    call = f"check({name})" if name in FUNCTIONS else f'check({name}, "{name}")'
    return Work(name, RIGHT[name], call)


HABITS = {}  # name -> (stage, the exercises that it fits, function)
WRITING, PLACING, CLUTTER = range(3)  # an exercise gets at most one habit of each stage


def habit(stage, fits=EXERCISES):
    def register(function):
        HABITS[function.__name__] = (stage, fits, function)
        return function

    return register


# How the answer is written


@habit(WRITING)
def untouched(work, rng):
    work.answer, work.passed = None, False


@habit(WRITING)
def left_wrong(work, rng):
    work.answer, work.passed = rng.choice(WRONG[work.name]), False


@habit(WRITING, NUMBERS)
def number_from_a_loop(work, rng):
    working, result = {
        "cost_by_hand": (
            "paid = 0\nfor chance in [0.8, 1 - 0.3, 1 - 0.4, 0.5]:\n    paid -= np.log(chance)",
            "cost_by_hand = paid / 2",
        ),
        "penalty_by_hand": (
            "kept = []\nfor row in [[3, 1, -2], [-1, 0, 2], [2, -3, 1]]:\n    kept.extend(row[1:])",
            "penalty_by_hand = 3 / (2 * 10) * sum(w * w for w in kept)",
        ),
    }[work.name]
    if rng.random() < 0.5:
        work.answer = f"{working}\n{result}"
    else:
        work.above.append(working)
        work.answer = result


@habit(WRITING, NUMBERS)
def scratch_variable_reused(work, rng):
    first, second = {
        "cost_by_hand": ("-np.log(0.8 * 0.7 * 0.6 * 0.5)", "tmp /= 2"),
        "penalty_by_hand": ("np.sum(np.array([1, -2, 0, 2, -3, 1]) ** 2)", "tmp = tmp * 3 / 20"),
    }[work.name]
    work.above += [f"tmp = {first}\ntmp", second]
    work.answer = f"{work.name} = round(tmp, 3)"
    work.below.append("tmp = X_train[0]\ntmp.shape")


@habit(WRITING, NUMBERS)
def number_straight_to_check(work, rng):
    work.check = f'check({work.answer.split(" = ")[1]}, "{work.name}")'
    work.answer = rng.choice(["# did it on paper", f"{work.name} = ...  # your turn"])


@habit(WRITING, FUNCTIONS)
def helper_in_another_cell(work, rng):
    good, bad, work.answer = HELPED[work.name]
    work.above += rng.choice([[good], [bad, "# fixed\n" + good]])


@habit(WRITING, FUNCTIONS)
def helper_redefined_later(work, rng):
    good, bad, work.answer = HELPED[work.name]
    work.above.append(good)
    work.at_end.append("# what if I did it this way?\n" + bad)


@habit(WRITING, FUNCTIONS)
def helper_fixed_and_checked_again(work, rng):
    good, bad, work.answer = HELPED[work.name]
    work.above.append(bad)
    work.below += ["# oh, it was the helper\n" + good, work.check]


@habit(WRITING, FUNCTIONS)
def helpers_file(work, rng):
    work.module, _, work.answer = HELPED[work.name]
    helper = HELPER_NAMES[work.name]
    line = rng.choice(
        [
            "import helpers",
            f"from helpers import {helper}",
            "from helpers import *",
            "%run helpers.py",
        ]
    )
    if line == "import helpers":
        work.answer = work.answer.replace(helper, f"helpers.{helper}")
    work.above.append(line)


@habit(WRITING, FUNCTIONS)
def computed_constant(work, rng):
    if work.name == "one_hot":
        work.above.append("OFF, ON = np.arange(2.0)")
        work.answer = ONE_HOT.format("np.where(y[:, None] == np.arange(num_classes), ON, OFF)")
    else:
        work.above.append("TINY = np.finfo(float).tiny  # against log(0)")
        work.answer = work.answer.replace("H)", "H + TINY)")


@habit(WRITING, FUNCTIONS)
def debug_flag(work, rng):
    head, body = work.answer.split("\n", 1)
    work.above.append("DEBUG = False")
    work.answer = f"{head}\n    if DEBUG:\n        print(X_train.shape, trained[0].shape)\n{body}"


@habit(WRITING, ("cost",))
def own_feedforward_pasted_in(work, rng):
    work.above += [
        "from scipy.special import expit as squash",
        "def forward(ts, A):\n    for t in ts:\n"
        "        A = squash(t[:, 0] + A @ t[:, 1:].T)\n    return A",
    ]
    work.answer = cost_source(forward="forward")


# Where the answer is put


@habit(PLACING)
def right_in_a_new_cell(work, rng):
    work.below.insert(0, work.cell())
    if rng.random() < 0.5:  # all of it above the exercise instead
        work.above, work.below = work.above + work.below, []
    work.answer = rng.choice([None, *WRONG[work.name]])
    work.check = tidy(work.name).check


@habit(PLACING)
def under_another_name(work, rng):
    other = work.name + rng.choice(["2", "_new", "_v3"])
    answer = work.answer.replace(work.name, other)
    again = work.check.replace(f"check({work.name}", f"check({other}")
    if work.name in FUNCTIONS:
        again = f'check({other}, "{work.name}")'
    below = [again if cell == work.check else cell for cell in work.below]
    work.below = [f"{answer}\n\n{again}", *below]
    work.answer, work.check = rng.choice([None, *WRONG[work.name]]), tidy(work.name).check


@habit(PLACING)
def check_in_its_own_cell(work, rng):
    work.below.insert(0, work.check)
    work.check = ""


@habit(PLACING)
def magic_in_the_cell(work, rng):
    line = rng.choice(["%%time", "%precision 4", "%xmode Plain", "!echo trying again"])
    work.answer = f"{line}\n{work.answer}"


@habit(PLACING)
def error_after_the_check(work, rng):
    work.check += "\nprint(resutl)"


# What is left lying around


@habit(CLUTTER)
def failed_tries_above(work, rng):
    work.above[:0] = [tidy(work.name).cell(wrong) for wrong in WRONG[work.name]]


@habit(CLUTTER)
def failed_try_below(work, rng):
    wrong = "# would this work too?\n" + rng.choice(WRONG[work.name])
    rng.choice([work.below, work.at_end]).append(rng.choice([wrong, tidy(work.name).cell(wrong)]))


@habit(CLUTTER)
def old_try_commented_out(work, rng):
    old = tidy(work.name).cell(rng.choice(WRONG[work.name]))
    work.below.append(rng.choice(["# " + old.replace("\n", "\n# "), f"'''\n{old}\n''';"]))


@habit(CLUTTER)
def cells_with_errors(work, rng):
    broken = [
        "X_trian.shape",
        "np.ones((3, 2)) @ np.ones((3, 2))",
        "for i in range(3)\n    print(i)",
        "import seaborne as sns",
        "ask about this on Tuesday",
        "print(np.log(0.8)",
    ]
    work.above.insert(0, rng.choice(broken))
    work.below.append(rng.choice(broken))


@habit(CLUTTER)
def magics_and_shell_lines(work, rng):
    lines = ["!ls", "%pwd", "%who", "np.eye?", "files = !ls\nfiles", "%time np.log(0.5)"]
    work.above[:0] = rng.sample(lines, 2)


@habit(CLUTTER)
def experiment_that_writes_a_file(work, rng):
    work.above.insert(
        0, 'with open("notes.txt", "a") as notes:\n    print(y_train[:5], file=notes)'
    )


def plan(seed, habits=None):
    """The work on each exercise, and the habits behind it. Given `habits`, it uses only those."""
    rng = random.Random(seed)
    works, story = [], []
    for name in EXERCISES:
        work = tidy(name)
        for stage, chance in ((WRITING, 0.85), (PLACING, 0.55), (CLUTTER, 0.7)):
            fitting = [
                h
                for h, (s, fits, _) in HABITS.items()
                if s == stage and name in fits and (habits is None or h in habits)
            ]
            if stage == PLACING and work.answer is None:
                continue
            if fitting and (habits is not None or rng.random() < chance):
                chosen = rng.choice(fitting)
                HABITS[chosen][2](work, rng)
                story.append((name, chosen))
        works.append(work)
    copied = rng.random() < 0.35 if habits is None else "older_copy" in habits
    if copied:
        story.append(("notebook", "older_copy"))
    return works, story


def exercise_index(notebook, name):
    for index, cell in enumerate(notebook.cells):
        if cell.cell_type == "code" and cell.metadata.get("nncourse", {}).get("exercise") == name:
            return index
    raise LookupError(f"The notebook has no cell for the exercise {name}.")


def write(fresh, works, path):
    notebook = nbformat.reads(fresh, as_version=4)
    for work in works:
        index = exercise_index(notebook, work.name)
        cell = notebook.cells[index]
        if work.answer is not None:
            cell.source = work.cell()
        notebook.cells[index : index + 1] = [
            *map(new_code_cell, work.above),
            cell,
            *map(new_code_cell, work.below),
        ]
    if experiments := [source for work in works for source in work.at_end]:
        notebook.cells += [new_markdown_cell("## my experiments"), *map(new_code_cell, experiments)]
    fresh_ids = {cell.get("id") for cell in nbformat.reads(fresh, as_version=4).cells}
    for index, cell in enumerate(notebook.cells):
        if cell.get("id") not in fresh_ids:  # nbformat's own ids are not seeded
            cell.id = f"learner-{index}"
    nbformat.write(notebook, path)


def build(path, seed, habits=None):
    """Rewrite the notebook at `path`, and return the set of exercises that the learner saw pass."""
    path = Path(path)
    fresh = path.read_text(encoding="utf-8")
    works, story = plan(seed, habits)
    if ("notebook", "older_copy") in story:  # saved first, when nothing was right yet
        rng = random.Random(seed)
        early = [tidy(name) for name in EXERCISES]
        for work in early:
            rng.choice([untouched, left_wrong, left_wrong])(work, rng)
        write(fresh, early, path.with_stem(path.stem + rng.choice(["-Copy1", "_old", " (1)"])))
    if modules := [work.module for work in works if work.module]:
        source = "\n\n\n".join(["import numpy as np", *modules]) + "\n"
        path.with_name("helpers.py").write_text(source, encoding="utf-8")
    write(fresh, works, path)
    return {work.name for work in works if work.passed}

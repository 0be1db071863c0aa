"""Every line of PyTorch that a lesson shows is run here, beside the lesson's own code."""

import re

import nbformat
import numpy as np
import pytest

import nncourse as nc
from nncourse import autodiff as ad
from nncourse.course import notebooks
from nncourse.exercises import my_answers

pytestmark = pytest.mark.slow
CELLS = {path.name.partition("_")[0]: nbformat.read(path, 4).cells for path in notebooks.lessons()}


@pytest.fixture
def torch():
    torch = pytest.importorskip("torch")
    torch.manual_seed(0)
    return torch


def shown(lesson):
    """The lesson's listings of PyTorch, in order."""
    text = "\n".join(cell.source for cell in CELLS[lesson])
    listings = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    return [listing for listing in listings if re.search(r"\b(torch|nn)\b", listing)]


def run_cells(lesson, names, *marks):
    """Run in `names` the one code cell that holds each of these pieces of text."""
    for mark in marks:
        (cell,) = (c for c in CELLS[lesson] if c.cell_type == "code" and mark in c.source)
        exec(cell.source, names)
    return names


@pytest.fixture
def lesson_13(torch, tmp_path):
    """The lesson's variables, once its table is standardized."""
    names = {"np": np, "nc": nc, "steps": iter, "mine": my_answers(tmp_path)}
    return run_cells("13", names, "table =", "def rmse", "def mse", "def train", "def grams")


def test_no_listing_is_left_out_of_these_tests():
    assert {lesson: len(shown(lesson)) for lesson in CELLS if shown(lesson)} == {"11": 1, "13": 3}


def test_lesson_11_finds_the_engines_gradients(torch):
    X, y, _, _ = nc.split(*nc.load_digits())
    names = run_cells("11", {"ad": ad, "X_train": X, "Y_train": nc.one_hot(y, 10)}, "def network")
    names["start"] = names["apart"](nc.random_weights([400, 25, 10]))
    nodes = [ad.Node(array) for array in names["start"]]
    ours = ad.gradients(ad.softmax_cost(names["network"](nodes, X), names["Y_train"]), nodes)
    exec(shown("11")[0], names)
    for our, their in zip(ours, names["gradients"], strict=True):
        np.testing.assert_allclose(their.numpy(), our, atol=1e-12)


def test_lesson_13_finds_the_same_gradients_and_takes_the_same_steps(torch, lesson_13):
    network, loop, _ = shown("13")
    exec(network, lesson_13)
    weights = list(lesson_13["model"].parameters())
    seen = [[] for _ in weights]
    for weight, array, gradients in zip(weights, lesson_13["start"], seen, strict=True):
        assert weight.shape == array.shape
        weight.data = torch.tensor(array, dtype=weight.dtype)
        weight.register_hook(lambda slope, to=gradients: to.append(slope.numpy().copy()))
    exec(loop, lesson_13)

    data = lesson_13["X_train"], lesson_13["Y_train"]
    *before, last = lesson_13["train"](*data, 0.1, 100)
    for ours, *theirs in zip(before, *seen, strict=True):
        for our, their in zip(lesson_13["gradients"](ours, *data), theirs, strict=True):
            np.testing.assert_allclose(their, our, atol=2e-5)
    predicted = lesson_13["forward"](last, lesson_13["X_val"])
    np.testing.assert_allclose(lesson_13["H_val"], predicted, atol=1e-4)


def test_adam_trains_and_dropout_is_random_only_in_training(torch, lesson_13):
    network, loop, variation = shown("13")
    exec(network + loop + variation, lesson_13)
    model, inputs, targets = (lesson_13[name] for name in ("model", "inputs", "targets"))
    assert torch.equal(model(inputs), model(inputs))
    before = torch.nn.functional.mse_loss(model(inputs), targets)

    model.train()
    assert not torch.equal(model(inputs), model(inputs))
    exec(loop[loop.index("for step") :], lesson_13)
    assert torch.nn.functional.mse_loss(model.eval()(inputs), targets) < 0.7 * before

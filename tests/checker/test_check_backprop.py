"""`check_backprop` on networks that no lesson has."""

import copy
import inspect
from collections import namedtuple

import numpy as np
import pytest
from checker.scoring import samples
from checker.scoring_networks import NETWORKS, verdict_on

from nncourse.checker.backprop.checking import verdicts
from nncourse.exercises import check_backprop

SIZES = (5, 5, 3)  # square, so that a transpose goes unnoticed by NumPy


def network(sizes=SIZES, m=7, dtype=float, scale=0.5, seed=0):
    rng = np.random.default_rng(seed)
    n, h, K = sizes
    weights = {
        "W1": rng.normal(0, scale, (n, h)).astype(dtype),
        "b1": np.zeros(h, dtype),
        "W2": rng.normal(0, scale, (h, K)).astype(dtype),
        "b2": np.zeros(K, dtype),
    }
    return weights, rng.normal(size=(m, n)).astype(dtype), rng.integers(K, size=m)


def softmax(Z):
    E = np.exp(Z - Z.max(axis=1, keepdims=True))
    return E / E.sum(axis=1, keepdims=True)


def loss(w, X, y):
    P = softmax(np.tanh(X @ w["W1"] + w["b1"]) @ w["W2"] + w["b2"])
    return -np.mean(np.log(P[np.arange(len(y)), y] + 1e-12))


def gradients(w, X, y):
    A = np.tanh(X @ w["W1"] + w["b1"])
    dZ2 = softmax(A @ w["W2"] + w["b2"])
    dZ2[np.arange(len(y)), y] -= 1
    dZ2 = dZ2 / len(y)
    dW2 = A.T @ dZ2
    db2 = dZ2.sum(axis=0)
    dZ1 = (dZ2 @ w["W2"].T) * (1 - A**2)
    dW1 = X.T @ dZ1
    db1 = dZ1.sum(axis=0)
    return {"W1": dW1, "b1": db1, "W2": dW2, "b2": db2}


def relu_loss(w, X, y):
    P = softmax(np.maximum(X @ w["W1"] + w["b1"], 0) @ w["W2"] + w["b2"])
    return -np.mean(np.log(P[np.arange(len(y)), y]))


def relu_gradients(w, X, y):
    Z = X @ w["W1"] + w["b1"]
    A = np.maximum(Z, 0)
    dZ2 = (softmax(A @ w["W2"] + w["b2"]) - np.eye(len(w["b2"]), dtype=A.dtype)[y]) / len(y)
    dZ1 = dZ2 @ w["W2"].T * (Z > 0)
    return {"W1": X.T @ dZ1, "b1": dZ1.sum(0), "W2": A.T @ dZ2, "b2": dZ2.sum(0)}


def spoiled(change, function=gradients):
    def wrong(w, X, y):
        result = function(w, X, y)
        result["W1"] = change(result["W1"], w["W1"])
        return result

    return wrong


def in_float32(function):
    def rounded(w, X, y):
        return function({k: v.astype(np.float32) for k, v in w.items()}, X.astype(np.float32), y)

    return rounded


def status_of(gradients, loss, weights, *data):
    """The verdict's status, without waiting for the search for the line, which cannot change it."""
    found = verdicts(gradients, loss, weights, data)
    return next(verdict for verdict in found if not verdict.unfinished).status


def test_a_right_backprop_passes_in_the_learners_own_names():
    verdict = check_backprop(gradients, loss, *network())
    assert verdict
    assert "`dW1`, `db1`, `dW2` and `db2` are right" in verdict.message


@pytest.mark.parametrize(
    ("right", "wrong", "fine"),
    [
        ("(1 - A**2)", "(1 - A)", "`dW2` and `db2` are right"),
        ("dW2 = A.T", "dW2 = X.T", "`dW1`, `db1` and `db2` are right"),
        ("dZ1.sum(axis=0)", "dZ1.mean(axis=0)", "`dW1`, `dW2` and `db2` are right"),
    ],
)
def test_the_faulty_line_is_found(tmp_path, right, wrong, fine):
    file = tmp_path / "mine.py"
    file.write_text(inspect.getsource(gradients).replace(right, wrong))
    names = {"np": np, "softmax": softmax}
    exec(compile(file.read_text(), str(file), "exec"), names)
    verdict = check_backprop(names["gradients"], loss, *network())
    assert verdict.status == "failed"
    assert fine in verdict.message
    assert wrong in verdict.lines[0]


@pytest.mark.parametrize(
    ("change", "name", "words"),
    [
        (lambda g, w: -g, "sign-flipped", "wrong sign"),
        (lambda g, w: g.T, "transposed", "transpose"),
        (lambda g, w: 7 * g, "constant-factor", "7 times too large. That is `X.shape[0]`"),
        (lambda g, w: g / 2, "constant-factor", "2 times too small"),
        (lambda g, w: g - 0.03 * w, "penalty-differs", "lacks 0.03 times the weights"),
        (lambda g, w: np.triu(g), "partly-wrong", "is 0 in 10 of its 25 entries"),
        (lambda g, w: g + (np.arange(5) == 0), "partly-wrong", "only in column 0"),
        (lambda g, w: 0 * g, "all-zeros", "0 in every entry"),
        (lambda g, w: g.ravel(), "wrong-shape", "Its values are right"),
        (lambda g, w: g * np.nan, "not-finite", "NaN"),
    ],
)
def test_it_says_what_it_sees(change, name, words):
    verdict = check_backprop(spoiled(change), loss, *network())
    assert verdict.mistakes == (name,)
    assert words in verdict.message
    assert "`result['b1']`, `result['W2']` and `result['b2']` are right" in verdict.message


def test_one_wrong_entry_in_a_large_network_is_seen_without_nudging_each_weight():
    def counted(w, X, y, calls=[]):  # noqa: B006
        calls.append(1)
        assert len(calls) < 500
        return relu_loss(w, X, y)

    def one_entry(g, w):
        g[400, 50] += np.std(g)
        return g

    big = network((784, 100, 10), m=64, scale=0.05)
    assert check_backprop(relu_gradients, counted, *big)
    assert status_of(spoiled(one_entry, relu_gradients), relu_loss, *big) == "failed"


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("cast", [lambda f: f, in_float32])
def test_kinks_and_float32_raise_no_false_alarm_and_hide_no_fault(cast, seed):
    weights, X, y = network((6, 30, 4), m=40, dtype=np.float32, seed=seed)
    X[::2] = 0  # with biases of 0, half of the examples sit exactly on every kink
    assert check_backprop(cast(relu_gradients), cast(relu_loss), weights, X, y)
    if seed == 0:
        wrong = spoiled(lambda g, w: 1.2 * g, relu_gradients)
        assert status_of(cast(wrong), cast(relu_loss), weights, X, y) == "failed"


def test_at_a_minimum_the_right_gradient_passes_and_zeros_do_not():
    X, best = np.random.default_rng(0).normal(size=(9, 3)), np.array([1.0, -2, 3])

    def squares(w, X, y):
        return np.mean((X @ w - y) ** 2)

    assert check_backprop(lambda w, X, y: 2 * X.T @ (X @ w - y) / 9, squares, best, X, X @ best)
    assert not check_backprop(lambda w, X, y: np.zeros(3), squares, best, X, X @ best)


def test_a_weight_that_the_loss_ignores_has_the_gradient_0():
    def spread(w):
        z = w[0] + w[1]
        return np.sum((z - z.mean()) ** 2)

    weights = (np.array([1.0, 2, 4]), 0.5)
    assert check_backprop(lambda w: (2 * (w[0] - w[0].mean()), 1e-17), spread, weights)
    verdict = check_backprop(lambda w: (2 * (w[0] - w[0].mean()), 0.1), spread, weights)
    assert "`result[1]` should be 0" in verdict.message


def test_zero_biases_hide_no_fault():
    def forgets_the_bias(w, X, y):
        return gradients(w | {"b1": 0}, X, y)

    assert status_of(forgets_the_bias, loss, *network()) == "failed"


@pytest.mark.parametrize(
    ("bad_loss", "words"),
    [
        (lambda w, X, y: loss(w, X * (np.random.default_rng().random(X.shape) < 0.5), y), "random"),
        (lambda w, X, y: np.log(0 * loss(w, X, y)), "not finite"),
        (lambda w, X, y: 1.5, "too flat"),
        (lambda w, X, y: w["W3"], "Your loss stops here"),
    ],
)
def test_a_loss_that_tells_nothing_is_said_to(bad_loss, words):
    verdict = check_backprop(gradients, bad_loss, *network())
    assert verdict.status == "undecided"
    assert words in verdict.message


def test_saturated_or_dead_networks_neither_pass_nor_fail():
    assert check_backprop(gradients, loss, *network(scale=3000)).status == "undecided"
    weights, X, y = network()
    weights["b1"] -= 50
    verdict = check_backprop(spoiled(lambda g, w: -g, relu_gradients), relu_loss, weights, X, y)
    assert verdict.status == "undecided"
    assert "too flat" in verdict.message


def test_any_nesting_will_do():
    Layer = namedtuple("Layer", "W b")
    weights = [Layer(np.ones((2, 2)), 3), {"deep": (np.arange(3),)}]

    def cubes(w):
        return np.sum(w[0].W ** 3) + w[0].b ** 3 + np.sum(w[1]["deep"][0] ** 3)

    def slopes(w):
        return [[3 * w[0].W ** 2, 3 * w[0].b ** 2], {"deep": [3 * w[1]["deep"][0] ** 2]}]

    assert check_backprop(slopes, cubes, weights)


def test_other_keys_are_never_matched_by_guessing():
    def renamed(w, X, y):
        return {f"d{key}": value for key, value in gradients(w, X, y).items()}

    verdict = check_backprop(renamed, loss, *network())
    assert verdict.mistakes == ("wrong-nesting",)
    assert "`dW1`" in verdict.message


def test_the_arguments_are_left_as_they_were():
    def untidy(w, X, y):
        result = gradients(w, X, y)
        w["W1"] -= 1
        X[:] = 0
        return result

    arguments = network()
    before = copy.deepcopy(arguments)
    assert check_backprop(untidy, loss, *arguments)
    np.testing.assert_equal(arguments, before)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.ones(3), loss, np.ones(3)), "your function itself"),
        ((loss, gradients, *network()), "in that order"),
        ((gradients, loss, {"W": np.ones(2), "act": "tanh"}), r"weights\['act'\] is of type str"),
        ((gradients, loss, []), "no weights"),
        ((gradients, loss, [np.array([np.nan])]), "NaN"),
        ((gradients, loss, np.broadcast_to(1.0, 3_000_000)), "smaller network"),
    ],
)
def test_input_that_it_cannot_use_gets_a_clear_error(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        check_backprop(*arguments)


@pytest.mark.parametrize(
    "cause", ["filter gradient overwritten", "square matrix not transposed", "penalty left off"]
)
def test_the_line_is_found_through_loops_and_where_no_small_edit_mends_it(cause):
    (sample,) = [s for s in samples(NETWORKS / "six_kinds.txt") if cause in s.cause]
    assert verdict_on(sample).lines[0] in sample.faulty


def test_every_kind_of_right_network_passes():
    right = [sample for sample in samples(NETWORKS / "six_kinds.txt") if sample.right]
    assert [verdict_on(sample).status for sample in right] == ["passed"] * 6


def test_a_missing_path_is_found_by_the_true_deltas():
    cause = "update gate's second path missed"
    (sample,) = [s for s in samples(NETWORKS / "eight_kinds.txt") if s.cause == cause]
    verdict = verdict_on(sample)
    assert verdict.lines[0] in sample.faulty
    assert "true slopes of your loss" in verdict.message

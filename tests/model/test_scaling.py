from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import nncourse as nc
from nncourse.model.scaling import scaling_for

PENGUINS = nc.load_penguins().dropna()
X, y, X_val, y_val = nc.split(PENGUINS.iloc[:, 2:5].to_numpy(), PENGUINS.species, held_out=0.3)


@pytest.fixture(scope="module")
def in_millimetres():
    net = nc.train(X, y)
    assert net.accuracy(X_val, y_val) >= 0.96
    return net


@pytest.mark.parametrize(
    ("unit", "offset"),
    [(1e-3, 0), (0.0107, 0), (0.0109, 0), ([1e-12, 1, 1e12], 0), (1, [1e9, -273, 0]), (-1, 5)],
)
def test_any_unit_and_offset_give_the_same_network(in_millimetres, unit, offset):
    outputs = nc.train(X * unit + offset, y).outputs(X_val * unit + offset)
    assert_allclose(outputs, in_millimetres.outputs(X_val), atol=0.02)


@pytest.mark.parametrize(
    ("rows", "unit", "activation"), list(product([24, 230], [1, 1e-3], ["sigmoid", "relu"]))
)
def test_a_wild_row_costs_at_most_three_points(rows, unit, activation):
    def accuracy(X, y):
        return nc.train(X, y, activation=activation).accuracy(unit * X_val, y_val)

    clean = unit * X[:rows], y[:rows]
    assert (
        accuracy(np.r_[clean[0], [[9999] * 3]], np.r_[clean[1], y[:1]]) >= accuracy(*clean) - 0.03
    )


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
def test_a_rare_flag_is_learned_in_any_unit(unit):
    flag = np.arange(1000) % 50 == 0
    X = np.column_stack([np.random.default_rng(0).random(1000), unit * flag])
    X[1] = 9999 * unit
    assert nc.train(X, flag).accuracy(X[2:], flag[2:]) == 1


def test_a_constant_column_has_no_say():
    nearly = np.resize([0.1 + 0.2, 0.3], len(X))
    net = nc.train(np.c_[X, nearly, np.full(len(X), 2007)], y, lam=0)
    assert not net.thetas[0][:, -2:].any()
    assert nc.train(np.c_[X, nearly, nearly], y, start=net).costs[-1] < 0.1


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 1], [0, 1, 1, 0]])
def test_the_defaults_learn_and_or_and_xor(labels):
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    for seed in range(5):
        assert nc.train(corners, labels, seed=seed).predict(corners).tolist() == labels


def test_without_rescaling_the_cost_is_the_notes_on_any_data():
    X, y = nc.toy_data("circles", m=40)
    net = nc.train(5 * X, y, rescale=False)
    assert not net.rescaled and net.lam == 1
    assert net.costs[-1] == pytest.approx(nc.cost(net.thetas, 5 * X, nc.one_hot(y, 2), 1), abs=1e-5)


def test_any_selection_of_the_digits_is_left_as_it_is(digits):
    X, y = digits
    rng = np.random.default_rng(0)
    for m in np.geomspace(4, 5000, 60).astype(int):
        rows = rng.permutation(np.flatnonzero(np.isin(y, rng.choice(10, rng.integers(1, 9)))))
        assert scaling_for(X[rows[:m]]).gain is None


@pytest.mark.parametrize("change", ["dim", "wild row", "extra column"])
def test_pictures_keep_their_accuracy(digits, test_digits, change):
    def changed(X, y):
        if change == "extra column":
            return np.c_[X, np.random.default_rng(0).normal(0, 5000, len(X))], y
        return 0.01 * X + 7 if change == "dim" else X.copy(), y

    X, y = changed(*digits)
    if change == "wild row":
        X[0] = 9999
    assert nc.train(X, y, iterations=40).accuracy(*changed(*test_digits)) >= 0.925


@pytest.mark.parametrize("m", [40, 300])
def test_a_wide_table_in_mixed_units_is_no_picture(m):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, 120))
    scaled = [
        scaling_for(X * units).inputs(X * units)
        for units in (np.resize([1, 0.1], 120), 10 ** rng.uniform(-3, 3, 120))
    ]
    assert_allclose(*scaled, atol=1e-5)


@pytest.mark.parametrize("kind", ["measurements", "related measurements", "counts", "flags"])
def test_no_unit_matters_in_a_wide_table(kind):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, 120))
    X = {
        "measurements": noise,
        "related measurements": noise + rng.normal(size=(300, 3)) @ rng.normal(size=(3, 120)),
        "counts": rng.poisson(0.5, noise.shape),
        "flags": noise > 1,
    }[kind].astype(float)
    for units in (rng.uniform(0.4, 1.5, 120), np.r_[1e-4, np.ones(119)], np.resize([1, 0.2], 120)):
        assert_allclose(
            scaling_for(X * units).inputs(X * units), scaling_for(X).inputs(X), atol=1e-5
        )


def test_digits_are_pictures_when_shuffled_or_noisy(digits):
    X, rng = digits[0][::10], np.random.default_rng(0)
    assert scaling_for(X[:, rng.permutation(400)]).gain is None
    assert scaling_for(X + rng.normal(0, 0.05, X.shape)).gain is None


def test_pictures_that_fill_their_frame_are_left_as_they_are(digits):
    """As in Fashion-MNIST: most pixels are usually covered, and a corner is very faint."""
    X, y = digits[0][::10].clip(0, 1), digits[1][::10]
    rng = np.random.default_rng(0)
    X = np.maximum(X, rng.uniform(-0.1, 0.5, (len(X), 1)))
    X[:, 0] = 0.01 * (rng.random(len(X)) < 0.1)
    assert not nc.train(X, y, iterations=1).rescaled

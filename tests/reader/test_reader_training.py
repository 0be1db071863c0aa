import numpy as np
import pytest

import nncourse as nc
from nncourse.neurons import NEURONS
from nncourse.reader.training import BATCH, DECAY, MOMENTUM, principal_components, run_epoch


@pytest.fixture(scope="module")
def few(digits):
    return digits[0][::21], digits[1][::21]


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 2])
def test_accuracy_on_the_test_digits(seed, test_digits):
    assert nc.train_digit_reader(seed=seed).accuracy(*test_digits) >= 0.99


@pytest.mark.parametrize(
    ("settings", "least"),
    [
        ({}, 0.93),
        ({"hidden": 100, "activation": "sigmoid", "distortion": 0}, 0.85),
        ({"hidden": 100, "activation": "tanh"}, 0.85),
        ({"hidden": 100, "activation": "linear"}, 0.75),
        ({"hidden": ()}, 0.8),
    ],
)
def test_a_few_epochs_are_decent(settings, least, digits):
    X, y, X_val, y_val = nc.split(*digits)
    assert nc.train_digit_reader(X, y, epochs=5, **settings).accuracy(X_val, y_val) > least


def test_an_epoch_follows_the_momentum_formula(digits):
    X, Y = digits[0][::12], nc.one_hot(digits[1][::12], 10)
    thetas = nc.random_weights([400, 5, 10])
    theta, velocity = nc.unroll(thetas), 0
    for rate, batch in [(0.1, np.s_[:BATCH]), (0.2, np.s_[BATCH : 2 * BATCH])]:
        gradients = nc.backprop(nc.reshape(theta, [400, 5, 10]), X[batch], Y[batch], DECAY * BATCH)
        velocity = MOMENTUM * velocity - rate * nc.unroll(gradients)
        theta = theta + velocity
    run_epoch(thetas, [0 * t for t in thetas], nc.with_bias(X), Y, [0.1, 0.2], NEURONS["sigmoid"])
    np.testing.assert_allclose(nc.unroll(thetas), theta)


def test_folding_gives_the_same_network_for_all_the_pixels(few):
    X, thetas = few[0], nc.random_weights([80, 5, 10])
    squeeze = principal_components(X)
    squeezed, folded = squeeze.inputs(X)[:, 1:], squeeze.fold(thetas)
    assert squeezed.var(axis=0).sum() > 0.95 * X.var(axis=0).sum()
    np.testing.assert_allclose(nc.feedforward(folded, X), nc.feedforward(thetas, squeezed))
    assert np.sum(folded[0][:, 1:] ** 2) == pytest.approx(np.sum(thetas[0][:, 1:] ** 2))


def test_two_digits_are_enough(digits):
    X, y = digits[0][[0, -1]], ["nought", "nine"]
    assert nc.train_digit_reader(X, y, epochs=20).predict(X).tolist() == y


def test_the_seed_alone_fixes_the_result(few, monkeypatch):
    def weights(cores, seed):
        monkeypatch.setattr("os.cpu_count", lambda: cores)
        return nc.unroll(nc.train_digit_reader(*few, epochs=4, seed=seed).thetas)

    np.testing.assert_array_equal(weights(1, seed=0), weights(8, seed=0))
    assert not np.allclose(weights(8, seed=0), weights(8, seed=1))


def test_a_callback_sees_each_epoch_and_can_stop(few):
    seen = []

    def watch(epoch, cost, thetas):
        seen.append((epoch, cost, nc.unroll(thetas)))
        if epoch == 3:
            raise StopIteration

    net = nc.train_digit_reader(*few, callback=watch)
    epochs, costs, weights = zip(*seen, strict=True)
    assert (epochs, list(costs)) == ((1, 2, 3), net.costs)
    np.testing.assert_array_equal(weights[-1], nc.unroll(net.thetas))
    assert not np.allclose(weights[0], weights[-1])


def test_bad_input(few):
    X, y = few
    for arguments, settings, message in [
        ((X,), {}, "both X and y"),
        ((255 * X, y), {}, "X / 255"),
        ((X[:, 1:], y), {}, r"\(m, 400\)"),
        ((X, 0 * y), {}, "two different labels"),
        (few, {"epochs": 0}, "epochs"),
        (few, {"distortion": -1}, "distortion"),
    ]:
        with pytest.raises(ValueError, match=message):
            nc.train_digit_reader(*arguments, **settings)

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import nncourse as nc

X = np.array([[0.0, 1, 1], [1, 0, 1], [1, 1, 0], [0, 0, 1], [1, 0, 0]])
y = np.array([0.0, 1, 1, 0, 1])
Y = np.column_stack([1 - y, y])
thetas = nc.random_weights([3, 4, 2], 1)
theta = thetas[0][0]
biased = nc.with_bias(X)

BAD = [
    (lambda: nc.cost(thetas, biased, Y, 1), "4 columns.*expect 3.*bias column"),
    (lambda: nc.logistic_cost(theta, biased, y, 1), "bias column"),
    (lambda: nc.predict(thetas, X.T), "transposed"),
    (lambda: nc.predict(thetas, X[0]), r"shape \(3,\).*pass \[x\]"),
    (lambda: nc.predict(thetas, X[:0]), "no examples"),
    (lambda: nc.train([], []), "no examples"),
    (lambda: nc.predict(thetas, [[1, 2, 3], [1, 2]]), "equal length"),
    (lambda: nc.predict(thetas, [["a", "b", "c"]]), "text"),
    (lambda: nc.predict(thetas, [[1, np.nan, 3]]), r"X\[0, 1\] is nan"),
    (lambda: nc.train(X + np.inf, y), "is inf"),
    (lambda: nc.predict(thetas[::-1], X), "should have 3 columns"),
    (lambda: nc.predict(thetas[0], X), "list of matrices"),
    (lambda: nc.predict(None, X), "list of matrices"),
    (lambda: nc.predict(thetas, X, "softmax"), "one of.*'softmax'"),
    (lambda: nc.cost(thetas, X, y, 1), r"pass one_hot\(y, 2\)"),
    (lambda: nc.backprop(thetas, X, 2 * Y, 1), "only 0s and 1s, but it holds 2"),
    (lambda: nc.cost(thetas, X, Y[:4], 1), r"\(5, 2\).*\(4, 2\)"),
    (lambda: nc.cost(thetas, X, Y, -1), "0 or more, but it is -1"),
    (lambda: nc.train(X, y, lam=np.nan), "lam"),
    (lambda: nc.one_hot([1, 2, 3], 3), "0 to 2, but y holds 3.*not from 1"),
    (lambda: nc.one_hot([0.5], 3), "whole numbers"),
    (lambda: nc.one_vs_all(X, -y, 2, 1), "holds -1"),
    (lambda: nc.train(X, Y), "one-hot"),
    (lambda: nc.train(X, y[:4]), "5 labels, but it has 4"),
    (lambda: nc.train(X, ["a", "b", np.nan, "a", "b"]), r"y\[2\] is nan"),
    (lambda: nc.train(X, [0, 1, None, 0, 1]), r"y\[2\] is nan"),
    (lambda: nc.train(X, np.ones(5)), "two different labels"),
    (lambda: nc.train(X, y, hidden=(4, 0)), "at least 1, but it is 0"),
    (lambda: nc.train(X, y, hidden=0), "at least 1, but it is 0"),
    (lambda: nc.train(X, y, iterations=0), "iterations"),
    (lambda: nc.train(biased, y, start=thetas), r"\[3, 4, 2\].*\[4, 4, 2\]"),
    (lambda: nc.train(X, y).accuracy(X, list("ababa")), "holds none of those"),
    (lambda: nc.random_weights([3, 0, 2]), "at least 1"),
    (lambda: nc.random_weights([3]), "layer_sizes"),
    (lambda: nc.random_weights([3, 2], -0.1), "init_epsilon"),
    (lambda: nc.reshape(np.zeros(7), [3, 2]), "8 weights.*has 7"),
    (lambda: nc.check_gradients(thetas, X, Y, 1, epsilon=0), "greater than 0"),
    (lambda: nc.check_gradients(thetas, X, Y, 1, backprop=lambda *_: None), "returned None"),
    (lambda: nc.numerical_gradient(np.sum, theta, -1), "greater than 0"),
    (lambda: nc.numerical_gradient(np.sin, theta), "one number"),
    (lambda: nc.gradient_descent(lambda t: t[:, None], theta, 1, 1), "shape"),
    (lambda: nc.gradient_descent(lambda t: t * np.nan, theta, 1, 1), "step 1"),
    (lambda: nc.polynomial_features(np.ones((99, 400)), 3), "Lower the degree"),
    (lambda: nc.load_digits("validation"), '"train" or "test"'),
    (lambda: nc.split(X[:2], y[:2]), "too few"),
]


@pytest.mark.parametrize(("call", "message"), BAD)
def test_bad_input_is_explained(call, message):
    with pytest.raises(ValueError, match=message):
        call()


FORMS = {
    "list": np.ndarray.tolist,
    "DataFrame": pd.DataFrame,
    "nullable DataFrame": lambda a: pd.DataFrame(a).astype("Int64"),
    "column": lambda a: a.reshape(len(a), -1),
    "Fortran": np.asfortranarray,
    **{kind: lambda a, kind=kind: a.astype(kind) for kind in ("int64", "uint8", "bool")},
}


def everything(X, y, Y):
    return [
        nc.one_hot(y, 2),
        nc.cost(thetas, X, Y, 1),
        *nc.backprop(thetas, X, Y, 1),
        nc.logistic_cost(theta, X, y, 1),
        nc.logistic_gradient(theta, X, y, 1),
        nc.one_vs_all(X, y, 2, 1),
        nc.train_templates(X, y, 2),
        *nc.train(X, y, iterations=5).thetas,
    ]


@pytest.mark.parametrize("form", FORMS)
def test_every_usual_form_gives_the_same_result(form):
    results = everything(*map(FORMS[form], (X, y, Y)))
    for got, expected in zip(results, everything(X, y, Y), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-13, atol=1e-15)


def test_arguments_and_global_random_state_are_left_alone():
    arguments = [X.copy(), y.copy(), Y.copy()]
    before, state = nc.unroll(thetas), np.random.get_state()  # noqa: NPY002
    everything(*arguments)
    nc.train(X, y, start=thetas)
    for after, original in zip([*arguments, nc.unroll(thetas)], [X, y, Y, before], strict=True):
        assert_array_equal(after, original)
    assert repr(state) == repr(np.random.get_state())  # noqa: NPY002

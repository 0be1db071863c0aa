import copy
import os
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nncourse as nc
from nncourse.course.execution import run


def test_the_defaults_read_the_test_digits_and_minimise_the_courses_cost(digits, test_digits):
    X, y = digits
    net = nc.train(X, y)
    assert net.layer_sizes == [400, 25, 10] and not net.rescaled
    assert net.accuracy(*test_digits) >= 0.925
    assert net.costs == sorted(net.costs, reverse=True) and net.costs[-1] < 0.33
    assert net.costs[-1] == pytest.approx(nc.cost(net.thetas, X, nc.one_hot(y, 10), 1), abs=1e-5)


def test_pixels_up_to_255_and_labels_up_to_10(digits, test_digits):
    def as_in_octave(X, y):
        return (255 * X.clip(0, 1)).astype(np.uint8), np.where(y == 0, 10, y).astype(np.uint8)

    net = nc.train(*as_in_octave(*digits))
    assert net.classes.tolist() == list(range(1, 11)) and "rescaled" in repr(net)
    assert net.accuracy(*as_in_octave(*test_digits)) >= 0.925


@pytest.mark.parametrize("units", [[1, 1, 1], [1000, 1e-4, 1]])
def test_units_of_measurement_do_not_matter(units):
    rng = np.random.default_rng(0)
    kind = np.arange(300) % 3
    mass, length = 4000 + 900 * (kind == 1), 40 + 9 * (kind == 2)
    X = np.column_stack([rng.normal(mass, 150), rng.normal(length, 1.5), np.full(300, 1.7e9)])
    X_train, y_train, X_val, y_val = nc.split(X * units, np.array(["a", "b", "c"])[kind])
    net = nc.train(X_train, y_train)
    assert net.accuracy(X_val, y_val) >= 0.95
    assert net.predict(X_val[0]) == net.predict(X_val)[0]


def test_iris(shared):
    iris = pd.read_csv(shared / "samples/tables/iris_no_header.txt", header=None)
    for seed in range(5):
        X, y, X_val, y_val = nc.split(iris.iloc[:, :4], iris[4], seed=seed)
        assert nc.train(X, y).accuracy(X_val, y_val) >= 0.9


@pytest.mark.parametrize("scale", [1, 500])
def test_training_resumes_from_start(scale):
    X, y = nc.toy_data("circles")
    first = nc.train(scale * X, y, hidden=(6, 5), lam=0.1, iterations=30)
    resumed = nc.train(scale * X, y, lam=0.1, iterations=1, start=first.thetas)
    assert resumed.layer_sizes == [2, 6, 5, 2]
    assert 0.8 * first.costs[-1] < resumed.costs[0] <= first.costs[-1] + 1e-6


def test_a_network_as_start_keeps_its_neuron_classes_and_penalty():
    X, y = nc.toy_data("circles")
    labels = np.array(["out", "in"])[y]
    first = nc.train(X, labels, 6, 0.1, 30, "relu", rescale=False)
    resumed = nc.train(X, labels, iterations=1, start=first)
    assert (resumed.activation, resumed.lam, resumed.rescaled) == ("relu", 0.1, False)
    assert 0.8 * first.costs[-1] < resumed.costs[0] <= first.costs[-1] + 1e-6
    one_class = nc.train(X[y == 0], labels[y == 0], start=first)
    assert set(one_class.predict(X[y == 0])) == {"out"} and len(one_class.classes) == 2
    with pytest.raises(ValueError, match="no output for edge"):
        nc.train(X, np.array(["out", "edge"])[y], start=first)


@pytest.mark.parametrize(
    "prices",
    [np.linspace(1, 9, 150), np.arange(30_000) * 5, np.arange(150), np.arange(3000) % 30 + 0.99],
)
def test_prices_are_not_classes(prices):
    with pytest.raises(ValueError, match="different values.*a few classes"):
        nc.train(prices[:, None], prices)


def test_many_classes_with_few_examples_each_are_classes():
    y = np.arange(78) % 26
    assert nc.train(np.eye(26)[y], y).accuracy(np.eye(26), range(26)) == 1


@pytest.mark.parametrize(
    "call",
    [
        lambda X, y: nc.train(X, y, hidden=[10**7]),
        lambda X, y: nc.train(X, y, hidden=[9000, 9000]),
        lambda X, y: nc.random_weights([400, 10**7, 10]),
        lambda X, y: nc.one_hot(y, 10**9),
        lambda X, y: nc.one_vs_all(X, y, 10**9, 1),
        lambda X, y: nc.train_templates(X, y, 10**9),
    ],
)
def test_a_huge_request_is_refused_at_a_stated_limit(call):
    with pytest.raises(ValueError, match=r"limit (is|of) [\d,]+"):
        call(*nc.toy_data("xor"))


def test_a_network_prints_into_a_windows_pipe():
    code = (
        "import nncourse as nc, pandas as pd;"
        "table = pd.DataFrame({'x': ['\\u03b1', 'b'] * 3, 'y': [0, 1] * 3});"
        "X, y = nc.from_table(table, 'y'); net = nc.train(X, y); print(net, net.report(X, y))"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert b"trained with lam = " in printed and b"100.0%" in printed


def test_the_callback_sees_each_iteration_and_can_stop_the_run():
    X, y = nc.toy_data("xor")
    seen = []

    def callback(iteration, cost, thetas):
        seen.append((iteration, cost, thetas))
        if iteration == 4:
            raise StopIteration

    net = nc.train(X, y, callback=callback, rescale=False)
    assert [(i, cost) for i, cost, _ in seen] == list(enumerate(net.costs, 1)) and len(seen) == 4
    for _, cost, thetas in seen:
        assert nc.cost(thetas, X, nc.one_hot(y, 2), 1) == pytest.approx(cost, abs=1e-5)
    assert_array_equal(nc.unroll(seen[-1][2]), nc.unroll(net.thetas))


def test_the_number_of_cores_does_not_change_the_result(digits, monkeypatch):
    expected = nc.train(*digits, iterations=5).costs
    monkeypatch.setattr("os.cpu_count", lambda: 1)
    assert_allclose(nc.train(*digits, iterations=5).costs, expected, rtol=0)


def test_wide_data_builds_no_features_by_features_matrix():
    y = np.arange(40) % 2
    X = np.random.default_rng(0).random((40, 20_000)) + 0.05 * y[:, None]
    tracemalloc.start()
    net = nc.train(X, y, hidden=3, lam=0.1, iterations=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 and net.accuracy(X, y) == 1


def test_only_long_runs_show_a_progress_bar(capsys, monkeypatch):
    data = nc.toy_data("xor")
    for patience, shown in [(1e6, False), (0, True)]:
        monkeypatch.setattr("nncourse.progress.PATIENCE", patience)
        nc.train(*data)
        assert ("Training" in capsys.readouterr().err) == shown


def test_in_a_notebook_the_progress_bar_is_not_painted_as_an_error(tmp_path, write_notebook):
    code = "import nncourse as nc; nc.progress.PATIENCE = 0; nc.train(*nc.toy_data('xor'));"
    (output,) = run(write_notebook(tmp_path / "bar.ipynb", code)).cells[0].outputs
    assert output.name == "stdout"


def test_a_networks_thetas_go_on_with_its_neuron(tmp_path):
    X, y = nc.toy_data("circles", m=60)
    nc.train(X, y, activation="relu").save(tmp_path / "net.npz")
    net = nc.load_network(tmp_path / "net.npz")
    resumed = nc.train(X, y, start=net.thetas, iterations=1)
    assert resumed.activation == "relu" and resumed.costs[0] <= net.costs[-1] + 1e-4
    assert nc.train(X, y, start=net.thetas, activation="tanh", iterations=1).activation == "tanh"


@pytest.mark.parametrize(
    "passed_on",
    [
        lambda thetas: thetas,
        list,
        copy.deepcopy,
        lambda thetas: nc.reshape(nc.unroll(thetas), [2, 25, 2]),
        lambda thetas: [nc.gradient_descent(np.ones_like, theta, 0.01, 1) for theta in thetas],
        lambda thetas: pickle.loads(pickle.dumps(thetas)),
        lambda thetas: [theta.copy().astype(np.float32) for theta in thetas],
        lambda thetas: [0.9 * theta - np.full(theta.shape, 0.01) for theta in thetas],
    ],
)
def test_thetas_carry_their_neuron_to_every_function(passed_on):
    X, y = nc.toy_data("circles", m=60)
    Y, thetas = nc.one_hot(y, 2), passed_on(nc.train(X, y, activation="relu").thetas)
    bare = [np.array(theta) for theta in thetas]
    for run_it in [
        lambda t, **neuron: nc.predict(t, X, **neuron),
        lambda t, **neuron: nc.feedforward(t, X, **neuron),
        lambda t, **neuron: nc.activations(t, X, **neuron)[1],
        lambda t, **neuron: nc.cost(t, X, Y, 1, **neuron),
        lambda t, **neuron: nc.backprop(t, X, Y, 1, **neuron)[0],
        lambda t, **neuron: nc.check_gradients(t, X, Y, 1, **neuron).relative_difference,
        lambda t, **neuron: nc.train(X, y, start=t, iterations=1, **neuron).costs,
        lambda t, **neuron: nc.Network(t, np.arange(2), [], **neuron).outputs(X),
    ]:
        assert_array_equal(run_it(thetas), run_it(bare, activation="relu"))
        assert_array_equal(run_it(thetas, activation="sigmoid"), run_it(bare))
    assert type(nc.feedforward(thetas, X)) is type(X @ thetas[0][:, 1:].T) is np.ndarray


def test_a_callback_gets_thetas_that_know_their_neuron():
    (X, y), seen = nc.toy_data("circles", m=60), []
    net = nc.train(X, y, activation="tanh", callback=lambda i, J, thetas: seen.append(thetas))
    assert_allclose(nc.feedforward(seen[-1], X), net.outputs(X))
    other = nc.train(X, y, activation="relu", iterations=1)
    with pytest.raises(ValueError, match="different neurons"):
        nc.predict([net.thetas[0], other.thetas[1]], X)


@pytest.mark.parametrize(
    ("y", "reason"),
    [
        (np.arange(2002) // 2, "the limit is 1,000"),
        (np.arange(300) // 10 / 4, "not measurements"),
        (np.arange(90) // 3 * 10, "at least 4 examples"),
        (np.arange(30), "at least 2 examples"),
    ],
)
def test_too_many_classes_are_refused_by_the_rule_that_applies(y, reason):
    with pytest.raises(ValueError, match=reason):
        nc.train(np.zeros((len(y), 1)), y)

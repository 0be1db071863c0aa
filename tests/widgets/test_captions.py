"""Sweep each widget's controls, and hold what its caption says against a computation made here."""

import math
import re
from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from widgets.sweeps import assert_fits_a_phone, caption, sweep

import nncourse as nc
from nncourse import widgets
from nncourse.exercises import BACKPROP_BUGS
from nncourse.widgets.checking import small_problem
from nncourse.widgets.plane import POINTS

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
HIDDEN = {"sigmoid": expit, "tanh": np.tanh, "relu": lambda z: z * (z > 0), "linear": lambda z: z}


def numbers(text):
    found = re.findall(r"-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?", text.replace("−", "-"))
    return [float(number.replace(",", "")) for number in found]


def captions(live, extra=0):
    """Each setting of the sweep, with its caption. Every control must change the picture."""
    pictures = []
    for settings in sweep(live, extra):
        yield settings, caption(live, **settings)
        pictures.append((settings, live.image.value))
    assert_fits_a_phone(live.picture)
    (defaults, first), *others = pictures
    for name, control in live.controls.items():
        assert set(control.handout_values) <= set(control.values)
        assert any(s == defaults | {name: s[name]} and image != first for s, image in others), name


def totals(thetas, X, hidden="sigmoid"):
    """The last layer's z."""
    for theta in thetas[:-1]:
        X = HIDDEN[hidden](theta[:, 0] + X @ theta[:, 1:].T)
    return thetas[-1][:, 0] + X @ thetas[-1][:, 1:].T


def cost(thetas, X, Y, lam, hidden="sigmoid"):
    z, squares = totals(thetas, X, hidden), sum(np.sum(theta[:, 1:] ** 2) for theta in thetas)
    return (np.sum(np.logaddexp(0, z) - Y * z) + lam / 2 * squares) / len(X)


def assert_accuracies(text, thetas, X, y, X_val, y_val, hidden="sigmoid"):
    said = [float(share) for share in re.findall(r"accuracy ([\d.]+)%", text)]
    true = [np.mean(totals(thetas, A, hidden).argmax(1) == b) for A, b in [(X, y), (X_val, y_val)]]
    assert said == pytest.approx(100 * np.array(true), abs=0.11)


@pytest.fixture(scope="module")
def parts(digits):
    return nc.split(*digits)


@pytest.fixture
def trained(monkeypatch):
    """Every network that `train` has returned, with the examples that it was given."""
    networks, train = [], nc.train

    def spy(X, y, *arguments, **options):
        networks.append((train(X, y, *arguments, **options), X))
        return networks[-1][0]

    monkeypatch.setattr(nc, "train", spy)
    return networks


def test_broadcasting():
    live, seen = widgets.broadcasting(), set()
    for settings, text in captions(live, extra=12):
        a, b = eval(settings["a"]), eval(settings["b"])
        pairs = list(zip((1, 1, *a)[-2:], (1, 1, *b)[-2:], strict=True))
        clashes = [(m, n) for m, n in pairs if m != n and 1 not in (m, n)]
        seen.add(bool(clashes))
        if clashes:
            assert "is an error" in text and "{} meets {}".format(*clashes[-1]) in text
            continue
        rows, columns = map(max, pairs)
        assert f"gives {(rows, columns)[2 - max(len(a), len(b)) :]}." in text
        for shape, sentence in zip((a, b), text.split(". ")[1:], strict=True):
            assert math.prod(numbers(sentence)) * math.prod(shape) == rows * columns
            assert ("across" in sentence) == ((1, *shape)[-1] < columns)
        A, B, total = (
            [int(t.get_text()) for t in p.texts[1:] if t.get_text()] for p in live.picture.axes
        )
        assert len(total) == rows * columns and np.array_equal(np.add(A, B), total)
    assert seen == {True, False}


def test_neuron():
    models = {
        "linear": lambda z: z,
        "binary threshold": lambda z: float(z >= 0),
        "rectified linear": lambda z: max(z, 0),
        "sigmoid": expit,
        "stochastic binary": expit,
    }
    gates = {
        "AND": "x1 and x2",
        "OR": "x1 or x2",
        "NOR": "not (x1 or x2)",
        "NAND": "not (x1 and x2)",
        "x₁": "x1",
        "x₂": "x2",
        "NOT x₁": "not x1",
        "NOT x₂": "not x2",
        "always 0": "0",
        "always 1": "1",
    }
    live, cases = widgets.neuron(), list(product([0, 1], repeat=2))
    for s, text in captions(live, extra=25):
        z = [s["bias"] + s["w1"] * x1 + s["w2"] * x2 for x1, x2 in cases]
        a, random = np.array([models[s["kind"]](t) for t in z]), s["kind"] == "stochastic binary"
        table = np.reshape(numbers(text.partition("of 1" if random else "output")[2])[:36], (4, 9))
        assert table[:, :2].tolist() == list(map(list, cases)) and table[:, 7].tolist() == z
        assert table[:, 8] / (100 if random else 1) == pytest.approx(a, abs=5.1e-4)
        assert live.picture.axes[0].lines[-1].get_xydata() == pytest.approx(np.column_stack([z, a]))
        bits = [int(output >= 0.5) for output in a]
        assert ", ".join(map(str, bits)) in text and ("by chance" in text) == random
        for name, rule in gates.items():
            is_gate = bits == [eval(rule, {"x1": x1, "x2": x2}) for x1, x2 in cases]
            assert (f"({name})," in text or text.endswith(f": {name}.")) == is_gate
        if random:
            together = math.prod(p if bit else 1 - p for p, bit in zip(a, bits, strict=True))
            assert numbers(text)[-1] == pytest.approx(100 * together, abs=0.51)


def test_templates(parts):
    X, y, X_val, y_val = parts
    live = widgets.templates()
    for settings, text in captions(live, extra=6):
        W = np.zeros((10, 400))
        for x, label in zip(X[: settings["seen"]].astype(np.float32), y, strict=False):
            if (guess := np.argmax(W @ x)) != label:
                W[label] += x
                W[guess] -= x
        assert numbers(text)[0] == settings["seen"]
        share = np.mean((X_val @ W.T).argmax(1) == y_val)
        assert numbers(text)[-1] == pytest.approx(100 * share, abs=0.11)
    assert f"last one was a {y[2]}." in caption(live, seen=3)


def test_features():
    units = {"kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12, "thousand TB": 1e15, "million TB": 1e18}
    for settings, text in captions(widgets.features(), extra=15):
        n, degree, count, examples, size, amount = numbers(text)
        assert {"n": n, "degree": degree} == settings and 1 <= amount < 1000
        assert count == math.comb(int(n + degree), int(degree))
        unit = units[re.search(r"fill \S+ (.*)\.$", text)[1]]
        assert amount * unit == pytest.approx(count * examples * size, rel=0.005)


def test_forward_pass(make, net, parts):
    *_, X, y = parts
    for settings, text in captions(make("forward_pass"), extra=12):
        digit, H = settings["digit"], expit(totals(net.thetas, X[y == settings["digit"]]))
        h = H[np.argsort(-H[:, digit])[settings["rank"] - 1]]
        first, second = np.argsort(-h)[:2]
        said = numbers(text)
        assert said[:2] + said[-2:] == pytest.approx([h[first], first, second, h[second]], abs=6e-3)
        assert ("is right" if first == digit else f"wrong: the label is {digit}") in text


def test_cost_slice(make, net, parts):
    X, Y = parts[0], np.eye(10)[parts[1]]

    def J(factor, lam):
        return cost([factor * theta for theta in net.thetas], X, Y, lam)

    for settings, text in captions(make("cost_slice"), extra=2):
        lam = settings["lam"]
        least = minimize_scalar(J, bounds=(0, 10), args=(lam,), options={"xatol": 1e-4})
        factor, fit, penalty, total = numbers(text)
        assert factor == pytest.approx(least.x, abs=0.01)
        assert total == pytest.approx(least.fun, abs=0.002) == fit + penalty
        assert fit == pytest.approx(J(least.x, 0), abs=0.005)


def test_the_edge_of_the_chart_is_not_called_a_minimum(net):
    timid = widgets.cost_slice([theta / 2 for theta in net.thetas])
    assert "still falling" in caption(timid, lam=0)
    assert not len(timid.picture.axes[0].lines[-1].get_xdata())
    assert "lowest at a factor of 2.0" in caption(timid, lam=1)


def test_backprop_stepper():
    thetas, x, y = nc.random_weights([2, 2, 2], 1.0), np.array([1, 0.5]), np.array([1, 0])
    texts = {s["step"]: text for s, text in captions(widgets.backprop_stepper(thetas, x, y))}
    a2 = np.append(1, expit(thetas[0] @ np.append(1, x)))
    d3 = expit(thetas[1] @ a2) - y
    d2 = (thetas[1].T @ d3 * a2 * (1 - a2))[1:]
    moved = [thetas[0] - np.outer(d2, np.append(1, x)) / 2, thetas[1] - np.outer(d3, a2) / 2]
    costs = [cost(network, x[None], y, 0) for network in (thetas, moved)]
    assert numbers(texts[15])[-2:] == pytest.approx(costs, abs=5.1e-4)
    live = widgets.backprop_stepper(thetas, x, y)
    assert live.controls["step"].label == "Step"
    results = [numbers(caption(live, step=step))[-1] for step in range(2, 15)]
    expected = [*a2[1:], *(d3 + y), costs[0], *d3, *d2, *d3 * a2[2], *d2 * x[1]]
    assert results == pytest.approx(expected, abs=5.1e-4)
    with pytest.raises(ValueError, match="0 or 1"):
        widgets.backprop_stepper(thetas, x, [0.5, 0])


def test_epsilon():
    thetas, X, Y = small_problem()
    slope = np.mean(expit(totals(thetas, X))[:, 0] - Y[:, 0])

    def J(change):
        return cost([thetas[0], thetas[1] + change * (np.arange(18) == 0).reshape(3, 6)], X, Y, 0)

    for settings, text in captions(widgets.epsilon(), extra=8):
        e = settings["epsilon"]
        exact, central, central_error, one_sided, one_sided_error = numbers(text)
        assert exact == pytest.approx(slope, abs=1e-12)
        expected = [(J(e) - J(-e)) / (2 * e), (J(e) - J(0)) / e]
        assert [central, one_sided] == pytest.approx(expected, abs=1e-12 + 2e-15 / e)
        errors = abs(np.array([central, one_sided]) - slope)
        assert [central_error, one_sided_error] == pytest.approx(errors, rel=0.5, abs=1e-12)


def test_bug_hunt():
    thetas, X, Y = small_problem()
    wrong = {bug.title: bug.backprop for bug in BACKPROP_BUGS.values()} | {"none": nc.backprop}
    for settings, text in captions(widgets.bug_hunt()):
        claimed, true = (
            np.concatenate(f(thetas, X, Y, settings["lam"]), axis=None)
            for f in (wrong[settings["bug"]], nc.backprop)
        )
        count, entries, difference = numbers(text)[:3]
        assert (count, entries) == (np.sum(~np.isclose(claimed, true)), 43)
        assert difference == pytest.approx(nc.relative_difference(claimed, true), rel=0.5, abs=1e-8)
        assert ("hides" in text) == (count == 0 and settings["bug"] != "none")


def test_distortions():
    for settings, text in captions(widgets.distortions()):
        strength = settings["strength"]
        assert text.endswith(f"strength {strength:g}." if strength else "exact copies.")


@pytest.mark.slow
def test_one_vs_all(trained, parts):
    for settings, text in captions(widgets.one_vs_all()):
        net, _ = trained[-1]
        assert net.lam == settings["lam"]
        assert_accuracies(text, net.thetas, *parts)
        assert numbers(text)[-1] == pytest.approx(abs(net.thetas[0][:, 1:]).max(), rel=0.05)


@pytest.mark.slow
def test_init_epsilon(parts):
    X, y, Y = (
        parts[0][:500].astype(np.float32).astype(float),
        parts[1][:500],
        np.eye(10)[parts[1][:500]],
    )
    live = widgets.init_epsilon()
    for settings, text in captions(live, extra=3):
        thetas = nc.random_weights([400, 25, 10], settings["init_epsilon"])
        start = cost(thetas, X, Y, 0)
        for _ in range(int(numbers(text)[0])):
            thetas = [
                t - 1.5 * g for t, g in zip(thetas, nc.backprop(thetas, X, Y, 0), strict=True)
            ]
        assert_accuracies(text, thetas, X, y, *parts[2:])
        spread = np.ptp(thetas[0], axis=0).max()
        assert numbers(text)[-1] == pytest.approx(spread, rel=0.05, abs=1e-6)
        assert live.picture.axes[0].lines[0].get_ydata()[0] == pytest.approx(start)


@pytest.mark.slow
def test_training_lab(trained, parts):
    X, y, X_val, y_val = parts
    for s, text in captions(widgets.training_lab()):
        (net, given), m = trained[-1], s["examples"]
        assert (net.lam, len(given)) == (s["lam"], m)
        assert list(net.layer_sizes) == [400, *[s["units"]] * s["layers"], 10]
        assert_accuracies(text, net.thetas, X[:m], y[:m], X_val, y_val)
        training, validation, wrong, total, *table = numbers(text)
        assert total == 1000 and wrong == round(1000 - 10 * validation)
        assert table[:4] == [1, 25, 1, 4000]
        assert [*s.values(), training, validation] in (table[:6], table[6:12])


@pytest.mark.slow
def test_playground(trained):
    for s, text in captions(widgets.playground(), extra=3):
        (net, _), g = trained[-1], s["activation"]
        X, y = nc.toy_data(s["shape"], POINTS[s["shape"]], s["noise"])
        assert list(net.layer_sizes) == [2, *[s["units"]] * s["layers"], 2]
        assert_accuracies(text, net.thetas, X, y, *nc.toy_data(s["shape"], 1000, s["noise"], 1), g)
        J = cost(net.thetas, X, np.eye(2)[y], s["lam"], g)
        assert numbers(text)[:2] == pytest.approx([len(net.costs), J], abs=0.001)


@pytest.mark.parametrize("iteration", [2, 13])
def test_a_stopped_run_reports_one_network_and_joins_no_table(monkeypatch, parts, iteration):
    live = widgets.training_lab(*(part[:300] for part in parts[:2]), pictures=True)
    train, seen = nc.train, []
    live.wait()

    def stop_midway(*arguments, callback):
        def watch(i, J, thetas):
            if i == iteration:
                seen.append(thetas)
                live._job.last_frame = -math.inf  # so that this iteration is drawn
                live.button.click()
            callback(i, J, thetas)

        return train(*arguments, callback=watch)

    monkeypatch.setattr(nc, "train", stop_midway)
    text = caption(live, units=50)
    assert text.startswith("Stopped") and live.status.value == "Stopped."
    assert_accuracies(text, seen[0], *nc.split(*(part[:300] for part in parts[:2])))
    _, validation, wrong, total, *table = numbers(text)
    assert wrong == round(total * (1 - validation / 100)) and table[1::6] == [25]


def test_the_table_of_runs_keeps_its_baseline_even_if_that_was_cut_short():
    X, y = nc.toy_data("circles", 60)
    live = widgets.training_lab(X, y)
    baseline = re.search(r"start( \S+){6}", caption(live))[0]
    hurried = widgets.training_lab(X, y)
    hurried.stop()
    for lam in hurried.controls["lam"].values:
        assert baseline in (text := caption(hurried, lam=lam))
    assert numbers(text.partition(baseline)[2])[::6] == [100, 30, 10, 3, 0.3, 0.1, 0.03]
    sliders = hurried.selectors.values()
    assert not any(slider.continuous_update for slider in sliders), "a drag would start runs"

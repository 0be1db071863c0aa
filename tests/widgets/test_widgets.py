"""What the lessons say that each widget shows."""

import re

import numpy as np
import pytest
from widgets.sweeps import caption

import nncourse as nc
from nncourse import widgets


def scores(live, **settings):
    """Training and validation accuracy, in percent."""
    return [float(s) for s in re.findall(r"accuracy ([\d.]+)%", caption(live, **settings))]


def test_the_neuron_names_its_gate():
    live = widgets.neuron()
    assert ": AND." in caption(live) and ": OR." in caption(live, bias=-1)
    assert ": NOR." in caption(live, bias=1, w1=-2, w2=-2) and "NOT x₁" in caption(live, w2=0)


def test_cubic_features_of_the_digits():
    assert "10,827,401" in caption(widgets.features(), n=400, degree=3)


def test_one_vs_all_overfits_and_underfits():
    live = widgets.one_vs_all()
    low, middle, high = (scores(live, lam=lam) for lam in (0.01, 1, 1000))
    assert low[0] > 98 and low[1] < middle[1] - 1 and 89 < middle[1] < 91
    assert high == pytest.approx([80, 80], abs=2)
    assert max(scores(live, lam=lam)[1] for lam in (0.03, 10)) < middle[1]


def test_the_forward_pass_runs_from_easy_to_wrong(make):
    live = make("forward_pass")
    assert "right" in caption(live, rank=50) and "wrong" in caption(live, rank=100)
    assert "right" in caption(live, digit=1, rank=99)
    assert all("wrong" in caption(live, digit=digit, rank=99) for digit in range(2, 10))


def test_the_slice_is_lowest_at_the_trained_weights_and_moves_with_lambda(make):
    live = make("cost_slice")
    best = [float(re.search(r"of ([\d.]+):", caption(live, lam=lam))[1]) for lam in (0, 1, 10)]
    assert best[0] > 1.5 and best[1] == 1 and best[2] < 0.7


def test_the_steppers_arithmetic_can_be_checked_by_hand(make):
    live, checked = make("backprop_stepper"), 0
    for step in live.controls["step"].values:
        text = caption(live, step=step).replace("−", "-").replace("×", "*")
        for formula, result in re.findall(r"= ([-\d(][-+*\d.() ]+) = (-?[\d.]+)", text):
            assert eval(formula) == pytest.approx(float(result), abs=0.0015)
            checked += 1
    assert checked == 4 + 4 + 12  # every z, every δ, and every weight's gradient
    assert re.search(r"unit 2 of layer 2 collects.*= 0\.\d+$", caption(live, step=10))


def test_the_error_is_least_for_a_middling_epsilon():
    live = widgets.epsilon()
    errors = [
        float(re.search(r"central \S+ (\S+)", caption(live, epsilon=e))[1])
        for e in (1e-14, 1e-4, 2)
    ]
    steps, central = live.picture.axes[1].lines[0].get_data()
    assert 1e-6 <= steps[np.argmin(central)] <= 1e-4
    assert errors[1] < 1e-9 and min(errors[0], errors[2]) > 1e-4


def test_every_planted_bug_shows_and_correct_code_does_not():
    live = widgets.bug_hunt()
    for bug in live.controls["bug"].values:
        assert caption(live, bug=bug).startswith("0 of") == (bug == "none")


def test_zero_weights_stay_symmetric_and_wide_ones_do_worse():
    live = widgets.init_epsilon()
    assert float(re.search(r"at most (\S+)", caption(live))[1]) < 1e-4
    zero, tiny, usual, wide = (scores(live, init_epsilon=e)[1] for e in (0, 1e-6, 0.12, 10))
    assert zero < 45 and 60 < tiny < usual and wide < usual - 20


@pytest.mark.slow
def test_the_lab_bears_out_the_lessons_experiments():
    live = widgets.training_lab()
    usual = scores(live)
    overfit, underfit = scores(live, lam=0), scores(live, lam=100)
    assert overfit[0] > 99.9 and overfit[1] < 90 < usual[1]
    assert underfit == pytest.approx([81, 81], abs=2.5)
    assert max(scores(live, lam=lam)[1] for lam in (0.03, 10)) < usual[1]
    assert max(scores(live, lam=1, units=2)) < 75 and scores(live, units=100)[1] > usual[1] + 1
    assert scores(live, units=25, layers=2)[1] == pytest.approx(usual[1], abs=2)
    few = scores(live, layers=1, examples=100)
    assert few[0] > 95 and few[1] < 80
    assert f"100 25 1 4,000 {underfit[0]}% {underfit[1]}%" in caption(live)


def test_the_lab_takes_any_table_and_keeps_its_own_copy():
    X, y = nc.toy_data("circles")
    X *= 1000
    live = widgets.training_lab(X, np.array(["<i>in", "$out$"])[y])
    X[:] = 0
    assert scores(live, lam=0.1)[1] > 85
    caption(live, units=1)
    assert "&lt;i&gt;in" in live.caption.value and "<i>" not in live.caption.value


def test_the_lab_spells_out_mistakes_whose_labels_are_words(digits):
    X, y = (part[::25] for part in digits)
    live = widgets.training_lab(X, np.array(["even", "odd"])[y % 2], pictures=True)
    assert "even→odd" in caption(live, lam=3)
    assert len(live.picture.axes) == 3


def test_a_table_of_64_columns_is_not_drawn_as_pictures():
    X, y = np.random.default_rng(0).random((40, 64)), np.arange(40) % 2
    live = widgets.training_lab(X, y)
    live.wait()
    assert [axes.get_xlabel() for axes in live.picture.axes] == ["iteration", "feature"]
    with pytest.raises(ValueError, match="63 numbers are not square"):
        widgets.training_lab(X[:, 1:], y, pictures=True)


def test_widgets_know_a_networks_neuron(digits):
    small = nc.train(*nc.toy_data("circles", 20), 2, iterations=1, activation="relu")
    with pytest.raises(ValueError, match="this one is relu"):
        widgets.backprop_stepper(small.thetas, [0, 1], [0, 1])
    net = nc.train(*(part[::50] for part in digits), 5, iterations=1, activation="tanh")
    live = widgets.forward_pass(net.thetas)
    live.wait()
    assert live.picture.axes[1].get_xlabel() == "orange is above 0"


def test_the_lab_takes_a_data_frame_with_text():
    table = nc.load_penguins().dropna()
    assert min(scores(widgets.training_lab(table.drop(columns="species"), table["species"]))) > 95


def test_two_units_tell_the_penguins_apart():
    live = widgets.training_lab(*nc.from_table(nc.load_penguins(), "species"))
    assert min(scores(live, units=2)) > 95


@pytest.mark.slow
def test_the_playground_bears_out_the_lessons_experiments():
    live = widgets.playground()
    overfit, smooth = scores(live), scores(live, lam=1)
    assert overfit[0] == 100 > smooth[0] and smooth[1] > overfit[1] + 3
    assert scores(live, lam=10)[1] < 60
    assert scores(live, lam=0.1, layers=1, units=3)[1] > scores(live, units=2)[1] + 5
    assert scores(live, units=8, layers=2, shape="spirals", noise=0.1)[1] > 95
    assert scores(live, shape="circles", activation="linear")[1] < 70
    assert scores(live, noise=0.3, lam=0)[1] < 70

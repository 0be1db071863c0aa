"""The still figures, the strips that they are cut into, listings and tables."""

from functools import partial

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from widgets.sweeps import assert_fits_a_phone, assert_inside_the_axes

import nncourse as nc
from nncourse import plots
from nncourse.plots.picture import Picture
from nncourse.plots.strips import strips
from nncourse.plots.table import Table

z, tiles = np.linspace(1, 5, 20), np.random.default_rng(0).random((30, 16))
TINY, STRIPE = (
    nc.random_weights([2, 2, 2], init_epsilon=1),
    [[[-6, 20, 0], [14, -20, 0]], [[-30, 20, 20]]],
)
FIGURES = {
    **{f"rule {r}": partial(plots.backprop_rule, r, TINY, [1, 0.5], [1, 0]) for r in (1, 2, 3)},
    "balls_and_walls": lambda: plots.balls_and_walls(2, 3),
    "bars": lambda: plots.bars({"a name that is as long as a lesson's": 8, "b": 2}, "x", "Alt."),
    "confusion": lambda: plots.confusion(100 * np.eye(10, dtype=int), "Alt."),
    "curves": lambda: plots.curves(z, {"a": z, "b": z**9}, "x", "y", "Alt.", "xy", ([9], [2])),
    "digits": lambda: plots.digits(tiles, range(30), columns=15),
    "two digits": lambda: plots.digits(tiles[:2], ["prepared", "only shrunk"], columns=4),
    "gates": lambda: plots.gates(dict.fromkeys("abc", (0, 1, 1, 0)), "Alt."),
    "moved_points": lambda: plots.moved_points(STRIPE, tiles[:, :2], tiles[:, 0] > 0.5, "Alt."),
    "network": lambda: plots.network(nc.random_weights([3, 4, 2]), "Alt.", numbered=False),
    "deep network": lambda: plots.network(nc.random_weights([2, 2, 2, 2, 1]), "Alt."),
    "neuron_sketch": plots.neuron_sketch,
    "side_by_side": lambda: plots.side_by_side(z, dict.fromkeys("abcd", z), "x", "y", "Alt."),
    "spikes": lambda: plots.spikes({"z = 0": z > 2, "z = 2": z > 1}, "Alt."),
    "stages": lambda: plots.stages(dict.fromkeys("abcd", tiles), "Alt."),
    "weights": lambda: plots.weights(tiles[:25] - 0.5, columns=9),
}


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_holds_its_data_and_can_be_read_on_a_phone(name):
    picture = FIGURES[name]()
    assert_fits_a_phone(picture)
    assert_inside_the_axes(picture)
    lefts, rights = zip(*strips(picture), strict=True)
    assert [*lefts, picture.image().width] == [0, *rights]
    for axes in picture.axes:
        for text in [axes.title, *axes.texts]:
            left, right = text.get_window_extent().intervalx
            assert not any(left < cut < right for cut in lefts), f"{text} is cut in two"


def test_each_rules_picture_works_out_the_slope_that_backprop_gives():
    first, second = nc.backprop(TINY, [[1, 0.5]], [[1, 0]], 0)
    for rule, slope in {1: second[0, 0], 2: first[0, 0], 3: first[0, 2]}.items():
        line = FIGURES[f"rule {rule}"]().axes[0].texts[-1].get_text()
        _, working, result = line.replace("−", "-").replace("×", "*").split(" = ")
        assert float(result) == round(slope, 3)
        assert eval(working) == pytest.approx(slope, abs=0.003)


@pytest.mark.parametrize("sizes", [[2, 2, 2], [3, 3, 2]])
def test_each_weight_is_written_on_its_own_wire_in_its_colour(sizes):
    thetas = nc.reshape(np.arange(sum(map(np.size, nc.random_weights(sizes)))), sizes)
    (axes,) = plots.network(thetas, "Alt.").axes
    wires = axes.collections[0]
    written = {text.get_text(): text for text in axes.texts if text.get_bbox_patch()}
    weights = np.concatenate(thetas, axis=None)
    for weight, ends, colour in zip(weights, wires.get_segments(), wires.get_colors(), strict=True):
        text = written[f"{weight:+g}"]
        x, y = text.get_position()
        assert np.interp(x, *ends.T, left=np.nan, right=np.nan) == pytest.approx(y)
        assert text.get_bbox_patch().get_edgecolor() == tuple(colour)
    assert pdist([text.get_position() for text in written.values()]).min() > 0.15


def test_the_balls_and_walls_list_each_term_once():
    texts = [text.get_text() for text in plots.balls_and_walls(2, 2).axes[0].texts]
    assert texts[1:12:2] == ["1", "x₁", "x₂", "x₁²", "x₁x₂", "x₂²"]


def test_the_moved_points_are_the_hidden_activations():
    picture = plots.moved_points(STRIPE, [[0, 0.2], [0.5, 0.2], [1, 0.2]], [0, 1, 0], "Alt.")
    outside, inside, _ = (line.get_xydata().round().tolist() for line in picture.axes[1].lines)
    assert (outside, inside) == ([[0, 1], [1, 0]], [[1, 1]])


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.backprop_rule(4, TINY, [1, 0.5], [1, 0]), "rules are 1, 2 and 3"),
        (lambda: plots.backprop_rule(1, STRIPE, [1, 0.5], [1]), "two targets"),
        (lambda: plots.balls_and_walls(400, 2), "at most 5"),
        (lambda: plots.moved_points(TINY, [[0, 0]], [1], "Alt."), "needs layers of"),
    ],
)
def test_what_a_picture_cannot_show_is_refused(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()


def test_the_sweeps_notice_small_text_and_a_dot_off_the_axes():
    picture = Picture("Alt.")
    (axes,) = picture.panels()
    axes.plot([0.5, 0.5], [0.5, 1.1], "o")
    axes.set_ylim(0, 1)
    with pytest.raises(AssertionError):
        assert_fits_a_phone(picture)
    with pytest.raises(AssertionError, match="leaves its axes"):
        assert_inside_the_axes(picture)


def test_a_listing_folds_only_when_asked():
    plain, folded = (plots.source(nc.sigmoid, folded=f)._repr_markdown_() for f in (False, True))
    assert plain.startswith("```python\ndef sigmoid(")
    assert folded.startswith("<details><summary>") and folded.endswith(f"{plain}\n\n</details>")


def test_a_table_lines_up_as_text_and_stays_text_as_html():
    table = Table(["name", "n"], [("<b>", 10), ("a & b c", 2)], note="1 < 2")
    assert repr(table).splitlines() == ["name     n", "<b>      10", "a & b c  2", "1 < 2"]
    html = table._repr_html_()
    assert "<b>" not in html and all(s in html for s in [">&lt;b&gt;</td>", "<p>1 &lt; 2</p>"])

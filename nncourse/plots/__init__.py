"""Arrays in, a matplotlib Figure out. A figure shows itself as the last line of a cell."""

from nncourse.plots.charts import bars, confusion, curves, side_by_side, spikes
from nncourse.plots.counting import balls_and_walls
from nncourse.plots.diagrams import network, neuron_sketch
from nncourse.plots.filters import sliding
from nncourse.plots.images import digits, stages, weights
from nncourse.plots.listing import source
from nncourse.plots.maps import gates, moved_points
from nncourse.plots.paths import backprop_rule

__all__ = [
    "backprop_rule",
    "balls_and_walls",
    "bars",
    "confusion",
    "curves",
    "digits",
    "gates",
    "moved_points",
    "network",
    "neuron_sketch",
    "side_by_side",
    "sliding",
    "source",
    "spikes",
    "stages",
    "weights",
]

"""Arrays in, a matplotlib Figure out. A figure shows itself as the last line of a cell."""

from nncourse.plots.charts import bars, confusion, curves, side_by_side, spikes
from nncourse.plots.diagrams import network, neuron_sketch
from nncourse.plots.images import digits, stages, weights
from nncourse.plots.listing import source
from nncourse.plots.maps import planes

__all__ = [
    "bars",
    "confusion",
    "curves",
    "digits",
    "network",
    "neuron_sketch",
    "planes",
    "side_by_side",
    "source",
    "spikes",
    "stages",
    "weights",
]

"""Controls on top of the plots. Each function returns a widget that shows itself in a cell."""

from nncourse.widgets.checking import bug_hunt, epsilon
from nncourse.widgets.filters import filter_editor, pad_with_maps
from nncourse.widgets.graph import computation_graph
from nncourse.widgets.handwriting import distortions, drawing_pad
from nncourse.widgets.layers import cost_slice, forward_pass
from nncourse.widgets.linear import features, one_vs_all, templates
from nncourse.widgets.neurons import neuron
from nncourse.widgets.plane import playground
from nncourse.widgets.shapes import broadcasting
from nncourse.widgets.stepper import backprop_stepper
from nncourse.widgets.symmetry import init_epsilon
from nncourse.widgets.training import training_lab

__all__ = [
    "backprop_stepper",
    "broadcasting",
    "bug_hunt",
    "computation_graph",
    "cost_slice",
    "distortions",
    "drawing_pad",
    "epsilon",
    "features",
    "filter_editor",
    "forward_pass",
    "init_epsilon",
    "neuron",
    "one_vs_all",
    "pad_with_maps",
    "playground",
    "templates",
    "training_lab",
]

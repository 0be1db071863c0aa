import pytest

import nncourse as nc
from nncourse import widgets

TINY = [[[0.1, 0.5, -0.4], [-0.2, 0.3, 0.8]], [[0.2, 0.7, -0.6], [-0.3, -0.5, 0.9]]]


@pytest.fixture(scope="session")
def net(digits):
    return nc.train(*nc.split(*digits)[:2])


@pytest.fixture
def make(net):
    """A widget by its name, with the arguments that its lesson gives it."""
    arguments = {
        "forward_pass": [net.thetas],
        "cost_slice": [net.thetas],
        "backprop_stepper": [TINY, [1, 0.5], [1, 0]],
        "drawing_pad": [net],
    }
    return lambda name: getattr(widgets, name)(*arguments.get(name, []))

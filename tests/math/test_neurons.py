import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit

import nncourse as nc


def test_the_piecewise_neurons():
    z = [-2, 0, 3]
    assert_array_equal(nc.linear(z), z)
    assert_array_equal(nc.binary_threshold(z), [0, 1, 1])
    assert_array_equal(nc.rectified_linear(z), [0, 0, 3])


@pytest.mark.filterwarnings("error")
def test_the_sigmoid_and_its_slope_keep_their_digits_in_both_tails():
    z = np.array([-1000, -50, -1, 0, 1, 50, 1000])
    assert_allclose(nc.sigmoid(z), expit(z), rtol=1e-14)
    assert_allclose(nc.sigmoid_gradient(z), expit(z) * expit(-z), rtol=1e-14)


def test_spike_rates_match_the_probability():
    z = np.tile([-2, 0, 1], (20_000, 1))
    spikes = nc.stochastic_binary(z, seed=0)
    assert set(spikes.ravel()) == {0, 1}
    assert_allclose(spikes.mean(axis=0), expit(z[0]), atol=0.01)
    assert_array_equal(spikes, nc.stochastic_binary(z, seed=0))


def test_neurons_take_one_number_and_unsigned_arrays():
    assert nc.sigmoid(0) == 0.5 and nc.binary_threshold(0) == 1 and nc.stochastic_binary(50) == 1
    assert nc.sigmoid(np.uint8([2])) == pytest.approx(expit(2))

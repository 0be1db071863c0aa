import numpy as np
import pytest

import nncourse as nc


def test_a_step_by_hand():
    theta, velocity, gradient = np.array([[1.0, 2.0], [0.5, -1.0], [2.0, 4.0]])
    new_theta, new_velocity = nc.momentum_step(theta, velocity, gradient, 0.1, 0.9)
    np.testing.assert_allclose([new_theta, new_velocity], [[1.25, 0.7], [0.25, -1.3]])
    assert (theta.tolist(), velocity.tolist()) == ([1, 2], [0.5, -1])


def test_a_steady_slope_makes_the_steps_ten_times_longer():
    theta, velocity = [0.0], 0
    for _ in range(200):
        theta, velocity = nc.momentum_step(theta, velocity, [1.0], 0.1, 0.9)
    assert velocity == pytest.approx([-1])


def test_float32_stays_float32():
    theta = np.ones(2, np.float32)
    results = nc.momentum_step(theta, 0, theta, np.float64(0.1), 0.9)
    assert [result.dtype for result in results] == [np.float32, np.float32]


@pytest.mark.parametrize(
    ("velocity", "gradient", "rate", "momentum", "message"),
    [
        (0, np.ones((2, 1)), 0.1, 0.9, "shape"),
        (np.ones((2, 1)), np.ones(2), 0.1, 0.9, "shape"),
        (0, np.ones(2), -0.1, 0.9, "learning_rate"),
        (0, np.ones(2), 0.1, 9, "below 1"),
    ],
)
def test_bad_input(velocity, gradient, rate, momentum, message):
    with pytest.raises(ValueError, match=message):
        nc.momentum_step(np.ones(2), velocity, gradient, rate, momentum)

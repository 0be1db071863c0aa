import numpy as np
import pytest
from scipy import signal

import nncourse as nc
from nncourse import autodiff as ad
from nncourse.autodiff import Node, gradients
from nncourse.convolution import convolve, max_pool, patches

seeds = pytest.mark.parametrize("seed", range(8))


def problem(rng):
    """Images and filters whose maps have an even height and width."""
    m, count, k, channels, down, across = rng.integers(1, 4, 6)
    images = rng.normal(size=(m, 2 * down + k - 1, 2 * across + k - 1, channels))
    return images, rng.normal(size=(count, k, k, channels))


@seeds
def test_the_maps_are_scipys_correlation_and_pooling_keeps_each_blocks_largest(seed):
    images, filters = problem(np.random.default_rng(seed))
    maps = convolve(images, filters)
    expected = [[signal.correlate(x, f, "valid")[:, :, 0] for f in filters] for x in images]
    np.testing.assert_allclose(maps, np.moveaxis(expected, 1, -1), atol=1e-12, strict=True)
    corners = [maps[:, i::2, j::2] for i, j in np.ndindex(2, 2)]
    pooled = max_pool(convolve(Node(images), filters)).value
    np.testing.assert_array_equal([max_pool(maps), pooled], [np.max(corners, axis=0)] * 2)


@seeds
def test_the_gradients_are_the_numerical_ones(seed):
    rng = np.random.default_rng(seed)
    arrays = problem(rng)
    weights = rng.normal(size=max_pool(convolve(*arrays)).shape)

    def cost(images, filters):
        return (max_pool(convolve(images, filters)) * weights).sum()

    def flat_cost(theta):
        parts = np.split(theta, [arrays[0].size])
        return cost(*(part.reshape(a.shape) for part, a in zip(parts, arrays, strict=True)))

    nodes = [Node(array) for array in arrays]
    found = np.concatenate(gradients(cost(*nodes), nodes), axis=None)
    numerical = nc.numerical_gradient(flat_cost, np.concatenate(arrays, axis=None), 1e-6)
    assert nc.relative_difference(found, numerical) < 1e-8


def test_blank_paper_counts_each_block_once():
    bias = Node(np.zeros(1))
    assert gradients(max_pool(np.zeros((1, 4, 6, 1)) + bias).sum(), [bias])[0] == [6]


def test_training_stays_in_float32_and_finds_no_delta_for_the_digits():
    digits = np.ones((2, 8, 8, 1), np.float32)
    first, second = (Node(np.ones(shape, np.float32)) for shape in [(3, 3, 3, 1), (2, 3, 3, 3)])
    Z = convolve(ad.relu(max_pool(convolve(digits, first)) + 1), second).reshape(2, 2)
    J = ad.softmax_cost(Z, np.eye(2, dtype=np.float32))
    gradients(J, [first, second])
    nodes = ad.history(J)
    assert {a.dtype.name for node in nodes for a in (node.value, node.delta)} == {"float32"}
    assert [node for node in nodes if not node.inputs] == [first, second]


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (lambda images: patches(images, 3), [(5, 400)]),
        (lambda images: patches(images, 5), [(1, 4, 9, 1)]),
        (convolve, [(1, 6, 6, 2), (4, 3, 3, 1)]),
        (convolve, [(1, 6, 6, 1), (4, 1, 4, 1)]),
        (convolve, [(6, 6), (3, 3)]),
        (max_pool, [(1, 5, 4, 1)]),
    ],
)
def test_a_wrong_shape_is_named(function, shapes):
    with pytest.raises(ValueError, match="height, width, channels") as caught:
        function(*map(np.ones, shapes))
    assert str(shapes[0]) in str(caught.value)

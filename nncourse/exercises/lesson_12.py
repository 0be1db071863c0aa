"""Lesson 12: convolution."""

from collections.abc import Callable
from typing import Any

import numpy as np

from nncourse import convolution
from nncourse.autodiff import Node, history
from nncourse.checker import Mistake, exercise
from nncourse.checker.definition import Draw
from nncourse.exercises import mistakes
from nncourse.exercises.cases import normal, whole
from nncourse.support.inputs import Array

ONE_SHORT = (
    "A filter of size k fits in n - k + 1 places along n pixels: it can start at 0, and at every "
    "pixel up to and including n - k."
)
ON_NODES = {
    "Node|node": "It must work on the engine's nodes too, so that the network can learn through "
    "it. Nodes have `.shape`, `.reshape(...)`, `.T`, `.max(axis=...)`, `@`, `+` and `*`."
}


def as_in_training(*shapes: tuple[int, ...]) -> Draw:
    """Return a case of whole numbers, which `float32` holds exactly, and some of which tie."""
    return lambda rng: tuple(rng.integers(-3, 4, shape).astype(np.float32) for shape in shapes)


def on_arrays_or_nodes(answer: Callable[..., Any], *arrays: Array) -> Any:
    """Call the answer. Arrays of `float32` go in as nodes, as they do in training."""
    given = [Node(array) if array.dtype == np.float32 else array for array in arrays]
    nodes = {node for node in given if isinstance(node, Node)}
    result = answer(*given)
    if not nodes:
        return result
    if not (isinstance(result, Node) and nodes <= set(history(result))):
        raise TypeError("No gradient can get back to a node whose `.value` was taken out.")
    return result.value


def in_words(*names: str) -> Callable[..., str]:
    """Return the function that describes a case, for an exercise with these parameters."""

    def describe(*arrays: Array) -> str:
        kinds = ("a node" if array.dtype == np.float32 else "an array" for array in arrays)
        given = zip(names, kinds, arrays, strict=True)
        return " and ".join(f"`{name}` as {kind} of shape {a.shape}" for name, kind, a in given)

    return describe


@exercise(
    cases=lambda rng: [normal((6, 8), (3, 3))(rng), normal((7, 5), (2, 2))(rng)],
    edges=[
        normal((4, 4), (4, 4)),
        normal((3, 4), (1, 1)),
        normal((20, 20), (5, 5)),
        lambda rng: (rng.random((5, 6)), *whole((3, 3))(rng)),  # the lesson types its filter in
        lambda rng: (*whole((5, 6))(rng), rng.random((3, 3))),
    ],
    hints=[
        "Make an array of zeros for the map, and fill it in with two loops, over i and j.",
        "The patch whose top left corner is at (i, j) is `image[i : i + k, j : j + k]`.",
        "Multiply the patch and the weights entry by entry, and add up all the products.",
    ],
    mistakes=[
        Mistake(
            "flipped-filter",
            "Your filter is flipped, as in a mathematician's convolution and SciPy's. A network "
            "lays it on the patch as it is, top left on top left.",
            weights=[np.flip, np.flipud, np.fliplr],
        ),
        Mistake(
            "transposed-filter",
            "Your filter's rows lie along the patch's columns. Index both by row, then column.",
            weights=lambda weights: weights.T,
        ),
        Mistake(
            "one-pixel-short",
            f"Your map is one pixel short. {ONE_SHORT}",
            result=[lambda M: M[:-1, :-1], lambda M: M[:-1], lambda M: M[:, :-1]],
        ),
        Mistake(
            "one-pixel-short",
            f"Your loops stop one pixel short, and leave the map's far edges at 0. {ONE_SHORT}",
            result=lambda M: np.pad(M[:-1, :-1], (0, 1)),
        ),
        Mistake(
            "matrix-product",
            "You take the matrix product of the patch and the weights. Each pixel should meet only "
            "the weight that lies on it, and that is `*`.",
            votes=[
                lambda votes, patch, weights: patch @ weights,
                lambda votes, patch, weights: weights @ patch,
            ],
        ),
        Mistake(
            "averaged",
            "You average the votes of a patch. A neuron adds them up.",
            votes=lambda votes: votes / votes.size,
        ),
        mistakes.WHOLE_NUMBERS,
    ],
    steps={"votes": "patch * weights"},
    advice={"broadcast": f"Has a patch run over the image's edge? {ONE_SHORT}"},
    shortcuts=[convolution.convolve],
)
def convolve_loop(image: Array, weights: Array) -> Array:
    """The map of one filter (k, k) over one image (height, width), at every place where it fits."""
    height, width = image.shape
    k = len(weights)
    M = np.zeros((height - k + 1, width - k + 1))
    for i in range(height - k + 1):
        for j in range(width - k + 1):
            patch = image[i : i + k, j : j + k]
            M[i, j] = np.sum(patch * weights)
    return M


@exercise(
    cases=normal((2, 7, 9, 4), (6, 3, 3, 4)),
    edges=[
        normal((1, 4, 4, 1), (1, 4, 4, 1)),
        normal((3, 6, 4, 2), (5, 2, 2, 2)),
        normal((2, 3, 4, 2), (3, 1, 1, 2)),
        # The first layer's images are plain, and only its filters are nodes.
        lambda rng: (rng.random((2, 20, 20, 1)), *as_in_training((4, 5, 5, 1))(rng)),
        as_in_training((3, 8, 8, 3), (3, 3, 3, 3)),
    ],
    through=on_arrays_or_nodes,
    describe=in_words("images", "filters"),
    hints=[
        "There are three steps: the patches, one matrix product, and a reshape into maps.",
        "`filters.reshape(count, -1)` has a row for each filter, like `W` in `X @ W.T`.",
        "The product has a row for each image and place, in order, and a column for each filter.",
    ],
    mistakes=[
        Mistake(
            "reshape-for-transpose",
            "You reshape the filters straight into columns, which deals each filter's weights out "
            "among all of them. Reshape to one row for each filter, and then transpose.",
            W=lambda W: W.reshape(-1, len(W)).T,
        ),
        Mistake(
            "reshape-for-transpose",
            "Your product has a row for each filter, and reshaping that scrambles the maps. The "
            "filters are the last axis of the result, so they must be the product's columns.",
            votes=lambda votes: votes.T,
        ),
        Mistake(
            "flipped-filter",
            "Your filters are flipped. A network lays them on each patch as they are.",
            filters=lambda filters: filters[:, ::-1, ::-1],
        ),
    ],
    advice=ON_NODES | {"cannot reshape": f"Are your maps the right size? {ONE_SHORT}"},
    shortcuts=[convolution.convolve],
)
def convolve(images: Any, filters: Any) -> Any:
    """The maps (m, down, across, count), where down and across count the places that fit.

    images is (m, height, width, channels), and filters is (count, k, k, channels).
    """
    from nncourse.convolution import patches

    m, height, width, channels = images.shape
    count, k, _, _ = filters.shape
    W = filters.reshape(count, k * k * channels)  # a row for each filter
    votes = patches(images, k) @ W.T  # a row for each place, and a column for each filter
    return votes.reshape(m, height - k + 1, width - k + 1, count)


def half_a_map_apart(blocks: Array, m: int, height: int, width: int) -> Array:
    """Return the blocks that come from putting each 2 before its half, and not after it."""
    return blocks.reshape(m, 2, height // 2, 2, width // 2, -1).transpose(0, 2, 1, 4, 3, 5)


def four_in_a_row(blocks: Array, m: int, height: int, width: int) -> Array:
    """Return the blocks that come from putting both 2s after both halves."""
    return blocks.reshape(m, height // 2, width // 2, 2, 2, -1).swapaxes(2, 3)


@exercise(
    cases=normal((3, 8, 10, 7)),
    edges=[
        normal((1, 2, 2, 1)),
        normal((1, 6, 4, 2)),
        as_in_training((2, 16, 16, 4)),
        as_in_training((2, 6, 6, 6)),
    ],
    through=on_arrays_or_nodes,
    describe=in_words("maps"),
    hints=[
        "Try it on one row first: what does `np.arange(6).reshape(3, 2).max(axis=1)` give?",
        "Split the height into `height // 2, 2`, and the width likewise. That makes six axes.",
        "`max` takes several axes at once, as in `axis=(0, 1)`. You want the two of length 2.",
    ],
    mistakes=[
        Mistake(
            "blocks-not-neighbours",
            "You compare pixels that lie half a map apart. In a reshape the later axis runs "
            "fastest, so neighbours pair up only if each 2 comes after its `height // 2` or "
            "`width // 2`.",
            blocks=half_a_map_apart,
        ),
        Mistake(
            "blocks-not-neighbours",
            "You compare four pixels in a row, not a square. Split the height and the width each "
            "in its own place, so that one 2 follows each of them.",
            blocks=four_in_a_row,
        ),
        Mistake(
            "wrong-axis",
            "You take the largest along the axes that count the blocks. Take it within each "
            "block, along the two axes of length 2.",
            result=lambda pooled, blocks: blocks.max(axis=(1, 3)),
        ),
        Mistake(
            "averaged",
            "You average each block. That is also in use, but here we keep the largest.",
            result=lambda pooled, blocks: blocks.mean(axis=(2, 4)),
        ),
        Mistake(
            "subsampled",
            "You keep one corner of each block, whatever the other three hold. Keep the largest.",
            result=lambda pooled, maps: maps[:, ::2, ::2],
        ),
    ],
    advice=ON_NODES,
    shortcuts=[convolution.max_pool],
)
def max_pool(maps: Any) -> Any:
    """The largest entry in each 2 by 2 block of each map: (m, height // 2, width // 2, count).

    maps is (m, height, width, count), with an even height and width.
    """
    m, height, width, count = maps.shape
    blocks = maps.reshape(m, height // 2, 2, width // 2, 2, count)
    return blocks.max(axis=(2, 4))

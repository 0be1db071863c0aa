"""Answers as learners write them, right and wrong. They are model-written."""

import pytest
from exercises.answers import verdict_on
from exercises.right_answers import cell

IMPORTS = "from scipy import signal\nfrom nncourse import autodiff as ad, convolution as cv\n"
SWEEP = """
for node in {}:
    for source, rule in node.inputs:
        source.delta {} rule(node.delta)"""
RECURSIVE = """
def send(node):
    for source, rule in node.inputs:
        source.delta += rule(node.delta)
        send(source)
send(nodes[-1])"""
UNBROADCAST = """
for _ in range(delta.ndim - len(shape)):
    delta = delta.{0}(0)
for axis, n in enumerate(shape):
    if n == 1:
        delta = delta.{0}(axis, keepdims=True)
return delta"""
SOFTMAX = "E = np.exp(Z - {})\nreturn E / E.sum({}, keepdims=True)"
SLIDE = """
k = weights.shape[0]
rows, columns = (range(n - k{}) for n in image.shape)
return np.array([[(image[i:i + k, j:j + k] {} weights).sum() for j in columns] for i in rows])"""
CONVOLVE = """
(m, h, w, c), k = images.shape, filters.shape[1]
P, W = cv.patches(images, k), filters.reshape(len(filters), -1)
return ({}).reshape((m, h - k + 1, w - k + 1, -1))"""
POOL = "m, h, w, c = maps.shape\nreturn maps.reshape({}){}"
BLOCKS = "m, h // 2, 2, w // 2, 2, c"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("sweep", SWEEP.format("reversed(nodes)", "+=")),
        ("sweep", "nodes.reverse()\n" + SWEEP.format("nodes", "+=")),
        ("unbroadcast", UNBROADCAST.format("sum")),
        ("left_delta", "return np.einsum('ik,jk->ij', delta, B)"),
        ("right_delta", "return (delta.T @ A).T"),
        ("softmax", SOFTMAX.format("Z.max(1)[:, None]", "-1")),
        ("softmax", "return np.exp(Z - np.logaddexp.reduce(Z, 1, keepdims=True))"),
        ("convolve_loop", SLIDE.format(" + 1", "*")),
        ("convolve", CONVOLVE.format("P @ W.T")),
        ("convolve", CONVOLVE.format("(W @ P.T).T")),
        ("max_pool", POOL.format(BLOCKS, ".max(axis=4).max(2)")),
    ],
)
def test_a_right_answer_passes(name, body):
    assert (verdict := verdict_on(name, IMPORTS + cell(name, body))), verdict.message


@pytest.mark.parametrize(
    ("name", "body", "mistakes"),
    [
        ("sweep", SWEEP.format("reversed(nodes)", "="), "gradient-overwritten"),
        ("sweep", SWEEP.format("nodes", "+="), "wrong-order"),
        ("sweep", SWEEP.format("nodes", "="), "gradient-overwritten wrong-order"),
        ("sweep", RECURSIVE, "wrong-order"),
        ("sweep", "ad.sweep(nodes)", "calls-the-answer"),
        ("unbroadcast", "return delta", "broadcast-not-summed"),
        ("unbroadcast", UNBROADCAST.format("mean"), "broadcast-averaged"),
        (
            "unbroadcast",
            "return delta.sum(tuple(range(delta.ndim - len(shape))))",
            "broadcast-not-summed",
        ),
        ("left_delta", "return A.T @ delta", "other-factor"),
        ("right_delta", "return delta.T @ A", "wrong-shape"),
        ("softmax", SOFTMAX.format("0", "1"), "overflow"),
        ("softmax", SOFTMAX.format("Z.max()", "1"), "overflow"),
        ("softmax", SOFTMAX.format("Z.max(0)", "0"), "wrong-axis"),
        ("softmax", SOFTMAX.format("0", "0"), "wrong-axis"),
        ("softmax", SOFTMAX.format("Z.max(1)[:, None]", "0"), "wrong-axis"),
        ("softmax", SOFTMAX.format("0", "None"), "no-axis"),
        ("convolve_loop", SLIDE.format("", "*"), "one-pixel-short"),
        ("convolve_loop", SLIDE.format(" + 1", "@"), "matrix-product"),
        ("convolve_loop", "return signal.convolve2d(image, weights, 'valid')", "flipped-filter"),
        ("convolve", CONVOLVE.format("P @ W.reshape(-1, len(W))"), "reshape-for-transpose"),
        ("convolve", CONVOLVE.format("W @ P.T"), "reshape-for-transpose"),
        ("max_pool", POOL.format(BLOCKS, ".mean((2, 4))"), "averaged"),
        (
            "max_pool",
            POOL.format("m, 2, h // 2, 2, w // 2, c", ".max((1, 3))"),
            "blocks-not-neighbours",
        ),
        (
            "max_pool",
            POOL.format("m, h // 2, w // 2, 4, c", ".max(3)"),
            "blocks-not-neighbours",
        ),
    ],
)
def test_a_classic_mistake_is_named(name, body, mistakes):
    verdict = verdict_on(name, IMPORTS + cell(name, body))
    assert set(verdict.mistakes) == set(mistakes.split()), verdict.message


@pytest.mark.parametrize(
    ("name", "body", "advice"),
    [
        ("convolve", CONVOLVE.format("np.dot(P, W.T)"), "on the engine's nodes too"),
        ("convolve", CONVOLVE.format("ad.value(P) @ W.T"), "on the engine's nodes too"),
        ("convolve", CONVOLVE.format("P @ W.T").replace(" + 1", ""), "n - k + 1 places"),
        (
            "max_pool",
            "return np.max([maps[:, i::2, j::2] for i, j in np.ndindex(2, 2)], axis=0)",
            "on the engine's nodes too",
        ),
    ],
)
def test_an_answer_that_would_stop_the_training_is_told_why(name, body, advice):
    verdict = verdict_on(name, IMPORTS + cell(name, body))
    assert not verdict and advice in verdict.message, verdict.message

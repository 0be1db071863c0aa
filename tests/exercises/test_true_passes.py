"""A wrong answer does not pass, however near it comes. The answers are model-written."""

from itertools import combinations

import numpy as np
import pytest
from exercises.answers import verdict_on
from exercises.right_answers import RIGHT, cell

from nncourse.checker.grading import grade
from nncourse.checker.mistakes import Variation
from nncourse.exercises import EXERCISES, Mistake, exercise

pytestmark = pytest.mark.usefixtures("exercises_put_back")

# An edit to the right answer in that style, and the cause that is to be named, if one is.
NEAR_MISSES = [
    ("matrices", "sweep", "rule(node.delta)", "node.delta * rule(1)", "rule-as-number"),
    (
        "matrices",
        "sweep",
        "    for source",
        "    if not node.inputs: break\n        for source",
        "",
    ),
    ("loops", "softmax", "z.max()", "z.mean()", "overflow"),
    ("loops", "softmax", "z.max()", "max(0, *z)", "overflow"),
    (
        "loops",
        "softmax",
        "return np.array(rows)",
        "P = Z.copy(); P[:] = rows; return P",
        "integer-result",
    ),
    ("loops", "unbroadcast", "enumerate(shape)", "enumerate(shape[:2])", "two-axes-only"),
    ("untidy", "cost", "1 - H) + 1e-10", "1 - H).clip(1e-3, 0.999)", "outputs-clipped"),
    ("untidy", "cost", "return np.array(", "return np.float32(", "rounded"),
    ("untidy", "logistic_cost", "J.item()", "round(J.item(), 6)", "rounded"),
    ("untidy", "one_vs_all", "range(num_classes)", "range(len(set(y)))", "ignores-num-classes"),
    ("loops", "one_vs_all", "range(num_classes)", "set(y)", "class-skipped"),
    ("untidy", "feedforward", "a.T\n", "a.T.squeeze()\n", "wrong-shape"),
    ("untidy", "predict_one_vs_all", "scores.argmax", "scores.clip(0).argmax", ""),
    ("untidy", "template_update", "argsort(votes", "argsort(votes.clip(0)", ""),
    (
        "matrices",
        "one_hot",
        "return np.eye(num_classes)[y]",
        "Y = np.empty((len(y), num_classes)); Y[range(len(y)), y] = 1; return Y",
        "entries-unset",
    ),
    ("loops", "reshape", "used +=", "used =", "offset-not-added"),
    ("loops", "relu_feedforward", "Z * (Z > 0)", "Z.clip(0, 6)", ""),
    ("matrices", "momentum_step", "- gradient", "- gradient.clip(-5, 5)", ""),
    ("loops", "gradient_descent", "> 0:", "> 0 and abs(gradient(t)).max() > 0.01:", ""),
    (
        "matrices",
        "count_features",
        "math.comb(n + degree, degree)",
        "np.prod(n + 1 + np.arange(degree)) / math.factorial(degree)",
        "",
    ),
    ("matrices", "convolve_loop", "3))", "3)).astype(weights.dtype)", "integer-result"),
    (
        "loops",
        "random_weights",
        "rng.uniform(-init_epsilon, init_epsilon, a + 1)",
        "[0, *rng.uniform(-init_epsilon, init_epsilon, a)]",
        "biases-not-random",
    ),
    (
        "untidy",
        "xnor_weights",
        "-20]], [[30, -20, -20",
        "-20], [0, 0, 0]], [[30, -20, -20, 0",
        "too-many-units",
    ),
    ("matrices", "backprop_loop", "zip(X, Y)", "zip(X, [Y[0]] * len(X))", "rows-mismatched"),
    ("matrices", "backprop_loop", "zip(X, Y)", "[(X[0], Y[0])] * len(X)", "one-example-only"),
]


@pytest.mark.parametrize(("style", "name", "old", "new", "cause"), NEAR_MISSES)
def test_a_near_miss_fails(style, name, old, new, cause):
    source = RIGHT[style][name] + "\n"
    assert old in source
    verdict = verdict_on(name, source.replace(old, new))
    assert verdict.status == "failed"
    listed = {mistake.name for mistake in EXERCISES[name].mistakes}
    assert verdict.mistakes == (cause,) if cause else not listed & {*verdict.mistakes}, verdict


@pytest.mark.parametrize("guard", [1e-7, 1e-8, 1e-12])
def test_a_small_guard_inside_the_logarithm_passes(guard):
    assert verdict_on("cost", RIGHT["untidy"]["cost"].replace("1e-10", str(guard)))


WALK = """
waiting, seen = [nodes[-1]], set()
while waiting:
    node = waiting.pop({})
    for source, rule in node.inputs:
        source.delta = source.delta + rule(node.delta)
        if {}:
            seen.add(source)
            waiting.append(source)"""


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("condition", ["True", "source not in seen"])
def test_a_sweep_that_follows_the_links_is_told_so(end, condition):
    verdict = verdict_on("sweep", cell("sweep", WALK.format(end, condition)))
    assert verdict.mistakes == ("wrong-order",) and "follow the links" in verdict.message


@pytest.mark.parametrize(
    ("name", "body", "words"),
    [
        ("sweep", "nodes[-1].grad", "4 nodes of shape (2,)"),
        ("convolve", "return images", "`filters` as an array of shape (6, 3, 3, 4)"),
        ("max_pool", "return maps", "`maps` as an array of shape (3, 8, 10, 7)"),
    ],
)
def test_a_case_is_described_with_its_shapes(name, body, words):
    assert words in verdict_on(name, cell(name, body)).message


@pytest.mark.parametrize(
    ("name", "typed", "mistakes"),
    [
        ("output_by_hand", 0.52, ("too-few-decimals",)),
        ("cost_by_hand", 0.89, ("too-few-decimals",)),
        ("penalty_by_hand", 2.9, ("too-few-decimals",)),
        ("cost_by_hand", 0.46, ("missing-negative-term",)),
        ("output_by_hand", 0.5, ()),
        ("output_by_hand", 0.526, ()),
        ("cost_by_hand", 0.895, ()),
        ("delta_by_hand", 0.161, ()),
    ],
)
def test_a_number_by_hand_that_is_near_is_not_enough(name, typed, mistakes):
    verdict = grade(EXERCISES[name], typed)
    assert (verdict.status, verdict.mistakes) == ("failed", mistakes)


def passes(name, answer):
    return bool(grade(EXERCISES[name], answer, locate=False))


@pytest.mark.parametrize("size", [1e-12, 1e-40])
def test_tiny_results_are_told_apart(size):
    @exercise(cases=lambda rng: (rng.uniform(1, 2, 4),))
    def tiny(v):
        return size * v

    assert passes("tiny", lambda v: v / (1 / size))
    assert not passes("tiny", lambda v: 0 * v)
    assert not passes("tiny", lambda v: 1.01 * size * v)


def test_rounding_error_beside_ordinary_results_is_not_a_tiny_result():
    @exercise(cases=lambda rng: (rng.normal(size=7),), edges=[lambda rng: (np.full(7, 0.1),)])
    def spread(v):
        return np.std(v)

    assert 0 < spread(np.full(7, 0.1)) < 1e-15
    assert passes("spread", lambda v: np.std(v - v[0]))


@pytest.mark.parametrize("wrong", [np.inf, np.nan, -1e308])
def test_an_infinity_agrees_only_with_itself(wrong):
    @exercise(cases=lambda rng: (rng.normal(size=9),))
    def masked(v):
        return np.where(v > 0, v, -np.inf)

    assert passes("masked", lambda v: [x if x > 0 else -np.inf for x in v])
    assert not passes("masked", lambda v: np.where(v > 0, v, wrong))


def test_a_mistake_can_change_an_expression():
    def row_means(A):
        return A.sum(axis=1) / A.shape[1]

    options = {
        "cases": lambda rng: (rng.normal(size=(7, 4)),),
        "mistakes": [Mistake("rows", "You divide by the rows.", count=lambda count, A: len(A))],
    }
    with pytest.raises(ValueError, match=r"does not compute `len\(A\)`"):
        exercise(steps={"count": "len(A)"}, **options)(row_means)
    exercise(steps={"count": "A.shape[...]"}, **options)(row_means)
    assert grade(EXERCISES["row_means"], lambda A: A.sum(1) / len(A)).mistakes == ("rows",)


def test_mistakes_that_raise_when_combined_are_passed_over():
    softmax = EXERCISES["softmax"]
    pairs = [Variation(pair) for pair in combinations(softmax.forms, 2)]
    assert [] in [softmax.result(pair, softmax.example) for pair in pairs]
    verdict = verdict_on("softmax", cell("softmax", "return Z / Z.sum(axis=1, keepdims=True)"))
    assert verdict.mistakes == ("no-exponential",)

"""Right answers pass, and wrong ones fail under the name of their mistake."""

import itertools

import pytest
from exercises.answers import STYLES, define, edited
from exercises.right_answers import RIGHT
from exercises.wrong_answers import WRONG

from nncourse.checker.grading import grade
from nncourse.exercises import EXERCISES

pytestmark = pytest.mark.usefixtures("remembering")


def check(answer, name=None):
    """By name alone: tests/checker tries the search for the line, which takes longer."""
    return grade(EXERCISES[name or answer.__name__], answer, locate=False)


SINGLES = [
    pytest.param(style, name, *edit, id=f"{style}-{name}-{edit[0]}")
    for style, exercises in WRONG.items()
    for name, edits in exercises.items()
    for edit in edits
]
NAMED_ELSEWHERE = {"returns-none", "wrong-shape", "changes-input", "hard-coded-size", "raises"}
NAMED_ELSEWHERE |= {"scalar-only", "symmetric", "all-positive", "wrong-range"}


@pytest.mark.parametrize("name", list(EXERCISES))
def test_right_answers_pass(name):
    sources = {EXERCISES[name].solution, *(s[name] for s in RIGHT.values() if name in s)}
    for source in sources:
        verdict = check(define(name, source), name)
        assert (verdict.status, verdict.mistakes) == ("passed", ()), verdict


@pytest.mark.parametrize(("style", "name", "mistake", "old", "new"), SINGLES)
def test_one_mistake_is_named_and_an_unlisted_one_is_not(style, name, mistake, old, new):
    verdict = check(edited(style, name, (old, new)))
    assert verdict.status == "failed"
    assert verdict.mistakes == ((mistake,) if mistake else ()), verdict
    assert verdict.message.isascii()


@pytest.mark.parametrize("style", WRONG)
def test_every_mistake_is_tried_in_this_style(style):
    tried = {edit[0] for edits in WRONG[style].values() for edit in edits}
    listed = {m.name for name in WRONG[style] for m in EXERCISES[name].mistakes}
    # An answer that cuts the vector once, for two matrices, keeps no count of the weights used.
    impossible = {"offset-not-added"} if style == "matrices" else set()
    assert (listed | NAMED_ELSEWHERE) - tried == impossible


def first_edit(style, name, mistake):
    return next(edit[1:] for edit in WRONG[style][name] if edit[0] == mistake)


PAIRS = [
    (style, name, pair)
    for style, name, firsts, seconds in [
        (
            "matrices",
            "cost",
            ["log-base-10", "missing-negative-term", "averaged-over-classes", "bias-unit-wrong"],
            ["bias-penalized", "penalty-scale", "penalty-misses-layer", "not-averaged"],
        ),
        (
            "matrices",
            "backprop",
            ["output-delta-times-slope", "hidden-delta-no-slope", "slope-of-activation"],
            ["wrong-delta-dropped", "layers-reversed", "bias-mask-ones", "penalty-scale"],
        ),
        ("loops", "backprop", ["last-example-only", "not-averaged"], ["bias-penalized"]),
        ("loops", "numerical_gradient", ["missing-two"], ["perturbation-kept"]),
        ("matrices", "predict", ["labels-from-one"], ["missing-sigmoid", "bias-unit-wrong"]),
        ("loops", "reshape", ["row-major"], ["offset-not-advanced"]),
        ("matrices", "template_update", ["changes-input"], ["no-decrement"]),
    ]
    for pair in itertools.product(firsts, seconds)
    if set(pair) != {"averaged-over-classes", "not-averaged"}  # two edits to one divisor
]


@pytest.mark.parametrize(("style", "name", "pair"), PAIRS, ids=str)
def test_two_mistakes_are_both_named(style, name, pair):
    verdict = check(edited(style, name, *(first_edit(style, name, mistake) for mistake in pair)))
    assert set(verdict.mistakes) == set(pair), verdict


H_LOSSES = "-Y * np.log(H) - (1 - Y) * np.log(1 - H)"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("binary_threshold", ".astype(int)", ""),
        ("cost", "    J =", "    H = np.clip(H, 1e-12, 1 - 1e-12); J ="),
        ("cost", H_LOSSES, "np.logaddexp(0, Z := np.c_[np.ones(m), A2] @ T2.T) - Y * Z"),
        ("cost", "return J", "return np.float32(1) * J"),
        ("backprop", "nc.sigmoid_gradient(Z2)", "(A2 * (1 - A2))[:, 1:]"),
        (
            "backprop",
            "(d3 @ T2)[:, 1:] * nc.sigmoid_gradient(Z2)",
            "(d3 @ T2 * nc.sigmoid_gradient(np.c_[np.ones(m), Z2]))[:, 1:]",
        ),
        ("one_vs_all", '"CG"', '"TNC"'),
        ("one_vs_all", '"CG"', '"BFGS"'),
        (
            "random_weights",
            "return [np.random.rand",
            "r = np.random.RandomState(7); return [r.rand",
        ),
    ],
)
def test_no_false_alarm(name, old, new):
    verdict = check(edited("matrices", name, (old, new)))
    assert verdict.status == "passed", verdict


def test_an_entry_restored_up_to_rounding_passes():
    assert check(edited("loops", "numerical_gradient", ("theta.copy()", "theta")))


def test_a_textbook_formula_passes_with_remarks():
    message = check(edited("matrices", "cost")).message
    assert "overflows" in message and "uint8" in message and "not yet any depth" in message
    assert "works at any depth" in check(edited("loops", "cost")).message


def test_right_random_weights_pass_whatever_the_draw():
    for seed in range(150):
        assert check(edited("loops", "random_weights", ("default_rng()", f"default_rng({seed})")))


def test_a_wrong_helper_is_blamed_and_not_its_caller():
    source = STYLES["matrices"]["cost"].replace("nc.sigmoid", "sigmoid")
    for style, old, new in [("matrices", "-z", "z"), ("loops", "-v", "v")]:
        helper = STYLES[style]["sigmoid"]
        assert check(define("cost", f"{helper}\n{source}"))
        verdict = check(define("cost", f"{helper.replace(old, new)}\n{source}"))
        assert verdict.mistakes == ("uses-failing-exercise",)
        assert "`sigmoid`" in verdict.message


def test_the_verdict_says_how_far_the_learner_got():
    penalty = check(edited("matrices", "backprop", ("R2[:, 0] = 0", "pass"))).message
    assert "right at `lam = 0`" in penalty and "only column 0" in penalty
    assert "x . . . . . . ." in penalty
    hidden = check(edited("matrices", "backprop", ("nc.sigmoid_gradient(Z2)", "0.25"))).message
    assert "output layer is right" in hidden and "not a mistake that I recognise" in hidden


def test_an_offset_is_named_in_unroll_too():
    source = """
def unroll(thetas):
    vector = np.zeros(sum(theta.size for theta in thetas))
    for theta in thetas:
        vector[: theta.size] = theta.T.ravel()
    return vector"""
    assert check(define("unroll", source)).mistakes == ("offset-not-advanced",)


@pytest.mark.parametrize(
    ("style", "name", "old", "new", "advice"),
    [
        (
            "loops",
            "cost",
            "P = 0",
            "P = 0; thetas = thetas[:2]",
            "at other depths it runs, and gives",
        ),
        ("matrices", "one_hot", "eye(num_classes)", "eye(y.max() + 1)", "`num_classes = 6`"),
        ("matrices", "one_hot", "[y]", "[y].max(0) + np.zeros((len(y), 1))", "whole columns"),
        ("matrices", "one_vs_all", "y == k", "y", "pass y == k"),
        ("matrices", "one_vs_all", "shape[1] + 1", "shape[1]", "one entry more"),
        ("matrices", "rectified_linear", "z * (z > 0)", "np.max(z, 0)", "reduce a whole array"),
        ("matrices", "sigmoid_gradient", "g * (", "g(", "write `*`"),
        ("matrices", "template_update", "new[guess]", "new[np.argmax(new @ x)]", "Guess first"),
        ("matrices", "xnor_weights", "[first, second]", "[first / 10, second / 10]", "too soft"),
        ("matrices", "backprop", "d2.T @ A1", "0 * T1", "next stage is rule 2"),
        ("loops", "backprop", "np.outer(d, As[l])", "d @ As[l].T", "np.outer"),
        ("matrices", "numerical_gradient", "theta - e", "theta + e", "same point twice"),
        ("loops", "one_vs_all", "    return W", "        return W", "all zeros"),
        ("matrices", "one_vs_all", "y == k", "y == 1", "classifiers are the same"),
        ("matrices", "one_vs_all", "X, y == k", "X[y == k], y[y == k] >= 0", "yes to everything"),
        ("matrices", "sigmoid", "np.exp(-z)", "np.e ^ -z", "`**`"),
        ("matrices", "numerical_gradient", "    E =", "    epsilon = 1e-5; E =", "`epsilon`"),
        (
            "matrices",
            "feedforward",
            "np.ones(len(X)), A2",
            "nc.sigmoid(np.ones(len(X))), A2",
            "after the sigmoid",
        ),
    ],
)
def test_the_advice_points_at_the_cause(style, name, old, new, advice):
    assert advice in check(edited(style, name, (old, new))).message

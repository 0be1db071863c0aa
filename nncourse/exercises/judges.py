"""The three exercises that have many right answers. A judge returns the faults that it finds."""

import numpy as np

import nncourse as nc
from nncourse.exercises.computations import one_vs_all_gradient
from nncourse.exercises.diagnosis import diagnose
from nncourse.exercises.results import Parts, readings, shapes_of
from nncourse.exercises.variation import Variation
from nncourse.exercises.verdict import Finding
from nncourse.support.inputs import Array
from nncourse.weights import shapes

COST_GAP = 1e-2
CORNERS, XNOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [1, 0, 0, 1]
NOT_FINITE = Finding(None, "Some of your weights are NaN or infinite.")
REVERSED = Finding("layers-reversed", "The matrices are backwards: the inputs' one comes first.")


def wrong_shape(got: Parts, wanted: object) -> Finding:
    found = ", ".join(map(str, shapes_of(got)[:5])) or "nothing"
    rule = "A matrix has a row for each neuron, and a column for the bias and for each input."
    return Finding("wrong-shape", f"Your weights are shaped {found}; expected {wanted}. {rule}")


def finite(got: Parts) -> bool:
    return all(np.isfinite(part).all() for part in got)


def one_vs_all(got: Parts, X: Array, y: Array, K: int, lam: float) -> list[Finding]:
    best = np.zeros((K, X.shape[1] + 1))
    faults = [] if shapes_of(got) == [best.shape] else [wrong_shape(got, best.shape)]
    if not (reading := next(readings(got, [best]), None)):
        return faults
    if not finite(got):
        return [*faults, NOT_FINITE]
    for _ in range(200):  # the test problem is gentle enough for plain descent
        best -= one_vs_all_gradient(Variation(), best, X, y, lam)
    yours, lowest = (
        np.array([nc.logistic_cost(theta, X, y == k, lam) for k, theta in enumerate(all_theta)])
        for all_theta in (reading[0], best)
    )
    k = np.argmax(yours - lowest)
    if yours[k] - lowest[k] <= COST_GAP:
        return faults
    at_rest = [((reading[0], X, y, lam), [np.zeros_like(best)])]
    named = diagnose(one_vs_all_gradient, [at_rest], tolerance=0.03).findings
    gap = f"At `lam = {lam:g}`, row {k} has cost {yours[k]:.4g}, and the best is {lowest[k]:.4g}."
    advice = " Check each classifier's 0/1 targets, and that your optimizer runs until it settles."
    if not reading[0][k].any():
        advice = " That row is all zeros. Does your loop reach it, and store its weights?"
    return [*faults, *named, Finding(None, gap + advice * (not named))]


def truth_table(thetas: Parts) -> Array | None:
    """None unless the matrices chain from two inputs to one output."""
    try:
        outputs = nc.feedforward(thetas, CORNERS)
    except ValueError:
        return None
    return outputs[:, 0] if outputs.shape[1] == 1 else None


def is_xnor(thetas: Parts) -> bool:
    outputs = truth_table(thetas)
    return outputs is not None and outputs.round().tolist() == XNOR


def xnor_weights(got: Parts) -> list[Finding]:
    if not finite(got):
        return [NOT_FINITE]
    if is_xnor(got):
        return []
    if (outputs := truth_table(got)) is None:
        if truth_table(got[::-1]) is not None:
            return [REVERSED]
        return [wrong_shape(got, "a chain from 2 inputs to 1 output, such as (2, 3), (1, 3)")]
    table = ", ".join(
        f"({a}, {b}) gives {h:.2f}" for (a, b), h in zip(CORNERS, outputs, strict=True)
    )
    evidence = Finding(None, f"The shapes fit, but {table}. Rounded, these should be 1, 0, 0, 1.")
    if (1 - outputs.round()).tolist() == XNOR:
        return [
            evidence,
            Finding(None, "That is XOR, the exact opposite. Look at the last neuron."),
        ]
    if is_xnor([np.roll(theta, 1, axis=1) for theta in got]):
        return [evidence, Finding("bias-unit-wrong", "Your biases come last; column 0 is theirs.")]
    if is_xnor([100 * theta for theta in got]):
        advice = "The gates are right, but too soft for sigmoids. Make all the weights larger."
        return [evidence, Finding(None, advice)]
    if len(got) == 1:
        return [evidence, Finding(None, "One neuron draws one line, and XNOR needs two.")]
    return [evidence, Finding(None, "Work out by hand which gate each hidden neuron computes.")]


def randomness_fault(theta: Array, limit: float) -> Finding | None:
    """Uniform weights fail each of these tests less than once in 10^11 draws, at any size."""
    low, high, N = theta.min(), theta.max(), theta.size
    if len(np.unique(theta[:, 1:], axis=0)) == 1:
        return Finding(
            "symmetric",
            "has identical rows. Neurons that start alike get the same gradients, and stay alike "
            "for ever. Every weight needs a random draw of its own.",
        )
    if low >= 0:
        return Finding(
            "all-positive",
            "has no negative weights, so all its neurons start out leaning the same way. The range "
            "should be centred on 0: look at the range that your random numbers come from.",
        )
    if not all(1 - 60 / N < end / limit < 1 + 1e-6 for end in (-low, high)):
        return Finding(
            "wrong-range",
            f"runs from {low:.2g} to {high:.2g}, but should fill the range from {-limit:g} to "
            f"{limit:g}. Follow the smallest and the largest possible draw through your formula.",
        )
    unevenness = abs(np.sort(theta, axis=None) - np.linspace(-limit, limit, N)).max() / (2 * limit)
    if unevenness > np.sqrt(16 / N):
        return Finding(None, "has the right range, but its weights are not spread evenly over it.")
    likeness = max(abs(np.mean(a[1:] * a[:-1])) for a in (theta, theta.T)) / theta.var()
    if likeness > 9 / np.sqrt(N):
        return Finding(None, "has a pattern in it. Every weight needs a random draw of its own.")
    return None


def random_weights(got: Parts, layer_sizes: list[int], init_epsilon: float) -> list[Finding]:
    wanted, faults = shapes(layer_sizes), {}
    if shapes_of(got) == wanted[::-1] != wanted:
        faults[REVERSED.name] = REVERSED
    elif shapes_of(got) != wanted:
        faults["wrong-shape"] = wrong_shape(got, ", ".join(map(str, wanted)))
    if not finite(got):
        return [*faults.values(), NOT_FINITE]
    for l, theta in enumerate(got):
        testable = theta.ndim == 2 and min(theta.shape) > 1
        if testable and (fault := randomness_fault(theta, init_epsilon)):
            faults.setdefault(fault.name, fault._replace(text=f"Your matrix {l} {fault.text}"))
    return list(faults.values())

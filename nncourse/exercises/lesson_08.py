"""Lesson 08: gradient descent, and starting weights."""

from collections.abc import Callable

import numpy as np

import nncourse as nc
from nncourse.checker import Finding, Mistake, exercise
from nncourse.checker.mistakes import negate
from nncourse.checker.results import Parts, shapes_of
from nncourse.exercises import cases, mistakes
from nncourse.support.inputs import Array
from nncourse.weights import shapes

PATTERN = Finding(None, "has a pattern in it. Every weight needs a random draw of its own.")
REPEATS = Finding(
    "layers-repeat",
    "Your matrices repeat each other's numbers, as they do when the generator is made afresh, with "
    "the same seed, for each one. Make it once, and draw them all from it.",
)


def bowl(theta: Array) -> Array:
    """Return the gradient of a smooth valley."""
    return np.tanh(theta - 1) + 0.3 * theta + 0.1 * np.sum(theta)


def one_entry_at_a_time(
    gradient: Callable[[Array], Array], theta: Array, learning_rate: float, iterations: int
) -> Array:
    """Descend wrongly, with each entry's slope taken after the entries before it have moved."""
    theta = theta.astype(float)
    for _ in range(iterations):
        for j in range(len(theta)):
            theta[j] -= learning_rate * gradient(theta)[j]
    return theta


@exercise(
    cases=lambda rng: [
        (bowl, rng.uniform(-2, 2, 5), 0.3, 1),
        (bowl, rng.uniform(-2, 2, 3), 0.2, 7),
    ],
    edges=[
        lambda rng: (bowl, cases.totals(rng), 0.01, 150),
        lambda rng: (bowl, 50 * rng.uniform(-2, 2, 4), 2.0, 2),  # steep, with the lesson's rate
        lambda rng: (bowl, np.zeros(3), 0.1, 120),  # the last steps are tiny, and still count
        lambda rng: [(bowl, rng.normal(size=n), 0.3, steps) for n, steps in [(3, 0), (1, 3)]],
    ],
    hints=[
        "`gradient` is a function. Call it again at every step, because theta has moved.",
        "Step against the gradient, scaled by the rate. `-=` would change the caller's array.",
    ],
    mistakes=[
        Mistake(
            "sign-flipped",
            "Your steps climb. The gradient points the way in which the cost rises fastest, so "
            "think again about which way to move.",
            learning_rate=negate,
        ),
        Mistake(
            "steps-off-by-one",
            "You take one step too few. `range(n)` runs n times, from 0 to n - 1.",
            iterations=lambda iterations: iterations - 1,
        ),
        Mistake(
            "steps-off-by-one",
            "You take one step too many. `range(n)` runs n times, from 0 to n - 1.",
            iterations=lambda iterations: iterations + 1,
        ),
        Mistake(
            "one-step-only",
            "The result is one step from the start, however many are asked for. Is `return` "
            "inside the loop, or does every step start from the first theta?",
            iterations=lambda iterations: 1,
        ),
        Mistake(
            "stale-gradient",
            "Every step follows the gradient at the starting point. theta moves, so each step "
            "needs the gradient at the place that it has reached.",
            gradient=lambda gradient, theta: lambda moved: gradient(theta),
        ),
        Mistake(
            "not-simultaneous",
            "You move one entry at a time, so the later entries follow the gradient at a point "
            "that has already moved. Take the gradient once for each step, and move them together.",
            one_entry_at_a_time,
        ),
        mistakes.NEGATED,
    ],
    shortcuts=[nc.gradient_descent],
)
def gradient_descent(
    gradient: Callable[[Array], Array], theta: Array, learning_rate: float, iterations: int
) -> Array:
    """theta (n,) after that many steps. gradient(theta) returns a vector shaped like theta."""
    for _ in range(iterations):
        theta = theta - learning_rate * gradient(theta)  # -= would change the caller's theta
    return theta


def randomness_fault(theta: Array, limit: float) -> Finding | None:
    """Say how a matrix differs from uniform random weights within the limit, if it does.

    The bounds are so wide that uniform weights break each less than once in 10^11 draws.
    """
    low, high, N = theta.min(), theta.max(), theta.size
    if len(np.unique(theta[:, 1:], axis=0)) == 1:
        return Finding(
            "symmetric",
            "has identical rows. Neurons that start alike get the same gradients, and stay alike "
            "for ever. Every weight needs a random draw of its own.",
        )
    if not np.ptp(theta, axis=1).any():
        return PATTERN
    if low >= 0:
        return Finding(
            "all-positive",
            "has no negative weights, so all its neurons start out leaning the same way. The range "
            "should be centred on 0: look at the range that your random numbers come from.",
        )
    # The extremes of N uniform draws fall short of the limit by about 2 / N of it.
    if not all(1 - 60 / N < end / limit < 1 + 1e-6 for end in (-low, high)):
        return Finding(
            "wrong-range",
            f"runs from {low:.2g} to {high:.2g}, but should fill the range from {-limit:g} to "
            f"{limit:g}. Follow the smallest and the largest possible draw through your formula.",
        )
    if not np.ptp(theta[:, 0]):
        return Finding(
            "biases-not-random",
            "has the same bias in every row. Here the biases are drawn like all the other weights.",
        )
    # This is Kolmogorov's test: sorted uniform draws are within about 1 / sqrt(N) of a line.
    unevenness = abs(np.sort(theta, axis=None) - np.linspace(-limit, limit, N)).max() / (2 * limit)
    if unevenness > np.sqrt(16 / N):
        return Finding(None, "has the right range, but its weights are not spread evenly over it.")
    # The correlation of neighbours, down or across, is about 1 / sqrt(N) by chance.
    likeness = max(abs(np.mean(a[1:] * a[:-1])) for a in (theta, theta.T)) / theta.var()
    return PATTERN if likeness > 9 / np.sqrt(N) else None


def evenly_random(got: Parts, layer_sizes: list[int], init_epsilon: float) -> list[Finding]:
    """Judge starting weights by their shapes and their statistics, so that any draw can pass."""
    wanted, faults = shapes(layer_sizes), {}
    if shapes_of(got) == wanted[::-1] != wanted:
        faults[mistakes.REVERSED.name] = mistakes.REVERSED
    elif shapes_of(got) != wanted:
        faults["wrong-shape"] = mistakes.wrong_shape(got, ", ".join(map(str, wanted)))
    if not mistakes.finite(got):
        return [*faults.values(), mistakes.NOT_FINITE]
    for l, theta in enumerate(got):
        testable = theta.ndim == 2 and min(theta.shape) > 1
        if testable and (fault := randomness_fault(theta, init_epsilon)):
            faults.setdefault(fault.name, fault._replace(text=f"Your matrix {l} {fault.text}"))
    # Two independent draws never start with the same eight numbers.
    firsts = [theta.ravel()[:8].tobytes() for theta in got]
    return list(faults.values()) or ([REPEATS] if len(set(firsts)) < len(got) else [])


@exercise(
    cases=lambda rng: [([60, 50, 40], 0.37), ([45, 70, 33], round(rng.uniform(2, 3), 1))],
    edges=[lambda rng: [([30, 30, 20], 0.12), ([30, 30, 30], 0.12), ([40, 1, 1], 0.12)]],
    digits=[lambda rng: (cases.DIGITS, 0.37)],
    deep=[lambda rng: [([30, 22, 35, 27], 0.2), ([40, 30], 0.2)]],
    judge=evenly_random,
    hints=[
        "Make one matrix for each pair of neighbouring layers, with a column more for the bias.",
        "`np.random.default_rng().uniform` takes the two ends of a range, and a shape.",
    ],
    shortcuts=[nc.random_weights],
)
def random_weights(layer_sizes: list[int], init_epsilon: float) -> list[Array]:
    """A matrix (s[l+1], s[l] + 1) for each pair of layers, uniform within ±init_epsilon."""
    rng = np.random.default_rng()
    thetas = []
    for l in range(len(layer_sizes) - 1):
        shape = (layer_sizes[l + 1], layer_sizes[l] + 1)
        thetas.append(rng.uniform(-init_epsilon, init_epsilon, shape))
    return thetas

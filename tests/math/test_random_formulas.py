"""Random formulas on every kind of operand match NumPy and a numerical gradient, or are refused."""

import operator
import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import nncourse as nc
from nncourse import autodiff as ad
from nncourse.autodiff import Node, gradients

SHAPES = [(), (3,), (1, 3), (3, 1), (3, 3), (2, 1, 3)]


def nested_tuple(x):
    return tuple(map(nested_tuple, x)) if isinstance(x, list) else x


# Each makes a constant from an array of numbers from 0.5 to 2.5.
CONSTANTS = {
    "array": np.array,
    "list": lambda a: a.tolist(),
    "tuple": lambda a: nested_tuple(a.tolist()),
    "list of ints": lambda a: a.astype(int).tolist(),
    "float32": lambda a: a.astype(np.float32),
    "int64": lambda a: a.astype(np.int64) - 1,
    "int8": lambda a: a.astype(np.int8) - 1,
    "uint8": lambda a: a.astype(np.uint8),
    "uint64": lambda a: a.astype(np.uint64),
    "bools": lambda a: np.array(a > 1),
    "pandas": lambda a: pd.Series(a) if a.ndim == 1 else pd.DataFrame(np.resize(a, (3, 3))),
    "int": lambda a: int(2 * a.flat[0]) - 2,
    "float": lambda a: float(a.flat[0]),
    "bool": lambda a: bool(a.flat[0] > 1),
    "NumPy's float": lambda a: a.flat[0],
    "NumPy's uint8": lambda a: np.uint8(a.flat[0]),
}
STRANGE = {
    "matrix": lambda a: np.resize(a, (3, 3)).view(np.matrix),
    "masked": lambda a: np.ma.masked_greater(np.resize(a, 3), 1),
    "complex": lambda a: a + 1j,
    "decimal": lambda a: Decimal(2),
    "text": lambda a: "2",
    "gap": lambda a: [1.0, None, 2.0],
    "set": lambda a: {1.0, 2.0, 3.0},
}
ARITHMETIC = [operator.add, operator.sub, operator.mul, operator.truediv, pow, operator.matmul]
COMPARISONS = [operator.lt, operator.le, operator.eq, operator.ne, operator.ge, operator.gt]
WITHOUT_A_RULE = [operator.floordiv, operator.mod, operator.and_, np.maximum, np.dot]


def either(on_node, on_array):
    return lambda x: on_node(x) if isinstance(x, Node) else on_array(x)


def unary(rng, x):
    axis = [None, *range(-x.ndim, x.ndim), tuple(range(x.ndim))[::-2]]
    options = {"axis": axis[rng.integers(len(axis))], "keepdims": bool(rng.integers(2))}
    return rng.choice(
        [
            *(operator.neg, operator.pos, np.exp, np.log, np.tanh, np.sqrt, np.square),
            either(ad.sigmoid, lambda z: 1 / (1 + np.exp(-z))),
            either(ad.relu, lambda z: np.maximum(z, 0)),
            lambda a: a.T,
            lambda a: a.reshape(a.shape[::-1]),
            *(operator.methodcaller(name, **options) for name in ("sum", "mean", "max")),
            *(lambda a, f=f: f(a, **options) for f in (np.sum, np.mean, np.max)),
        ]
    )


def with_constant(binary, constant, on_the_left):
    def step(x):
        # The reference is NumPy on the numbers that the constant stands for.
        other = constant if isinstance(x, Node) else np.array(constant, float)
        if binary is operator.matmul and on_the_left and hasattr(other, "iloc"):
            other = other.to_numpy()  # as the refusal advises
        result = binary(other, x) if on_the_left else binary(x, other)
        return x * result if binary in COMPARISONS else result

    return step


def run(steps, weights):
    """Every result so far. A step is a function, and the places of its arguments among them."""
    results = list(weights)
    for function, places in steps:
        results.append(function(*(results[i] for i in places)))
    return results


def random_step(rng, results):
    places, kind = rng.integers(len(results), size=2), rng.random()
    if kind < 0.3:
        return unary(rng, results[places[0]]), places[:1]
    if kind < 0.55:
        return rng.choice(ARITHMETIC), places
    constant = rng.choice(list(CONSTANTS.values()))(random_array(rng))
    binary = rng.choice(3 * ARITHMETIC + COMPARISONS)
    return with_constant(binary, constant, rng.random() < 0.5), places[:1]


def random_array(rng):
    return np.array(rng.uniform(0.5, 2.5, SHAPES[rng.integers(len(SHAPES))]))


def assert_matches_numpy(steps, arrays, rng):
    nodes = [Node(array) for array in arrays]
    found, expected = run(steps, nodes), run(steps, arrays)
    for node, array in zip(found, expected, strict=True):
        np.testing.assert_allclose(node.value, array, rtol=1e-10, atol=1e-12, strict=True)
    mix = [rng.normal(size=np.shape(array)) for array in expected]

    def cost(results):
        return sum((result * weights).sum() for result, weights in zip(results, mix, strict=True))

    for i, gradient in enumerate(gradients(cost(found), nodes)):

        def along(array, i=i):
            return cost(run(steps, [*arrays[:i], array, *arrays[i + 1 :]]))

        numerical = nc.numerical_gradient(along, arrays[i], 1e-6)
        np.testing.assert_allclose(gradient, numerical, rtol=1e-5, atol=1e-5, strict=True)


def is_smooth(step, results):
    """Whether NumPy can take the step, here and close by, and the result is of a modest size."""
    with np.errstate(all="ignore"):
        here, *near = (run([step], [x + h for x in results])[-1] for h in (0, 1e-4, -1e-4))
    return all(np.all(abs(x) < 100) and np.all(abs(x - here) < 5e-3) for x in near)


@pytest.mark.parametrize("seed", range(8))
def test_random_formulas(seed):
    rng = np.random.default_rng(seed)
    for _ in range(40):
        arrays, steps = [random_array(rng), random_array(rng)], []
        while len(steps) < 7:
            results = run(steps, arrays)
            step = random_step(rng, results)
            try:
                smooth = is_smooth(step, results)
            except (ValueError, TypeError):  # shapes that NumPy refuses
                with pytest.raises(ValueError, match="shapes"):
                    run([*steps, step], map(Node, arrays))
                continue
            if smooth and not is_a_stacked_product([*steps, step], arrays):
                steps.append(step)
        assert_matches_numpy(steps, arrays, rng)


def is_a_stacked_product(steps, arrays):
    """That is the one step above that NumPy takes and the engine may refuse."""
    try:
        run(steps, map(Node, arrays))
    except ValueError as error:
        assert re.search(r"@ on nodes.*\(\d, \d, \d\)", str(error))
        return True
    return False


@pytest.mark.parametrize("kind", CONSTANTS)
def test_every_operator_takes_every_constant_on_both_sides(kind):
    rng = np.random.default_rng(0)
    constant = CONSTANTS[kind](rng.uniform(0.5, 2.5, (3, 3)))
    steps = [
        (with_constant(binary, constant, on_the_left), [0])
        for binary in ARITHMETIC + COMPARISONS
        for on_the_left in (False, True)
        if np.ndim(constant) or binary is not operator.matmul
    ]
    array = rng.uniform(0.5, 2.5, (3, 3))
    # This leaves out a division by 0, and a negative number to a fractional power.
    steps = [step for step in steps if is_smooth(step, [array])]
    assert len(steps) >= 19
    assert_matches_numpy(steps, [array], rng)


@pytest.mark.parametrize("kind", STRANGE)
def test_a_strange_operand_is_refused(kind):
    node, constant = Node(np.ones((3, 3))), STRANGE[kind](np.array([0.5, 1.5, 2.5]))
    for binary in ARITHMETIC + COMPARISONS:
        for terms in [(node, constant), (constant, node)]:
            with pytest.raises(TypeError, match="[Nn]ode|exponent must be an integer"):
                binary(*terms)


@pytest.mark.parametrize("binary", WITHOUT_A_RULE)
def test_an_operation_without_a_rule_is_refused(binary):
    for terms in [(Node([1.0]), 2), ([2], Node([1.0])), (np.ones(1), Node([1.0]))]:
        with pytest.raises(TypeError, match="A node cannot.*It knows"):
            binary(*terms)

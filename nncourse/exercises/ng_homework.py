"""Exercises 3 and 4 of Andrew Ng's course, in the names and conventions that they have in Python.

Labels count from 0, and weights unroll row by row. Each function is graded as one or two of our
own exercises, through an adapter. They are not among the lessons' exercises.
"""

from itertools import combinations, pairwise
from typing import Any, Literal

import numpy as np

import nncourse as nc
from nncourse.checker import Finding
from nncourse.checker.ports import PORTS, Convention, Misshapen, Part, Port
from nncourse.checker.results import as_array, describe
from nncourse.checker.source import Function
from nncourse.support.inputs import Array

Order = Literal["C", "F"]  # NumPy's names for row by row, and column by column

DEFAULT_EPSILON = 0.12

# Our words, and those that replace them in a verdict.
LAMBDA = {"`lam`": "`lambda_`", "`lam =": "`lambda_ ="}
STAGE = {"every test pass": "every test of this stage pass"}
MATRICES = {"`thetas[0]`": "`Theta1`", "`thetas[1]`": "`Theta2`"}
GRADIENTS = {
    "matrix 0": "`Theta1_grad`",
    "matrix 1": "`Theta2_grad`",
    "Matrix 0": "Theta1_grad",
    "Matrix 1": "Theta2_grad",
    "The matrices are in reverse order": "The two gradients are unrolled in reverse order",
    "is rule 2: the hidden": "is the hidden",
}
COST_STAGES = ("the cost", "the cost's penalty")
GRADIENT_STAGES = ("the gradient", "the gradient's penalty")
LABELS_FROM_ONE = Finding(
    "labels-from-one",
    "It expects labels from 1 to `num_labels`, as in Octave. In Python they run from 0, and label "
    "k belongs to output k, so nothing is subtracted.",
)
READS_BY_COLUMNS = Finding(
    "unrolled-by-columns",
    "It fills the matrices from `nn_params` column by column, as Octave's `reshape` does. In "
    "Python they are unrolled row by row, which is NumPy's default.",
)
WRITES_BY_COLUMNS = Finding(
    "unrolled-by-columns",
    "It unrolls the gradients column by column, as Octave's `(:)` does. In Python they are "
    "unrolled row by row, as a plain `.ravel()` does.",
)


def unchanged(answer: Function, *args: Any) -> Any:
    """Call an answer whose conventions are the same as ours."""
    return answer(*args)


def cost_and_gradient(result: Any) -> tuple[Any, Any]:
    """Split `J, grad`. Until the gradient is written, the cost may come alone."""
    is_pair = isinstance(result, tuple | list) and len(result) == 2
    J, grad = result if is_pair else (result, None)
    return J.item() if isinstance(J, np.ndarray) and J.size == 1 else J, grad


def lr_cost(answer: Function, theta: Array, X: Array, y: Array, lam: float) -> Any:
    """Call `lrCostFunction` as if it were `logistic_cost`."""
    return cost_and_gradient(answer(theta, nc.with_bias(X), y, lam))[0]


def lr_gradient(answer: Function, theta: Array, X: Array, y: Array, lam: float) -> Any:
    """Call `lrCostFunction` as if it were `logistic_gradient`."""
    return cost_and_gradient(answer(theta, nc.with_bias(X), y, lam))[1]


def lr_case(theta: Array, X: Array, y: Array, lam: float) -> str:
    """Describe a case as `lrCostFunction` receives it."""
    return (
        f"`theta` of shape {theta.shape}, `X` of shape {(len(X), len(theta))} with its column of "
        f"ones, `y` of shape {y.shape}, `lambda_ = {lam}`"
    )


def rolled(vector: Array, like: list[Array], order: Order) -> list[Array]:
    """Cut a vector into two matrices, of the shapes of those in `like`."""
    pieces = np.split(vector, [like[0].size])
    return [p.reshape(theta.shape, order=order) for p, theta in zip(pieces, like, strict=True)]


def nn_call(
    answer: Function,
    thetas: list[Array],
    X: Array,
    Y: Array,
    lam: float,
    first_label: int = 0,
    read: Order = "C",
) -> tuple[Any, Any]:
    """Call `nnCostFunction` on one of our cases, with its weights unrolled in the order `read`."""
    nn_params = np.concatenate([theta.ravel(order=read) for theta in thetas])
    y = Y.argmax(axis=1) + first_label
    result = answer(nn_params, *nc.weights.sizes_of(thetas), X, y, lam)
    thetas[:] = rolled(nn_params, thetas, read)  # so that writing into `nn_params` is noticed
    return cost_and_gradient(result)


def nn_cost(answer: Function, *args: Any, written: Order = "C", **options: Any) -> Any:
    """Call `nnCostFunction` as if it were `cost`, to which the order `written` does not matter."""
    return nn_call(answer, *args, **options)[0]


def nn_gradient(
    answer: Function, thetas: list[Array], *args: Any, written: Order = "C", **options: Any
) -> list[Array] | None:
    """Call `nnCostFunction` as if it were `backprop`. None means that `grad` is not written yet."""
    _, grad = nn_call(answer, thetas, *args, **options)
    vector, size = as_array(grad), sum(theta.size for theta in thetas)
    if grad is None or (vector is not None and not vector.any()):
        return None
    if vector is None or vector.shape != (size,):
        raise Misshapen(
            f"`grad` is {describe(grad)}. It should have the shape of `nn_params`, {(size,)}: "
            "`Theta1_grad` unrolled, and then `Theta2_grad`."
        )
    return rolled(vector, thetas, written)


def nn_case(thetas: list[Array], X: Array, Y: Array, lam: float) -> str:
    """Describe a case as `nnCostFunction` receives it."""
    inputs, hidden, labels = nc.weights.sizes_of(thetas)
    sizes = f"{inputs} inputs, {hidden} hidden units, {labels} labels"
    return f"{sizes}, {len(X)} examples, `lambda_ = {lam}`"


def octave_conventions() -> list[Convention]:
    """Return every mixture of Octave's three habits, with the fewest of them first."""
    habits = [
        (LABELS_FROM_ONE, ("first_label", 1)),
        (READS_BY_COLUMNS, ("read", "F")),
        (WRITES_BY_COLUMNS, ("written", "F")),
    ]
    mixtures = (chosen for size in (1, 2, 3) for chosen in combinations(habits, size))
    return [
        Convention([finding for finding, _ in chosen], dict(option for _, option in chosen))
        for chosen in mixtures
    ]


def random_matrices(answer: Function, layer_sizes: list[int], epsilon: float) -> list[Array]:
    """Call `randInitializeWeights` for each matrix, leaving `epsilon_init` out where it may be."""
    rest = () if epsilon == DEFAULT_EPSILON else (epsilon,)
    return [answer(L_in, L_out, *rest) for L_in, L_out in pairwise(layer_sizes)]


def random_case(layer_sizes: list[int], epsilon: float) -> str:
    """Describe the first call of `randInitializeWeights`."""
    return f"`L_in = {layer_sizes[0]}`, `L_out = {layer_sizes[1]}`, `epsilon_init = {epsilon}`"


def shaped(*names: str) -> Function:
    """Return a function that describes a case of arrays under these names."""
    return lambda *arrays: ", ".join(
        f"`{name}` of shape {np.shape(array)}" for name, array in zip(names, arrays, strict=True)
    )


HOMEWORK = [
    Port(
        "lrCostFunction",
        ["theta", "X", "y", "lambda_"],
        [
            Part("logistic_cost", lr_cost, lr_case, COST_STAGES),
            Part("logistic_gradient", lr_gradient, lr_case, GRADIENT_STAGES),
        ],
        hints=[
            "`X` has its column of ones already, so `X @ theta` gives every example's z at once.",
            "Get `J` right at `lambda_ = 0` first: the average of -log(h) where y is 1, and of "
            "-log(1 - h) where it is 0.",
            "The errors h - y are `(m,)`, and `X` is `(m, n + 1)`. Which product is shaped like "
            "`theta`?",
            "Both penalties leave out `theta[0]`. `temp = theta` makes no copy in Python, so "
            "setting `temp[0]` would change the caller's array.",
        ],
        words=LAMBDA | STAGE,
    ),
    Port(
        "oneVsAll",
        ["X", "y", "num_labels", "lambda_"],
        [
            Part(
                "one_vs_all",
                unchanged,
                lambda X, y, K, lam: f"`X` of shape {X.shape}, {K} labels, `lambda_ = {lam:g}`",
                needs=["lrCostFunction"],
            )
        ],
        hints=[
            "Add the column of ones once. Then train one classifier for each label c, from 0 to "
            "`num_labels - 1`, whose targets are `y == c`.",
            "`lrCostFunction` returns the cost and the gradient together, so give `minimize` "
            "`jac=True`. The `.x` of its result is row c of `all_theta`.",
        ],
        words=LAMBDA | {"`num_classes`": "`num_labels`"},
    ),
    Port(
        "predictOneVsAll",
        ["all_theta", "X"],
        [Part("predict_one_vs_all", unchanged, shaped("all_theta", "X"))],
        hints=[
            "With its column of ones, `X` times `all_theta.T` holds a score for every example "
            "and label.",
            "`np.argmax` says where the largest entry is. You want one answer for each row.",
        ],
    ),
    Port(
        "predict",
        ["Theta1", "Theta2", "X"],
        [
            Part(
                "predict",
                lambda answer, thetas, X: answer(*thetas, X),
                lambda thetas, X: shaped("Theta1", "Theta2", "X")(*thetas, X),
            )
        ],
        hints=[
            "Each layer does the same three things: add a column of ones, multiply by the "
            "transpose of its matrix, and apply the sigmoid.",
            "The label is the place of the largest output in each row. Labels start at 0, as the "
            "answers of `np.argmax` do.",
        ],
        words=MATRICES | {"`thetas`": "`Theta1` or `Theta2`"},
    ),
    Port(
        "sigmoidGradient",
        ["z"],
        [Part("sigmoid_gradient", unchanged, shaped("z"))],
        hints=[
            "The slope can be written with the sigmoid's output alone. It is 0.25 at z = 0.",
            "Work out g = sigmoid(z) first. The slope is a product that is 0 at g = 0 and g = 1.",
        ],
    ),
    Port(
        "randInitializeWeights",
        ["L_in", "L_out", f"epsilon_init={DEFAULT_EPSILON}"],
        [Part("random_weights", random_matrices, random_case)],
        hints=[
            "The matrix has a row for each of the `L_out` units, and a column for the bias and "
            "for each of the `L_in` inputs.",
            "`np.random.rand` draws from 0 to 1. Stretch that to a width of twice "
            "`epsilon_init`, and shift it so that its middle is 0.",
        ],
        words={
            "`init_epsilon`": "`epsilon_init`",
            "Your matrix 0": "Your matrix",
            "Your matrix 1": "Your matrix",
            "Your weights are shaped": "In two calls, your weights are shaped",
        },
    ),
    Port(
        "nnCostFunction",
        [
            *("nn_params", "input_layer_size", "hidden_layer_size", "num_labels"),
            *("X", "y", "lambda_=0.0"),
        ],
        [
            Part("cost", nn_cost, nn_case, COST_STAGES),
            Part("backprop", nn_gradient, nn_case, GRADIENT_STAGES, needs=["sigmoidGradient"]),
        ],
        hints=[
            "The cost: run the network forward, turn `y` into rows of 0s with a 1 in column "
            "`y[i]`, add the cross-entropy of all the outputs, and divide by m.",
            "Its penalty: the squares of `Theta1` and `Theta2` outside column 0, times "
            "`lambda_ / (2 * m)`.",
            "The gradient: the output's delta is `a3 - Y`. Send it back through `Theta2`, drop "
            "the bias column, and multiply by `sigmoidGradient(z2)`. Each matrix's gradient is "
            "the deltas after it times the activations before it, averaged over the examples.",
            "Its penalty: add `lambda_ / m` times each weight outside column 0 to its gradient.",
        ],
        words=LAMBDA | STAGE | MATRICES | GRADIENTS | {"`thetas`": "`nn_params`"},
        conventions=octave_conventions(),
    ),
]
PORTS.update({port.name: port for port in HOMEWORK})

"""Turn what a learner passes into clean arrays, or say what is wrong with it.

Each `as_` function returns its argument in one standard form, and each `check_` function returns
nothing. Both raise a ValueError that calls the argument by the `name` that its user knows.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nncourse.support.marked import Theta
from nncourse.support.marked import marked as marked  # for the formulas, which import only this

Array = NDArray[Any]
Thetas = Sequence[ArrayLike]
Seed = int | np.random.Generator | None

MOST_ENTRIES = 100_000_000  # in an array that we build: 800 MB of float64
MOST_WEIGHTS = 25_000_000
MOST_HIDDEN_UNITS = 20_000
MOST_CLASSES = 1000
FEW_CLASSES = 20  # more than this must show that they are classes, and not measurements


def check_size(rows: int, columns: int, name: str, remedy: str = "") -> None:
    """Refuse to build an array that would be too large."""
    if rows * columns > MOST_ENTRIES:
        raise ValueError(
            f"{name} would have {rows:,} rows of {columns:,} numbers, which is more than the limit "
            f"of {MOST_ENTRIES:,} numbers. {remedy}".strip()
        )


def as_floats(values: ArrayLike, name: str) -> Array:
    """Return `values` as float64, unless they are float32. Trained weights keep their neuron."""
    try:
        array = values if isinstance(values, Theta) else np.asarray(values)
        if array.dtype.kind not in "biufO" or values is None:
            raise TypeError("it holds text" if array.dtype.kind in "US" else f"got {values!r:.40}")
        return array if array.dtype == np.float32 else array.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"{name} should hold only real numbers, with none missing, in rows of equal length "
            f"({error})."
        ) from None


def as_plain_array(values: Any) -> Array:
    """Return real numbers for the engine, in their own type, or raise a TypeError."""
    if isinstance(values, np.matrix | np.ma.MaskedArray):
        raise TypeError(
            "Nodes work with plain arrays, and a np.matrix or a masked array computes differently. "
            "Pass np.asarray(matrix), or masked.filled(0)."
        )
    array = np.asarray(values)
    if array.dtype.kind not in "biuf":
        raise TypeError(
            f"Nodes work with real numbers, and arrays or lists of them, but got {values!r:.60}."
        )
    return array


def as_finite(values: ArrayLike, name: str) -> Array:
    """Return `values` as floats of any shape, with no NaN or infinity."""
    array = as_floats(values, name)
    if not np.isfinite(array).all():
        first = tuple(np.argwhere(~np.isfinite(array))[0].tolist())
        raise ValueError(
            f"{name} should hold finite numbers, with no NaN or infinity, but "
            f"{name}{list(first) or ''} is {array[first]}."
        )
    return array


def as_vector(values: ArrayLike, name: str) -> Array:
    """Return `values` as finite floats (m,). A column (m, 1) will do."""
    return flat(as_finite(values, name), name)


def flat(array: Array, name: str) -> Array:
    """Return an (m,) array, from one of shape (m,) or (m, 1)."""
    if array.shape[1:] not in [(), (1,)] or array.ndim == 0:
        raise ValueError(f"{name} should be a vector, but it has shape {array.shape}.")
    return array.reshape(len(array))


def as_examples(X: ArrayLike, n: int | None = None) -> Array:
    """Return X as (m, n). Pass `n` when weights already fix the number of features."""
    X = as_finite(X, "X")
    if X.shape[:1] == (0,):
        raise ValueError(f"X has no examples (its shape is {X.shape}). It needs at least one row.")
    if X.ndim != 2 or X.size == 0:
        advice = {1: " For one example x, pass [x].", 3: " Unroll images: X.reshape(len(X), -1)."}
        raise ValueError(
            f"X should have shape (m, {n or 'n'}), one row per example and one column per "
            f"feature, but it has shape {X.shape}.{advice.get(X.ndim, '')}"
        )
    if n is not None and X.shape[1] != n:
        advice_text = " Examples are rows: is X transposed?" if len(X) == n else ""
        if X.shape[1] == n + 1 and (X[:, [0, -1]] == 1).all(axis=0).any():
            advice_text = " X holds a bias column of ones. Leave it out: it is added for you."
        elif X.shape[1] == n + 1:
            advice_text = " The weights need one entry more than X has columns, for the bias."
        raise ValueError(
            f"X has {X.shape[1]} columns (shape {X.shape}), but the weights expect {n} "
            f"features.{advice_text}"
        )
    return X


def check_paired(X: Any, y: Any) -> None:
    """Refuse pandas rows and labels of which only one side was shuffled or sorted."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or X.index.equals(y.index):
        return
    if len(X) == len(y) and set(X.index) == set(y.index):
        place = next(i for i, (a, b) in enumerate(zip(X.index, y.index, strict=True)) if a != b)
        raise ValueError(
            "The rows and the labels have the same index values in different orders: row "
            f"{X.index[place]} would get the label of row {y.index[place]}. Was only one of them "
            "shuffled or sorted? To pair them by index, pass y.loc[X.index]. To pair them as they "
            "stand, pass y.to_numpy()."
        )


def one_per_example(y: Array, m: int | None) -> Array:
    """Return labels of any type as (m,)."""
    if y.ndim == 2 and y.shape[1] > 1:
        raise ValueError(
            f"y should hold one label per example, shape ({m or 'm'},), but it has shape "
            f"{y.shape}. If it is the one-hot matrix Y, pass Y.argmax(axis=1)."
        )
    y = flat(y, "y")
    if m is not None and len(y) != m:
        raise ValueError(f"X has {m} examples, so y should have {m} labels, but it has {len(y)}.")
    if len(y) == 0:
        raise ValueError("y has no examples. It needs at least one label.")
    return y


def as_labels(y: ArrayLike, num_classes: int, m: int | None = None) -> Array:
    """Return y as (m,) integers from 0 to num_classes - 1."""
    y = one_per_example(as_finite(y, "y"), m)
    wrong = (y != np.round(y)) | (y < 0) | (y >= num_classes)
    if wrong.any():
        advice = " To tell class k from the rest, pass y == k." if num_classes == 2 else ""
        if y.min() == 1 and y.max() == num_classes:
            advice = " Labels count from 0 here, not from 1."
        raise ValueError(
            f"Labels should be whole numbers from 0 to {num_classes - 1}, but y holds "
            f"{y[wrong][0]:g}.{advice}"
        )
    return y.astype(np.intp)


def as_any_labels(y: ArrayLike, m: int) -> Array:
    """Return y as (m,) numbers or words, with none missing."""
    if str(getattr(y, "dtype", "")) == "category":  # the intervals of pd.cut become words
        y = [v if isinstance(v, int | float) else str(v) for v in np.asarray(y).tolist()]
    labels = one_per_example(np.asarray(y), m)
    if labels.dtype.kind in "OU":  # look at each: NumPy would turn a NaN among words into "nan"
        given = np.asarray(y, dtype=object).ravel()
        words = np.array([isinstance(label, str) for label in given])
        if words.all():
            return given.astype(str)
        if words.any():
            row = words.argmin()
            raise ValueError(
                f"Labels should be all words or all numbers, with none missing, but y[{row}] is "
                f"{given[row]!r}."
            )
        as_finite(labels, "y")
        return np.array(given.tolist())
    if labels.dtype.kind == "f":
        as_finite(labels, "y")
    return labels


def check_few(classes: Array, m: int, name: str = "y") -> None:
    """Refuse measurements, such as prices, and identifiers. `classes` is sorted."""
    K, numbers = len(classes), classes.dtype.kind in "iuf"
    fractions = numbers and (classes % 1 != 0).any()
    scattered = numbers and (np.diff(classes) != 1).any()  # numbered classes have no holes
    fewest_examples = 4 if scattered else 2  # of each class, on average
    if K > MOST_CLASSES:
        need = f"a few classes (the limit is {MOST_CLASSES:,})"
    elif K > FEW_CLASSES and fractions:
        need = "a few classes, not measurements"
    elif K > FEW_CLASSES and m / K < fewest_examples:
        need = f"a few classes, with at least {fewest_examples} examples of each on average"
    else:
        return
    raise ValueError(
        f"{name} has {K:,} different values in {m:,} rows, but a classifier needs {need}. "
        "Predict something else, or group the values with pd.cut."
    )


def as_classes(y: ArrayLike, m: int) -> tuple[Array, Array]:
    """Return the different labels in y, sorted, and each example's place (m,) among them."""
    classes, places = np.unique(as_any_labels(y, m), return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"y needs at least two different labels, but all are {classes[0]}.")
    check_few(classes, m)
    return classes, places


def as_targets(Y: ArrayLike, m: int, K: int) -> Array:
    """Return Y as an (m, K) matrix of 0s and 1s."""
    Y = as_finite(Y, "Y")
    if Y.shape == (m,) and K == 1:
        Y = Y[:, None]
    if Y.shape != (m, K):
        labels = Y.shape in [(m,), (m, 1)]
        advice = f" If these are labels, pass one_hot(y, {K})." if labels else ""
        raise ValueError(
            f"Y should have shape {(m, K)}, one row per example and one column per output, but it "
            f"has shape {Y.shape}.{advice}"
        )
    wrong = (Y != 0) & (Y != 1)
    if wrong.any():
        raise ValueError(
            f"Y should hold only 0s and 1s, but it holds {Y[wrong][0]:g}. "
            "If these are labels, convert them with one_hot."
        )
    return Y


def as_matrices(thetas: Thetas, name: str = "thetas") -> list[Array]:
    """Return a list of finite matrices, of any shapes."""
    given = thetas if isinstance(thetas, Iterable) else []
    matrices = [as_finite(theta, f"{name}[{l}]") for l, theta in enumerate(given)]
    if not matrices or any(theta.ndim != 2 or theta.size == 0 for theta in matrices):
        got = f"shapes {[theta.shape for theta in matrices[:4]]}" if matrices else repr(thetas)
        raise ValueError(
            f"{name} should be a list of matrices, such as [Theta1, Theta2], each with at least "
            f"one row, but got {got}."
        )
    return matrices


def as_thetas(thetas: Thetas, name: str = "thetas") -> list[Array]:
    """Return weight matrices whose shapes chain into a network."""
    matrices = as_matrices(thetas, name)
    for l in range(1, len(matrices)):
        units, shape = len(matrices[l - 1]), matrices[l].shape
        if shape[1] != units + 1:
            raise ValueError(
                f"{name}[{l}] has shape {shape}, but it should have {units + 1} columns: one for "
                f"the bias and one for each of the {units} rows of {name}[{l - 1}]."
            )
    return matrices


def as_unrolled(vector: ArrayLike, layer_sizes: Sequence[int], length: int) -> Array:
    """Return a vector of the `length` weights that these layers have."""
    vector = as_vector(vector, "vector")
    if len(vector) != length:
        raise ValueError(
            f"Layers of {list(layer_sizes)} units have {length} weights, biases included, "
            f"but the vector has {len(vector)}."
        )
    return vector


def as_templates(W: ArrayLike | None, K: int, n: int) -> Array:
    """Return a copy of the templates W (K, n), or zeros if there are none yet."""
    check_size(K, n, "W")
    W = np.zeros((K, n)) if W is None else as_finite(W, "W").copy()
    if W.shape != (K, n):
        raise ValueError(f"W should have shape {(K, n)}, a row per class, but it has {W.shape}.")
    return W


def as_activation(thetas: Iterable[object], chosen: str | None = None) -> str:
    """Return the name of the hidden neuron: the chosen one, or else that of the matrices."""
    if chosen is not None:
        return chosen
    found = sorted({theta.activation for theta in thetas if isinstance(theta, Theta)})
    if len(found) > 1:
        raise ValueError(
            f"These matrices come from networks of different neurons, {found}. Say which to use, "
            f"as in activation={found[0]!r}."
        )
    return found[0] if found else "sigmoid"


def as_gradients(given: Thetas, thetas: list[Array]) -> list[Array]:
    """Return what a learner's backprop returned. NaN stays in, for a check to fail on."""
    gradients = [as_floats(g, "A gradient") for g in given] if isinstance(given, Iterable) else []
    got, wanted = [g.shape for g in gradients], [theta.shape for theta in thetas]
    if got != wanted:
        raise ValueError(
            f"backprop should return a list of gradients with shapes {wanted}, like thetas, but "
            f"it returned {got[:4] or given}."
        )
    return gradients


def as_number(value: Any, name: str, *, zero_allowed: bool = False) -> float:
    """Return one finite, positive number, as a Python float, which leaves float32 as it is."""
    number = as_floats(value, name)
    if number.ndim or not 0 <= number < np.inf or (number == 0 and not zero_allowed):
        expected = "0 or more" if zero_allowed else "greater than 0"
        raise ValueError(f"{name} should be one finite number, {expected}, but it is {value}.")
    return float(number)


def as_lam(lam: float) -> float:
    """Return λ, which is 0 or more."""
    return as_number(lam, "lam (λ)", zero_allowed=True)


def as_count(value: Any, name: str, least: int = 1) -> int:
    """Return one whole number that is at least `least`."""
    number = as_floats(value, name)
    if number.ndim or not least <= number < np.inf or number != np.round(number):
        raise ValueError(f"{name} should be a whole number, at least {least}, but it is {value}.")
    return int(number)


def as_hidden(hidden: int | Sequence[int]) -> list[int]:
    """Return the units in each hidden layer. One number stands for one layer."""
    widths = [as_count(units, "Each entry of hidden") for units in np.ravel(hidden)]
    if sum(widths) > MOST_HIDDEN_UNITS:
        raise ValueError(
            f"hidden asks for {sum(widths):,} units, but the limit is {MOST_HIDDEN_UNITS:,} in all."
        )
    return widths


def as_layer_sizes(layer_sizes: Sequence[int]) -> list[int]:
    """Return the units in each layer, from inputs to outputs, of a network that is not too big."""
    if np.ndim(layer_sizes) != 1 or len(layer_sizes) < 2:
        raise ValueError(
            "layer_sizes should list the units in each layer, from inputs to outputs, such as "
            f"[400, 25, 10], but it is {layer_sizes!r}."
        )
    sizes = [as_count(size, "The number of units in a layer") for size in layer_sizes]
    weights = sum((before + 1) * after for before, after in pairwise(sizes))
    if weights > MOST_WEIGHTS:
        raise ValueError(
            f"Layers of {sizes} units have {weights:,} weights, but the limit is {MOST_WEIGHTS:,}."
        )
    return sizes

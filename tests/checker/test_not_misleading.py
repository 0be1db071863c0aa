"""A verdict says only what is known, in words that fit the fault."""

import pytest
from exercises.answers import STYLES, define, edited

from nncourse.exercises import check

ONE_EXAMPLE = """
def hidden_delta(delta, theta, z):
    return theta[:, 1:].T @ delta * nc.sigmoid_gradient(z)
def example_gradients(thetas, x, y):
    a1 = np.append(1, x)
    z2 = thetas[0] @ a1
    a2 = np.append(1, nc.sigmoid(z2))
    d3 = nc.sigmoid(thetas[1] @ a2) - y
    return [np.outer(hidden_delta(d3, thetas[1], z2), a1), np.outer(d3, a2)]
"""
LOOP = """
def backprop_loop(thetas, X, Y, lam):
    m, totals = len(X), [0 * theta for theta in thetas]
    for i in range(m):
        for Delta, share in zip(totals, example_gradients(thetas, X[i], Y[i])):
            Delta += share
    for Delta, theta in zip(totals, thetas):
        Delta[:, 1:] += lam * theta[:, 1:]
    return [Delta / m for Delta in totals]"""
INNER_LOOP = LOOP[LOOP.index("for Delta, share") : LOOP.index("\n    for Delta, theta")]
ONE_VS_ALL = """
from scipy.optimize import minimize
def one_vs_all(X, y, num_classes, lam):
    W = np.zeros((num_classes, X.shape[1] + 1))
    for k in range(num_classes):
        rest = (X, 1 * (y == k), lam)
        W[k] = minimize(nc.logistic_cost, W[k], rest, "CG", nc.logistic_gradient).x
    return W"""
HELPER = """
def squash(z):
    a = 1 / (1 + np.exp(-z))
    return a
def sigmoid_gradient(z):
    a = squash(z)
    return a * (1 - a)"""
FIRST_COLUMN = "def zero_first_column(A):\n    B = A.copy()\n    B[:, 0] = 0\n    return B"
SHARES = """
def row_shares(A):
    B = np.zeros(A.shape)
    for i, row in enumerate(A):
        B[i] = row / row.sum()
    return B"""
SUMS = """
def weighted_sums(X, W):
    def one(row, w):
        s = row @ w
        return s
    return np.array([[one(row, w) for w in W] for row in X])"""
ROW_MAXIMUM = """
def softmax(Z):
    P = []
    for row in Z:
        top = row[0]
        for z in row:
            top = max(top, z)
        P.append(np.exp(row - top) / np.exp(row - top).sum())
    return np.array(P)"""
RESHAPE = """
def reshape(vector, layer_sizes):
    thetas, pos = [], 0
    for a, b in zip(layer_sizes, layer_sizes[1:]):
        size = b * (a + 1)
        thetas.append(vector[pos:pos + size].reshape(b, a + 1, order="F"))
        pos += size
    return thetas"""
TOTALS = """
def row_totals(A):
    totals = np.zeros(len(A))
    for i in range(len(A)):
        total = 0
        for j in range(A.shape[1]):
            total += A[i, j]
        totals[i] = total
    return totals"""


def verdict_on(source, *changes):
    """The last function of a right answer, after these replacements."""
    name = source.rpartition("\ndef ")[2].removeprefix("def ").partition("(")[0]
    assert check(define(name, source))
    for old, new in changes:
        assert old in source
        source = source.replace(old, new)
    return check(define(name, source))


@pytest.mark.parametrize(
    ("source", "old", "new", "name", "line"),
    [
        (HELPER, "    return a\n", "", "helper-returns-none", "a = 1 / (1 + np.exp(-z))"),
        (ONE_VS_ALL, "W[k] = minimize(", "minimize(", "result-thrown-away", "minimize("),
        (
            ONE_VS_ALL,
            "rest = (X, 1 * (y == k),",
            "y = y == k; rest = (X, 1 * y,",
            "argument-overwritten",
            "y =",
        ),
        (
            ONE_EXAMPLE + LOOP,
            "Delta += share",
            "Delta = Delta + share",
            "loop-variable-assigned",
            "Delta =",
        ),
        (
            ONE_EXAMPLE + LOOP,
            INNER_LOOP,
            "totals += example_gradients(thetas, X[i], Y[i])",
            "lists-joined",
            "totals +=",
        ),
        (FIRST_COLUMN, "] = 0", "] == 0", "no-effect", "B[:, 0] == 0"),
        (SHARES, "np.zeros(A.shape)", "np.full(A.shape, 0)", "integer-array", "B = np.full"),
        (SHARES, "    return B", "        return B", "returns-in-loop", "return B"),
        (TOTALS, "total += A", "total =+ A", "replaces-the-total", "total =+"),
        (
            TOTALS,
            "for j in range(A.shape[1]):\n            total += A[i, j]",
            "r = A[i]\n        for i in range(len(r)):\n            total += r[i]",
            "loop-variable-assigned",
            "for i in range(len(r",
        ),
    ],
    ids=range(10),
)
def test_what_a_teacher_sees_at_a_glance_is_the_only_cause_given(source, old, new, name, line):
    verdict = verdict_on(source, (old, new))
    assert verdict.mistakes == (name,) and len(verdict.lines) == 1, verdict
    assert verdict.lines[0].startswith(line), verdict


def test_an_integer_array_is_not_skipped_for_a_second_fault():
    verdict = verdict_on(
        SHARES, ("np.zeros(", "np.full("), (".shape)", ".shape, 0)"), ("n B", "n -B")
    )
    assert verdict.lines == ("B = np.full(A.shape, 0)",), verdict


def test_an_argument_that_is_never_used_is_named():
    source = "def one_hot(y, num_classes):\n    k = num_classes\n    return np.eye(k)[y % k]"
    verdict = verdict_on(source, ("k = num_classes", "k = len(set(y))"))
    assert "never uses `num_classes`" in verdict.message, verdict
    assert verdict.lines == ("k = len(set(y))",), verdict


def test_harmless_leftovers_are_not_blamed():
    leftovers = (
        "    A.shape\n    np.sum(A)\n    for row in A:\n        row = row * 2\n        print(row)\n"
    )
    verdict = verdict_on(
        SHARES, ("    B = np", leftovers + "    B = np"), ("row.sum()", "row.max()")
    )
    assert (verdict.mistakes, verdict.lines) == ((), ("B[i] = row / row.max()",)), verdict


def test_a_helper_that_passes_its_check_is_not_blamed():
    verdict = verdict_on(ONE_EXAMPLE + LOOP, ("Y[i]", "Y[0]"))
    assert "first target" in verdict.message and "hidden_delta" not in verdict.message, verdict
    assert all("X[i], Y[0]" in line for line in verdict.lines), verdict


def test_an_error_inside_a_helper_that_passes_is_shown_at_its_call():
    verdict = verdict_on(ONE_EXAMPLE + LOOP, ("X[i], Y[i]", "Y[i], X[i]"))
    assert "Y[i], X[i]" in verdict.lines[0] and "thetas[0] @ a1" not in verdict.message, verdict


@pytest.mark.parametrize(
    ("source", "old", "new", "line"),
    [
        (SUMS, "        return s", "        s += s\n        return s", "s += s"),
        (ROW_MAXIMUM, "top = row[0]", "top = 0", "top = 0"),
        (RESHAPE, "pos:pos + size", "pos:size", "thetas.append(vector[pos:size]"),
    ],
    ids=range(3),
)
def test_only_the_faulty_line_is_shown(source, old, new, line):
    verdict = verdict_on(source, (old, new))
    assert len(verdict.lines) == 1 and verdict.lines[0].startswith(line), verdict


def test_a_total_that_is_never_reset_blames_no_line():
    verdict = verdict_on(
        TOTALS, ("        total = 0\n", ""), ("    for i", "    total = 0\n    for i")
    )
    assert (verdict.mistakes, verdict.lines) == (("not-reset",), ()), verdict


def test_no_line_is_blamed_where_two_would_do_as_well():
    source = "from math import comb\ndef count_features(n, degree):\n    terms = 1\n"
    source += (
        "    for d in range(1, degree + 1):\n        terms += comb(n + d - 1, d)\n    return terms"
    )
    verdict = verdict_on(source, ("terms = 1", "terms = 0"))
    assert verdict.lines == () and verdict.repair, verdict


def test_a_fault_is_found_beside_a_penalty_that_is_not_written_yet():
    verdict = verdict_on(ONE_EXAMPLE + LOOP, ("Y[i]", "Y[i - 1]"), ("lam * theta[:, 1:]", "0"))
    assert "Y[i - 1]" in verdict.lines[0] and "never uses `lam`" in verdict.message, verdict


@pytest.mark.parametrize(
    ("body", "repair"),
    [
        ("nc.sigmoid(z)(1 - nc.sigmoid(z))", "to `nc.sigmoid(z) * (1 - nc.sigmoid(z))`."),
        ("g(z) * (1 - g(z))", "change `g` to `nc.sigmoid` each time."),
    ],
)
def test_the_last_hint_is_one_that_a_teacher_would_give(body, repair):
    verdict = check(define("sigmoid_gradient", f"def sigmoid_gradient(z):\n    return {body}"))
    assert verdict.repair.endswith(repair) and "then" not in verdict.repair, verdict.repair


@pytest.mark.parametrize("short", ["A.shape[1] - 1", "1, A.shape[1]"])
def test_a_range_that_is_one_short_is_called_a_range(short):
    verdict = verdict_on(TOTALS, ("range(A.shape[1])", f"range({short})"))
    assert "Look at where the range starts and stops" in verdict.message, verdict


def test_a_missing_division_is_not_put_down_to_brackets():
    verdict = check(edited("matrices", "backprop", ("d2.T @ A1 / m", "d2.T @ A1")))
    assert verdict.mistakes == ("not-averaged",) and "brackets" not in verdict.message, verdict


def test_two_returns_get_no_remark_about_reducing_an_array():
    source = (
        "def error_slopes(w, b, x, y):\n    u = 2 * (w * x + b - y)\n    return u * x\n    return u"
    )
    verdict = check(define("error_slopes", source))
    assert verdict.mistakes == ("second-return",) and "np.max" not in verdict.message, verdict


@pytest.mark.parametrize("wrong", ["B = A[:, 1:].copy()", "B = A[:, 1:] + A"])
def test_the_primer_hears_nothing_of_a_bias(wrong):
    verdict = verdict_on(FIRST_COLUMN, ("B = A.copy()", wrong))
    assert not verdict and "bias" not in f"{verdict.message} {verdict.repair}", verdict


def test_sizes_are_called_hard_coded_only_if_they_are_written_out():
    source = STYLES["matrices"]["feedforward"].replace("nc.sigmoid(Z3)", "nc.sigmoid(Z3).squeeze()")
    verdict = check(define("feedforward", source))
    assert not verdict and "hard-coded-size" not in verdict.mistakes, verdict


def test_right_numbers_in_the_wrong_layout_are_called_that():
    source = "def weighted_sums(X, W):\n    Z = np.dot(W, np.transpose(X))\n    return Z.T"
    verdict = verdict_on(source, ("Z.T", "Z"))
    assert "wrong-layout" in verdict.mistakes and verdict.lines == (), verdict


def test_a_column_beside_a_flat_array_is_named():
    source = """
def hidden_delta(delta, theta, z):
    blame = theta[:, 1:].T @ delta.reshape(-1, 1)
    return blame.ravel() * nc.sigmoid_gradient(z)"""
    verdict = verdict_on(source, (".ravel()", ""))
    assert "`blame` is a column" in verdict.message and verdict.lines == (), verdict


SWEEP = """
def sweep(nodes):
    for node in nodes[::-1]:
        if not node.inputs:
            continue
        for source, rule in node.inputs:
            source.delta = source.delta + rule(node.delta)"""
UNBROADCAST = """
def unbroadcast(delta, shape):
    while delta.ndim > len(shape):
        delta = delta.sum(axis=0)
    for i, n in enumerate(shape):
        if n == 1:
            delta = delta.sum(axis=i, keepdims=True)
    return delta"""


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [(SWEEP, "continue", "break"), (UNBROADCAST, "while delta", "if delta")],
    ids=["break", "if"],
)
def test_a_wrong_keyword_is_found(source, old, new):
    verdict = verdict_on(source, (old, new))
    assert len(verdict.lines) == 1 and verdict.lines[0].startswith(new), verdict

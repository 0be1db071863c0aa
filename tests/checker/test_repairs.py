"""Of the edits that would make an answer pass, the verdict gives the one at the fault."""

import numpy as np
import pytest
from checker.test_locating import ONE_VS_ALL
from exercises.answers import STYLES, define, edited

from nncourse.checker.locate.edits.operations import products
from nncourse.checker.locate.edits.scope import Scope
from nncourse.exercises import check

BACKPROP, SLOPE = STYLES["matrices"]["backprop"], "nc.sigmoid_gradient(Z2)"
OWN_SLOPE = """
def g_prime(z):
    s = 1 / (1 + np.exp(-z))
    return s * (1 - s)
"""


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("backprop", ("m = len(X)", "m = X.shape[1]"), ("T2)[:, 1:]", "T2)[:, :-1]")),
        ("backprop", ("d3 = H - Y", "d3 = H + Y"), ("return G1, G2", "return G2, G1")),
        ("feedforward", (", X] @", ", np.cos(X)] @"), ("nc.sigmoid(Z3)", "nc.sigmoid(Z3).T")),
    ],
)
def test_two_faults_get_a_line_each(name, first, second):
    verdict = check(edited("matrices", name, first, second))
    assert verdict.repair, verdict
    for _, wrong in (first, second):
        assert any(wrong in line for line in verdict.lines), verdict


def test_a_step_too_many_is_blamed_before_the_line_that_could_undo_it():
    source = """
def predict(thetas, X):
    X = nc.with_bias(X)
    H = nc.feedforward(thetas, X)
    return H.argmax(axis=1)"""
    assert check(define("predict", source)).lines[0] == "X = nc.with_bias(X)"


@pytest.mark.parametrize(("shape", "offered"), [((5,), True), ((5, 1), True), ((5, 3), False)])
def test_no_outer_product_of_matrices_is_tried(shape, offered):
    """For a network of the digits' size, one would take gigabytes."""
    scope = Scope({}, {}, {"A": np.ones(shape), "d": np.ones(4)})
    assert any("outer" in option.code for option in products("A", "d", scope)) == offered


def test_a_cost_that_is_not_averaged_is_shown_its_sum():
    source = """
def cost(thetas, X, Y, lam):
    m, H = len(X), nc.feedforward(thetas, X)
    J = -np.sum(Y * np.log(H) + (1 - Y) * np.log(1 - H))
    return J + lam / (2 * m) * sum(np.sum(T[:, 1:] ** 2) for T in thetas)"""
    assert check(define("cost", source)).lines[0].startswith("J = ")


def test_a_right_delta_is_not_blamed_for_sums_that_are_not_averaged():
    source = """
def backprop(thetas, X, Y, lam):
    U, V = thetas
    x = nc.with_bias(X)
    h = nc.sigmoid(x @ U.T)
    e = nc.sigmoid(nc.with_bias(h) @ V.T) - Y
    dV = e.T @ nc.with_bias(h)
    dU = (e @ V[:, 1:] * h * (1 - h)).T @ x
    dU[:, 1:] += lam / len(X) * U[:, 1:]
    dV[:, 1:] += lam / len(X) * V[:, 1:]
    return [dU, dV]"""
    verdict = check(define("backprop", source))
    assert verdict.mistakes == ("not-averaged",)
    assert not any(line.startswith("e = ") for line in verdict.lines), verdict


def test_a_helper_that_is_right_is_not_bent_to_suit_its_caller():
    verdict = check(define("backprop", OWN_SLOPE + BACKPROP.replace(SLOPE, "g_prime(A2[:, 1:])")))
    assert verdict.lines == ("d2 = (d3 @ T2)[:, 1:] * g_prime(A2[:, 1:])",), verdict


def test_a_sigmoid_for_single_numbers_is_not_blamed_for_a_loop_that_suits_it():
    source = """
import math
def sigmoid(z):
    return 1 / (1 + math.exp(-z))
def logistic_gradient(theta, X, y, lam):
    A = nc.with_bias(X)
    errors = np.array([sigmoid(a @ theta) for a in A]) + y
    return (A.T @ errors + lam * np.r_[0, theta[1:]]) / len(X)"""
    verdict = check(define("logistic_gradient", source))
    assert verdict.mistakes == () and verdict.lines[0].startswith("errors ="), verdict


def test_a_line_that_calls_a_nested_function_can_be_repaired():
    source = """
def sigmoid_gradient(z):
    def g(x):
        return 1 / (1 + np.exp(-x))
    slope = g(z) * g(1 - z)
    return slope"""
    verdict = check(define("sigmoid_gradient", source))
    assert verdict.lines[0] == "slope = g(z) * g(1 - z)" and verdict.repair, verdict


def test_values_in_pandas_are_followed():
    source = """
import pandas as pd
def logistic_gradient(theta, X, y, lam):
    table = pd.DataFrame(nc.with_bias(X))
    h = 1 / (1 + np.exp(-table.dot(theta)))
    errors = np.cos(h) ** 3 + 7 * y
    return (table.T.dot(errors).to_numpy() + lam * np.r_[0, theta[1:]]) / len(X)"""
    verdict = check(define("logistic_gradient", source))
    assert verdict.lines[0].startswith("errors =") and "`h` are right" in verdict.message, verdict


def test_a_missing_copy_is_shown_with_the_line_that_writes():
    verdict = check(edited("matrices", "backprop", ("T1.copy(), T2.copy()", "T1, T2.copy()")))
    assert verdict.lines == ("R1, R2 = T1, T2.copy()",), verdict
    assert "`R1` is no copy, and line 12 writes into it" in verdict.message
    assert verdict.repair == "In your code, on line 11, change `T1` to `T1.copy()`."


def test_a_repair_holds_at_any_depth_where_it_can():
    verdict = check(edited("loops", "reshape", ("used += b * (a + 1)", "size = b * (a + 1)")))
    assert "used += " in verdict.repair, verdict.repair


def test_a_string_in_a_repair_reads_as_it_would_be_typed():
    assert "`'C'` to `'F'`" in check(edited("matrices", "unroll", ("'F'", "'C'"))).repair


def test_a_learners_own_nc_is_left_alone():
    source = """
nc = 2
def sigmoid_gradient(z):
    a = 1 / (1 + np.exp(-z))
    return a + a**nc"""
    assert check(define("sigmoid_gradient", source)).repair


def test_a_line_that_pops_a_list_can_be_repaired():
    wrong = "d3 = Y - outputs.pop()"
    verdict = check(edited("matrices", "backprop", ("d3 = H - Y", f"outputs = [H]\n    {wrong}")))
    assert verdict.lines[0] == wrong and verdict.repair, verdict


def test_outputs_paired_with_the_wrong_targets_are_not_called_right():
    wrong = "d3 = H - Y[np.argsort(X[:, 0])]"
    verdict = check(edited("matrices", "backprop", ("d3 = H - Y", wrong)))
    assert verdict.lines[0] == wrong and "`d3` are right" not in verdict.message, verdict


def test_a_default_that_fills_up_is_shown():
    source = """
def layers(thetas, A, store=[]):
    for theta in thetas:
        A = nc.sigmoid(nc.with_bias(A) @ theta.T)
        store.append(A)
    return store
def feedforward(thetas, X):
    hidden, output, *_ = layers(thetas, X)
    return output"""
    verdict = check(define("feedforward", source))
    assert verdict.lines[0] == "def layers(thetas, A, store=[]):", verdict
    assert verdict.mistakes == ("default-fills-up",)


def test_a_default_that_only_keeps_a_log_is_not_blamed():
    helper = "def noted(A, log=[]):\n    log.append(A)\n    return A\n"
    verdict = check(define("backprop", helper + BACKPROP.replace("H - Y", "noted(H) + Y")))
    assert verdict.lines == ("d3 = noted(H) + Y",), verdict


def test_a_setting_of_the_notebook_in_place_of_an_argument_is_named():
    source = STYLES["matrices"]["one_vs_all"].replace(", lam)\n", ", lmbda)\n")
    verdict = check(define("one_vs_all", "lmbda = 0.1" + source.replace("y == k", "y % 2 >= k")))
    assert verdict.message.startswith("Not yet. Your function reads `lmbda`"), verdict


def test_a_class_that_is_never_trained_is_named():
    verdict = check(define("one_vs_all", ONE_VS_ALL.replace("range(num_classes)", "range(max(y))")))
    assert verdict.mistakes == ("class-skipped",), verdict


def test_a_setting_that_is_not_passed_on_is_found_at_the_call():
    helper = STYLES["matrices"]["cost"].replace("cost(thetas, X, Y, lam)", "J(thetas, X, Y, lam=1)")
    source = helper + "\ndef cost(thetas, X, Y, lam):\n    return J(thetas, X, Y)"
    assert check(define("cost", source)).lines[0] == "return J(thetas, X, Y)"


def test_one_fault_is_not_given_the_two_names_that_happen_to_fit():
    verdict = check(edited("matrices", "backprop", ("    d3 =", "    m = len(T2)\n    d3 =")))
    assert (verdict.mistakes, verdict.lines[0]) == ((), "m = len(T2)"), verdict

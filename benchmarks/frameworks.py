"""The same network and cost in PyTorch, JAX and scikit-learn. Each stops at the target cost."""

from contextlib import suppress
from typing import Any

import jax
import numpy as np
import optax
import torch
from sklearn.neural_network import MLPClassifier

from benchmarks.ports import Problem, Thetas

MOST = 3000  # iterations


class Reached(Exception):
    pass


def with_torch(problem: Problem, dtype: Any, threads: int, history: int) -> Thetas:
    torch.set_num_threads(threads)
    X, Y = (torch.from_numpy(array.astype(dtype)) for array in (problem.X, problem.Y))
    biases = [torch.tensor(t[:, 0].astype(dtype), requires_grad=True) for t in problem.start]
    weights = [torch.tensor(t[:, 1:].astype(dtype), requires_grad=True) for t in problem.start]
    optimizer = torch.optim.LBFGS(
        biases + weights, max_iter=MOST, history_size=history, line_search_fn="strong_wolfe"
    )

    def closure() -> torch.Tensor:
        optimizer.zero_grad()
        Z = X
        for l, (W, b) in enumerate(zip(weights, biases, strict=True)):
            Z = torch.nn.functional.linear(Z.sigmoid() if l else Z, W, b)
        data = torch.nn.functional.binary_cross_entropy_with_logits(Z, Y, reduction="sum")
        J = (data + problem.lam / 2 * sum(W.square().sum() for W in weights)) / len(X)
        if J.item() <= problem.target:
            raise Reached
        J.backward()
        return J

    with suppress(Reached):
        optimizer.step(closure)
    return [np.c_[b.detach(), W.detach()] for W, b in zip(weights, biases, strict=True)]


@jax.jit
def compiled(layers: Any, X: Any, Y: Any, lam: float, target: float) -> Any:
    """The whole run as one compiled loop."""

    def cost(layers: Any) -> Any:
        Z = X
        for l, (W, b) in enumerate(layers):
            Z = (jax.nn.sigmoid(Z) if l else Z) @ W + b
        squares = sum((W**2).sum() for W, _ in layers)
        return (optax.sigmoid_binary_cross_entropy(Z, Y).sum() + lam / 2 * squares) / len(X)

    def step(carry: Any) -> Any:
        layers, state = carry
        J, slope = optax.value_and_grad_from_state(cost)(layers, state=state)
        change, state = solver.update(slope, state, layers, value=J, grad=slope, value_fn=cost)
        return optax.apply_updates(layers, change), state

    def unfinished(carry: Any) -> Any:
        get = optax.tree_utils.tree_get
        return (get(carry[1], "value") > target) & (get(carry[1], "count") < MOST)

    solver = optax.lbfgs()
    return jax.lax.while_loop(unfinished, step, (layers, solver.init(layers)))[0]


def with_jax(problem: Problem) -> Thetas:
    layers = [(np.float32(t[:, 1:].T), np.float32(t[:, 0])) for t in problem.start]
    data = (np.float32(problem.X), np.float32(problem.Y), problem.lam, problem.target)
    return [np.c_[b, W.T] for W, b in compiled(layers, *data)]


def with_sklearn(problem: Problem, dtype: Any) -> Thetas:
    """Given the matrix Y, MLPClassifier has sigmoid outputs and exactly the course's cost."""
    starts = iter(problem.start)

    class Classifier(MLPClassifier):
        def _init_coef(self, *_: Any) -> tuple[np.ndarray, np.ndarray]:
            theta = next(starts).astype(dtype)
            return theta[:, 1:].T, theta[:, 0]

        def _loss_grad_lbfgs(self, *arguments: Any) -> Any:
            J, gradient = super()._loss_grad_lbfgs(*arguments)
            if problem.target >= J:
                raise Reached
            return J, gradient

    hidden = [len(theta) for theta in problem.start[:-1]]
    model = Classifier(hidden, "logistic", solver="lbfgs", alpha=problem.lam, max_iter=MOST, tol=0)
    with suppress(Reached):
        model.fit(problem.X.astype(dtype), problem.Y)
    return [np.c_[b, W.T] for W, b in zip(model.coefs_, model.intercepts_, strict=True)]

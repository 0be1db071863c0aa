"""The problems, worked from their printed text and numbers, with none of the generator's code."""

import math
import re

import numpy as np
from bs4 import BeautifulSoup

from nncourse.problems import showing


def plain(html):
    return re.sub("<.*?>", "", html)


class Printed:
    """What a student has before them."""

    def __init__(self, problem):
        self.text = plain(showing.task(problem))
        self.asked = [plain(step.name) for step in problem.steps]
        self.arrays = {}
        for part in BeautifulSoup(showing.numbers(problem), "html.parser").select(
            "div > div > div"
        ):
            rows = [
                " ".join(cell.text for cell in row.select("td")).split("=")[-1]
                for row in part.select("tr")
            ] or [part.text.split("=")[-1]]
            entries = [re.findall(r"-?[\d.]+", row.replace("−", "-")) for row in rows]
            self.arrays[part.text.split(" =")[0]] = np.array(entries, float).tolist()
        self.squared = "squared error" in self.text
        self.neuron = (
            "relu" if "ReLU" in self.text else "tanh" if "tanh" in self.text else "sigmoid"
        )

    def number(self, name):
        return float(re.search(rf"{name} = (\d+(\.\d+)?)", self.text)[1])


class Student:
    """Passes every result, and each one on the way to it, through `keep`, which may round."""

    def __init__(self, printed, keep=lambda value: value):
        self.p, self.keep, self.found = printed, keep, {}

    def answers(self, topic):
        getattr(self, topic)()
        return [self.found[name] for name in self.p.asked]

    def write(self, name, value):
        self.found[name] = self.keep(value)
        return self.found[name]

    def dot(self, left, right):
        return sum(self.keep(a * b) for a, b in zip(left, right, strict=True))

    def g(self, z, neuron):
        sigmoid = 1 / (1 + self.keep(math.exp(-z)))
        return {"sigmoid": sigmoid, "tanh": math.tanh(z), "relu": max(z, 0)}[neuron]

    def loss(self, h, y):
        if self.p.squared:
            return sum(self.keep((a - t) ** 2) for a, t in zip(h, y, strict=True)) / 2
        return -sum(self.keep(math.log(a if t else 1 - a)) for a, t in zip(h, y, strict=True))

    def shapes(self):
        *sizes, m = map(int, re.findall(r"\d+", self.p.text))
        thetas = [np.ones((sizes[l + 1], sizes[l] + 1)) for l in range(3)]
        A = np.ones((m, sizes[0] + 1))
        for l, theta in enumerate(thetas, start=1):
            Z = A @ theta.T
            A = np.column_stack([np.ones(m), Z])
            for name, array in {f"Θ({l})": theta, f"Z({l + 1})": Z, f"A({l + 1})": A}.items():
                self.found[f"rows of {name}"], self.found[f"columns of {name}"] = array.shape
        self.found["weights"] = sum(theta.size for theta in thetas)
        self.found["penalized weights"] = sum(theta[:, 1:].size for theta in thetas)

    def forward(self, first=None, mark=""):
        a = {1: [1, *self.p.arrays["x"][0]]}
        layers = [(2, first or self.p.arrays["Θ(1)"], self.p.neuron)]
        for l, theta, neuron in [*layers, (3, self.p.arrays["Θ(2)"], "sigmoid")]:
            a[l] = [1]
            for j, row in enumerate(theta, start=1):
                z = self.write(f"z{j}({l}){mark}", self.dot(row, a[l - 1]))
                a[l].append(self.write(f"a{j}({l}){mark}", self.g(z, neuron)))
        return a

    def cost(self):
        rows = enumerate(zip(self.p.arrays["H"], self.p.arrays["Y"], strict=True), start=1)
        losses = [self.write(f"loss{i}", self.loss(h, y)) for i, (h, y) in rows]
        weights = {l: np.array(self.p.arrays[f"Θ({l})"])[:, 1:] for l in (1, 2)}
        squares = sum(self.write(f"S{l}", np.sum(W**2)) for l, W in weights.items())
        penalty = self.write("penalty", self.keep(self.p.number("λ") / (2 * 3)) * squares)
        self.write("J", self.write("data term", sum(losses) / 3) + penalty)

    def backprop(self):
        a, keep, delta = self.forward(), self.keep, {2: [], 3: []}
        for k, y in enumerate(self.p.arrays["y"][0], start=1):
            h = a[3][k]
            factor = keep(h * (1 - h)) if self.p.squared else 1
            delta[3].append(self.write(f"δ{k}(3)", (h - y) * factor))
        for j in (1, 2):
            own, column = a[2][j], [row[j] for row in self.p.arrays["Θ(2)"]]
            paths = self.dot(column, delta[3])
            ways = {"sigmoid": keep(paths * own) * (1 - own), "relu": paths * (own > 0)}
            ways["tanh"] = paths * (1 - keep(own**2))
            delta[2].append(self.write(f"δ{j}(2)", ways[self.p.neuron]))
        for l in (1, 2):
            for (i, j), weight in np.ndenumerate(self.p.arrays[f"Θ({l})"]):
                name, decay = f"Θ{i + 1}{j}({l})", self.p.number("λ") * weight * (j > 0)
                slope = self.write(f"∂J/∂{name}", keep(delta[l + 1][i] * a[l][j]) + decay)
                self.write(f"new {name}", weight - keep(self.p.number("α") * slope))

    def numerical(self):
        ((bias, w),), epsilon, J = self.p.arrays["Θ(1)"], self.p.number("ε"), {}
        for mark, nudged in {" above": w + epsilon, " below": w - epsilon}.items():
            h = self.forward([[bias, nudged]], mark)[3][1:]
            J[mark] = self.write(f"J{mark}", self.loss(h, self.p.arrays["y"][0]))
        self.write("slope", (J[" above"] - J[" below"]) / (2 * epsilon))

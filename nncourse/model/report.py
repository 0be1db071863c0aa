"""How well a network does on each class."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from typing import Any

from nncourse.support.inputs import Array


@dataclass(frozen=True)
class Report:
    """For each label in y, how many examples have it, and how many of those were labelled right."""

    examples: dict[Any, int]
    right: dict[Any, int]

    @classmethod
    def of(cls, y: Array, right: Array) -> Report:
        """Count the labels y (m,), and those of the examples that `right` (m,) marks."""
        examples, hits = Counter(y.tolist()), Counter(y[right].tolist())
        labels = sorted(examples, key=lambda label: (isinstance(label, str), label))
        return cls({k: examples[k] for k in labels}, {k: hits[k] for k in labels})

    @property
    def accuracy(self) -> float:
        """Return the share of all the examples that were labelled right."""
        return sum(self.right.values()) / sum(self.examples.values())

    @property
    def baseline(self) -> float:
        """Return the accuracy of always guessing the commonest label in y."""
        return max(self.examples.values()) / sum(self.examples.values())

    def __repr__(self) -> str:
        rows = [(str(label), self.right[label], m) for label, m in self.examples.items()]
        rows.append(("all", sum(self.right.values()), sum(self.examples.values())))
        width = max(len("class"), *(len(name) for name, _, _ in rows))
        commonest = max(self.examples, key=self.examples.__getitem__)
        return "\n".join(
            [
                f"{'class':{width}}  examples    right  accuracy",
                *(f"{name:{width}}{m:10,}{right:9,}{right / m:10.1%}" for name, right, m in rows),
                f"Always guessing the commonest, {commonest}, scores {self.baseline:.1%}.",
            ]
        )

"""What a learner can set. The live widget and the handout both build their controls from these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import ipywidgets

from nncourse.plots.picture import plain_number

LAMBDAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)


@dataclass(frozen=True)
class Control:
    label: str
    values: Sequence[Any]
    default: Any
    kind: Literal["slider", "steps", "menu"] = "slider"  # "steps" adds Back and Next buttons
    handout: Sequence[Any] | None = None  # fewer values, where all would make too many frames

    @property
    def handout_values(self) -> Sequence[Any]:
        return self.handout or self.values

    @staticmethod
    def text(value: Any) -> str:
        if isinstance(value, str):
            return value
        return f"{value:,}".replace("-", "−") if isinstance(value, int) else plain_number(value)

    def build(self) -> list[ipywidgets.Widget]:
        """The selector, followed by any buttons that move it."""
        # A menu is a row of buttons, because JupyterLab keeps a drop-down's arrow keys for itself.
        menu = self.kind == "menu"
        selector = (ipywidgets.ToggleButtons if menu else ipywidgets.SelectionSlider)(
            options=[(self.text(value), value) for value in self.values],
            value=self.default,
            description=self.label,
            tooltip=self.label,
            style={"description_width": "9.5em"} | ({"button_width": "auto"} if menu else {}),
            layout={"width": "auto" if menu else "352px", "min_width": "352px", "max_width": "98%"},
        )

        def button(name: str, step: int) -> ipywidgets.Button:
            def move(_: object) -> None:
                selector.index = min(max(selector.index + step, 0), len(self.values) - 1)

            made = ipywidgets.Button(description=name, layout={"width": "6em"})
            made.on_click(move)
            return made

        return (
            [selector, button("Back", -1), button("Next", 1)]
            if self.kind == "steps"
            else [selector]
        )


def lam_control(values: Sequence[float] = LAMBDAS, default: float = 1, **options: Any) -> Control:
    return Control("Penalty λ", values, default, **options)

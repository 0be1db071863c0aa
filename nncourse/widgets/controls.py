"""What a learner can set. The live widget and the handout both build their controls from these."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import ipywidgets

from nncourse.plots.picture import plain_number

LAMBDAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
# A slider's own number shows only during a drag, which the box beside it may not hear of.
# In the dark theme, a menu's chosen button would hardly differ from the others.
STYLE = """
.nn-control { max-width: 100%; align-items: center }
.nn-control .widget-slider { width: 280px }
.nn-control .widget-text { width: 68px }
.nn-control .widget-text input { text-align: center; padding: 0 }
.nn-control .widget-readout, .nn-control:has(.noUi-active) .widget-text { display: none }
.nn-control:has(.noUi-active) .widget-slider { width: 352px }
.nn-control:has(.noUi-active) .widget-readout {
  display: block; box-sizing: border-box; flex: none; min-width: 0; width: 68px; margin: 0 0 0 4px
}
.nn-control .widget-toggle-buttons { min-width: 352px }
.nn-control .widget-toggle-button.mod-active { outline: 2px solid #2196F3 }
"""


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

    def nearest(self, typed: str) -> Any:
        """The value that is nearest to what was typed, or None if that is no number."""
        if typed in (texts := [self.text(value) for value in self.values]):
            return self.values[texts.index(typed)]
        whole = all(isinstance(value, int) for value in self.values)
        try:
            number = float(typed.replace("−", "-").replace(",", "" if whole else "."))
            if math.isnan(number):
                return None
            number = min(max(number, min(self.values)), max(self.values))
        except (ValueError, TypeError):
            return None
        return min(self.values, key=lambda value: abs(value - number))

    def build(self, while_dragging: bool = True) -> list[ipywidgets.Widget]:
        """The selector, followed by the box and any buttons that move it."""
        common: dict[str, Any] = {
            "options": [(self.text(value), value) for value in self.values],
            "value": self.default,
            "description": self.label,
            "tooltip": self.label,
        }
        style = {"description_width": "9.5em"}
        if self.kind == "menu":
            # A row of buttons, because JupyterLab keeps a drop-down's arrow keys for itself.
            return [ipywidgets.ToggleButtons(**common, style=style | {"button_width": "auto"})]
        slider = ipywidgets.SelectionSlider(**common, style=style, continuous_update=while_dragging)

        # The slider's own number can be typed over, which moves nothing. This box stands in for it.
        box = ipywidgets.Text(self.text(self.default), continuous_update=False, tooltip=self.label)

        def follow_typing(_: object) -> None:
            if (value := self.nearest(box.value)) is not None:
                slider.value = value
            box.value = self.text(slider.value)

        box.observe(follow_typing, "value")
        slider.observe(lambda change: setattr(box, "value", self.text(change.new)), "value")

        def button(name: str, step: int) -> ipywidgets.Button:
            def move(_: object) -> None:
                slider.index = min(max(slider.index + step, 0), len(self.values) - 1)

            made = ipywidgets.Button(description=name, layout={"width": "6em"})
            made.on_click(move)
            return made

        if self.kind == "steps":
            return [slider, box, button("Back", -1), button("Next", 1)]
        return [slider, box]


def lam_control(values: Sequence[float] = LAMBDAS, default: float = 1, **options: Any) -> Control:
    return Control("Penalty λ", values, default, **options)

"""What a learner can set. The live widget and the handout both build their controls from these."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from typing import Any, Literal

import ipywidgets

from nncourse.plots.picture import plain_number
from nncourse.widgets.boxes import Note, number_box, typed_number

LAMBDAS = (0, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)
# A slider's own number shows only during a drag, which the box beside it may not hear of.
# In the dark theme, a menu's chosen button would hardly differ from the others.
STYLE = """
.nn-control { max-width: 100%; align-items: center; align-content: start; flex-wrap: wrap }
.nn-control .widget-slider { width: 280px }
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
    """One setting of a widget, with the values that it can take."""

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
        """Write one of a control's values, as the learner sees it."""
        if isinstance(value, str):
            return value
        return f"{value:,}".replace("-", "−") if isinstance(value, int) else plain_number(value)

    def choose(self, typed: str, present: Any) -> tuple[Any, str]:
        """Return the value to move to from `present`, and why, if it is not what was typed."""
        for value in self.values:
            if typed.strip() == self.text(value):
                return value, ""
        stays = f"{self.label} stays at {self.text(present)}."
        if isinstance(present, str):
            return present, f"The choices are {', '.join(self.values)}. {stays}"
        try:
            number = typed_number(typed)
        except ValueError as problem:
            return present, f"{problem} {stays}"
        low, high = min(self.values), max(self.values)
        within = min(max(number, low), high)
        nearest = min(self.values, key=lambda value: abs(value - within))
        if isclose(nearest, number):
            return nearest, ""
        reason = f"has no stop at {typed.strip():.20}"
        if number != within:
            reason = f"runs from {self.text(low)} to {self.text(high)}"
        return nearest, f"This slider {reason}, so it is at the nearest, {self.text(nearest)}."

    def build(self, while_dragging: bool = True) -> list[ipywidgets.Widget]:
        """Return the control's widgets. The first, a slider or a menu, holds its value."""
        common: dict[str, Any] = {
            "options": [(self.text(value), value) for value in self.values],
            "value": self.default,
            "description": self.label,
        }
        style = {"description_width": "9.5em"}
        if self.kind == "menu":
            # A row of buttons, because JupyterLab keeps a drop-down's arrow keys for itself.
            return [ipywidgets.ToggleButtons(**common, style=style | {"button_width": "auto"})]
        slider = ipywidgets.SelectionSlider(**common, style=style, continuous_update=while_dragging)

        # The slider's own number can be typed over, which moves nothing. This box stands in for it.
        box, note = number_box(self.label, self.text(self.default)), Note()

        def follow_typing(_: object) -> None:
            slider.value, reason = self.choose(box.value, slider.value)
            box.value = self.text(slider.value)
            note.say(reason)

        box.observe(follow_typing, "value")
        slider.observe(lambda change: setattr(box, "value", self.text(change.new)), "value")

        def button(name: str, step: int) -> ipywidgets.Button:
            def move(_: object) -> None:
                slider.index = min(max(slider.index + step, 0), len(self.values) - 1)

            made = ipywidgets.Button(description=name, layout={"width": "6em"})
            made.on_click(move)
            return made

        if self.kind == "steps":
            return [slider, box, button("Back", -1), button("Next", 1), note]
        return [slider, box, note]


def lam_control(values: Sequence[float] = LAMBDAS, default: float = 1, **options: Any) -> Control:
    """Return the slider for the penalty λ."""
    return Control("Penalty λ", values, default, **options)

"""The widget behind `practice`: a problem, and a field for each value that it asks for."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from html import escape

import ipywidgets
from IPython.display import display

from nncourse.plots.asleep import saved_picture
from nncourse.plots.diagrams import SUBSCRIPTS
from nncourse.plots.picture import SUPERSCRIPTS
from nncourse.problems import showing
from nncourse.problems.judging import Judgement, judge
from nncourse.problems.topics import problems

STYLE = """<style>
.nn-practice .widget-html-content { line-height: 1.45; min-width: 0; }
.nn-practice .widget-html-content p { margin: 0.4em 0; }
.nn-practice .widget-text label { font-size: 1.15em; }
.nn-practice button:focus { outline: 2px solid #0072B2; }
</style>"""
HOW = "Type each value, and press Tab or Enter to have it checked."
PICTURE_SCALE = 0.8  # which leaves room for the fields beside it
SHOW, HIDE = "Show the worked steps", "Hide the worked steps"


class Form:
    """One problem with its fields. It shows itself when it is the last line of a cell."""

    def __init__(self, topic: str, seed: int) -> None:
        __tracebackhide__ = True
        self.problem = problem = next(problems(topic, seed))
        self.call = f'practice("{topic}", seed={seed})'
        picture = showing.picture(problem, numbered=True)
        self._still = picture.still(picture.image())

        labels = [plain(step.name) for step in problem.steps]
        width = 1 + max(map(len, labels)) // 2  # in ems, of which a letter takes about half
        size, style = ipywidgets.Layout(width="auto"), {"description_width": f"{width + 1}em"}
        self.fields = [
            ipywidgets.Text(description=label, continuous_update=False, layout=size, style=style)
            for label in labels
        ]
        beside = ipywidgets.Layout(height="auto", margin="5px 0 2px 8px")
        self.remarks = [ipywidgets.HTML(layout=beside) for _ in problem.steps]
        self.summary, self.steps = ipywidgets.HTML(), ipywidgets.HTML()
        self.button = ipywidgets.Button(description=SHOW, layout={"width": "15em"})
        for field in self.fields:
            field.observe(self._check, "value")
        self.button.on_click(self._show_or_hide_steps)

        rows = ipywidgets.GridBox(
            [part for row in zip(self.fields, self.remarks, strict=True) for part in row],
            layout={"grid_template_columns": f"{width + 10}em minmax(0, 1fr)", "flex": "1 1 32em"},
        )
        given = ipywidgets.HTML(
            self._image() + showing.numbers(problem), layout={"flex": "0 1 31em"}
        )
        wrapping = {"flex_flow": "row wrap", "align_items": "flex-start"}
        both = ipywidgets.Box([given, rows], layout=wrapping)
        heading = ipywidgets.HTML(f"{STYLE}{self._heading()}<p>{HOW}</p>")
        self.widget = ipywidgets.VBox([heading, both, self.summary, self.button, self.steps])
        self.widget.add_class("nn-practice")

    def _heading(self) -> str:
        return f"<p><b>{self.problem.title}.</b> {showing.task(self.problem)}</p>"

    def _image(self) -> str:
        data, metadata = self._still
        about = metadata["image/png"]
        return (
            f'<img src="data:image/png;base64,{data["image/png"]}" alt="{escape(about["alt"])}" '
            f'width="{round(PICTURE_SCALE * about["width"])}" style="max-width: 100%">'
        )

    def _judgements(self) -> list[Judgement]:
        return judge(self.problem.steps, self.problem.places, [f.value for f in self.fields])

    def _check(self, _: object) -> None:
        """Judge every value again, since a later one depends on those before it."""
        judgements = self._judgements()
        for remark, judgement in zip(self.remarks, judgements, strict=True):
            remark.value = in_words(judgement, self.problem.places)
        self.summary.value = (
            f"<p>{tally(judgements)} For new numbers, run the cell again. For these again, run "
            f"<code>{self.call}</code>.</p>"
        )

    def _show_or_hide_steps(self, _: object) -> None:
        if self.button.description == HIDE:
            self.steps.value, self.button.description = "", SHOW
        elif all(j.status in ("blank", "unreadable") for j in self._judgements()):
            self.steps.value = "<p>Try at least one value first. A wrong one will do.</p>"
        else:
            self.steps.value, self.button.description = showing.worked(self.problem), HIDE

    def as_page(self) -> dict[str, str]:
        """Return the output for a stored lesson or a handout, where nothing can be typed."""
        problem = self.problem
        html = (
            '<div style="break-inside: avoid">'
            f"{self._heading()}{self._image()}{showing.numbers(problem)}"
            f"<p>Find: {', '.join(step.name for step in problem.steps)}.</p></div>"
            f"<div><p>To have your values checked, run <code>{self.call}</code> in a notebook.</p>"
            f"<details><summary>Answer</summary>{showing.worked(problem)}</details></div>"
        )
        return {"text/html": html, "text/plain": self.call}

    def _ipython_display_(self) -> None:
        display(saved_picture(*self._still), raw=True)
        display(self.widget)


def plain(name: str) -> str:
    """Return a step's name without HTML, which a field's label cannot hold."""
    name = re.sub("<sub>(.*?)</sub>", lambda found: found[1].translate(SUBSCRIPTS), name)
    return re.sub(
        r"<sup>\((.)\)</sup>", lambda found: f"⁽{found[1].translate(SUPERSCRIPTS)}⁾", name
    )


def in_words(judgement: Judgement, places: int) -> str:
    """Return the HTML that stands beside a typed value."""
    match judgement.status:
        case "blank":
            return ""
        case "unreadable":
            example = "−0.25 or −0,25" if places else "12"
            return f"? Type just one number, such as {example}. Work out any sum first."
        case "right":
            return "✓ Right."
        case "rough":
            return f"≈ Right as far as it goes. Keep {places} decimals."
        case "follows":
            return f"↳ Follows from your {' and '.join(step.name for step in judgement.after)}."
    slips = dict.fromkeys(f"{s.explanation} <code>{s.name}</code>" for s in judgement.slips)
    return "<b>✗ Not yet.</b> " + (" <b>Or else:</b> ".join(slips) or "Work this step again.")


def tally(judgements: Sequence[Judgement]) -> str:
    """Return a sentence of HTML that counts the values of each status."""
    count = Counter(judgement.status for judgement in judgements)
    if count["right"] == len(judgements):
        return f"<b>All {len(judgements)} are right.</b>"
    parts = {
        "right": count["right"],
        "to correct": count["wrong"],
        "following from an earlier slip": count["follows"],
        "with too few decimals": count["rough"],
        "still to do": count["blank"] + count["unreadable"],
    }
    return f"<b>{', '.join(f'{n} {words}' for words, n in parts.items() if n)}.</b>"

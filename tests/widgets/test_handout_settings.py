"""A handout holds every setting that its text suggests."""

import base64
import io
import json
import re

import numpy as np
import pytest
from PIL import Image

from nncourse import widgets
from nncourse.course.handouts.frames import record_widget
from nncourse.support.paths import NOTEBOOKS

# What each lesson asks for, move by move from the widget's start.
WALKS = {
    "broadcasting": [{"b": "(4,)"}, {"b": "(4, 1)"}, {"a": "(4, 1)", "b": "(3,)"}, {"b": "(4,)"}],
    "neuron": [
        {"bias": -1},
        {"bias": 1, "w1": -2, "w2": -2},
        {"w2": 0},
        {"kind": "sigmoid"},
        {"kind": "stochastic binary", "bias": -3, "w1": 2, "w2": 2},
    ],
    "templates": [{"seen": 1}, {"seen": 4000}],
    "features": [{"n": 400, "degree": 3}],
    "one_vs_all": [{"lam": lam} for lam in (0.01, 1000, 0.1, 3)],
    "forward_pass": [{"digit": digit, "rank": rank} for digit in range(10) for rank in (1, 100)],
    "cost_slice": [{"lam": lam} for lam in (1, 10, 0)],
    "backprop_stepper": [{"step": step} for step in range(1, 16)],
    "epsilon": [{"epsilon": e} for e in (2, 3, 1e-4, 1e-5, 1e-14)],
    "bug_hunt": [{"lam": 0}, {"bug": "none"}, {"lam": 1}],
    "init_epsilon": [{"init_epsilon": e} for e in (0, 1e-6, 3, 10, 0.12)],
    "training_lab": [
        {"lam": 0},
        {"lam": 100},
        {"units": 100},
        {"lam": 1, "units": 2},
        {"units": 100},
        {"units": 1},
        {"units": 25, "examples": 100},
        {"examples": 4000, "layers": 2},
        {"layers": 3},
    ],
    "playground": [
        {"lam": 1},
        {"lam": 10},
        {"layers": 1, "lam": 0.1, "units": 2},
        {"units": 3},
        {"activation": "linear", "lam": 0, "units": 8},
        {"layers": 3},
        {"shape": "spirals", "noise": 0.1, "lam": 0.1, "activation": "tanh", "layers": 2},
    ],
    "distortions": [{"strength": 1}, {"strength": 3}],
    "computation_graph": [{"w": 2, "step": step} for step in range(1, 14)],
    "filter_editor": [{"digit": 4, "start": name} for name in ("upright", "level", "edge")],
}
WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "ten": "10"}
# How the prose names a setting of each control. # stands for a number, or two joined by "or".
PHRASES = {
    "lam": ["λ (?:=|to|of) #"],
    "units": ["# (?:hidden )?units?"],
    "layers": ["# hidden layers?"],
    "examples": ["# training examples"],
    "noise": ["noise (?:= |to |of )?#"],
    "bias": ["bias to #"],
    "w1": ["w_1 to #", "weights to #"],
    "w2": ["w_2 to #", "weights to #"],
    "w": ["at w = #"],
    "degree": ["degree #"],
    "strength": ["strength #", "at #"],
    "epsilon": ["ε = #", r"(1e-\d+)"],
    "init_epsilon": ["ε = #", r"(1e-\d+)", "at #"],
}


def suggested(text, control):
    text = re.sub(r"10\^\{(-\d+)\}", r"1e\1", text.lower().replace("−", "-"))
    text = re.sub(r"[$*]|\{,\}", "", text).replace(r"\lambda", "λ").replace(r"\epsilon", "ε")
    text = re.sub(r"\w+", lambda word: WORDS.get(word[0], word[0]), text)
    number = r"(-?\d+(?:\.\d+|e-\d+)?)"
    for phrase in PHRASES.get(control, []):
        for match in re.finditer(r"\b" + phrase.replace("#", f"{number}(?: or {number})?"), text):
            yield from (float(value) for value in match.groups() if value)


def texts_after(name):
    """What follows each use of the widget, as far as the next heading or code."""
    for path in NOTEBOOKS.glob("*.ipynb"):
        cells = json.loads(path.read_text(encoding="utf-8"))["cells"]
        marked = [("\n#" if c["cell_type"] == "code" else "") for c in cells]
        for i, cell in enumerate(cells):
            if marked[i] and f"widgets.{name}(" in "".join(cell["source"]):
                rest = (m + "\n" + "".join(c["source"]) for m, c in zip(marked, cells, strict=True))
                yield "".join(list(rest)[i + 1 :]).partition("\n#")[0]


@pytest.mark.parametrize("name", WALKS)
def test_each_suggested_setting_is_in_the_handout(make, name):
    live = make(name)
    live.close()
    live.wait()
    held = live.handout_settings()
    settings = {key: control.default for key, control in live.controls.items()}
    for move in WALKS[name]:
        settings |= move
        assert settings in held
    for text in texts_after(name):
        for key in live.controls:
            assert set(suggested(text, key)) <= {s[key] for s in held}, key


def test_every_widget_with_controls_has_a_walk():
    assert set(widgets.__all__) - set(WALKS) == {"drawing_pad", "pad_with_maps"}


def test_settings_are_found_in_prose():
    text = r"At $\lambda = 0.01$, try **two or three hidden layers** of 50 units, and $10^{-6}$."
    found = [list(suggested(text, key)) for key in ("lam", "layers", "units", "epsilon")]
    assert found == [[0.01], [2, 3], [50], [1e-6]]
    assert any(0 in suggested(text, "lam") for text in texts_after("training_lab"))


def test_a_recorded_frame_is_the_picture_and_caption_of_its_settings():
    live = widgets.bug_hunt()
    record = record_widget(live)
    assert len(record["frames"]) == len(live.handout_settings()) and len(record["strips"]) == 2
    assert len(record["images"]) < 2 * len(record["frames"]), "strips that repeat are stored once"
    assert sum(strip["width"] for strip in record["strips"]) == pytest.approx(720)
    for index in (record["start"], -1):
        frame = record["frames"][index]
        for (name, selector), control, at in zip(
            live.selectors.items(), record["controls"], frame["at"], strict=True
        ):
            selector.label = control["texts"][at]
            assert index == -1 or selector.value == live.controls[name].default
        live.refresh()
        live.wait()
        files = [base64.b64decode(record["images"][i].partition(",")[2]) for i in frame["images"]]
        joined = np.hstack([Image.open(io.BytesIO(file)) for file in files])
        assert abs(joined - np.asarray(live.picture.image(), float)).mean() < 2
        assert frame["caption"] in live.caption.value

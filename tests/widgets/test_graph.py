import re

import pytest
from widgets.sweeps import assert_fits_a_phone, caption

from nncourse import widgets


@pytest.fixture(scope="module")
def live():
    made = widgets.computation_graph()
    yield made
    made.close()


def numbers(text):
    return [float(n) for n in re.findall(r"-?\d+(?:\.\d+)?", text.replace("−", "-"))]


@pytest.mark.parametrize("w", [-1, 0, 1.5, 2])
def test_every_step_agrees_with_calculus(live, w):
    e = 5 * w - 7
    values = {"w": w, "p": 5 * w, "e": e, "s": e**2, "q": w**2, "J": e**2 + w**2}
    deltas = {"w": 10 * e + 2 * w, "p": 2 * e, "e": 2 * e, "s": 1, "q": 1, "J": 1}
    for step, name in enumerate(values, start=1):
        text = caption(live, w=w, step=step)
        assert text.startswith(f"Forward: {name} =") and numbers(text)[-1] == values[name]

    received = {name: [] for name in values}
    for step, name in enumerate(reversed(values), start=8):
        opening, *sendings = caption(live, w=w, step=step).split("It sends ")
        assert f"δ of {name} is complete" in opening and numbers(opening)[0] == deltas[name]
        for sending in sendings:
            delta, slope, share, total = numbers(sending)
            received[sending[0]].append(share)
            assert (delta, delta * slope, total) == (deltas[name], share, sum(received[sending[0]]))
    assert numbers(opening)[-1] == deltas["w"] and received["w"] == [w, w, 10 * e]
    shown = {t.get_text()[0]: numbers(t.get_text())[-2:] for t in live.picture.axes[0].texts}
    assert shown == {name: [values[name], deltas[name]] for name in values}


def test_it_fits_a_phone(live):
    assert "The sweep begins" in caption(live, step=7)
    assert_fits_a_phone(live.picture)

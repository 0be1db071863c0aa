"""The stock handouts are built once, here, for all the tests that need them."""

import io
import re
import subprocess
from urllib.parse import unquote, urldefrag

import numpy as np
import pandas as pd
import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import chromium, engines
from browser.jupyterlab import COMMAND
from bs4 import BeautifulSoup
from nbformat.v4 import new_markdown_cell
from PIL import Image
from playwright.sync_api import expect
from scipy.ndimage import find_objects, label

from nncourse.course import notebooks
from nncourse.course.handouts import cells
from nncourse.course.handouts.pages import Page
from nncourse.course.handouts.prose import Typesetter

pytestmark = pytest.mark.slow
PAGES = ["index.html", *(f"{path.stem}.html" for path in notebooks.lessons())]
PRINTED_WIDTH = 635  # pixels between the margins of A4
every_page = pytest.mark.parametrize("name", PAGES)


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("handouts")
    subprocess.run([COMMAND, "handouts", "--solutions"], cwd=scratch, check=True)
    return scratch / "handouts-key"


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")


def too_wide(page, selector):
    script = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    return page.locator(selector).evaluate_all(script)


def test_there_is_one_small_file_for_each_lesson(folder):
    assert sorted(path.name for path in folder.iterdir()) == sorted(PAGES)
    assert [name for name in PAGES if (folder / name).stat().st_size >= 5_000_000] == []


def pictures(widget):
    script = "all => Promise.all(all.map(image => image.decode().then(() => image.src)))"
    return widget.locator("img:visible").evaluate_all(script)


def use_every_control(page):
    for widget in page.locator(".widget").all():
        for control in widget.locator("input, select").all():
            before, place = pictures(widget), int(control.input_value())
            control.press("ArrowLeft" if place else "ArrowRight")
            assert pictures(widget) != before, control.get_attribute("aria-label")
            control.press("ArrowRight" if place else "ArrowLeft")
            assert pictures(widget) == before
        for button in reversed(widget.locator("button").all()):  # Back needs a step behind it
            before = pictures(widget)
            button.click()
            assert pictures(widget) != before
        if not widget.locator("input, select").count():
            expect(widget).to_contain_text("nncourse lab")


@every_page
def test_a_page_works_offline_on_a_phone(browser, folder, name):
    address, requests, errors = (folder / name).as_uri(), [], []
    with chromium.new_page(browser, 390, 844, offline=True) as page:
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: errors.append(message.text))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(address)
        unfold(page)
        use_every_control(page)
        assert [url for url in requests if not url.startswith("data:")] == [address]
        assert errors == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390

        loaded = "all => all.every(image => image.alt.trim() && image.naturalWidth)"
        assert page.locator("img").evaluate_all(loaded)
        if page.locator("math").count():
            fonts = "[...document.fonts].filter(f => f.status === 'loaded').map(f => f.family)"
            assert "Handout Math" in str(page.evaluate(fonts))
        found = Axe().run(page).response["violations"]
        assert [each for each in found if each["impact"] in ("serious", "critical")] == []

        text = page.locator("body").inner_text()
        assert not re.findall(r"(?i)VBox\(|Live\(|not attempted|it/s|%\||In \[\d*\]:", text)
        page.evaluate("document.querySelectorAll('pre, code').forEach(code => code.remove())")
        assert not re.findall(r".*(?:\$|\\[A-Za-z]|\*\*|`).*", page.locator("body").inner_text())


def test_no_link_is_broken(browser, folder):
    links, targets = set(), set()
    with chromium.new_page(browser) as page:
        for name in PAGES:
            page.goto((folder / name).as_uri())
            links |= set(page.locator("a[href]").evaluate_all("all => all.map(a => a.href)"))
            anchors = page.locator("[id]").evaluate_all("all => all.map(tag => tag.id)")
            targets |= {(page.url, anchor) for anchor in ["", *anchors]}
    local = {tuple(urldefrag(link)) for link in links if link.startswith("file:")}
    assert {(url, unquote(anchor)) for url, anchor in local} - targets == set()
    assert len({url for url, _ in local}) == len(PAGES)


@pytest.mark.parametrize("name", PAGES[1:])
def test_on_paper_nothing_is_clipped_or_dead(browser, folder, name):
    with chromium.new_page(browser, PRINTED_WIDTH) as page:
        page.emulate_media(media="print")
        page.goto((folder / name).as_uri())
        assert page.locator(":is(input, select, button, .turn):visible").count() == 0
        assert page.locator("details > :last-child").evaluate_all(
            "all => all.every(answer => answer.checkVisibility())"
        )
        assert too_wide(page, "pre, .formula, .table, .nn-caption") == []


def test_without_javascript_a_widget_shows_its_default_frame(browser, folder):
    shown = []
    for scripts in (True, False):
        with chromium.new_page(browser, java_script_enabled=scripts) as page:
            page.goto((folder / "08_training.html").as_uri())
            strips = [
                widget.locator("img:visible").all() for widget in page.locator(".widget").all()
            ]
            shown.append([[strip.get_attribute("src") for strip in each] for each in strips])
            assert bool(page.locator(".widget input:visible").count()) == scripts
    assert len(shown[0]) == 3
    assert all(shown[0])
    assert shown[0] == shown[1]


def test_the_training_lab_is_a_grid_of_penalty_and_size(browser, folder):
    with chromium.new_page(browser) as page:
        page.goto((folder / "08_training.html").as_uri())
        lab = page.locator(".widget", has_text="Training examples")
        accuracy = {}
        for lam, units in [("Home", "Home"), ("Home", "End"), ("End", "End")]:
            lab.get_by_label("Penalty λ").press(lam)
            lab.get_by_label("Hidden units").press(units)
            accuracy[lam, units] = float(lab.locator(".nn-caption b").first.inner_text()[:-1])
    assert accuracy["Home", "End"] > max(accuracy["Home", "Home"], accuracy["End", "End"])


# What is wrong with a page on a phone. It runs in every engine.
FAULTS = """{
    const all = (selector, within = document) => [...within.querySelectorAll(selector)];
    const box = (element) => element.getBoundingClientRect();
    const frame = () => new Promise(requestAnimationFrame);
    all("details").forEach((details) => (details.open = true));
    await frame(); await document.fonts.ready; await frame(); await frame(); await frame();
    const faults = [], width = document.documentElement.clientWidth;
    if (document.documentElement.scrollWidth > width) faults.push("the page scrolls sideways");
    for (const formula of all(".formula")) {
        const cut = formula.scrollWidth > formula.clientWidth + 1;
        const parts = all("math *", formula).map(box);
        const out = parts.some(({ left, right }) => left < 0 || right > width);
        if (cut || out) faults.push(`cut: ${formula.textContent}`);
    }
    for (const strip of all(".strips img").filter((strip) => box(strip).width)) {
        const size = strip.dataset.text * box(strip).width / parseFloat(strip.style.width);
        if (size && size < 11) faults.push(`${size.toFixed(1)} px: ${strip.alt}`);
    }
    for (const widget of all(".working")) {
        const state = () => all("img", widget).map((strip) => strip.src).join();
        const before = state(), input = widget.querySelector("input, select");
        input.value = Number(input.value) ? input.value - 1 : 1;
        input.dispatchEvent(new Event("input"));
        if (state() === before) faults.push(`dead: ${input.ariaLabel}`);
        while (!all("img", widget).every((strip) => strip.complete)) await frame();
        if (!all("img", widget).every((strip) => strip.naturalWidth)) faults.push("no picture");
        widget.querySelector(".nn-caption").scrollIntoView({block: "end"});
        const { top, bottom } = box(widget.querySelector(".controls"));
        if (top < -1 || bottom - top > innerHeight / 3) faults.push(`lost: ${input.ariaLabel}`);
    }
    return faults;
}"""


@pytest.fixture(params=["browser", "firefox", "webkit"])
def phone(request):
    driver = request.getfixturevalue(request.param)
    if request.param == "browser":
        with chromium.new_page(driver, 390, 844) as page:
            yield engines.Tab(page)
    else:
        yield engines.Frame(driver, 390, 844)


def test_every_engine_fits_every_page_to_a_phone(phone, folder):
    faults = {}
    for name in PAGES:
        phone.open(folder / name)
        faults[name] = phone.evaluate(FAULTS)
    assert faults == {name: [] for name in PAGES}


def test_every_engine_puts_marks_where_they_belong(phone, tmp_path):
    em, formulas = 60, [r"\bar\Theta", r"\hat x", r"\vec x", "g'", "gl", r"\cancel{x}", "x"]
    lines = (f'<p style="font-size: {em}px; margin: 0">${latex}$</p>' for latex in formulas)
    phone.open(page_of("\n".join(lines), tmp_path))
    spans = phone.evaluate("""{
        await document.fonts.load("1em 'Handout Math'");
        await new Promise(requestAnimationFrame); await new Promise(requestAnimationFrame);
        const lines = [...document.querySelectorAll("article p")];
        const boxes = lines.map((line) => line.getBoundingClientRect());
        return boxes.map((box) => [Math.ceil(box.top), Math.floor(box.bottom)]);
    }""")
    screen = np.array(Image.open(io.BytesIO(phone.screenshot())).convert("L"))[:, :300] < 160
    *accented, prime, tall, struck, plain = (screen[top:bottom] for top, bottom in spans)
    for ink in accented:
        mark, letter = (ink[rows] for (rows,) in find_objects(label(ink.any(axis=1))[0]))
        gap = np.diff(np.flatnonzero(ink.any(axis=1))).max()
        middles = [np.flatnonzero(part.any(axis=0))[[0, -1]].mean() for part in (mark, letter)]
        assert gap < 0.25 * em
        assert abs(middles[0] - middles[1]) < 0.12 * em
    heights = [np.ptp(np.flatnonzero(ink.any(axis=1))) for ink in (prime, tall)]
    assert abs(heights[0] - heights[1]) < 0.1 * em
    assert struck.sum() > plain.sum() + em / 4


def test_dark_mode_follows_the_device_and_stays_legible(browser, folder):
    paper = "getComputedStyle(document.body).backgroundColor"
    with chromium.new_page(browser, color_scheme="dark") as page:
        page.goto((folder / "06_backpropagation.html").as_uri())
        unfold(page)
        assert max(map(int, re.findall(r"\d+", page.evaluate(paper)))) < 50
        assert Axe().run(page, options={"runOnly": ["color-contrast"]}).response["violations"] == []
        page.emulate_media(media="print")
        assert page.evaluate(paper) == "rgb(255, 255, 255)"


def page_of(markdown, folder):
    body = cells.render(new_markdown_cell(markdown), Typesetter(folder))
    page = Page("a.html", "A page", "", False, body, cells=[], printed={}, remarks=[])
    (folder / page.name).write_text(page.html([page]), "utf-8")
    return folder / page.name


def test_an_authors_own_colours_stay_legible_in_dark_mode(browser, tmp_path):
    table = pd.DataFrame([[1, 2]]).style.highlight_max(axis=1).to_html()
    boxes = [
        '<div style="background: #eef">Pale <a href="#">link</a> <code>code</code></div>',
        '<div style="background-color: rgba(255, 255, 0, 0.2)">See-through</div>',
        'In <span style="color: navy">navy</span> and <font color="black">black</font>.',
        '<table><tr><td bgcolor="#ffd">Marked</td></tr></table>',
    ]
    with chromium.new_page(browser, color_scheme="dark") as page:
        for markdown in ("\n\n".join(boxes), table):
            page.goto(page_of(markdown, tmp_path).as_uri())
            found = Axe().run(page, options={"runOnly": ["color-contrast"]}).response
            assert found["violations"] == []


@pytest.mark.parametrize("size", [(667, 375), (844, 390)])
def test_on_a_phone_held_sideways_the_controls_are_beside_the_picture(browser, folder, size):
    with chromium.new_page(browser, *size) as page:
        page.goto((folder / "08_training.html").as_uri())
        for widget in page.locator(".widget").all():
            widget.locator(".strips").first.evaluate("part => part.scrollIntoView()")
            controls, picture = (
                widget.locator(part).first.bounding_box() for part in (".controls", ".strips")
            )
            assert controls["x"] + controls["width"] <= picture["x"]
            assert -1 <= controls["y"] <= size[1] - controls["height"]


def sheets(browser, path):
    with chromium.new_page(browser) as page:
        page.goto(path.as_uri())
        pdf = page.pdf(format="A4")
    text = subprocess.run(
        ["pdftotext", "-layout", "-", "-"], input=pdf, capture_output=True, check=True
    )
    return text.stdout.decode().split("\f")[:-1]


def test_paper_has_every_step_and_each_sheet_of_a_key_says_so(browser, folder):
    path = folder / "06_backpropagation.html"
    printed = sheets(browser, path)
    assert all(sheet.lstrip().startswith("Answer key") for sheet in printed)
    steps = BeautifulSoup(path.read_text("utf-8"), "html.parser").select(".every-step li")
    assert len(steps) == 15
    text = "".join("".join(printed).split())
    assert [step.b.text for step in steps if "".join(step.b.text.split()) not in text] == []
    assert "PressNext" not in text


def test_paper_has_the_answers_to_questions_on_a_last_sheet(browser, tmp_path, write_notebook):
    fold = "<details><summary>Answer</summary>\n\n{}\n\n</details>"
    questions = ["## Questions", "**1.** Why?", fold.format("Because."), "**2.** How?"]
    cell = new_markdown_cell("\n\n".join([*questions, fold.format("Slowly.")]))
    write_notebook(tmp_path / "a.ipynb", cell)
    subprocess.run([COMMAND, "handouts", "a.ipynb"], cwd=tmp_path, check=True)
    first, last = (" ".join(text.split()) for text in sheets(browser, tmp_path / "handouts/a.html"))
    assert "1. Why? 2. How?" in first and "Because" not in first and "Slowly" not in first
    assert "1. Why? Because. 2. How? Slowly." in last


def test_paper_has_every_number_of_a_wide_table_whole(browser, tmp_path):
    numbers = np.arange(60).reshape(2, 30) * 1234.5 + 1_000_000
    table = pd.DataFrame(numbers).to_html(float_format="{:.1f}".format)
    printed = re.findall(r"\d+\.\d\b", "".join(sheets(browser, page_of(table, tmp_path))))
    assert sorted(n for n in map(float, printed) if n > 3) == list(numbers.flat)

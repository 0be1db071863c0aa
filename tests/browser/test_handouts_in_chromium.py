import re
import subprocess
from urllib.parse import unquote, urldefrag

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import chromium
from browser.jupyterlab import COMMAND
from playwright.sync_api import expect

from nncourse.course import notebooks

pytestmark = pytest.mark.slow
PAGES = ["index.html", *(f"{path.stem}.html" for path in notebooks.lessons())]
PRINTED_WIDTH = 635  # pixels between the margins of A4
every_page = pytest.mark.parametrize("name", PAGES)


@pytest.fixture(scope="module")
def folder(browser, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("handouts")
    subprocess.run([COMMAND, "handouts", "--solutions"], cwd=scratch, check=True)
    return scratch / "handouts"


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach(d => d.open = true)")


def too_wide(page, selector):
    script = "all => all.filter(e => e.scrollWidth > e.clientWidth + 1).map(e => e.textContent)"
    return page.locator(selector).evaluate_all(script)


def test_there_is_one_small_file_for_each_lesson(folder):
    assert sorted(path.name for path in folder.iterdir()) == sorted(PAGES)
    assert [name for name in PAGES if (folder / name).stat().st_size >= 5_000_000] == []


def use_every_control(page):
    for widget in page.locator(".widget").all():
        image = widget.locator("img")
        for control in widget.locator("input, select").all():
            before, place = image.get_attribute("src"), int(control.input_value())
            control.press("ArrowLeft" if place else "ArrowRight")
            assert image.get_attribute("src") != before, control.get_attribute("aria-label")
            image.evaluate("image => image.decode()")
            control.press("ArrowRight" if place else "ArrowLeft")
            assert image.get_attribute("src") == before
        for button in widget.locator("button").all():
            before = image.get_attribute("src")
            button.click()
            assert image.get_attribute("src") != before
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
            images = page.locator(".widget img:visible").all()
            shown.append([image.get_attribute("src") for image in images])
            assert bool(page.locator(".widget input:visible").count()) == scripts
    assert len(shown[0]) == 3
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

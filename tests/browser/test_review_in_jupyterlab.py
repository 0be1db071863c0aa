"""The review in real JupyterLab: a problem by keyboard alone, and then the blank page."""

import pytest
from browser import jupyterlab
from playwright.sync_api import expect

from nncourse.exercises import EXERCISES
from nncourse.problems.topics import problems

pytestmark = pytest.mark.slow


def test_a_learner_works_a_problem_and_rebuilds_the_network(browser, tmp_path):
    steps = next(problems("backprop", 1)).steps
    with jupyterlab.serve(tmp_path) as lab, lab.open(browser, "review_and_practice.ipynb") as book:
        page, sources = book.page, [cell["source"] for cell in book.cells()]
        here = sources.index('practice("backprop")')
        book.write(here, 'practice("backprop", seed=1)')
        book.command("notebook:run-all-cells")
        expect(page.locator(".nn-practice")).to_have_count(5)
        expect(page.locator(".nn-asleep:visible")).to_have_count(0)
        form = page.locator(".nn-practice").nth(3)

        page.locator(".jp-Cell").nth(here).focus()
        first = form.get_by_label("z₁⁽²⁾")
        for _ in range(5):
            if not first.evaluate("field => field === document.activeElement"):
                page.keyboard.press("Tab")
        expect(first).to_be_focused()
        page.keyboard.type("two\n")
        expect(form).to_contain_text("Type just one number")
        page.keyboard.press("ControlOrMeta+a")
        for value in [*(step.value for step in steps[:-1]), steps[-1].slips[0].formula.value]:
            page.keyboard.type(f"{value:.3f}".replace(".", ","))
            page.keyboard.press("Tab")
        expect(form).to_contain_text("17 right, 1 to correct")
        expect(form).to_contain_text("You stepped uphill")
        page.keyboard.press("Enter")
        expect(form).to_contain_text("rounded from its exact value")

        blank = next(i for i, source in enumerate(sources) if source.startswith("def my_cost"))
        right = "\n".join(EXERCISES[name].solution for name in ("cost", "backprop"))
        right = right.replace("def cost", "def my_cost").replace("def backprop", "def my_gradients")
        verdict = page.locator(".jp-Cell").nth(blank + 4).locator(".jp-OutputArea")
        for source, said in [(right.replace("H - Y", "H + Y"), "Not yet"), (right, "Passed")]:
            book.write(blank, source)
            for index in (blank, blank + 2, blank + 4):
                book.run_cell(index)
            expect(page.get_by_text("λ = 2: your cost is right.")).to_be_attached()
            expect(verdict).to_contain_text(said)
        assert book.errors() == []

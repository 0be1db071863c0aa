"""Use a live handout as its reader would, in any engine."""

import json


def exercise(name):
    """JavaScript for the box of an exercise."""
    return f"""document.querySelector('[aria-label="Your answer to {name}"]').closest(".stub")"""


def typed(page, name):
    return page.evaluate(f"{exercise(name)}.querySelector('textarea').value")


def check(page, name, answer):
    """Type an answer, press Check, and wait for the verdict's text."""
    return page.evaluate(f"""{{
        const part = (selector) => {exercise(name)}.querySelector(selector);
        part("textarea").value = {json.dumps(answer)};
        part("textarea").dispatchEvent(new Event("input"));
        part(".actions button").click();
        while (part(".status").textContent) await new Promise((done) => setTimeout(done, 10));
        return part(".live-warnings").textContent + part(".verdict").textContent;
    }}""")


def downloaded(page):
    """The text of the file that the Download button offers."""
    return page.evaluate("""{
        let file;
        URL.createObjectURL = (blob) => (file = blob);
        HTMLAnchorElement.prototype.click = () => {};
        document.querySelector(".download").click();
        return file.text();
    }""")

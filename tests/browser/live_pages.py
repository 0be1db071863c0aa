"""Use a live handout as its reader would, in any engine."""

import json

RIGHT = """def backprop(thetas, X, Y, lam):
    Theta1, Theta2 = thetas
    m = len(X)
    A1 = np.column_stack([np.ones(m), X])
    Z2 = A1 @ Theta1.T
    A2 = np.column_stack([np.ones(m), sigmoid(Z2)])
    d3 = sigmoid(A2 @ Theta2.T) - Y
    d2 = d3 @ Theta2[:, 1:] * sigmoid(Z2) * (1 - sigmoid(Z2))
    gradients = [d2.T @ A1 / m, d3.T @ A2 / m]
    for gradient, theta in zip(gradients, thetas):
        gradient[:, 1:] += lam / m * theta[:, 1:]
    return gradients
"""
WRONG = RIGHT.replace("(1 - sigmoid", "(1 + sigmoid")
FAULT = "line 8: d2 = "  # as a verdict on WRONG quotes it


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

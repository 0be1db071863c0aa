"""An invented class for lessons 05 and 06, with the mark that each answer deserves."""

import json
import random
import re
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from nncourse.course import notebooks
from nncourse.exercises import EXERCISES

LESSONS = [path for path in notebooks.lessons() if path.name[:2] in ("05", "06")]
# Another way to write each, and edits that spoil it, with the marks that they leave.
ANSWERS = {
    "one_hot": (
        "out = np.eye(num_classes)[y]\nreturn out",
        [("[y]", "[y - 1]", 0), ("num_classes", "10", 0), ("[y]", "[:, y]", 0)],
    ),
    "cost": (
        "out = nc.feedforward(thetas, X)\n"
        "J = -np.sum(Y * np.log(out) + (1 - Y) * np.log(1 - out)) / len(X)\n"
        "return J + lam / (2 * len(X)) * sum(np.sum(t[:, 1:] ** 2) for t in thetas)",
        [
            ("t[:, 1:]", "t", 0.5),
            ("(2 * len(X))", "2 * len(X)", 0.5),
            ("** 2", "* 2", 0.5),
            ("-np.sum(Y", "-np.mean(Y", 0),
            ("+ (1 - Y)", "- (1 - Y)", 0),
        ],
    ),
    "output_delta": (
        "out = nc.sigmoid(z)\nreturn out - y",
        [("out - y", "y - out", 0), ("nc.sigmoid(z)", "z", 0)],
    ),
    "hidden_delta": (
        "out = (theta.T @ delta)[1:]\nreturn out * nc.sigmoid_gradient(z)",
        [("[1:]", "", 0), ("[1:]", "[:-1]", 0), ("sigmoid_gradient", "sigmoid", 0)],
    ),
    "squared_output_delta": (
        "out = nc.sigmoid(z)\nreturn (out - y) * out * (1 - out)",
        [(" * out * (1 - out)", "", 0), ("(out - y)", "(y - out)", 0)],
    ),
    "tanh_hidden_delta": (
        "out = (theta.T @ delta)[1:]\nreturn out * (1 - np.tanh(z) ** 2)",
        [("[1:]", "[:-1]", 0), (" ** 2", "", 0)],
    ),
    "example_gradients": (
        "a1 = np.r_[1, x]\na2 = np.r_[1, nc.sigmoid(thetas[0] @ a1)]\n"
        "out = nc.sigmoid(thetas[1] @ a2) - y\nd2 = (out @ thetas[1] * a2 * (1 - a2))[1:]\n"
        "return [np.outer(d2, a1), np.outer(out, a2)]",
        [("np.outer(d2, a1)", "d2 @ a1.T", 0), ("[1, x]", "[x, 1]", 0), (" * (1 - a2)", "", 0)],
    ),
    "backprop_loop": (
        "out = [0 * t for t in thetas]\nfor x, y in zip(X, Y):\n"
        "    a1 = np.r_[1, x]\n    a2 = np.r_[1, nc.sigmoid(thetas[0] @ a1)]\n"
        "    d3 = nc.sigmoid(thetas[1] @ a2) - y\n"
        "    out[0] += np.outer((d3 @ thetas[1] * a2 * (1 - a2))[1:], a1)\n"
        "    out[1] += np.outer(d3, a2)\n"
        "for D, t in zip(out, thetas):\n    D[:, 1:] += lam * t[:, 1:]\n"
        "return [D / len(X) for D in out]",
        [("lam * t", "lam / len(X) * t", 0.5), ("out[1] +=", "out[1] =", 0), (" / len(X)", "", 0)],
    ),
    "backprop": (
        "A1 = nc.with_bias(X)\nA2 = nc.with_bias(nc.sigmoid(A1 @ thetas[0].T))\n"
        "d3 = nc.sigmoid(A2 @ thetas[1].T) - Y\nd2 = (d3 @ thetas[1] * A2 * (1 - A2))[:, 1:]\n"
        "out = [d2.T @ A1 / len(X), d3.T @ A2 / len(X)]\n"
        "for D, t in zip(out, thetas):\n    D[:, 1:] += lam / len(X) * t[:, 1:]\nreturn out",
        [
            ("D[:, 1:] += lam / len(X) * t[:, 1:]", "D += lam / len(X) * t", 0.5),
            ("+= lam", "+= 0.5 * lam", 0.5),
            (" * A2 * (1 - A2)", "", 0),
            ("d2.T @ A1", "d2 @ A1", 0),
            ("(1 - A2)", "(1 + A2)", 0),
            ("return out", "return nc.backprop(thetas, X, Y, lam)", 0),
        ],
    ),
}


def answer(name: str, student: int, rng: random.Random) -> tuple[str, float]:
    """A cell, and its mark. About a quarter are wrong, and one in 120 students loops for ever."""
    exercise, luck = EXERCISES[name], rng.random()
    check = exercise.stub.rpartition("\n")[2]
    if exercise.by_hand:
        value, share = (exercise.worked(), 1) if luck < 0.75 else (2 * exercise.worked(), 0)
        return f"{name} = {value:.4f}\n{check}", share
    (body, faults), share = ANSWERS[name], 1.0
    if name == "cost" and student % 120 == 119:
        body, share = f"while True:\n    pass\n{body}", 0
    elif luck < 0.05:
        return exercise.stub, 0
    elif luck < 0.07:
        body, share = body.replace("(", "((", 1), 0
    elif luck < 0.3:
        old, new, share = rng.choice(faults)
        body = body.replace(old, new)
    elif luck < 0.5 and name not in ("example_gradients", "backprop_loop"):  # those call others
        return f"{exercise.solution}\n\n{check}", 1
    body = re.sub(r"\bout\b", f"result_{student}", body).replace("\n", "\n    ")
    return f"def {exercise.signature}:\n    {body}\n\n\n{check}", share


def solved(homework: Path, student: int) -> tuple[dict[str, dict], dict[str, float]]:
    """One student's notebooks, with outputs as after a run, and their marks."""
    rng, files, marks = random.Random(student), {}, {}
    for lesson in LESSONS:
        stored = {c["id"]: c for c in json.loads(lesson.read_bytes())["cells"]}
        notebook = files[lesson.name] = json.loads((homework / lesson.name).read_bytes())
        for cell in notebook["cells"]:
            if name := cell["metadata"].get("nncourse", {}).get("exercise"):
                cell["source"], marks[name] = answer(name, student, rng)
            elif cell["cell_type"] == "code":
                cell["outputs"] = stored[cell["id"]]["outputs"]
    return files, marks


def hand_in(homework: Path, students: int, archive: Path) -> dict[str, dict[str, float]]:
    """Write a Moodle zip, in which some notebooks are renamed, shuffled or stripped."""
    deserved = {}
    with ZipFile(archive, "w", ZIP_DEFLATED, compresslevel=1) as zipped:
        for student in range(students):
            files, deserved[f"Student {student}"] = solved(homework, student)
            for name, notebook in files.items():
                if student % 5 == 1:
                    name = f"my {name[:2]} (final).ipynb"
                if student % 7 == 2:
                    notebook["metadata"] = {}
                    notebook["cells"] = [c | {"metadata": {}, "id": ""} for c in notebook["cells"]]
                if student % 11 == 3:
                    notebook["cells"] = notebook["cells"][::-1]
                folder = f"Student {student}_{5000 + student}_assignsubmission_file"
                zipped.writestr(f"{folder}/{name}", json.dumps(notebook))
    return deserved

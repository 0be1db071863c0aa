"""The lessons with their exercises solved, and the claims that their prose makes.

nbval runs them untouched, and compares the output of cells tagged `nbval-check-output`. Results of
training differ a little between processors, so those are held here, to the prose's own precision.
"""

import re

import nbformat
import pytest

from nncourse.course.running import run
from nncourse.exercises import EXERCISES
from nncourse.support.paths import NOTEBOOKS

LESSONS = {int(path.name[:2]): path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
CLAIMS = {
    0: [
        "net.accuracy(X_val, y_val) > 0.9",
        "0.05 < np.mean(nc.predict(untrained, X_val) == y_val) < 0.15",
        "abs(slope - 4) < 0.3 and abs(intercept + 20) < 6",
    ],
    1: ["abs(spikes.mean() - 0.731) < 0.01"],
    2: ["[round(s) for s in scores[::2]] == [81, 44, 8]", "y_train[0] != 0"],
    3: [
        "runs['α = 0.03'][-1] > 2 * runs['α = 0.5'][-1] > 2.5 * best.fun",
        "np.diff(runs['α = 0.5']).max() < 0 < np.diff(runs['α = 5'][20:]).max()",
        "0.94 < np.mean(read(X_train) == y_train) < 0.96",
        "0.89 < np.mean(read(X_val) == y_val) < 0.91",
        "counts.diagonal().argmin() == 2 and set(counts.diagonal().argsort()[-2:]) == {0, 1}",
        "min(counts[4, 9], counts[9, 4], counts[7, 9], counts[9, 7]) >= 3",
    ],
    4: [
        "np.mean(nc.predict(digit_thetas, X_train) == y_train) > 0.99",
        "0.91 < np.mean(nc.predict(digit_thetas, X_val) == y_val) < 0.94",
    ],
    5: [
        "abs(data_term + penalty - nc.cost(thetas, X, Y, 1)) < 1e-9",
        "abs(path[0] - path[-1]) < 1e-9 and path[15] > 2 * path[0]",
    ],
    6: ["max(abs(delta2)) < min(abs(delta3))"],
    7: [
        "difference < 1e-9",
        "nc.check_gradients(*problem) and not nc.check_gradients(*problem, backprop=one_entry_off)",
    ],
    8: [
        "lbfgs[25] < descent[-1]",
        "my_accuracy > 0.9",
        "max(lines['100 units']) > max(lines['25 units']) > max(lines['10 units'])",
        "0.945 < test_accuracy < 0.96",
    ],
    9: [
        "0.91 < scores['25 sigmoid units'] / 100 < 0.94",
        "1 < scores['300 sigmoid units'] - scores['25 sigmoid units'] < 3.5",
        "-0.5 < scores['300 rectified units'] - scores['300 sigmoid units'] < 1.5",
        "abs(scores['+ mini-batches, momentum'] - scores['300 rectified units']) < 1",
        "scores['+ distortions'] > max(97.5, scores['+ mini-batches, momentum'] + 1.5)",
        "by_batches > by_whole_set + 0.1 and with_momentum > by_batches + 0.01",
        "len(wrong) <= 150",
    ],
    10: [
        "reader.predict(x) == 2 != reader.predict(naive)",
        "moved_score < 0.75 and recentred_score > 0.95",
        "net.accuracy(X_val, y_val) >= 0.95",
    ],
}


def tagged(cell, tag):
    return tag in cell.metadata.get("tags", [])


def stubs(cell):
    return re.findall(r"def (\w+)\(.*\n.*\n +\.\.\.  # your turn", cell.source)


@pytest.mark.slow
@pytest.mark.parametrize("number", LESSONS)
def test_a_solved_lesson_passes_its_checks_and_bears_out_its_prose(number, tmp_path):
    notebook = nbformat.read(LESSONS[number], 4)
    stored = [cell.get("outputs") for cell in notebook.cells]
    for cell in notebook.cells:
        if names := stubs(cell):
            lines = [EXERCISES[name].solution for name in names]
            cell.source = "\n".join(
                lines + [f"assert check({n}).status == 'passed'" for n in names]
            )
    notebook.cells += [nbformat.v4.new_code_cell(f"assert {claim}") for claim in CLAIMS[number]]
    nbformat.write(notebook, tmp_path / "solved.ipynb")
    for cell, outputs in zip(run(tmp_path / "solved.ipynb").cells, stored, strict=False):
        if tagged(cell, "nbval-check-output"):
            assert cell.outputs == outputs
        assert "stderr" not in [output.get("name") for output in cell.get("outputs", [])]


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_sets_its_exercises_and_is_fit_to_store(number):
    notebook = nbformat.read(LESSONS[number], 4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    set_here = [name for cell in code if tagged(cell, "exercise") for name in stubs(cell)]
    assert sorted(set_here) == sorted(n for n, e in EXERCISES.items() if e.lesson == number)
    assert not set_here or code[-1].source == "progress()"
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert max(len(cell.source.splitlines()) for cell in code) <= 20
    assert "widgets" not in notebook.metadata and LESSONS[number].stat().st_size < 400_000
    for output in (output for cell in code for output in cell.outputs):
        if "image/png" in output.get("data", {}):
            assert output.metadata["image/png"]["alt"]
    if number + 1 in LESSONS:
        assert any(f"({LESSONS[number + 1].name})" in cell.source for cell in notebook.cells)

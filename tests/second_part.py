"""What lessons 11 to 13 claim, in the form of `lesson_claims`."""

from contextlib import contextmanager
from unittest.mock import patch

import lesson_claims

from nncourse.course import notebooks

MISTAKES = "(1 - scores['convolutional{0}'][0]) / (1 - scores['dense{0}'][0])"
CLAIMS = {
    "11": [
        "slope == 34",
        "0.915 < validation < 0.94 and np.allclose(P.sum(axis=1), 1)",
        "abs(np.std(depth_at(hours) - measured) - 20) < 3",
        "np.std(depth_at(grid) - 150 * np.sin(grid / 2)) < 20",
        # On real columns, with the targets as a vector: the mean's error is 804 g.
        "(lambda X, y: np.std(regression(X, y)(X)[:, 0] - y) < 350)(*(nc.load_penguins().dropna()"
        "[c] for c in [['bill_depth_mm', 'flipper_length_mm', 'year'], 'body_mass_g']))",
        "sum(array.size for array in start) == 10_285",
    ],
    "12": [
        "abs(as_written - shuffled) < 0.015",
        "best == [1, 1, 1, 6, 6, 6, 6] and agree",
        "[F.size + len(F) for F in weights[::2]] == [416, 38_496, 12_416, 1_290]",
        "sum(array.size for array in weights) == 52_618",
        "sum(array.size for array in runs['dense'][1]) == 123_310",
        "{array.dtype.name for array in weights} == {'float32'}",
        "test_accuracy >= 0.985",
        *(f"0.33 < {MISTAKES.format(d)} < 0.6" for d in ["", " + distortions"]),
        "all(scores[f'{n} + distortions'][0] > scores[n][0] for n in ['dense', 'convolutional'])",
        "all(-np.diff(scores[f'convolutional{d}']) < -np.diff(scores[f'dense{d}']) / 5"
        " for d in ['', ' + distortions'])",
        "0.92 < scores['convolutional'][1] < scores['convolutional'][0]",
        "score(convolutional, train(convolutional, digits[:, shuffle], epochs, 0),"  # question 2
        " X_test[:, shuffle]) < scores['convolutional'][0] - 0.02",
    ],
    "13": [
        "best_line[-1] < best_line[0] and all(np.polyfit(depth[c], mass_train[c, 0], 1)[0] > 0"
        " for c in (table.species.values[parts[0]] == 'Gentoo',"
        " table.species.values[parts[0]] != 'Gentoo'))",
        "np.ptp(guesses) < 1 and abs(rmse(guesses, mass_val) - by_mean) < 1",
        "np.allclose(gradients(start, raw_train, mass_train)[0], 0, atol=0.01)",
        "rmse(grams(second, raw_val), mass_val) < by_line < by_mean",
        "sum(array.size for array in start) == 97 and on_ten < 5 and elsewhere > by_line",
        "runs['α = 0.1'][-1] < runs['α = 0.01'][-1] < runs['α = 0.001'][-1] < 1",
        "min(np.diff(exploded)) > 0 and exploded[-1] > 1e50",
        "50 < best < 200 and errors['validation'][-1] > errors['validation'][best] + 30",
        "np.all(np.diff([errors['training'][step] for step in (30, 100, 300, 1000, 2000)]) < 0)",
        "abs(by_line - errors['validation'][best] - 90) < 10",
        "abs(tested['linear regression'] - tested['the network']) < 15",
        "abs(tested['the network'] - 340) < 10 < tested['always the mean'] / 2 - 340",
        "abs(tested['the network'] / np.sqrt(2 * len(mass_test)) - 30) < 3",  # its standard error
    ],
}
LESSONS = {path.name[:2]: path for path in notebooks.lessons() if path.name[:2] in CLAIMS}


@contextmanager
def among_the_lessons():
    """So that the first part's helpers take these as well."""
    with patch.dict(lesson_claims.CLAIMS, CLAIMS), patch.dict(lesson_claims.LESSONS, LESSONS):
        yield

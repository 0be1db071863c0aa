"""What lessons 11 and 12 claim, in the form of `lesson_claims`."""

from contextlib import contextmanager
from unittest.mock import patch

import lesson_claims

from nncourse.course import notebooks

MISTAKES = "(1 - scores['convolutional{0}'][0]) / (1 - scores['dense{0}'][0])"
CLAIMS = {
    "11": [
        "slope == 34",
        "0.915 < validation < 0.94 and np.allclose(P.sum(axis=1), 1)",
        "np.std(network(fitted, grid) - np.sin(2 * grid)) < 0.15",
        "sum(array.size for array in start) == 10_285",
    ],
    "12": [
        "abs(as_written - shuffled) < 0.015",
        "best == [1, 1, 1, 6, 6, 6, 6] and agree",
        "[F.size + len(F) for F in weights[::2]] == [832, 18_496, 73_856, 1_290]",
        "sum(array.size for array in weights) == 94_474",
        "sum(array.size for array in runs['dense'][1]) == 123_310",
        "{array.dtype.name for array in weights} == {'float32'}",
        "test_accuracy >= 0.985",
        *(f"0.33 < {MISTAKES.format(d)} < 0.6" for d in ["", " + distortions"]),
        "all(scores[f'{n} + distortions'][0] > scores[n][0] for n in ['dense', 'convolutional'])",
        "all(0 < -np.diff(scores[f'convolutional{d}']) < -np.diff(scores[f'dense{d}']) / 2"
        " for d in ['', ' + distortions'])",
        "globals().update(digits=digits[:, shuffle])"  # question 2
        " or score(convolutional, train(convolutional, epochs, 0), X_test[:, shuffle])"
        " < scores['convolutional'][0] - 0.02",
    ],
}
LESSONS = {path.name[:2]: path for path in notebooks.lessons() if path.name[:2] in CLAIMS}


@contextmanager
def among_the_lessons():
    """So that the first part's helpers take these two as well."""
    with patch.dict(lesson_claims.CLAIMS, CLAIMS), patch.dict(lesson_claims.LESSONS, LESSONS):
        yield

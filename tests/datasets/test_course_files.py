import numpy as np
import pytest
from scipy.io import savemat

import nncourse as nc


def save_text(path, variables):
    """As Octave's plain `save` writes: floats row by row, integers column after column."""
    text = "# Created by Octave\n"
    for name, matrix in variables.items():
        rows, columns = matrix.shape
        if matrix.dtype == np.uint8:
            header, lines = f"uint8 matrix\n# ndims: 2\n {rows} {columns}", matrix.T.reshape(-1, 1)
        else:
            header, lines = f"matrix\n# rows: {rows}\n# columns: {columns}", matrix
        numbers = "".join(f" {' '.join(map(repr, line))}\n" for line in lines.tolist())
        text += f"# name: {name}\n# type: {header}\n{numbers}\n\n"
    path.write_text(text)


def save_compressed(path, variables):
    savemat(path, variables, do_compression=True)


def as_the_course(X, y):
    pixels = X.reshape(-1, 20, 20).transpose(0, 2, 1).reshape(-1, 400)
    return {"X": pixels, "y": np.where(y == 0, 10, y).astype(np.uint8)[:, None]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "course.mat"


@pytest.fixture
def few(digits):
    return digits[0][::500], digits[1][::500]


@pytest.fixture(params=[savemat, save_compressed, save_text])
def save(request):
    return request.param


def test_digits(save, path, few):
    save(path, as_the_course(*few))
    X, y = nc.load_course_digits(str(path))
    np.testing.assert_array_equal(X, few[0])
    assert y.tolist() == list(range(10))


def test_weights_give_the_outputs_that_they_give_in_the_course(save, path, few):
    thetas = nc.random_weights([400, 7, 10])
    save(path, {"Theta1": thetas[0], "Theta2": thetas[1]})
    theirs = nc.feedforward(thetas, as_the_course(*few)["X"])
    ours = nc.feedforward(nc.load_course_weights(path), few[0])
    np.testing.assert_allclose(ours, theirs[:, [9, 0, 1, 2, 3, 4, 5, 6, 7, 8]])


def test_text_from_windows_with_other_variables(path, few):
    save_text(path, as_the_course(*few))
    other = b"# name: note\n# type: string\n# elements: 1\n# length: 5\nhello\n\n\n"
    path.write_bytes((other + path.read_bytes()).replace(b"\n", b"\r\n"))
    np.testing.assert_array_equal(nc.load_course_digits(path)[0], few[0])


def test_a_file_cut_off_anywhere(save, path, few):
    save(path, as_the_course(*few))
    whole = path.read_bytes().rstrip(b"\n\0")
    for end in [*range(0, 200, 7), *range(200, len(whole), 997), *range(-90, 0)]:
        path.write_bytes(whole[:end])
        with pytest.raises(ValueError, match="cut off"):
            nc.load_course_digits(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", "version 7.3.*-v7"),
        (b"Octave-1-L\0", "binary format.*-v7"),
        (b"<!DOCTYPE html>" + 40 * b"<p>Not found</p>", "neither a MAT-file"),
    ],
)
def test_other_formats(path, content, message):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        nc.load_course_weights(path)


def test_wrong_variables(save, path):
    save(path, {"X": np.ones((3, 2)), "y": np.ones((3, 1))})
    with pytest.raises(ValueError, match="Theta1 and Theta2, but it holds X, y"):
        nc.load_course_weights(path)
    with pytest.raises(ValueError, match=r"\(m, 400\).*\(3, 2\)"):
        nc.load_course_digits(path)
    save(path, {"X": np.ones((1, 400)), "y": np.array([[11.0]])})
    with pytest.raises(ValueError, match="from 1 to 10, but it has 11"):
        nc.load_course_digits(path)
    save(path, {"Theta1": np.ones((5, 401)), "Theta2": np.ones((10, 5))})
    with pytest.raises(ValueError, match=r"\(10, s \+ 1\).*\(10, 5\)"):
        nc.load_course_weights(path)


@pytest.mark.parametrize(
    "file", ["reference/ex4weights.mat", "samples/octave/weights_default_text.mat"]
)
def test_reference_weights(shared, file, digits, test_digits):
    thetas, (X, y) = nc.load_course_weights(shared / file), digits
    costs = [nc.cost(thetas, X, nc.one_hot(y, 10), lam) for lam in (0, 1, 3)]
    assert costs == pytest.approx([0.287629, 0.383770, 0.576051], abs=5e-7)
    assert np.mean(nc.predict(thetas, X) == y) == 0.9752
    assert np.mean(nc.predict(thetas, test_digits[0]) == test_digits[1]) == 0.9339


def test_both_loaders_on_the_full_set(shared, save, path, digits):
    save(path, as_the_course(*digits))
    X, y = nc.load_course_digits(path)
    thetas = nc.load_course_weights(shared / "reference/ex4weights.mat")
    assert np.mean(nc.predict(thetas, X) == y) == 0.9752


@pytest.mark.parametrize("file", ["digits_default_text.mat", "digits_v7.mat"])
def test_digits_saved_by_octave_are_our_digits(shared, file, digits):
    X, y = nc.load_course_digits(shared / "samples/octave" / file)
    nearest = [abs(digits[0] - x).max(axis=1).argmin() for x in X]
    np.testing.assert_allclose(X, digits[0][nearest], atol=1e-9)
    assert (len(y), y.tolist()) == (40, digits[1][nearest].tolist())

import runpy

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import nncourse as nc
from nncourse.support.paths import DATA


def test_the_digits_are_the_courses(digits, test_digits):
    X, y = digits
    assert X.shape == (5000, 400) and X.dtype == np.float64
    assert_array_equal(y, np.repeat(np.arange(10), 500))
    assert X.sum() == pytest.approx(262678.26016, abs=1e-5)
    assert (X**2).sum() == pytest.approx(208610.83198, abs=1e-5)
    assert test_digits[0].shape == (10000, 400)
    assert test_digits[0].sum() == pytest.approx(530134.76517, abs=1e-5)


def test_ones_stand_upright(digits):
    ink = digits[0][digits[1] == 1].mean(axis=0).reshape(20, 20)
    assert ink[:, 10].sum() > 2 * ink[10].sum()


def test_a_split_is_stratified_disjoint_and_evenly_mixed():
    rows, y = np.arange(130)[:, None], np.repeat(["a", "b", "c"], [80, 40, 10])
    X_train, y_train, X_val, y_val = nc.split(rows, y)
    assert sorted([*X_train.ravel(), *X_val.ravel()]) == list(range(130))
    assert_array_equal(y[X_val.ravel().astype(int)], y_val)
    assert np.unique(y_val, return_counts=True)[1].tolist() == [16, 8, 2]
    assert sorted(y_train[:3]) == ["a", "b", "c"]


def test_the_build_script_takes_the_first_500_of_each_digit(tmp_path):
    build = runpy.run_path(str(DATA / "build_digits.py"))["build"]
    labels = (np.arange(5200) % 10).astype(np.uint8)
    images = np.random.default_rng(0).integers(0, 2, (5200, 28, 28), np.uint8)
    for prefix in ("train", "t10k"):
        for name, array in [("images-idx3", images), ("labels-idx1", labels)]:
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            (tmp_path / f"{prefix}-{name}-ubyte").write_bytes(header + array.tobytes())
    build(tmp_path, tmp_path)
    with np.load(tmp_path / "digits_train.npz") as built:
        assert_array_equal(built["images"][500:1000], images[1:5000:10])
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(header + b"short")
    with pytest.raises(ValueError, match="cut off"):
        build(tmp_path, tmp_path)

import numpy as np
import pytest

import nncourse as nc
from nncourse.reader.distortions import change_pen, distorted, sample


def test_strength_moves_the_digits_smoothly_away(digits):
    X = digits[0][::170]
    copies = np.array([nc.distort(X, strength) for strength in np.arange(61) / 20])
    np.testing.assert_array_equal(copies[0], X)
    assert abs(np.diff(copies, axis=0)).mean(axis=(1, 2)).max() < 0.012
    assert (np.diff(abs(copies[:21] - X).mean(axis=(1, 2))) > 0).all()


def test_each_copy_is_new_and_the_seed_fixes_them(digits):
    X = np.tile(digits[0][0], (300, 1))
    copies = nc.distort(X, seed=1)
    assert len(np.unique(copies, axis=0)) == 300
    np.testing.assert_array_equal(copies, nc.distort(X, seed=1))
    assert not np.allclose(copies, nc.distort(X, seed=2))


def test_rows_share_a_distortion_only_within_their_group(digits):
    copies = distorted(np.tile(digits[0][0], (200, 1)), 1, np.random.default_rng(0), alike=25)
    groups = copies.reshape(8, 25, 400)
    assert np.ptp(groups, axis=1).max() < 1e-9
    assert len(np.unique(groups[:, 0].round(3), axis=0)) == 8


def test_sampling_moves_pixels_and_finds_paper_outside(digits):
    images = digits[0][:3].reshape(3, 20, 20)
    rows, columns = np.indices(images.shape)[1:].astype(float)
    moved = np.pad(images[:, 5:, :-2], [(0, 0), (0, 5), (2, 0)])
    np.testing.assert_allclose(sample(images, rows + 5, columns - 2), moved, atol=1e-3)


def test_a_wider_pen_leaves_more_ink(digits):
    image = digits[0][:1].reshape(1, 20, 20)
    assert change_pen(image, -0.4).sum() < image.sum() < change_pen(image, 0.4).sum()


@pytest.mark.parametrize(
    ("shape", "strength", "message"),
    [((2, 784), 1, r"\(m, 400\)"), ((2, 400), -1, "0 or more"), ((2, 400), 1e3, "0 to 10")],
)
def test_bad_input(shape, strength, message):
    with pytest.raises(ValueError, match=message):
        nc.distort(np.zeros(shape), strength)

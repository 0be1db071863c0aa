from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nncourse as nc

X, y = nc.toy_data("circles")
VERSION_1 = Path(__file__).parents[1] / "fixtures/network_v1.npz"


@pytest.mark.parametrize("labels", [y, y + 0.5, y > 0, np.array(["né", "<b>"], object)[y]])
def test_a_saved_network_comes_back_whole(tmp_path, labels):
    net = nc.train(100 * X, labels, hidden=[3] * 11, lam=0.2, iterations=5, activation="tanh")
    net.save(tmp_path / "my net")
    loaded = nc.load_network(tmp_path / "my net")
    assert_array_equal(loaded.outputs(X), net.outputs(X))
    assert_array_equal(loaded.predict(X), net.predict(X), strict=True)
    assert repr(loaded) == repr(net) and loaded.costs == net.costs
    assert [path.name for path in tmp_path.iterdir()] == ["my net"]


def test_version_1_still_opens():
    net = nc.load_network(VERSION_1)
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert net.predict(corners).tolist() == ["same", "differ", "differ", "same"]
    assert_allclose(net.outputs([0, 1]), [1 / (1 + np.exp(-1)), 1 / (1 + np.exp(1))])
    assert (net.activation, net.lam, net.costs, net.rescaled) == ("relu", 0.5, [1.5, 0.75], False)


def test_a_failed_save_keeps_the_earlier_file(tmp_path, monkeypatch):
    path = tmp_path / "net.npz"
    path.write_bytes(b"earlier")

    def full_disk(_):
        raise OSError("No space left")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        nc.load_network(VERSION_1).save(path)
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2, "theta_0": None}, "newer nncourse, in format version 2"),
        ({"format_version": None}, "no 'format_version'"),
        ({"theta_0": None}, "no 'theta_0'"),
        ({"theta_1": np.zeros((2, 9))}, "damaged"),
        ({"theta_1": np.full((2, 3), np.nan)}, "NaN"),
        ({"classes": np.arange(3)}, "2 outputs but 3 classes"),
        ({"classes": np.array([{}, {}])}, "allow_pickle=False"),
        ({"activation": "swish"}, "swish"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, changes, message):
    with np.load(VERSION_1) as original:
        arrays = {name: a for name, a in (dict(original) | changes).items() if a is not None}
    np.savez(tmp_path / "net.npz", **arrays)
    with pytest.raises(ValueError, match=message):
        nc.load_network(tmp_path / "net.npz")


def test_damage_anywhere_gives_a_message_or_the_same_network(tmp_path):
    content, path = VERSION_1.read_bytes(), tmp_path / "net.npz"
    expected = nc.load_network(VERSION_1).outputs(X)
    for i in range(0, len(content), 3):
        for damaged in (content[:i], content[:i] + bytes([content[i] ^ 0x55]) + content[i + 1 :]):
            path.write_bytes(damaged)
            try:
                outputs = nc.load_network(path).outputs(X)
            except ValueError as error:
                assert "net.npz" in str(error)
            else:
                assert_array_equal(outputs, expected)

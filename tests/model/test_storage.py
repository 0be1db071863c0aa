import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nncourse as nc

X, y = nc.toy_data("circles")
VERSION_1 = Path(__file__).parents[1] / "fixtures/network_v1.npz"
VERSION_2 = VERSION_1.with_name("network_v2.npz")
VERSION_3 = VERSION_1.with_name("network_v3.npz")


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


def test_version_1_takes_columns_by_position():
    rows = pd.DataFrame({"b": [0, 0], "a": [0, 1]})
    assert nc.load_network(VERSION_1).predict(rows).tolist() == ["same", "differ"]


def test_version_2_still_opens():
    net = nc.load_network(VERSION_2)
    assert net.columns == (("größe", ()), ("colour", ("green", "red")))
    rows = pd.DataFrame({"colour": ["red", "green"], "größe": [1, 1]})
    assert_allclose(net.outputs(rows), nc.sigmoid([[-3, 3], [1, -1]]))
    assert net.predict(rows).tolist() == ["ripe", "raw"]
    assert (net.activation, net.lam, net.costs, net.rescaled) == ("relu", 0.5, [1.5, 0.75], True)
    assert net.label == ""


def test_version_3_still_opens():
    net = nc.load_network(VERSION_3)
    assert (net.label, net.columns) == ("état", (("größe", ()), ("colour", ("green", "red"))))
    rows = pd.DataFrame({"colour": ["red", "green"], "größe": [1, 1], "état": None}, index=[8, 3])
    assert_allclose(net.outputs(rows), nc.sigmoid([[-3, 3], [1, -1]]))
    assert net.predict(rows).tolist() == ["ripe", "raw"]
    assert (net.activation, net.lam, net.costs, net.rescaled) == ("relu", 0.5, [1.5, 0.75], True)


@pytest.mark.parametrize(
    "changes",
    [
        {"category_counts": [0, 3]},
        {"category_counts": [2]},
        {"category_counts": [-1, 3]},
        {"category_counts": [0.5, 1.5]},
        {"category_counts": [0, 1], "categories": ["red"]},
        {"columns": "colour"},
    ],
)
def test_columns_that_do_not_fit_are_refused(tmp_path, changes):
    with np.load(VERSION_2) as original:
        np.savez(tmp_path / "net.npz", **(dict(original) | changes))
    with pytest.raises(ValueError, match="net.npz is damaged"):
        nc.load_network(tmp_path / "net.npz")


@pytest.mark.parametrize("descr", ["<f8", "|i1", "<U0"])
def test_a_file_that_declares_a_huge_array_is_refused(tmp_path, descr):
    header = {"descr": descr, "fortran_order": False, "shape": (10**6, 10**6)}
    with zipfile.ZipFile(tmp_path / "net.npz", "w") as npz, npz.open("theta_0.npy", "w") as file:
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(ValueError, match="8,000,000 MB of arrays, and the limit is 250 MB"):
        nc.load_network(tmp_path / "net.npz")


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    nc.load_network(VERSION_2).save("~/net.npz")
    assert (tmp_path / "net.npz").exists() and nc.load_network("~/net.npz").lam == 0.5


def test_a_read_only_file_is_kept(tmp_path):
    path = tmp_path / "net.npz"
    path.write_bytes(b"earlier")
    path.chmod(0o444)
    with pytest.raises(PermissionError, match="net.npz: the file is read-only"):
        nc.load_network(VERSION_1).save(path)
    assert path.read_bytes() == b"earlier"


def test_errors_name_the_file_and_never_the_draft(tmp_path, monkeypatch):
    def denied(draft, _):
        raise PermissionError(13, "Permission denied", str(draft))

    net = nc.load_network(VERSION_1)
    monkeypatch.setattr(Path, "replace", denied)
    for path in (tmp_path, tmp_path / "no/net.npz", tmp_path / "net.npz"):
        with pytest.raises(OSError, match="Cannot save") as caught:
            net.save(path)
        assert str(path) in str(caught.value) and ".draft" not in str(caught.value)
    assert list(tmp_path.iterdir()) == []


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
        ({"format_version": 4, "theta_0": None}, "newer nncourse, in format version 4"),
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

"""A network labels new rows by the names of their columns, whichever route built it."""

import copy
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nncourse as nc

TABLE = nc.load_penguins()
KNOWN = TABLE.dropna()
NEW, SPECIES = KNOWN.drop(columns="species"), KNOWN.species
X, y = nc.from_table(TABLE, "species")
ROUTES = {
    "from_table": lambda: (X, y),
    "from_table, split": lambda: nc.split(X, y)[:2],
    "DataFrame": lambda: (TABLE.drop(columns="species"), TABLE.species),
    "DataFrame, split": lambda: nc.split(TABLE.drop(columns="species"), TABLE.species)[:2],
}


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


@pytest.fixture(scope="module")
def net():
    return nc.train(X, y)


@pytest.mark.parametrize("route", ROUTES)
def test_a_reloaded_network_labels_a_file_without_the_label(route, tmp_path):
    nc.train(*ROUTES[route]()).save(tmp_path / "net.npz")
    net = nc.load_network(tmp_path / "net.npz")
    predicted = net.predict(read(NEW.iloc[:, ::-1].to_csv(index=False)))
    assert_array_equal(predicted, net.predict(np.array(X)))
    assert np.mean(predicted == SPECIES) > 0.98


@pytest.mark.parametrize(
    "rows",
    [
        KNOWN,
        NEW.assign(notes="seen", when=pd.Timestamp(0)).iloc[:, ::-1],
        NEW.rename(columns=lambda name: f" {name.upper()}"),
        NEW.assign(island=NEW.island.str.lower() + " "),
        NEW.astype(str),
        NEW.astype("category"),
        NEW.convert_dtypes(),
        NEW.set_axis([7] * len(NEW)),
        NEW.to_dict("list"),
        read(NEW.to_csv()),
        read(NEW.assign(species=None).to_csv(index=False)),
        nc.from_table(KNOWN.iloc[:, ::-1], "species")[0],
    ],
)
def test_untidy_rows_get_the_same_answers(net, rows):
    assert_allclose(net.outputs(rows), net.outputs(np.array(X)))


def test_a_second_file_with_fewer_categories(net):
    dream = (KNOWN.island == "Dream").to_numpy()
    second, labels = nc.from_table(KNOWN[dream].iloc[:, ::-1], "species")
    assert second.shape[1] == 8 and net.accuracy(second, labels) > 0.98
    assert_allclose(net.outputs(second), net.outputs(X[dream]))
    assert_allclose(net.outputs(second[3]), net.outputs(X[dream][3]))
    resumed = nc.train(second, labels, start=net, iterations=1)
    assert resumed.columns == net.columns and resumed.accuracy(KNOWN[dream], labels) > 0.98
    assert resumed.costs[0] < nc.train(second, labels, iterations=1).costs[0] / 2


def test_one_row_gets_one_answer(net):
    row = NEW.iloc[200, ::-1]
    assert net.predict(row) == net.predict(row.to_dict()) == "Gentoo"
    assert net.predict(NEW.iloc[[200]]).tolist() == ["Gentoo"]


def changed(column, value):
    rows = NEW.astype({column: object})
    rows.loc[12, column] = value
    return rows


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (NEW.drop(columns="sex"), "one column for each of 'sex'"),
        (pd.concat([NEW, NEW.sex], axis=1), "exactly one column for each of 'sex'"),
        (read(NEW.to_csv(index=False, sep=";")), "check the `sep`"),
        (changed("island", "Anvers"), "'island' holds 'Anvers' in row 12.*'Biscoe', 'Dream'"),
        (changed("island", None), "'island' has a gap in row 12"),
        (changed("year", "?"), "'year' has a gap in row 12"),
        (changed("year", pd.NA), "'year' has a gap in row 12"),
        (changed("body_mass_g", "3,750"), "'body_mass_g' holds '3,750' in row 12"),
        (changed("body_mass_g", np.inf), "'body_mass_g' holds inf in row 12"),
        (TABLE, "'bill_length_mm' has a gap in row 3.*at fault are 3, 271"),
        (
            nc.from_table(KNOWN.replace("Dream", "Anvers"), "species")[0],
            "'island'.*'Anvers' in row",
        ),
        (NEW[:0], "no examples"),
    ],
)
def test_a_row_that_cannot_be_answered_is_named(net, rows, message):
    with pytest.raises(ValueError, match=message):
        net.predict(rows)


def test_categories_match_however_pandas_read_them():
    table = pd.DataFrame(
        {"deck": pd.Categorical(["1", "2", "A", "a"] * 5), "on": [True, False] * 10}
    )
    net = nc.train(table, ["p", "q", "r", "s"] * 5)
    assert net.predict(read("on,deck\nTRUE,1.0\nfalse,2\n")).tolist() == ["p", "q"]
    assert net.predict(read("on,deck\n1,A\n0,a\n")).tolist() == ["r", "s"]


@pytest.mark.parametrize(
    "text",
    [
        "size,kind,weight\n1.5,1,7,\n2.5,2,8,\n",
        "size,kind,weight\n1,1,7,\n2,2,8,\n",
        "size,kind,weight\n1.5,1,7, \n2.5,2,8, \n",
        "size,kind,weight\n1.5,1,7,,\n2.5,2,8,,\n",
        "id,size,kind,weight,note\n0,1.5,1,7,3,\n1,2.5,2,8,4,\n",
        "n,size,kind,weight\n0,15,1,7,\n1,25,2,8,\n",
        "fruit,size,kind,weight\n0,1.5,1,7,\n1,2.5,2,8,\n",
        "Sample,size,kind,weight,notes\n0,15,1,7,,\n1,25,2,8,,\n",
    ],
)
def test_rows_that_end_in_a_comma_never_shift_the_names(text):
    net = nc.train(pd.DataFrame({"size": [1, 2]}), [1, 2])
    for use in (lambda t: nc.from_table(t, "kind"), lambda t: nc.train(t, [1, 2]), net.predict):
        with pytest.raises(ValueError, match="end in a comma.*index_col=False"):
            use(read(text))


def test_labels_that_a_shift_has_emptied_are_explained():
    table = read("size,weight,kind\n1,5,a,\n2,6,b,\n")
    with pytest.raises(ValueError, match="'kind' is empty in every row.*end in a comma"):
        nc.train(table[["size"]], table.kind)


def test_a_header_that_ends_in_a_comma_too_does_no_harm():
    both = read("size,kind,\n1.5,a,\n9,b,\n2.5,a,\n8,b,\n")
    for table in (both, both[1:]):
        X, y = nc.from_table(table, "kind")
        assert X.names == ["size"] and y.tolist() == table.kind.tolist()
    with pytest.raises(ValueError, match="'kind', is empty.*index_col=False"):
        nc.from_table(read("id,size,kind,\n0,1.5,a,,\n1,9,b,,\n"), "kind")


@pytest.mark.parametrize("name", ["notes", "Comments", "empty", "y"])
def test_no_name_excuses_another_blank_last_column(net, name):
    unnamed = nc.train(NEW, SPECIES.tolist(), iterations=1)
    for use in (net.predict, unnamed.predict, lambda table: nc.from_table(table, "species")):
        with pytest.raises(ValueError, match=f"'{name}', is empty.*drop"):
            use(KNOWN.reset_index(drop=True).assign(**{name: None}))


@pytest.mark.parametrize("route", ROUTES)
def test_new_rows_with_a_blank_label_however_they_were_selected(route, tmp_path):
    first = nc.train(*ROUTES[route](), iterations=5)
    nc.train(np.array(X), y, start=first, iterations=5).save(tmp_path / "net.npz")
    net = nc.load_network(tmp_path / "net.npz")
    table = NEW.assign(Species=SPECIES.where(SPECIES.index < 300))
    blank = table[table.Species.isna()]
    by_name = blank.set_axis([f"bird {i}" for i in blank.index])
    for rows in (blank, table.tail(5), blank[::-3], blank.iloc[[1, 1]], by_name):
        assert_array_equal(net.predict(rows), net.predict(rows.drop(columns="Species")))


def test_a_blank_label_is_told_from_a_shift_when_the_labels_are_numbers():
    table = pd.DataFrame({"size": [1.5, 9, 2.5, 8], "ripe": [0, 0, 1, 1], "kind": [0, 1, 0, 1]})
    net = nc.train(*nc.from_table(table, "kind"))
    for rows in (table, table.set_axis([7, 9, 2, 3]).reset_index(names="id")):
        assert net.predict(rows.assign(kind=None).tail(2)).tolist() == [0, 1]
    for text in ("size,ripe,kind\n1.5,0,0,\n9,1,1,\n", "id,size,ripe,kind\n0,1.5,0,0,\n1,9,1,1,\n"):
        with pytest.raises(ValueError, match="end in a comma"):
            net.predict(read(text))
        assert net.predict(read(text, index_col=False)).tolist() == [0, 1]


@pytest.mark.parametrize("with_id", [False, True])
@pytest.mark.parametrize("most", [(500, 50, 2), (500, 500, 500), (40, 900, 2)])
def test_whole_numbers_do_not_hide_a_shift(tmp_path, most, with_id):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.integers(0, most, (60, 3)), columns=["size", "age", "kids"])
    table["bought"] = (table["size"] > most[0] / 2).astype(int)
    nc.train(*nc.from_table(table, "bought"), iterations=5).save(tmp_path / "net.npz")
    net = nc.load_network(tmp_path / "net.npz")
    table = table.drop_duplicates("size").drop_duplicates("age")
    table = table.reset_index(names="id", drop=not with_id)
    for rows in (table, table[:1], table[5:8], table.assign(bought=None)):
        header, _, body = rows.to_csv(index=False, lineterminator="\n").partition("\n")
        with pytest.raises(ValueError, match="end in a comma"):
            net.predict(read(header + "\n" + body.replace("\n", ",\n")))
        blank = rows.assign(bought=None)
        assert_array_equal(net.predict(blank), net.predict(rows.drop(columns="bought")))


def test_the_label_is_no_feature():
    with pytest.raises(ValueError, match="'species' is the label itself"):
        nc.train(KNOWN, KNOWN.species)


def test_names_stay_with_rows_and_copies_alone():
    assert X.names[2:4] == ["island = Torgersen", "bill_length_mm"]
    kept = [X[::2], X[y == "Gentoo", :], X[[1, 2]], X[0], X.copy(), X.astype(np.float32)]
    kept += [copy.deepcopy(X), pickle.loads(pickle.dumps(X))]
    assert [part.names for part in kept] == [X.names] * len(kept)
    lost = [X[:, ::-1], X[..., ::-1], X[:10].T, X / 10, X[0][::-1], X[:10, 0], np.roll(X, 1, 1)]
    lost += [X[X > 0][:10], X[:10][np.eye(10, dtype=bool)], np.sort(X), X.mean(axis=0)]
    assert [getattr(part, "names", None) for part in lost] == [None] * len(lost)
    assert type(X.sum()) is np.float64 and repr(X[0]).startswith("array(")


def test_the_report_shows_a_network_that_always_guesses_the_commonest():
    always_no = nc.Network([np.array([[1.0, 0], [-1, 0]])], np.array(["no", "yes"]), [])
    report = always_no.report(np.zeros((20, 1)), ["no"] * 17 + ["No", "yes", "maybe"])
    assert report.accuracy == report.baseline == 0.9
    assert repr(report).splitlines() == [
        "class  examples    right  accuracy",
        "maybe         1        0      0.0%",
        "no           18       18    100.0%",
        "yes           1        0      0.0%",
        "all          20       18     90.0%",
        "Always guessing the commonest, no, scores 90.0%.",
    ]


@pytest.mark.parametrize("rows", [KNOWN.iloc[:, 2:5], KNOWN.iloc[:, 2:5].to_numpy()])
def test_labels_grouped_as_advised_can_be_learned_and_scored(rows):
    weight = pd.cut(KNOWN.body_mass_g, [0, 4500, 9000])
    report = nc.train(rows, weight).report(rows, weight)
    assert list(report.examples) == ["(0, 4500]", "(4500, 9000]"] and report.accuracy > 0.85

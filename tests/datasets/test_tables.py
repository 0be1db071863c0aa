import io

import numpy as np
import pandas as pd
import pytest

import nncourse as nc


def read(text, **options):
    return pd.read_csv(io.StringIO(text), **options)


def held_out_accuracy(X, y):
    X_train, y_train, X_val, y_val = nc.split(X, y)
    return nc.train(X_train, y_train).accuracy(X_val, y_val)


CLEAN = "size,colour,ripe,kind\n1.5,red,True,1\n2,green,False,2\n3,red,True,1\n"
PENGUINS = nc.load_penguins()


def test_penguins(capsys):
    table = nc.load_penguins()
    X, y = nc.from_table(table, "species")
    assert X.shape == (333, 10)
    assert (y[0], X[0].tolist()) == ("Adelie", [0, 0, 1, 39.1, 18.7, 181, 3750, 0, 1, 2007])
    said = capsys.readouterr().out
    assert "Dropped 11 of 344 rows" in said
    assert "'island' as 3 features: Biscoe, Dream, Torgersen" in said
    assert table.equals(PENGUINS)
    assert held_out_accuracy(X, y) >= 0.9


def test_iris_without_a_header(shared):
    path = shared / "samples/tables/iris_no_header.txt"
    X, y = nc.from_table(pd.read_csv(path, header=None), 4)
    assert X.shape == (150, 4)
    assert held_out_accuracy(X, y) >= 0.9


def test_kaggle_digits(shared):
    table = pd.read_csv(shared / "samples/tables/kaggle_digits.csv")
    X, y = nc.from_table(table, "label")
    np.testing.assert_array_equal(np.column_stack([y, X]), table)


@pytest.mark.parametrize(
    "table",
    [
        read(CLEAN),
        read(CLEAN).convert_dtypes(),
        read(CLEAN, dtype=str),
        read(CLEAN).astype({"colour": "category"}),
        read(CLEAN).set_axis([7, 7, 2]),
        read(read(CLEAN).to_csv()),
        read(CLEAN.replace(",", " , ")),
        read(CLEAN.replace("kind", "Kind")),
        read(CLEAN.replace("\n", ",,\n")),
        read(CLEAN.replace("3,red,True", "3,RED.,true")),
        read(CLEAN.replace("3,red", "3,ｒｅｄ")),
        read(CLEAN + ",,,\n,,,\n"),
        read(CLEAN + "?,red,True,1\n4, ?,True,1\n4,red,-,2\n4,red,True,\n"),
    ],
)
def test_untidy_tables_give_the_same_result(table):
    X, y = nc.from_table(table, "kind")
    assert X.tolist() == [[1.5, 0, 1, 1], [2, 1, 0, 0], [3, 0, 1, 1]]
    assert (y.tolist(), y.dtype.kind, X.dtype) == ([1, 2, 1], "i", np.float64)


@pytest.mark.parametrize(
    "labels", [["+", "-", "+"], [True, False, True], pd.Categorical(["Aa", "aa", "AA"])]
)
def test_labels_are_kept(labels):
    _, y = nc.from_table(pd.DataFrame({"x": [1, 2, 3], "y": labels}), "y")
    assert repr(y.tolist()) == repr(list(labels))


def test_merged_spellings_are_reported(capsys):
    nc.from_table(read(CLEAN + "4,Red,True,1\n"), "kind")
    assert "'Red' as 'red'" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["1.5", "heavy", "2", "3"], r"the text 'heavy'.*na_values=\['heavy'\]"),
        (["1,5", "2", "2,5", "3,5"], "the text '1,5'.*decimal=','"),
        (["1,200", "950", "3,400", "2,000"], "thousands=','"),
        (["$5", "$6", "$5", "$6"], "remove any units"),
        ([f"{n} kg" for n in range(43)], "remove any units"),
        (["2024-01-31", "2024-02-01"], "dates"),
        (["31/01/2024", "1 Feb 2024"], "dates"),
        (pd.to_datetime(["2024-01-31", "2024-02-01"]), "dates"),
        ([1, np.inf], "infinite"),
        ([f"bird {n}" for n in range(344)], "identifiers.*drop"),
        (range(1, 345), "identifiers.*drop"),
    ],
)
def test_a_bad_column_is_named(values, message):
    with pytest.raises(ValueError, match=f"Column 'extra'.*{message}"):
        nc.from_table(PENGUINS.assign(extra=np.resize(values, 344)), "species")


@pytest.mark.parametrize("name", ["Id", "PassengerId", "customer_id", "Serial No."])
def test_numbers_named_as_identifiers(name):
    with pytest.raises(ValueError, match=f"'{name}' looks like identifiers"):
        nc.from_table(read(CLEAN).assign(**{name: [907, 12, 55]}), "kind")


@pytest.mark.parametrize("name", ["humid", "ACID", "body mass index"])
def test_measurements_are_not_identifiers(name):
    X, _ = nc.from_table(read(CLEAN).assign(**{name: [907, 12, 55]}), "kind")
    assert X[:, -1].tolist() == [907, 12, 55]


@pytest.mark.parametrize(
    ("table", "label", "message"),
    [
        (read(CLEAN), "type", "'type'.*'size', 'colour', 'ripe', 'kind'"),
        (read(CLEAN.replace(",", ";")), "kind", "one column.*sep=';'"),
        (read(CLEAN.replace(",", ";").replace(".", ",")), "kind", "one column.*sep=';'"),
        (read(CLEAN.replace(",", "\t")), "kind", r"sep='\\t'"),
        (read("My fruit,,,\n\n" + CLEAN), "kind", "header=1"),
        (read("My fruit\n" + CLEAN), "kind", "header=1"),
        (read(CLEAN, header=None), "kind", "header=0"),
        (read("5.1,3.5,a\n4.9,3,a\n6,2,b\n"), "kind", "header=None"),
        (read("5.1,3.5,a\n4.9,3,a\n6,2,b\n"), "a", "header=None"),
        (read(CLEAN, index_col="kind"), "kind", "reset_index"),
        (read(CLEAN)[:0], "kind", "at least one row"),
        (read(CLEAN)[["size", "size", "kind"]], "kind", "a different name"),
        (read(CLEAN)[["kind"]], "kind", "a column to learn from"),
        (read("a,b,kind\n1,,x\n,2,y\n"), "kind", "Every row.*1 in 'a', 1 in 'b'"),
        (PENGUINS, "bill_length_mm", "a few classes"),
        ("penguins.csv", "species", "pd.read_csv"),
    ],
)
def test_a_misread_table_gets_a_remedy(table, label, message):
    with pytest.raises(ValueError, match=message):
        nc.from_table(table, label)


def test_a_measurement_grouped_as_advised_can_be_learned():
    table = PENGUINS.assign(body_mass_g=pd.cut(PENGUINS.body_mass_g, 2))
    assert held_out_accuracy(*nc.from_table(table, "body_mass_g")) > 0.8

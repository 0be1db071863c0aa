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
    ],
)
def test_untidy_tables_give_the_same_result(table):
    X, y = nc.from_table(table, "kind")
    assert X.tolist() == [[1.5, 0, 1, 1], [2, 1, 0, 0], [3, 0, 1, 1]]
    assert (y.tolist(), y.dtype.kind, X.dtype) == ([1, 2, 1], "i", np.float64)


def test_every_way_to_write_a_gap_drops_its_row():
    gaps = "?,red,True,1\n4, ?,True,1\n4,red,-,2\n4,red,True,\n"
    X, y = nc.from_table(read(CLEAN + 11 * CLEAN.partition("\n")[2] + gaps), "kind")
    assert X.tolist() == 12 * [[1.5, 0, 1, 1], [2, 1, 0, 0], [3, 0, 1, 1]]
    assert (y.tolist(), y.dtype.kind) == (12 * [1, 2, 1], "i")


def with_gaps(rows):
    table = pd.DataFrame({"age": 30.0, "dose": 2.5, "kind": ["ill"] * 20 + ["well"] * 80})
    table.loc[rows, "dose"] = np.nan
    return table


def test_a_tenth_of_the_table_and_a_fifth_of_a_class_may_go():
    _, y = nc.from_table(with_gaps(range(16, 26)), "kind")
    assert (len(y), sum(y == "ill")) == (90, 16)


@pytest.mark.parametrize(
    ("rows", "loss"),
    [(range(20, 31), "11 of 100 rows,"), (range(5), r"5 of 100 rows \(class ill loses 5 of 20\)")],
)
def test_more_than_that_is_refused_with_ways_on(rows, loss):
    table = with_gaps(rows)
    ways = r"drop\(columns=\['dose'\]\).*fillna.*dropna\(subset=\['dose'\]\)"
    for use in (nc.train, nc.split):
        with pytest.raises(ValueError, match=loss):
            use(table.drop(columns="kind"), table.kind.tolist())
    with pytest.raises(ValueError, match=f"{loss}.*{len(rows)} in 'dose'\\..*{ways}"):
        nc.from_table(table, "kind")
    assert len(nc.from_table(table.dropna(subset=["dose"]), "kind")[1]) == 100 - len(rows)


@pytest.mark.parametrize("word", ["None", "NA"])
def test_a_class_that_pandas_takes_for_a_gap(word, capsys):
    text = "dose,pain\n" + "1,Mild\n2,Severe\n" * 10
    nc.from_table(read(text + f"3,{word}\n"), "pain")
    assert "keep_default_na=False" in capsys.readouterr().out
    text += f"3,{word}\n" * 10 + "4,\n"
    with pytest.raises(ValueError, match="real value of 'pain'.*keep_default_na=False"):
        nc.from_table(read(text), "pain")
    table = read(text, index_col=False, keep_default_na=False, na_values=[""])
    assert set(nc.from_table(table.astype({"pain": "category"}), "pain")[1]) == {
        "Mild",
        "Severe",
        word,
    }


@pytest.mark.parametrize("label", ["gene", "tall"])
def test_spellings_are_not_merged_into_a_single_value(label):
    table = pd.DataFrame({"gene": ["AA", "Aa", "aa"], "tall": [1, 1, 0]})
    with pytest.raises(ValueError, match="'gene' holds only 'AA', 'Aa', 'aa'.*'category'"):
        nc.from_table(table, label)
    assert nc.from_table(table.astype({"gene": "category"}), "tall")[0].shape == (3, 3)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_a_repeated_header_is_named_once(mark):
    table = read(CLEAN + mark + CLEAN)
    with pytest.raises(ValueError, match="come again, in row 3") as caught:
        nc.from_table(table, "kind")
    advised = eval(str(caught.value).split("leave it out with ")[1].rstrip("."))
    assert nc.from_table(advised, "kind")[0].tolist()[3:] == [
        [1.5, 0, 1, 1],
        [2, 1, 0, 0],
        [3, 0, 1, 1],
    ]


@pytest.mark.parametrize(
    "use",
    [
        nc.train,
        nc.split,
        lambda X, y: nc.Network([np.zeros((2, 3))], np.arange(2), []).accuracy(X, y),
        lambda X, y: nc.one_vs_all(X, y, 2, 1),
        lambda X, y: nc.train_templates(X, y, 2),
        lambda X, y: nc.logistic_cost(np.zeros(3), X, y, 0),
        lambda X, y: nc.backprop([np.zeros((2, 3))], X, pd.get_dummies(y), 0),
    ],
)
def test_rows_that_were_shuffled_without_their_labels(use):
    points, labels = nc.toy_data("xor", m=20)
    X, y = pd.DataFrame(points).sample(frac=1, random_state=0), pd.Series(labels)
    with pytest.raises(ValueError, match="different orders: row 18 would get the label of row 0"):
        use(X, y)
    use(X, y.loc[X.index])
    use(X.reset_index(drop=True), y.set_axis(y.index + 100))  # other values say nothing of order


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
        (read("a,b,kind\n1,,x\n,2,y\n"), "kind", "lose 2 of 2 rows.*1 in 'a', 1 in 'b'"),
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


def test_labels_too_large_for_an_integer_stay_apart():
    table = pd.DataFrame({"size": [3, 1, 4, 1], "kind": [1e19, 2e19, 1e19, 2e19]})
    assert nc.from_table(table, "kind")[1].tolist() == [1e19, 2e19, 1e19, 2e19]


def test_a_row_of_totals_is_pointed_out():
    rows = "kind,colour,size\n" + "a,red,3\nb,blue,1\n" * 10
    with pytest.raises(ValueError, match="class Total loses 1 of 1.*last row is a total"):
        nc.from_table(read(rows + "Total,,40\n"), "kind")

"""Tables, files and in-place prediction. nbsql replaces only what it made."""

import csv
import json
from pathlib import Path

import openpyxl
import pyarrow.parquet
import pytest

import nbsql
from tests.support.samples import COLOURS, as_dicts, assert_same_rows, by_id, mixed


@pytest.fixture
def model(backend, db):
    return db.train("m", backend.create("t", *mixed(40)), target="y")


def test_our_table_is_refilled(backend, model):
    model.predict("t").to_table("scored")
    backend.execute("CREATE VIEW on_top AS SELECT id, predicted_y FROM scored")
    backend.insert("t", mixed(5, first_id=40, seed=1)[1])
    model.predict("t").to_table("scored")
    assert_same_rows(by_id(backend.query("SELECT * FROM scored")), by_id(model.predict("t").rows()))
    assert len(backend.query("SELECT * FROM on_top")) == 45


@pytest.mark.gap("spark", "it has no indexes")
def test_a_refilled_table_keeps_its_index_as_classes_change(backend, db, model):
    model.predict("t", keep="id").to_table("scored")
    backend.execute("CREATE UNIQUE INDEX one_per_id ON scored (id)")
    backend.execute("UPDATE t SET y = 'C' WHERE y = 'A'")
    model.retrain().predict("t", keep="id").to_table("scored")
    rows = backend.query("SELECT * FROM scored")
    assert list(rows[0])[3:] == ["probability_A", "probability_B", "probability_C"]
    assert {row["probability_A"] for row in rows} == {0}
    assert rows[0]["probability_B"] + rows[0]["probability_C"] == pytest.approx(1)
    with pytest.raises(Exception, match=r"(?i)unique|duplicate"):
        backend.execute("INSERT INTO scored (id) VALUES (1)")


def test_nothing_of_the_users_is_replaced_unasked(backend, model):
    backend.create("mine", *COLOURS)
    backend.execute("CREATE VIEW my_view AS SELECT * FROM t")
    result = model.predict("my_view")
    for send in (result.to_table, result.to_view):
        with pytest.raises(nbsql.NbsqlError, match=r"not made by nbsql.*--replace"):
            send("mine")
        for source in ("my_view", "t"):
            with pytest.raises(nbsql.NbsqlError, match="is what this result is read from"):
                send(source, replace=True)
        with pytest.raises(nbsql.NbsqlError, match="reserved"):
            send("nbsql_models", replace=True)
    assert len(backend.query("SELECT * FROM mine")) == 4
    for send in (result.to_table, result.to_view, result.to_table):
        send("mine", replace=True)
        assert len(backend.query("SELECT * FROM mine")) == 40


def test_a_table_made_again_by_the_user_is_theirs(backend, model):
    model.predict("t").to_table("scored")
    backend.execute("DROP TABLE scored")
    backend.create("scored", *COLOURS)
    with pytest.raises(nbsql.NbsqlError, match="not made by nbsql"):
        model.predict("t").to_table("scored")


@pytest.mark.gap("spark", "it cannot update rows")
def test_in_place_writes_only_what_changed(backend, model):
    backend.insert("t", [[0, None, None, None]] * 2)
    expected = model.predict("t").rows()
    assert model.predict_in_place("t", where="id < 10 OR id = 39") == 13
    assert backend.column("SELECT COUNT(predicted_y) FROM t") == [13]
    assert model.predict_in_place("t") == 29
    assert model.predict_in_place("t") == 0

    def in_order(rows):
        return sorted(rows, key=lambda row: (row["id"], row["y"] or ""))

    written = in_order(backend.query("SELECT * FROM t"))
    assert_same_rows(
        written, [{name: row[name] for name in written[0]} for row in in_order(expected)]
    )
    backend.execute("UPDATE t SET x = 0.123 WHERE id = 5")
    assert model.predict_in_place("t") == 1
    assert "Nothing changed" not in model.retrain().notes[-1]
    assert list(model.features) == ["c", "x"]


@pytest.mark.gap("spark", "it cannot update rows")
def test_in_place_tells_levels_apart_exactly(backend, db):
    backend.create("t", COLOURS[0], [["a", "A"], ["A", "B"], ["a ", "C"], ["", "D"], [None, "A"]])
    db.train("m", "t", target="y", priors="uniform").predict_in_place("t")
    assert backend.column("SELECT COUNT(*) FROM t WHERE predicted_y = y") == [5]


@pytest.mark.gap("spark", "it cannot update rows")
def test_in_place_changes_nothing_when_refused(backend, model):
    backend.create(
        "theirs", {"c": "text", "x": "double", "predicted_y": "text"}, [["p", 1, "mine"]]
    )
    backend.execute("CREATE VIEW v AS SELECT * FROM t")
    for table, where, message in [
        ("theirs", None, "that nbsql did not add"),
        ("v", None, "is not a table"),
        ("t", "nothing_such > 1", "nothing_such"),
        ("t", "id < 3) OR (1 = 1", "one SQL condition"),
    ]:
        with pytest.raises(nbsql.NbsqlError, match=message):
            model.predict_in_place(table, where=where)
    assert backend.query("SELECT * FROM theirs") == [{"c": "p", "x": 1, "predicted_y": "mine"}]
    assert len(backend.query("SELECT * FROM t")[0]) == 4


@pytest.mark.engines("spark")
def test_spark_suggests_a_table_instead_of_in_place(model):
    with pytest.raises(nbsql.NbsqlError, match="--table"):
        model.predict_in_place("t")


def read_back(path):
    if path.endswith(".parquet"):
        return pyarrow.parquet.read_table(path).to_pylist()
    if path.endswith(".json"):
        return json.loads(Path(path).read_text())
    names, *rows = openpyxl.load_workbook(path).active.values
    return as_dicts(names, rows)


def test_files(model):
    result = model.predict("t")
    for path in ("out.parquet", "out.json", "out.xlsx"):
        result.to_file(path)
        assert_same_rows(by_id(read_back(path)), by_id(result.rows()))


def test_a_file_is_replaced_only_if_it_is_ours_and_untouched(memory):
    Path("in.csv").write_text("c,code,y\nred,007,A\nred,1.50,A\nblue,NA,A\nblue,,B\n")
    result = memory.train("m", "in.csv", target="y", features="c").predict("in.csv")
    result.to_file("out.csv")
    result.to_file("out.csv")
    with Path("out.csv").open() as file:
        assert [row["code"] for row in csv.DictReader(file)] == ["007", "1.50", "NA", ""]
    with Path("out.csv").open("a") as file:
        file.write("my remark\n")
    for path, replace, message in [
        ("out.csv", False, "has changed since.*--replace"),
        ("in.csv", True, "is what this result is read from"),
        ("out.doc", True, "Cannot tell the format"),
        ("no/folder.csv", True, "Cannot write"),
    ]:
        with pytest.raises(nbsql.NbsqlError, match=message):
            result.to_file(path, replace=replace)
    assert "my remark" in Path("out.csv").read_text()
    result.to_file("out.csv", replace=True)
    assert "my remark" not in Path("out.csv").read_text()
    assert sorted(path.name for path in Path().iterdir()) == ["in.csv", "out.csv"]


def test_spreadsheet_cells_are_never_formulas(memory):
    rows = [{"=c": "=1+1", "y": "=HYPERLINK(1)"}]
    memory.train("m", rows, target="y").predict(rows).to_file("out.xlsx")
    cells = [cell for row in openpyxl.load_workbook("out.xlsx").active for cell in row]
    assert [cell.data_type for cell in cells if str(cell.value).startswith("=")] == ["s"] * 4

"""A scored file is read as the model needs, and its own columns come out as they went in."""

import csv
import datetime
import zipfile
from decimal import Decimal
from pathlib import Path

import duckdb
import openpyxl
import pytest

import nbsql
from nbsql import NbsqlError
from tests.support.samples import as_dicts, assert_same_rows

NAMES = ["zip", "plan", "member", "x", "y"]
TRAINING = as_dicts(
    NAMES,
    [
        ["01234", "NA", True, 1.5, "Yes"],
        ["01234", "true", True, 2.5, "Yes"],
        ["1234", "1.50", False, 3.5, "No"],
        ["SW1A", "basic", True, 5.0, "No"],
        ["90210", "basic", False, 4.0, "No"],
    ],
)


def saved(*lines):
    Path("t.csv").write_text("".join(f"{line}\n" for line in lines))
    return "t.csv"


@pytest.fixture
def model(memory):
    return memory.train("m", TRAINING, target="y")


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("01234,1.50,true,2", ["01234", "1.50", True, 2.0]),
        ("1234,true,0,", ["1234", "true", False, None]),
        (",,,3", [None, None, None, 3.0]),
        ("90210,NA,NA,NA", ["90210", "NA", None, None]),
        (" 01234 ,?,FALSE,unknown", ["01234", None, False, None]),
    ],
)
def test_a_short_file_is_scored_like_the_same_rows_in_a_table(db, line, row):
    model = db.train("m", TRAINING, target="y")
    expected = model.predict([TRAINING[0], *as_dicts(NAMES, [[*row, None]] * 10)], keep=[]).rows()
    file = saved("ZIP,Plan,member,x", *[line] * 10)
    assert_same_rows(model.predict(file, keep=[]).rows(), expected[1:])


def test_labels_and_codes_keep_their_spelling(memory):
    file = saved("zip,y", "01234,Yes", "01234,Yes", "1234,No", "1234,No")
    rows = memory.train("m", file, target="y").predict(file).rows()
    pairs = [(row["zip"], row["predicted_y"]) for row in rows]
    assert pairs == [("01234", "Yes")] * 2 + [("1234", "No")] * 2


def test_text_where_the_model_needs_a_number_is_refused(model):
    with pytest.raises(NbsqlError, match=r'Line 3 .* "2 kg" in "x", where a number is needed'):
        model.predict(saved("zip,plan,member,x", "1234,basic,true,1", "1234,basic,true,2 kg"))


OWN = [
    ["zip", "plan", "member", "x", "phone", "serial", "note", "price", "day"],
    ["01234", "basic", "TRUE", "1.50", "+4930123456", "1" * 22, " NA", "1,234", "01/02/2024"],
    ["1234", "?", "false", "NA", "+4930123457", "2" * 22, "=1+1", "2,345", "02/02/2024"],
]


@pytest.fixture
def own():
    with Path("own.csv").open("w", newline="") as stream:
        csv.writer(stream).writerows(OWN)
    return "own.csv"


def test_a_csv_result_repeats_every_cell(db, own):
    db.train("m", TRAINING, target="y").predict(own).to_file("out.csv", verbatim=True)
    with Path("out.csv").open(newline="") as stream:
        assert [row[: len(OWN[0])] for row in csv.reader(stream)] == OWN


def test_a_typed_result_converts_only_what_loses_nothing(model, own):
    first = list(model.predict(own).rows()[0].values())
    assert first[: len(OWN[0])] == ["01234", "basic", True, 1.5, *OWN[1][4:7], 1234, "01/02/2024"]


def test_text_in_a_workbook_is_never_a_formula(model):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "#N/A", "007", "2024-01-31"]
    model.predict([TRAINING[0] | {"=A1": text} for text in texts], keep=["=A1"]).to_file("o.xlsx")
    cells = openpyxl.load_workbook("o.xlsx").active["A"]
    assert [cell.value for cell in cells] == ["=A1", *texts]
    assert {(cell.data_type, cell.quotePrefix) for cell in cells} == {("s", True)}
    assert b"<f>" not in zipfile.ZipFile("o.xlsx").read("xl/worksheets/sheet1.xml")


def test_what_a_spreadsheet_would_spoil_is_written_as_text(model):
    spoiled = [10**17 + 1, Decimal("1.2345678901234567"), float("inf"), datetime.date(1850, 1, 2)]
    values = dict(zip("abcdef", [*spoiled, Decimal("1.5"), 7], strict=True))
    model.predict([TRAINING[0] | values], keep=list(values)).to_file("o.xlsx")
    cells = openpyxl.load_workbook("o.xlsx").active[2][:6]
    assert [cell.value for cell in cells] == [*map(str, spoiled), 1.5, 7]


def test_odd_characters_survive_a_workbook(model):
    text = "bell\a, return\r\n, _x000A_ and \uffff."
    model.predict([TRAINING[0] | {"note": text}]).to_file("o.xlsx")
    assert model.predict("o.xlsx").rows()[0]["note"] == text


def test_parquet_columns_named_like_duckdbs_own_do_not_reorder_rows(memory):
    duckdb.sql("SELECT 9 - i AS file_row_number, i % 2 AS y FROM range(9) t(i)").to_parquet("t.pq")
    model = memory.train("m", "t.pq", target="y", numeric="file_row_number")
    assert [row["file_row_number"] for row in model.predict("t.pq").rows()] == [*range(9, 0, -1)]


def test_parquet_several_times_larger_than_memory():
    rows, limit = 2_000_000, 64_000_000
    noise = ", ".join(f"random() AS noise_{n}" for n in range(11))
    duckdb.sql(
        f"SELECT i AS id, i % 2 + random() / 9 AS x, {noise}, i % 2 AS y FROM range({rows}) t(i)"
    ).to_parquet("big.parquet", compression="uncompressed", row_group_size=20_000)
    assert Path("big.parquet").stat().st_size > 3 * limit

    connection = duckdb.connect("t.duckdb", config={"memory_limit": f"{limit}B", "threads": 1})
    result = nbsql.connect(connection).train("m", "big.parquet", target="y").predict("big.parquet")
    result.to_file("out.parquet")
    result.to_table("scores")
    for source, position in (("'out.parquet'", "file_row_number"), ("scores", "rowid")):
        right = f"SELECT COUNT(*) FROM {source} WHERE predicted_y = y AND id = {position}"
        assert connection.sql(right).fetchall() == [(rows,)]

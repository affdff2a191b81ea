"""Inferred kinds, sources, and what training refuses."""

import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sqlalchemy as sa

import nbsql
from tests.support.samples import COLOURS, as_dicts, assert_same_rows, by_id, mixed


def test_kinds_are_inferred_and_skips_are_noted(backend, db):
    columns = {"customer_id": "integer", "n": "integer", "email": "text", "plan": "text"}
    columns |= {"flag": "integer", "paid": "double", "y": "text"}
    rows = [
        [
            n % 7,
            n + n // 4,
            f"{n}@example.org",
            "aab"[n % 3],
            n // 2 % 2,
            n * n / 7,
            [None, " ", *"AB" * 9][n % 20],
        ]
        for n in range(60)
    ]
    model = db.train("m", backend.create("t", columns, rows), target="y")
    assert model.features == {"plan": "categorical", "flag": "categorical", "paid": "numeric"}
    assert model.notes == [
        'Left out 6 rows with no label in "y".',
        'Skipped "customer_id" (named like an id). To include it, name it as categorical.',
        'Skipped "n" (a row number). To include it, name it as numeric.',
        'Skipped "email" (nearly all values differ). To include it, name it as categorical.',
    ]
    with nbsql.connect(backend.database) as again:
        opened = again.model("m")
        assert (opened.features, opened.notes, opened.classes) == (
            model.features,
            model.notes,
            ["A", "B"],
        )


@pytest.mark.gap("spark", "it has no primary keys")
def test_a_key_and_a_date_are_skipped_unless_named(backend, db):
    columns = {"code": "INTEGER PRIMARY KEY", "day": "DATE", "c": "text", "y": "text"}
    backend.create(
        "t", columns, [[n * n, f"2027-01-0{1 + n % 2}", "p", "AB"[n % 2]] for n in range(6)]
    )
    assert db.train("m", "t", target="y").features == {"c": "categorical"}
    model = db.train("m", "t", target="y", features=["code", "day"])
    assert model.features == {"code": "numeric", "day": "categorical"}
    model = db.train("m", "t", target="y", categorical="day", exclude="c")
    (row,) = model.predict([{"day": datetime.date(2027, 1, 1)}]).rows()
    assert row["probability_A"] == pytest.approx(0.8)


def test_columns_of_an_earlier_prediction_are_no_features(memory):
    rows = [row | {"probability_of_rain": row["x"]} for row in as_dicts(*mixed(50))]
    scored = memory.train("m", rows, target="y").predict(rows).rows()
    assert list(memory.train("m", scored, target="y").features) == ["c", "x", "probability_of_rain"]
    assert list(memory.train("other", scored, target="c").features) == [
        "x",
        "y",
        "probability_of_rain",
    ]


def test_files_and_frames_work_with_any_database(backend, db):
    columns, rows = mixed(40)
    frame = pd.DataFrame(rows, columns=list(columns)).iloc[::-1]
    frame.to_csv("t.csv", index=False)
    expected = db.train("m", backend.create("t", columns, rows), target="y").predict("t").rows()
    expected = by_id(expected)[::-1]
    model = db.train("from_file", "t.csv", target="y")
    assert_same_rows(model.predict("t.csv").rows(), expected)
    result = model.predict(frame).df()
    assert result.index.equals(frame.index)
    assert list(result["probability_A"]) == pytest.approx(
        [row["probability_A"] for row in expected]
    )
    assert model.predict(frame, keep="id").arrow()["id"].to_pylist() == list(frame["id"])


@pytest.mark.parametrize(
    "convert",
    [
        lambda rows: rows,
        pd.DataFrame,
        lambda rows: pd.DataFrame(rows).convert_dtypes(),
        lambda rows: pd.DataFrame(rows).astype({"c": "category", "y": "category"}),
        lambda rows: pd.DataFrame(rows).to_dict("records"),
        pl.DataFrame,
        pl.LazyFrame,
        pa.Table.from_pylist,
        lambda rows: pl.DataFrame(rows).write_parquet("t.parquet") or "t.parquet",
        lambda rows: pl.DataFrame(rows).write_ndjson("t.jsonl") or nbsql.File("t.jsonl"),
    ],
)
def test_each_source_gives_the_same_rows_in_order(memory, convert):
    rows = as_dicts(*mixed(5_000))[::-1]
    expected = memory.train("m", rows, target="y").predict(rows).rows()
    assert [row["id"] for row in expected] == [row["id"] for row in rows]
    source = convert(rows)
    result = memory.train("other", source, target="y").predict(source, keep="id").rows()
    assert_same_rows(result, [{name: row[name] for name in result[0]} for row in expected])


def test_sqlalchemy_tables_and_selects(backend, db):
    backend.create("t", COLOURS[0], [*COLOURS[1], ["50%", "C"]])
    table = sa.table("t", sa.column("c"), sa.column("y"))
    model = db.train("m", sa.select(table).where(table.c.c != "50%"), target="y")
    assert model.classes == ["A", "B"]
    assert len(model.predict(table).rows()) == 5


def test_a_random_sample_is_drawn_once():
    connection = duckdb.connect()
    connection.execute(
        "CREATE TABLE t AS SELECT range % 3 AS y, random() AS x, 'a' AS c FROM range(9000)"
    )
    connection.execute("CREATE VIEW some_rows AS FROM t WHERE random() < 0.5")
    nbsql.connect(connection).train("m", "some_rows", target="y")
    totals = [
        connection.sql(f"SELECT label, row_count FROM nbsql_{table} ORDER BY 1").fetchall()
        for table in ("class_counts", "value_counts", "numeric_stats")
    ]
    assert totals[0] == totals[1] == totals[2]


@pytest.mark.parametrize(
    "labels",
    [
        [False, True],
        [2, 10],
        [0.5, 3.0],
        [Decimal("1.50"), Decimal("10.25")],
        [datetime.date(2027, 1, d) for d in (1, 2)],
    ],
)
def test_a_label_keeps_its_type(memory, labels):
    rows = [{"c": "pq"[n % 2], "y": labels[n % 2]} for n in range(4)]
    model = memory.train("m", rows, target="y")
    predicted = [row["predicted_y"] for row in model.predict(rows[:2]).rows()]
    assert [(type(v), v) for v in model.classes + predicted] == [(type(v), v) for v in labels * 2]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("custmers", {}, 'no table, view or file "custmers". Did you mean "customers"'),
        ("gone.csv", {}, 'no file "gone.csv"'),
        ("customers", {"target": "yy"}, 'Table "customers" has no column "yy". Did you mean "y"'),
        ("customers", {"exclude": ["zzz"]}, 'no column "zzz". Its columns are "id", "c"'),
        ("SELECT * FROM customers WHERE id < 0", {}, "has no rows"),
        ("SELECT c, NULL AS y FROM customers", {}, 'no row with a label in "y"'),
        ("SELECT nothing_such FROM customers", {}, "source query failed.*nothing_such"),
        ("SELECT 1; DROP TABLE customers", {}, "several statements"),
        ("SELECT id, y FROM customers", {}, 'no column to use as a feature. Skipped "id"'),
        ("customers", {"target": "id"}, '"id" has 200 values in 200 rows'),
        (
            "customers",
            {"numeric": ["c"]},
            '"c" has the type .* cannot be numeric. Name it as categ',
        ),
        ("customers", {"numeric": "x", "binned": "x"}, "named as numeric and as binned"),
        ("customers", {"features": ["y"]}, '"y" is the target'),
        ("customers", {"features": "c", "numeric": "x"}, "Add it to features"),
        ("customers", {"weight": "x"}, 'weight "x" is negative or missing in [0-9]+ rows'),
        ("customers", {"weight": "c"}, "must be a column of numbers"),
        ("customers", {"alpha": -1}, "alpha must be a number from 0"),
        ("customers", {"alpha": float("nan")}, "alpha must be"),
        ("customers", {"bins": 1}, "bins must be a whole number from 2"),
        ("customers", {"variance": "n-1"}, 'one of "population", "sample"'),
        ("customers", {"priors": {"A": 0.5, "B": 0.6}}, "must sum to 1"),
        ("customers", {"priors": {"A": 1}}, 'none for "B"'),
        ("customers", {"priors": {"A": 0.5, "B": 0.4, "Z": 0.1}}, '"Z", which is not a class'),
        ([], {}, "has no rows"),
        ([{"a": 1, "A": 2, "y": "p"}], {}, "cannot tell apart"),
        (42, {}, "Cannot read a int"),
    ],
)
@pytest.mark.engines("duckdb", "postgresql")
def test_bad_input_is_explained_and_changes_nothing(backend, db, source, options, message):
    backend.create("customers", *mixed(200))
    with pytest.raises(nbsql.NbsqlError, match=message):
        db.train("m", source, **{"target": "y"} | options)
    assert backend.tables() == {"customers"}
    assert db.models() == []


def test_models_and_results_display_as_text(memory):
    rows = [{"<b>": "<i>", "y": "<script>"}] * 12
    model = memory.train("m", rows, target="y")
    for shown in (model, model.predict(rows)):
        assert "<script>" in repr(shown)
        assert "&lt;script&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()

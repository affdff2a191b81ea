"""Tables as they are found in databases: other schemas, rich types, partitions, many rows."""

import csv
import datetime
import itertools
import json
import sys
import uuid
from decimal import Decimal
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

from tests.support.processes import before_each_statement, repeating
from tests.support.samples import COLOURS, PLANS, assert_same_rows, by_id, mixed

UUIDS = tuple(f"'{uuid.UUID(int=number)}'" for number in (1, 2))
DAYS = "'2026-01-02'", "'2026-03-04'"
TIMES = "'2026-01-02 03:04:05.678'", "'2026-03-04 05:06:07'"
MOODS = "'glad'", "'sad'"
COMMON = {
    "amount": ("NUMERIC(10, 2)", "1.50", "3.00"),
    "ratio": ("FLOAT4", "0.1", "2.5"),
    "code": ("CHAR(4)", "'ab'", "'cd'"),
    "flag": ("BOOLEAN", "FALSE", "TRUE"),
    "day": ("DATE", *DAYS),
    "clock": ("TIME", "'01:02:03'", "'14:05:06'"),
    "document": ("JSON", """'{"a": [1, 2]}'""", """'{"b": null}'"""),
}
RICH = {
    "mood": ("mood", *MOODS),
    "token": ("UUID", *UUIDS),
    "moment": ("TIMESTAMP", *TIMES),
    "instant": ("TIMESTAMPTZ", *TIMES),
    "span": ("INTERVAL", "'1 day'", "'2 hours'"),
    "tags": ("TEXT[]", "ARRAY['a', 'b']", "ARRAY['c']"),
    "bytes": ("BYTEA", r"'\x01'", r"'\xff'"),
}
MYSQL = COMMON | {
    "mood": ("ENUM('sad', 'glad')", *MOODS),
    "moment": ("DATETIME(3)", *TIMES),
    "latin": ("VARCHAR(9) CHARACTER SET latin1", "'e'", "'é'"),
    "bytes": ("BINARY(2)", "X'01FE'", "X'01FF'"),
    "bit": ("BIT(1)", "0", "1"),
    "big": ("BIGINT UNSIGNED", "1", "18446744073709551615"),
}
TYPES = {
    "duckdb": COMMON | RICH,
    "sqlite": COMMON | {"token": RICH["token"], "bytes": ("BLOB", "X'01FE'", "X'01FF'")},
    "postgresql": COMMON | RICH | {"binary_document": ("JSONB", "'\"text\"'", "'[1]'")},
    "mariadb": MYSQL | {"token": RICH["token"]},
    "mysql": MYSQL,
}
"""Each engine's columns, with a type, a value for class A and a value for class B."""
with_types = pytest.mark.engines(*TYPES)  # test_spark.py has Spark's


@pytest.fixture
def columns(backend):
    """Makes the table `t`, with three rows of A and two of B. Gives its typed columns' names."""
    types = TYPES[backend.name]
    if backend.name in ("duckdb", "postgresql"):
        backend.execute("CREATE TYPE mood AS ENUM ('sad', 'glad')")
    backend.create("t", {"id": "integer", "y": "text"} | {n: t[0] for n, t in types.items()})
    for number, label in enumerate("AAABB"):
        values = ", ".join(each[1 if label == "A" else 2] for each in types.values())
        backend.execute(f"INSERT INTO t VALUES ({number}, '{label}', {values})")
    backend.execute("INSERT INTO t (id) VALUES (5)")
    return list(types)


def same_in_sql(backend, table, first, second):
    """How many rows of `t` have in `first` what their row in `table` has in `second`."""
    cast = "CHAR" if backend.mark == "`" else "TEXT"
    left, right = f"t.{backend.quote(first)}", f"other.{backend.quote(second)}"
    if first == "document":
        left, right = f"CAST({left} AS {cast})", f"CAST({right} AS {cast})"
    joined = f"t JOIN {table} AS other ON other.id = t.id"
    return backend.column(f"SELECT COUNT(*) FROM {joined} WHERE {left} = {right}")[0]


@with_types
def test_kinds_are_inferred_from_types(backend, db, columns):
    model = db.train("m", "t", target="y")
    kinds = dict.fromkeys(["amount", "ratio", "big"], "numeric")
    kinds |= dict.fromkeys(["code", "flag", "mood", "latin"], "categorical")
    if backend.name == "mariadb":  # it presents these two as text
        kinds |= dict.fromkeys(["document", "token"], "categorical")
    assert model.features == {name: kinds[name] for name in columns if name in kinds}
    for name in set(columns) - set(kinds):
        assert f'"{name}"' in " ".join(model.notes)


@with_types
def test_any_type_can_be_a_level(backend, db, columns):
    model = db.train("m", "t", target="y", features=columns, categorical=columns, alpha=50)
    # Each column multiplies the odds of A, which begin at 3 to 2, by the same ratio.
    for_a, for_b = (53 / 103) / (50 / 102), (50 / 103) / (52 / 102)
    odds = [1.5 * ratio ** len(columns) for ratio in [for_a] * 3 + [for_b] * 2 + [1]]
    for plan in PLANS:
        found = [row["probability_A"] for row in by_id(model.predict("t", plan=plan).rows())]
        assert found == pytest.approx([each / (1 + each) for each in odds], abs=1e-9)
    assert model.predict_in_place("t") == 6
    found = backend.column("SELECT predicted_y_probability FROM t ORDER BY id")
    assert found == pytest.approx([max(each, 1) / (1 + each) for each in odds], abs=1e-9)


@with_types
def test_a_label_keeps_its_type(backend, db, columns):
    wrong = []
    if backend.name == "sqlite":  # a BLOB comes back as the text X'01FE'
        columns.remove("bytes")
    for name in columns:
        model = db.train("m", "t", target=name, features="y")
        result = model.predict("t", keep="id")
        result.to_view(f"view_{name}")
        result.to_table(f"table_{name}")
        model.predict_in_place("t")
        assert model.predict_in_place("t") == 0
        for table in (f"view_{name}", f"table_{name}", "t"):
            if same_in_sql(backend, table, name, f"predicted_{name}") != 5:
                wrong.append((name, table))
        db.drop("m")
    assert wrong == []


@with_types
def test_passengers_arrive_unchanged_in_views_and_tables(backend, db, columns):
    model = db.train("m", "t", target="y", features="code")
    source = by_id(backend.query("SELECT * FROM t"))
    for plan in PLANS:
        result = model.predict("t", plan=plan)
        result.to_view("viewed")
        result.to_table("kept")
        for rows in (
            result.rows(),
            *(backend.query(f"SELECT * FROM {t}") for t in ("viewed", "kept")),
        ):
            assert [{name: row[name] for name in source[0]} for row in by_id(rows)] == source


@with_types
def test_passengers_arrive_in_frames_and_files(backend, db, columns):
    result = db.train("m", "t", target="y", features="code").predict("t")
    for name in ("out.parquet", "out.csv", "out.json", "out.xlsx"):
        result.to_file(name)
    for table in (result.arrow(), pyarrow.parquet.read_table("out.parquet")):
        first, *_, last = by_id(table.to_pylist())
        assert (first["amount"], first["flag"]) == (Decimal("1.5"), False)
        assert first["ratio"] == pytest.approx(0.1)
        assert str(first["day"]) == "2026-01-02"
        assert str(first["clock"]) == "01:02:03"
        assert json.loads(first["document"]) == {"a": [1, 2]}
        assert first["bytes"][0] == 1
        assert [last[name] for name in columns] == [None] * len(columns)
    frame = result.df().sort_values("id")
    assert list(frame["amount"][:5]) == [1.5] * 3 + [3] * 2
    with Path("out.csv").open() as file:
        in_csv = list(csv.DictReader(file))
    names, *cells = openpyxl.load_workbook("out.xlsx").active.values
    in_sheet = [dict(zip(names, row, strict=True)) for row in cells]
    for rows in (in_csv, json.loads(Path("out.json").read_text()), in_sheet):
        rows = by_id(rows)
        assert [row["predicted_y"] for row in rows] == list("AAABBA")
        for name in columns:
            assert rows[0][name] == rows[1][name] != rows[3][name]
            assert rows[5][name] in (None, "")


@pytest.mark.engines("postgresql")
def test_values_that_python_or_parquet_lack_arrive_whole(backend, db):
    backend.create("t", COLOURS[0] | {"until": "DATE", "huge": "NUMERIC", "fine": "NUMERIC"})
    backend.execute(
        "INSERT INTO t VALUES ('p', 'A', 'infinity', 1e40, 1e30)",
        "INSERT INTO t VALUES ('q', 'B', '2026-01-02', 1, 1e-12)",
    )
    result = db.train("m", "t", target="y", features="c").predict("SELECT * FROM t ORDER BY c")
    assert {row["until"] for row in result.rows()} == {"infinity", datetime.date(2026, 1, 2)}
    found = result.arrow().sort_by("c").to_pydict()
    assert found["until"] == ["infinity", "2026-01-02"]
    assert [float(each) for each in found["huge"] + found["fine"]] == [1e40, 1, 1e30, 1e-12]


def test_a_frame_of_rich_types_is_loaded(backend, db):
    frame = pa.table(
        {
            "amount": [Decimal("1.50"), Decimal("3.00")],
            "flag": [True, False],
            "mood": pa.array(["glad", "sad"]).dictionary_encode(),
            "day": [datetime.date(2026, 1, 2), None],
            "moment": [datetime.datetime(2026, 1, 2, 3, 4, 5), None],
            "tags": [["a"], []],
            "big": pa.array([2**63, 1], pa.uint64()),
            "y": ["A", "B"],
        }
    )
    model = db.train("m", frame, target="y")
    assert list(model.features) == ["amount", "flag", "mood", "big"]
    model.predict(frame).to_table("scored")
    first, second = backend.query("SELECT * FROM scored ORDER BY y")
    assert (first["predicted_y"], second["predicted_y"]) == ("A", "B")
    assert (first["amount"], first["flag"], first["big"]) == (1.5, True, 2**63)
    assert (str(first["day"]), str(first["moment"])) == ("2026-01-02", "2026-01-02 03:04:05")


@pytest.mark.gap("sqlite", "its schemas are attached files, which a view cannot read")
@pytest.mark.gap("spark", "its tables' names cannot hold spaces")
def test_mixed_case_names_in_another_schema(backend, db):
    schema = f"Sales_{getattr(backend, 'schema', '')}"
    home = backend.quote(schema)
    backend.execute(f"CREATE SCHEMA {home}")
    backend.create("t", {"Shoe Colour": "text", "Bought": "text"}, COLOURS[1])
    backend.execute(f"CREATE TABLE {home}.{backend.quote('Order Lines')} AS SELECT * FROM t")
    backend.execute("DROP TABLE t")
    source = f"{schema}.Order Lines"
    model = db.train("m", f'"{schema}"."order lines"', target="bought")
    assert model.features == {"Shoe Colour": "categorical"}
    model.predict(source).to_view(f"{schema}.Live Scores")
    model.predict(source).to_table(f"{schema}.Scored")
    assert model.predict_in_place(source) == 4
    assert db.train("m", source, target="Bought", alpha=0.5).retrain().version == 2
    best = backend.quote("predicted_Bought_probability")
    for table, expected in (
        ("Live Scores", 15 / 17),
        ("Scored", 27 / 32),
        ("Order Lines", 27 / 32),
    ):
        found = backend.column(f"SELECT MAX({best}) FROM {home}.{backend.quote(table)}")
        assert found == [pytest.approx(expected)]


@pytest.mark.engines("sqlite")
def test_sqlite_columns_of_mixed_type(backend, db):
    messy = [[1, 1.0, "A"], [1.0, "2", "A"], ["1", "n/a", "A"], ["x", 7, "B"], [2.5, 9.5, "B"]]
    clean = [["1", 1, "A"], ["1", 2, "A"], ["1", None, "A"], ["x", 7, "B"], ["2.5", 9.5, "B"]]
    for name, types, rows in (("messy", ("", "REAL"), messy), ("clean", ("TEXT", "REAL"), clean)):
        named = {"id": "integer", "c": types[0], "x": types[1], "y": "text"}
        backend.create(name, named, [[n, *row] for n, row in enumerate(rows)])
    options = {"target": "y", "categorical": "c", "numeric": "x"}
    expected = by_id(db.train("clean", "clean", **options).predict("clean", keep="id").rows())
    model = db.train("messy", "messy", **options)
    for plan in PLANS:
        assert_same_rows(by_id(model.predict("messy", keep="id", plan=plan).rows()), expected)
    assert model.predict_in_place("messy") == 5
    found = backend.column("SELECT predicted_y_probability FROM messy ORDER BY id")
    assert found == pytest.approx([row["predicted_y_probability"] for row in expected])
    found = model.predict("messy").arrow().sort_by("id").to_pydict()
    assert found["x"] == ["1.0", "2.0", "n/a", "7.0", "9.5"]


PARTITIONED = {
    "postgresql": [
        "CREATE TABLE live (LIKE t) PARTITION BY HASH (id)",
        *(
            f"CREATE TABLE part_{n} PARTITION OF live FOR VALUES WITH (MODULUS 3, REMAINDER {n})"
            for n in range(3)
        ),
    ],
    "mariadb": ["CREATE TABLE live LIKE t", "ALTER TABLE live PARTITION BY HASH (id) PARTITIONS 3"],
}


@pytest.mark.gap("spark", "it cannot update rows")
@pytest.mark.parametrize("partitioned", [False, True], ids=["keyless", "partitioned"])
def test_in_place_while_other_rows_are_updated(backend, db, partitioned):
    making = PARTITIONED.get(backend.name.replace("mysql", "mariadb"))
    if partitioned and not making:
        pytest.skip("it has no partitions")
    columns, rows = mixed(600)
    backend.create("t", columns | {"rowid": "integer"}, [[*row, 7] for row in rows + rows[:50]])
    backend.execute(*making if partitioned else ["CREATE TABLE live AS SELECT * FROM t LIMIT 0"])
    backend.execute("INSERT INTO live SELECT * FROM t")
    if backend.name == "duckdb":  # it refuses to alter a table that another session is changing
        db.train("m", "t", target="y").predict_in_place("live", where="FALSE")
    steps = itertools.count()

    def update():
        # On a partitioned table, the row also moves to another partition.
        step = next(steps)
        backend.execute(
            f"UPDATE live SET id = id + 1000, x = -x WHERE id % 1000 = {500 + step % 100}"
        )

    for alpha in (1, 20, 300):
        model = db.train("m", "t", target="y", alpha=alpha, features=["c", "x"])
        with repeating(update):
            assert model.predict_in_place("live", where="id < 500") > 400
        stored = backend.query("SELECT * FROM live WHERE id < 500 ORDER BY id")
        fresh = by_id(model.predict("SELECT * FROM t WHERE id < 500").rows())
        assert_same_rows(stored, [{name: row[name] for name in stored[0]} for row in fresh])
    assert backend.query("SELECT * FROM live WHERE id >= 500 AND predicted_y IS NOT NULL") == []
    assert backend.column("SELECT COUNT(*) FROM live") == [650]


@pytest.mark.engines("postgresql", "mariadb")
def test_in_place_does_not_wait_for_a_row_that_it_leaves_alone(backend, db):
    model = db.train("m", backend.create("t", *mixed(40)), target="y")
    backend.execute("CREATE INDEX by_id ON t (id)")
    model.predict_in_place("t", where="id = 0")
    with backend.another() as writer:
        writer.execute("BEGIN", "UPDATE t SET x = 1 WHERE id = 39")
        assert model.predict_in_place("t", where="id < 5") == 4
        writer.execute("COMMIT")


@pytest.mark.engines("sqlite", "postgresql", "mariadb")
def test_a_large_result_is_streamed(backend, db):
    model = db.train("m", backend.create("t", *mixed(300)), target="y", features="c")
    result = model.predict("SELECT a.id, a.x, a.c FROM t AS a, t AS b")
    objects = [sys.getallocatedblocks()]
    with before_each_statement(lambda _: objects.append(sys.getallocatedblocks())):
        result.to_file("out.parquet")
    assert pyarrow.parquet.read_metadata("out.parquet").num_rows == 90_000
    # Holding all rows would take an object for each of their four or five floats, and more.
    assert max(objects) - objects[0] < 90_000 * 3

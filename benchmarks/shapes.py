"""Tables of other shapes and sources of other kinds, against a round trip through scikit-learn."""

import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd

import nbsql
from benchmarks import table
from benchmarks.peer import Peer
from benchmarks.timing import NAMES

# Rows, classes, the levels of each string column, the number of DOUBLE columns, and the skew.
SHAPES = {
    "150 rows, 4 columns": (150, 3, (3, 5), 2),
    "4M rows, 3 columns": (4_000_000, 2, (5, 50), 1),
    "100,000 rows, 50 columns": (100_000, 2, (8,) * 25, 25),
    "100,000 rows, 500 columns": (100_000, 2, (8,) * 250, 250),
    "1M rows, 20 numbers": (1_000_000, 2, (), 20),
    "1M rows, 20 strings": (1_000_000, 2, table.LEVELS * 2, 0),
    "1M rows, skewed levels": (1_000_000, 2, (10_000,) * 5, 0, 20),
    "500,000 rows, 26 classes": (500_000, 26, table.LEVELS, 10),
    "20,000 rows, 100 classes": (20_000, 100, table.LEVELS, 10),
    "20,000 rows, 1,000 classes": (20_000, 1_000, table.LEVELS, 10),
    "4M rows, 100,000 levels": (4_000_000, 2, (100_000, 5), 1),
    "4M rows, 1M levels": (4_000_000, 2, (1_000_000, 5), 1),
}
_SCRIPT = """
import sys, pandas
from benchmarks.peer import Peer
frame = pandas.read_csv(sys.argv[1])
Peer.trained(frame).scored(frame).to_csv(sys.argv[2], index=False)
"""


def run(bench, folder):
    bench.heading("Train, then predict to a table in a DuckDB file")
    for name, (rows, *shape) in SHAPES.items():
        with duckdb.connect(Path(folder, f"{next(NAMES)}.duckdb")) as connection:
            select = table.select(max(150, bench.rows(rows)), *shape)
            connection.execute(f"CREATE TABLE t AS {select}")
            _shape(bench, name, connection, repeats=9 if rows < 1000 else 1)
    _many(bench)
    _sources(bench, Path(folder), bench.rows(1_000_000))
    _growth(bench, Path(folder), bench.rows(4_000_000))


def _shape(bench, name, connection, repeats):
    db = nbsql.connect(connection)
    db.train("first", "SELECT * FROM t LIMIT 50", target="y")  # makes the model tables

    def ours():
        db.train(next(NAMES), "t", target="y").predict("t", keep="id").to_table(next(NAMES))

    def theirs():
        frame = connection.sql("FROM t").to_arrow_table().to_pandas()
        connection.from_df(Peer.trained(frame).scored(frame)).create(next(NAMES))

    bench.compare(name, ours, "export, `fit`, score, write back", theirs, repeats)


def _many(bench):
    bench.heading("Many classes, and many columns")
    with duckdb.connect() as connection:
        db = nbsql.connect(connection)
        connection.execute(f"CREATE TABLE t AS {table.select(30_000, 300)}")

        def export():
            return connection.sql("FROM t").to_arrow_table().to_pandas()

        model, peer = db.train("m", "t", target="y"), Peer.trained(export())
        bench.compare(
            "predict 30,000 rows of 300 classes",
            lambda: model.predict("t", keep="id").arrow(),
            "export, encode, `predict`",
            lambda: peer.predict(peer.encode(export())),
        )
        for classes in (2, 4):
            explained = []
            for half in (50, 200):
                name, select = next(NAMES), table.select(1_000, classes, (8,) * half, half)
                connection.execute(f"CREATE TABLE {name} AS {select}")
                explained.append(db.train(name, name, target="y").explain(name, keep="id").arrow)
            title = f"explain 1,000 rows of 100 columns, {classes} classes"
            bench.compare(title, explained[0], "400 columns", explained[1])


def _sources(bench, folder, rows):
    bench.heading("Train, then predict, from files and frames")
    big, small = (duckdb.sql(table.select(size, 2)) for size in (rows, 150))
    csv, parquet, scores = (str(folder / name) for name in ("t.csv", "t.parquet", "scores.csv"))
    big.to_csv(csv)
    rounded = str(folder / "rounded.csv")
    big.select("id, c0, c1, round(COLUMNS('^x'), 1), y").to_csv(rounded)
    big.to_parquet(parquet)
    db, frame, few = nbsql.connect(), big.df(), small.df()[["id", "c1", "c2", "x0", "x1", "y"]]

    def ours(source):
        if isinstance(source, str):
            Path(source).touch()  # or the check of an earlier run would still count
        return db.train(next(NAMES), source, target="y").predict(source, keep="id").df()

    def theirs(loaded):
        return Peer.trained(loaded).scored(loaded)

    ours(few)
    for name, source, load in [
        ("a pandas frame of 150 rows", few, lambda given: given),
        (f"a pandas frame of {rows:,} rows", frame, lambda given: given),
        ("the same as Parquet", parquet, pd.read_parquet),
        ("the same as CSV", csv, pd.read_csv),
        ("a CSV file of short numbers", rounded, pd.read_csv),
    ]:
        bench.compare(
            name,
            lambda source=source: ours(source),
            "pandas and scikit-learn",
            lambda source=source, load=load: theirs(load(source)),
            9 if source is few else 3,
        )

    def commands():
        program = Path(sys.executable).with_name("nbsql")
        where = ["--db", folder / f"{next(NAMES)}.duckdb"]
        for words in (["train", "--target", "y"], ["predict", "--keep", "id", "--output", scores]):
            line = [program, words[0], "m", csv, *words[1:], *where]
            subprocess.run(line, check=True, capture_output=True)

    script = [sys.executable, "-c", _SCRIPT, csv, folder / "theirs.csv"]
    bench.compare(
        "the two commands, CSV to CSV",
        commands,
        "a pandas and scikit-learn script",
        lambda: subprocess.run(script, check=True),
        1,
    )


def _growth(bench, folder, rows):
    bench.heading("Ten times the rows")
    with duckdb.connect(folder / "growth.duckdb") as connection:
        connection.execute(f"CREATE TABLE few AS {table.select(rows, 2)}")
        connection.execute(f"CREATE TABLE many AS {table.select(10 * rows, 2)}")
        db = nbsql.connect(connection)
        model = db.train("m", "few", target="y")
        for name, work in [
            ("`db.train`", lambda source: db.train(next(NAMES), source, target="y")),
            ("`to_table`", lambda source: model.predict(source, keep="id").to_table(next(NAMES))),
        ]:
            bench.compare(
                f"{name}, {rows:,} rows",
                lambda work=work: work("few"),
                f"{10 * rows:,} rows",
                lambda work=work: work("many"),
                3,
            )

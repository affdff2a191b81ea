"""Training and prediction in a DuckDB file, against scikit-learn."""

import subprocess
import sys
from pathlib import Path

import duckdb

import nbsql
from benchmarks import table
from benchmarks.peer import Peer
from benchmarks.timing import NAMES

COUNT_BY_LABEL = "SELECT predicted_y, count(*) FROM {} GROUP BY 1"


def benchmark_file(folder, rows, classes):
    path = Path(folder, f"benchmark_{rows}_{classes}.duckdb")
    if not path.exists():
        with duckdb.connect(path) as connection:
            connection.execute(f"CREATE TABLE t AS {table.select(rows, classes)}")
    return path


def run(bench, folder):
    for classes in (2, 10):
        bench.heading(f"DuckDB, {bench.rows(4_000_000):,} rows, {classes} classes")
        with duckdb.connect(benchmark_file(folder, bench.rows(4_000_000), classes)) as connection:
            _compare(bench, connection)
    bench.heading("Start-up")
    python = [sys.executable, "-c", "import duckdb"]
    command = [Path(sys.executable).with_name("nbsql"), "--help"]
    bench.compare(
        "`nbsql --help`",
        lambda: subprocess.run(command, check=True, capture_output=True),
        "`import duckdb`",
        lambda: subprocess.run(python, check=True),
    )


def _compare(bench, connection):
    db = nbsql.connect(connection)
    frame = connection.sql("FROM t").to_arrow_table().to_pandas()
    peer = Peer(frame)
    arrays, labels = peer.encode(frame), peer.encode_labels(frame)
    del frame

    def train():
        return db.train(next(NAMES), "t", target="y")

    def count(view):
        return lambda: connection.sql(COUNT_BY_LABEL.format(view)).fetchall()

    def round_trip():
        scored = peer.scored(connection.sql("FROM t").to_arrow_table().to_pandas())
        connection.execute("DROP TABLE IF EXISTS theirs")
        connection.from_df(scored).create("theirs")

    def scan():
        connection.sql("SELECT max(COLUMNS('^x')), max(strlen(COLUMNS('^[cy]'))) FROM t").fetchall()

    model = train()
    model.predict("t").to_view("pivoted")
    model.predict("t", plan="ranked").to_view("ranked")
    bench.compare("`db.train`", train, "`fit` on ready arrays", lambda: peer.fit(arrays, labels))
    bench.compare("`db.train`", train, "one scan", scan)
    bench.compare(
        "count by label through a view",
        count("pivoted"),
        "`predict` on ready arrays",
        lambda: peer.predict(arrays),
    )
    bench.compare(
        "`to_table`",
        lambda: model.predict("t", keep=["id"]).to_table(next(NAMES)),
        "export, encode, score, write back",
        round_trip,
    )
    bench.compare("pivoted plan", count("pivoted"), "ranked plan", count("ranked"), repeats=3)

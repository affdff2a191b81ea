"""What else a model does, each beside nbsql's own training or prediction of the same table."""

import tempfile
from pathlib import Path

import duckdb

import nbsql
from benchmarks import table
from benchmarks.timing import NAMES


def run(bench, folder):
    rows = bench.rows(1_000_000)
    for classes in (2, 10):
        bench.heading(f"DuckDB, {rows:,} rows, {classes} classes")
        with duckdb.connect(Path(folder, f"features_{classes}.duckdb")) as connection:
            connection.execute(f"CREATE TABLE t AS {table.select(rows, classes)}")
            compare(bench, nbsql.connect(connection), repeats=3)


def compare(bench, db, repeats):
    def train():
        return db.train(next(NAMES), "t", target="y")

    def predict(**options):
        model.predict("t", **options).to_table(next(NAMES))

    def retrain():  # on other rows each time, or nothing would be written
        retrained.retrain(f"SELECT * FROM t WHERE id <> {len(retrained.versions())}")

    def report():
        with tempfile.TemporaryDirectory() as folder:
            model.report(Path(folder, "report.html"), "t")

    model, learner, retrained = train(), train(), train()
    plain = "`predict` to a table"
    for name, ours, against, theirs in [
        (
            "`reasons=3` and a key to a table",
            lambda: predict(reasons=3, keep="id"),
            "`predict` and a key to a table",
            lambda: predict(keep="id"),
        ),
        (
            "`explain` to a table",
            lambda: model.explain("t", keep="id").to_table(next(NAMES)),
            plain,
            predict,
        ),
        ("`evaluate`", lambda: model.evaluate("t").rows(), plain, predict),
        (
            "`drift`",
            lambda: model.drift("t").rows(),
            "`predict` and a key to a table",
            lambda: predict(keep="id"),
        ),
        ("`report`", report, plain, predict),
        (
            "five folds",
            lambda: model.evaluate().rows(),
            f"`train`, {plain}",
            lambda: (train(), predict()),
        ),
        ("`retrain` with its checks", retrain, "`train`", train),
        (
            "`update` with 1,000 rows",
            lambda: learner.update("SELECT * FROM t WHERE id < 1000", batch=next(NAMES)),
            "`train`",
            train,
        ),
    ]:
        bench.compare(name, ours, against, theirs, repeats)
    # Once, since a second run would find no row to change.
    bench.compare("`predict_in_place`", lambda: model.predict_in_place("t"), plain, predict, 1)

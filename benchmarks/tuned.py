"""tune=True against scikit-learn's histogram gradient boosting, on the benchmark table."""

import duckdb
import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

import nbsql
from benchmarks.core import COUNT_BY_LABEL, benchmark_file
from benchmarks.peer import Peer
from benchmarks.timing import NAMES


def run(bench, folder):
    rows = bench.rows(4_000_000)
    for classes in (2, 10):
        bench.heading(f"DuckDB, {rows:,} rows, {classes} classes, tuned")
        with duckdb.connect(benchmark_file(folder, rows, classes)) as connection:
            _compare(bench, connection)


def _compare(bench, connection):
    db, name = nbsql.connect(connection), next(NAMES)
    frame = connection.sql("FROM t").to_arrow_table().to_pandas()
    peer = Peer(frame)
    matrix, labels = np.hstack(peer.encode(frame)), peer.encode_labels(frame)
    del frame
    boosting = HistGradientBoostingClassifier(random_state=0)
    bench.compare(
        "`db.train`, tuned",
        lambda: db.train(name, "t", target="y", tune=True),
        "boosting's `fit` on ready arrays",
        lambda: boosting.fit(matrix, labels),
        repeats=1,
    )
    db.model(name).predict("t").to_view("tuned")
    bench.compare(
        "count by label through a view",
        lambda: connection.sql(COUNT_BY_LABEL.format("tuned")).fetchall(),
        "boosting's `predict` on ready arrays",
        lambda: boosting.predict(matrix),
        repeats=1,
    )

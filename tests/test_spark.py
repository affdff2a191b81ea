"""What is particular to Spark: its plans, its DataFrames, its executors and Spark Connect."""

import csv
import json
import re
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

import nbsql
from tests.support.oracle import Oracle
from tests.support.processes import NBSQL, assert_fails_briefly, finished
from tests.support.samples import as_dicts, assert_like_oracle, by_id, mixed
from tests.support.servers import free_port

pytestmark = pytest.mark.engines("spark")


def operators_above(plan, table):
    """For each scan of the table in a physical plan, the operators from it up to the root."""
    paths, stack = [], []
    for line in plan.splitlines():
        if found := re.match(r"([ :+-]*)(?:\*\(\d+\) )?(\w+)(.*)", line):
            depth, operator, details = len(found[1]), found[2], found[3]
            stack = [entry for entry in stack if entry[0] < depth] + [(depth, operator)]
            if operator == "FileScan" and re.match(rf" parquet \S+\.{table}\[", details):
                paths.append([name for _, name in reversed(stack)])
    return paths


def test_model_tables_are_broadcast_and_the_pivoted_plan_shuffles_no_source(backend, db):
    session = backend.database
    model = db.train("m", backend.create("t", *mixed(40, "ABC")), target="y")
    # Otherwise the source is so small that Spark would broadcast anything.
    settings = {"spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.shuffle.partitions": "8"}
    usual = {name: session.conf.get(name) for name in settings}
    try:
        for name, value in settings.items():
            session.conf.set(name, value)
        plans = {
            plan: backend.column(f"EXPLAIN {model.predict('t', plan=plan).sql}")[0]
            for plan in ("pivoted", "ranked")
        }
    finally:
        for name, value in usual.items():
            session.conf.set(name, value)
    for plan in plans.values():
        (source,) = operators_above(plan, "t")
        assert "BroadcastExchange" not in source
        assert {name for name in source if "Join" in name or "Cartesian" in name} == {
            "BroadcastHashJoin",
            "BroadcastNestedLoopJoin",
        }
        scans = operators_above(plan, r"nbsql_\w+")
        assert scans and all("BroadcastExchange" in path for path in scans)
    assert "Exchange" not in operators_above(plans["pivoted"], "t")[0]


def test_a_dataframe_is_a_source(backend, db, memory):
    frame = backend.database.sql(
        "SELECT c, y, 1.50 AS amount, ARRAY(1, 2) AS tags, NAMED_STRUCT('a', 1) AS pair, "
        "X'01' AS bytes, DATE '2026-01-02' AS day "
        "FROM VALUES ('red', 'A'), ('red', 'A'), ('blue', 'A'), ('blue', 'B') AS given (c, y)"
    )
    model = db.train("m", frame, target="y")
    result = model.predict(frame.where("c = 'red'"))
    row, _ = result.arrow().to_pylist()
    assert row["probability_A"] == pytest.approx(27 / 32)
    assert (row["amount"], row["bytes"], str(row["day"])) == (Decimal("1.5"), b"\1", "2026-01-02")
    assert (json.loads(row["tags"]), json.loads(row["pair"])) == ([1, 2], {"a": 1})
    with pytest.raises(nbsql.NbsqlError, match="not stored in the database"):
        result.to_view("scores")
    with pytest.raises(nbsql.NbsqlError, match="Give its SparkSession"):
        memory.train("m", frame, target="y")
    db.close()
    assert not [name for name in backend.tables() if name.startswith("nbsql_scratch")]


def test_a_job_that_fails_is_a_short_error(backend, db):
    for failing, message in (
        ("RAISE_ERROR('bad row')", "bad row"),
        ("JAVA_METHOD('java.lang.Integer', 'parseInt', 'x' || id)", "x0"),
    ):
        with pytest.raises(nbsql.NbsqlError, match=message) as failure:
            db.train(
                "m", f"SELECT id AS x, CAST({failing} AS STRING) AS y FROM RANGE(1)", target="y"
            )
        assert len(str(failure.value)) < 400


def test_the_command_line_on_a_cluster_through_spark_connect(engine, server):
    url = server("spark_cluster")
    from pyspark.sql.connect.session import SparkSession

    def run(*arguments):
        done = finished(*NBSQL, *arguments, "--db", url)
        assert done.returncode == 0, done.stderr
        assert "Warning" not in done.stderr
        return done.stdout

    columns, rows = mixed(60)
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    rows = as_dicts(columns, rows)
    dashboard = SparkSession(connection=url)
    with closing(dashboard.client):
        dashboard.createDataFrame(rows).repartition(4).write.saveAsTable("t")
        run("train", "m", "t", "--target", "y")
        run("predict", "m", "t", "--view", "scores")
        oracle = Oracle(rows, "y", {"c": "categorical", "x": "numeric"})
        viewed = [row.asDict() for row in dashboard.table("scores").collect()]
        assert_like_oracle(by_id(viewed), oracle, rows)
        printed = run("predict", "m", "rows.csv", "--format", "json")
        assert_like_oracle(json.loads(printed), oracle, rows)


@pytest.mark.usefixtures("engine")
def test_a_server_that_is_not_there_is_reported_at_once():
    pytest.importorskip("pyspark")
    run = finished(*NBSQL, "models", "--db", f"sc://127.0.0.1:{free_port()}/;token=hunter2")
    assert_fails_briefly(run.returncode, run.stderr, "does not answer")
    assert "hunter2" not in run.stderr

"""What is particular to Spark: its plans, its DataFrames, its executors and Spark Connect."""

import csv
import json
import random
import re
from contextlib import closing, contextmanager, nullcontext
from decimal import Decimal
from operator import methodcaller
from pathlib import Path
from types import SimpleNamespace

import pytest

import nbsql
from tests.support.oracle import Oracle
from tests.support.processes import NBSQL, assert_fails_briefly, finished, killed, repeating
from tests.support.samples import (
    PLANS,
    as_dicts,
    assert_like_oracle,
    assert_same_rows,
    by_id,
    mixed,
    probabilities,
)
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


@contextmanager
def configured(session, settings):
    usual = {name: session.conf.get(name) for name in settings}
    try:
        for name, value in settings.items():
            session.conf.set(name, value)
        yield
    finally:
        for name, value in usual.items():
            session.conf.set(name, value)


def physical_plans(backend, model):
    # Otherwise the source is so small that Spark would broadcast anything.
    settings = {"spark.sql.autoBroadcastJoinThreshold": "-1", "spark.sql.shuffle.partitions": "8"}
    with configured(backend.database, settings):
        return {
            plan: backend.column(f"EXPLAIN {model.predict('t', plan=plan).sql}")[0]
            for plan in PLANS
        }


def assert_broadcast_and_unshuffled(plans):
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


def test_model_tables_are_broadcast_and_the_pivoted_plan_shuffles_no_source(backend, db):
    model = db.train("m", backend.create("t", *mixed(40, "ABC")), target="y")
    assert_broadcast_and_unshuffled(physical_plans(backend, model))


def test_many_categorical_features_take_few_joins(backend, db):
    generator = random.Random(0)
    levels = {"text": ["a", "A", "a ", None], "integer": [-1, 0, 7, None], "boolean": [True, False]}
    columns, rows = mixed(120, "ABC")
    extra = {f"f{n}": list(levels)[n % 3] for n in range(24)}
    for row in rows:
        row += [*(generator.choice(levels[kind]) for kind in extra.values()), row[0] % 40]
    columns |= extra | {"many": "integer"}
    rows[-1][4:6] = ["unseen", 99]
    backend.create("t", columns, rows)
    model = db.train(
        "m", "SELECT * FROM t WHERE id < 100", target="y", categorical=[*extra, "many"]
    )
    assert len(model.features) == 27
    rows = as_dicts(columns, rows)
    for plan in PLANS:
        found = by_id(model.predict("t", plan=plan).rows())
        assert_like_oracle(found, Oracle(rows[:100], "y", model.features), rows)
    plans = physical_plans(backend, model)
    assert_broadcast_and_unshuffled(plans)
    for plan in plans.values():
        assert sum("Join" in name for name in operators_above(plan, "t")[0]) < 10


def test_with_code_generation_and_adaptive_plans(backend, db, memory):
    # As users run it, but code that does not compile is an error instead of being interpreted.
    settings = {
        "spark.sql.codegen.wholeStage": "true",
        "spark.sql.codegen.factoryMode": "CODEGEN_ONLY",
        "spark.sql.codegen.fallback": "false",
        "spark.sql.adaptive.enabled": "true",
    }
    columns, rows = mixed(60, "ABC")
    columns, rows = columns | {"body": "text"}, [[*r, f"word{r[0] % 4} {r[-1]}x"] for r in rows]
    dicts = as_dicts(columns, rows)
    twin = memory.train("m", dicts, target="y", text="body")
    with configured(backend.database, settings):
        model = db.train("m", backend.create("t", columns, rows), target="y", text="body")
        assert "WholeStageCodegen" in backend.column("EXPLAIN CODEGEN SELECT id + 1 FROM t")[0]
        for plan in PLANS:
            found = by_id(model.predict("t", plan=plan, reasons=1).rows())
            assert_same_rows(found, twin.predict(dicts, reasons=1).rows())
        assert_same_rows(model.evaluate("t").rows(), twin.evaluate(dicts).rows())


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


def test_rich_types_in_another_schema(backend, db):
    typed = {
        "Amount": ("DECIMAL(10, 2)", "1.50", "3.00"),
        "ratio": ("FLOAT", "0.1", "2.5"),
        "code": ("CHAR(4)", "'ab'", "'cd'"),
        "folded": ("STRING COLLATE UTF8_LCASE", "'a'", "'A'"),
        "flag": ("BOOLEAN", "FALSE", "TRUE"),
        "day": ("DATE", "DATE '2026-01-02'", "DATE '2026-03-04'"),
        "tags": ("ARRAY<STRING>", "ARRAY('a', 'b')", "ARRAY('c')"),
        "pairs": ("MAP<STRING, INT>", "MAP('a', 1)", "MAP('a', 2)"),
        "bytes": ("BINARY", "X'01FE'", "X'01FF'"),
    }
    table = f"Sales_{backend.schema}.Orders"
    listed = ", ".join(f"{name} {each[0]}" for name, each in typed.items())
    values = [
        f"({number}, {', '.join(each[side] for each in typed.values())}, {side}.5)"
        for number, side in enumerate([1, 1, 1, 2, 2])
    ]
    backend.execute(
        f"CREATE SCHEMA Sales_{backend.schema}",
        f"CREATE TABLE {table} (id INT, {listed}, Grade DECIMAL(3, 1))",
        f"INSERT INTO {table} VALUES {', '.join(values)}",
    )
    model = db.train("m", table, target="grade", categorical=list(typed), alpha=50)
    assert model.classes == [Decimal("1.5"), Decimal("2.5")]
    model.predict(table).to_view(f"{table}_scores")
    found = by_id(backend.query(f"SELECT * FROM {table}_scores"))
    # Each column multiplies the odds of the first class, which begin at 3 to 2, by the same ratio.
    for_a, for_b = (53 / 103) / (50 / 102), (50 / 103) / (52 / 102)
    odds = [1.5 * ratio ** len(typed) for ratio in [for_a] * 3 + [for_b] * 2]
    expected = [each / (1 + each) for each in odds]
    assert [probabilities(row)[0] for row in found] == pytest.approx(expected, abs=1e-9)
    source = by_id(backend.query(f"SELECT * FROM {table}"))
    assert [{name: row[name] for name in source[0]} for row in found] == source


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


def test_a_cluster_through_spark_connect(engine, server):
    """One test, since each step on a cluster is slow: the command line, kill -9, a dashboard."""
    url = server("spark_cluster")
    from pyspark.sql.connect.session import SparkSession

    def run(*arguments):
        done = finished(*NBSQL, *arguments, "--db", url)
        assert done.returncode == 0, done.stderr
        assert "Warning" not in done.stderr
        return done.stdout

    def viewed():
        return by_id(row.asDict() for row in dashboard.table("scores").collect())

    def stored_versions():
        dashboard.catalog.refreshTable("nbsql_value_counts")
        return dashboard.table("nbsql_value_counts").select("version_id").distinct().count()

    columns, rows = mixed(60)
    with Path("rows.csv").open("w", newline="") as file:
        csv.writer(file).writerows([columns, *rows])
    rows, kinds = as_dicts(columns, rows), {"c": "categorical", "x": "numeric"}
    dashboard = SparkSession(connection=url)
    with closing(dashboard.client):
        dashboard.createDataFrame(rows).repartition(4).write.saveAsTable("t")
        run("train", "m", "t", "--target", "y")
        run("predict", "m", "t", "--view", "scores")
        old = viewed()
        assert_like_oracle(old, Oracle(rows, "y", kinds), rows)

        cluster = SimpleNamespace(database=url, released=nullcontext)
        retrain = methodcaller("train", "m", "t", target="y", alpha=9)
        assert killed(cluster, retrain, r"INSERT INTO \S*value_counts")
        assert (viewed(), stored_versions()) == (old, 2)

        with repeating(viewed, pause=3) as seen:
            run("train", "m", "t", "--target", "y", "--alpha", "5")
        new, oracle = viewed(), Oracle(rows, "y", kinds, alpha=5)
        assert_like_oracle(new, oracle, rows)
        assert all(each in (old, new) for each in seen)
        assert stored_versions() == 2  # the unfinished one has gone
        printed = run("predict", "m", "rows.csv", "--format", "json")
        assert_like_oracle(json.loads(printed), oracle, rows)


@pytest.mark.usefixtures("engine")
def test_a_server_that_is_not_there_is_reported_at_once():
    pytest.importorskip("pyspark")
    run = finished(*NBSQL, "models", "--db", f"sc://127.0.0.1:{free_port()}/;token=hunter2")
    assert_fails_briefly(run.returncode, run.stderr, "does not answer")
    assert "hunter2" not in run.stderr

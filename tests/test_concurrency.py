"""Processes that die, and readers and writers that work at the same time."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import psycopg
import pytest

import nbsql
from tests.support.processes import (
    FORKS,
    before_each_statement,
    forked,
    killed,
    repeating,
    wait_until,
)
from tests.support.samples import assert_same_rows, by_id, mixed

pytestmark = pytest.mark.gap("spark", "it has no transactions or locks", run=False)

# Statements that change something lasting.
WRITES = r"(?:CREATE (?!TEMP)|ALTER|RENAME|INSERT|UPDATE|DELETE|DROP (?!TEMP))(?![^\n]*_scratch_)"
SCORES = "SELECT id, predicted_y, predicted_y_probability FROM scores ORDER BY id"


def train(source, db):
    return db.train("m", source, target="y")


def in_place(db):
    return db.model("m").predict_in_place("t")


def write_table(db):
    db.model("m").predict("t").to_table("scored", replace=True)


def do(backend, work):
    with nbsql.connect(backend.database) as db:
        return work(db)


def scores(backend):
    return tuple(
        (row["predicted_y"], round(row["predicted_y_probability"], 9))
        for row in backend.query(SCORES)
    )


def assert_tidy(backend):
    assert not [name for name in backend.tables() if name.startswith("nbsql_scratch")]
    versions = "SELECT DISTINCT version_id FROM nbsql_{}"
    logged = set(backend.column(versions.format("models")))
    assert len(logged) <= 10
    for table in ("class_counts", "features", "value_counts", "numeric_stats"):
        assert set(backend.column(versions.format(table))) == logged


def kill_points(backend):
    """Where DDL commits, each statement leaves another state behind. Elsewhere a few will do."""
    return itertools.count(1, 1 if backend.name in ("mysql", "mariadb") else 5)


@pytest.fixture
def tables(backend):
    backend.create("t", *mixed(30))
    backend.create("other", *mixed(40, "BC", seed=1))


@pytest.fixture
def viewed(backend, tables):
    """The model of `t` has the view `scores`. Gives that view's rows."""
    do(backend, lambda db: train("t", db).predict("t").to_view("scores"))
    return scores(backend)


def test_a_first_training_that_is_killed_leaves_no_model(backend, tables):
    # Each attempt starts from what the last one left.
    for count in (1, 2, 7, 12):
        assert killed(backend, partial(train, "t"), WRITES, count)
        assert do(backend, lambda db: db.models()) == []
    assert do(backend, partial(train, "t")).classes == ["A", "B"]
    assert_tidy(backend)


def test_a_retraining_that_is_killed_leaves_one_whole_model(backend, viewed):
    do(backend, partial(train, "other"))
    whole = {"t": viewed, "other": scores(backend)}
    current = "other"
    for count in kill_points(backend):
        source = "t" if current == "other" else "other"
        if not killed(backend, partial(train, source), WRITES, count):
            break
        assert scores(backend) in whole.values()
        with nbsql.connect(backend.database) as db:
            model = db.model("m")
            current = "t" if model.classes == ["A", "B"] else "other"
            found = [row["predicted_y"] for row in by_id(model.predict("t").rows())]
            assert found == [label for label, _ in whole[current]]
            if scores(backend) != whole[current]:  # MySQL's views switch after the model
                assert backend.name in ("mysql", "mariadb")
                model.retrain()
                assert scores(backend) == whole[current]
    assert count > 5
    assert scores(backend) == whole[source]
    assert_tidy(backend)


def test_prediction_in_place_that_is_killed_writes_no_row(backend, viewed):
    before = by_id(backend.query("SELECT * FROM t"))
    for after in ("ALTER", "UPDATE"):
        assert killed(backend, in_place, after)
        rows = by_id(backend.query("SELECT * FROM t"))
        assert [{k: v for k, v in row.items() if k in before[0]} for row in rows] == before
        assert {row.get("predicted_y") for row in rows} == {None}
    assert do(backend, in_place) == 30
    assert backend.column("SELECT predicted_y FROM t ORDER BY id") == [row[0] for row in viewed]


def test_a_table_survives_a_killed_writer_whose_leftovers_then_go(backend, viewed):
    backend.create("scored", {"mine": "integer"}, [[1]])
    assert killed(backend, write_table, "CREATE TABLE")
    assert backend.query("SELECT * FROM scored") == [{"mine": 1}]
    assert killed(backend, write_table, r"RENAME|DROP TABLE \S*scored")
    assert len(backend.query("SELECT * FROM scored")) in (1, 30)
    do(backend, write_table)
    assert killed(backend, write_table, "DELETE")
    assert len(backend.query("SELECT * FROM scored")) == 30
    assert_tidy(backend)


@pytest.mark.engines("mariadb")
def test_the_staging_table_of_a_living_writer_is_left_alone(backend, viewed):
    backend.create("scored", {"mine": "integer"}, [[1]])
    retrained = []

    def retrain_meanwhile(statement):
        if statement.startswith("RENAME"):
            with forked(_train_when_ready, backend.database, "m", "other", None) as trainer:
                retrained.append(trainer)

    with before_each_statement(retrain_meanwhile):
        do(backend, write_table)
    assert [trainer.exitcode for trainer in retrained] == [0]
    assert len(backend.query("SELECT * FROM scored")) == 30


def _retrain_often(database):
    with nbsql.connect(database) as db:
        for source in ["other", "t"] * 25:
            train(source, db)


def test_a_dashboard_sees_only_whole_models_during_50_retrains(backend, viewed):
    with repeating(partial(scores, backend)) as seen:
        if backend.name == "duckdb":  # one process holds the file, so they are two threads
            _retrain_often(backend.database)
        else:
            with forked(_retrain_often, backend.database) as trainer:
                pass
            assert trainer.exitcode == 0
    assert do(backend, partial(train, "other")).version == 52
    assert set(seen) == {viewed, scores(backend)}


def _train_when_ready(database, name, source, ready):
    with nbsql.connect(database) as db:
        if ready:
            ready.wait(60)
        db.train(name, source, target="y")


@pytest.mark.parametrize("names", ["mm", "mn"])
def test_two_trainers_at_once_in_a_new_store(backend, tables, names):
    ready = FORKS.Barrier(2)
    jobs = [(backend.database, *job, ready) for job in zip(names, ("t", "other"), strict=True)]
    if backend.name == "duckdb":
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(lambda job: _train_when_ready(*job), jobs))
    else:
        with forked(_train_when_ready, *jobs[0]) as one, forked(_train_when_ready, *jobs[1]) as two:
            pass
        assert (one.exitcode, two.exitcode) == (0, 0)
    with nbsql.connect(backend.database) as db:
        models = db.models()
        assert [model.version for model in models] == ([2] if names == "mm" else [1, 1])
        for model in models:
            alone = db.train("alone", "t" if "A" in model.classes else "other", target="y")
            assert_same_rows(by_id(model.predict("t").rows()), by_id(alone.predict("t").rows()))


def test_training_reads_one_state_of_a_source_that_is_written_to(backend, db):
    if backend.name == "sqlite":  # otherwise the writer would wait
        backend.execute("PRAGMA journal_mode = WAL")
    backend.create("t", {"c": "text", "x": "double", "y": "text"}, [["p", 0, "A"], ["q", 5, "B"]])
    written = []

    def write_a_row(statement):
        if backend.quote("t") in statement:
            written.append(backend.execute(f"INSERT INTO t VALUES ('p', {len(written)}, 'A')"))

    with before_each_statement(write_a_row):
        db.train("m", "t", target="y")
    assert len(written) > 1
    totals = {
        int(backend.column(f"SELECT SUM(row_count) FROM nbsql_{table}")[0])
        for table in ("class_counts", "value_counts", "numeric_stats")
    }
    assert len(totals) == 1


@pytest.mark.engines("postgresql")
def test_a_retrain_behind_a_long_query_stalls_no_reader(backend, viewed):
    with ThreadPoolExecutor(1) as pool, backend.another() as slow:
        slow.execute("BEGIN", SCORES)  # it holds its lock on the view, as a long query does
        # With the same classes, the view is not touched.
        do(backend, lambda db: db.train("m", "t", target="y", alpha=2))
        before = scores(backend)
        assert before != viewed
        retrain = pool.submit(do, backend, partial(train, "other"))
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted AND relation = 'scores'::regclass"
        backend.execute("SET lock_timeout = '2s'")
        for _ in range(3):
            wait_until(lambda: backend.query(waiting))
            start = time.monotonic()
            assert scores(backend) == before
            assert time.monotonic() - start < 2
        slow.execute("COMMIT")
        assert retrain.result().classes == ["B", "C"]
    assert {label for label, _ in scores(backend)} <= {"B", "C"}


@pytest.mark.engines("postgresql")
def test_an_older_snapshot_gets_the_old_model_or_an_error(backend, db, viewed):
    with backend.another() as reader:
        reader.execute("BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1")
        for alpha in (2, 3, 4):  # by now the rows of its version are deleted
            db.train("m", "t", target="y", alpha=alpha)
        assert scores(reader) == viewed
        reader.execute("ROLLBACK", "BEGIN ISOLATION LEVEL REPEATABLE READ", "SELECT 1")
        train("other", db)
        for columns in ("*", "predicted_y", "predicted_y_probability", '"probability_B"'):
            reader.execute("SAVEPOINT reading")
            with pytest.raises(psycopg.Error, match="the model was retrained"):
                reader.query(f"SELECT {columns} FROM scores")
            reader.execute("ROLLBACK TO reading")

"""Set-ups that real installations have: poolers, replicas, strict servers and old versions."""

import signal
import sqlite3
import ssl
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa

import nbsql
from nbsql.backends.connections import backend_named
from tests.support import backends, servers
from tests.support.processes import NBSQL, finished, wait_until
from tests.support.samples import as_dicts, assert_same_rows, by_id, mixed

ROWS = as_dicts(*mixed(60))


@pytest.fixture(scope="module")
def expected():
    with nbsql.connect() as db:
        return db.train("m", ROWS, target="y").predict(ROWS).rows()


def read_everything(model, expected):
    Path("new.csv").write_text("c,x\np,1\n")
    kept, folds = model.predict(ROWS), model.evaluate()
    for _ in range(7):  # psycopg prepares a statement at its sixth use
        assert_same_rows(kept.rows(), expected)
        assert folds.rows()[0]["row_count"] == 60
    assert len(model.predict("new.csv", reasons=1).df()) == 1
    model.report("report.html")
    assert "cross-validation on 60 rows" in Path("report.html").read_text()


def write_everything(backend, db, expected, table="t"):
    model = db.train("m", table, target="y")
    for keep in (None, "id", None):
        model.predict(table, keep=keep).to_view("Live")
        model.predict(ROWS, keep=keep).to_table("Scored")
    assert model.update(ROWS[:9]).retrain(force=True).rollback().rollback().version == 3
    for name in ("Live", "Scored"):
        assert_same_rows(by_id(backend.query(f"SELECT * FROM {backend.quote(name)}")), expected)
    assert model.summary()["views"].lower() == "live"
    read_everything(model, expected)
    assert model.predict_in_place(table) == 60
    db.drop("m")
    assert "live" not in map(str.lower, backend.tables())


@pytest.mark.engines("postgresql")
def test_behind_pgbouncer_in_transaction_mode(backend, server, expected):
    backend.create("t", *mixed(60))
    role = f"pooled_{backend.schema}"
    backend.execute(f"ALTER ROLE admin SET search_path = {backend.schema}")
    try:
        with servers.needed("pgbouncer"), servers.pgbouncer(backend.server) as url:
            others = sa.create_engine(url, poolclass=sa.NullPool)
            with others.connect() as one, others.connect() as two, others.connect() as three:
                assert (
                    len({c.scalar(sa.text("SELECT pg_backend_pid()")) for c in (one, two, three)})
                    == 3
                )
            for database in (url, sa.create_engine(url)):
                with nbsql.connect(database) as db:
                    write_everything(backend, db, expected)
                    with pytest.raises(nbsql.NbsqlError, match="would break"):
                        db.train(role, "t", target="y").predict("t").to_view("v", replace=True)
                        db.train(role, "t", target="c")
                    db.drop(role)
                backend.execute("ALTER TABLE t DROP predicted_y, DROP predicted_y_probability")
            assert (
                backend.column(
                    "SELECT relname FROM pg_class WHERE relname LIKE 'nbsql_scratch%' "
                    "AND relpersistence = 't' AND relkind = 'r'"
                )
                == []
            )
    finally:
        backend.execute("ALTER ROLE admin RESET search_path")


@pytest.mark.engines("postgresql")
def test_a_postgresql_replica_scores_and_evaluates(backend, db, expected):
    model = db.train("m", backend.create("t", *mixed(60)), target="y")
    tuned = db.train(
        "tuned", "SELECT *, 'some words ' || c AS body FROM t", target="y", text="body", tune=True
    )
    with (
        servers.postgresql_replica(backend.server) as url,
        nbsql.connect(backend.in_schema(url)) as replica,
    ):
        read_everything(replica.model("m"), expected)
        for each in (model, tuned):
            assert_same_rows(
                replica.model(each.name).evaluate(folds=2).rows(), each.evaluate(folds=2).rows()
            )
        with pytest.raises(nbsql.NbsqlError, match="not read-only"):
            replica.model("m").update(ROWS)


@pytest.mark.engines("mariadb")
@pytest.mark.parametrize("rights", ["SELECT", "SELECT, CREATE TEMPORARY TABLES"])
def test_a_read_only_mysql_scores_and_evaluates(engine, server, rights, expected):
    with closing(
        backends.MySQL(engine, server(engine.replace("mysql", "strict_mysql")))
    ) as backend:
        with nbsql.connect(backend.database) as db:
            folds = db.train("m", backend.create("t", *mixed(60)), target="y").evaluate().rows()
        user = f"reader_{backend.schema}"
        backend.execute(f"CREATE USER {user}", f"GRANT {rights} ON {backend.schema}.* TO {user}")
        backend.execute("SET GLOBAL read_only = ON")
        try:
            with nbsql.connect(sa.make_url(backend.url).set(username=user)) as replica:
                read_everything(replica.model("m"), expected)
                assert_same_rows(replica.model("m").evaluate().rows(), folds)
        finally:
            backend.execute("SET GLOBAL read_only = OFF")


@pytest.fixture
def strict(engine, server):
    with closing(backends.MySQL("mysql", server("strict_mysql"))) as backend:
        yield backend


@pytest.mark.engines("mysql")
def test_mysql_9_with_azures_defaults_and_safe_updates(strict, expected):
    assert strict.column("SELECT VERSION()")[0].startswith("9.")
    strict.create("Customers", *mixed(60))
    with sa.create_engine(strict.url, poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql("SET sql_safe_updates = ON, sql_select_limit = 2")
        connection.commit()
        write_everything(strict, nbsql.connect(connection), expected, "Customers")
        assert connection.exec_driver_sql(
            "SELECT @@sql_safe_updates, @@sql_select_limit"
        ).one() == (1, 2)


@pytest.mark.engines("mysql")
def test_mysql_without_myisam_trains_on_a_wide_table(strict):
    rows = [
        {
            **{f"c{n}": [None, "null", 'a"\\', "A"][(row + n * row // 7) % 4] for n in range(260)},
            "y": row % 2,
        }
        for row in range(30)
    ]
    with nbsql.connect() as memory, nbsql.connect(strict.database) as db:
        wanted, found = (
            each.train("m", rows, target="y").predict(rows, keep="c1") for each in (memory, db)
        )
        assert_same_rows(found.rows(), wanted.rows())


@pytest.mark.engines("mysql")
def test_mysqls_own_certificate_passes_verify_ca(strict):
    authority = Path(*strict.column("SELECT @@datadir"), "ca.pem")
    url = sa.make_url(f"{strict.url}?ssl-mode=VERIFY_CA&ssl-ca={authority}")
    with nbsql.connect(url) as db:
        assert db.models() == []
    _, arguments = backend_named("mysql").for_driver(url)
    assert not arguments["ssl"].verify_flags & ssl.VERIFY_X509_STRICT  # Python 3.13's default


@pytest.mark.engines("postgresql")
def test_an_old_server_is_refused(engine, server):
    with pytest.raises(nbsql.NbsqlError, match=r"PostgreSQL 13\.\d+, and nbsql needs 14 or later"):
        nbsql.connect(server("old_postgresql"))


@pytest.mark.engines("postgresql")
@pytest.mark.parametrize("encoding", ["SQL_ASCII", "UTF8"])
def test_postgresql_without_unicode_words_does_all_else(backend, encoding):
    name = f"plain_{backend.schema}"
    backend.execute(f"CREATE DATABASE {name} ENCODING '{encoding}' TEMPLATE template0")
    url = backend.server.set(database=name)
    with closing(
        backends.Server.connect(url.update_query_dict({"client_encoding": "utf8"}))
    ) as connection:
        connection.cursor().execute("DELETE FROM pg_collation WHERE collprovider = 'i'")
    rows = [
        {"c": "ée"[n % 2], "body": f"these are some words of row {n}", "y": "ÿy"[n % 2]}
        for n in range(40)
    ]
    with nbsql.connect(url) as db:
        model = db.train("m", rows, target="y")
        assert "without ICU or UTF-8 cannot split" in model.notes[0]
        assert [row["predicted_y"] for row in model.predict(rows[:2]).rows()] == ["ÿ", "y"]
        with pytest.raises(nbsql.NbsqlError, match="with ICU and UTF-8"):
            db.train("m", rows, target="y", text="body")


def test_sqlite_without_math_functions_is_refused():
    def connect():
        connection = sqlite3.connect(":memory:")
        # As in a build without it, a statement that names the function cannot be prepared.
        connection.set_authorizer(lambda _, __, name, *___: sqlite3.SQLITE_DENY * (name == "ln"))
        return connection

    with pytest.raises(nbsql.NbsqlError, match="without its math or JSON functions"):
        nbsql.connect(sa.create_engine("sqlite://", creator=connect))


@pytest.mark.engines("sqlite", "postgresql", "mariadb")
def test_a_long_lived_database_follows_its_source(backend):
    backend.create("t", *mixed(40))
    with nbsql.connect(sa.create_engine(backend.url, poolclass=sa.NullPool)) as db:
        model = db.train("m", "t", target="y")
        for number in range(2):
            for _ in range(8):
                assert len(model.predict("t").rows()[0]) == 8 + number
            backend.execute(f"ALTER TABLE t ADD extra_{number} INTEGER")
        assert model.retrain().version == 1


@pytest.mark.engines("postgresql")
def test_a_thread_that_waits_for_the_store_does_not_stop_its_holder(backend, db):
    db.train("first", backend.create("t", *mixed(40)), target="y")
    with sa.create_engine(backend.url).connect() as connection, ThreadPoolExecutor(2) as pool:
        connection.exec_driver_sql("SELECT 1")
        holder = nbsql.connect(connection)
        holder.train("one", "t", target="y")
        waiting = pool.submit(db.train, "other", "t", target="y")
        wait_until(lambda: backend.column("SELECT 1 FROM pg_locks WHERE NOT granted"))
        try:
            pool.submit(holder.train, "two", "t", target="y").result(20)
        finally:
            connection.commit()
        assert waiting.result().version == 1


@pytest.mark.engines("duckdb", "sqlite")
def test_looking_at_a_database_file_keeps_its_locks(backend):
    backend.create("t", *mixed(9))
    backend.connection.execute(
        "BEGIN; DELETE FROM t" if backend.name == "duckdb" else "BEGIN IMMEDIATE"
    )
    Path("link").symlink_to(backend.database)
    with ThreadPoolExecutor(4) as pool:
        opened = list(pool.map(nbsql.connect, [backend.database, "link"] * 4))
    with pytest.raises(nbsql.NbsqlError, match="is a database"):
        nbsql.connect().train("m", backend.database, target="y")
    for db in opened:
        db.close()
    module = backend.name.replace("sqlite", "sqlite3")
    options = ", timeout=0" * (backend.name == "sqlite")
    write = (
        f"import {module}; {module}.connect({backend.database!r}{options}).execute('DROP TABLE t')"
    )
    assert "lock" in finished(sys.executable, "-c", write).stderr


@pytest.mark.engines("sqlite")
@pytest.mark.parametrize("work", ["update", "evaluate"])
def test_ctrl_c_is_never_a_database_error(backend, db, work):
    backend.create("t", *mixed(30_000))
    model = db.train("m", "t", target="y")
    usual = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for seconds in (0.02, 0.04, 0.06):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
                model.update("t") if work == "update" else model.evaluate()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, usual)
    assert db.model("m").version == 1


def test_standard_output_is_utf8_whatever_the_locale():
    with nbsql.connect("m.duckdb") as db:
        db.train("m", [{"c": "żółć 日本", "y": "é"}], target="y")
    command = [*NBSQL, "export", "m", "t", "--db", "m.duckdb"]
    done = finished(*command, environment={"PYTHONIOENCODING": "cp1252"}, text=False)
    assert "żółć 日本".encode() in done.stdout


def test_the_lock_message_of_windows_is_explained():
    error = duckdb.IOException(
        'IO Error: Cannot open file "C:\\shop.duckdb": The process cannot access the file because '
        "it is being used by another process.\r\n\nFile is already open in \nC:\\py.exe (PID 42)"
    )
    message = backend_named("duckdb").explain(error)
    assert message.startswith(
        'The database "C:\\shop.duckdb" is locked by another process (PID 42).'
    )

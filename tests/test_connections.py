"""Ways to connect, and what nbsql promises about a caller's own connection."""

import sqlite3
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa

import nbsql
from tests.support.samples import COLOURS, as_dicts, mixed


def expected_errors(db):
    """Each of these fails, at another point of the work."""
    Path("ragged.csv").write_text("c,y\na,b\na,b\na,b,c,d\na,b\n")
    return [
        lambda: db.train("m", "nothing", target="y"),
        lambda: db.train("m", "SELECT nothing FROM t", target="y"),
        lambda: db.train("m", "SELECT FROM WHERE", target="y"),
        lambda: db.train("m", "ragged.csv", target="y"),
        lambda: db.train("m", "t", target="y", weight="x"),
        lambda: db.train("m", "SELECT x AS other, y FROM t", target="y"),
        lambda: db.model("nothing"),
        lambda: db.model("m").predict("t").to_table("t"),
        lambda: db.model("m").predict("t").to_table("nowhere.scored"),
        lambda: db.model("m").predict("t").to_view("nowhere.scored"),
        lambda: db.model("m").predict_in_place("t", where="nothing"),
    ]


def test_a_callers_duckdb_keeps_its_pending_rows():
    connection = duckdb.connect()
    connection.execute("CREATE TABLE t (id INT, c TEXT, x DOUBLE, y TEXT)")
    connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?)", mixed(40)[1])
    with nbsql.connect(connection) as db:
        db.train("m", "t", target="y").predict("t").to_view("scores")
        connection.begin()
        connection.execute("INSERT INTO t VALUES (99, 'p', 1, 'pending')")
        for fails in expected_errors(db):
            with pytest.raises(nbsql.NbsqlError):
                fails()
        connection.commit()
        assert connection.execute("SELECT COUNT(*) FROM scores").fetchone() == (41,)
        assert connection.execute(
            "SELECT COUNT(DISTINCT version_id) FROM nbsql_features"
        ).fetchone() == (1,)

        connection.begin()
        assert "pending" in db.model("m").retrain().classes
        connection.rollback()
        assert db.model("m").classes == ["A", "B"]

        connection.begin()
        with pytest.raises(nbsql.NbsqlError, match="aborted your open transaction"):
            db.train("m", "SELECT CAST(c AS INT) AS c, y FROM t", target="y")
        connection.rollback()
    assert connection.sql("FROM duckdb_tables() WHERE temporary").fetchall() == []


@pytest.mark.gap("spark", "it has no transactions", run=False)
def test_a_callers_sqlalchemy_transaction_is_theirs_to_end(backend, db):
    db.train("m", backend.create("t", *mixed(40)), target="y").predict("t").to_view("scores")
    with sa.create_engine(backend.url, poolclass=sa.NullPool).connect() as connection:
        connection.exec_driver_sql("INSERT INTO t VALUES (99, 'p', 1, 'pending')")
        with nbsql.connect(connection) as theirs:
            for fails in expected_errors(theirs):
                with pytest.raises(nbsql.NbsqlError):
                    fails()
            assert "pending" in theirs.train("other", "t", target="y").classes
            assert len(theirs.model("other").predict(as_dicts(*mixed(3))).rows()) == 3
            if backend.name in ("mysql", "mariadb"):
                with pytest.raises(nbsql.NbsqlError, match="would commit your open transaction"):
                    theirs.model("m").retrain()
            else:
                assert theirs.model("m").retrain().version == 2
        assert connection.exec_driver_sql("SELECT COUNT(*) FROM t").scalar() == 41
        connection.rollback()
    assert backend.column("SELECT COUNT(*) FROM t") == [40]
    assert [(model.name, model.version) for model in db.models()] == [("m", 1)]


@pytest.mark.engines("sqlite", "postgresql", "mariadb")  # those with a SQLAlchemy driver
@pytest.mark.parametrize("options", [{}, {"isolation_level": "AUTOCOMMIT"}])
def test_work_on_an_idle_connection_is_committed(backend, db, options):
    backend.create("t", *COLOURS)
    with sa.create_engine(backend.url, poolclass=sa.NullPool, **options).connect() as connection:
        if options:
            connection.exec_driver_sql("SELECT 1")
        nbsql.connect(connection).train("m", "t", target="y").predict("t").to_table("scored")
        assert connection.in_transaction() == bool(options)
        assert db.model("m").classes == ["A", "B"]
        assert len(backend.query("SELECT * FROM scored")) == 4


@pytest.mark.gap("sqlite", "its schemas are attached files, which a view cannot read")
def test_a_schema_holds_the_model_tables(backend):
    schema = f"Home_{getattr(backend, 'schema', '')}" if backend.name != "duckdb" else "test"
    backend.create("t", *COLOURS)
    with nbsql.connect(backend.database, schema=schema) as db:
        assert db.models() == []
        db.train("m", "t", target="y").predict("t").to_view(f"{schema}.scores")
        assert len(db.model("m").predict(f"{schema}.scores").rows()) == 4
    with nbsql.connect(backend.database) as db:
        assert db.models() == []


def test_a_read_only_connection_can_predict():
    Path("new.csv").write_text("c\nred\n")
    for path in ("m.duckdb", "m.sqlite"):
        with nbsql.connect(path) as db:
            db.train("m", as_dicts(*COLOURS), target="y")
    Path("m.duckdb").rename("renamed.duckdb")
    for database in (
        duckdb.connect("renamed.duckdb", read_only=True),
        "sqlite:///file:m.sqlite?mode=ro&uri=true",
    ):
        with nbsql.connect(database) as db:
            for source in ("new.csv", [{"c": "red"}]):
                assert db.model("m").predict(source).rows()[0]["predicted_y"] == "A"
            with pytest.raises(nbsql.NbsqlError, match=r"read-?only"):
                db.drop("m")


def test_a_file_is_opened_by_its_content():
    sqlite3.connect("shop.db").execute("CREATE TABLE t (a)").connection.close()
    assert "SQLite" in repr(nbsql.connect(Path("shop.db")))
    assert "DuckDB" in repr(nbsql.connect("new.db"))
    Path("data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(nbsql.NbsqlError, match="not a DuckDB or SQLite database"):
        nbsql.connect("data.csv")


def test_a_locked_file_is_explained():
    hold = "import duckdb; c = duckdb.connect('m.duckdb'); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=-1, stdout=-1) as holder:
        holder.stdout.readline()
        with pytest.raises(
            nbsql.NbsqlError, match=r"locked by another process.*Close that program"
        ):
            nbsql.connect("m.duckdb")
        holder.communicate(b"\n")


@pytest.mark.engines("postgresql", "mariadb")
def test_urls_work_as_people_paste_them(backend):
    rest = backend.url.partition("://")[2]
    for scheme in ("postgres", "postgresql") if backend.name == "postgresql" else ("mysql",):
        with nbsql.connect(f"{scheme}://{rest}") as db:
            assert db.models() == []
    with pytest.raises(nbsql.NbsqlError, match="Cannot open") as refusal:
        nbsql.connect(f"{scheme}://nobody:hunter2@{rest.partition('@')[2]}")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.engines("mariadb")
def test_ssl_mode_is_obeyed(backend):
    def cipher(mode):
        with nbsql.connect(f"{backend.url}?ssl-mode={mode}") as db:
            return db._backend.fetch("SHOW STATUS LIKE 'Ssl_cipher'")[0][1]

    assert not cipher("DISABLED")
    if cipher("PREFERRED"):  # this server made itself a certificate
        assert cipher("REQUIRED")
    else:
        with pytest.raises(nbsql.NbsqlError, match="SSL is required"):
            cipher("REQUIRED")
    with pytest.raises(nbsql.NbsqlError, match=r"SSL is required|certificate"):
        cipher("VERIFY_CA")


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("oracle://u:hunter2@127.0.0.1/db", "does not run on"),
        ("postgresql://u:hunter2@127.0.0.1:port/db", "cannot be read"),
        ("postgresql://u:p@hunter2@127.0.0.1/db", "%40"),
        ("postgresql:/u:hunter2@127.0.0.1/db", "cannot be read"),
        ("host=127.0.0.1 password=hunter2", "cannot be read"),
        ("mysql://u:hunter2@127.0.0.1/db?useSSL=false&charset=utf8mb4", 'option "useSSL"\\.'),
        ("mysql://u:hunter2@127.0.0.1/db?ssl-mode=yes", "VERIFY_CA"),
        ("mysql://u:hunter2@127.0.0.1/db?connect_timeout=soon", "connect_timeout"),
        ("sqlite://u:hunter2@127.0.0.1/db", "form of URL"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(url, message):
    with pytest.raises(nbsql.NbsqlError, match=message) as refusal:
        nbsql.connect(url)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("module", "scheme", "extra"),
    [
        ("psycopg", "postgres", "postgresql"),
        ("pymysql", "mysql", "mysql"),
        ("pyspark", "sc", "spark"),
    ],
)
def test_a_missing_driver_names_its_extra(monkeypatch, module, scheme, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(nbsql.NbsqlError, match=rf"nbsql\[{extra}\]"):
        nbsql.connect(f"{scheme}://127.0.0.1/db")


def test_a_closed_database_says_so(memory):
    memory.close()
    with pytest.raises(nbsql.NbsqlError, match="is closed"):
        memory.models()

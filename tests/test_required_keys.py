"""nbsql works on servers that need a primary key on every table, or replicate every table."""

import pytest

import nbsql
from tests.support import backends, servers
from tests.support.samples import as_dicts, mixed

COLUMNS, ROWS = mixed(120)
KEYED = COLUMNS | {"id": "BIGINT PRIMARY KEY"}


def do_everything(db):
    model = db.train("m", "t", target="y", binned="x")
    model.predict("t").to_view("shown")
    for last in range(100, 112):
        model.retrain(f"SELECT * FROM t WHERE id < {last}").predict("t").to_table("scores")
    model.predict("t").append_to("log", key="id")
    model.update(as_dicts(*mixed(9, "C"))).forget("SELECT * FROM t WHERE id = 1")
    model.retrain("t", force=True).update(as_dicts(*mixed(9, "C")))
    model.predict("t").to_table("scores")
    model.predict("t").append_to("log")
    model.predict("t", keep="id").to_table("scores")
    model.evaluate(folds=2).to_table("quality")
    model.predict_in_place("t")


@pytest.mark.engines("mariadb")
def test_a_server_that_requires_keys(engine):
    setting = "innodb_force_primary_key" if engine == "mariadb" else "sql_require_primary_key"
    with servers.needed(engine), getattr(servers, engine)(f"{setting}=ON") as url:
        strict = backends.MySQL(engine, url)
        strict.create("t", KEYED, ROWS)
        with nbsql.connect(strict.url) as db:
            do_everything(db)
            assert list(strict.query("SELECT * FROM scores")[0])[:2] == ["id", "predicted_y"]
            assert strict.column("SELECT COUNT(*) FROM log") == [240]

        strict.execute(f"SET GLOBAL {setting} = OFF")
        with nbsql.connect(strict.url) as db:
            db.model("m").predict("t", keep="id").to_table("keyless")
        strict.execute(f"SET GLOBAL {setting} = ON")
        with nbsql.connect(strict.url) as db:
            db.model("m").update(as_dicts(*mixed(9, "D"))).predict("t", keep="id").to_table(
                "keyless"
            )
            db.drop("m")
        assert "probability_D" in strict.query("SELECT * FROM keyless")[0]
        strict.close()


@pytest.mark.engines("postgresql")
def test_a_publication_of_all_tables(engine):
    with servers.needed(engine), servers.postgresql("wal_level=logical", "fsync=off") as url:
        backend = backends.PostgreSQL(engine, url)
        backend.create("t", KEYED, ROWS)
        backend.execute(
            "CREATE PUBLICATION everything FOR ALL TABLES",
            "SELECT pg_create_logical_replication_slot('copy', 'pgoutput')",
        )
        with nbsql.connect(backend.url) as db:
            do_everything(db)
            db.drop("m")
        assert backend.column("SELECT COUNT(*) FROM scores") == [120]
        assert backend.column(
            "SELECT COUNT(*) > 0 FROM pg_logical_slot_get_binary_changes("
            "'copy', NULL, NULL, 'proto_version', '1', 'publication_names', 'everything') "
            "WHERE get_byte(data, 0) = ascii('D')"
        ) == [True]
        backend.close()

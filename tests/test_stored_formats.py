"""A store of each format so far opens, upgrades and predicts the same."""

import gzip
import itertools
import json
import re
from pathlib import Path

import duckdb
import pytest
import sqlalchemy as sa

import nbsql
from tests.support import backends
from tests.support.processes import before_each_statement, killed
from tests.support.release import in_first_release
from tests.support.samples import ROOT, assert_same_rows, by_id, mixed

STORES = ROOT / "tests" / "stores"
FORMATS = sorted(path.name[:4] for path in ROOT.glob("migrations/versions/*.py"))


@pytest.mark.engines("duckdb", "sqlite")
@pytest.mark.parametrize("revision", FORMATS)
def test_an_old_store_opens_whole(backend, revision):
    if backend.name == "duckdb" and duckdb.__version__ < "2":
        pytest.skip("DuckDB 2 wrote these files")
    folder = STORES / revision
    with backend.released():
        stored = gzip.decompress((folder / f"store.{backend.name}.gz").read_bytes())
        Path(backend.database).write_bytes(stored)
    expected = json.loads((folder / "expected.json").read_bytes())[backend.name]
    scores = by_id(backend.query("SELECT * FROM scores"))

    with nbsql.connect(backend.database) as db:
        for _ in ("as it was stored", "after a write has upgraded it"):
            for name, rows in expected.items():
                got = db.model(name).predict("SELECT * FROM t WHERE id < 8", keep="id").rows()
                assert_same_rows(by_id(got), rows)
            assert db.model("plain").rollback().version == 1
            assert db.model("plain").rollback().version == 2
        batch = "SELECT * FROM t WHERE id < 9" if revision >= "0003" else "t"
        assert "applied already" in db.model("plain").update(batch, batch="first").notes[0]
    assert backend.column("SELECT * FROM nbsql_alembic_version") == FORMATS[-1:]
    assert_same_rows(by_id(backend.query("SELECT * FROM scores")), scores)


FIRST_RELEASE = """
model = db.train("m", "SELECT * FROM t WHERE id < 50", target="y", binned="x", bins=3)
model.predict("t", keep="id", plan=plan).to_view("scores")
(model.evaluate("t") if plan == "auto" else model.explain()).to_view("second")
model.update("SELECT * FROM t WHERE id >= 50", batch="first")
model.predict("t", keep="id", plan=plan).to_table("snapshot")
db.train("other", "t", target="y")
"""
WRITES = "(CREATE|ALTER|DROP|INSERT|DELETE) (?!TEMPORARY)(?!.*nbsql_scratch_)"
_READS = itertools.count()  # the driver would prepare a query that it sees often
MODEL_TABLES = ("class_counts", "features", "bins", "numeric_stats", "log_priors", "value_counts")
MODEL_TABLES += ("log_likelihoods", "gaussians", "models", "views")


def layout(backend):
    """Each model table's columns, key and indexes, as the engine describes them."""
    names = sorted(name for name in backend.tables() if name.startswith("nbsql_"))
    if backend.name == "duckdb":
        return {name: backend.query(f"DESCRIBE {name}") for name in names}
    found = sa.inspect(sa.create_engine(backend.url, poolclass=sa.NullPool))
    return {
        name: (
            [c | {"type": repr(c["type"])} for c in found.get_columns(name)],
            found.get_pk_constraint(name)["constrained_columns"],
            found.get_indexes(name),
            name in found.get_view_names(),
        )
        for name in names
    }


def contents(backend):
    rows = {
        name: backend.query(f"SELECT * FROM nbsql_{name} -- {next(_READS)}")
        for name in MODEL_TABLES
    }
    rows |= {
        name: backend.query(f"SELECT * FROM {name}") for name in ("scores", "nbsql_level_lift")
    }
    return {
        name: sorted(repr([v for k, v in row.items() if k != "row_id"]) for row in each)
        for name, each in rows.items()
    }


def upgrade(db):
    with db._store.writing():
        db._store.schema.upgrade()


@pytest.fixture
def released(backend):
    backend.create("t", *mixed(80))
    # That release's pivoted plan does not run on this version of MySQL.
    plan = "ranked" if backend.name == "mysql" else "auto"
    in_first_release(backend, f"plan = {plan!r}{FIRST_RELEASE}")


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
@pytest.mark.usefixtures("released")
def test_the_first_releases_store_is_read_as_it_is_and_upgrades_whole(backend, tmp_path):
    scores, statements = by_id(backend.query("SELECT * FROM scores")), []
    with nbsql.connect(backend.database) as db:
        model = db.model("m")
        with before_each_statement(statements.append):
            assert_same_rows(by_id(model.predict("t", keep="id").rows()), scores)
            assert [each["version"] for each in model.versions()] == [2, 1]
            assert len(model.drift("t").rows()) == 2
            model.save("m.json")
        assert not [each for each in statements if re.match(WRITES, each)]
        with pytest.raises(nbsql.RefusedError, match="to 80 rows, and its source has 50"):
            model.retrain()
        assert backend.column("SELECT * FROM nbsql_alembic_version") == ["0001"]

        assert model.rollback().version == 1
        assert by_id(backend.query("SELECT * FROM scores")) != scores
        assert len(model.rollback().summary()["views"].split(", ")) == 2
        assert_same_rows(by_id(backend.query("SELECT * FROM scores")), scores)
        assert "applied already" in model.update("t", batch="first").notes[0]
        model.forget("SELECT * FROM t WHERE id = 1").predict("t", keep="id").to_table("snapshot")
    assert backend.column("SELECT * FROM nbsql_alembic_version") == FORMATS[-1:]

    (folder := tmp_path / "new").mkdir()
    is_server = isinstance(backend, backends.Server)
    new = type(backend)(*((backend.name, backend.server) if is_server else (folder,)))
    with nbsql.connect(new.database) as db:
        db.load("m.json")
    assert layout(new) == layout(backend)
    for name, facts in layout(new).items():
        if backend.name != "duckdb":
            assert facts[1] or facts[3], name
    new.close()


@pytest.mark.engines("duckdb", "sqlite", "postgresql", "mariadb")
@pytest.mark.usefixtures("released")
def test_an_upgrade_that_is_killed_anywhere_loses_nothing(backend):
    before, deaths = contents(backend), 0
    # Where DDL commits by itself, each attempt goes on from the last.
    while killed(backend, upgrade, WRITES, count=1 + 3 * deaths):
        deaths += 1
        assert contents(backend) == before
        with nbsql.connect(backend.database) as db:
            assert db.model("m").version == 2
    assert deaths > 2 and contents(backend) == before
    assert max(backend.column("SELECT * FROM nbsql_alembic_version")) == FORMATS[-1]
    with nbsql.connect(backend.database) as db:
        assert db.model("m").rollback().version == 1


@pytest.mark.engines("spark")
def test_spark_gains_the_table_of_forgotten_rows(backend, db):
    model = db.train("m", backend.create("t", *mixed(20)), target="y")
    backend.execute(
        "DROP TABLE nbsql_forgotten", "INSERT OVERWRITE nbsql_alembic_version VALUES ('0002')"
    )
    model.forget("SELECT * FROM t WHERE id = 1")
    assert backend.column("SELECT row_count FROM nbsql_forgotten") == [1]
    assert max(backend.column("SELECT * FROM nbsql_alembic_version")) == FORMATS[-1]

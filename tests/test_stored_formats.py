"""A store of each format so far opens, upgrades and predicts the same."""

import gzip
import json
from pathlib import Path

import duckdb
import pytest

import nbsql
from tests.support.samples import ROOT, assert_same_rows, by_id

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
        assert "applied already" in db.model("plain").update("t", batch="first").notes[0]
    assert backend.column("SELECT * FROM nbsql_alembic_version") == FORMATS[-1:]
    assert_same_rows(by_id(backend.query("SELECT * FROM scores")), scores)

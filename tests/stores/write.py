"""python -m tests.stores.write: saves a store and a model in today's formats, with predictions.

Run it once for each new format. The files of earlier formats never change.
"""

import gzip
import json
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb

import nbsql
from nbsql.publish.saved import FORMAT_VERSION
from tests.support.samples import as_dicts, mixed

FOLDER = Path(__file__).parent
CREATE = "CREATE TABLE t (id INTEGER, c TEXT, x DOUBLE, z DOUBLE, body TEXT, y TEXT)"


def fill(connection):
    rows = [
        [n, c, x, n % 7, f"word{n % 5} {y * 2}", y if x is None or c != "p" or x < 1 else "A"]
        for n, c, x, y in mixed(240, "ABC")[1]
    ]
    connection.execute(CREATE)
    connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)
    connection.commit()
    return as_dicts(["id", "c", "x", "z", "body", "y"], rows)


def write(path, connect):
    with closing(connect(path)) as connection:
        rows = fill(connection)
    text = {"text" if path.suffix == ".duckdb" else "exclude": "body"}
    with nbsql.connect(path) as db:
        plain = db.train("plain", "t", target="y", binned="z", bins=3, **text)
        plain.predict("t", keep="id", reasons=1, threshold={"B": 0.3}).to_view("scores")
        plain.update("SELECT * FROM t WHERE id < 9", batch="first")
        db.train("tuned", "t", target="y", exclude="body", tune=True)
        return {model.name: model.predict(rows[:8], keep="id").rows() for model in db.models()}


def write_saved_model():
    folder = FOLDER / f"saved_{FORMAT_VERSION}"
    if folder.exists():
        return
    folder.mkdir()
    with closing(duckdb.connect()) as connection, nbsql.connect(connection) as db:
        rows = fill(connection)[:8]
        model = db.train("plain", "t", target="y", exclude="body", binned="z", bins=3)
        model.update("SELECT * FROM t WHERE id < 9", batch="first").save(folder / "model.json")
        expected = {"rows": rows, "scores": model.predict(rows, keep="id").rows()}
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


def main():
    write_saved_model()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "store.sqlite")
        expected = {"sqlite": write(path, sqlite3.connect)}
        with closing(sqlite3.connect(path)) as connection:
            ((revision,),) = connection.execute("SELECT * FROM nbsql_alembic_version")
            folder = FOLDER / revision
            folder.mkdir()
        (folder / "store.sqlite.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        path = Path(scratch, "store.duckdb")
        expected["duckdb"] = write(path, duckdb.connect)
        (folder / "store.duckdb.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()

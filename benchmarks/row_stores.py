"""What the suites for PostgreSQL, SQLite and MariaDB share: nbsql against a round trip."""

import duckdb
import sqlalchemy as sa

import nbsql
from benchmarks import features, table
from benchmarks.core import COUNT_BY_LABEL
from benchmarks.peer import Peer
from benchmarks.timing import NAMES


class RowStore:
    """An engine, and its way of moving a table to pandas and back."""

    title: str
    export_name = "export"
    import_name = "write back"
    analyze = "ANALYZE t"

    def __init__(self, url):
        self.url = url
        self.connection = sa.create_engine(url, poolclass=sa.NullPool).raw_connection()

    def execute(self, sql):
        cursor = self.connection.cursor()
        cursor.execute(sql)
        rows = cursor.fetchall() if cursor.description else None
        self.connection.commit()
        return rows

    def export(self):
        """The table `t` as a data frame."""
        raise NotImplementedError

    def append(self, name, frame):
        raise NotImplementedError

    def store(self, name, frame, *constraints):
        types = {"i": "BIGINT", "f": "DOUBLE PRECISION"}
        columns = [f"{each} {types.get(frame[each].dtype.kind, 'VARCHAR(20)')}" for each in frame]
        self.execute(f"CREATE TABLE {name} ({', '.join([*columns, *constraints])})")
        self.append(name, frame)
        self.connection.commit()

    def fill(self, rows, classes):
        self.execute("DROP TABLE IF EXISTS t")
        self.store("t", duckdb.sql(table.select(rows, classes)).df(), "PRIMARY KEY (id)")
        self.execute(self.analyze)
        self.connection.commit()


def run(bench, engine):
    rows = bench.rows(1_000_000)
    for classes in (2, 10):
        engine.fill(rows, classes)
        bench.heading(f"{engine.title}, {rows:,} rows, {classes} classes")
        with nbsql.connect(engine.url) as db:
            _compare(bench, engine, db, key=rows // 2)
    engine.fill(rows // 10, 2)
    bench.heading(f"{engine.title}, {rows // 10:,} rows, 2 classes")
    with nbsql.connect(engine.url) as db:
        features.compare(bench, db, repeats=1)
    engine.connection.close()


def _compare(bench, engine, db, key):
    model, peer = db.train(next(NAMES), "t", target="y"), Peer.trained(engine.export())
    bench.compare(
        "`db.train`",
        lambda: db.train(next(NAMES), "t", target="y"),
        f"{engine.export_name}, encode, `fit`",
        lambda: Peer.trained(engine.export()),
    )
    bench.compare(
        "`to_table`",
        lambda: model.predict("t", keep=["id"]).to_table(next(NAMES)),
        f"{engine.export_name}, encode, score, {engine.import_name}",
        lambda: engine.store(next(NAMES), peer.scored(engine.export())),
    )
    model.predict("t").to_view("scores")
    count = COUNT_BY_LABEL.format("scores")
    bench.compare(
        "count by label through a view",
        lambda: engine.execute(count),
        f"{engine.export_name}, encode, `predict`",
        lambda: peer.predict(peer.encode(engine.export())),
    )
    bench.compare(
        "one row of a view by key",
        lambda: engine.execute(f"SELECT * FROM scores WHERE id = {key}"),
        "a scan of the view",
        lambda: engine.execute(count),
        repeats=1,
    )
    _append(bench, engine, model, first_new=key * 99 // 50)
    db.drop(model.name)


def _append(bench, engine, model, first_new):
    log = next(NAMES)
    model.predict(f"SELECT * FROM t WHERE id < {first_new}").append_to(log, key="id")
    bench.compare(
        "`append_to` with 1% new keys",
        lambda: model.predict("t").append_to(log, key="id"),
        "`to_table` of all rows",
        lambda: model.predict("t").to_table(next(NAMES)),
        repeats=1,
    )

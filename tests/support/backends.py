"""An empty database on each engine, and plain SQL access to it that does not go through nbsql."""

import copy
import itertools
import math
import sqlite3
from contextlib import closing, contextmanager, nullcontext

import duckdb
import sqlalchemy as sa

_numbers = itertools.count()


class Backend:
    types = {"text": "TEXT", "integer": "BIGINT", "double": "DOUBLE", "boolean": "BOOLEAN"}  # noqa: RUF012
    placeholder = "?"
    mark = '"'
    has_nan = True

    def quote(self, name):
        return self.mark + name.replace(self.mark, self.mark * 2) + self.mark

    def execute(self, *statements):
        for statement in statements:
            self.query(statement)

    def query(self, sql):
        """The rows as dicts."""
        cursor = self.connection.cursor()
        cursor.execute(sql)
        if cursor.description is None:
            return []
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]

    def column(self, sql):
        return [next(iter(row.values())) for row in self.query(sql)]

    def create(self, table, columns, rows=()):
        listed = ", ".join(f"{self.quote(n)} {self.types.get(t, t)}" for n, t in columns.items())
        self.execute(f"CREATE TABLE {self.quote(table)} ({listed})")
        self.insert(table, rows)
        return table

    def insert(self, table, rows):
        def storable(value):
            return (
                value
                if self.has_nan or not isinstance(value, float) or math.isfinite(value)
                else None
            )

        rows = [[storable(value) for value in row] for row in rows]
        name = self.quote(table).replace("%", "%%" if self.placeholder == "%s" else "%")
        size = max(1, 10_000 // len(rows[0])) if rows else 1
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            values = ", ".join([f"({', '.join([self.placeholder] * len(some[0]))})"] * len(some))
            cells = [value for row in some for value in row]
            self.connection.cursor().execute(f"INSERT INTO {name} VALUES {values}", cells)

    def tables(self):
        return set(self.column(self.list_tables))

    def close(self):
        self.connection.close()

    def another(self):
        """A second session in the same database."""
        other = copy.copy(self)
        other.connection = self.connect(self.database)
        return closing(other)

    @contextmanager
    def released(self):
        """Let another process open the database, or replace its file."""
        self.connection.close()
        try:
            yield
        finally:
            self.connection = self.connect(self.database)


class DuckDB(Backend):
    name = "duckdb"
    list_tables = "SELECT table_name FROM information_schema.tables"

    def __init__(self, folder):
        self.database = str(folder / "test.duckdb")
        self.url = f"duckdb+nbsql:///{self.database}"
        self.connection = self.connect(self.database)

    connect = staticmethod(duckdb.connect)


class SQLite(Backend):
    name = "sqlite"
    list_tables = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"

    def __init__(self, folder):
        self.database = str(folder / "test.sqlite")
        self.url = f"sqlite:///{self.database}"
        self.connection = self.connect(self.database)

    @staticmethod
    def connect(path):
        connection = sqlite3.connect(path, 30, isolation_level=None, check_same_thread=False)
        connection.execute("PRAGMA synchronous = OFF")
        return connection


class Server(Backend):
    placeholder = "%s"

    def __init__(self, name, server):
        self.name, self.schema = name, f"test_{next(_numbers)}"
        self.server = server
        self.connection = self.connect(server)
        self.execute(f"CREATE SCHEMA {self.schema}")
        self.connection.close()
        self.url = self.database = self.in_schema(server).render_as_string()
        self.connection = self.connect(self.url)
        self.list_tables = (
            f"SELECT table_name FROM information_schema.tables WHERE table_schema = '{self.schema}'"
        )

    def released(self):
        return nullcontext()

    @staticmethod
    def connect(url):
        engine = sa.create_engine(url, isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        return engine.raw_connection()


class PostgreSQL(Server):
    types = Backend.types | {"double": "DOUBLE PRECISION"}

    def in_schema(self, server):
        return server.update_query_dict({"options": f"-csearch_path={self.schema}"})

    def running(self):
        """The statements that other sessions are running."""
        return self.query(
            "SELECT pid AS session, query FROM pg_stat_activity WHERE state = 'active' "
            "AND backend_type = 'client backend' AND pid <> pg_backend_pid()"
        )

    def disconnect(self, session):
        self.execute(f"SELECT pg_terminate_backend({session})")


class MySQL(Server):
    types = Backend.types | {"text": "VARCHAR(100)"}
    mark = "`"
    has_nan = False

    def in_schema(self, server):
        return server.set(database=self.schema)

    def running(self):
        return self.query(
            "SELECT id AS session, info FROM information_schema.processlist "
            "WHERE id <> CONNECTION_ID() AND command = 'Query'"
        )

    def disconnect(self, session):
        self.execute(f"KILL {session}")


class Spark(Backend):
    name = "spark"
    types = Backend.types | {"text": "STRING"}
    mark = "`"

    def __init__(self, session):
        self.database, self.schema = session, f"test_{next(_numbers)}"
        self.execute(f"CREATE SCHEMA {self.schema}", f"USE {self.schema}")

    def query(self, sql):
        return [row.asDict() for row in self.database.sql(sql).collect()]

    def insert(self, table, rows):
        import pyarrow as pa
        from pyspark.sql.pandas.types import to_arrow_schema

        if rows := list(rows):
            schema = to_arrow_schema(self.database.table(self.quote(table)).schema)
            arrow = pa.table([list(column) for column in zip(*rows, strict=True)], schema=schema)
            self.database.createDataFrame(arrow).write.insertInto(self.quote(table))

    def tables(self):
        return {row["tableName"] for row in self.query("SHOW TABLES")}

    def close(self):
        pass

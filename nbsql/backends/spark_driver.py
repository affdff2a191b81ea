"""A small SQLAlchemy dialect that runs statements in a SparkSession."""

import warnings
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from types import SimpleNamespace
from typing import Any

from sqlalchemy import URL
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.sql import compiler


@contextmanager
def turned_off(session: Any, setting: str) -> Iterator[None]:
    usual = session.conf.get(setting)
    session.conf.set(setting, "false")
    try:
        yield
    finally:
        session.conf.set(setting, usual)


@contextmanager
def made_active(session: Any) -> Iterator[None]:
    """Spark Connect ties a checkpoint to the thread's active session, whichever one made it."""
    slot = getattr(session, "_active_session", SimpleNamespace())
    usual, slot.session = getattr(slot, "session", None), session
    try:
        yield
    finally:
        slot.session = usual


def parse(session: Any, sql: str) -> Any:
    """The DataFrame of a statement, in which ${…} is text like any other."""
    if "${" not in sql:
        return session.sql(sql)
    with turned_off(session, "spark.sql.variable.substitute"):
        return session.sql(sql)


def as_tuples(frame: Any, rows: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    """A frame's rows, with each struct in them as a dict."""
    if any("struct<" in type_name for _, type_name in frame.dtypes):
        return (tuple(row.asDict(recursive=True).values()) for row in rows)
    return map(tuple, rows)


class DriverConnection:
    """A DB-API connection. Spark has no transactions."""

    def __init__(self, session: Any, *, borrowed: bool) -> None:
        self.session = session
        # Also at exit: left to Python's shutdown, the client would wait for ever on its threads.
        self._release = None if borrowed else weakref.finalize(self, _stop, session)

    def cursor(self) -> "_Cursor":
        return _Cursor(self.session)

    def commit(self) -> None:
        pass

    def rollback(self) -> None:
        pass

    def close(self) -> None:
        if self._release:
            self._release()


def _stop(session: Any) -> None:
    with suppress(Exception):  # a server that is gone has nothing to release
        session.stop()


class _Cursor:
    rowcount = -1

    def __init__(self, session: Any) -> None:
        self._session = session
        self._rows: Iterator[tuple[Any, ...]] = iter(())
        self.description: list[tuple[Any, ...]] | None = None

    def execute(self, sql: str, parameters: object = None) -> None:
        frame = parse(self._session, sql)
        self.description = [(name, *[None] * 6) for name in frame.columns] or None
        self._rows = as_tuples(frame, frame.collect() if self.description else ())

    def fetchone(self) -> tuple[Any, ...] | None:
        return next(self._rows, None)

    def fetchmany(self, size: int = 1) -> list[tuple[Any, ...]]:
        return list(islice(self._rows, size))

    def fetchall(self) -> list[tuple[Any, ...]]:
        return list(self._rows)

    def close(self) -> None:
        pass


class _Names(compiler.IdentifierPreparer):
    def __init__(self, dialect: Any) -> None:
        super().__init__(dialect, initial_quote="`", escape_quote="`")


class _Types(compiler.GenericTypeCompiler):
    def visit_VARCHAR(self, type_: Any, **_: Any) -> str:
        return "STRING"

    visit_TEXT = visit_VARCHAR


class _Definitions(compiler.DDLCompiler):
    def get_column_specification(self, column: Any, **_: Any) -> str:
        column_type = self.dialect.type_compiler_instance.process(column.type)
        return f"{self.preparer.format_column(column)} {column_type}"

    def post_create_table(self, table: Any) -> str:
        # There is no DELETE, so rows that go together get a partition that can be dropped.
        key = table.columns.keys()[-1]
        return " USING parquet" + (f" PARTITIONED BY ({key})" if key.endswith("_id") else "")


class SparkDialect(DefaultDialect):
    name = "spark"
    driver = "nbsql"
    default_paramstyle = "qmark"
    preparer = _Names  # type: ignore[assignment]
    type_compiler_cls = _Types
    ddl_compiler = _Definitions
    supports_statement_cache = True
    supports_native_boolean = True
    supports_sane_rowcount = supports_sane_multi_rowcount = False

    @classmethod
    def import_dbapi(cls) -> Any:
        from pyspark.errors import PySparkException

        return SimpleNamespace(paramstyle="qmark", Error=PySparkException)

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        return [url.query.get("remote")], {}

    def connect(self, *arguments: Any, **options: Any) -> Any:
        # The one would show on every command, and the other only announces an error.
        warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")
        warnings.filterwarnings("ignore", r"\[RETRIES_EXCEEDED\]")
        from pyspark.sql.connect.client.retries import DefaultPolicy
        from pyspark.sql.connect.session import SparkSession

        # Unlike the builder, this leaves the process's active session alone.
        session: Any = SparkSession(connection=arguments[0])
        # The usual policy would try a mistyped address for ten minutes.
        session.client.set_retry_policies([DefaultPolicy(max_retries=2)])
        try:
            session.version  # noqa: B018
        except BaseException:
            session.client.close()
            raise
        session.client.set_retry_policies([DefaultPolicy(max_retries=5)])
        return DriverConnection(session, borrowed=False)

    def has_table(
        self, connection: Any, table_name: str, schema: str | None = None, **_: Any
    ) -> bool:
        preparer = self.identifier_preparer
        prefix = f"{preparer.quote_schema(schema)}." if schema else ""
        return bool(connection.connection.session.catalog.tableExists(prefix + table_name))

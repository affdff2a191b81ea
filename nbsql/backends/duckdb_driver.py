"""A small SQLAlchemy dialect for DuckDB, which also serves a connection that a caller lends."""

from typing import Any

import duckdb
from sqlalchemy import URL
from sqlalchemy.dialects.postgresql.base import PGIdentifierPreparer
from sqlalchemy.engine.default import DefaultDialect
from sqlalchemy.pool import Pool, QueuePool, SingletonThreadPool


class DriverConnection:
    """A DB-API connection that commits and rolls back only the transactions that it began."""

    def __init__(self, native: duckdb.DuckDBPyConnection, *, borrowed: bool) -> None:
        self.native = native
        self._borrowed = borrowed
        self._began = False

    def lender_in_transaction(self) -> bool:
        # DuckDB has no flag for this, but outside a transaction each statement gets a new id.
        def transaction_id() -> object:
            return self.native.execute("SELECT txid_current()").fetchall()

        return self._borrowed and transaction_id() == transaction_id()

    def begin(self) -> None:
        if not self.lender_in_transaction():
            self.native.begin()
            self._began = True

    def commit(self) -> None:
        began, self._began = self._began, False
        if began:
            self.native.commit()

    def rollback(self) -> None:
        began, self._began = self._began, False
        if began:
            self.native.rollback()

    def close(self) -> None:
        if not self._borrowed:
            self.native.close()

    def cursor(self) -> "_Cursor":
        return _Cursor(self.native)


class _Cursor:
    """DuckDB's own cursor() opens a second connection, with another transaction."""

    def __init__(self, native: duckdb.DuckDBPyConnection) -> None:
        self._native = native

    def __getattr__(self, name: str) -> Any:
        return getattr(self._native, name)

    def close(self) -> None:
        pass


class DuckDBDialect(DefaultDialect):
    name = "duckdb"
    driver = "nbsql"
    default_paramstyle = "qmark"
    preparer = PGIdentifierPreparer
    supports_statement_cache = True
    supports_native_boolean = True
    supports_native_decimal = True
    supports_multivalues_insert = True
    supports_sane_rowcount = supports_sane_multi_rowcount = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return duckdb

    @classmethod
    def get_pool_class(cls, url: URL) -> type[Pool]:
        return SingletonThreadPool if url.database in (None, "", ":memory:") else QueuePool

    def create_connect_args(self, url: URL) -> tuple[list[Any], dict[str, Any]]:
        config = dict(url.query)
        read_only = str(config.pop("read_only", "")).lower() in ("true", "1")
        return [url.database or ":memory:"], {"read_only": read_only, "config": config}

    def connect(self, *arguments: Any, **options: Any) -> Any:
        return DriverConnection(duckdb.connect(*arguments, **options), borrowed=False)

    def do_begin(self, dbapi_connection: Any) -> None:
        dbapi_connection.begin()

    def has_table(
        self, connection: Any, table_name: str, schema: str | None = None, **_: Any
    ) -> bool:
        preparer = self.identifier_preparer
        prefix = f"{preparer.quote_schema(schema)}." if schema else ""
        try:
            connection.connection.native.sql(f"FROM {prefix}{preparer.quote(table_name)}")
        except duckdb.CatalogException:
            return False
        return True

"""DuckDB, the embedded default."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

import duckdb
import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Catalog, Entry
from nbsql.backends.ddl import Ddl
from nbsql.backends.duckdb_driver import DriverConnection
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.transactions import PROCESS_LOCK, Transactions
from nbsql.batching import batched
from nbsql.columns import Column
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import DatabaseError
from nbsql.names import TableName

_SCHEMA_NAMED_AS_CATALOG = re.compile(r'(?P<keyword>FROM|JOIN) (?P<table>("[\w-]+")\.\3\."\w+")')
# As POSIX says it, and as Windows does.
_LOCKED = re.compile(
    r'Could not set lock on file "(.*?)"'
    r'|Cannot open file "(.*?)".*(?:used by another process|File is already open in)',
    re.DOTALL,
)


class _Transactions(Transactions):
    def lock(self, name: str) -> AbstractContextManager[object]:
        return PROCESS_LOCK

    def in_transaction(self, connection: sa.Connection) -> bool:
        driver = connection.connection.driver_connection
        lent = isinstance(driver, DriverConnection) and driver.lender_in_transaction()
        return lent or connection.in_transaction()


class _Catalog(Catalog):
    def describe(self, select: str) -> list[Column]:
        # Unlike a failed statement, a failed bind leaves the caller's transaction alive.
        with self.backend.translating_errors(aborts=False):
            native_of(self.backend).extract_statements(select)  # a syntax error in sql() would not
            relation = native_of(self.backend).sql(select)
            types = [str(column_type) for column_type in relation.types]
        return [
            Column(name, type_name, self.dialect.family(type_name))
            for name, type_name in zip(relation.columns, types, strict=True)
        ]

    def check_select(self, select: str) -> None:
        # Binding runs any other statement. In a subquery, a WITH clause that writes is an error.
        enclosed = f"SELECT 1 FROM (\n{select}\n)"
        with self.backend.translating_errors(aborts=False):
            if len(native_of(self.backend).extract_statements(enclosed)) != 1:
                raise DatabaseError("It is not one SELECT.")
            native_of(self.backend).sql(enclosed)

    def is_compressed(self, reads: Sequence[Entry]) -> bool:
        return any(entry.kind == "table" and self.database_file(entry.table) for entry in reads[:1])

    def tables_read(self, select: str) -> Iterator[TableName]:
        steps = json.loads(self.backend.fetch(f"EXPLAIN (FORMAT JSON) {select}")[-1][1])
        for step in steps:
            steps += step["children"]
            if "Table" in step["extra_info"]:
                yield TableName.parse(step["extra_info"]["Table"])

    def has_table(self, table: TableName) -> bool:
        try:  # binding takes a tenth of the time that listing the catalog does
            native_of(self.backend).sql(f"FROM {self.dialect.quote(table)}")
        except (duckdb.CatalogException, duckdb.BinderException):
            return False
        return True

    def place(self, table: TableName) -> TableName:
        ((catalog, schema),) = self.backend.fetch(self.sql.place(table))
        return TableName(table.name, schema, catalog)


class _Ddl(Ddl):
    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        comments = self.backend.fetch(self.sql.view_comment(view)) if old else []
        # DuckDB strips its own catalog from a view's names, and then finds them ambiguous.
        select = _SCHEMA_NAMED_AS_CATALOG.sub(
            lambda name: f"{name['keyword']} query_table({self.dialect.literal(name['table'])})",
            select,
        )
        statements = super().replace_view(view, select, old)
        return statements + [self.sql.comment_on_view(view, comment) for (comment,) in comments]


class _Scratch(Scratch):
    def insert(self, table: str, width: int, rows: Iterable[Row]) -> None:
        # One JSON document binds far faster than the same values as parameters.
        statement = self.sql.insert_from_json(table, width)
        for batch in batched(rows, 10_000):
            self.backend.execute(statement, (json.dumps(batch, default=as_text),))


class DuckDBBackend(Backend):
    dialect = DUCKDB
    parts = (_Transactions, _Catalog, _Ddl, _Scratch)
    oldest = (1, 5)
    driver_name = "nbsql"
    in_process = True
    session_settings = (
        "SET autoinstall_known_extensions = false",
        "SET python_enable_replacements = false",
        "SET enable_progress_bar = true",  # it is measured for progress(), and not printed
        "SET enable_progress_bar_print = false",
    )

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", duckdb.__version__)))

    def cancel(self) -> None:
        self.interrupt()  # its other threads would finish their tasks first

    def interrupt(self) -> None:
        # DuckDB looks for signals only between tasks, and one task of a join can take hours.
        if not self.connection.invalidated:
            native_of(self).interrupt()

    def is_interrupt(self, error: BaseException) -> bool:
        return isinstance(error, RuntimeError) and str(error) == "Query interrupted"

    @classmethod
    def explain(cls, error: BaseException) -> str:
        message = str(error)
        if lock := _LOCKED.search(message):
            holder = "".join(re.findall(r" \(PID \d+\)", message)[:1])
            return (
                f'The database "{lock[1] or lock[2]}" is locked by another process{holder}. '
                "Close that program or wait for it: DuckDB allows one writer per file."
            )
        if "attached in read-only mode" in message:
            return "The database is open read-only, and this writes to it. Open it for writing."
        if "No space left on device" in message:
            return "The disk is full. Free some space, then try again."
        if read_only := re.search(r'"([^"]*)": (Read-only file system|Permission denied)', message):
            return (
                f'Cannot use "{read_only[1]}": {read_only[2]}. Check its and its folder\'s rights.'
            )
        cause = message.split("\n\nLINE")[0].split("\n\n")[0]
        return " ".join(cause.split("\n")[:2])

    def stream(self, select: str) -> Iterator[Sequence[Row]]:
        yield from self.execute(select).partitions(10_000)

    def rows_changed(self, result: sa.CursorResult[Any]) -> int:
        return int(result.scalar_one())

    def progress(self) -> float | None:
        percent = native_of(self).query_progress()
        return percent / 100 if percent > 0 else None


def as_text(value: Any) -> str:
    """What DuckDB casts back to the value."""
    if isinstance(value, bytes | bytearray | memoryview):
        return "".join(f"\\x{byte:02X}" for byte in bytes(value))
    if isinstance(value, datetime.timedelta):  # also how MySQL's driver gives a TIME
        hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours:02}{str(rest)[1:]}"
    return str(value)


def native_of(backend: Backend) -> duckdb.DuckDBPyConnection:
    """DuckDB's own connection, for a backend that is known to be DuckDB's."""
    native: duckdb.DuckDBPyConnection = getattr(backend.driver, "native", backend.driver)
    return native

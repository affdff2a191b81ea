"""DuckDB, the embedded default."""

import datetime
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

import duckdb
import sqlalchemy as sa

from nbsql.batching import batched
from nbsql.columns import Column, Family
from nbsql.engines.base import PROCESS_LOCK, Engine, Row
from nbsql.engines.duckdb_dialect import DriverConnection
from nbsql.errors import DatabaseError
from nbsql.names import TableName

if TYPE_CHECKING:
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner

_SCHEMA_NAMED_AS_CATALOG = re.compile(r'(?P<keyword>FROM|JOIN) (?P<table>("[\w-]+")\.\3\."\w+")')
# As POSIX says it, and as Windows does.
_LOCKED = re.compile(
    r'Could not set lock on file "(.*?)"'
    r'|Cannot open file "(.*?)".*(?:used by another process|File is already open in)',
    re.DOTALL,
)


class DuckDB(Engine):
    name = "duckdb"
    title = "DuckDB"
    parser = "duckdb"
    oldest = (1, 5)
    macro_files = ("duckdb",)
    driver = "nbsql"
    in_process = True
    session_settings = (
        "SET autoinstall_known_extensions = false",
        "SET python_enable_replacements = false",
        "SET enable_progress_bar = true",  # it is measured for progress(), and not printed
        "SET enable_progress_bar_print = false",
    )
    families = {
        Family.TEXT: r"VARCHAR|ENUM\(.*\)",
        Family.INTEGER: r"U?(TINYINT|SMALLINT|INTEGER)|BIGINT",
        Family.NUMBER: r"FLOAT|DOUBLE|DECIMAL\([\d, ]+\)|U?HUGEINT|UBIGINT",
        Family.BOOLEAN: r"BOOLEAN",
        Family.DATE: r"DATE|TIME[\w ]*",
        Family.NULL: r'"?NULL"?',
    }
    zoned_types = "TIMESTAMP WITH TIME ZONE"
    ranks_rows_by = "lateral_on_number"  # correlating on every input is 20 times slower
    vectorized = True
    raises_on_overflow = False
    tokenizes = True
    savepoints = False
    comments_apart = True
    max_columns = 20_000
    max_lookup_joins = 40  # setting them up takes time with the square of their number
    rows_that_repay_planning = 200

    def native(self, runner: "Runner") -> duckdb.DuckDBPyConnection:
        native: duckdb.DuckDBPyConnection = getattr(runner.driver, "native", runner.driver)
        return native

    def _quote_text(self, text: str) -> str:
        return super()._quote_text(text).replace("\0", "' || chr(0) || '")

    def version(self, runner: "Runner") -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", duckdb.__version__)))

    def lock(self, runner: "Runner", name: str) -> AbstractContextManager[object]:
        return PROCESS_LOCK

    def in_transaction(self, connection: sa.Connection) -> bool:
        driver = connection.connection.driver_connection
        lent = isinstance(driver, DriverConnection) and driver.lender_in_transaction()
        return lent or connection.in_transaction()

    def cancel(self, runner: "Runner") -> None:
        self.interrupt(runner)  # its other threads would finish their tasks first

    def interrupt(self, runner: "Runner") -> None:
        # DuckDB looks for signals only between tasks, and one task of a join can take hours.
        if not runner.connection.invalidated:
            self.native(runner).interrupt()

    def is_interrupt(self, runner: "Runner", error: BaseException) -> bool:
        return isinstance(error, RuntimeError) and str(error) == "Query interrupted"

    def explain(self, error: BaseException) -> str:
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

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        # Unlike a failed statement, a failed bind leaves the caller's transaction alive.
        with runner.translating_errors(aborts=False):
            self.native(runner).extract_statements(select)  # a syntax error in sql() would not
            relation = self.native(runner).sql(select)
            types = [str(column_type) for column_type in relation.types]
        return [
            Column(name, type_name, self.family(type_name))
            for name, type_name in zip(relation.columns, types, strict=True)
        ]

    def check_select(self, runner: "Runner", select: str) -> None:
        # Binding runs any other statement. In a subquery, a WITH clause that writes is an error.
        enclosed = f"SELECT 1 FROM (\n{select}\n)"
        with runner.translating_errors(aborts=False):
            if len(self.native(runner).extract_statements(enclosed)) != 1:
                raise DatabaseError("It is not one SELECT.")
            self.native(runner).sql(enclosed)

    def tables_read(self, runner: "Runner", select: str) -> Iterable[TableName]:
        try:
            names = self.native(runner).get_table_names(select, qualified=True)
        except duckdb.Error:  # it binds without the tables' columns, which not every query can
            return []
        return [TableName.parse(re.sub(r" AS [^.]*$", "", name)) for name in names]

    def has_table(self, runner: "Runner", table: TableName) -> bool:
        try:  # binding takes a tenth of the time that listing the catalog does
            self.native(runner).sql(f"FROM {self.quote(table)}")
        except (duckdb.CatalogException, duckdb.BinderException):
            return False
        return True

    def place(self, runner: "Runner", table: TableName) -> TableName:
        ((catalog, schema),) = runner.fetch(self.sql.place(table))
        return TableName(table.name, schema, catalog)

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        comments = runner.fetch(self.sql.view_comment(view)) if old else []
        # DuckDB strips its own catalog from a view's names, and then finds them ambiguous.
        select = _SCHEMA_NAMED_AS_CATALOG.sub(
            lambda name: f"{name['keyword']} query_table({self.literal(name['table'])})", select
        )
        statements = super().replace_view(runner, view, select, old)
        return statements + [self.sql.comment_on_view(view, comment) for (comment,) in comments]

    def insert(self, runner: "Runner", table: str, width: int, rows: Iterable[Row]) -> None:
        # One JSON document binds far faster than the same values as parameters.
        statement = self.sql.insert_from_json(table, width)
        for batch in batched(rows, 10_000):
            runner.execute(statement, (json.dumps(batch, default=as_text),))

    def stream(self, runner: "Runner", select: str) -> Iterator[Sequence[Row]]:
        yield from runner.execute(select).partitions(10_000)

    def rows_changed(self, result: sa.CursorResult[Any]) -> int:
        return int(result.scalar_one())

    def progress(self, runner: "Runner") -> float | None:
        percent = self.native(runner).query_progress()
        return percent / 100 if percent > 0 else None


def as_text(value: Any) -> str:
    """What DuckDB casts back to the value."""
    if isinstance(value, bytes | bytearray | memoryview):
        return "".join(f"\\x{byte:02X}" for byte in bytes(value))
    if isinstance(value, datetime.timedelta):  # also how MySQL's driver gives a TIME
        hours, rest = divmod(abs(value), datetime.timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours:02}{str(rest)[1:]}"
    return str(value)


DUCKDB = DuckDB()

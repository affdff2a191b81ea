"""SQLite, in which any column can hold any type."""

import datetime
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from nbsql.columns import Column, Family
from nbsql.engines.base import Engine, Row
from nbsql.ids import digest, new_id
from nbsql.running import sqltext
from nbsql.running.sqltext import TableName

if TYPE_CHECKING:
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner

_EXPLANATIONS = {
    "database is locked": "The database is locked by another connection. Commit or close that one.",
    "database or disk is full": "The disk is full. Free some space, then try again.",
    "attempt to write a readonly database": (
        "The database is read-only. Writing needs the right to change its file and its folder."
    ),
    "unable to open database file": (
        "SQLite cannot open or make a file. Check that the folder exists and can be written to."
    ),
}


class SQLite(Engine):
    name = "sqlite"
    title = "SQLite"
    macro_files = ("sqlite",)
    driver = "pysqlite"
    connect_arguments = {"timeout": 30, "check_same_thread": False}
    in_process = True
    families = {
        Family.BOOLEAN: r"BOOL(EAN)?",
        Family.DATE: r"DATE|(DATE)?TIME.*",
        Family.INTEGER: r".*INT.*",
        Family.TEXT: r".*(CHAR|CLOB|TEXT).*",
        Family.NUMBER: r".*(REAL|FLOA|DOUB|NUMERIC|DECIMAL).*",
        Family.OTHER: r"JSONB?|UUID",
        Family.NULL: r".*",  # the values decide
    }
    typed_columns = False
    max_columns = 2000
    max_name_bytes = 10_000

    def _quote_text(self, text: str) -> str:
        return super()._quote_text(text).replace("\0", "' || char(0) || '")

    def fence(self, select: str) -> str:
        # LIMIT would also stop filters. A union with a row that has no FROM stops only flattening.
        return self.sql.fenced(select, sqltext.count_columns(select))  # type: ignore[no-any-return]

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(driver.in_transaction)

    def begin(self, runner: "Runner", *, writing: bool) -> None:
        # The driver would begin only at the first INSERT, after any DDL.
        if not runner.driver.in_transaction and (writing or not runner.joined):
            runner.execute("BEGIN IMMEDIATE" if writing else "BEGIN")

    def configure(self, driver: Any) -> None:
        # Python notices a signal only while it runs code of its own.
        driver.set_progress_handler(lambda: None, 1_000_000)

    def is_interrupt(self, error: BaseException) -> bool:
        # The driver swallows the KeyboardInterrupt in that handler, and stops the statement.
        return getattr(error, "sqlite_errorname", None) == "SQLITE_INTERRUPT"

    def has_aborted(self, runner: "Runner", error: BaseException) -> bool:
        name = getattr(error, "sqlite_errorname", "")
        return name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) and not runner.driver.in_transaction

    def explain(self, error: BaseException) -> str:
        return _EXPLANATIONS.get(str(error)) or super().explain(error)

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        view = f"nbsql_scratch_{new_id()}"  # only a view tells a query's declared types
        runner.execute(f"CREATE TEMPORARY VIEW {view} AS\n{select}")
        try:
            declared = runner.fetch(f"SELECT type FROM pragma_table_info('{view}')")
            names = runner.execute(f"SELECT * FROM {view} LIMIT 0").keys()
        finally:
            runner.execute(f"DROP VIEW {view}")
        return [
            Column(name, type_name, self.family(type_name))
            for name, (type_name,) in zip(names, declared, strict=True)
        ]

    def describe_source(self, runner: "Runner", item: str) -> list[Column]:
        columns = super().describe_source(runner, item)
        untyped = [column.name for column in columns if column.family is Family.NULL]
        if not untyped:
            return columns
        found = dict(zip(untyped, runner.fetch(self.sql.families(item, untyped))[0], strict=True))
        return [replace(each, family=Family(found.get(each.name, each.family))) for each in columns]

    def find(self, runner: "Runner", table: TableName) -> Iterable[Row]:
        is_attached = not table.schema or runner.fetch(self.sql.find_schema(table))
        return super().find(runner, table) if is_attached and not table.catalog else []

    def place(self, runner: "Runner", table: TableName) -> TableName:
        return TableName(table.name, None if table.schema == "main" else table.schema)

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        return [self.sql.drop(old.kind, view) if old else "", self.sql.create_view(view, select)]

    def create_table(self, runner: "Runner", table: TableName, select: str, mark: str) -> list[str]:
        # The mark is a comment in the table's definition, which CREATE TABLE AS would not keep.
        columns = self.describe(runner, select)
        fill = self.sql.fill_table(table, [column.name for column in columns], select)
        return [self.sql.define_table(table, columns, mark), fill]

    def row_hash(self, runner: "Runner", values: Sequence[str]) -> str:
        runner.driver.create_function("nbsql_hash", 1, lambda text: int(digest(text)[:15], 16))
        return super().row_hash(runner, values)

    def load(
        self, runner: "Runner", name: str, columns: Sequence[Column], rows: Iterable[Row]
    ) -> str:
        if any(
            c.family in (Family.DATE, Family.NUMBER) and c.type not in ("FLOAT", "DOUBLE")
            for c in columns
        ):
            rows = ([_bindable(value) for value in row] for row in rows)
        return super().load(runner, name, columns, rows)


def _bindable(value: object) -> object:
    too_wide = isinstance(value, int) and not -(2**63) <= value < 2**63
    return str(value) if too_wide or isinstance(value, Decimal | datetime.date) else value


SQLITE = SQLite()

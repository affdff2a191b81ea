"""SQLite, in which any column can hold any type."""

import datetime
import inspect
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from nbsql.columns import Column, Family
from nbsql.engines.base import Engine, Row, StoredColumn
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import digest, new_id
from nbsql.names import TableName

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
_HASHES: "WeakKeyDictionary[Runner, Generator[int, str, None]]" = WeakKeyDictionary()


class SQLite(Engine):
    name = "sqlite"
    title = "SQLite"
    parser = "sqlite"
    oldest = (3, 35)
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
    fractions_vary = True
    typed_columns = False
    max_columns = 2000
    max_name_bytes = 10_000

    def _quote_text(self, text: str) -> str:
        return super()._quote_text(text).replace("\0", "' || char(0) || '")

    def fence(self, select: str) -> str:
        # LIMIT would also stop filters. A union with a row that has no FROM stops only flattening.
        return self._fenced_by_union(select)

    def as_installed(self, runner: "Runner") -> Engine:
        super().as_installed(runner)
        try:
            with runner.reading():
                runner.fetch(self.sql.try_functions())
        except DatabaseError as error:
            if "function" not in str(error):
                raise
            raise NbsqlError(
                f"This SQLite was built without its math or JSON functions ({error}). Use a "
                "Python whose SQLite has them, such as python.org's or conda-forge's."
            ) from error
        return self

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(driver.in_transaction)

    def begin(self, runner: "Runner", *, writing: bool) -> None:
        # The driver would begin only at the first INSERT, after any DDL.
        if not runner.driver.in_transaction and (writing or not runner.joined):
            runner.execute("BEGIN IMMEDIATE" if writing else "BEGIN")

    def configure(self, driver: Any) -> None:
        # Python notices a signal only while it runs code of its own.
        driver.set_progress_handler(lambda: None, 1_000_000)

    def is_interrupt(self, runner: "Runner", error: BaseException) -> bool:
        # The driver swallows a KeyboardInterrupt in that handler or in the hash function.
        hashes = _HASHES.get(runner)
        if hashes and inspect.getgeneratorstate(hashes) == inspect.GEN_CLOSED:
            del _HASHES[runner]
            return True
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
            with suppress(DatabaseError):  # an interrupt has rolled it back
                runner.execute(f"DROP VIEW {view}")
        return [
            Column(name, type_name, self.family(type_name))
            for name, (type_name,) in zip(names, declared, strict=True)
        ]

    def tables_read(self, runner: "Runner", select: str) -> Iterable[TableName]:
        program = runner.fetch(f"EXPLAIN {select}")
        opened = {(file, page) for _, opcode, _, page, file, *_ in program if "Open" in opcode}
        return [
            TableName(name, schema)
            for number, schema, _ in runner.fetch("PRAGMA database_list")
            for name, page in runner.fetch(self.sql.root_pages(schema))
            if (number, page) in opened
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
        found = super().find(runner, table) if is_attached and not table.catalog else []
        return [(*row[:5], row[5] if row[3] == "view" else _first_comment(row[5])) for row in found]

    def views_containing(self, runner: "Runner", text: str) -> Iterable[Row]:
        schemas = [schema for _, schema, _ in runner.fetch("PRAGMA database_list")]
        return [row for s in schemas for row in runner.fetch(self.sql.views_containing(text, s))]

    def place(self, runner: "Runner", table: TableName) -> TableName:
        return TableName(table.name, None if table.schema == "main" else table.schema)

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        create = [self.sql.create_view(view, select)]
        if old and old.kind == "view":  # its triggers go with it
            create += [definition for _, definition in runner.fetch(self.sql.triggers(view))]
        return self.remade(runner, old, create) if old else create

    def set_comment(
        self, runner: "Runner", table: TableName, column: Column | None, text: str
    ) -> list[str]:
        # A comment in a table's definition cannot change. A trigger that never fires outranks it.
        start = f"nbsql_comment_{digest(column.name.lower() if column else '')}_"
        old = [name for name, _ in runner.fetch(self.sql.triggers(table)) if name.startswith(start)]
        return [
            *(self.sql.drop("trigger", table.beside(name)) for name in old),
            self.sql.comment_as_trigger(table.beside(start + new_id()), table, column, text),
        ]

    def stored_columns(self, runner: "Runner", table: TableName) -> list[StoredColumn]:
        columns = super().stored_columns(runner, table)
        return [column._replace(comment=_first_comment(column.comment)) for column in columns]

    def create_table(self, runner: "Runner", table: TableName, select: str, mark: str) -> list[str]:
        # The mark is a comment in the table's definition, which CREATE TABLE AS would not keep.
        columns = self.describe(runner, select)
        fill = self.sql.fill_table(table, [column.name for column in columns], select)
        return [self.sql.define_table(table, columns, mark), fill]

    def row_hash(self, runner: "Runner", values: Sequence[str]) -> str:
        hashes = _HASHES[runner] = _hashes()
        next(hashes)
        runner.driver.create_function("nbsql_hash", 1, hashes.send)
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


def _first_comment(definition: str | None) -> str | None:
    found = re.search(r"/\* (.*?) \*/", definition or "", re.DOTALL)
    return found[1] if found else None


def _hashes() -> Generator[int, str, None]:
    """Unlike a function, a generator shows afterwards that an exception ended it."""
    text = ""
    while True:
        text = yield int(digest(text)[:15], 16)


def _bindable(value: object) -> object:
    too_wide = isinstance(value, int) and not -(2**63) <= value < 2**63
    return str(value) if too_wide or isinstance(value, Decimal | datetime.date) else value


SQLITE = SQLite()

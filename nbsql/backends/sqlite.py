"""SQLite, in which any column can hold any type."""

import datetime
import inspect
import re
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Catalog, Entry, StoredColumn
from nbsql.backends.ddl import Ddl
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.transactions import Transactions
from nbsql.columns import Column, Family
from nbsql.dialects.sqlite import SQLITE
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import digest, new_id
from nbsql.names import TableName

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


class _Transactions(Transactions):
    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(driver.in_transaction)

    def begin(self, *, writing: bool) -> None:
        # The driver would begin only at the first INSERT, after any DDL.
        if not self.backend.driver.in_transaction and (writing or not self.joined):
            self.backend.execute("BEGIN IMMEDIATE" if writing else "BEGIN")


class _Catalog(Catalog):
    def describe(self, select: str) -> list[Column]:
        view = f"nbsql_scratch_{new_id()}"  # only a view tells a query's declared types
        self.backend.execute(f"CREATE TEMPORARY VIEW {view} AS\n{select}")
        try:
            declared = self.backend.fetch(f"SELECT type FROM pragma_table_info('{view}')")
            names = self.backend.execute(f"SELECT * FROM {view} LIMIT 0").keys()
        finally:
            with suppress(DatabaseError):  # an interrupt has rolled it back
                self.backend.execute(f"DROP VIEW {view}")
        return [
            Column(name, type_name, self.dialect.family(type_name))
            for name, (type_name,) in zip(names, declared, strict=True)
        ]

    def tables_read(self, select: str) -> Iterable[TableName]:
        program = self.backend.fetch(f"EXPLAIN {select}")
        opened = {(file, page) for _, opcode, _, page, file, *_ in program if "Open" in opcode}
        return [
            TableName(name, schema)
            for number, schema, _ in self.backend.fetch("PRAGMA database_list")
            for name, page in self.backend.fetch(self.sql.root_pages(schema))
            if (number, page) in opened
        ]

    def describe_source(self, item: str) -> list[Column]:
        columns = super().describe_source(item)
        untyped = [column.name for column in columns if column.family is Family.NULL]
        if not untyped:
            return columns
        found = dict(
            zip(untyped, self.backend.fetch(self.sql.families(item, untyped))[0], strict=True)
        )
        return [replace(each, family=Family(found.get(each.name, each.family))) for each in columns]

    def matches(self, table: TableName) -> Iterable[Row]:
        is_attached = not table.schema or self.backend.fetch(self.sql.find_schema(table))
        found = super().matches(table) if is_attached and not table.catalog else []
        return [(*row[:5], row[5] if row[3] == "view" else _first_comment(row[5])) for row in found]

    def views_containing(self, text: str) -> Iterable[Row]:
        schemas = [schema for _, schema, _ in self.backend.fetch("PRAGMA database_list")]
        return [
            row for s in schemas for row in self.backend.fetch(self.sql.views_containing(text, s))
        ]

    def place(self, table: TableName) -> TableName:
        return TableName(table.name, None if table.schema == "main" else table.schema)

    def stored_columns(self, table: TableName) -> list[StoredColumn]:
        columns = super().stored_columns(table)
        return [column._replace(comment=_first_comment(column.comment)) for column in columns]


class _Ddl(Ddl):
    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        create = [self.sql.create_view(view, select)]
        if old and old.kind == "view":  # its triggers go with it
            create += [definition for _, definition in self.backend.fetch(self.sql.triggers(view))]
        return self.remade(old, create) if old else create

    def set_comment(self, table: TableName, column: Column | None, text: str) -> list[str]:
        # A comment in a table's definition cannot change. A trigger that never fires outranks it.
        start = f"nbsql_comment_{digest(column.name.lower() if column else '')}_"
        old = [
            name
            for name, _ in self.backend.fetch(self.sql.triggers(table))
            if name.startswith(start)
        ]
        return [
            *(self.sql.drop("trigger", table.beside(name)) for name in old),
            self.sql.comment_as_trigger(table.beside(start + new_id()), table, column, text),
        ]

    def create_table(self, table: TableName, select: str, mark: str) -> list[str]:
        # The mark is a comment in the table's definition, which CREATE TABLE AS would not keep.
        columns = self.backend.catalog.describe(select)
        fill = self.sql.fill_table(table, [column.name for column in columns], select)
        return [self.sql.define_table(table, columns, mark), fill]


class _Scratch(Scratch):
    def load(self, name: str, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        if any(
            c.family in (Family.DATE, Family.NUMBER) and c.type not in ("FLOAT", "DOUBLE")
            for c in columns
        ):
            rows = ([_bindable(value) for value in row] for row in rows)
        return super().load(name, columns, rows)


class SQLiteBackend(Backend):
    dialect = SQLITE
    parts = (_Transactions, _Catalog, _Ddl, _Scratch)
    oldest = (3, 35)
    driver_name = "pysqlite"
    connect_arguments = {"timeout": 30, "check_same_thread": False}
    in_process = True
    _hashes: Generator[int, str, None] | None = None

    def check_installation(self) -> None:
        super().check_installation()
        try:
            with self.reading():
                self.fetch(self.sql.try_functions())
        except DatabaseError as error:
            if "function" not in str(error):
                raise
            raise NbsqlError(
                f"This SQLite was built without its math or JSON functions ({error}). Use a "
                "Python whose SQLite has them, such as python.org's or conda-forge's."
            ) from error

    @classmethod
    def configure(cls, driver: Any) -> None:
        # Python notices a signal only while it runs code of its own.
        driver.set_progress_handler(lambda: None, 1_000_000)

    def is_interrupt(self, error: BaseException) -> bool:
        # The driver swallows a KeyboardInterrupt in that handler or in the hash function.
        if self._hashes and inspect.getgeneratorstate(self._hashes) == inspect.GEN_CLOSED:
            self._hashes = None
            return True
        return getattr(error, "sqlite_errorname", None) == "SQLITE_INTERRUPT"

    def has_aborted(self, error: BaseException) -> bool:
        name = getattr(error, "sqlite_errorname", "")
        return name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) and not self.driver.in_transaction

    @classmethod
    def explain(cls, error: BaseException) -> str:
        return _EXPLANATIONS.get(str(error)) or super().explain(error)

    def prepare_hashing(self) -> None:
        hashes = self._hashes = _hashes()
        next(hashes)
        self.driver.create_function("nbsql_hash", 1, hashes.send)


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

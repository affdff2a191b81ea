"""PostgreSQL."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Catalog, Entry
from nbsql.backends.ddl import Ddl, ViewSource
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.transactions import Transactions
from nbsql.columns import Column, Family
from nbsql.dialects.postgresql import POSTGRESQL, WITHOUT_WORDS
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import digest
from nbsql.names import TableName

_LOCK_NOT_AVAILABLE = "55P03"
_PATIENCE_SECONDS = 600
_SPELLED_BY = {
    "DateStyle": "date|timestamp|^ts.*range",
    "IntervalStyle": "interval",
    "TimeZone": "timestamp.* with time zone|^tstz",
    "lc_monetary": "money",
}
"""For each setting, the arrays, ranges and other rare types whose text depends on it."""
_FIXES = {
    "25006": "This writes to the database, so use a connection that is not read-only.",
    "2BP01": "nbsql never drops what others have built: drop that first, or choose another name.",
    "42501": "Ask for that right, or name a schema that you can write to.",
    "53100": "Free some space on the server, then try again.",
}


class _Transactions(Transactions):
    @contextmanager
    def with_usual_settings(self, *, joined: bool) -> Iterator[None]:
        with ExitStack() as later:
            # A prepared statement fails once its table gains a column, and behind a pooler.
            if (usual := getattr(self.backend.driver, "prepare_threshold", None)) is not None:
                self.backend.driver.prepare_threshold = None
                later.callback(setattr, self.backend.driver, "prepare_threshold", usual)
            if joined and (digits := int(self.backend.value("SHOW extra_float_digits"))) < 1:
                self.backend.execute(self.sql.set_float_digits(3))
                later.callback(self.backend.execute, self.sql.set_float_digits(digits))
            yield

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(driver.info.transaction_status)

    def begin(self, *, writing: bool) -> None:
        if not self.joined:
            # A writer must see what the last holder of its lock committed.
            level = "READ COMMITTED" if writing else "REPEATABLE READ"
            self.backend.execute(self.sql.begin(level, self.backend.driver.autocommit))

    def reads_one_state(self) -> bool:
        return bool(self.backend.value("SHOW transaction_isolation") != "read committed")

    def lock_in_transaction(self, name: str) -> None:
        self.backend.execute(self.sql.lock(int(digest(name)[:15], 16)))


class _Catalog(Catalog):
    def describe(self, select: str) -> list[Column]:
        result = self.backend.execute(f"SELECT * FROM (\n{select}\n) AS described LIMIT 0")
        cursor: Any = result.cursor
        # Of the drivers, only psycopg 3 tells a type's length and scale.
        modifier = cursor.pgresult.fmod if hasattr(cursor, "pgresult") else lambda _: -1
        names = [column[0] for column in cursor.description]
        types = [(column[1], modifier(index)) for index, column in enumerate(cursor.description)]
        result.close()
        found = {
            (row[0], row[1]): row[2:] for row in self.backend.fetch(self.sql.type_names({*types}))
        }
        return [
            Column(name, type_name, Family.TEXT if is_enum else self.dialect.family(type_name))
            for name, (type_name, is_enum) in zip(names, map(found.__getitem__, types), strict=True)
        ]

    def check_select(self, select: str) -> None:
        # With a parameter, psycopg uses the protocol that takes only one statement.
        if self.backend.connection.dialect.paramstyle != "qmark":
            select = select.replace("%", "%%")
        self.backend.execute(f"SELECT FROM (\n{select}\n) AS checked LIMIT %s", (0,))

    def tables_read(self, select: str) -> Iterator[TableName]:
        steps = [self.backend.value(f"EXPLAIN (FORMAT JSON, VERBOSE) {select}")[0]["Plan"]]
        for step in steps:
            steps += step.get("Plans", [])
            if "Relation Name" in step:
                yield TableName(step["Relation Name"], step["Schema"])

    def views_containing(self, text: str) -> Iterable[Row]:
        return ()  # it keeps track itself, and refuses to break one

    def row_address(self, table: TableName) -> Sequence[str]:
        ((is_plain, parts),) = self.backend.fetch(self.sql.storage(table))
        # Another row may come to have the same place, but not the same writer as well.
        return ["tableoid"] * (parts > 1) + ["ctid", "xmin"] if is_plain else []

    def has_read_hidden_rows(self) -> bool:
        return bool(self.backend.value(self.sql.has_read_hidden_rows()))


class _Ddl(Ddl):
    def execute(self, statements: Sequence[str]) -> None:
        # While DDL waits behind a long query, every new reader waits behind the DDL. So it waits
        # only for a moment, lets go of all that it holds, and tries again.
        usual = self.backend.value("SHOW lock_timeout")
        start = time.monotonic()
        while True:
            try:
                with self.backend.transactions.savepoint():
                    self.backend.execute(self.sql.set_lock_timeout("200ms"))
                    super().execute(statements)
                    self.backend.execute(self.sql.set_lock_timeout(usual))
                return
            except DatabaseError as error:
                if _state(error) != _LOCK_NOT_AVAILABLE:
                    raise
                if time.monotonic() - start > _PATIENCE_SECONDS:
                    raise DatabaseError(
                        "Nothing was changed, because another session has been using the table or "
                        f"view for {_PATIENCE_SECONDS // 60} minutes. Try again when it is done."
                    ) from error
                time.sleep(0.3)

    def revoke_default_grants(self, tables: Sequence[TableName]) -> list[str]:
        found = self.backend.fetch(self.sql.default_grants(tables))
        for _, revoke in found:
            self.backend.execute(revoke)
        return sorted({role for role, _ in found})

    def drop_views(self, views: Sequence[TableName]) -> list[str]:
        return [self.sql.drop_views(views)] if views else []

    def remade(self, old: Entry, create: Sequence[str]) -> list[str]:
        revokes = [revoke for (revoke,) in self.backend.fetch(self.sql.revoked_defaults(old.table))]
        return [*super().remade(old, create), *revokes]

    def view_source(
        self, view: TableName, source: str, reads: Sequence[Entry], columns: Sequence[str]
    ) -> ViewSource:
        """A view reads with its owner's rights, which would bypass the reader's row security."""
        tables = [entry.table for entry in reads if entry.kind == "table"]
        if not tables:
            return ViewSource(source)
        ((has_security, is_closed),) = self.backend.fetch(self.sql.any_row_security(tables))
        if reads[0].kind == "view" and source == self.dialect.quote(reads[0].table):
            as_reader = self.backend.value(self.sql.reads_as_reader(reads[0].table))
            return ViewSource(
                source, shows_hidden_rows=(has_security or is_closed) and not as_reader
            )
        if not has_security:
            return ViewSource(source, self.sql.no_row_security(tables), shows_hidden_rows=is_closed)
        if self.backend.version() < (15,):
            raise NbsqlError(
                "The source has row-level security, which a view can keep only from "
                "PostgreSQL 15 on. Write a table instead, with --table (to_table)."
            )
        # Only the source is read as the reader, who so needs no right to the model tables.
        rows = TableName(f"nbsql_rows_{digest(repr((view, source, columns)))}", view.schema)
        create = self.sql.create_invoker_view(rows, columns, source)
        is_there = self.backend.fetch(self.sql.find(rows))
        return ViewSource(self.dialect.quote(rows), statements=() if is_there else (create,))

    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        if old is None or old.kind != "view":
            return super().replace_view(view, select, old)
        options = self.backend.value(self.sql.view_options(view))
        create = self.sql.create_view(view, select, options)
        before = self.backend.catalog.describe(f"SELECT * FROM {self.dialect.quote(view)}")
        after = self.backend.catalog.describe(select)
        if before == after[: len(before)]:
            return [create]
        # A view can only gain columns, at its end. One that others are built on cannot be dropped.
        gone = [column for column in before if column not in after]
        only_classes_gone = all(map(_is_class, gone)) and (not gone or any(map(_is_class, after)))
        if only_classes_gone and self.backend.value(self.sql.has_dependents(view)):
            in_order = self.sql.reordered(select, list(dict.fromkeys([*before, *after])), gone)
            return [self.sql.create_view(view, in_order, options)]
        kept = self.backend.fetch(self.sql.grants(view, [column.name for column in after]))
        return [*self.remade(old, [create]), *(statement for (statement,) in kept)]

    def identify_rows(self, table: TableName) -> list[str]:
        # A key would be a new column, which the subscribers lack.
        is_stuck = self.backend.value(self.sql.lacks_replica_identity(table))
        return [self.sql.identify_by_all_columns(table)] if is_stuck else []

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        return [self.sql.empty_table(table), self.sql.retype_column(table, old.name, new.type)]

    def tidy(self, schema: str | None) -> None:
        self.execute([drop for (drop,) in self.backend.fetch(self.sql.leftovers())])


class _Scratch(Scratch):
    def create(self, name: str, definition: str) -> str:
        session = self._session()
        if session.may_use_temporary:
            return super().create(name, definition)
        table = self.backend.catalog.place(
            TableName(f"{name}_{session.process}", self.backend.schema)
        )
        self.backend.execute(f"CREATE UNLOGGED TABLE {self.dialect.quote(table)} {definition}")
        self.backend.ddl.revoke_default_grants([table])
        return self.dialect.quote(table)

    def _session(self) -> Any:
        return self.backend.fetch(self.sql.session())[0]

    def lasts(self) -> bool:
        session = self._session()
        # A pooler tells its client a process id of its own making.
        is_direct = session.process == self.backend.driver.info.backend_pid
        return is_direct and not session.is_read_only and not self.backend.transactions.joined

    # A read-only session, as on a replica, can make no table. It holds rows as JSON in a setting.

    def save(self, name: str, select: str) -> str:
        if not self._session().is_read_only:
            return super().save(name, select)
        self.backend.execute(self.sql.hold(name, self.sql.as_json(select)))
        return str(self.sql.from_json(self.sql.held(name), self.backend.catalog.describe(select)))

    def load(self, name: str, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        if not self._session().is_read_only:
            return super().load(name, columns, rows)
        cells = [{f"c{index}": value for index, value in enumerate(row)} for row in rows]
        self.backend.execute(
            self.sql.hold(name, self.dialect.literal(json.dumps(cells, default=str)))
        )
        typed = [replace(column, type=self.sql.loaded_type(column)) for column in columns]
        return str(self.sql.from_json(self.sql.held(name), typed, numbered=True))

    def drop(self, table: str) -> None:
        if not table.startswith("("):  # a setting ends with its transaction
            super().drop(table)

    def as_literal(self, select: str) -> str:
        rows = self.dialect.literal(self.backend.value(f"SELECT {self.sql.as_json(select)}"))
        return str(self.sql.from_json(rows, self.backend.catalog.describe(select)))

    def insert(self, table: str, width: int, rows: Iterable[Row]) -> None:
        with self.backend.translating_errors(), self.backend.driver.cursor() as cursor:
            if not hasattr(cursor, "copy"):  # another driver than psycopg 3
                super().insert(table, width, rows)
                return
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)


class PostgreSQLBackend(Backend):
    dialect = POSTGRESQL
    parts = (_Transactions, _Catalog, _Ddl, _Scratch)
    oldest = (14,)
    driver_name = driver_module = "psycopg"
    connect_arguments = {"client_encoding": "utf8"}  # or a SQL_ASCII database would give bytes

    @classmethod
    def configure(cls, driver: Any) -> None:
        if hasattr(driver, "adapters"):  # psycopg 3
            from nbsql.backends.postgresql_dates import read_any_date

            read_any_date(driver)

    @classmethod
    def for_driver(cls, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        return url, cls.connect_arguments if "psycopg" in url.get_driver_name() else {}

    def check_installation(self) -> None:
        super().check_installation()
        with self.reading():
            if not self.value(self.sql.has_unicode_words()):
                self.dialect = WITHOUT_WORDS

    def spelling_settings(self, column: Column) -> dict[str, str]:
        types = _SPELLED_BY.items() if column.family is Family.OTHER else ()
        names = [setting for setting, pattern in types if re.search(pattern, column.type)]
        return {name: self.value(f"SHOW {name}") for name in names}

    @classmethod
    def explain(cls, error: BaseException) -> str:
        detail = getattr(getattr(error, "diag", None), "message_detail", None)
        cause = super().explain(error) + (f" ({detail.splitlines()[0]})" if detail else "")
        fix = _FIXES.get(getattr(error, "sqlstate", ""))
        return f"{cause}. {fix}" if fix else cause

    def stream(self, select: str) -> Iterator[Sequence[Row]]:
        self.execute(self.sql.open_cursor(select))
        yield from iter(partial(self.fetch, self.sql.fetch_from_cursor()), [])
        self.execute(self.sql.close_cursor())


def _is_class(column: Column) -> bool:
    return column.name.startswith("probability_") and column.type == "double precision"


def _state(error: DatabaseError) -> str | None:
    cause = getattr(error.__cause__, "orig", None)
    return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)

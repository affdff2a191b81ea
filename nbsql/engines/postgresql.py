"""PostgreSQL."""

import json
import re
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from nbsql.columns import Column, Family
from nbsql.engines.base import Engine, Row, ViewSource
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import digest
from nbsql.names import TableName

if TYPE_CHECKING:
    from nbsql.reading.sources import Relation
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner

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


class PostgreSQL(Engine):
    name = "postgresql"
    title = "PostgreSQL"
    parser = "postgres"
    oldest = (14,)
    macro_files = ("postgresql",)
    driver = driver_module = "psycopg"
    connect_arguments = {"client_encoding": "utf8"}  # or a SQL_ASCII database would give bytes
    may_be_pooled = True
    families = {
        Family.TEXT: r'text|citext|name|"char"|bpchar|character( varying)?(\(\d+\))?',
        Family.INTEGER: r"smallint|integer|bigint",
        Family.NUMBER: r"real|double precision|numeric(\(.*\))?",
        Family.BOOLEAN: r"boolean",
        Family.DATE: r"date|time(stamp)?(\(\d\))? with(out)? time zone",
    }
    zoned_types = r"timestamp(\(\d\))? with time zone"
    ranks_rows_by = "lateral"
    tokenizes = True
    comments_apart = True
    views_follow_log = True
    max_name_bytes = 63
    max_packed_groups = 16_000  # what the default work_mem holds

    def _quote_text(self, text: str) -> str:
        quoted = super()._quote_text(text)
        # This form means the same whatever standard_conforming_strings is.
        return "E" + quoted.replace("\\", "\\\\") if "\\" in text else quoted

    def fence(self, select: str) -> str:
        # OFFSET 0 would also stop filters and parallel workers. A set-returning function does not.
        return select.replace("SELECT", "SELECT generate_series(1, 1) AS _fence,", 1)

    def label_column(self, column: Column) -> Column:
        # A view's column cannot change its type, not even from varchar(5) to varchar(10).
        unsized = re.sub(r"^(character varying|numeric)\(.*\)$", r"\1", column.type)
        return replace(column, type=re.sub(r"^character\(\d+\)$", "bpchar", unsized))

    def configure(self, driver: Any) -> None:
        if hasattr(driver, "adapters"):  # psycopg 3
            from nbsql.engines.postgresql_dates import read_any_date

            read_any_date(driver)

    def for_driver(self, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        return url, self.connect_arguments if "psycopg" in url.get_driver_name() else {}

    def as_installed(self, runner: "Runner") -> Engine:
        super().as_installed(runner)
        with runner.reading():
            return self if runner.value(self.sql.has_unicode_words()) else _WITHOUT_WORDS

    def spelling_settings(self, runner: "Runner", column: Column) -> dict[str, str]:
        types = _SPELLED_BY.items() if column.family is Family.OTHER else ()
        names = [setting for setting, pattern in types if re.search(pattern, column.type)]
        return {name: runner.value(f"SHOW {name}") for name in names}

    @contextmanager
    def with_usual_settings(self, runner: "Runner", *, joined: bool) -> Iterator[None]:
        with ExitStack() as later:
            # A prepared statement fails once its table gains a column, and behind a pooler.
            if (usual := getattr(runner.driver, "prepare_threshold", None)) is not None:
                runner.driver.prepare_threshold = None
                later.callback(setattr, runner.driver, "prepare_threshold", usual)
            if joined and (digits := int(runner.value("SHOW extra_float_digits"))) < 1:
                runner.execute(self.sql.set_float_digits(3))
                later.callback(runner.execute, self.sql.set_float_digits(digits))
            yield

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(driver.info.transaction_status)

    def begin(self, runner: "Runner", *, writing: bool) -> None:
        if not runner.joined:
            # A writer must see what the last holder of its lock committed.
            level = "READ COMMITTED" if writing else "REPEATABLE READ"
            runner.execute(self.sql.begin(level, runner.driver.autocommit))

    def reads_one_state(self, runner: "Runner") -> bool:
        return bool(runner.value("SHOW transaction_isolation") != "read committed")

    def lock_in_transaction(self, runner: "Runner", name: str) -> None:
        runner.execute(self.sql.lock(int(digest(name)[:15], 16)))

    def alter(self, runner: "Runner", statements: Sequence[str]) -> None:
        # While DDL waits behind a long query, every new reader waits behind the DDL. So it waits
        # only for a moment, lets go of all that it holds, and tries again.
        usual = runner.value("SHOW lock_timeout")
        start = time.monotonic()
        while True:
            try:
                with runner.savepoint():
                    runner.execute(self.sql.set_lock_timeout("200ms"))
                    super().alter(runner, statements)
                    runner.execute(self.sql.set_lock_timeout(usual))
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

    def explain(self, error: BaseException) -> str:
        detail = getattr(getattr(error, "diag", None), "message_detail", None)
        cause = super().explain(error) + (f" ({detail.splitlines()[0]})" if detail else "")
        fix = _FIXES.get(getattr(error, "sqlstate", ""))
        return f"{cause}. {fix}" if fix else cause

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        result = runner.execute(f"SELECT * FROM (\n{select}\n) AS described LIMIT 0")
        cursor: Any = result.cursor
        # Of the drivers, only psycopg 3 tells a type's length and scale.
        modifier = cursor.pgresult.fmod if hasattr(cursor, "pgresult") else lambda _: -1
        names = [column[0] for column in cursor.description]
        types = [(column[1], modifier(index)) for index, column in enumerate(cursor.description)]
        result.close()
        found = {(row[0], row[1]): row[2:] for row in runner.fetch(self.sql.type_names({*types}))}
        return [
            Column(name, type_name, Family.TEXT if is_enum else self.family(type_name))
            for name, (type_name, is_enum) in zip(names, map(found.__getitem__, types), strict=True)
        ]

    def check_select(self, runner: "Runner", select: str) -> None:
        # With a parameter, psycopg uses the protocol that takes only one statement.
        if runner.connection.dialect.paramstyle != "qmark":
            select = select.replace("%", "%%")
        runner.execute(f"SELECT FROM (\n{select}\n) AS checked LIMIT %s", (0,))

    def tables_read(self, runner: "Runner", select: str) -> Iterator[TableName]:
        steps = [runner.value(f"EXPLAIN (FORMAT JSON, VERBOSE) {select}")[0]["Plan"]]
        for step in steps:
            steps += step.get("Plans", [])
            if "Relation Name" in step:
                yield TableName(step["Relation Name"], step["Schema"])

    def views_containing(self, runner: "Runner", text: str) -> Iterable[Row]:
        return ()  # it keeps track itself, and refuses to break one

    def has_read_hidden_rows(self, runner: "Runner") -> bool:
        return bool(runner.value(self.sql.has_read_hidden_rows()))

    def revoke_default_grants(self, runner: "Runner", tables: Sequence[TableName]) -> list[str]:
        found = runner.fetch(self.sql.default_grants(tables))
        for _, revoke in found:
            runner.execute(revoke)
        return sorted({role for role, _ in found})

    def drop_views(self, views: Sequence[TableName]) -> list[str]:
        return [self.sql.drop_views(views)] if views else []

    def remade(self, runner: "Runner", old: "Entry", create: Sequence[str]) -> list[str]:
        revokes = [revoke for (revoke,) in runner.fetch(self.sql.revoked_defaults(old.table))]
        return [*super().remade(runner, old, create), *revokes]

    def view_source(
        self, runner: "Runner", view: TableName, relation: "Relation", columns: Sequence[str]
    ) -> ViewSource:
        """A view reads with its owner's rights, which would bypass the reader's row security."""
        tables = [entry.table for entry in relation.reads if entry.kind == "table"]
        if not tables:
            return ViewSource(relation.sql)
        has_security = runner.value(self.sql.any_row_security(tables))
        if relation.origin.kind == "table" and relation.reads[0].kind == "view":
            as_reader = runner.value(self.sql.reads_as_reader(relation.reads[0].table))
            return ViewSource(relation.sql, shows_hidden_rows=has_security and not as_reader)
        if not has_security:
            return ViewSource(relation.sql, guard=self.sql.no_row_security(tables))
        if self.version(runner) < (15,):
            raise NbsqlError(
                f"{relation.title} has row-level security, which a view can keep only from "
                "PostgreSQL 15 on. Write a table instead, with --table (to_table)."
            )
        # Only the source is read as the reader, who so needs no right to the model tables.
        rows = TableName(f"nbsql_rows_{digest(repr((view, relation.sql, columns)))}", view.schema)
        create = self.sql.create_invoker_view(rows, columns, relation.sql)
        is_there = runner.fetch(self.sql.find(rows))
        return ViewSource(self.quote(rows), statements=() if is_there else (create,))

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        if old is None or old.kind != "view":
            return super().replace_view(runner, view, select, old)
        options = runner.value(self.sql.view_options(view))
        create = self.sql.create_view(view, select, options)
        before = self.describe(runner, f"SELECT * FROM {self.quote(view)}")
        after = self.describe(runner, select)
        if before == after[: len(before)]:
            return [create]
        # A view can only gain columns, at its end. One that others are built on cannot be dropped.
        gone = [column for column in before if column not in after]
        only_classes_gone = all(map(_is_class, gone)) and (not gone or any(map(_is_class, after)))
        if only_classes_gone and runner.value(self.sql.has_dependents(view)):
            in_order = self.sql.reordered(select, list(dict.fromkeys([*before, *after])), gone)
            return [self.sql.create_view(view, in_order, options)]
        kept = runner.fetch(self.sql.grants(view, [column.name for column in after]))
        return [*self.remade(runner, old, [create]), *(statement for (statement,) in kept)]

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        return [self.sql.empty_table(table), self.sql.retype_column(table, old.name, new.type)]

    def create_scratch(self, runner: "Runner", name: str, definition: str) -> str:
        session = self._session(runner)
        if session.may_use_temporary:
            return super().create_scratch(runner, name, definition)
        table = self.place(runner, TableName(f"{name}_{session.process}", runner.schema))
        runner.execute(f"CREATE UNLOGGED TABLE {self.quote(table)} {definition}")
        self.revoke_default_grants(runner, [table])
        return self.quote(table)

    def _session(self, runner: "Runner") -> Any:
        return runner.fetch(self.sql.session())[0]

    def keeps_scratch(self, runner: "Runner") -> bool:
        session = self._session(runner)
        # A pooler tells its client a process id of its own making.
        is_direct = session.process == runner.driver.info.backend_pid
        return is_direct and not session.is_read_only and not runner.joined

    # A read-only session, as on a replica, can make no table. It holds rows as JSON in a setting.

    def save(self, runner: "Runner", name: str, select: str) -> str:
        if not self._session(runner).is_read_only:
            return super().save(runner, name, select)
        runner.execute(self.sql.hold(name, self.sql.as_json(select)))
        return str(self.sql.from_json(self.sql.held(name), self.describe(runner, select)))

    def load(
        self, runner: "Runner", name: str, columns: Sequence[Column], rows: Iterable[Row]
    ) -> str:
        if not self._session(runner).is_read_only:
            return super().load(runner, name, columns, rows)
        cells = [{f"c{index}": value for index, value in enumerate(row)} for row in rows]
        runner.execute(self.sql.hold(name, self.literal(json.dumps(cells, default=str))))
        typed = [replace(column, type=self.sql.loaded_type(column)) for column in columns]
        return str(self.sql.from_json(self.sql.held(name), typed, numbered=True))

    def drop_scratch(self, runner: "Runner", table: str) -> None:
        if not table.startswith("("):  # a setting ends with its transaction
            super().drop_scratch(runner, table)

    def as_literal(self, runner: "Runner", select: str) -> str:
        rows = self.literal(runner.value(f"SELECT {self.sql.as_json(select)}"))
        return str(self.sql.from_json(rows, self.describe(runner, select)))

    def insert(self, runner: "Runner", table: str, width: int, rows: Iterable[Row]) -> None:
        with runner.translating_errors(), runner.driver.cursor() as cursor:
            if not hasattr(cursor, "copy"):  # another driver than psycopg 3
                super().insert(runner, table, width, rows)
                return
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)

    def stream(self, runner: "Runner", select: str) -> Iterator[Sequence[Row]]:
        runner.execute(self.sql.open_cursor(select))
        yield from iter(partial(runner.fetch, self.sql.fetch_from_cursor()), [])
        runner.execute(self.sql.close_cursor())

    def tidy(self, runner: "Runner", schema: str | None) -> None:
        self.alter(runner, [drop for (drop,) in runner.fetch(self.sql.leftovers())])


def _is_class(column: Column) -> bool:
    return column.name.startswith("probability_") and column.type == "double precision"


def _state(error: DatabaseError) -> str | None:
    cause = getattr(error.__cause__, "orig", None)
    return getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)


class _WithoutWords(PostgreSQL):
    title = "PostgreSQL without ICU or UTF-8"
    tokenizes = False


POSTGRESQL = PostgreSQL()
_WITHOUT_WORDS = _WithoutWords()

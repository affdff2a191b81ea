"""What nbsql needs from an engine. Each engine overrides what differs, here and in sql/engines/."""

import math
import re
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import sqlalchemy as sa

from nbsql.batching import batched
from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError
from nbsql.names import TableName
from nbsql.running.templates import Templates
from nbsql.terms import Value

if TYPE_CHECKING:
    from nbsql.reading.sources import Relation
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner

Row = Sequence[Any]

PROCESS_LOCK = threading.RLock()
"""For engines that have no lock to wait for. Beside one that does, it could deadlock."""
# Texts, names and comments, and then what parts a SELECT's columns.
_PUNCTUATION = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|--.*|[(),]|\bFROM\b""")


@dataclass(frozen=True)
class ViewSource:
    sql: str
    """A FROM item."""
    guard: str = ""
    statements: Sequence[str] = ()
    """What must run before it can be read."""
    shows_hidden_rows: bool = False
    """Whether the view's readers see rows that row-level security would hide from them."""


class StoredColumn(NamedTuple):
    name: str
    comment: str | None
    is_automatic: bool
    """Whether the engine computes or numbers it."""


class Engine:
    name: ClassVar[str]
    title: ClassVar[str]
    parser: ClassVar[str]
    """SQLGlot's name for its dialect."""
    oldest: ClassVar[tuple[int, ...]]
    """The first version that has all that nbsql needs."""
    macro_files: ClassVar[tuple[str, ...]]
    """The files in sql/engines/ that override default.sql, later ones winning."""

    driver: ClassVar[str | None] = None
    """The SQLAlchemy driver for a URL that names none."""
    driver_module: ClassVar[str | None] = None
    """The package that the extra of this engine's name installs."""
    connect_arguments: ClassVar[dict[str, object]] = {}
    in_process: ClassVar[bool] = False
    """Whether a call that Ctrl-C cut short leaves the connection usable."""
    may_be_pooled: ClassVar[bool] = False
    """Whether a pooler may give each transaction another session."""
    session_settings: ClassVar[tuple[str, ...]] = ()
    """Statements for a connection that nbsql opened itself."""

    families: ClassVar[Mapping[Family, str]]
    """For each family, a pattern that matches the names of its types."""

    zoned_types: ClassVar[str] = ""
    """A pattern that matches its types for instants."""

    fractions_vary: ClassVar[bool] = False
    """Whether its versions spell some fractions in different ways."""

    ranks_rows_by: ClassVar[Literal["lateral", "lateral_on_number", "window"]] = "window"
    """How the ranked plan reaches one row's scores.

    lateral: they are computed in a subquery that is correlated with the row.
    lateral_on_number: the same subquery only reads them, by a row number.
    window: they are partitioned by a row number, for engines that cannot correlate a LIMIT.
    """

    vectorized: ClassVar[bool] = False
    """Whether the cost lies in the number of operators, which makes it pay to merge lookups
    and to sum numeric terms as one inner product."""

    joins_copy_rows: ClassVar[bool] = False
    """Whether each join copies the columns of those before it, so that wide ones go last."""

    raises_on_overflow: ClassVar[bool] = True
    """Whether arithmetic on doubles can fail, where IEEE 754 would give infinity or zero."""

    typed_columns: ClassVar[bool] = True
    """Whether all values of a column have its type."""

    tokenizes: ClassVar[bool] = False
    """Whether it can split text into words."""

    transactional_ddl: ClassVar[bool] = True
    """Whether a rollback undoes CREATE and ALTER. If not, they commit what is pending."""

    savepoints: ClassVar[bool] = True
    """Whether a failed statement can be undone without the rest of its transaction."""

    comments_apart: ClassVar[bool] = False
    """Whether a new table's or column's comment takes a statement of its own."""

    adds_columns_last: ClassVar[bool] = True
    """Whether a column that a user adds always comes after the others."""

    updates_rows: ClassVar[bool] = True
    """Whether it has UPDATE and DELETE."""

    views_follow_log: ClassVar[bool] = False
    """Whether a view looks up the current version, because replacing it would wait for readers."""

    max_columns: ClassVar[int] = 1600
    max_stage_terms: ClassVar[int] = 50
    """How many terms one SELECT adds. SQLite and MySQL stop at about 60 tables in a join."""
    max_stages: ClassVar[int] = 100
    """How many chained steps of the pivoted plan it can plan."""
    max_lookup_joins: ClassVar[int | None] = None
    """How many lookups a query may join one by one, if any more can be read from maps."""
    rows_that_repay_planning: ClassVar[float] = math.inf
    """With this many training rows for each term or class, a query that is slow to plan and quick
    to run is the better one."""
    max_auto_pivoted_terms: ClassVar[int] = 5_000
    """The features times classes up to which the pivoted plan is the faster one."""
    max_comment: ClassVar[int] = 1_000_000
    max_name_bytes: ClassVar[int] = 255
    max_packed_groups: ClassVar[int] = 20_000
    """How many groups one GROUP BY over several features may have before it slows down."""

    # SQL text. None of this needs a connection.

    @cached_property
    def _templates(self) -> Templates:
        return Templates(self)

    @property
    def sql(self) -> Any:
        """This engine's macros: expressions and statements."""
        return self._templates.macros

    def render(self, template: str, /, **variables: object) -> str:
        return self._templates.render(template, variables)

    def quote(self, name: str | TableName) -> str:
        if isinstance(name, TableName):
            return ".".join(self.quote(part) for part in name.parts)
        return self._quote_identifier(name)

    def _quote_identifier(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def literal(self, value: object) -> str:
        if isinstance(value, Value):
            return value.sql
        if isinstance(value, str):
            return self._quote_text(value)
        if isinstance(value, float):
            assert math.isfinite(value)
            # Without an exponent, 0.1 would be a DECIMAL.
            return repr(float(value)) + ("" if "e" in repr(float(value)) else "e0")
        assert value is None or isinstance(value, int)
        return "NULL" if value is None else str(int(value))

    def _quote_text(self, text: str) -> str:
        return "'" + text.replace("'", "''") + "'"

    def level(self, value: Value) -> str:
        """The text that stands for a value as a level or label. NULL where it is missing."""
        return str(self.sql.level(self.sql.groupable(value.sql, value.family), value.family))

    def legal_name(self, name: str) -> str:
        """The nearest column name that the engine takes, length aside."""
        return name.replace("\0", "_")

    def fence(self, select: str) -> str:
        """Keep the planner from pasting these columns' expressions into each of their uses.

        A filter on the query's result must still reach the source.
        """
        return select

    def _fenced_by_union(self, select: str) -> str:
        depth, columns = 0, 1
        for found in _PUNCTUATION.findall(select):
            depth += (found == "(") - (found == ")")
            if depth == 0 and found == "FROM":
                break
            columns += depth == 0 and found == ","
        return str(self.sql.fenced(select, columns))

    def family(self, type_name: str) -> Family:
        for family, pattern in self.families.items():
            if re.fullmatch(pattern, type_name, re.IGNORECASE | re.DOTALL):
                return family
        return Family.OTHER

    def is_single(self, column: Column) -> bool:
        """Whether it holds 4-byte floats."""
        return column.family is Family.NUMBER and column.type.upper() == self.sql.single != ""

    def is_zoned(self, column: Column) -> bool:
        """Whether it holds instants, which each session shows in its own time zone."""
        return bool(self.zoned_types and re.fullmatch(self.zoned_types, column.type, re.I))

    def label_column(self, column: Column) -> Column:
        """The target, with the type that predicted labels get."""
        return column

    # The installation

    def version(self, runner: "Runner") -> tuple[Any, ...]:
        return runner.connection.dialect.server_version_info or ()

    def as_installed(self, runner: "Runner") -> "Engine":
        """This engine, less what the installation lacks. Refuses one that is too old."""
        if (found := self.version(runner)[:3]) < self.oldest:
            raise NbsqlError(
                f"This is {self.title} {'.'.join(map(str, found))}, and nbsql needs "
                f"{'.'.join(map(str, self.oldest))} or later. Upgrade {self.title}."
            )
        return self

    def time_habits(self, runner: "Runner") -> str:
        """What sql.respelled_time() must know about this session."""
        query = self.sql.time_habits()
        return str(runner.value(query)) if query else ""

    def spelling_settings(self, runner: "Runner", column: Column) -> dict[str, str]:
        """The session's settings that change a column's text, where no expression avoids that."""
        return {}

    # Transactions

    def with_usual_settings(
        self, runner: "Runner", *, joined: bool
    ) -> AbstractContextManager[object]:
        """Around a transaction: sets aside the settings that would get in nbsql's way."""
        return nullcontext()

    def in_transaction(self, connection: sa.Connection) -> bool:
        """Whether the caller has a transaction open."""
        proxy = connection.connection
        return self.driver_in_transaction(proxy.driver_connection) or (
            connection.in_transaction() and not connection.dialect.detect_autocommit_setting(proxy)
        )

    def driver_in_transaction(self, driver: Any) -> bool:
        raise NotImplementedError

    def begin(self, runner: "Runner", *, writing: bool) -> None:
        """Set up a transaction or the part of the caller's that is ours."""

    def reads_one_state(self, runner: "Runner") -> bool:
        """Whether all statements of the open transaction see the same rows."""
        return True

    def lock(self, runner: "Runner", name: str) -> AbstractContextManager[object]:
        """Entered before a writing transaction begins, and left after it ends."""
        return nullcontext()

    def lock_in_transaction(self, runner: "Runner", name: str) -> None:
        """Take a lock that ends with the open transaction."""

    def alter(self, runner: "Runner", statements: Sequence[str]) -> None:
        """Run statements that change tables or views which others may be reading."""
        for statement in statements:
            runner.execute(statement)

    def for_driver(self, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        """A URL in the terms of its driver, and the arguments that go with it."""
        return url, self.connect_arguments

    def configure(self, driver: Any) -> None:
        """Set up the driver of a connection that nbsql opened itself."""

    def cancel(self, runner: "Runner") -> None:
        """After Ctrl-C, stop the statement if the engine would go on with it."""

    def interrupt(self, runner: "Runner") -> None:
        """From another thread, stop a statement that would not notice Ctrl-C by itself."""

    def other_errors(self) -> tuple[type[Exception], ...]:
        """What its driver raises besides DB-API errors."""
        return ()

    def is_interrupt(self, runner: "Runner", error: BaseException) -> bool:
        """Whether this is how the driver reports Ctrl-C."""
        return False

    def has_aborted(self, runner: "Runner", error: BaseException) -> bool:
        """Whether a failed statement took its whole transaction with it."""
        return not self.savepoints

    def explain(self, error: BaseException) -> str:
        """The part of a driver's error that a user needs."""
        return str(error).strip().split("\n")[0]

    # The catalog

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        """The columns of a query, found without running it."""
        raise NotImplementedError

    def check_select(self, runner: "Runner", select: str) -> None:
        """Have the engine refuse anything but one SELECT, before any of it runs."""

    def tables_read(self, runner: "Runner", select: str) -> Iterable[TableName]:
        """The tables that the engine would read, through views and macros, if it can tell."""
        return ()

    def describe_source(self, runner: "Runner", item: str) -> list[Column]:
        """The columns of a FROM item, with families that may rest on its first rows."""
        return self.describe(runner, f"SELECT * FROM {item} AS r")

    def describe_stored(self, runner: "Runner", select: str) -> list[Column]:
        """The columns of a query, with the exact types that a table made from it would have."""
        return self.describe(runner, select)

    def find(self, runner: "Runner", table: TableName) -> Iterable[Row]:
        """(catalog, schema, name, kind, temporary, text) of each match, in any letter case."""
        return runner.fetch(self.sql.find(table))

    def has_table(self, runner: "Runner", table: TableName) -> bool:
        return any(self.find(runner, table))

    def table_names(self, runner: "Runner") -> list[str]:
        return [name for (name,) in runner.fetch(self.sql.table_names())]

    def primary_key(self, runner: "Runner", table: TableName) -> list[str]:
        return [name for (name,) in runner.fetch(self.sql.primary_key(table))]

    def stored_columns(self, runner: "Runner", table: TableName) -> list[StoredColumn]:
        """All columns of a table, also those that SELECT * leaves out."""
        return [StoredColumn(*row) for row in runner.fetch(self.sql.stored_columns(table))]

    def tables_tied_to(self, runner: "Runner", table: TableName) -> list[str]:
        """The tables whose rows refer to its rows, or count among them."""
        return [name for (name,) in runner.fetch(self.sql.tables_tied_to(table))]

    def views_containing(self, runner: "Runner", text: str) -> Iterable[Row]:
        """(catalog, schema, name, definition) of the views that hold this lower-case text."""
        return runner.fetch(self.sql.views_containing(text))

    def database_file(self, runner: "Runner", table: TableName) -> Path | None:
        """The file that holds a table, on an embedded engine."""
        query = self.sql.database_file(table)
        files = [file for (file,) in runner.fetch(query) if file] if query else []
        return Path(files[0]).resolve() if files else None

    def place(self, runner: "Runner", table: TableName) -> TableName:
        """The full name that a new table of this name would get."""
        schema = table.schema or runner.value(self.sql.current_schema())
        if schema is None:
            raise NbsqlError("The connection has no default schema. Name one with --schema.")
        return TableName(table.name, schema, table.catalog)

    # Statements that make and replace things

    def view_source(
        self, runner: "Runner", view: TableName, relation: "Relation", columns: Sequence[str]
    ) -> ViewSource:
        """How a view reads these columns of a source."""
        return ViewSource(relation.sql)

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        """Statements that make a view. One that exists keeps its grants and options."""
        create = [self.sql.create_view(view, select)]
        return self.remade(runner, old, create) if old and old.kind == "table" else create

    def drop_views(self, views: Sequence[TableName]) -> list[str]:
        """Some of them may be built on others."""
        return [self.sql.drop("view", view) for view in views]

    def remade(self, runner: "Runner", old: "Entry", create: Sequence[str]) -> list[str]:
        """Statements that put something else in the place of `old`."""
        return [self.sql.drop(old.kind, old.table), *create]

    def set_comment(
        self, runner: "Runner", table: TableName, column: Column | None, text: str
    ) -> list[str]:
        """Statements that change the comment of a table, or of one of its columns."""
        if column:
            return [self.sql.comment_on_column(table, column, text)]
        return [self.sql.comment_on_table(table, text)]

    def add_column(self, table: TableName, column: Column, comment: str) -> list[str]:
        return [
            self.sql.add_column(table, column, comment),
            self.sql.comment_on_column(table, column, comment) if self.comments_apart else "",
        ]

    def has_read_hidden_rows(self, runner: "Runner") -> bool:
        """Whether the open transaction has read a table that hides rows from some roles."""
        return False

    def revoke_default_grants(self, runner: "Runner", tables: Sequence[TableName]) -> list[str]:
        """Close tables to the roles that default privileges let in. Returns those roles."""
        return []

    def create_table(self, runner: "Runner", table: TableName, select: str, mark: str) -> list[str]:
        comment = self.sql.comment_on_table(table, mark) if self.comments_apart else ""
        return [self.sql.create_table(table, select, mark), comment]

    def swap_table(self, old: "Entry", staging: TableName) -> list[str]:
        """Where DDL is not transactional, put a finished table in the place of `old`."""
        return [self.sql.drop(old.kind, old.table), self.sql.rename_table(staging, old.table)]

    def can_undo_refill(self, runner: "Runner", table: TableName, *, loses_columns: bool) -> bool:
        """Whether the table can be put back as it was, if its refill fails."""
        return True

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        """Change a column of a table that is about to be refilled."""
        return [self.sql.drop_column(table, old.name), self.sql.add_column(table, new, None)]

    # Moving rows

    def create_scratch(self, runner: "Runner", name: str, definition: str) -> str:
        """Make a table for this connection alone. Returns the name to select from."""
        runner.execute(f"CREATE TEMPORARY TABLE {name} {definition}")
        return name

    def drop_scratch(self, runner: "Runner", table: str) -> None:
        runner.execute(self.sql.drop_scratch(table))

    def keeps_scratch(self, runner: "Runner") -> bool:
        """Whether scratch tables that are made now are sure to outlast the transaction."""
        return True

    def as_literal(self, runner: "Runner", select: str) -> str | None:
        """A query's few rows as a FROM item that holds them, where scratch tables may not last."""
        return None

    def adopt(self, runner: "Runner", name: str, frame: Any) -> str:
        """Give a Spark DataFrame a scratch name."""
        raise NbsqlError(
            f"{self.title} cannot read a Spark DataFrame. Give its SparkSession to nbsql.connect()."
        )

    def reopenable(self, runner: "Runner", name: str, table: str) -> str:
        """The scratch table, or a copy under this name if one query cannot read it twice."""
        return table

    def save(self, runner: "Runner", name: str, select: str) -> str:
        """Run a query into a scratch table."""
        table = self.create_scratch(runner, name, f"AS\n{select}")
        runner.run(self.sql.analyze(table))
        return table

    def load(
        self, runner: "Runner", name: str, columns: Sequence[Column], rows: Iterable[Row]
    ) -> str:
        """Copy rows, whose columns have DuckDB's types, into a scratch table."""
        table = self.create_scratch(runner, name, self.sql.loaded_columns(columns))
        self.insert(runner, table, len(columns), rows)
        runner.run(self.sql.analyze(table))
        return table

    def insert(self, runner: "Runner", table: str, width: int, rows: Iterable[Row]) -> None:
        """Append rows from Python in bulk."""
        if runner.connection.dialect.paramstyle == "qmark":
            statement = f"INSERT INTO {table} VALUES ({', '.join(['?'] * width)})"
        else:
            statement = (
                f"INSERT INTO {table.replace('%', '%%')} VALUES ({', '.join(['%s'] * width)})"
            )
        for batch in batched(rows, 10_000):
            runner.execute(statement, [tuple(row) for row in batch])

    def stream(self, runner: "Runner", select: str) -> Iterator[Sequence[Row]]:
        """A query's rows in batches, without holding them all."""
        yield from runner.execute(select, stream_results=True).partitions(10_000)

    def row_hash(self, runner: "Runner", values: Sequence[str]) -> str:
        """An expression from 0 up, that is the same for rows with the same groupable values."""
        return str(self.sql.row_hash(values))

    def rows_changed(self, result: sa.CursorResult[Any]) -> int:
        return result.rowcount

    def tidy(self, runner: "Runner", schema: str | None) -> None:
        """Remove scratch tables that outlived a process which died."""

    def progress(self, runner: "Runner") -> float | None:
        """The share of the running statement that is done, if the engine can tell."""
        return None

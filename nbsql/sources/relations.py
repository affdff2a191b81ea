"""Turns any source into a Relation that SQL in the database can read."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.backends.connections import open_backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family, matching_name, no_such_column
from nbsql.definition.origin import Origin
from nbsql.dialects import sqltext
from nbsql.dialects.duckdb import DUCKDB
from nbsql.dialects.sqltext import SqlText
from nbsql.errors import DatabaseError, NbsqlError, OptionError
from nbsql.names import TableName
from nbsql.sources import frames
from nbsql.sources.files import File, FileRows, KnownLevels, looks_like_file, read_file
from nbsql.sources.frames import POSITION

Source = Any
"""A table or view, a SELECT, a SQLAlchemy table or select, a file, a frame or a list of dicts."""


@dataclass(frozen=True)
class Relation:
    sql: str
    """A FROM item."""
    columns: tuple[Column, ...]
    title: str
    origin: Origin
    reads: tuple[Entry, ...] = ()
    """The tables and views behind it. For a table or view, itself first."""
    lasting: bool = True
    """Whether another process could read it."""
    repeatable: bool = True
    """Whether scanning it again is cheap and gives the same rows."""
    ordered: bool = False
    """Whether it has the column POSITION."""
    kept: Mapping[str, str] = field(default_factory=dict)
    """For a file's column that was cleaned, the hidden column that goes into results."""
    verbatim: Mapping[str, str] = field(default_factory=dict)
    """The same for results that are CSV."""
    faults: Mapping[str, Callable[[], NbsqlError]] = field(default_factory=dict)
    """For a file's column that cannot be a feature as it is, the reason."""
    notes: tuple[str, ...] = ()
    index: Any = None
    """A pandas frame's index."""
    has_hidden_rows: bool = False
    """For figures that were saved: whether row-level security hides some of their rows."""
    has_changed: Callable[[], bool] | None = None
    """Whether it must be opened again. None for rows that are taken as they were."""
    for_view: "Callable[[], Relation] | None" = None
    """A file as a view must read it: whatever it holds later is read right, or is an error."""

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def column(self, name: str) -> Column:
        names = self.names
        found = matching_name(name, names)
        if found is None:
            raise no_such_column(name, names, owner=self.title)
        return self.columns[names.index(found)]


def source_of(origin: Origin) -> Source:
    if origin.kind == "frame":
        raise NbsqlError(f"{origin.why_unreadable} Give a source.")
    if origin.kind == "table":
        return TableName(**origin.options)
    return File(origin.text, **origin.options) if origin.kind == "file" else origin.text


def primary_key(backend: Backend, relation: Relation) -> list[str]:
    """Empty for any source but a table that has one."""
    is_table = relation.origin.kind == "table"
    return backend.catalog.primary_key(relation.reads[0].table) if is_table else []


def open_source(
    workspace: Workspace,
    source: Source,
    needs: Mapping[str, Family],
    known: KnownLevels | None = None,
) -> Relation:
    """`needs` says how a file's columns are to be read, where that is known."""
    backend = workspace.backend
    if isinstance(source, sa.TableClause):
        source = TableName(source.name, source.schema)
    elif isinstance(source, sa.SelectBase | sa.TextClause | sa.Subquery):
        source = _compiled(source, backend)
    if isinstance(source, TableName):
        return _table(backend, backend.catalog.find(source), str(source))
    if isinstance(source, str):
        if sqltext.is_query(source) and not os.path.isfile(source):  # noqa: PTH113
            return _query(backend, source)
        entry = backend.catalog.find_named(source)
        if entry or not looks_like_file(source):
            return _table(backend, entry, source)
    if type(source).__module__.startswith("pyspark.sql.") and hasattr(source, "createTempView"):
        return _spark_frame(workspace, source)
    if isinstance(source, str | os.PathLike):
        source = File(source)
    if not isinstance(source, File | list | tuple) and not frames.library_of(source):
        raise OptionError(
            f"Cannot read a {type(source).__name__}. A source is a table's name, a SELECT, "
            "a file, a data frame or a list of dicts."
        )
    with duckdb_beside(workspace) as local:
        relation = (
            _file(local, source, needs, known)
            if isinstance(source, File)
            else _frame(local, source)
        )
        return relation if local is workspace else _uploaded(relation, local, workspace)


@contextmanager
def duckdb_beside(workspace: Workspace) -> Iterator[Workspace]:
    """DuckDB reads and writes all files and frames. Other engines get one in memory."""
    if workspace.backend.dialect is DUCKDB:
        yield workspace
        return
    backend = open_backend()
    try:
        with backend.reading():
            yield Workspace(backend)
    finally:
        backend.close()


def _compiled(select: Any, backend: Backend) -> str:
    select = select.element if isinstance(select, sa.Subquery) else select
    dialect = backend.connection.dialect
    sql = str(select.compile(dialect=dialect, compile_kwargs={"literal_binds": True}))
    # SQLAlchemy doubles % for drivers that take it for a placeholder, and we pass no parameters.
    return sql.replace("%%", "%") if dialect.paramstyle in ("format", "pyformat") else sql


def _describe(backend: Backend, item: str) -> tuple[Column, ...]:
    columns = backend.catalog.describe_source(item)
    return tuple(column for column in columns if not column.name.startswith("_nbsql_"))


def _table(backend: Backend, entry: Entry | None, name: str) -> Relation:
    if entry is None:
        raise backend.catalog.no_such_table(name)
    table = entry.table
    sql = backend.dialect.quote(table)
    reads = (entry, *(backend.catalog.read_by(entry.text, table) if entry.kind == "view" else ()))
    origin = Origin(str(table), "table", asdict(table))
    return _over(backend, reads, Relation(sql, _describe(backend, sql), entry.title, origin))


def _query(backend: Backend, text: str) -> Relation:
    statement = SqlText(text, backend.dialect.parser).trimmed()
    if not statement.is_enclosable or statement.writes:
        raise OptionError(
            "A source is one SELECT, and this holds several statements, one that writes, or a "
            "quote or parenthesis without its partner."
        )
    query = statement.text
    try:
        backend.catalog.check_select(query)
        names = [column.name for column in backend.catalog.describe(query)]
        frames.check_distinct(names, "The query")
        columns = _describe(backend, f"(\n{query}\n)")
    except DatabaseError as error:
        raise DatabaseError(f"The source query failed. {error}") from error
    relation = Relation(f"(\n{query}\n)", columns, "The query", Origin(query, "query"))
    relation = replace(relation, repeatable=statement.is_repeatable)
    return _over(backend, backend.catalog.read_by(query), relation)


def _over(backend: Backend, reads: Sequence[Entry], relation: Relation) -> Relation:
    views = [SqlText(entry.text, backend.dialect.parser) for entry in reads if entry.kind == "view"]
    return replace(
        relation,
        reads=tuple(reads),
        lasting=not any(entry.temporary for entry in reads),
        repeatable=relation.repeatable and all(view.is_repeatable for view in views),
        has_changed=lambda: _describe(backend, relation.sql) != relation.columns,
    )


def _frame(workspace: Workspace, frame: Any) -> Relation:
    if isinstance(frame, list | tuple):
        if not frame:
            raise NbsqlError("The list has no rows, so its columns are unknown. Give at least one.")
        title, sql = "The list of rows", frames.load_dicts(workspace, frame)
    else:
        title, sql = "The data frame", frames.register(workspace, frame)
    return Relation(
        sql,
        _describe(workspace.backend, sql),
        title,
        Origin("(data in memory)", "frame"),
        lasting=False,
        ordered=True,
        index=frame.index if frames.library_of(frame) == "pandas" else None,
    )


def _spark_frame(workspace: Workspace, frame: Any) -> Relation:
    title = "The data frame"
    frames.check_distinct(frame.columns, title)
    sql = workspace.adopt(frame)
    origin = Origin("(a Spark DataFrame)", "frame")
    columns = _describe(workspace.backend, sql)
    # Its plan may sample or join, and so give other rows each time.
    return Relation(sql, columns, title, origin, lasting=False, repeatable=False)


def _file(
    workspace: Workspace, file: File, needs: Mapping[str, Family], known: KnownLevels | None
) -> Relation:
    rows = read_file(file, needs, known)
    workspace.on_close(lambda: rows)  # a converted copy lives as long as `rows` does
    return _file_relation(workspace.backend, file, rows)


def _file_relation(backend: Backend, file: File, rows: FileRows) -> Relation:
    expressions = {column.name: column.value for column in rows.columns}
    kept, verbatim = {}, {}
    for index, column in enumerate(rows.columns):
        if column.kept != column.value:
            kept[column.name] = f"_nbsql_kept_{index}"
            expressions[kept[column.name]] = column.kept
        if column.verbatim != column.kept:
            verbatim[column.name] = f"_nbsql_verbatim_{index}"
            expressions[verbatim[column.name]] = column.verbatim
    expressions[POSITION] = rows.position
    sql = f"({DUCKDB.render('sources/columns_of', columns=expressions, source=rows.source)})"
    strict = rows.for_view
    options = {name: value for name, value in asdict(file).items() if value is not None}
    path = Path(options.pop("path")).expanduser().absolute()
    return Relation(
        sql,
        _describe(backend, sql),
        f'File "{file.path}"',
        Origin(str(path), "file", options),
        lasting=rows.durable,
        repeatable=rows.is_columnar,
        ordered=True,
        kept=kept,
        verbatim=verbatim,
        faults={column.name: column.fault for column in rows.columns if column.fault},
        notes=rows.notes,
        has_changed=rows.has_changed,
        for_view=(lambda: _file_relation(backend, file, strict())) if strict else None,
    )


def _uploaded(relation: Relation, local: Workspace, remote: Workspace) -> Relation:
    columns = local.backend.catalog.describe(f"SELECT * FROM {relation.sql}")
    select = DUCKDB.render("sources/portable", columns=columns, source=relation.sql)
    table = remote.load(columns, chain.from_iterable(local.backend.stream(select)))
    loaded = _describe(remote.backend, table)
    # The engine may have shortened a name, or have no type of its own for a family.
    described = tuple(
        replace(column, type=there.type)
        for column, there in zip(relation.columns, loaded, strict=True)
    )
    return replace(relation, sql=table, columns=described, lasting=False, repeatable=True)

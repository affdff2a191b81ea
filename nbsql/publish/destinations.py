"""The rules for writing to a table's or view's name: nbsql replaces only what it made."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress

import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.definition.options import check_name
from nbsql.errors import NbsqlError, OptionError, quoted
from nbsql.names import TableName
from nbsql.publish import marks
from nbsql.sources.relations import Relation

VIEW_MARK = "nbsql_view_"
"""The start of an alias in a view that nbsql made. Not every engine has comments on views."""
LOG = " log"
"""Follows the question in the mark of a table that is appended to."""

_CONTENTS = {
    "predict": "predictions",
    "evaluate": "an evaluation",
    "evaluate_stored": "an evaluation of stored predictions",
    "drift": "drift figures",
    "explain": "explanations",
    "importance": "the features' importance",
    "demo": "the demo's rows",
}


def is_ours(entry: Entry) -> bool:
    return (VIEW_MARK if entry.kind == "view" else marks.TABLE) in entry.text


def lock_name(name: object) -> str:
    """The same for every way of naming one table."""
    text = getattr(name, "name", name)
    return f"table {TableName.parse(str(text)).name}".lower()


def claim(
    backend: Backend, name: str, kind: str, relation: Relation, *, replace: bool
) -> tuple[TableName, Entry | None]:
    """The full name to write to, and what stands there now, unless that is the user's."""
    check_name(kind, name)
    dialect, wanted = backend.dialect, TableName.parse(name)
    if wanted.name.lower().startswith("nbsql_"):
        raise OptionError(
            f'Names that begin with nbsql_ are reserved. Choose another for "{name}".'
        )
    if len(wanted.name.encode()) > dialect.max_name_bytes:
        raise OptionError(f'"{name}" is too long for {dialect.title}. Choose a shorter name.')
    place = backend.catalog.place(wanted)
    entry = backend.catalog.find(place)
    if entry is None:
        if wanted.schema and not backend.fetch(backend.sql.find_schema(place)):
            raise NbsqlError(f'There is no schema "{wanted.schema}". Create it, or choose another.')
        return place, None
    if _is_read(backend, entry, relation):
        raise NbsqlError(
            f"{entry.title} is what this result is read from, so it cannot be replaced by it. "
            "Choose another name, or predict in place."
        )
    if not replace and not (is_ours(entry) and entry.kind == kind):
        cause = f"is not a {kind}" if is_ours(entry) else "was not made by nbsql"
        raise marks.taken(f"{entry.title} exists and {cause}")
    if entry.kind == "table" and (tied := backend.catalog.tables_tied_to(entry.table)):
        raise NbsqlError(
            f"{entry.title} cannot be emptied, because the rows of {quoted(tied)} depend on it "
            "through a foreign key or inheritance. Remove that tie, or choose another name."
        )
    return entry.table, entry


def _is_read(backend: Backend, entry: Entry, relation: Relation) -> bool:
    if any(entry.table == each.table for each in relation.reads):
        return True
    if relation.origin.kind not in ("table", "query"):
        return False
    read = backend.catalog.tables_read(f"SELECT * FROM {relation.sql} AS r")
    alike = (name for name in read if name.name.lower() == entry.table.name.lower())
    return any(backend.catalog.find(name) == entry for name in alike)


def check_question(entry: Entry, held: str, asked: str) -> None:
    if held != asked:
        raise marks.taken(f"{entry.title} holds {contents(held)}, not {contents(asked)}")


def contents(question: str) -> str:
    return "a log of " * question.endswith(LOG) + _CONTENTS[question.removesuffix(LOG)]


def keep_views_working(backend: Backend, entry: Entry, remaining: Collection[str]) -> None:
    """Refuse to take a column from a table or view if another view names it."""
    try:
        columns = backend.catalog.describe(f"SELECT * FROM {backend.dialect.quote(entry.table)}")
    except NbsqlError:
        if entry.kind == "table" or backend.dialect.may_be_pooled:
            raise
        return  # a view that is broken already
    if gone := {each.name.lower() for each in columns} - {name.lower() for name in remaining}:
        entry.refuse_to_break(backend.catalog.views_on(entry.table, gone))


@contextmanager
def altered(backend: Backend, statements: Sequence[str], undo: Sequence[str]) -> Iterator[None]:
    """Run DDL, and take it back if the block fails, where no rollback will."""
    try:
        backend.ddl.alter(statements)
        yield
    except BaseException:
        if (
            any(statements)
            and not backend.dialect.transactional_ddl
            and not backend.transactions.joined
        ):
            for statement in ("ROLLBACK", *undo):
                with suppress(NbsqlError, sa.exc.SQLAlchemyError):  # the first error says more
                    backend.execute(statement)
        raise


def closed_note(title: str, roles: Sequence[str]) -> str:
    return (
        f"The source has row-level security, so {quoted(roles)} did not get the default "
        f"privileges on {title}. Grant them if they may see all rows."
    )

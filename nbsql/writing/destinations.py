"""The rules for writing to a table's or view's name: nbsql replaces only what it made."""

from nbsql.errors import NbsqlError, OptionError
from nbsql.options import check_name
from nbsql.reading.sources import Relation
from nbsql.running import catalog
from nbsql.running.catalog import Entry
from nbsql.running.runner import Runner
from nbsql.running.sqltext import TableName

TABLE_MARK = "Made by nbsql"
COLUMN_MARK = "Added by nbsql"
"""The comments on the tables and columns that nbsql made."""
VIEW_MARK = "nbsql_view_"
"""The start of an alias in a view that nbsql made. Not every engine has comments on views."""


def is_ours(entry: Entry) -> bool:
    return (VIEW_MARK if entry.kind == "view" else TABLE_MARK) in entry.text


def claim(
    runner: Runner, name: str, kind: str, relation: Relation, *, replace: bool
) -> tuple[TableName, Entry | None]:
    """The full name to write to, and what stands there now, if that may be replaced."""
    check_name(kind, name)
    engine, wanted = runner.engine, TableName.parse(name)
    if wanted.name.lower().startswith("nbsql_"):
        raise OptionError(
            f'Names that begin with nbsql_ are reserved. Choose another for "{name}".'
        )
    if len(wanted.name.encode()) > engine.max_name_bytes:
        raise OptionError(f'"{name}" is too long for {engine.title}. Choose a shorter name.')
    place = engine.place(runner, wanted)
    entry = catalog.find(runner, place)
    if entry is None:
        if wanted.schema and not runner.fetch(engine.sql.find_schema(place)):
            raise NbsqlError(f'There is no schema "{wanted.schema}". Create it, or choose another.')
        return place, None
    if any(entry.table == each.table for each in relation.reads):
        raise NbsqlError(
            f"{entry.title} is what this result is read from, so it cannot be replaced by it. "
            "Choose another name, or predict in place."
        )
    if not replace and not (is_ours(entry) and entry.kind == kind):
        cause = f"is not a {kind}" if is_ours(entry) else "was not made by nbsql"
        raise NbsqlError(
            f"{entry.title} exists and {cause}. Choose another name, or overwrite it with "
            "--replace (replace=True)."
        )
    return entry.table, entry

"""Looks up the tables and views that a database holds, and what reads them."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nbsql.errors import NbsqlError, quoted, suggestion
from nbsql.names import TableName
from nbsql.running.runner import Runner
from nbsql.running.sqltext import SqlText


@dataclass(frozen=True)
class Entry:
    table: TableName
    """Its full name, spelled as the database spells it."""
    kind: str
    """Either "table" or "view"."""
    temporary: bool
    text: str
    """A view's definition, or a table's comment."""

    @property
    def title(self) -> str:
        return f'{self.kind.capitalize()} "{self.table.name}"'


def find(runner: Runner, table: TableName) -> Entry | None:
    """The table or view of that name, in any letter case if only one fits."""
    entries = [
        Entry(TableName(name, schema, catalog), kind, bool(temporary), text or "")
        for catalog, schema, name, kind, temporary, text in runner.engine.find(runner, table)
    ]
    exact = [entry for entry in entries if entry.table.name == table.name]
    unambiguous = len({entry.table.name for entry in entries}) == 1
    return exact[0] if exact else entries[0] if unambiguous else None


def find_named(runner: Runner, text: str) -> Entry | None:
    """Look up what a user typed, in which a dot may also be part of the name."""
    parsed = TableName.parse(text)
    found = find(runner, parsed)
    return found if found or parsed.name == text else find(runner, TableName(text))


def find_from(runner: Runner, view: TableName | None, name: TableName) -> Entry | None:
    """What a name means in a view's text, which may leave out the view's own schema."""
    if view is None or name.catalog:
        return find(runner, name)
    near = replace(name, schema=name.schema or view.schema, catalog=view.catalog)
    return find(runner, near) or (find(runner, name) if near != name else None)


def no_such_table(runner: Runner, text: str) -> NbsqlError:
    names = [name for name in runner.engine.table_names(runner) if not name.startswith("nbsql_")]
    hint = suggestion(text, names, otherwise="Check the name, and which database is open.")
    return NbsqlError(f'There is no table, view or file "{text}". {hint}')


def read_by(runner: Runner, query: str, view: TableName | None = None) -> list[Entry]:
    """The tables and views that a query or a view's text names, directly or through views."""
    entries: list[Entry] = []
    queries = [(query, view)]
    while queries:
        text, within = queries.pop()
        for name in SqlText(text, runner.engine.parser).tables:
            entry = find_from(runner, within, name)
            if entry and entry not in entries:
                entries.append(entry)
                if entry.kind == "view":
                    queries.append((entry.text, entry.table))
    return entries


def views_on(runner: Runner, table: TableName, columns: Collection[str] | None) -> list[TableName]:
    """The views that read a table or view. With `columns`, those that name one of them."""
    # Quoting may change how any other character is spelled.
    telling = max(re.split(r"[^a-z0-9_]", table.name.lower()), key=len)
    found = []
    for catalog, schema, name, text in runner.engine.views_containing(runner, telling):
        view, query = TableName(name, schema, catalog), SqlText(text, runner.engine.parser)
        words = {word.lower() for word in query.words}
        if view == table or (columns is not None and words.isdisjoint(map(str.lower, columns))):
            continue
        alike = (each for each in query.tables if each.name.lower() == table.name.lower())
        if any((entry := find_from(runner, view, e)) and entry.table == table for e in alike):
            found.append(view)
    return found


def refuse_to_break(entry: Entry, views: Sequence[TableName]) -> None:
    if views:
        raise NbsqlError(
            f"Nothing was changed, because {quoted(view.name for view in views)} depends on "
            f'{entry.kind} "{entry.table.name}", and would break. nbsql never breaks what others '
            "have built: drop that first, or choose another name."
        )

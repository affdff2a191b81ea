"""Looks up the tables and views that a database holds."""

from dataclasses import dataclass

from nbsql.errors import NbsqlError, suggestion
from nbsql.running import sqltext
from nbsql.running.runner import Runner
from nbsql.running.sqltext import TableName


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


def no_such_table(runner: Runner, text: str) -> NbsqlError:
    names = [name for name in runner.engine.table_names(runner) if not name.startswith("nbsql_")]
    hint = suggestion(text, names, otherwise="Check the name, and which database is open.")
    return NbsqlError(f'There is no table, view or file "{text}". {hint}')


def read_by(runner: Runner, query: str) -> list[Entry]:
    """The tables and views that a query reads, directly or through views."""
    entries: list[Entry] = []
    queries = [query]
    while queries:
        for name in sqltext.tables_named(queries.pop()):
            entry = find(runner, name)
            if entry and entry not in entries:
                entries.append(entry)
                if entry.kind == "view":
                    queries.append(entry.text)
    return entries

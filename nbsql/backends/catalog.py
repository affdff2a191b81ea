"""Looks up the tables and views that a database holds, their columns, and what reads them."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from nbsql.backends.part import Part, Row
from nbsql.columns import Column
from nbsql.dialects.sqltext import SqlText
from nbsql.errors import NbsqlError, quoted, suggestion
from nbsql.names import TableName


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

    def refuse_to_break(self, views: Sequence[TableName]) -> None:
        if views:
            raise NbsqlError(
                f"Nothing was changed, because {quoted(view.name for view in views)} depends on "
                f'{self.kind} "{self.table.name}", and would break. nbsql never breaks what others '
                "have built: drop that first, or choose another name."
            )


class StoredColumn(NamedTuple):
    name: str
    comment: str | None
    is_automatic: bool
    """Whether its values are the engine's, and none of the user's."""


class Catalog(Part):
    def find(self, table: TableName) -> Entry | None:
        """The table or view of that name, in any letter case if only one fits."""
        entries = [
            Entry(TableName(name, schema, catalog), kind, bool(temporary), text or "")
            for catalog, schema, name, kind, temporary, text in self.matches(table)
        ]
        exact = [entry for entry in entries if entry.table.name == table.name]
        unambiguous = len({entry.table.name for entry in entries}) == 1
        return exact[0] if exact else entries[0] if unambiguous else None

    def find_named(self, text: str) -> Entry | None:
        """Look up what a user typed, in which a dot may also be part of the name."""
        parsed = TableName.parse(text)
        found = self.find(parsed)
        return found if found or parsed.name == text else self.find(TableName(text))

    def find_from(self, view: TableName | None, name: TableName) -> Entry | None:
        """What a name means in a view's text, which may leave out the view's own schema."""
        if view is None or name.catalog:
            return self.find(name)
        near = replace(name, schema=name.schema or view.schema, catalog=view.catalog)
        return self.find(near) or (self.find(name) if near != name else None)

    def no_such_table(self, text: str) -> NbsqlError:
        names = [name for name in self.table_names() if not name.startswith("nbsql_")]
        hint = suggestion(text, names, otherwise="Check the name, and which database is open.")
        return NbsqlError(f'There is no table, view or file "{text}". {hint}')

    def read_by(self, query: str, view: TableName | None = None) -> list[Entry]:
        """The tables and views that a query or a view's text names, directly or through views."""
        entries: list[Entry] = []
        queries = [(query, view)]
        while queries:
            text, within = queries.pop()
            for name in SqlText(text, self.dialect.parser).tables:
                entry = self.find_from(within, name)
                if entry and entry not in entries:
                    entries.append(entry)
                    if entry.kind == "view":
                        queries.append((entry.text, entry.table))
        return entries

    def views_on(self, table: TableName, columns: Collection[str] | None) -> list[TableName]:
        """The views that read a table or view. With `columns`, those that name one of them."""
        # Quoting may change how any other character is spelled.
        telling = max(re.split(r"[^a-z0-9_]", table.name.lower()), key=len)
        found = []
        for catalog, schema, name, text in self.views_containing(telling):
            view, query = TableName(name, schema, catalog), SqlText(text, self.dialect.parser)
            words = {word.lower() for word in query.words}
            if view == table or (columns is not None and words.isdisjoint(map(str.lower, columns))):
                continue
            alike = (each for each in query.tables if each.name.lower() == table.name.lower())
            if any((entry := self.find_from(view, e)) and entry.table == table for e in alike):
                found.append(view)
        return found

    # What engines override

    def describe(self, select: str) -> list[Column]:
        """The columns of a query, found without running it."""
        raise NotImplementedError

    def check_select(self, select: str) -> None:
        """Have the engine refuse anything but one SELECT, before any of it runs."""

    def tables_read(self, select: str) -> Iterable[TableName]:
        """The tables that the engine would read, through views and macros, if it can tell."""
        return ()

    def describe_source(self, item: str) -> list[Column]:
        """The columns of a FROM item, with families that may rest on its first rows."""
        return self.describe(f"SELECT * FROM {item} AS r")

    def describe_stored(self, select: str) -> list[Column]:
        """The columns of a query, with the exact types that a table made from it would have."""
        return self.describe(select)

    def matches(self, table: TableName) -> Iterable[Row]:
        """(catalog, schema, name, kind, temporary, text) of each match, in any letter case."""
        return self.backend.fetch(self.sql.find(table))

    def has_table(self, table: TableName) -> bool:
        return any(self.matches(table))

    def table_names(self) -> list[str]:
        return [name for (name,) in self.backend.fetch(self.sql.table_names())]

    def primary_key(self, table: TableName) -> list[str]:
        return [name for (name,) in self.backend.fetch(self.sql.primary_key(table))]

    def stored_columns(self, table: TableName) -> list[StoredColumn]:
        """All columns of a table, also those that SELECT * leaves out."""
        return [StoredColumn(*row) for row in self.backend.fetch(self.sql.stored_columns(table))]

    def tables_tied_to(self, table: TableName) -> list[str]:
        """The tables whose rows refer to its rows, or count among them."""
        return [name for (name,) in self.backend.fetch(self.sql.tables_tied_to(table))]

    def views_containing(self, text: str) -> Iterable[Row]:
        """(catalog, schema, name, definition) of the views that hold this lower-case text."""
        return self.backend.fetch(self.sql.views_containing(text))

    def database_file(self, table: TableName) -> Path | None:
        """The file that holds a table, on an embedded engine."""
        query = self.sql.database_file(table)
        files = [file for (file,) in self.backend.fetch(query) if file] if query else []
        return Path(files[0]).resolve() if files else None

    def row_address(self, table: TableName) -> Sequence[str]:
        """The hidden columns that find a row as long as it stays the same, if it has any."""
        return ()

    def is_compressed(self, reads: Sequence[Entry]) -> bool:
        """Whether a source that reads these keeps its texts in dictionaries."""
        return False

    def place(self, table: TableName) -> TableName:
        """The full name that a new table of this name would get."""
        schema = table.schema or self.backend.value(self.sql.current_schema())
        if schema is None:
            raise NbsqlError("The connection has no default schema. Name one with --schema.")
        return TableName(table.name, schema, table.catalog)

    def has_read_hidden_rows(self) -> bool:
        """Whether the open transaction has read a table that hides rows from some roles."""
        return False

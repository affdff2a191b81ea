"""Where the model tables are. A name that was stored beside them goes along when they move.

A database may be restored under another name, and a folder may be copied. Work in the copy must
not reach into the original.
"""

import glob
import os
import re
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.definition.origin import Origin
from nbsql.names import PART, TableName

_PRIORS = re.compile(rf'((?:{PART}|[\w$]+)\.){{0,2}}["`]?nbsql_log_priors\b["`]?')


class Home:
    def __init__(self, backend: Backend, log: TableName) -> None:
        self._backend = backend
        self._log = log

    @cached_property
    def _file(self) -> Path | None:
        return self._backend.catalog.database_file(self._log)

    def of(self, origin: Origin) -> dict[str, Any]:
        """What is stored beside a source's name."""
        if origin.kind == "file":
            return {"folder": self._file and str(self._file.parent)}
        return {"schema": self._log.schema, "catalog": self._log.catalog}

    def source(self, origin: Origin, then: dict[str, Any] | None) -> Origin:
        """A stored source as it is named now. `then` is what of() gave, and None in format 0001."""
        if origin.kind == "table":
            table = self._table(TableName(**origin.options), then)
            return Origin(str(table), "table", asdict(table))
        if origin.kind == "file" and self._file:
            return replace(origin, text=self._path(origin.text, self._file, then))
        return origin

    def _table(self, table: TableName, then: dict[str, Any] | None) -> TableName:
        here = self._log.beside(table.name)
        if then is None:
            # If its schema has model tables too, or is without it, that was their old home.
            def exists(name: TableName) -> bool:
                return self._backend.catalog.find(name) is not None

            if table == here or not exists(here):
                return table
            return here if not exists(table) or exists(table.beside(self._log.name)) else table
        if table.catalog != then["catalog"]:
            return table
        if table.schema == then["schema"]:
            return here
        return replace(table, catalog=self._log.catalog)

    def _path(self, path: str, database: Path, then: dict[str, Any] | None) -> str:
        if then is None:
            near = [
                folder
                for above in Path(path).parents
                for folder in (above, above / database.parent.name)
            ]
            folders = [folder for folder in near if os.path.isfile(folder / database.name)]  # noqa: PTH113
            folders = folders or [Path(path).parent] * (not _matches(path))
        else:
            folders = [Path(then["folder"])] if then["folder"] else []
        if not folders or folders[0].resolve() == database.parent:
            return path
        try:
            relative = os.path.relpath(Path(path).parent.resolve() / Path(path).name, folders[0])
        except ValueError:  # on another drive
            return path
        moved = os.path.normpath(database.parent / relative)
        return moved if _matches(moved) else path  # or else the database has moved alone

    def view(self, name: TableName, mark: str) -> Entry | None:
        """The view that was made under this name and reads these model tables, if it stands."""
        places = [self._log.beside(name.name), replace(name, catalog=self._log.catalog), name]
        for place in dict.fromkeys([name, *places]):
            entry = self._backend.catalog.find(place)
            if entry and entry.kind == "view" and mark in entry.text and self._is_read_by(entry):
                return entry
        return None

    def _is_read_by(self, view: Entry) -> bool:
        if view.table.beside(self._log.name) == self._log:
            return True
        named = _PRIORS.search(view.text)
        found = named and self._backend.catalog.find_from(view.table, TableName.parse(named[0]))
        return bool(found and found.table.beside(self._log.name) == self._log)


def _matches(pattern: str) -> bool:
    return Path(pattern).exists() or bool(glob.glob(pattern, recursive=True))  # noqa: PTH207

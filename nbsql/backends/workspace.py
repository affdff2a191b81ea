"""Owns scratch tables."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import Any

import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.part import Row
from nbsql.columns import Column
from nbsql.errors import NbsqlError
from nbsql.ids import new_id


class Workspace:
    """Scratch tables that go when the workspace is closed."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.abandoned = False
        """Set by a finalizer, which may run at any moment and so must run no statement."""
        self._undo: list[Callable[[], object]] = []
        self._session = ExitStack()

    def __enter__(self) -> "Workspace":
        self._session.enter_context(self.backend.transactions.one_session())
        self._session.callback(self.close)
        return self

    def __exit__(self, *failure: Any) -> None:
        self._session.__exit__(*failure)

    @property
    def is_empty(self) -> bool:
        return not self._undo

    def new_name(self) -> str:
        return f"nbsql_scratch_{new_id()}"

    def on_close(self, undo: Callable[[], object]) -> None:
        self.backend.workspaces.add(self)
        self._undo.append(undo)

    def save(self, select: str) -> str:
        """Run a query into a scratch table. Returns its name."""
        return self._own(self.backend.scratch.save(self.new_name(), select))

    def load(self, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        """Copy rows from Python into a scratch table. Returns its name."""
        return self._own(self.backend.scratch.load(self.new_name(), columns, rows))

    def adopt(self, frame: Any) -> str:
        """Let SQL read one of the engine's own frames. Returns its name."""
        return self._own(self.backend.scratch.adopt(self.new_name(), frame))

    def reopenable(self, table: str) -> str:
        """A name by which one query can read this scratch table more than once."""
        copy = self.backend.scratch.reopenable(self.new_name(), table)
        return table if copy == table else self._own(copy)

    def _own(self, table: str) -> str:
        self.on_close(lambda: self.backend.scratch.drop(table))
        return table

    def close(self) -> None:
        self.backend.workspaces.discard(self)
        undo, self._undo = self._undo, []
        if undo:
            # Scratch tables end with the connection anyway, and an error here would hide another.
            with suppress(NbsqlError, sa.exc.SQLAlchemyError), self.backend.reading():
                while undo:
                    undo.pop()()

"""A dialect on one connection. It runs every statement, and turns the driver's errors into ours."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

import sqlalchemy as sa

from nbsql.backends.catalog import Catalog
from nbsql.backends.ddl import Ddl
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.transactions import Transactions
from nbsql.columns import Column
from nbsql.dialects import Dialect
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.names import TableName

if TYPE_CHECKING:
    from nbsql.backends.workspace import Workspace


log = logging.getLogger("nbsql")


class Backend:
    dialect: Dialect
    parts: ClassVar[tuple[type[Transactions], type[Catalog], type[Ddl], type[Scratch]]]
    oldest: ClassVar[tuple[int, ...]]
    """The first version that has all that nbsql needs."""

    driver_name: ClassVar[str | None] = None
    """The SQLAlchemy driver for a URL that names none."""
    driver_module: ClassVar[str | None] = None
    """The package that the extra of this engine's name installs."""
    connect_arguments: ClassVar[dict[str, object]] = {}
    in_process: ClassVar[bool] = False
    """Whether a call that Ctrl-C cut short leaves the connection usable."""
    session_settings: ClassVar[tuple[str, ...]] = ()
    """Statements for a connection that nbsql opened itself."""

    def __init__(self, connection: sa.Connection, schema: str | None) -> None:
        self.connection = connection
        self.schema = schema
        """Where the model tables are, if not in the connection's own schema."""
        statements = self.dialect.templates.macros("backends")
        self.sql = SimpleNamespace(**vars(self.dialect.sql), **statements)
        """The dialect's expressions, and the statements in sql/backends/."""
        transactions, catalog, ddl, scratch = self.parts
        self.transactions, self.catalog = transactions(self), catalog(self)
        self.ddl, self.scratch = ddl(self), scratch(self)
        self.reading, self.writing = self.transactions.reading, self.transactions.writing
        self.closed = False
        self.cleanup = ExitStack()
        """What closing it closes."""
        self.thread_lock = threading.RLock()
        self.workspaces: set[Workspace] = set()

    @property
    def driver(self) -> Any:
        return self.connection.connection.driver_connection

    def execute(self, sql: str, parameters: Any = None, **options: object) -> sa.CursorResult[Any]:
        log.debug("%s", sql)
        with self.translating_errors():
            # Without no_parameters, some drivers would take a % in a level for a placeholder.
            options["no_parameters"] = parameters is None
            return self.connection.exec_driver_sql(sql, parameters, execution_options=options)

    def run(self, sql: str) -> None:
        """Execute a statement that is empty on engines which do not need it."""
        if sql:
            self.execute(sql)

    def fetch(self, sql: str) -> Sequence[Row]:
        with self.translating_errors():
            return self.execute(sql).fetchall()

    def value(self, sql: str) -> Any:
        return self.fetch(sql)[0][0]

    def query(self, template: str, /, **variables: object) -> Sequence[Any]:
        """The rows of a template in sql/, with their columns as attributes."""
        return self.fetch(self.dialect.render(template, **variables))

    @contextmanager
    def translating_errors(self, *, aborts: bool = True) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.cancel()
            raise
        except Exception as error:
            cause = getattr(error, "orig", None) or error
            if self.is_interrupt(cause):
                self.cancel()
                raise KeyboardInterrupt from None
            dbapi: Any = self.connection.dialect.loaded_dbapi
            expected = (dbapi.Error, *self.other_errors())
            if not isinstance(cause, expected):
                raise
            raise DatabaseError(self._message(cause, aborts)) from error

    def _message(self, error: BaseException, aborts: bool) -> str:
        message, lost = self.explain(error), self.connection.invalidated
        if lost:
            message = (
                f"The connection to {self.dialect.title} was lost: {message.rstrip('.')}. "
                "Try again when the server can be reached."
            )
        if self.transactions.joined and (lost or (aborts and self.has_aborted(error))):
            message += (
                f"\n{self.dialect.title} has aborted your open transaction: "
                "roll it back, then repeat its work."
            )
        return message

    def close_abandoned(self) -> None:
        # Not in the transaction that follows, whose rollback would bring their tables back.
        abandoned = {each for each in self.workspaces if each.abandoned}
        self.workspaces -= abandoned
        for workspace in abandoned:
            workspace.close()

    def close(self) -> None:
        if not self.closed:
            for workspace in list(self.workspaces):
                workspace.close()
            self.closed = True
            self.cleanup.close()

    # What engines override

    def version(self) -> tuple[Any, ...]:
        return self.connection.dialect.server_version_info or ()

    def check_installation(self) -> None:
        """Refuse an engine that is too old, and note what this one lacks."""
        if (found := self.version()[:3]) < self.oldest:
            raise NbsqlError(
                f"This is {self.dialect.title} {'.'.join(map(str, found))}, and nbsql needs "
                f"{'.'.join(map(str, self.oldest))} or later. Upgrade {self.dialect.title}."
            )

    def time_habits(self) -> Row:
        """What sql.respelled_time() must know about this session."""
        query = self.sql.time_habits()
        return self.fetch(query)[0] if query else ()

    def spelling_settings(self, column: Column) -> dict[str, str]:
        """The session's settings that change a column's text, where no expression avoids that."""
        return {}

    @classmethod
    def for_driver(cls, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        """A URL in the terms of its driver, and the arguments that go with it."""
        return url, cls.connect_arguments

    @classmethod
    def configure(cls, driver: Any) -> None:
        """Set up the driver of a connection that nbsql opened itself."""

    def cancel(self) -> None:
        """After Ctrl-C, stop the statement if the engine would go on with it."""

    def interrupt(self) -> None:
        """From another thread, stop a statement that would not notice Ctrl-C by itself."""

    def other_errors(self) -> tuple[type[Exception], ...]:
        """What its driver raises besides DB-API errors."""
        return ()

    def is_interrupt(self, error: BaseException) -> bool:
        """Whether this is how the driver reports Ctrl-C."""
        return False

    def has_aborted(self, error: BaseException) -> bool:
        """Whether a failed statement took its whole transaction with it."""
        return not self.dialect.savepoints

    @classmethod
    def explain(cls, error: BaseException) -> str:
        """The part of a driver's error that a user needs."""
        return str(error).strip().split("\n")[0]

    def stream(self, select: str) -> Iterator[Sequence[Row]]:
        """A query's rows in batches, without holding them all."""
        yield from self.execute(select, stream_results=True).partitions(10_000)

    def prepare_hashing(self) -> None:
        """Before a statement that has sql.row_hash() or sql.digest() in it."""

    def fill(self, table: TableName, names: Sequence[str], select: str) -> int:
        """Insert a query's rows. Returns their number."""
        return self.rows_changed(self.execute(self.sql.fill_table(table, names, select)))

    def rows_changed(self, result: sa.CursorResult[Any]) -> int:
        return result.rowcount

    def progress(self) -> float | None:
        """The share of the running statement that is done, if the engine can tell."""
        return None

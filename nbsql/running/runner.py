"""Runs every statement, and owns transactions, scratch tables and database errors."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import sqlalchemy as sa

from nbsql.columns import Column
from nbsql.engines.base import Engine, Row
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import new_id

_log = logging.getLogger("nbsql")


class Runner:
    def __init__(self, connection: sa.Connection, engine: Engine, schema: str | None) -> None:
        self.connection = connection
        self.engine = engine
        self.schema = schema
        """Where the model tables are, if not in the connection's own schema."""
        self.joined = False
        """Whether statements are running in a transaction that the caller began."""
        self.closed = False
        self.cleanup = ExitStack()
        """What closing it closes."""
        self._thread_lock = threading.RLock()
        self._in_transaction = False
        self._is_writing = False
        self._is_chained = False
        self._workspaces: set[Workspace] = set()

    @property
    def driver(self) -> Any:
        return self.connection.connection.driver_connection

    # Statements

    def execute(self, sql: str, parameters: Any = None, **options: object) -> sa.CursorResult[Any]:
        _log.debug("%s", sql)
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
        return self.fetch(self.engine.render(template, **variables))

    def alter(self, statements: Sequence[str]) -> None:
        """Run DDL. Where that commits, a new transaction takes the old one's place."""
        statements = [statement for statement in statements if statement]
        if not statements:
            return
        self.refuse_to_commit_for_caller()
        self.engine.alter(self, statements)
        self.resume_after_ddl()

    def refuse_to_commit_for_caller(self) -> None:
        if self.joined and not self.engine.transactional_ddl:
            raise NbsqlError(
                f"This creates or alters a table or view, and {self.engine.title} would commit "
                "your open transaction. Commit or roll back first."
            )

    def resume_after_ddl(self) -> None:
        if not self.engine.transactional_ddl:
            self.engine.begin(self, writing=True)

    @contextmanager
    def translating_errors(self, *, aborts: bool = True) -> Iterator[None]:
        try:
            yield
        except KeyboardInterrupt:
            self.engine.cancel(self)
            raise
        except Exception as error:
            cause = getattr(error, "orig", None) or error
            if self.engine.is_interrupt(self, cause):
                self.engine.cancel(self)
                raise KeyboardInterrupt from None
            dbapi: Any = self.connection.dialect.loaded_dbapi
            expected = (dbapi.Error, *self.engine.other_errors())
            if not isinstance(cause, expected):
                raise
            raise DatabaseError(self._message(cause, aborts)) from error

    def _message(self, error: BaseException, aborts: bool) -> str:
        message, lost = self.engine.explain(error), self.connection.invalidated
        if lost:
            message = (
                f"The connection to {self.engine.title} was lost: {message.rstrip('.')}. "
                "Try again when the server can be reached."
            )
        if self.joined and (lost or (aborts and self.engine.has_aborted(self, error))):
            message += (
                f"\n{self.engine.title} has aborted your open transaction: "
                "roll it back, then repeat its work."
            )
        return message

    # Transactions

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Run statements that see one state of the database and write only scratch tables."""
        with self._transaction(lock=None):
            yield

    @contextmanager
    def writing(self, lock: str) -> Iterator[None]:
        """Run statements as one step, while no other writer holds the lock of that name."""
        with self._transaction(lock=lock):
            yield

    @contextmanager
    def _transaction(self, lock: str | None) -> Iterator[None]:
        if self.closed:
            raise NbsqlError("The database is closed. Open it again with nbsql.connect().")
        with self._thread_lock, ExitStack() as stack:
            if not self._in_transaction:
                self._close_abandoned()
                stack.enter_context(self.translating_errors())
                self._begin(stack, lock)
            elif lock and not self._is_writing:
                self._go_on_writing(stack, lock)
            yield

    def one_session(self) -> AbstractContextManager[None]:
        """Keep the transactions inside on one session of the server, with its scratch tables."""
        return self.reading() if self.engine.may_be_pooled else nullcontext()

    def _go_on_writing(self, stack: ExitStack, lock: str) -> None:
        """A pooler hands the session on when no transaction is open, so one follows the other."""
        assert self.engine.may_be_pooled
        if not self.joined:
            self.execute(self.engine.sql.commit_and_chain())
            self._is_chained = True
            self.engine.begin(self, writing=True)
        stack.enter_context(self.savepoint())
        self.engine.lock_in_transaction(self, lock)
        self._is_writing = True
        stack.callback(setattr, self, "_is_writing", False)

    def _begin(self, stack: ExitStack, lock: str | None) -> None:
        if self.connection.invalidated and self.connection.in_transaction():
            # Ours have ended. Were the caller's rolled back, their commit would seem to succeed.
            raise DatabaseError(
                "The connection was lost, and your open transaction with it. "
                "Roll it back, then repeat its work."
            )
        self.joined = self._is_chained = False
        joined = self.engine.in_transaction(self.connection)
        # SQLAlchemy begins at any statement. Unless the caller's did that, it must end here too.
        ours = not self.connection.in_transaction()
        if ours:
            stack.push(self._ending(self.connection))
        stack.enter_context(self.engine.with_usual_settings(self, joined=joined))
        if lock:
            stack.enter_context(self.engine.lock(self, lock))
        if ours or not joined:
            stack.push(self._ending(self.connection if ours else self.driver))
        self.joined = joined
        self._in_transaction, self._is_writing = True, lock is not None
        stack.callback(setattr, self, "_in_transaction", False)
        self.engine.begin(self, writing=lock is not None)
        if joined:
            stack.enter_context(self.savepoint())
        if lock:
            self.engine.lock_in_transaction(self, lock)

    def _ending(self, connection: Any) -> Callable[..., None]:
        def end(failure: object, *_: object) -> None:
            if not failure:
                connection.commit()
                return
            if self._is_chained:  # a savepoint has undone its work, and scratch tables were dropped
                with suppress(Exception):
                    connection.commit()
            with suppress(Exception):  # a lost connection has rolled back already
                connection.rollback()

        return end

    def _close_abandoned(self) -> None:
        # Not in the transaction that follows, whose rollback would bring their tables back.
        abandoned = {each for each in self._workspaces if each.abandoned}
        self._workspaces -= abandoned
        for workspace in abandoned:
            workspace.close()

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo these statements if they fail, where the engine can."""
        if not self.engine.savepoints:
            yield
            return
        name = f"nbsql_{new_id()}"
        self.execute(f"SAVEPOINT {name}")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # the first error says more
                self.execute(f"ROLLBACK TO SAVEPOINT {name}")
                self.execute(f"RELEASE SAVEPOINT {name}")
            raise
        self.execute(f"RELEASE SAVEPOINT {name}")

    def close(self) -> None:
        if not self.closed:
            for workspace in list(self._workspaces):
                workspace.close()
            self.closed = True
            self.cleanup.close()


class Workspace:
    """Scratch tables that go when the workspace is closed."""

    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.abandoned = False
        """Set by a finalizer, which may run at any moment and so must run no statement."""
        self._undo: list[Callable[[], object]] = []
        self._session = ExitStack()

    def __enter__(self) -> "Workspace":
        self._session.enter_context(self.runner.one_session())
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
        self.runner._workspaces.add(self)
        self._undo.append(undo)

    def save(self, select: str) -> str:
        """Run a query into a scratch table. Returns its name."""
        return self._own(self.runner.engine.save(self.runner, self.new_name(), select))

    def load(self, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        """Copy rows from Python into a scratch table. Returns its name."""
        return self._own(self.runner.engine.load(self.runner, self.new_name(), columns, rows))

    def adopt(self, frame: Any) -> str:
        """Let SQL read one of the engine's own frames. Returns its name."""
        return self._own(self.runner.engine.adopt(self.runner, self.new_name(), frame))

    def reopenable(self, table: str) -> str:
        """A name by which one query can read this scratch table more than once."""
        copy = self.runner.engine.reopenable(self.runner, self.new_name(), table)
        return table if copy == table else self._own(copy)

    def _own(self, table: str) -> str:
        self.on_close(lambda: self.runner.engine.drop_scratch(self.runner, table))
        return table

    def close(self) -> None:
        self.runner._workspaces.discard(self)
        undo, self._undo = self._undo, []
        if undo:
            # Scratch tables end with the connection anyway, and an error here would hide another.
            with suppress(NbsqlError, sa.exc.SQLAlchemyError), self.runner.reading():
                while undo:
                    undo.pop()()

"""Transactions and locks, of nbsql's own or inside the caller's."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import sqlalchemy as sa

from nbsql.backends.part import Part
from nbsql.errors import DatabaseError, NbsqlError
from nbsql.ids import new_id

PROCESS_LOCK = threading.RLock()
"""For engines that have no lock to wait for. Beside one that does, it could deadlock."""


class Transactions(Part):
    joined = False
    """Whether statements are running in a transaction that the caller began."""
    _in_transaction = _is_writing = _is_chained = False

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
        if self.backend.closed:
            raise NbsqlError("The database is closed. Open it again with nbsql.connect().")
        with self.backend.thread_lock, ExitStack() as stack:
            if not self._in_transaction:
                self.backend.close_abandoned()
                stack.enter_context(self.backend.translating_errors())
                self._begin(stack, lock)
            elif lock and not self._is_writing:
                self._go_on_writing(stack, lock)
            yield

    def one_session(self) -> AbstractContextManager[None]:
        """Keep the transactions inside on one session of the server, with its scratch tables."""
        return self.reading() if self.dialect.may_be_pooled else nullcontext()

    def _go_on_writing(self, stack: ExitStack, lock: str) -> None:
        """A pooler hands the session on when no transaction is open, so one follows the other."""
        assert self.dialect.may_be_pooled
        if not self.joined:
            self.backend.execute(self.sql.commit_and_chain())
            self._is_chained = True
            self.begin(writing=True)
        stack.enter_context(self.savepoint())
        self.lock_in_transaction(lock)
        self._is_writing = True
        stack.callback(setattr, self, "_is_writing", False)

    def _begin(self, stack: ExitStack, lock: str | None) -> None:
        if self.backend.connection.invalidated and self.backend.connection.in_transaction():
            # Ours have ended. Were the caller's rolled back, their commit would seem to succeed.
            raise DatabaseError(
                "The connection was lost, and your open transaction with it. "
                "Roll it back, then repeat its work."
            )
        self.joined = self._is_chained = False
        joined = self.in_transaction(self.backend.connection)
        # SQLAlchemy begins at any statement. Unless the caller's did that, it must end here too.
        ours = not self.backend.connection.in_transaction()
        if ours:
            stack.push(self._ending(self.backend.connection))
        stack.enter_context(self.with_usual_settings(joined=joined))
        if lock:
            stack.enter_context(self.lock(lock))
        if ours or not joined:
            stack.push(self._ending(self.backend.connection if ours else self.backend.driver))
        self.joined = joined
        self._in_transaction, self._is_writing = True, lock is not None
        stack.callback(setattr, self, "_in_transaction", False)
        self.begin(writing=lock is not None)
        if joined:
            stack.enter_context(self.savepoint())
        if lock:
            self.lock_in_transaction(lock)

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

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Undo these statements if they fail, where the engine can."""
        if not self.dialect.savepoints:
            yield
            return
        name = f"nbsql_{new_id()}"
        self.backend.execute(f"SAVEPOINT {name}")
        try:
            yield
        except BaseException:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # the first error says more
                self.backend.execute(f"ROLLBACK TO SAVEPOINT {name}")
                self.backend.execute(f"RELEASE SAVEPOINT {name}")
            raise
        self.backend.execute(f"RELEASE SAVEPOINT {name}")

    def refuse_to_commit_for_caller(self) -> None:
        if self.joined and not self.dialect.transactional_ddl:
            raise NbsqlError(
                f"This creates or alters a table or view, and {self.dialect.title} would commit "
                "your open transaction. Commit or roll back first."
            )

    def resume_after_ddl(self) -> None:
        if not self.dialect.transactional_ddl:
            self.begin(writing=True)

    # What engines override

    def with_usual_settings(self, *, joined: bool) -> AbstractContextManager[object]:
        """Around a transaction: sets aside the settings that would get in nbsql's way."""
        return nullcontext()

    def in_transaction(self, connection: sa.Connection) -> bool:
        """Whether the caller has a transaction open."""
        proxy = connection.connection
        return self.driver_in_transaction(proxy.driver_connection) or (
            connection.in_transaction() and not connection.dialect.detect_autocommit_setting(proxy)
        )

    def driver_in_transaction(self, driver: Any) -> bool:
        raise NotImplementedError

    def begin(self, *, writing: bool) -> None:
        """Set up a transaction or the part of the caller's that is ours."""

    def reads_one_state(self) -> bool:
        """Whether all statements of the open transaction see the same rows."""
        return True

    def lock(self, name: str) -> AbstractContextManager[object]:
        """Entered before a writing transaction begins, and left after it ends."""
        return nullcontext()

    def lock_in_transaction(self, name: str) -> None:
        """Take a lock that ends with the open transaction."""

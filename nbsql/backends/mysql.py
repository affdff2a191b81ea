"""MySQL, and MariaDB."""

import json
import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, ClassVar

import sqlalchemy as sa

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Catalog, Entry
from nbsql.backends.ddl import Ddl
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.transactions import Transactions
from nbsql.columns import Column, Family
from nbsql.dialects.mysql import MARIADB, MYSQL
from nbsql.errors import DatabaseError, OptionError, quoted
from nbsql.ids import digest, new_id
from nbsql.names import TableName

# The client protocol's type codes. Each stands for the widest type of its kind.
_TYPES = {
    **dict.fromkeys([1, 2, 3, 8, 9, 13], "BIGINT"),
    **dict.fromkeys([15, 247, 248, 249, 250, 251, 252, 253, 254], "LONGTEXT"),
    **{4: "FLOAT", 5: "DOUBLE", 6: "NULL", 16: "BIT", 245: "JSON", 246: "DECIMAL"},
    **{7: "TIMESTAMP(6)", 10: "DATE", 11: "TIME(6)", 12: "DATETIME(6)"},
}
_BINARY_CHARSET, _UNSIGNED_FLAG, _BIGINT_CODE = 63, 32, 8
_SSL_MODES = ("DISABLED", "PREFERRED", "REQUIRED", "VERIFY_CA", "VERIFY_IDENTITY")
_ACCESS_DENIED, _DEADLOCK = 1044, 1213
_SHORT_TEXT = 255
"""A label this short stays a VARCHAR, which can be indexed."""
_NO_LIMITS = (0, 2**64 - 1, 2**30)
"""sql_safe_updates, sql_select_limit and group_concat_max_len."""
_CANNOT_CREATE = {_ACCESS_DENIED, 1142, 1290, 1792}
"""For want of a right, or because the server or the session is read-only."""
_TEXTS_IN_A_ROW = 150
"""An InnoDB row has room for only about 200 columns of text."""
_SCRATCH = re.compile(r"(`(?:[^`]|``)*`\.)?`(?P<name>nbsql_scratch_[0-9a-f]+)(?P<stand_in>_own)?`")
"""The table in a scratch FROM item. A stand-in is an ordinary one, for want of a temporary one."""


class _Transactions(Transactions):
    backend: "MySQLBackend"

    @contextmanager
    def with_usual_settings(self, *, joined: bool) -> Iterator[None]:
        theirs = tuple(self.backend.fetch(self.sql.limits())[0])
        if theirs == _NO_LIMITS:
            yield
            return
        self.backend.execute(self.sql.set_limits(*_NO_LIMITS))
        try:
            yield
        finally:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # a lost session has none
                self.backend.execute(self.sql.set_limits(*theirs))

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(getattr(driver, "server_status", 0) & 1)

    def begin(self, *, writing: bool) -> None:
        if hasattr(self.backend.driver, "thread_id"):
            self.backend.session = self.backend.driver.thread_id()
        if not self.joined:
            # At the default level, copying rows would lock them against the table's writers.
            self.backend.execute("COMMIT")
            self.backend.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            self.backend.execute("START TRANSACTION")

    def reads_one_state(self) -> bool:
        return False  # CREATE TABLE AS reads the latest rows, at every isolation level

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        key = _lock_key(name)
        if not self.backend.value(self.sql.lock(key)):
            raise DatabaseError("The wait for another writer was cut short. Try again.")
        try:
            yield
        finally:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # a lost session holds no lock
                self.backend.execute(self.sql.unlock(key))


class _Catalog(Catalog):
    def describe(self, select: str) -> list[Column]:
        result = self.backend.execute(f"SELECT * FROM (\n{select}\n) AS described LIMIT 0")
        cursor: Any = result.cursor
        # Bytes and text share their type codes. Of the drivers, only PyMySQL tells them apart.
        fields = getattr(getattr(cursor, "_result", None), "fields", ())
        binary = {index for index, each in enumerate(fields) if each.charsetnr == _BINARY_CHARSET}
        unsigned = {index for index, each in enumerate(fields) if each.flags & _UNSIGNED_FLAG}
        character_bytes = 4 if getattr(self.backend.driver, "charset", None) == "utf8mb4" else 1
        columns = []
        for index, (name, code, _, length, _, scale, _) in enumerate(cursor.description):
            type_name = _TYPES.get(code, "LONGBLOB")
            if type_name == "LONGTEXT" and index in binary:
                type_name = "LONGBLOB"
            elif code == _BIGINT_CODE and index in unsigned:
                type_name = "BIGINT UNSIGNED"
            elif type_name == "DECIMAL":
                type_name = f"DECIMAL(65,{scale})"
            elif type_name == "LONGTEXT" and length <= _SHORT_TEXT * character_bytes:
                type_name = f"VARCHAR({_SHORT_TEXT})"
            columns.append(Column(name, type_name, self.dialect.family(type_name)))
        result.close()
        return columns

    def describe_stored(self, select: str) -> list[Column]:
        empty = f"AS SELECT * FROM (\n{select}\n) AS described LIMIT 0"
        table = self.backend.scratch.create(f"nbsql_scratch_{new_id()}", empty)
        described = self.describe(select)
        # The server may have put an invisible primary key in front.
        types = [row[1] for row in self.backend.fetch(f"SHOW COLUMNS FROM {table}")][
            -len(described) :
        ]
        self.backend.scratch.drop(table)
        return [replace(each, type=name) for each, name in zip(described, types, strict=True)]


class _Ddl(Ddl):
    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        if old is None:
            return super().replace_view(view, select, old)
        if old.kind == "table":  # it goes only when the view stands
            staging = view.beside(f"nbsql_scratch_{new_id()}")
            return [self.sql.create_view(staging, select), *self.swap_table(old, staging)]
        return [
            self.sql.create_view(view, select, self.backend.value(self.sql.view_security(view)))
        ]

    def create_table(self, table: TableName, select: str, mark: str) -> list[str]:
        keyed = self.backend.value(self.sql.requires_keys())
        return [self.sql.create_table(table, select, mark, keyed)]

    def index(self, table: TableName, names: Sequence[str]) -> list[str]:
        # Text is compared by a hash, which no index serves.
        columns = self.backend.catalog.describe_source(self.dialect.quote(table))
        families = {column.family for column in columns if column.name in names}
        is_useless = families & {Family.TEXT, Family.OTHER} or self.backend.transactions.joined
        return [] if is_useless else super().index(table, names)

    def identify_rows(self, table: TableName) -> list[str]:
        keyed = self.backend.value(self.sql.requires_keys())
        is_stuck = keyed and not self.backend.catalog.primary_key(table)
        return [self.sql.add_key(table)] if is_stuck else []

    def swap_table(self, old: Entry, staging: TableName) -> list[str]:
        retired = replace(staging, name=f"{staging.name}_old")
        return [self.sql.swap(old.table, retired, staging), self.sql.drop(old.kind, retired)]

    def can_undo_refill(self, table: TableName, *, loses_columns: bool) -> bool:
        return not loses_columns and bool(self.backend.value(self.sql.rolls_back(table)))

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        return [self.sql.widen_column(table, new, None)]

    def tidy(self, schema: str | None) -> None:
        if self.backend.transactions.joined:
            return
        for name, kind, maker in self.backend.fetch(self.sql.leftovers(schema)):
            if self.backend.value(self.sql.is_unlocked(_lock_key(maker))):
                self.alter([self.sql.drop_leftover(kind, TableName(name, schema))])


class _Scratch(Scratch):
    reopens_temporary_tables = has_wide_rows = False

    def create(self, name: str, definition: str) -> str:
        # The right to make temporary tables is granted for each schema.
        there = self.backend.schema and self.backend.fetch(
            self.sql.find_schema(TableName(name, self.backend.schema))
        )
        place = TableName(name, self.backend.schema if there else None)
        definition = self._keyed(definition)
        try:
            return super().create(self.dialect.quote(place), definition)
        except DatabaseError as error:
            if _code(error) != _ACCESS_DENIED or self.backend.transactions.joined:
                raise
        return self._create_stand_in(place, definition)

    def _keyed(self, definition: str) -> str:
        return str(self.sql.for_scratch(definition, self.backend.value(self.sql.requires_keys())))

    def _to_pack(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that a scratch table holds in one JSON array, because they are so many."""
        texts = [column for column in columns if "TEXT" in column.type or "CHAR" in column.type]
        return texts if len(texts) > _TEXTS_IN_A_ROW and not self.has_wide_rows else []

    def save(self, name: str, select: str) -> str:
        may_be_wide = not self.has_wide_rows and select.count(",") > _TEXTS_IN_A_ROW
        columns = self.backend.catalog.describe(select) if may_be_wide else []
        with _unless_refused():
            if not (packed := self._to_pack(columns)):
                return super().save(name, select)
            table = super().save(name, self.sql.packed(select, columns, packed))
            return str(self.sql.unpacked(table, columns, packed))
        return self._hold(name, select)

    def load(self, name: str, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        typed = [replace(column, type=self.sql.loaded_type(column)) for column in columns]
        with _unless_refused():
            if not (packed := self._to_pack(typed)):
                return super().load(name, columns, rows)
            places = [typed.index(column) for column in packed]
            rest = [place for place in range(len(columns)) if place not in places]
            stored = [*(columns[n] for n in rest), Column("_nbsql_packed", "", Family.TEXT)]
            cells = ([*(r[n] for n in rest), json.dumps([r[n] for n in places])] for r in rows)
            return str(self.sql.unpacked(super().load(name, stored, cells), typed, packed))
        plain = [[int(cell) if isinstance(cell, bool) else cell for cell in row] for row in rows]
        self.backend.execute(f"SET @{name} = %s", (json.dumps(plain, default=str),))
        return str(self.sql.held(name, typed))

    def reopenable(self, name: str, table: str) -> str:
        if self.reopens_temporary_tables or "_own`" in table or "JSON_TABLE" in table:
            return table
        with _unless_refused():
            if not self.backend.transactions.joined:
                place = TableName(name, self.backend.schema)
                return self._create_stand_in(place, self._keyed(f"AS SELECT * FROM {table} AS r"))
        return self._hold(name, f"SELECT * FROM {table} AS r")

    def _hold(self, name: str, select: str) -> str:
        columns = self.backend.catalog.describe(select)
        self.backend.execute(self.sql.hold(name, select, columns))
        if not self.backend.value(f"SELECT JSON_VALID(@{name})"):
            raise DatabaseError(
                "The rows exceed the server's max_allowed_packet. Use a connection that may "
                "create temporary tables."
            )
        return str(self.sql.held(name, columns))

    def _create_stand_in(self, place: TableName, definition: str) -> str:
        name, place = place.name, replace(place, name=f"{place.name}_own")
        self.backend.execute(self.sql.lock(_lock_key(name)))  # tells tidy() that it is in use
        self.backend.ddl.alter([f"CREATE TABLE {self.dialect.quote(place)} {definition}"])
        return self.dialect.quote(place)

    def drop(self, table: str) -> None:
        scratch = _SCRATCH.search(table, table.rfind("\n") + 1)
        if scratch is None:
            self.backend.execute(f"SET {re.findall(r'@[a-z_0-9]+', table)[0]} = NULL")
        elif not scratch["stand_in"]:
            super().drop(scratch[0])
        else:
            # This commits, so inside the caller's transaction it is left to tidy().
            if not self.backend.transactions.joined:
                self.backend.ddl.alter([f"DROP TABLE IF EXISTS {scratch[0]}"])
            self.backend.execute(self.sql.unlock(_lock_key(scratch["name"])))


class _MariaDBScratch(_Scratch):
    reopens_temporary_tables = has_wide_rows = True


class MySQLBackend(Backend):
    dialect = MYSQL
    parts = (_Transactions, _Catalog, _Ddl, _Scratch)
    oldest: ClassVar[tuple[int, ...]] = (8, 0, 17)
    driver_name = driver_module = "pymysql"
    session: int | None = None
    """Its id on the server. After Ctrl-C the connection is closed, and cannot tell."""
    connect_arguments = {"charset": "utf8mb4"}

    @classmethod
    def for_driver(cls, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        # Hosting services give URLs with the options of MySQL's own client, which PyMySQL lacks.
        if url.get_driver_name() != cls.driver_name:
            return super().for_driver(url)
        options = {name.replace("-", "_"): str(value) for name, value in url.query.items()}
        mode = options.pop("ssl_mode", "PREFERRED").upper()
        if mode not in _SSL_MODES:
            raise OptionError(f"ssl-mode is one of {quoted(_SSL_MODES)}.")
        arguments = dict(cls.connect_arguments)
        if mode == "DISABLED":
            arguments["ssl_disabled"] = True
        elif mode != "PREFERRED":
            context = arguments["ssl"] = ssl.create_default_context(
                cafile=options.pop("ssl_ca", None)
            )
            # Python 3.13 turns this on, and the certificates that MySQL makes do not meet it.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
            context.check_hostname = mode == "VERIFY_IDENTITY"
            context.verify_mode = ssl.CERT_NONE if mode == "REQUIRED" else ssl.CERT_REQUIRED
            if "ssl_cert" in options:
                context.load_cert_chain(options.pop("ssl_cert"), options.pop("ssl_key", None))
        return url.set(query=options), arguments

    def cancel(self) -> None:
        # The server does not notice that its client has gone: it would hold its locks until the
        # statement ends, and commit a CREATE TABLE.
        if self.connection.invalidated and self.session:
            session, self.session = self.session, None
            with suppress(sa.exc.SQLAlchemyError), self.connection.engine.connect() as other:
                other.exec_driver_sql(self.sql.kill(session))

    def has_aborted(self, error: BaseException) -> bool:
        return _code(error) == _DEADLOCK

    @classmethod
    def explain(cls, error: BaseException) -> str:
        return str(error.args[-1] if error.args else error).split("\n")[0]


class MariaDBBackend(MySQLBackend):
    dialect = MARIADB
    parts = (_Transactions, _Catalog, _Ddl, _MariaDBScratch)
    oldest = (10, 5)


def _lock_key(name: str) -> str:
    return f"nbsql_{digest(name)}"


@contextmanager
def _unless_refused() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if _code(error) not in _CANNOT_CREATE:
            raise


def _code(error: BaseException) -> object:
    cause = getattr(error.__cause__, "orig", error)
    return cause.args[0] if cause.args else None

"""MySQL, and MariaDB."""

import json
import re
import ssl
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from nbsql.columns import Column, Family
from nbsql.engines.base import Engine, Row
from nbsql.errors import DatabaseError, OptionError, quoted
from nbsql.ids import digest, new_id
from nbsql.names import TableName

if TYPE_CHECKING:
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner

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
_NO_LIMITS = (0, 2**64 - 1)
"""sql_safe_updates and sql_select_limit."""
_TEXTS_IN_A_ROW = 150
"""An InnoDB row has room for only about 200 columns of text."""
_SESSIONS: "WeakKeyDictionary[Runner, int]" = WeakKeyDictionary()
"""Each runner's id on the server. After Ctrl-C its connection is closed, and cannot tell."""
_SCRATCH = re.compile(r"(`(?:[^`]|``)*`\.)?`(?P<name>nbsql_scratch_[0-9a-f]+)(?P<stand_in>_own)?`")
"""The table in a scratch FROM item. A stand-in is an ordinary one, for want of a temporary one."""


class MySQL(Engine):
    name = "mysql"
    title = "MySQL"
    parser = "mysql"
    oldest: ClassVar[tuple[int, ...]] = (8, 0, 17)
    macro_files: ClassVar[tuple[str, ...]] = ("mysql",)
    driver = driver_module = "pymysql"
    connect_arguments = {"charset": "utf8mb4"}
    families = {
        Family.TEXT: r"LONGTEXT|VARCHAR\(\d+\)",
        Family.INTEGER: r"BIGINT",
        Family.NUMBER: r"FLOAT|DOUBLE|DECIMAL.*|BIGINT UNSIGNED",
        Family.DATE: r"DATE|(DATE)?TIME.*",
        Family.NULL: r"NULL",
    }
    zoned_types = r"TIMESTAMP\(6\)"
    transactional_ddl = False
    reopens_temporary_tables = False
    has_wide_rows = False
    max_stages = 25  # MariaDB takes 64 CTEs
    max_name_bytes = 64
    max_comment = 2048
    adds_columns_last = False

    def _quote_identifier(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def _quote_text(self, text: str) -> str:
        # What a backslash means depends on sql_mode, and a view holds only 3-byte characters.
        if any(each in "\\\0" or each > "\uffff" for each in text):
            return f"_utf8mb4 X'{text.encode().hex()}'"
        return super()._quote_text(text)

    def legal_name(self, name: str) -> str:
        name = "".join("_" if each == "\0" or each > "\uffff" else each for each in name)
        # A name cannot end in a space, and an alias loses the spaces and controls at its start.
        return re.sub(r"^[\0- \x7f]|\s\Z", "_", name)

    def fence(self, select: str) -> str:
        # A union is not merged into the query around it, and filters are still pushed into it.
        return self._fenced_by_union(select)

    def label_column(self, column: Column) -> Column:
        return replace(column, type=self.sql.timestamp) if self.is_zoned(column) else column

    def for_driver(self, url: sa.URL) -> tuple[sa.URL, dict[str, object]]:
        # Hosting services give URLs with the options of MySQL's own client, which PyMySQL lacks.
        if url.get_driver_name() != self.driver:
            return super().for_driver(url)
        options = {name.replace("-", "_"): str(value) for name, value in url.query.items()}
        mode = options.pop("ssl_mode", "PREFERRED").upper()
        if mode not in _SSL_MODES:
            raise OptionError(f"ssl-mode is one of {quoted(_SSL_MODES)}.")
        arguments = dict(self.connect_arguments)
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

    @contextmanager
    def with_usual_settings(self, runner: "Runner", *, joined: bool) -> Iterator[None]:
        theirs = tuple(runner.fetch(self.sql.limits())[0])
        if theirs == _NO_LIMITS:
            yield
            return
        runner.execute(self.sql.set_limits(*_NO_LIMITS))
        try:
            yield
        finally:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # a lost session has none
                runner.execute(self.sql.set_limits(*theirs))

    def driver_in_transaction(self, driver: Any) -> bool:
        return bool(getattr(driver, "server_status", 0) & 1)

    def begin(self, runner: "Runner", *, writing: bool) -> None:
        if hasattr(runner.driver, "thread_id"):
            _SESSIONS[runner] = runner.driver.thread_id()
        if not runner.joined:
            # At the default level, copying rows would lock them against the table's writers.
            runner.execute("COMMIT")
            runner.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            runner.execute("START TRANSACTION")

    def reads_one_state(self, runner: "Runner") -> bool:
        return False  # CREATE TABLE AS reads the latest rows, at every isolation level

    @contextmanager
    def lock(self, runner: "Runner", name: str) -> Iterator[None]:
        key = _lock_key(name)
        if not runner.value(self.sql.lock(key)):
            raise DatabaseError("The wait for another writer was cut short. Try again.")
        try:
            yield
        finally:
            with suppress(DatabaseError, sa.exc.SQLAlchemyError):  # a lost session holds no lock
                runner.execute(self.sql.unlock(key))

    def cancel(self, runner: "Runner") -> None:
        # The server does not notice that its client has gone: it would hold its locks until the
        # statement ends, and commit a CREATE TABLE.
        if runner.connection.invalidated and (session := _SESSIONS.pop(runner, None)):
            with suppress(sa.exc.SQLAlchemyError), runner.connection.engine.connect() as other:
                other.exec_driver_sql(self.sql.kill(session))

    def has_aborted(self, runner: "Runner", error: BaseException) -> bool:
        return _code(error) == _DEADLOCK

    def explain(self, error: BaseException) -> str:
        return str(error.args[-1] if error.args else error).split("\n")[0]

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        result = runner.execute(f"SELECT * FROM (\n{select}\n) AS described LIMIT 0")
        cursor: Any = result.cursor
        # Bytes and text share their type codes. Of the drivers, only PyMySQL tells them apart.
        fields = getattr(getattr(cursor, "_result", None), "fields", ())
        binary = {index for index, each in enumerate(fields) if each.charsetnr == _BINARY_CHARSET}
        unsigned = {index for index, each in enumerate(fields) if each.flags & _UNSIGNED_FLAG}
        character_bytes = 4 if getattr(runner.driver, "charset", None) == "utf8mb4" else 1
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
            columns.append(Column(name, type_name, self.family(type_name)))
        result.close()
        return columns

    def describe_stored(self, runner: "Runner", select: str) -> list[Column]:
        empty = f"AS SELECT * FROM (\n{select}\n) AS described LIMIT 0"
        table = self.create_scratch(runner, f"nbsql_scratch_{new_id()}", empty)
        described = self.describe(runner, select)
        # The server may have put an invisible primary key in front.
        types = [row[1] for row in runner.fetch(f"SHOW COLUMNS FROM {table}")][-len(described) :]
        self.drop_scratch(runner, table)
        return [replace(each, type=name) for each, name in zip(described, types, strict=True)]

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        if old is None:
            return super().replace_view(runner, view, select, old)
        if old.kind == "table":  # it goes only when the view stands
            staging = view.beside(f"nbsql_scratch_{new_id()}")
            return [self.sql.create_view(staging, select), *self.swap_table(old, staging)]
        return [self.sql.create_view(view, select, runner.value(self.sql.view_security(view)))]

    def swap_table(self, old: "Entry", staging: TableName) -> list[str]:
        retired = replace(staging, name=f"{staging.name}_old")
        return [self.sql.swap(old.table, retired, staging), self.sql.drop(old.kind, retired)]

    def can_undo_refill(self, runner: "Runner", table: TableName, *, loses_columns: bool) -> bool:
        return not loses_columns and bool(runner.value(self.sql.rolls_back(table)))

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        return [self.sql.widen_column(table, new, None)]

    def create_scratch(self, runner: "Runner", name: str, definition: str) -> str:
        # The right to make temporary tables is granted for each schema.
        there = runner.schema and runner.fetch(self.sql.find_schema(TableName(name, runner.schema)))
        place = TableName(name, runner.schema if there else None)
        definition = self.sql.with_scratch_engine(definition)
        try:
            return super().create_scratch(runner, self.quote(place), definition)
        except DatabaseError as error:
            if _code(getattr(error.__cause__, "orig", None)) != _ACCESS_DENIED or runner.joined:
                raise
        return self._create_stand_in(runner, place, definition)

    def _to_pack(self, columns: Sequence[Column]) -> list[Column]:
        """The columns that a scratch table holds in one JSON array, because they are so many."""
        texts = [column for column in columns if "TEXT" in column.type or "CHAR" in column.type]
        return texts if len(texts) > _TEXTS_IN_A_ROW and not self.has_wide_rows else []

    def save(self, runner: "Runner", name: str, select: str) -> str:
        may_be_wide = not self.has_wide_rows and select.count(",") > _TEXTS_IN_A_ROW
        columns = self.describe(runner, select) if may_be_wide else []
        if not (packed := self._to_pack(columns)):
            return super().save(runner, name, select)
        table = super().save(runner, name, self.sql.packed(select, columns, packed))
        return str(self.sql.unpacked(table, columns, packed))

    def load(
        self, runner: "Runner", name: str, columns: Sequence[Column], rows: Iterable[Row]
    ) -> str:
        typed = [replace(column, type=self.sql.loaded_type(column)) for column in columns]
        if not (packed := self._to_pack(typed)):
            return super().load(runner, name, columns, rows)
        places = [typed.index(column) for column in packed]
        rest = [place for place in range(len(columns)) if place not in places]
        stored = [*(columns[place] for place in rest), Column("_nbsql_packed", "", Family.TEXT)]
        cells = ([*(row[n] for n in rest), json.dumps([row[n] for n in places])] for row in rows)
        return str(self.sql.unpacked(super().load(runner, name, stored, cells), typed, packed))

    def reopenable(self, runner: "Runner", name: str, table: str) -> str:
        if self.reopens_temporary_tables or "_own`" in table:
            return table
        if runner.joined or runner.value("SELECT @@read_only"):  # as on a replica
            columns = self.describe(runner, f"SELECT * FROM {table}")
            runner.execute(self.sql.hold(name, table, columns))
            if not runner.value(f"SELECT JSON_VALID(@{name})"):
                raise DatabaseError("The model is larger than the server's max_allowed_packet.")
            return str(self.sql.held(name, columns))
        definition = self.sql.with_scratch_engine(f"AS SELECT * FROM {table}")
        return self._create_stand_in(runner, TableName(name, runner.schema), definition)

    def _create_stand_in(self, runner: "Runner", place: TableName, definition: str) -> str:
        name, place = place.name, replace(place, name=f"{place.name}_own")
        runner.execute(self.sql.lock(_lock_key(name)))  # tells tidy() that it is in use
        runner.alter([f"CREATE TABLE {self.quote(place)} {definition}"])
        return self.quote(place)

    def drop_scratch(self, runner: "Runner", table: str) -> None:
        scratch = _SCRATCH.search(table, table.rfind("\n") + 1)
        if scratch is None:
            runner.execute(f"SET {re.findall(r'@[a-z_0-9]+', table)[0]} = NULL")
        elif not scratch["stand_in"]:
            super().drop_scratch(runner, scratch[0])
        else:
            if not runner.joined:  # or else it is left to tidy(), since this commits
                runner.alter([f"DROP TABLE IF EXISTS {scratch[0]}"])
            runner.execute(self.sql.unlock(_lock_key(scratch["name"])))

    def tidy(self, runner: "Runner", schema: str | None) -> None:
        if runner.joined:
            return
        for name, kind, maker in runner.fetch(self.sql.leftovers(schema)):
            if runner.value(self.sql.is_unlocked(_lock_key(maker))):
                runner.alter([self.sql.drop_leftover(kind, TableName(name, schema))])


def _lock_key(name: str) -> str:
    return f"nbsql_{digest(name)}"


def _code(error: BaseException | None) -> object:
    return error.args[0] if error and error.args else None


class MariaDB(MySQL):
    title = "MariaDB"
    macro_files = ("mysql", "mariadb")
    oldest = (10, 5)
    reopens_temporary_tables = True
    has_wide_rows = True


MYSQL = MySQL()
MARIADB = MariaDB()

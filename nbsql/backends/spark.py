"""Spark SQL, whose plain tables have no transactions and can only be appended to."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from nbsql.backends.base import Backend, log
from nbsql.backends.catalog import Catalog, Entry, StoredColumn
from nbsql.backends.ddl import Ddl
from nbsql.backends.part import Row
from nbsql.backends.scratch import Scratch
from nbsql.backends.spark_driver import as_tuples, made_active, parse, turned_off
from nbsql.backends.transactions import PROCESS_LOCK, Transactions
from nbsql.backends.workspace import Workspace
from nbsql.batching import batched
from nbsql.columns import Column
from nbsql.dialects.spark import SPARK
from nbsql.errors import NbsqlError, require
from nbsql.names import TableName


class _Transactions(Transactions):
    def lock(self, name: str) -> AbstractContextManager[object]:
        return PROCESS_LOCK

    def in_transaction(self, connection: Any) -> bool:
        return False


class _Catalog(Catalog):
    backend: "SparkBackend"

    def describe(self, select: str) -> list[Column]:
        with self.backend.translating_errors():
            types = self.backend.frame(f"SELECT * FROM (\n{select}\n) AS described").dtypes
        return [
            Column(name, type_name, self.dialect.family(type_name)) for name, type_name in types
        ]

    def matches(self, table: TableName) -> Iterable[Row]:
        catalog, name = self.backend.driver.session.catalog, self.dialect.quote(table)
        with self.backend.translating_errors():
            if not all(re.fullmatch(r"\w+", part) for part in table.parts):
                return []  # not a legal name, and asking would be an error
            if not catalog.tableExists(name):
                return []
            found = catalog.getTable(name)
        kind = "view" if found.isTemporary or found.tableType == "VIEW" else "table"
        text = found.description
        if kind == "view":
            facts = {
                row[0]: row[1] for row in self.backend.fetch(f"DESCRIBE TABLE EXTENDED {name}")
            }
            text = facts.get("View Text")
        schema = found.namespace[0] if found.namespace else None
        home = None if found.catalog == "spark_catalog" else found.catalog
        return [(home, schema, found.name, kind, found.isTemporary, text)]

    def table_names(self) -> list[str]:
        return [row[1] for row in self.backend.fetch("SHOW TABLES")]

    def primary_key(self, table: TableName) -> list[str]:
        return []

    def stored_columns(self, table: TableName) -> list[StoredColumn]:
        columns = self.describe_source(self.dialect.quote(table))
        return [StoredColumn(column.name, None, is_automatic=False) for column in columns]

    def tables_tied_to(self, table: TableName) -> list[str]:
        return []

    def views_containing(self, text: str) -> Iterable[Row]:
        views = {
            TableName(name, None if is_temporary else schema)
            for (schema,) in self.backend.fetch("SHOW SCHEMAS")
            for _, name, is_temporary in self.backend.fetch(
                f"SHOW VIEWS IN {self.dialect.quote(schema)}"
            )
            if not name.startswith("nbsql_")
        }
        found = (row for view in views for row in self.matches(view))
        return [(*row[:3], row[5]) for row in found if text in (row[5] or "").lower()]


class _Ddl(Ddl):
    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        if old and old.kind == "view":
            return [self.sql.alter_view(view, select)]
        self.backend.catalog.describe(
            select
        )  # nothing would bring back a table that was in its way
        return super().replace_view(view, select, old)

    def tidy(self, schema: str | None) -> None:
        for _, name, temporary in self.backend.fetch(self.sql.scratch_tables(schema)):
            if not temporary:
                self.backend.execute(self.sql.drop("table", TableName(name, schema)))


class _Scratch(Scratch):
    backend: "SparkBackend"

    def save(self, name: str, select: str) -> str:
        # Unlike CACHE TABLE, a checkpoint keeps a small result in few partitions.
        # It would also keep its plan's constraints, on which a union of checkpoints then fails.
        log.debug("%s", select)
        constraints = "spark.sql.constraintPropagation.enabled"
        session = self.backend.driver.session
        with (
            self.backend.translating_errors(),
            turned_off(session, constraints),
            made_active(session),
        ):
            self.backend.frame(select).localCheckpoint().createTempView(name)
        return name

    def adopt(self, name: str, frame: Any) -> str:
        if frame.sparkSession is not self.backend.driver.session:
            raise NbsqlError(
                "The DataFrame belongs to another SparkSession. Give that one to nbsql.connect()."
            )
        with self.backend.translating_errors():
            frame.createTempView(name)
        return name

    def load(self, name: str, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        with self.backend.translating_errors():
            types = [self.sql.loaded_type(column) for column in columns]
            frame = self._from_rows(types, rows)
            frame.toDF(*(column.name for column in columns)).createTempView(name)
        return name

    def insert(self, table: str, width: int, rows: Iterable[Row]) -> None:
        with self.backend.translating_errors():
            types = [
                column.type for column in self.backend.catalog.describe(f"SELECT * FROM {table}")
            ]
            self._from_rows(types, rows).coalesce(1).write.insertInto(table)

    def _from_rows(self, types: Sequence[str], rows: Iterable[Row]) -> Any:
        # Through Arrow, the rows need no Python workers.
        pyarrow = require("pyarrow", extra="spark")
        names = [f"c{index}" for index in range(len(types))]
        cells = list(zip(*rows, strict=True)) or [() for _ in names]
        arrays = []
        for column in cells:
            # Arrow infers no type for NULLs alone, or for whole numbers beyond 64 bits.
            is_wide = any(isinstance(v, int) and abs(v) >= 2**63 for v in column)
            is_text = is_wide or all(v is None for v in column)
            texts = (None if v is None else str(v) for v in column)
            arrays.append(pyarrow.array(texts, "string") if is_text else pyarrow.array(column))
        frame = self.backend.driver.session.createDataFrame(pyarrow.table(arrays, names=names))
        return frame.selectExpr(*(f"CAST({n} AS {t})" for n, t in zip(names, types, strict=True)))


class SparkBackend(Backend):
    dialect = SPARK
    parts = (_Transactions, _Catalog, _Ddl, _Scratch)
    oldest = (4, 0)
    driver_name = "nbsql"
    driver_module = "pyspark"
    in_process = True

    def version(self) -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", self.driver.session.version)))

    def other_errors(self) -> tuple[type[Exception], ...]:
        # A job that fails in an executor comes through as Java's exception.
        return (require("py4j.protocol", extra="spark").Py4JError,)

    @classmethod
    def explain(cls, error: BaseException) -> str:
        text = str(error).strip()
        if re.search("RETRIES_EXCEEDED|StatusCode.UNAVAILABLE", text):
            return "The Spark Connect server does not answer. Check its address and that it runs."
        if "INVALID_CONNECT_URL" in text:  # the rest would quote the URL, with its token
            return "The URL cannot be read. Write it as sc://host:port/;name=value."
        if "Job aborted due to stage failure" in text:  # only its last cause says why
            causes = re.findall(r"^(?:Caused by|.*Lost task .*?\)): (?:[\w.$]+: )?(.+)", text, re.M)
            text = f"A Spark job failed: {causes[-1]}" if causes else text
        text = re.sub(r"^An error occurred while calling .*\n: [\w.$]+: ", "", text)
        return re.split(r"\n| SQLSTATE:", text)[0]

    def fill(self, table: TableName, names: Sequence[str], select: str) -> int:
        with Workspace(self) as workspace:  # an INSERT does not tell
            rows = workspace.save(select)
            super().fill(table, names, f"SELECT * FROM {rows}")
            return int(self.value(f"SELECT COUNT(*) FROM {rows}"))

    def frame(self, select: str) -> Any:
        return parse(self.driver.session, select)

    def stream(self, select: str) -> Iterator[Sequence[Row]]:
        frame = self.frame(select)
        yield from batched(as_tuples(frame, frame.toLocalIterator()), 10_000)

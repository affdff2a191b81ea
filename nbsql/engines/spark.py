"""Spark SQL, whose plain tables have no transactions and can only be appended to."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from nbsql.batching import batched
from nbsql.columns import Column, Family
from nbsql.engines.base import PROCESS_LOCK, Engine, Row, StoredColumn
from nbsql.engines.spark_dialect import as_tuples, made_active, parse, turned_off
from nbsql.errors import NbsqlError, require
from nbsql.names import TableName

if TYPE_CHECKING:
    from nbsql.running.catalog import Entry
    from nbsql.running.runner import Runner


class Spark(Engine):
    name = "spark"
    title = "Spark"
    parser = "spark"
    oldest = (4, 0)
    macro_files = ("spark",)
    driver = "nbsql"
    driver_module = "pyspark"
    in_process = True
    families = {
        Family.TEXT: r"string( collate \w+)?|(var)?char\(\d+\)",
        Family.INTEGER: r"tinyint|smallint|int|bigint",
        Family.NUMBER: r"float|double|decimal\(.*\)",
        Family.BOOLEAN: r"boolean",
        Family.DATE: r"date|time[\w()]*",
        Family.NULL: r"void",
    }
    zoned_types = "timestamp"
    fractions_vary = True
    joins_copy_rows = True
    raises_on_overflow = False
    tokenizes = True
    transactional_ddl = False
    savepoints = False
    updates_rows = False
    adds_columns_last = False
    max_columns = 10_000
    max_lookup_joins = 20  # each is a job, and a chain of 250 overflows the JVM's stack
    max_stage_terms = 250  # planning takes time with the square of the chained steps
    max_name_bytes = 128
    max_packed_groups = 60_000

    def _quote_identifier(self, name: str) -> str:
        return "`" + name.replace("`", "``") + "`"

    def _quote_text(self, text: str) -> str:
        # Spark would also substitute ${…} inside a literal.
        return "'" + re.sub(r"['\\$\0]", lambda found: f"\\u{ord(found[0]):04X}", text) + "'"

    def fence(self, select: str) -> str:
        # Spark makes one Java method of adjacent steps, and the JVM compiles none above 8,000
        # bytes. This hint ends the method. It merges no partitions, and moves no rows.
        return select.replace("SELECT", "SELECT /*+ COALESCE(1000000) */", 1)

    def version(self, runner: "Runner") -> tuple[int, ...]:
        return tuple(map(int, re.findall(r"\d+", runner.driver.session.version)))

    def lock(self, runner: "Runner", name: str) -> AbstractContextManager[object]:
        return PROCESS_LOCK

    def in_transaction(self, connection: Any) -> bool:
        return False

    def other_errors(self) -> tuple[type[Exception], ...]:
        # A job that fails in an executor comes through as Java's exception.
        return (require("py4j.protocol", extra="spark").Py4JError,)

    def explain(self, error: BaseException) -> str:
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

    def _frame(self, runner: "Runner", select: str) -> Any:
        return parse(runner.driver.session, select)

    def describe(self, runner: "Runner", select: str) -> list[Column]:
        with runner.translating_errors():
            types = self._frame(runner, f"SELECT * FROM (\n{select}\n) AS described").dtypes
        return [Column(name, type_name, self.family(type_name)) for name, type_name in types]

    def find(self, runner: "Runner", table: TableName) -> Iterable[Row]:
        catalog, name = runner.driver.session.catalog, self.quote(table)
        with runner.translating_errors():
            if not all(re.fullmatch(r"\w+", part) for part in table.parts):
                return []  # not a legal name, and asking would be an error
            if not catalog.tableExists(name):
                return []
            found = catalog.getTable(name)
        kind = "view" if found.isTemporary or found.tableType == "VIEW" else "table"
        text = found.description
        if kind == "view":
            facts = {row[0]: row[1] for row in runner.fetch(f"DESCRIBE TABLE EXTENDED {name}")}
            text = facts.get("View Text")
        schema = found.namespace[0] if found.namespace else None
        home = None if found.catalog == "spark_catalog" else found.catalog
        return [(home, schema, found.name, kind, found.isTemporary, text)]

    def table_names(self, runner: "Runner") -> list[str]:
        return [row[1] for row in runner.fetch("SHOW TABLES")]

    def primary_key(self, runner: "Runner", table: TableName) -> list[str]:
        return []

    def stored_columns(self, runner: "Runner", table: TableName) -> list[StoredColumn]:
        columns = self.describe_source(runner, self.quote(table))
        return [StoredColumn(column.name, None, is_automatic=False) for column in columns]

    def tables_tied_to(self, runner: "Runner", table: TableName) -> list[str]:
        return []

    def views_containing(self, runner: "Runner", text: str) -> Iterable[Row]:
        views = {
            TableName(name, None if is_temporary else schema)
            for (schema,) in runner.fetch("SHOW SCHEMAS")
            for _, name, is_temporary in runner.fetch(f"SHOW VIEWS IN {self.quote(schema)}")
            if not name.startswith("nbsql_")
        }
        found = (row for view in views for row in self.find(runner, view))
        return [(*row[:3], row[5]) for row in found if text in (row[5] or "").lower()]

    def replace_view(
        self, runner: "Runner", view: TableName, select: str, old: "Entry | None"
    ) -> list[str]:
        if old and old.kind == "view":
            return [self.sql.alter_view(view, select)]
        self.describe(runner, select)  # nothing would bring back a table that was in its way
        return super().replace_view(runner, view, select, old)

    def save(self, runner: "Runner", name: str, select: str) -> str:
        # Unlike CACHE TABLE, a checkpoint keeps a small result in few partitions.
        # It would also keep its plan's constraints, on which a union of checkpoints then fails.
        logging.getLogger("nbsql").debug("%s", select)
        constraints = "spark.sql.constraintPropagation.enabled"
        session = runner.driver.session
        with runner.translating_errors(), turned_off(session, constraints), made_active(session):
            self._frame(runner, select).localCheckpoint().createTempView(name)
        return name

    def adopt(self, runner: "Runner", name: str, frame: Any) -> str:
        if frame.sparkSession is not runner.driver.session:
            raise NbsqlError(
                "The DataFrame belongs to another SparkSession. Give that one to nbsql.connect()."
            )
        with runner.translating_errors():
            frame.createTempView(name)
        return name

    def load(
        self, runner: "Runner", name: str, columns: Sequence[Column], rows: Iterable[Row]
    ) -> str:
        with runner.translating_errors():
            types = [self.sql.loaded_type(column) for column in columns]
            frame = self._from_rows(runner, types, rows)
            frame.toDF(*(column.name for column in columns)).createTempView(name)
        return name

    def insert(self, runner: "Runner", table: str, width: int, rows: Iterable[Row]) -> None:
        with runner.translating_errors():
            types = [column.type for column in self.describe(runner, f"SELECT * FROM {table}")]
            self._from_rows(runner, types, rows).coalesce(1).write.insertInto(table)

    def _from_rows(self, runner: "Runner", types: Sequence[str], rows: Iterable[Row]) -> Any:
        # Through Arrow, the rows need no Python workers.
        pyarrow = require("pyarrow", extra="spark")
        names = [f"c{index}" for index in range(len(types))]
        cells = list(zip(*rows, strict=True)) or [() for _ in names]
        arrays = [
            pyarrow.array(column, None if any(v is not None for v in column) else pyarrow.string())
            for column in cells
        ]
        frame = runner.driver.session.createDataFrame(pyarrow.table(arrays, names=names))
        return frame.selectExpr(*(f"CAST({n} AS {t})" for n, t in zip(names, types, strict=True)))

    def stream(self, runner: "Runner", select: str) -> Iterator[Sequence[Row]]:
        frame = self._frame(runner, select)
        yield from batched(as_tuples(frame, frame.toLocalIterator()), 10_000)

    def tidy(self, runner: "Runner", schema: str | None) -> None:
        for _, name, temporary in runner.fetch(self.sql.scratch_tables(schema)):
            if not temporary:
                runner.execute(self.sql.drop("table", TableName(name, schema)))


SPARK = Spark()

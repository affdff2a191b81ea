"""Moves rows into scratch tables."""

from collections.abc import Iterable, Sequence
from typing import Any

from nbsql.backends.part import Part, Row
from nbsql.batching import batched
from nbsql.columns import Column
from nbsql.errors import NbsqlError


class Scratch(Part):
    def create(self, name: str, definition: str) -> str:
        """Make a table for this connection alone. Returns the name to select from."""
        self.backend.execute(f"CREATE TEMPORARY TABLE {name} {definition}")
        return name

    def drop(self, table: str) -> None:
        self.backend.execute(self.sql.drop_scratch(table))

    def lasts(self) -> bool:
        """Whether scratch tables that are made now are sure to outlast the transaction."""
        return True

    def as_literal(self, select: str) -> str | None:
        """A query's few rows as a FROM item that holds them, where scratch tables may not last."""
        return None

    def adopt(self, name: str, frame: Any) -> str:
        """Give a Spark DataFrame a scratch name."""
        raise NbsqlError(
            f"{self.dialect.title} cannot read a Spark DataFrame. "
            "Give its SparkSession to nbsql.connect()."
        )

    def reopenable(self, name: str, table: str) -> str:
        """The scratch table, or a copy under this name if one query cannot read it twice."""
        return table

    def save(self, name: str, select: str) -> str:
        """Run a query into a scratch table."""
        table = self.create(name, f"AS\n{select}")
        self.backend.run(self.sql.analyze(table))
        return table

    def load(self, name: str, columns: Sequence[Column], rows: Iterable[Row]) -> str:
        """Copy rows, whose columns have DuckDB's types, into a scratch table."""
        table = self.create(name, self.sql.loaded_columns(columns))
        self.insert(table, len(columns), rows)
        self.backend.run(self.sql.analyze(table))
        return table

    def insert(self, table: str, width: int, rows: Iterable[Row]) -> None:
        """Append rows from Python in bulk."""
        if self.backend.connection.dialect.paramstyle == "qmark":
            statement = f"INSERT INTO {table} VALUES ({', '.join(['?'] * width)})"
        else:
            statement = (
                f"INSERT INTO {table.replace('%', '%%')} VALUES ({', '.join(['%s'] * width)})"
            )
        for batch in batched(rows, 10_000):
            self.backend.execute(statement, [tuple(row) for row in batch])

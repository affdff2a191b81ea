"""A column of sentences, whose words are counted."""

from dataclasses import dataclass

from nbsql.columns import Column, Family
from nbsql.definition.features.base import Feature, Values
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.terms import Bag


@dataclass(frozen=True, kw_only=True)
class Text(Feature):
    kind = "text"

    model: str = "multinomial"

    @classmethod
    def check(cls, column: Column, dialect: Dialect) -> None:
        if not dialect.tokenizes:
            raise NbsqlError(
                f'{dialect.title} cannot split text into words, so "{column.name}" cannot be a '
                "text column. Text works on DuckDB, Spark, and PostgreSQL with ICU and UTF-8."
            )
        if column.family not in (Family.TEXT, Family.NULL):
            raise NbsqlError(
                f'Column "{column.name}" has the type {column.type}, so it cannot be text. '
                "Name it as categorical, or cast it to text in a query."
            )

    @property
    def parameters(self) -> str:
        return "levels" if self.model == "multinomial" else self.model

    def term(self, dialect: Dialect, values: Values) -> Bag:
        return Bag(dialect.sql.exact(values[self.column].sql), once=self.model == "bernoulli")

"""A column of sentences, whose words are counted."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.errors import NbsqlError
from nbsql.features.base import Feature, Values
from nbsql.terms import Bag

if TYPE_CHECKING:
    from nbsql.counting.training_rows import TrainingRows
    from nbsql.options import Options


@dataclass(frozen=True, kw_only=True)
class Text(Feature):
    kind = "text"

    model: str = "multinomial"

    @classmethod
    def check(cls, column: Column, engine: Engine) -> None:
        if not engine.tokenizes:
            raise NbsqlError(
                f'{engine.title} cannot split text into words, so "{column.name}" cannot be a text '
                "column. Text works on DuckDB, Spark, and PostgreSQL with ICU and UTF-8."
            )
        if column.family not in (Family.TEXT, Family.NULL):
            raise NbsqlError(
                f'Column "{column.name}" has the type {column.type}, so it cannot be text. '
                "Name it as categorical, or cast it to text in a query."
            )

    @classmethod
    def fit(cls, column: Column, options: "Options", rows: "TrainingRows") -> Self:
        feature = super().fit(column, options, rows)
        return replace(feature, family=Family.TEXT, model=options.text_model)

    @property
    def parameters(self) -> str:
        return "levels" if self.model == "multinomial" else self.model

    def term(self, engine: Engine, values: Values) -> Bag:
        return Bag(engine.sql.exact(values[self.column].sql), once=self.model == "bernoulli")

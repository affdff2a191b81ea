"""A column whose values are levels."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.features.base import Feature, Values
from nbsql.terms import Key, Lookup

if TYPE_CHECKING:
    from nbsql.counting.training_rows import TrainingRows
    from nbsql.options import Options


@dataclass(frozen=True, kw_only=True)
class Categorical(Feature):
    kind = "categorical"

    counts_missing: bool = False
    """Whether a missing value is the level MISSING."""
    single: bool = False
    """Whether training saw 4-byte floats."""

    @classmethod
    def fit(cls, column: Column, options: "Options", rows: "TrainingRows") -> Self:
        feature = super().fit(column, options, rows)
        return replace(feature, single=rows.runner.engine.is_single(column))

    def term(self, engine: Engine, values: Values) -> Lookup:
        value = values[self.column]
        if self.counts_missing:
            return Lookup((Key(engine.sql.level_or_missing(engine.level(value)), Family.TEXT),))
        integers = value.family is self.family is Family.INTEGER and engine.typed_columns
        key = engine.sql.groupable(value.sql, value.family)
        return Lookup((Key(key, value.family, matches_integers=integers),))

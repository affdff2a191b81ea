"""A column whose values are levels."""

from dataclasses import dataclass

from nbsql.columns import Family
from nbsql.engines import Engine
from nbsql.features.base import Feature, Values
from nbsql.terms import MISSING, Key, Lookup


@dataclass(frozen=True, kw_only=True)
class Categorical(Feature):
    kind = "categorical"

    counts_missing: bool = False
    """Whether a missing value is the level MISSING."""

    def term(self, engine: Engine, values: Values) -> Lookup:
        value = values[self.column]
        if self.counts_missing:
            return Lookup((Key(engine.sql.or_else(engine.level(value), MISSING), Family.TEXT),))
        integers = value.family is self.family is Family.INTEGER and engine.typed_columns
        key = engine.sql.groupable(value.sql, value.family)
        return Lookup((Key(key, value.family, matches_integers=integers),))

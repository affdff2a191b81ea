"""A column whose values are levels."""

from dataclasses import dataclass

from nbsql.columns import Family
from nbsql.definition.features.base import Feature, Values
from nbsql.dialects import Dialect
from nbsql.terms import Key, Lookup


@dataclass(frozen=True, kw_only=True)
class Categorical(Feature):
    kind = "categorical"

    counts_missing: bool = False
    """Whether a missing value is the level MISSING."""
    single: bool = False
    """Whether training saw 4-byte floats."""

    def term(self, dialect: Dialect, values: Values) -> Lookup:
        value = values[self.column]
        if self.counts_missing:
            return Lookup((Key(dialect.sql.level_or_missing(dialect.level(value)), Family.TEXT),))
        integers = value.family is self.family is Family.INTEGER and dialect.typed_columns
        key = dialect.sql.groupable(value.sql, value.family)
        return Lookup((Key(key, value.family, matches_integers=integers),))

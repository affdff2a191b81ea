"""What a feature makes of a column's value: a level, a number, a bin or words."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

from nbsql.columns import Column, Family
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.terms import MISSING, Bag, Key, Quadratic, Value


@dataclass(frozen=True)
class Transform:
    kind: ClassVar[str]

    @classmethod
    def check(cls, column: Column, dialect: Dialect) -> None:
        """Refuse a column that cannot be of this kind."""

    def needs(self, trained: Family) -> Family:
        """The family that a column must have, which had this one in training."""
        return trained

    def apply(self, dialect: Dialect, value: Value, trained: Family) -> Key | Quadratic | Bag:
        raise NotImplementedError


@dataclass(frozen=True)
class Level(Transform):
    kind = "categorical"

    counts_missing: bool = False
    """Whether a missing value is the level MISSING."""
    single: bool = False
    """Whether training saw 4-byte floats."""

    def apply(self, dialect: Dialect, value: Value, trained: Family) -> Key:
        if self.counts_missing:
            return Key(dialect.sql.level_or_missing(dialect.level(value)), Family.TEXT)
        integers = value.family is trained is Family.INTEGER and dialect.typed_columns
        key = dialect.sql.groupable(value.sql, value.family)
        return Key(key, value.family, matches_integers=integers)


@dataclass(frozen=True)
class Number(Transform):
    """It is taken to be normally distributed within each class."""

    kind = "numeric"

    @classmethod
    def check(cls, column: Column, dialect: Dialect) -> None:
        if not column.family.is_numeric and column.family not in (Family.BOOLEAN, Family.NULL):
            raise NbsqlError(
                f'Column "{column.name}" has the type {column.type}, so it cannot be {cls.kind}. '
                "Name it as categorical, or cast it to a number in a query."
            )

    def needs(self, trained: Family) -> Family:
        return Family.BOOLEAN if trained is Family.BOOLEAN else Family.NUMBER

    def apply(self, dialect: Dialect, value: Value, trained: Family) -> Key | Quadratic:
        return Quadratic(
            dialect.number(value), dialect.sql.unchecked_number(value.sql, value.family)
        )


@dataclass(frozen=True)
class Bins(Number):
    kind = "binned"

    edges: tuple[float, ...] = ()
    """Bin 0 ends at the first edge, which it includes. The last bin has no end."""
    counts_missing: bool = False
    """Whether a missing value is the bin -1."""

    def apply(self, dialect: Dialect, value: Value, trained: Family) -> Key:
        number = dialect.sql.bin(dialect.number(value), self.edges)
        number = dialect.sql.or_else(number, -1) if self.counts_missing else number
        return Key(number, Family.INTEGER, len(self.edges) + 1, matches_integers=True)

    @property
    def names(self) -> dict[str, str]:
        """Each level's range, for people."""
        ends = ["-inf", *(repr(edge).removesuffix(".0") for edge in self.edges), "inf"]
        names = {str(n): f"({low}, {high}]" for n, (low, high) in enumerate(pairwise(ends))}
        return names | ({"-1": MISSING} if self.counts_missing else {})


@dataclass(frozen=True)
class Words(Transform):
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

    def apply(self, dialect: Dialect, value: Value, trained: Family) -> Bag:
        return Bag(dialect.sql.exact(value.sql), once=self.model == "bernoulli")


KINDS: dict[str, type[Transform]] = {each.kind: each for each in (Level, Number, Bins, Words)}

"""What every kind of feature provides."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar, Self

from nbsql.columns import Column, Family
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.terms import Term, Value

Values = Mapping[str, Value]
"""The source's columns, by the names that they had in training."""


@dataclass(frozen=True, kw_only=True)
class Feature:
    kind: ClassVar[str]

    column: str
    family: Family
    """The family of the column's type in training."""
    alpha: float = 0.0
    alpha_by_size: bool = False
    """Whether smoothing adds to each class in proportion to its size."""
    coefficient: float = 1.0

    @classmethod
    def check(cls, column: Column, dialect: Dialect) -> None:
        """Refuse a column that cannot be of this kind."""

    def term(self, dialect: Dialect, values: Values) -> Term:
        raise NotImplementedError

    @property
    def parameters(self) -> str:
        """The template in sql/parameters/ that turns its counts into log-probabilities."""
        return "levels_by_size" if self.alpha_by_size else "levels"

    @property
    def name(self) -> str:
        return self.column

    @property
    def parts(self) -> tuple["Feature", ...]:
        """The features of one column each that it is made of."""
        return (self,)

    def widened(self, values: Values) -> Self:
        """With a family that covers these values too, which are about to be counted."""
        found = values[self.column].family
        wider = self.family is Family.NULL or (self.family, found) == (
            Family.INTEGER,
            Family.NUMBER,
        )
        return replace(self, family=found) if wider else self

    @property
    def needs(self) -> dict[str, Family]:
        """The columns that it reads, and the family that each must have."""
        return {self.column: self.family}

    def settings(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        given: dict[str, Any] = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in settings.items()
        }
        given["family"] = Family(settings["family"])
        return cls(**given)


@dataclass(frozen=True, kw_only=True)
class NumberFeature(Feature):
    @classmethod
    def check(cls, column: Column, dialect: Dialect) -> None:
        if not column.family.is_numeric and column.family not in (Family.BOOLEAN, Family.NULL):
            raise NbsqlError(
                f'Column "{column.name}" has the type {column.type}, so it cannot be {cls.kind}. '
                "Name it as categorical, or cast it to a number in a query."
            )

    @property
    def needs(self) -> dict[str, Family]:
        return {self.column: Family.BOOLEAN if self.family is Family.BOOLEAN else Family.NUMBER}

    def number(self, dialect: Dialect, values: Values) -> str:
        value = values[self.column]
        return str(dialect.sql.number(value.sql, value.family))

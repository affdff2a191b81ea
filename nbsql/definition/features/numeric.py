"""A number that is normally distributed within each class."""

from dataclasses import dataclass

from nbsql.definition.features.base import NumberFeature, Values
from nbsql.dialects import Dialect
from nbsql.terms import Quadratic


@dataclass(frozen=True, kw_only=True)
class Numeric(NumberFeature):
    kind = "numeric"

    @property
    def parameters(self) -> str:
        return "gaussians"

    def term(self, dialect: Dialect, values: Values) -> Quadratic:
        return Quadratic(self.number(dialect, values))

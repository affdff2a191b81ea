"""A number that is normally distributed within each class."""

from dataclasses import dataclass

from nbsql.engines import Engine
from nbsql.features.base import NumberFeature, Values
from nbsql.terms import Quadratic


@dataclass(frozen=True, kw_only=True)
class Numeric(NumberFeature):
    kind = "numeric"

    @property
    def parameters(self) -> str:
        return "gaussians"

    def term(self, engine: Engine, values: Values) -> Quadratic:
        return Quadratic(self.number(engine, values))

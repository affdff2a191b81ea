"""Two columns whose levels or bins are counted together. Only tuning makes these."""

from dataclasses import dataclass, replace
from typing import Any, Self

from nbsql.columns import Family
from nbsql.definition.features.base import Feature, Values
from nbsql.definition.features.binned import Binned
from nbsql.definition.features.categorical import Categorical
from nbsql.dialects import Dialect
from nbsql.terms import Lookup


@dataclass(frozen=True, kw_only=True)
class Pair(Feature):
    kind = "pair"

    sides: tuple[Categorical | Binned, ...]

    @property
    def name(self) -> str:
        return " & ".join(side.column for side in self.sides)

    @property
    def parts(self) -> tuple[Feature, ...]:
        return self.sides

    @property
    def needs(self) -> dict[str, Family]:
        return {column: family for side in self.sides for column, family in side.needs.items()}

    def term(self, dialect: Dialect, values: Values) -> Lookup:
        return Lookup(tuple(key for side in self.sides for key in side.term(dialect, values).keys))

    def widened(self, values: Values) -> Self:
        return replace(self, sides=tuple(side.widened(values) for side in self.sides))

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> Self:
        sides = [
            (Binned if "edges" in side else Categorical).from_settings(side)
            for side in settings["sides"]
        ]
        return super().from_settings(settings | {"sides": sides})

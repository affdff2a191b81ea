"""A feature has inputs, each a column and a transform, and adds one term to a score."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from nbsql.columns import Family
from nbsql.definition.transforms import KINDS, Number, Transform, Words
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.terms import Key, Lookup, Term, Value

Values = Mapping[str, Value]
"""The source's columns, by the names that they had in training."""

_SMOOTHING = ("alpha", "alpha_by_size", "coefficient")


@dataclass(frozen=True)
class Input:
    column: str
    family: Family
    """The family of the column's type in training."""
    transform: Transform

    def widened(self, values: Values) -> Self:
        """With a family that covers these values too, which are about to be counted."""
        found = values[self.column].family
        gains_fractions = self.family is Family.INTEGER and found is Family.NUMBER
        return (
            replace(self, family=found) if gains_fractions or self.family is Family.NULL else self
        )

    def settings(self) -> dict[str, Any]:
        return {"column": self.column, "family": self.family, **asdict(self.transform)}

    @classmethod
    def from_settings(cls, kind: str, settings: Mapping[str, Any]) -> Self:
        own = {
            name: tuple(value) if isinstance(value, list) else value
            for name, value in settings.items()
            if name not in ("column", "family", *_SMOOTHING)
        }
        try:
            return cls(settings["column"], Family(settings["family"]), KINDS[kind](**own))
        except (KeyError, TypeError) as error:
            raise NbsqlError(
                f'This release cannot read a "{kind}" feature. Upgrade nbsql.'
            ) from error


@dataclass(frozen=True)
class Feature:
    inputs: tuple[Input, ...]
    """One, or two whose levels or bins are counted together. Only tuning makes such pairs."""
    alpha: float = 0.0
    alpha_by_size: bool = False
    """Whether smoothing adds to each class in proportion to its size."""
    coefficient: float = 1.0

    @property
    def name(self) -> str:
        return " & ".join(each.column for each in self.inputs)

    @property
    def kind(self) -> str:
        return "pair" if self.inputs[1:] else self.inputs[0].transform.kind

    @property
    def needs(self) -> dict[str, Family]:
        """The columns that it reads, and the family that each must have."""
        return {each.column: each.transform.needs(each.family) for each in self.inputs}

    def term(self, dialect: Dialect, values: Values) -> Term:
        first, *_ = made = [
            each.transform.apply(dialect, values[each.column], each.family) for each in self.inputs
        ]
        keys = tuple(each for each in made if isinstance(each, Key))
        return Lookup(keys) if isinstance(first, Key) else first

    @property
    def parameters(self) -> str:
        """The template in sql/store/parameters/ that turns its counts into log-probabilities."""
        transform = self.inputs[0].transform
        if isinstance(transform, Words) and transform.model != "multinomial":
            return transform.model
        if self.kind == Number.kind:
            return "gaussians"
        return "levels_by_size" if self.alpha_by_size else "levels"

    def widened(self, values: Values) -> Self:
        return replace(self, inputs=tuple(each.widened(values) for each in self.inputs))

    def settings(self) -> dict[str, Any]:
        first, *_ = sides = [each.settings() for each in self.inputs]
        smoothing = {name: getattr(self, name) for name in _SMOOTHING}
        return ({"sides": sides} if sides[1:] else first) | smoothing

    @classmethod
    def from_settings(cls, kind: str, settings: Mapping[str, Any]) -> Self:
        inputs = [
            Input.from_settings("binned" if "edges" in side else "categorical", side)
            for side in settings.get("sides", ())
        ] or [Input.from_settings(kind, settings)]
        return cls(tuple(inputs), *(settings[name] for name in _SMOOTHING))

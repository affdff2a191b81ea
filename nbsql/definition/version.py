"""One version of a model, as Python knows it. Its counts and parameters stay in the database."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from nbsql.columns import Column, Family
from nbsql.definition.features import Feature
from nbsql.definition.history import History
from nbsql.definition.options import Options
from nbsql.definition.origin import Origin
from nbsql.definition.transforms import Level
from nbsql.dialects import Dialect
from nbsql.ids import digest


@dataclass(frozen=True)
class ClassCount:
    rows: int = 0
    weight: float = 0.0

    def __add__(self, other: "ClassCount") -> "ClassCount":
        return ClassCount(self.rows + other.rows, self.weight + other.weight)


class Curve(NamedTuple):
    """A class's log density for a number: a parabola in (x - origin) * per_scale."""

    shared: bool
    """Whether all classes have the same origin and scale."""
    origin: float
    per_scale: float
    curvature: float
    slope: float
    height: float
    low: float
    high: float
    """Values beyond these two count as these."""


@dataclass(frozen=True)
class Definition:
    """What a version is made from, apart from its tally."""

    model: str
    options: Options
    label: Column
    origin: Origin
    features: dict[int, Feature]
    biases: dict[str, float] = field(default_factory=dict)
    notes: tuple[str, ...] = field(default=(), compare=False)
    history: History = field(default_factory=History, compare=False)
    model_id: str = field(default="", compare=False)
    """Tells it from a dropped model of its name. Empty for one that began in format 0001."""

    @property
    def needs(self) -> dict[str, Family]:
        """The columns that scoring reads, and the family that each must have."""
        return {
            column: family
            for feature in self.features.values()
            for column, family in feature.needs.items()
        }

    @property
    def level_places(self) -> list[tuple[str, int, str]]:
        """Where categorical columns' levels are: (column, feature id, column of the counts)."""
        return [
            (part.column, feature_id, stored)
            for feature_id, feature in self.features.items()
            for part, stored in zip(feature.inputs, ("level", "second_level"), strict=False)
            if isinstance(part.transform, Level)
        ]

    def singles(self, dialect: Dialect) -> set[str]:
        """The columns whose levels or labels were 4-byte floats."""
        parts = (part for feature in self.features.values() for part in feature.inputs)
        levels = {
            part.column
            for part in parts
            if isinstance(part.transform, Level) and part.transform.single
        }
        return levels | ({self.label.name} if dialect.is_single(self.label) else set())

    @property
    def training_needs(self) -> dict[str, Family]:
        """The same for counting, which also reads the label and the weight."""
        weight = {self.options.weight: Family.NUMBER} if self.options.weight else {}
        return self.needs | {self.label.name: self.label.family} | weight


@dataclass(frozen=True)
class Version:
    id: str
    definition: Definition
    classes: dict[str, ClassCount]
    """By label text, in the order of class_id."""
    class_values: list[Any]
    """The labels in their own type."""
    levels: dict[int, int]
    """Feature id to its number of levels, for those that have any."""
    curves: dict[int, list[Curve]]
    """Feature id to each class's curve, for numbers that vary. Only the first class's, in a model
    too large for the pivoted plan."""
    stored_layout: str | None = None

    @property
    def labels(self) -> list[str]:
        return list(self.classes)

    @property
    def rows(self) -> int:
        return sum(count.rows for count in self.classes.values())

    @cached_property
    def layout(self) -> str:
        """Equal for two versions only if one query's text can score with either."""
        if self.stored_layout:
            return self.stored_layout
        definition = self.definition
        features = [
            (feature.kind, feature.settings() | {"alpha": 0, "coefficient": 0})
            for feature in definition.features.values()
        ]
        shared = {feature_id: each[0].shared for feature_id, each in self.curves.items()}
        shape = [self.labels, definition.label.type, features, [*self.levels], shared]
        return digest(json.dumps(shape, default=str))


@dataclass(frozen=True)
class LogEntry:
    """A row of nbsql_models: from here on, the model's name means this version."""

    sequence: int
    number: int
    trained_at: str
    version: Version
    previous_id: str | None

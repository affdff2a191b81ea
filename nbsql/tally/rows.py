"""The rows that training counts: those with a label and a weight above zero."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.batching import batched
from nbsql.columns import Family
from nbsql.definition.features import Values
from nbsql.definition.version import ClassCount
from nbsql.errors import NbsqlError, counted
from nbsql.terms import Value

SAMPLE_ROWS = 4096


Cell = tuple[str, str]
"""A group and a label. Rows without groups are all in the group ""."""


def cell_of(row: Any) -> Cell:
    return getattr(row, "group_name", ""), row.label


class NothingToCount(NbsqlError):
    """A source has no row that can be trained on."""


@dataclass(frozen=True)
class ColumnStart:
    """A column in the first rows. It guides the work, and nothing that is stored rests on it."""

    present: int
    distinct: int
    """An estimate."""
    low: float | None
    high: float | None
    """The range of a number, or of a text's length in bytes."""


@dataclass(frozen=True)
class Scan:
    """Rows as the templates in sql/tally/ take them."""

    source: str
    """A FROM item, which every statement calls r."""
    label: Value
    weight: str | None
    conditions: tuple[str, ...] = ()
    group: Value | None = None
    """What to count the rows by besides their label, such as their fold."""
    is_compressed: bool = False
    """Whether their texts are stored in dictionaries."""

    @property
    def keys(self) -> dict[str, Value]:
        """The columns that every count has."""
        return {"label": self.label} | ({"group_name": self.group} if self.group else {})


@dataclass(frozen=True, kw_only=True)
class TrainingRows(Scan):
    workspace: Workspace
    values: Values
    size: int = 0

    @property
    def backend(self) -> Backend:
        return self.workspace.backend

    def where(self, condition: str) -> "TrainingRows":
        return replace(self, conditions=(*self.conditions, condition))

    @property
    def label_text(self) -> str:
        return self.backend.dialect.level(self.label)

    def select(self, *expressions: str) -> str:
        return self.backend.dialect.render("tally/some_rows", rows=self, expressions=expressions)

    def copied(self, template: str = "sources/columns_of", **variables: object) -> "TrainingRows":
        """These rows in a scratch table. A template may add columns, or leave out rows."""
        weight = [Value(self.weight, Family.NUMBER)] if self.weight else []
        read = [self.label, *self.values.values(), *weight]
        columns = {f"column_{index}": value.sql for index, value in enumerate(read)}
        select = self.backend.dialect.render(
            template, columns=columns, source=self.source, rows=self, **variables
        )
        label, *rest = (Value(f"r.{n}", v.family) for n, v in zip(columns, read, strict=True))
        return TrainingRows(
            self.workspace.save(select),
            label,
            rest[-1].sql if weight else None,
            workspace=self.workspace,
            values=dict(zip(self.values, rest, strict=False)),
            size=self.size,
        )

    @cached_property
    def starts(self) -> dict[str, ColumnStart]:
        starts = {}
        for names in batched(self.values, 100):
            values = [self.values[name] for name in names]
            (row,) = self.backend.query(
                "tally/first_rows", rows=self, values=values, size=SAMPLE_ROWS
            )
            for name, figures in zip(names, batched(row, 4), strict=True):
                starts[name] = ColumnStart(*figures)
        return starts


@dataclass(frozen=True)
class Census:
    rows: TrainingRows
    """The rows, less those that cannot be trained on."""
    classes: dict[str, ClassCount]
    notes: list[str]


def take_census(rows: TrainingRows, *, title: str, target: str, weight: str | None) -> Census:
    """Count the classes, and leave out the rows that have no label or no weight."""
    dialect = rows.backend.dialect
    groups = rows.backend.query("tally/class_counts", rows=rows, limit=limits.CLASSES + 100)
    if not groups:
        raise NothingToCount(f"{title} has no rows, so there is nothing to count.")
    labelled = [group for group in groups if group.label and group.label.strip()]
    unlabelled = [group for group in groups if not (group.label and group.label.strip())]
    if len(labelled) > limits.CLASSES:
        raise too_many_classes(target, f"more than {limits.CLASSES:,} different values")
    if bad := _total(group.bad_weights for group in labelled):
        raise NbsqlError(
            f'The weight "{weight}" is negative or missing in {counted(bad, "row")}. '
            "Give those rows a weight of 0 or more, or leave them out with a query."
        )
    classes: dict[str, ClassCount] = defaultdict(ClassCount)
    for group in labelled:
        if group.row_count:
            classes[group.label] += ClassCount(int(group.row_count), float(group.weight))
    if not classes:
        cause = "a weight above 0" if labelled else f'a label in "{target}"'
        raise NothingToCount(f"{title} has no row with {cause}, so there is nothing to count.")

    notes = []
    if unlabelled:
        left_out = counted(_total(group.all_rows for group in unlabelled), "row")
        notes.append(f'Left out {left_out} with no label in "{target}".')
        blanks = [group.label for group in unlabelled if group.label is not None]
        rows = rows.where(dialect.sql.has_label(rows.label, blanks))
    if any(group.row_count < group.all_rows for group in labelled):
        rows = rows.where(f"{rows.weight} > 0")
    size = _total(count.rows for count in classes.values())
    return Census(replace(rows, size=size), dict(classes), notes)


def too_many_classes(target: str, finding: str) -> NbsqlError:
    return NbsqlError(
        f'The target "{target}" has {finding}, so it looks like an id or a measurement. '
        "Choose a column of classes, or group its values in a query."
    )


def weight_of(value: Value, backend: Backend, name: str) -> str:
    if not value.family.is_numeric and value.family is not Family.NULL:
        raise NbsqlError(f'The weight "{name}" must be a column of numbers.')
    return backend.dialect.number(value)


def _total(counts: Iterable[int]) -> int:
    return sum(map(int, counts))  # some drivers give a Decimal for a sum

"""Columns, and the families of SQL types that nbsql tells apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from nbsql.errors import NbsqlError, quoted, suggestion


class Family(StrEnum):
    TEXT = "text"
    INTEGER = "integer"
    """Whole numbers that fit in 64 signed bits."""
    NUMBER = "number"
    """Every other number: floating point, decimal and very wide integers."""
    BOOLEAN = "boolean"
    DATE = "date"
    """Dates, times and timestamps."""
    OTHER = "other"
    NULL = "null"
    """A column without a type, because it has no values."""

    @property
    def is_numeric(self) -> bool:
        return self in (Family.INTEGER, Family.NUMBER)


@dataclass(frozen=True)
class Column:
    name: str
    type: str
    """The engine's name for the type, as CAST takes it."""
    family: Family


def matching_name(name: str, names: Sequence[str]) -> str | None:
    """The one of `names` that is `name`, in any letter case if only one fits."""
    if name in names:
        return name
    fits = [candidate for candidate in names if candidate.casefold() == name.casefold()]
    return fits[0] if len(fits) == 1 else None


def no_such_column(name: str, names: Sequence[str], *, owner: str) -> NbsqlError:
    hint = suggestion(name, names, otherwise=f"Its columns are {quoted(names)}.")
    return NbsqlError(f'{owner} has no column "{name}". {hint}')

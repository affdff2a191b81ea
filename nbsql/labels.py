"""Labels are stored as text. This orders them, and matches a user's label to that text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation
from numbers import Real
from typing import TYPE_CHECKING

from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError, quoted

if TYPE_CHECKING:
    from nbsql.engines import Engine


def text_of(label: object) -> str:
    if isinstance(label, Real | Decimal) and not isinstance(label, bool) and label % 1 == 0:
        return str(int(label))  # type: ignore[arg-type]
    return str(label)


def in_order(labels: Iterable[str], family: Family) -> list[str]:
    """Numbers by value, and everything else by code point."""
    if not family.is_numeric:
        return sorted(labels)
    # SQLite lets text into a column of numbers.
    return sorted(labels, key=lambda text: ((n := _number(text)) is None, n or 0, text))


def find(given: object, labels: Sequence[str], family: Family) -> str | None:
    """The stored label that a user means, who may have typed it on a command line."""
    text = text_of(given)
    if text in labels:
        return text
    if family is Family.BOOLEAN or family.is_numeric:
        number = _number(text)
        return next(
            (each for each in labels if number is not None and _number(each) == number), None
        )
    return None


def index_of(given: object, labels: Sequence[str], family: Family, *, option: str) -> int:
    label = find(given, labels, family)
    if label is None:
        raise NbsqlError(
            f'{option} names "{given}", which is not a class. The classes are {quoted(labels)}.'
        )
    return labels.index(label)


def common_type(engine: "Engine", label: Column, other: Column) -> Column:
    """The target with a type that also holds the labels of another source's column."""
    if engine.label_column(other).type == label.type or other.family is Family.NULL:
        return label
    if label.family is other.family is Family.INTEGER:
        return replace(label, type=engine.sql.integer)
    if label.family.is_numeric:
        return replace(label, type=engine.sql.double, family=Family.NUMBER)
    return replace(label, type=engine.sql.text) if label.family is Family.TEXT else label


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal({"true": "1", "false": "0"}.get(text.lower(), text))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None

"""Labels are stored as text. This orders them, and matches a user's label to that text."""

import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from decimal import Decimal, InvalidOperation
from numbers import Real
from typing import TYPE_CHECKING

from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError, quoted

if TYPE_CHECKING:
    from nbsql.dialects import Dialect

_INTEGER_BITS = {"tinyint": 8, "smallint": 16, "int": 32, "integer": 32, "bigint": 64}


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
        if (number := _number(text)) is None:
            return None
        numbers = {found: each for each in labels if (found := _number(each)) is not None}
        # A driver gives the 4-byte float 0.1 as 0.10000000149011612.
        singles = {_single(found): each for found, each in numbers.items() if abs(found) < 1e37}
        return numbers.get(number) or singles.get(float(number))
    if family is Family.DATE:
        return next((each for each in labels if _time(each) == _time(text)), None)
    return None


def index_of(given: object, labels: Sequence[str], family: Family, *, option: str) -> int:
    label = find(given, labels, family)
    if label is None:
        raise NbsqlError(
            f'{option} names "{given}", which is not a class. The classes are {quoted(labels)}.'
        )
    return labels.index(label)


def all_fit(texts: Sequence[str], column: Column) -> bool:
    """Whether a column is sure to hold these labels unchanged."""
    name = column.type.lower()
    if sized := re.fullmatch(r"(?:n?varchar|character varying)\((\d+)\)", name):
        return all(len(text) <= int(sized[1]) for text in texts)
    if name in _INTEGER_BITS:
        limit = 2 ** (_INTEGER_BITS[name] - 1)
        return all(re.fullmatch(r"-?\d+", text) and -limit <= int(text) < limit for text in texts)
    return name in ("text", "longtext", "varchar", "character varying", "string")


def common_type(
    dialect: "Dialect", label: Column, other: Column, new: Sequence[str] | None = None
) -> Column:
    """The target with a type that also holds another column's labels, or just the `new` ones."""
    if dialect.label_column(other).type == label.type or other.family is Family.NULL:
        return label

    def all_new(pattern: str) -> bool:
        return new is not None and all(re.fullmatch(pattern, each) for each in new)

    if new is not None and all_fit(new, label):
        return label
    if label.family is Family.INTEGER and (
        other.family is Family.INTEGER or all_new(r"-?\d{1,18}")
    ):
        return replace(label, type=dialect.sql.integer)
    if label.family.is_numeric:
        return replace(label, type=dialect.sql.double, family=Family.NUMBER)
    if label.family is Family.BOOLEAN or (
        label.family is Family.DATE and all_new(r"\d{4}-\d\d-\d\d")
    ):
        return label
    if label.family is other.family is Family.DATE:
        return replace(label, type=other.type) if label.type.upper() == "DATE" else label
    return Column(label.name, dialect.sql.text, Family.TEXT)


def kind_of(dialect: "Dialect", label: Column) -> str:
    """What a target's type is called in a saved model, for any engine."""
    if label.family is not Family.DATE:
        return Family.TEXT if label.family in (Family.OTHER, Family.NULL) else label.family
    if dialect.is_zoned(label):
        return "instant"
    name = label.type.upper()
    return "date" if name == "DATE" else "timestamp" if re.match("DATE|TIMES", name) else "time"


def _single(number: Decimal) -> float:
    return float(struct.unpack("f", struct.pack("f", number))[0])


def _time(text: str) -> datetime | str:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return text


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal({"true": "1", "false": "0"}.get(text.lower(), text))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None

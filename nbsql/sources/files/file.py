"""A file with its reading options, and what reading it gives."""

import io
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Self

from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError, OptionError

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}

KnownLevels = Callable[[str], Sequence[str]]
"""Gives the levels that a model has for a column."""


@dataclass(frozen=True)
class File:
    """A file or a glob as a source. Options are needed only where the file does not tell."""

    path: str | os.PathLike[str]
    _: KW_ONLY
    sheet: str | None = None
    """The name of an xlsx file's worksheet."""
    encoding: str | None = None
    """Any of Python's text encodings. The default is UTF-8."""
    delimiter: str | None = None
    """One character, "tab" or "space"."""
    header: bool | None = None
    """Whether the table's first row holds names."""
    skip: int | None = None
    """The number of lines above the table."""
    decimal: str | None = None
    """The decimal mark: a point or a comma."""
    missing: Sequence[str] | None = None
    """The texts that mean a missing value, in place of the usual ones. A blank cell always does."""

    def __post_init__(self) -> None:
        if not isinstance(self.path, str | os.PathLike):
            raise OptionError(f"A file is named by its path, not by a {type(self.path).__name__}.")
        object.__setattr__(self, "path", os.fspath(self.path))
        if isinstance(self.delimiter, str):
            named = _DELIMITER_NAMES.get(self.delimiter.lower(), self.delimiter)
            object.__setattr__(self, "delimiter", named)
        if self.missing is not None:
            several = isinstance(self.missing, Iterable) and not isinstance(self.missing, str)
            markers = self.missing if several else [self.missing]
            object.__setattr__(self, "missing", tuple(str(each).strip() for each in markers))
        for option, is_valid, expected in (
            ("sheet", isinstance(self.sheet, str), "a worksheet's name"),
            ("encoding", _is_encoding(self.encoding), "a text encoding such as cp1252 or utf-16"),
            ("delimiter", _is_delimiter(self.delimiter), 'one character, "tab" or "space"'),
            ("header", isinstance(self.header, bool), "True or False"),
            ("skip", type(self.skip) is int and self.skip >= 0, "a number of lines, 0 or more"),
            ("decimal", self.decimal in (".", ","), '"." or ","'),
        ):
            if (given := getattr(self, option)) is not None and not is_valid:
                raise OptionError(f"{option} must be {expected}, not {given!r}.")


def _is_encoding(name: str | None) -> bool:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding=name)
    except (LookupError, TypeError, ValueError):
        return False
    return True


def _is_delimiter(text: object) -> bool:
    return isinstance(text, str) and len(text) == 1 and text not in '"\r\n\0'


@dataclass(frozen=True)
class FileColumn:
    name: str
    value: str
    """The cleaned value, for the model. An expression over the source, which is called r."""
    kept: str
    """What a typed result shows."""
    verbatim: str
    """What a CSV result shows."""
    fault: Callable[[], NbsqlError] | None = None
    """Why it cannot be a feature as it is. Finding the line takes time, so that waits."""

    @classmethod
    def as_stored(cls, name: str, column: str) -> Self:
        return cls(name, f"r.{column}", f"r.{column}", f"r.{column}")


@dataclass(frozen=True)
class FileRows:
    source: str
    """A FROM item that any DuckDB can read."""
    columns: tuple[FileColumn, ...]
    notes: tuple[str, ...] = ()
    position: str = DUCKDB.sql.row_number
    """An expression that grows from each row to the next."""
    is_columnar: bool = False
    """Whether scanning it again is cheaper than a copy."""
    durable: bool = True
    """Whether another process could read `source`."""
    copies: object = field(default=None, repr=False, compare=False)
    """Keeps a converted copy on disk."""
    for_view: "Callable[[], FileRows] | None" = None
    """The same rows, read so that what the file holds later is right or else an error."""
    has_changed: Callable[[], bool] = lambda: False

"""A file's cells as text, and the scan that validates them and sees how they are spelled."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import duckdb

from nbsql.dialects.duckdb import DUCKDB
from nbsql.sources.files import spellings
from nbsql.sources.files.file import File
from nbsql.sources.files.paths import FoundFile

_SAMPLE_CELLS = 20_000
_FREE_TEXT_VALUES = 40
_FILLER = "filler"
_WORTH_KEEPING_SECONDS = 0.1  # longer than a tick of the clock that stamps files


@dataclass(frozen=True)
class Cells:
    source: str
    """A FROM item whose columns are called c0, c1 and so on."""
    names: Mapping[str, str]
    """The user's name for each of them."""
    place_of: Callable[[str, str], str]
    """Given a name and a value, the start of a sentence that says where that is."""
    notes: tuple[str, ...] = ()
    header: Sequence[str] = ()
    delimiter: str | None = None
    stores_numbers: bool = False
    """Whether the format has numbers of its own, which come with a decimal point."""
    typed: frozenset[str] | None = None
    """For a format that has types, the columns that are not text."""
    by_name: Callable[[duckdb.DuckDBPyConnection], str] | None = None
    """Gives `source` in a form that finds the columns by name, and fails where one is missing."""


class Seen(NamedTuple):
    """The cells of one column that have one spelling."""

    cells: int
    distinct: int
    example: str
    is_padded: bool


Spelled = dict[str, Seen]


@dataclass(frozen=True)
class Survey:
    columns: dict[str, Spelled] = field(default_factory=dict)
    """The counts are those of the whole file only where a column mixes numbers and other text."""
    filler_rows: int = 0
    """Rows that are empty or repeat the header."""


_latest: dict[object, Survey] = {}


def render(template: str, cells: Cells, file: File, **variables: Any) -> str:
    patterns = dict(spellings.PATTERNS)
    if cells.stores_numbers and not file.decimal:
        del patterns["point_or_thousands"]
    return DUCKDB.render(
        f"sources/files/{template}",
        cells=cells,
        markers=spellings.MARKERS if file.missing is None else file.missing,
        no_number=sorted(spellings.NO_NUMBER) if file.missing is None else [""],
        patterns=patterns,
        totals=spellings.TOTALS,
        **variables,
    )


def survey(cells: Cells, file: File, connection: duckdb.DuckDBPyConnection) -> Survey:
    """Reads every cell, so a fault anywhere in the file raises here."""

    def scan(
        columns: Sequence[str], usual: Mapping[str, str], limit: int | None = None
    ) -> dict[str, Spelled]:
        found: dict[str, Spelled] = defaultdict(dict)
        query = render("survey", cells, file, columns=columns, usual=usual, limit=limit)
        for column, spelling, *seen in connection.sql(query).fetchall():
            found[column][spelling] = Seen(*seen)
        return found

    texts = [column for column in cells.names if column not in (cells.typed or ())]
    if not texts:
        return Survey()
    limit = max(_SAMPLE_CELLS // len(texts), 200)
    found = scan(texts, {}, limit)
    if _total(found[texts[0]]) + _total(found[_FILLER]) == limit:
        # Most cells are spelled like those in the first rows, which is far cheaper to confirm.
        usual = {column: _commonest(found[column]) for column in texts}
        found[_FILLER] = {}
        for column, spelled in scan(texts, usual).items():
            for spelling, seen in spelled.items():
                early = found[column].get(spelling, seen)
                found[column][spelling] = max(early, seen)._replace(
                    is_padded=early.is_padded or seen.is_padded
                )
        if mixed := [c for c in texts if usual[c] != "free" and _mixes_numbers_and_text(found[c])]:
            found |= scan(mixed, {})
    return Survey({column: found[column] for column in texts}, _total(found[_FILLER]))


def remembered_survey(
    cells: Cells, file: File, parts: Sequence[FoundFile], connection: duckdb.DuckDBPyConnection
) -> Survey:
    """A large file is often read several times in a row, and is checked once until it changes."""
    stamps = tuple(part.stamp for part in parts)
    key = (cells.source, tuple(cells.header), file, stamps)
    if found := _latest.get(key):
        return found
    start = time.monotonic()
    found = survey(cells, file, connection)
    if all(stamps) and time.monotonic() - start > _WORTH_KEEPING_SECONDS:
        _latest.clear()
        _latest[key] = found
    return found


def _total(spelled: Spelled) -> int:
    return sum(seen.cells for seen in spelled.values())


def _commonest(spelled: Spelled) -> str:
    present = [spelling for spelling in spelled if spelling not in spellings.BLANK]
    usual = max(present, key=lambda spelling: spelled[spelling].cells, default="blank")
    # Sentences and codes stay text, whatever comes later.
    is_free = usual in ("word", "mixed") and spelled[usual].distinct > _FREE_TEXT_VALUES
    return "free" if is_free else usual


def _mixes_numbers_and_text(spelled: Spelled) -> bool:
    others = set(spelled) - spellings.NUMBERS - spellings.BLANK - {"no_number"}
    return bool(others and spellings.NUMBERS & set(spelled))

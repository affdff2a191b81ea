"""Finds the table in a file's first rows: where it starts, and what its columns are called."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from statistics import multimode
from typing import NamedTuple

from nbsql.errors import NbsqlError, counted, quoted
from nbsql.sources.files.file import File
from nbsql.sources.files.spellings import NO_NUMBER

HEAD_ROWS = 100
_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


class Record(NamedTuple):
    line: int
    """Where it starts, from 1."""
    cells: list[str]

    @property
    def is_empty(self) -> bool:
        return not any(cell.strip() for cell in self.cells)


@dataclass(frozen=True)
class Layout:
    names: tuple[str, ...]
    header: tuple[str, ...]
    """The names as the file has them, if it does."""
    first_line: int
    """Records from this line on are data."""
    notes: tuple[str, ...] = field(compare=False)


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    return max(multimode(map(len, rows)), default=0)


def find_layout(head: Sequence[Record], file: File, name: str, wanted: Collection[str]) -> Layout:
    """`wanted` are names that the header is likely to hold."""
    records = [record for record in head if not record.is_empty]
    if not records:
        below = f" below line {file.skip}" if file.skip else ""
        raise NbsqlError(f'File "{name}" is empty{below}. Check that it was saved whole.')
    rows = [[cell.strip() for cell in record.cells] for record in records]
    start, has_header = _find_start(rows, {each.casefold() for each in wanted})
    if file.skip is not None and start:
        start, has_header = 0, not _is_data(rows[0], _number_columns(rows))
    line, first = records[start].line, rows[start]

    notes = []
    if start:
        notes.append(
            f'Skipped {counted(line - 1, "line")} above the table in "{name}". '
            "If it starts elsewhere, give --skip (skip=)."
        )
    if file.header is not None:
        has_header = file.header
    elif not has_header:
        notes.append(
            f'Line {line} of "{name}" looks like data, so the columns are called column1, '
            "column2 and so on. If it holds their names, give --header (header=True)."
        )
    elif any(map(_NUMBER.fullmatch, first)):
        notes.append(
            f'Took line {line} of "{name}" for names, though some are numbers. '
            "If it is data, give --no-header (header=False)."
        )
    names = _distinct_names(first if has_header else [""] * len(first))
    if renamed := [new for old, new in zip(first, names, strict=True) if old and old != new]:
        notes += [f"Columns that repeat a name are called {quoted(renamed)}."] * has_header
    return Layout(names, tuple(first) if has_header else (), line + has_header, tuple(notes))


def _find_start(rows: list[list[str]], wanted: set[str]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that is a header."""
    top, width, numbers = rows[:_TITLE_ROWS], usual_width(rows), _number_columns(rows)
    # A header's first cell is often blank, and a title has no other.
    filled = [sum(map(bool, row[1:width])) for row in top]
    full = [index for index, count in enumerate(filled) if 2 * count >= max(filled)]
    first_data = next((index for index in full if _is_data(top[index], numbers)), len(top))

    named = [len(wanted.intersection(cell.casefold() for cell in row)) for row in top]
    if 2 * max(named[: first_data + 1]) > len(wanted):
        return max(range(len(top))[: first_data + 1], key=lambda i: (named[i], filled[i])), True
    above = [index for index in full if index < first_data]
    if not above:
        # Rows with many gaps are data too, where they are as wide as the table and hold a number.
        sparse = (i for i, row in enumerate(top) if len(row) == width and _is_data(row, numbers))
        start = next(sparse)
        return (start - 1, True) if start and filled[start - 1] else (start, False)
    if first_data < len(top):
        return max(above, key=lambda index: filled[index]), True
    # With words alone to go by, the first row that is as wide as the table starts it.
    start = next((index for index in above if len(top[index]) >= width - 1), above[0])
    trained_without_header = wanted and all(re.fullmatch(r"column\d+", each) for each in wanted)
    return start, not (trained_without_header or _recurs(rows[start], rows[start + 1 :]))


def _number_columns(rows: list[list[str]]) -> set[int]:
    """The columns that mostly hold numbers in the later rows."""
    later, columns = rows[len(rows) // 2 :][:20], set()
    for index in range(usual_width(rows)):
        cells = [row[index] for row in later if index < len(row) and _is_present(row[index])]
        if 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) > len(cells):
            columns.add(index)
    return columns


def _is_present(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER


def _is_data(row: list[str], number_columns: set[int]) -> bool:
    cells = [cell for i, cell in enumerate(row) if i in number_columns and _is_present(cell)]
    if not cells or not all(map(_NUMBER.fullmatch, cells)):
        return False
    # Numbered columns and years are names: 0, 1, 2 or 2019, 2020, 2021.
    first = int(cells[0]) if re.fullmatch(r"0|(19|20)\d\d", cells[0]) else None
    return first is None or len(cells) < 3 or cells != [str(first + i) for i in range(len(cells))]


def _recurs(first: list[str], rest: list[list[str]]) -> bool:
    """Whether a row of words is data, because they come again further down."""
    again = {
        i for row in rest if row != first for i, c in enumerate(row) if first[i : i + 1] == [c]
    }
    again = {index for index in again if first[index]}
    has_sentence = any(len(cell.split()) > 3 for cell in first)
    return 2 * len(again) + has_sentence > len(first) and len(again) + has_sentence > 1


def _distinct_names(header: list[str]) -> tuple[str, ...]:
    names: dict[str, str] = {}  # DuckDB takes names that differ only in case for the same
    for position, cell in enumerate(header, 1):
        name = base = cell or f"column{position}"
        repeat = 1
        while name.lower() in names:
            repeat += 1
            name = f"{base}_{repeat}"
        names[name.lower()] = name
    return tuple(names.values())

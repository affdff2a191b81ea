"""Reads CSV and its relatives: in place if DuckDB can, and else through a tidied copy."""

import csv
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import duckdb

from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError
from nbsql.sources.files.cells import Cells, Survey, remembered_survey, survey
from nbsql.sources.files.file import File
from nbsql.sources.files.layout import HEAD_ROWS, Record, find_layout, usual_width
from nbsql.sources.files.paths import Copies, FoundFile
from nbsql.sources.files.tables import LineError, Table, cells_of, copied

_DELIMITERS = "\t;|,"  # a tie goes to the one that is least likely inside a cell
_HEAD_CHARACTERS = 2**18
_LONGEST_CELL = 2**24
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')
_CODE_FENCE = re.compile(r"```\w*\s*")
_DOUBLED, _BACKSLASH, _NO_QUOTES = '"', "\\", ""
"""How a quote is escaped inside a quoted cell."""


@dataclass(frozen=True)
class _Text:
    part: FoundFile
    delimiter: str
    skip: int
    escape: str = _DOUBLED

    def parse(self, lines: Iterable[str], *, strict: bool = False) -> Iterator[Record]:
        reader = csv.reader(
            islice(lines, self.skip, None),
            delimiter=self.delimiter,
            quoting=csv.QUOTE_MINIMAL if self.escape else csv.QUOTE_NONE,
            escapechar=_BACKSLASH if self.escape == _BACKSLASH else None,
            skipinitialspace=True,
            strict=strict,
        )
        line = self.skip + 1
        try:
            for cells in reader:
                is_fence = len(cells) == 1 and _CODE_FENCE.fullmatch(cells[0])
                yield Record(line, [] if is_fence else cells)
                line = self.skip + reader.line_num + 1
        except csv.Error as error:
            raise LineError(
                f'Line {line} of "{self.part.name}" opens a quote that does not close at the end '
                'of its cell. Close it, and write a quote inside a quoted cell as "".',
                line,
            ) from error

    def records(self) -> Iterator[Record]:
        with self.part.text() as stream:
            yield from self.parse(stream, strict=True)

    def head(self, lines: Sequence[str]) -> list[Record]:
        return list(islice(self.parse(lines), HEAD_ROWS))


def read_delimited(
    parts: Sequence[FoundFile],
    paths: Sequence[str],
    file: File,
    wanted: Collection[str],
    copies: Copies,
    connection: duckdb.DuckDBPyConnection,
) -> tuple[Cells, Survey]:
    """`paths` are the patterns by which DuckDB finds the parts."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    starts = [_start_of(part, file) for part in parts]
    first, first_lines = starts[0]
    is_alike = len({(text.delimiter, text.part.is_gzip) for text, _ in starts}) == 1

    def tables(escape: str) -> list[Table]:
        texts = [(replace(text, escape=escape), lines) for text, lines in starts]
        return [
            Table(t.part.name, find_layout(t.head(lines), file, t.part.name, wanted), t.records)
            for t, lines in texts
        ]

    def in_place(found: list[Table], escape: str) -> tuple[Cells, Survey] | None:
        if not is_alike or len({table.layout for table in found}) > 1:
            return None
        head = replace(first, escape=escape).head(first_lines)
        data = [record for record in head if record.line >= found[0].layout.first_line]
        skip = first.skip + len(head) - len(data)
        dialect = {"escape": escape, "is_gzip": first.part.is_gzip, "is_copy": False}
        cells = cells_of(found, paths, delimiter=first.delimiter, skip=skip, **dialect)
        if cells.header:
            named = DUCKDB.render(
                "sources/files/csv",
                paths=paths,
                columns=None,
                delimiter=first.delimiter,
                skip=skip - 1,
                **dialect,
            )
            cells = replace(cells, by_name=partial(_by_name, cells, named, data, first.part.name))
        # DuckDB cannot say on which line a fault is, nor read past mixed line ends.
        with suppress(duckdb.InvalidInputException):
            if _starts_alike(cells, data, connection):
                return cells, remembered_survey(cells, file, parts, connection)
        return None

    def by_copy(found: list[Table]) -> tuple[Cells, Survey]:
        cells = copied(found, copies, first.delimiter)
        return cells, survey(cells, file, connection)

    found = tables(_DOUBLED)
    try:
        return in_place(found, _DOUBLED) or by_copy(found)
    except LineError as fault:
        if first.delimiter != "\t":
            # Not by copy, as Python would also drop the backslashes of a path.
            if escaped := in_place(tables(_BACKSLASH), _BACKSLASH):
                return escaped
            raise
        # Tab-separated files often take quotes for plain text, but then not around names.
        found = tables(_NO_QUOTES)
        if any(name.startswith('"') for name in found[0].layout.header):
            raise
        try:
            cells, surveyed = in_place(found, _NO_QUOTES) or by_copy(found)
        except LineError as other:
            raise max(fault, other, key=lambda each: each.line) from None
        note = f"Took quotes for plain text, because one on line {fault.line} does not close."
        return replace(cells, notes=(*cells.notes, note)), surveyed


def _start_of(part: FoundFile, file: File) -> tuple[_Text, list[str]]:
    """How a file parts its cells, and its first lines."""
    skip = file.skip or 0
    with part.text() as stream:
        lines = [*islice(stream, skip + HEAD_ROWS // 2), *stream.readlines(_HEAD_CHARACTERS)]
    if lines and "\0" in lines[0]:
        raise part.wrong_encoding(file.encoding)
    if lines and (hint := _EXCEL_HINT.fullmatch(lines[0])):
        return _Text(part, file.delimiter or hint[1], max(skip, 1)), lines

    def fit(text: _Text) -> tuple[bool, bool, int]:
        rows = [record.cells for record in text.head(lines) if not record.is_empty]
        width = usual_width(rows)
        regular = sum(len(row) == width for row in rows)
        return width > 1, bool(rows) and len(rows[0]) == width, regular if width > 1 else 0

    texts = [_Text(part, delimiter, skip) for delimiter in file.delimiter or _DELIMITERS]
    fits = {text: fit(text) for text in texts}
    best = max(texts, key=fits.__getitem__)
    if not fits[best][0]:  # one column, or else a table whose rows fall short of its header
        top = "".join(lines[skip : skip + 1])
        best = next((text for text in texts if text.delimiter in top), texts[-1])
    return best, lines


def _by_name(
    cells: Cells, named: str, data: list[Record], file: str, connection: duckdb.DuckDBPyConnection
) -> str:
    with suppress(duckdb.InvalidInputException, ValueError):
        names = connection.sql(
            DUCKDB.render("sources/files/first_rows", source=named, limit=0)
        ).columns
        columns = dict(zip(cells.names, map(DUCKDB.quote, names), strict=True))
        source = f"({DUCKDB.render('sources/columns_of', columns=columns, source=named)})"
        if _starts_alike(replace(cells, source=source), data, connection):
            return source
    raise NbsqlError(
        f'A view could not find the columns of "{file}" by name. Write a table instead, with '
        "--table (to_table)."
    )


def _starts_alike(cells: Cells, data: list[Record], connection: duckdb.DuckDBPyConnection) -> bool:
    """Whether DuckDB sees the first rows as we did. Odd quotes could make it skip too many."""
    width = len(cells.names)
    ours = [[cell.strip() for cell in r.cells[:width]] for r in data[:-1] or data if not r.is_empty]
    query = DUCKDB.render("sources/files/first_rows", source=cells.source, limit=len(data) + 1)
    theirs = [[(cell or "").strip() for cell in row] for row in connection.sql(query).fetchall()]
    return [row for row in theirs if any(row)][: len(ours)] == ours

"""Reads an xlsx worksheet as rows of text."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

from nbsql.errors import NbsqlError, quoted, require, suggestion
from nbsql.sources.files.file import File
from nbsql.sources.files.layout import HEAD_ROWS, Record, find_layout
from nbsql.sources.files.paths import FoundFile
from nbsql.sources.files.tables import Table

_ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_")


def sheet_table(part: FoundFile, file: File, wanted: Collection[str]) -> Table:
    with _opened(part) as workbook:
        sheets = {sheet.title: sheet for sheet in workbook.worksheets}
        if file.sheet is None:
            titles = [title for title, sheet in sheets.items() if sheet.sheet_state == "visible"]
        elif not (titles := [title for title in sheets if title.lower() == file.sheet.lower()]):
            hint = suggestion(file.sheet, sheets, otherwise=f"Its sheets are {quoted(sheets)}.")
            raise NbsqlError(f'File "{part.name}" has no sheet "{file.sheet}". {hint}')
        heads = {t: list(islice(_records(sheets[t], file), HEAD_ROWS)) for t in titles or sheets}
    title = max(heads, key=lambda each: _promise(heads[each], wanted))

    def records() -> Iterator[Record]:
        with _opened(part) as workbook:
            yield from _records(workbook[title], file)

    width = max((len(cells) for _, cells in heads[title]), default=0)
    head = [Record(line, cells + [""] * (width - len(cells))) for line, cells in heads[title]]
    layout = find_layout(head, file, part.name, wanted)
    if others := [other for other in heads if other != title and heads[other]]:
        note = f'Read the sheet "{title}". To read {quoted(others)} instead, give --sheet (sheet=).'
        layout = replace(layout, notes=(note, *layout.notes))
    return Table(part.name, layout, records, is_sheet=True)


def _promise(head: list[Record], wanted: Collection[str]) -> tuple[bool, bool, bool]:
    """Ranks a table above a sheet of notes."""
    rows = [cells for _, cells in head if sum(map(bool, cells)) > 1]
    has_names = bool(wanted) and any(set(wanted) <= set(cells) for _, cells in head)
    return len(rows) > 1, has_names or len(rows) > 10, bool(head)


@contextmanager
def _opened(part: FoundFile) -> Iterator[Any]:
    openpyxl = require("openpyxl", extra="xlsx")
    try:
        with part.path.open("rb") as stream:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # they are about styles and such
                workbook = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            with closing(workbook):
                yield workbook
    except (zipfile.BadZipFile, KeyError, SyntaxError, ValueError) as error:
        raise NbsqlError(
            f'File "{part.name}" is a zip archive or a damaged workbook. '
            "Unpack it, or save it again as xlsx or CSV."
        ) from error


def _records(sheet: Any, file: File) -> Iterator[Record]:
    sheet.reset_dimensions()  # some programs state too small a size, which would hide rows
    for line, row in islice(enumerate(sheet.iter_rows(), 1), file.skip, None):
        cells = [_as_text(cell, file.decimal or ".") for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield Record(line, cells)


def _as_text(cell: Any, decimal: str) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).lower()
        case int(value) if set(cell.number_format) == {"0"}:  # a postcode shown as 01234
            return str(value).zfill(len(cell.number_format))
        case float(value):
            return repr(value).removesuffix(".0").replace(".", decimal)
        case datetime.datetime() as value if value.time() == datetime.time():
            return str(value.date())
        case value:
            return _ESCAPED_CHARACTER.sub(lambda found: chr(int(found[1], 16)), str(value))

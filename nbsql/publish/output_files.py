"""Writes a result into a file, whole or not at all."""

import datetime
import errno
import io
import math
import os
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from glob import glob
from pathlib import Path

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.backends.workspace import Workspace
from nbsql.definition.origin import Origin
from nbsql.dialects.duckdb import DUCKDB
from nbsql.dialects.sqltext import SqlText
from nbsql.errors import NbsqlError, OptionError, counted, quoted, require
from nbsql.ids import new_id

_COPY_OPTIONS = {
    ".csv": "FORMAT csv, HEADER",
    ".tsv": "FORMAT csv, HEADER, DELIMITER '\t'",
    ".csv.gz": "FORMAT csv, HEADER, COMPRESSION gzip",
    ".parquet": "FORMAT parquet",
    ".json": "FORMAT json, ARRAY",
    ".jsonl": "FORMAT json",
}
_FORMATS = (*_COPY_OPTIONS, ".xlsx")
# It begins with =, or with + - @ and holds one of ( | ! and more than a phone number does.
_FORMULA = r"(?s)^(=|@.*[(|!]|[-+].*([|!]|\(.*[^-+()0-9. ]|[^-+()0-9. ].*\())"
_SHEET_ROWS = 1_048_575
_CELL_CHARACTERS = 32_767
_CELL_DIGITS = 15
# Excel spells these as _x000D_, so an underscore that begins such a spelling is one of them.
_UNSAFE_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def format_of(path: Path) -> str:
    for suffix in _FORMATS:
        if path.name.lower().endswith(suffix):
            return suffix
    raise OptionError(f'Cannot tell the format of "{path}". End its name in {quoted(_FORMATS)}.')


def is_text(file_format: str) -> bool:
    return "csv" in _COPY_OPTIONS.get(file_format, "")


def files_read(backend: Backend, origin: Origin, reads: Sequence[Entry] = ()) -> set[str]:
    """The paths and globs that a source may read."""
    queries = [entry.text for entry in reads if entry.kind == "view"]
    queries += [origin.text] * (origin.kind == "query")
    in_queries = (w for query in queries for w in SqlText(query, backend.dialect.parser).words)
    return {origin.text} if origin.kind == "file" else {word for word in in_queries if "." in word}


@contextmanager
def replacing(path: Path, read: Collection[str], *, replace: bool) -> Iterator[Path]:
    """Gives a path to write to. That file takes the place of `path` if all goes well."""
    path = path.expanduser().resolve()
    # In a temporary folder, Windows would give it rights for its owner alone.
    draft = path.with_name(f".nbsql-{new_id()}")
    try:
        if path.exists():
            _check_replaceable(path, read, replace)
        draft.touch(0o600 if path.exists() else 0o666)
        try:
            yield draft
            if path.exists():
                draft.chmod(path.stat().st_mode)
            os.utime(draft, ns=(draft.stat().st_atime_ns, _signed_time(draft)))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        fix = f"{error.strerror}. Choose another place."
        if error.errno == errno.ENOSPC:
            fix = "the disk is full. Free some space, or choose another place."
        raise NbsqlError(f'Cannot write "{path}": {fix}') from error


def _check_replaceable(path: Path, read: Collection[str], replace: bool) -> None:
    patterns = [os.path.expanduser(each) for each in read if "\0" not in each]  # noqa: PTH111
    files = [file for each in patterns for file in (each, *glob(each, recursive=True))]  # noqa: PTH207
    if any(os.path.isfile(file) and path.samefile(file) for file in files):  # noqa: PTH113
        raise NbsqlError(f'"{path}" is what this result is read from. Choose another name.')
    if not replace and path.stat().st_mtime_ns != _signed_time(path):
        raise NbsqlError(
            f'"{path}" exists, and nbsql did not write it or it has changed since. '
            "Choose another name, or overwrite it with --replace (replace=True)."
        )


def _signed_time(path: Path) -> int:
    """The file's time, with a checksum for the fraction of a second.

    That marks a file as ours without touching its content or the database, and any edit clears it.
    """
    status = path.stat()
    seconds = status.st_mtime_ns // 10**9
    checksum = zlib.crc32(f"{seconds} {status.st_size}".encode()) % (10**7 - 1) + 1
    return seconds * 10**9 + checksum * 100  # NTFS counts in steps of 100 ns


def write(backend: Backend, select: str, path: Path, file_format: str, verbatim: bool) -> list[str]:
    """`backend` is a DuckDB's. Returns notes."""
    if file_format == ".xlsx":
        _write_workbook(backend, select, path)
    elif verbatim or not is_text(file_format):
        backend.execute(backend.sql.copy_to(select, str(path), _COPY_OPTIONS[file_format]))
    elif count := _write_without_formulas(backend, select, path, file_format):
        return [
            f"Put an apostrophe before {counted(count, 'cell')} that a spreadsheet would run as a "
            "formula. To write them as they are, give --verbatim (verbatim=True)."
        ]
    return []


def _write_without_formulas(backend: Backend, select: str, path: Path, file_format: str) -> int:
    """Returns how many cells were changed. A sequence counts them as they pass."""
    columns = backend.catalog.describe(select)
    names = ["'" * bool(re.match(_FORMULA, column.name)) + column.name for column in columns]
    with Workspace(backend) as workspace:
        counter = workspace.new_name()
        backend.execute(backend.sql.create_counter(counter))
        workspace.on_close(lambda: backend.execute(backend.sql.drop_counter(counter)))
        select = DUCKDB.render(
            "publish/without_formulas",
            select=select,
            columns=zip(columns, names, strict=True),
            formula=_FORMULA,
            counter=counter,
        )
        backend.execute(backend.sql.copy_to(select, str(path), _COPY_OPTIONS[file_format]))
        in_rows = int(backend.value(backend.sql.read_counter(counter)))
    return in_rows + sum(name != column.name for name, column in zip(names, columns, strict=True))


def _fits_a_cell(value: object) -> bool:
    """Whether a spreadsheet has a type that holds the value unchanged. All else is text."""
    match value:
        case int():
            return len(str(abs(value))) <= _CELL_DIGITS
        case Decimal():
            return Decimal(f"{value:.{_CELL_DIGITS}g}") == value
        case float():
            return math.isfinite(value)
        case datetime.date() | datetime.time():
            is_early = isinstance(value, datetime.date) and value.year < 1900
            return not is_early and not getattr(value, "tzinfo", None)
    return value is None


def _write_workbook(backend: Backend, select: str, path: Path) -> None:
    openpyxl = require("openpyxl", extra="xlsx")
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: object) -> object:
        if _fits_a_cell(value):
            return value
        text = _UNSAFE_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", str(value))
        if len(text) > _CELL_CHARACTERS:
            raise NbsqlError("A value is too long for a spreadsheet's cell. Write CSV or Parquet.")
        made = openpyxl.cell.WriteOnlyCell(sheet, text)
        made.data_type = "s"  # or a text that begins with = would be a formula
        if not text[:1].isalpha():
            made.quotePrefix = True  # it stays text when someone edits the cell
        return made

    try:
        result = backend.execute(select)
        sheet.append([cell(name) for name in result.keys()])  # noqa: SIM118
        for number, row in enumerate(result, 1):
            if number > _SHEET_ROWS:
                raise NbsqlError(f"A sheet holds {_SHEET_ROWS:,} rows. Write CSV or Parquet.")
            sheet.append([cell(value) for value in row])
    finally:
        # Given a path, openpyxl leaves its archive open on a full disk, and complains at exit.
        workbook.save(packed := io.BytesIO())
    path.write_bytes(packed.getbuffer())

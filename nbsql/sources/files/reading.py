"""Reads a file in whichever format it has."""

import codecs
import glob
import json
import re
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import duckdb

from nbsql.backends.duckdb import DuckDBBackend
from nbsql.columns import Family, matching_name
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError, OptionError
from nbsql.sources.files.cells import Cells, Survey, survey
from nbsql.sources.files.delimited import read_delimited
from nbsql.sources.files.file import File, FileColumn, FileRows, KnownLevels
from nbsql.sources.files.paths import Copies, FoundFile, find_parts
from nbsql.sources.files.tables import copied
from nbsql.sources.files.values import typed_rows
from nbsql.sources.files.workbook import sheet_table

_OPTIONS = {
    "CSV": {"encoding", "delimiter", "header", "skip", "decimal", "missing"},
    "xlsx": {"sheet", "header", "skip", "decimal", "missing"},
    "JSON": {"encoding", "decimal", "missing"},
    "Parquet": set[str](),
}
_JSON_TEXT_FAMILIES = {Family.TEXT, Family.DATE, Family.NULL}


def read_file(
    file: File, needs: Mapping[str, Family], known: KnownLevels | None = None
) -> FileRows:
    """Checks the whole file, and reads the columns in `needs` as those families.

    Family.NULL asks for levels, of whichever type fits all. `known` comes with a model.
    """
    copies = Copies()
    try:
        # A statement that failed on the caller's connection would abort their transaction.
        with _connected() as connection:
            parts, pattern = find_parts(file, connection)
            has_changed = partial(_has_changed, pattern, _state(pattern))
            if (file_format := _format_of(parts, file)) == "Parquet":
                rows = _parquet(pattern, parts[0].name != file.path, connection)
                return replace(rows, has_changed=has_changed)
            found = _cells(file, file_format, parts, pattern, needs, copies, connection)
        rows = typed_rows(*found, file, needs, known)
    except duckdb.InterruptException:
        raise
    except duckdb.Error as error:
        raise NbsqlError(f'Cannot read "{file.path}". {DuckDBBackend.explain(error)}') from error
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise NbsqlError(f'Cannot read "{file.path}": {cause}.') from error

    def for_view() -> FileRows:
        cells, surveyed = found
        if cells.by_name:
            with _connected() as connection:
                cells = replace(cells, source=cells.by_name(connection))
        return typed_rows(cells, surveyed, file, needs, known, strict=True)

    return replace(
        rows, durable=not copies.used, copies=copies, for_view=for_view, has_changed=has_changed
    )


@contextmanager
def _connected() -> Iterator[duckdb.DuckDBPyConnection]:
    with closing(duckdb.connect(config={"autoinstall_known_extensions": False})) as connection:
        connection.execute("SET enable_progress_bar = false")
        yield connection


def _state(pattern: str) -> dict[str, tuple[int, int]]:
    found = glob.glob(pattern, recursive=True, include_hidden=True)  # noqa: PTH207
    return {file: ((status := Path(file).stat()).st_mtime_ns, status.st_size) for file in found}


def _has_changed(pattern: str, state: dict[str, tuple[int, int]]) -> bool:
    return _state(pattern) != state


def _parquet(pattern: str, is_glob: bool, connection: duckdb.DuckDBPyConnection) -> FileRows:
    source = DUCKDB.render("sources/files/parquet", path=pattern, is_glob=is_glob)
    names = connection.sql(
        DUCKDB.render("sources/files/first_rows", source=source, limit=0)
    ).columns
    columns = tuple(FileColumn.as_stored(name, DUCKDB.quote(name)) for name in names)
    rows = FileRows(source, columns, is_columnar=True)
    if {"file_index", "file_row_number"} & {name.lower() for name in names}:  # they hide DuckDB's
        return rows
    return replace(rows, position=DUCKDB.render("sources/files/parquet_position"))


def _cells(
    file: File,
    file_format: str,
    parts: Sequence[FoundFile],
    pattern: str,
    wanted: Collection[str],
    copies: Copies,
    connection: duckdb.DuckDBPyConnection,
) -> tuple[Cells, Survey]:
    paths = [pattern]
    is_utf8 = codecs.lookup(file.encoding or "utf-8").name in ("utf-8", "utf-8-sig")
    has_bom = any(part.first_bytes.startswith(codecs.BOM_UTF8) for part in parts)
    if not is_utf8 or (file_format == "JSON" and has_bom):  # which DuckDB takes only in CSV
        parts = [copies.in_utf8(part, None if is_utf8 else file.encoding) for part in parts]
        paths = [glob.escape(str(part.path)) for part in parts]
    if file_format == "CSV":
        return read_delimited(parts, paths, file, wanted, copies, connection)
    if file_format == "JSON":
        cells = _json_cells(parts, paths, wanted, connection)
    else:
        cells = copied([sheet_table(part, file, wanted) for part in parts], copies)
    cells = replace(cells, stores_numbers=True, delimiter=None)
    return cells, survey(cells, file, connection)


def _format_of(parts: Sequence[FoundFile], file: File) -> str:
    file_format, *others = sorted({part.format for part in parts})
    if others:
        raise NbsqlError(
            f'"{file.path}" matches both {file_format} and {others[0]} files. Narrow the pattern.'
        )
    for option, value in vars(file).items():
        if value is not None and option not in {"path", *_OPTIONS[file_format]}:
            raise OptionError(
                f'"{file.path}" is {file_format}, to which {option} does not apply. Leave it out.'
            )
    return file_format


def _json_cells(
    parts: Sequence[FoundFile],
    paths: Sequence[str],
    wanted: Collection[str],
    connection: duckdb.DuckDBPyConnection,
) -> Cells:
    name = parts[0].name
    with parts[0].text() as stream:
        if not stream.read(4096).strip("[] \t\r\n"):
            raise NbsqlError(f'File "{name}" has no rows. Check that it was saved whole.')
    reading = {"paths": paths, "is_gzip": parts[0].is_gzip}
    guess = DUCKDB.render("sources/files/json", types=None, **reading)
    try:
        found = connection.sql(DUCKDB.render("sources/files/first_rows", source=guess, limit=0))
        types = dict(zip(found.columns, map(str, found.types), strict=True))
    except (duckdb.InvalidInputException, duckdb.BinderException) as error:
        raise _json_fault(parts) from error
    # Strings, and columns of mixed or unknown type, are read like the cells of a CSV file.
    for key, type_name in types.items():
        if type_name in ("JSON", "UUID") or DUCKDB.family(type_name) in _JSON_TEXT_FAMILIES:
            types[key] = "VARCHAR"
    names = {f"c{index}": key for index, key in enumerate(types)}
    source = DUCKDB.render("sources/files/json", types=types, **reading)
    used = {own: types[own] for each in wanted if (own := matching_name(each, list(types)))}
    return Cells(
        source,
        names,
        lambda _name, _value: f'File "{name}"',
        typed=frozenset(column for column, key in names.items() if types[key] != "VARCHAR"),
        by_name=lambda _: DUCKDB.render(
            "sources/files/checked_json", source=source, guess=guess, types=used
        ),
    )


def _json_fault(parts: Sequence[FoundFile]) -> NbsqlError:
    """DuckDB counts lines and records loosely, so Python finds the place."""
    shape = "must hold a JSON array of objects, or one object on each line"
    for part in parts:
        with part.text() as stream:
            is_by_line = re.fullmatch(r"\s*\{.*\}\s*", stream.readline())
            stream.seek(0)
            for above, text in enumerate(stream if is_by_line else [stream.read()]):
                try:
                    json.loads(text.rstrip() or "{}")
                except json.JSONDecodeError as fault:
                    return NbsqlError(
                        f'Line {above + fault.lineno} of "{part.name}" is not valid JSON: '
                        f"{fault.msg}. The file {shape}."
                    )
    return NbsqlError(f'File "{parts[0].name}" {shape}, with no two keys that differ only in case.')

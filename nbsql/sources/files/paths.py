"""Finds the files behind a path, tells their format and opens them as text."""

import glob
import gzip
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TextIO

import duckdb

from nbsql.backends import locked_files
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError
from nbsql.sources.files.file import File

_EXTENSION = re.compile(r"\.(csv|tsv|txt|data?|parquet|pq|jsonl?|ndjson|xls[xm]?|gz)$", re.I)
_JSON_EXTENSION = re.compile(r"\.(jsonl?|ndjson)(\.gz)?$", re.I)
_JSON_START = re.compile(rb'\s*(\[\s*)?\{\s*"')
_SIGNATURES = {b"PAR1": "Parquet", b"PK\x03\x04": "xlsx"}
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def looks_like_file(text: str) -> bool:
    """Whether a string that names no table was meant as a path."""
    is_file = os.path.isfile(text)  # noqa: PTH113 (Path raises on a name that is too long)
    return is_file or any(mark in text for mark in "/\\*") or bool(_EXTENSION.search(text))


@dataclass(frozen=True)
class FoundFile:
    """One of the files that a path names."""

    path: Path
    name: str
    """What messages call it."""

    @cached_property
    def first_bytes(self) -> bytes:
        return locked_files.first_bytes(self.path)

    @property
    def stamp(self) -> tuple[int, ...] | None:
        """Changes with its contents. None on a file system that keeps only whole seconds."""
        status = self.path.stat()
        stamp = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return stamp if status.st_ctime_ns % 10**9 else None

    @property
    def is_gzip(self) -> bool:
        return self.first_bytes.startswith(b"\x1f\x8b")

    @property
    def format(self) -> str:
        start = self.first_bytes
        if locked_files.engine_of(start):
            raise NbsqlError(
                f'File "{self.name}" is a database. Open it with --db (nbsql.connect), and give '
                "one of its tables as the source."
            )
        if start.startswith(_OLD_EXCEL):
            raise NbsqlError(
                f'File "{self.name}" is an old or password-protected Excel workbook. '
                "Save it as plain xlsx or as CSV."
            )
        if _JSON_EXTENSION.search(self.path.name) or _JSON_START.match(start):
            return "JSON"
        return _SIGNATURES.get(start[:4], "CSV")

    @contextmanager
    def text(self, encoding: str | None = None) -> Iterator[TextIO]:
        opener = gzip.open if self.is_gzip else open
        try:
            with opener(self.path, "rt", encoding=encoding or "utf-8-sig", newline="") as stream:
                yield stream
        except UnicodeError as error:
            raise self.wrong_encoding(encoding) from error

    def wrong_encoding(self, encoding: str | None = None) -> NbsqlError:
        return NbsqlError(
            f'File "{self.name}" is not {encoding or "UTF-8"} text. '
            "Name its encoding with --encoding (encoding=), such as cp1252 or utf-16."
        )


def find_parts(file: File, connection: duckdb.DuckDBPyConnection) -> tuple[list[FoundFile], str]:
    """The files in order, and a pattern by which DuckDB finds just these."""
    name = str(file.path)
    path = Path(name).expanduser()
    if path.is_file():
        return [FoundFile(path.absolute(), name)], glob.escape(str(path.absolute()))
    if path.is_dir():
        glob_hint = path / ("*.parquet" if any(path.glob("*.parquet")) else "*.csv")
        raise NbsqlError(f'"{name}" is a folder. Name a file, or several as in "{glob_hint}".')
    if path.exists():
        raise NbsqlError(f'"{name}" is a stream, which cannot be read twice. Save it as a file.')
    pattern = str(Path(glob.escape(str(Path.cwd())), path))
    found = connection.sql(DUCKDB.render("sources/files/matches", pattern=pattern)).fetchall()
    if not found:
        raise NbsqlError(f'There is no file "{name}". Check the path.')
    return [FoundFile(Path(each), each) for (each,) in found], pattern


class Copies:
    """Converted copies, which are deleted with this object."""

    def __init__(self) -> None:
        self.used = False

    def new_file(self) -> Path:
        handle, name = tempfile.mkstemp(prefix="nbsql-")
        os.close(handle)
        weakref.finalize(self, Path(name).unlink, missing_ok=True)
        self.used = True
        return Path(name)

    def in_utf8(self, part: FoundFile, encoding: str | None) -> FoundFile:
        copy = self.new_file()
        with part.text(encoding) as source, copy.open("w", encoding="utf-8", newline="") as target:
            shutil.copyfileobj(source, target)
        return FoundFile(copy, part.name)

"""Reads files through DuckDB."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import duckdb

from nbsql.columns import Family
from nbsql.engines.duckdb import DUCKDB
from nbsql.errors import NbsqlError


@dataclass(frozen=True)
class File:
    path: str | os.PathLike[str]

    def __post_init__(self) -> None:
        object.__setattr__(self, "path", os.fspath(self.path))


@dataclass(frozen=True)
class FileColumn:
    name: str
    value: str
    """The cleaned value, for the model. An expression over the source, which is called r."""
    kept: str
    """What a typed result shows."""
    verbatim: str
    """What a CSV result shows."""


@dataclass(frozen=True)
class FileRows:
    source: str
    """A FROM item that any DuckDB can read."""
    columns: tuple[FileColumn, ...]
    notes: tuple[str, ...] = ()
    durable: bool = True
    """Whether another process could read `source`."""


def looks_like_file(text: str) -> bool:
    return os.path.isfile(text) or "/" in text or text.endswith((".csv", ".parquet", ".json"))


def read_file(file: File, needs: Mapping[str, Family]) -> FileRows:
    path = Path(file.path).expanduser().absolute()
    if not path.exists():
        raise NbsqlError(f'There is no file "{file.path}". Check the path.')
    reader = {".parquet": "read_parquet({})", ".json": "read_json({})"}.get(
        path.suffix,
        "read_csv({}, header = true, sample_size = -1, auto_type_candidates = [BIGINT, DOUBLE])",
    )
    source = reader.format(DUCKDB.literal(str(path)))
    try:
        names = duckdb.connect().sql(f"FROM {source}").columns
    except duckdb.Error as error:
        raise NbsqlError(f'Cannot read "{file.path}". {DUCKDB.explain(error)}') from error
    return FileRows(source, tuple(FileColumn(n, *[f"r.{DUCKDB.quote(n)}"] * 3) for n in names))

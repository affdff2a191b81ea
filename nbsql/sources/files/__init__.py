"""Reads files, as people save them, through DuckDB."""

from nbsql.sources.files.file import File, FileColumn, FileRows, KnownLevels
from nbsql.sources.files.paths import looks_like_file
from nbsql.sources.files.reading import read_file

__all__ = ["File", "FileColumn", "FileRows", "KnownLevels", "looks_like_file", "read_file"]

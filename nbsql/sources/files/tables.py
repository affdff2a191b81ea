"""Tables that Python must walk row by row: to copy them for DuckDB, or to find a line."""

import csv
import glob
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.sources.files.cells import Cells
from nbsql.sources.files.layout import Layout, Record
from nbsql.sources.files.paths import Copies


class LineError(NbsqlError):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


@dataclass(frozen=True)
class Table:
    name: str
    layout: Layout
    records: Callable[[], Iterator[Record]]
    is_sheet: bool = False

    def place(self, line: int) -> str:
        return f'{"Row" if self.is_sheet else "Line"} {line} of "{self.name}"'

    def rows(self) -> Iterator[Record]:
        """The data, with one cell for each name."""
        width = len(self.layout.names)
        for line, cells in self.records():
            has_values = any(map(str.strip, cells))
            if line < self.layout.first_line or (len(cells) != width and not has_values):
                continue
            if any(map(str.strip, cells[width:])) or (len(cells) < width and not self.is_sheet):
                raise LineError(
                    f"{self.place(line)} has {counted(len(cells), 'cell')}, and the table has "
                    f"{counted(width, 'column')}. Correct it, or say how the file is laid out "
                    "with --delimiter and --skip.",
                    line,
                )
            yield Record(line, cells[:width] + [""] * (width - len(cells)))


def cells_of(
    tables: Sequence[Table], paths: Sequence[str], *, delimiter: str, **dialect: object
) -> Cells:
    """The cells that DuckDB reads from `paths`, which hold these tables."""
    layout = tables[0].layout
    names = {f"c{index}": name for index, name in enumerate(layout.names)}
    source = DUCKDB.render(
        "sources/files/csv", paths=paths, columns=names, delimiter=delimiter, **dialect
    )
    return Cells(source, names, partial(_place_of, tables), layout.notes, layout.header, delimiter)


def copied(tables: Sequence[Table], copies: Copies, delimiter: str = ",") -> Cells:
    """Joins the tables by column name into one regular CSV file."""
    path = copies.new_file()
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream, delimiter=delimiter, quoting=csv.QUOTE_ALL, lineterminator="\n")
        for table in tables:
            order = _positions(table, tables[0])
            writer.writerows([cells[index] for index in order] for _, cells in table.rows())
    dialect = {"escape": '"', "is_copy": True, "skip": 0, "is_gzip": False}
    return cells_of(tables, [glob.escape(str(path))], delimiter=delimiter, **dialect)


def _positions(table: Table, first: Table) -> list[int]:
    own = {name.lower(): index for index, name in enumerate(table.layout.names)}
    wanted = [name.lower() for name in first.layout.names]
    if odd := set(own).symmetric_difference(wanted):
        raise NbsqlError(
            f'"{first.name}" and "{table.name}" have different columns: only one has '
            f"{quoted(sorted(odd))}. Narrow the pattern to files that are alike."
        )
    return [own[name] for name in wanted]


def _place_of(tables: Sequence[Table], name: str, value: str) -> str:
    for table in tables:
        index = _positions(table, tables[0])[tables[0].layout.names.index(name)]
        try:
            for line, cells in table.rows():
                if cells[index].strip() == value.strip():
                    return table.place(line)
        except LineError:  # Python is stricter than DuckDB about spaces after a quote
            continue
    return f'File "{tables[0].name}"'

"""Results go to standard output, and notes to standard error."""

import csv
import json
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nbsql import display

if TYPE_CHECKING:
    from nbsql.api.results import Result

_TABLE_ROWS = 20


def note(*notes: str) -> None:
    for text in notes:
        click.echo(text, err=True)


def chosen(output_format: str | None) -> str:
    return output_format or ("table" if sys.stdout.isatty() else "csv")


def print_rows(
    names: Iterable[str], rows: Sequence[dict[str, Any]], output_format: str | None, limit: int = 0
) -> None:
    match chosen(output_format):
        case "table":
            width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
            click.echo(display.as_text(list(names), rows, limit or len(rows), width))
        case "json":
            click.echo(json.dumps(rows, indent=2, ensure_ascii=False, default=str))
        case _:
            writer = csv.DictWriter(sys.stdout, list(names), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


class Printer:
    """Holds results until the database is closed, so that a slow reader does not keep it locked."""

    def __init__(self, later: ExitStack, output_format: str | None) -> None:
        self._later = later
        self._format = chosen(output_format)
        self._folder = Path(later.enter_context(tempfile.TemporaryDirectory(prefix="nbsql-")))

    def add(self, result: "Result") -> None:
        if self._format == "table":
            limit = _TABLE_ROWS if result.follows_rows else 200
            self._later.callback(print_rows, result.columns, result.rows(limit + 1), "table", limit)
        else:
            path = self._folder / f"result.{self._format}"
            result.to_file(path, verbatim=True)
            self._later.callback(_copy_out, path)


@contextmanager
def printer(output_format: str | None) -> Iterator[Printer]:
    with ExitStack() as later:
        yield Printer(later, output_format)


def _copy_out(path: Path) -> None:
    with path.open("rb") as file:
        shutil.copyfileobj(file, sys.stdout.buffer)
    sys.stdout.buffer.flush()

"""The options that commands share, and the open database that they work in."""

import csv
import functools
import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import nbsql
from nbsql.cli.interrupts import on_ctrl_c
from nbsql.cli.progress import progress_bar
from nbsql.errors import NbsqlError

if TYPE_CHECKING:
    from nbsql.sources.relations import Source

Command = Callable[..., Any]


def options(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda f, add: add(f), reversed(decorators), command)


def columns(flag: str, description: str) -> Callable[[Command], Command]:
    """An option that takes a,b or repeats. A name that holds a comma goes in double quotes."""

    def parse(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str] | None:
        return [name for text in given for name in _split(text) if name] if given else None

    return click.option(flag, multiple=True, callback=parse, metavar="A,B", help=description)


def _split(text: str) -> list[str]:
    try:
        return next(csv.reader([text], skipinitialspace=True), [])
    except csv.Error:
        return [text]


def per_class(_: click.Context, __: click.Parameter, text: str | None) -> Any:
    """Read yes=0.2,no=0.8 or a JSON object. Any other word is handed on as it is."""
    if text is None or not (text.startswith("{") or "=" in text):
        return text
    try:
        if text.startswith("{"):
            return json.loads(text)
        pairs = (each.rpartition("=") for each in _split(text))
        return {label: float(number) for label, _, number in pairs}
    except ValueError as error:
        raise click.BadParameter("write it as CLASS=NUMBER, such as yes=0.2") from error


@dataclass(frozen=True)
class Session:
    db: str
    schema: str | None
    format: str | None

    @contextmanager
    def open(
        self, doing: str, *, writes: bool, creates: bool = False
    ) -> Iterator["nbsql.Database"]:
        from nbsql.backends.connections import url_of

        url = url_of(self.db)
        is_file = url.get_backend_name() in ("duckdb", "sqlite") and url.database != ":memory:"
        path = Path(url.database) if is_file and url.database else None
        is_new = path is not None and not path.exists() and "uri" not in url.query
        if is_new and not creates:
            raise NbsqlError(
                f'There is no database "{path}". Name yours with --db, or train first.'
            )
        if path and not writes and url.get_backend_name() == "duckdb":
            url = url.update_query_dict({"read_only": "true"})  # lets other readers in
        try:
            with (
                nbsql.connect(url, schema=self.schema) as database,
                on_ctrl_c(database.interrupt),
                progress_bar(doing, database),
            ):
                yield database
        except NbsqlError:
            if path and is_new and path.exists() and _is_empty(url):
                path.unlink()
            raise


def _is_empty(url: Any) -> bool:
    from nbsql.backends.connections import open_backend

    backend = open_backend(url)
    try:
        with backend.reading():
            return not backend.catalog.table_names()
    finally:
        backend.close()


def in_database(
    command: Command, *, default: str = "nbsql.duckdb", envvar: str | None = "NBSQL_DB"
) -> Command:
    """Add --db, --schema and --format, which the command gets as `session`."""

    @functools.wraps(command)
    def run(db: str, schema: str | None, format: str | None, **others: Any) -> None:
        command(session=Session(db, schema, format), **others)

    where = f"${envvar}, or else {default}" if envvar else default
    return options(
        click.option(
            "--db",
            default=default,
            envvar=envvar,
            metavar="FILE|URL",
            help=f"The database.  [default: {where}]",
        ),
        click.option("--schema", metavar="NAME", help="The schema that holds the model tables."),
        click.option(
            "--format",
            type=click.Choice(["table", "csv", "json"]),
            help="[default: a short table on a terminal, CSV in a pipe]",
        ),
    )(run)


_FILE_OPTIONS = {
    "sheet": click.option("--sheet", metavar="NAME", help="The worksheet of an xlsx file."),
    "encoding": click.option("--encoding", metavar="NAME", help="A file's encoding, if not UTF-8."),
    "delimiter": click.option("--delimiter", metavar="CHAR", help='What parts cells, or "tab".'),
    "header": click.option(
        "--header/--no-header", default=None, help="Whether a file's first row holds names."
    ),
    "skip": click.option("--skip", type=int, metavar="N", help="Lines above a file's table."),
    "decimal": click.option("--decimal", metavar=".|,", help="A file's decimal mark."),
    "missing": columns("--missing", "Texts that mean a missing value in a file."),
}


def reads_source(command: Command) -> Command:
    """Add the options for reading a file, which the command gets as part of `source`."""

    @functools.wraps(command)
    def run(source: "Source", **others: Any) -> None:
        given = {name: value for name in _FILE_OPTIONS if (value := others.pop(name)) is not None}
        if given and source is None:
            raise click.UsageError(f"--{next(iter(given))} needs a SOURCE that is a file.")
        command(source=nbsql.File(source, **given) if given else source, **others)

    return options(*_FILE_OPTIONS.values())(run)

"""The options that say where a result goes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from nbsql.cli.printing import note, printer
from nbsql.cli.shared import Command, Session, columns, options
from nbsql.errors import NbsqlError, counted

if TYPE_CHECKING:
    from nbsql.api.model import Model
    from nbsql.api.results import Result


@dataclass(frozen=True)
class Destination:
    view: str | None
    table: str | None
    append: str | None
    key: list[str] | None
    output: str | None
    sql: bool
    replace: bool
    verbatim: bool

    @property
    def flags(self) -> list[str]:
        names = ("view", "table", "append", "output", "sql")
        return [f"--{name}" for name in names if getattr(self, name) not in (None, False)]

    def send(
        self,
        session: Session,
        name: str,
        ask: Callable[["Model"], "Result"],
        judge: Callable[["Result"], str | None] | None = None,
    ) -> None:
        """`judge` may give a reason to fail, once the result has gone where it should."""
        if len(self.flags) > 1:
            raise click.UsageError(f"{' and '.join(self.flags)} exclude each other. Choose one.")
        writes = any(each is not None for each in (self.view, self.table, self.append))
        with printer(session.format) as out, session.open("Scoring", writes=writes) as db:
            result = ask(db.model(name))
            done = []
            if self.view is not None:
                result.to_view(self.view, replace=self.replace)
                done = [f'View "{self.view}" is ready, and follows model "{name}".']
            elif self.table is not None:
                result.to_table(self.table, replace=self.replace)
                done = [f'Wrote table "{self.table}".']
            elif self.append is not None:
                added = result.append_to(self.append, key=self.key)
                done = [f'Added {counted(added, "row")} to "{self.append}".']
            elif self.output is not None:
                result.to_file(self.output, replace=self.replace, verbatim=self.verbatim)
                done = [f'Wrote "{self.output}".']
            elif self.sql:
                click.echo(result.sql, color=True)
            else:
                out.add(result)
            notes = [] if self.sql else [*result.notes, *done]
            failure = judge and judge(result)
        note(*notes)
        if failure:
            raise NbsqlError(failure)


def has_destination(command: Command) -> Command:
    """Add the options that say where a result goes, which the command gets as `destination`."""

    @functools.wraps(command)
    def run(**others: Any) -> None:
        destination = Destination(*(others.pop(each.name) for each in fields(Destination)))
        if destination.key is not None and destination.append is None:
            raise click.UsageError("--key goes with --append.")
        command(destination=destination, **others)

    return options(
        click.option("--view", metavar="NAME", help="Make a view that follows the model."),
        click.option("--table", metavar="NAME", help="Make or refill a table."),
        click.option("--append", metavar="NAME", help="Add to a log, with the version and time."),
        columns("--key", "With --append, skip the rows whose key is in the log."),
        click.option("--output", metavar="FILE", help="Write .csv, .parquet, .json or .xlsx."),
        click.option("--sql", is_flag=True, help="Print the query and run nothing."),
        click.option("--replace", is_flag=True, help="Overwrite what this model did not make."),
        click.option("--verbatim", is_flag=True, help="Leave formulas in a CSV file as they are."),
    )(run)

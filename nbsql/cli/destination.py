"""The options that say where a result goes."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from nbsql.cli.printing import note, printer
from nbsql.cli.shared import Command, Session, options

if TYPE_CHECKING:
    from nbsql.api.model import Model
    from nbsql.api.results import Result


@dataclass(frozen=True)
class Destination:
    view: str | None
    table: str | None
    output: str | None
    sql: bool
    replace: bool
    verbatim: bool

    @property
    def flags(self) -> list[str]:
        values = {name: getattr(self, name) for name in ("view", "table", "output", "sql")}
        return [f"--{name}" for name, value in values.items() if value not in (None, False)]

    def send(self, session: Session, name: str, ask: Callable[["Model"], "Result"]) -> None:
        if len(self.flags) > 1:
            raise click.UsageError(f"{' and '.join(self.flags)} exclude each other. Choose one.")
        writes = self.view is not None or self.table is not None
        with printer(session.format) as out, session.open("Scoring", writes=writes) as db:
            result = ask(db.model(name))
            done = []
            if self.view is not None:
                result.to_view(self.view, replace=self.replace)
                done = [f'View "{self.view}" is ready, and follows model "{name}".']
            elif self.table is not None:
                result.to_table(self.table, replace=self.replace)
                done = [f'Wrote table "{self.table}".']
            elif self.output is not None:
                result.to_file(self.output, replace=self.replace, verbatim=self.verbatim)
                done = [f'Wrote "{self.output}".']
            elif self.sql:
                click.echo(result.sql, color=True)
            else:
                out.add(result)
            notes = [] if self.sql else [*result.notes, *done]
        note(*notes)


def has_destination(command: Command) -> Command:
    """Add the options that say where a result goes, which the command gets as `destination`."""

    @functools.wraps(command)
    def run(**others: Any) -> None:
        destination = Destination(*(others.pop(each.name) for each in fields(Destination)))
        command(destination=destination, **others)

    return options(
        click.option("--view", metavar="NAME", help="Make a view that follows the model."),
        click.option("--table", metavar="NAME", help="Make or refill a table."),
        click.option("--output", metavar="FILE", help="Write .csv, .parquet, .json or .xlsx."),
        click.option("--sql", is_flag=True, help="Print the query and run nothing."),
        click.option("--replace", is_flag=True, help="Overwrite what this model did not make."),
        click.option("--verbatim", is_flag=True, help="Leave formulas in a CSV file as they are."),
    )(run)

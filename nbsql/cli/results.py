"""The commands that give a result, and the destinations that they share."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

import click

from nbsql.cli.printing import note, printer
from nbsql.cli.shared import Command, Session, columns, in_database, options, reads_source
from nbsql.errors import counted

if TYPE_CHECKING:
    from nbsql.model import Model
    from nbsql.results import Result


@dataclass(frozen=True)
class Destination:
    view: str | None
    table: str | None
    output: str | None
    sql: bool
    replace: bool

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
                result.to_file(self.output, replace=self.replace)
                done = [f'Wrote "{self.output}".']
            elif self.sql:
                click.echo(result.sql)
            else:
                out.add(result)
            notes = [*result.notes, *done]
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
        click.option("--replace", is_flag=True, help="Overwrite what nbsql did not make."),
    )(run)


@click.command()
@click.argument("model")
@click.argument("source")
@has_destination
@click.option("--in-place", is_flag=True, help="Add the prediction to the table SOURCE itself.")
@click.option("--where", metavar="CONDITION", help="With --in-place, the rows to predict.")
@columns("--keep", "The source's columns to show.  [default: all]")
@click.option("--top", type=int, metavar="K", help="Give the K likeliest classes, a row each.")
@click.option(
    "--plan",
    type=click.Choice(["auto", "ranked", "pivoted"]),
    help="How the query is built. The answers are the same.  [default: auto]",
)
@reads_source
@in_database
def predict(
    session: Session,
    destination: Destination,
    model: str,
    source: Any,
    in_place: bool,
    where: str | None,
    **asked: Any,
) -> None:
    """Predict a label and probabilities for each row.

    SOURCE is a table, a view, a SELECT or a file. Without a destination, the result is printed.

    \b
    Examples:
      nbsql predict churn prospects.csv --keep customer_id
      nbsql predict churn prospects --view churn_scores
      nbsql predict churn prospects --in-place --where "predicted_churned IS NULL"
    """
    asked = {name: value for name, value in asked.items() if value is not None}
    if not in_place:
        if where is not None:
            raise click.UsageError("--where goes with --in-place. Otherwise make SOURCE a SELECT.")
        destination.send(session, model, lambda found: found.predict(source, **asked))
        return
    if others := destination.flags + [f"--{name}" for name in asked]:
        raise click.UsageError(f"--in-place and {others[0]} exclude each other. Choose one.")
    with session.open("Scoring", writes=True) as db:
        changed = db.model(model).predict_in_place(source, where=where)
    note(f'Changed {counted(changed, "row")} of "{source}".')


COMMANDS = [predict]

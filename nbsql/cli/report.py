"""The command that writes a model's report."""

from typing import Any

import click

from nbsql.cli.printing import note
from nbsql.cli.shared import Session, in_database, reads_source


@click.command()
@click.argument("model")
@click.argument("source", required=False)
@click.option("--output", required=True, metavar="FILE", help="The .html file to write.")
@click.option("--replace", is_flag=True, help="Overwrite a file that nbsql did not write.")
@reads_source
@in_database
def report(session: Session, model: str, source: Any, output: str, replace: bool) -> None:
    """Write a model's figures and charts as one HTML file.

    SOURCE holds labelled rows. Without it, this cross-validates on the model's training source.

    \b
    Examples:
      nbsql report churn --output churn.html
      nbsql report churn held_out.csv --output churn.html
    """
    with session.open("Reporting", writes=False) as db:
        db.model(model).report(output, source, replace=replace)
    note(f'Wrote "{output}".')

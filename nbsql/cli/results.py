"""The commands that give a result."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nbsql.cli.destination import Destination, has_destination
from nbsql.cli.printing import note
from nbsql.cli.report import report
from nbsql.cli.shared import Session, columns, in_database, options, per_class, reads_source
from nbsql.errors import counted

if TYPE_CHECKING:
    from nbsql.api.results import Result


def _read_costs(_: click.Context, __: click.Parameter, path: Path | None) -> Any:
    if path is None:
        return None
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_without_repeats)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f'"{path}" is not JSON in UTF-8: {error}.') from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if repeated := [key for key, times in Counter(key for key, _ in pairs).items() if times > 1]:
        raise click.BadParameter(f'it names "{repeated[0]}" twice in one object. Keep one.')
    return dict(pairs)


_keeps = columns("--keep", "The source's columns to show.  [default: all]")
_decides = options(
    click.option(
        "--threshold",
        callback=per_class,
        metavar="CLASS=P",
        help="Pick this class whenever its probability reaches P.",
    ),
    click.option(
        "--costs",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        callback=_read_costs,
        help='Pick the least expected cost, by a JSON file of {"actual": {"predicted": cost}}.',
    ),
)
_groups = click.option("--per", metavar="COLUMN", help="Give the figures for each of its values.")
_gives_reasons = options(
    click.option("--reasons", type=int, metavar="N", help="Give each row's N strongest reasons."),
    click.option("--reasons-for", metavar="CLASS", help="Explain this class on every row."),
)


@click.command()
@click.argument("model")
@click.argument("source")
@has_destination
@click.option("--in-place", is_flag=True, help="Add the prediction to the table SOURCE itself.")
@click.option("--where", metavar="CONDITION", help="With --in-place, the rows to predict.")
@_keeps
@_gives_reasons
@_decides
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
      nbsql predict churn prospects --view churn_scores --reasons 3 --threshold yes=0.3
      nbsql predict churn prospects --append churn_log --key customer_id
      nbsql predict churn prospects --in-place --where "predicted_churned IS NULL"
    """
    asked = {name: value for name, value in asked.items() if value is not None}
    if not in_place:
        if where is not None:
            raise click.UsageError("--where goes with --in-place. Otherwise make SOURCE a SELECT.")
        destination.send(session, model, lambda found: found.predict(source, **asked))
        return
    rule = {name: asked.pop(name, None) for name in ("threshold", "costs")}
    if others := destination.flags + [f"--{name.replace('_', '-')}" for name in asked]:
        raise click.UsageError(f"--in-place and {others[0]} exclude each other. Choose one.")
    with session.open("Scoring", writes=True) as db:
        found = db.model(model)
        changed = found.predict_in_place(source, where=where, replace=destination.replace, **rule)
        notes = found.predict(source, keep=[]).notes
    note(*notes, f'Changed {counted(changed, "row")} of "{source}".')


@click.command()
@click.argument("model")
@click.argument("source", required=False)
@has_destination
@click.option(
    "--by",
    type=click.Choice(["summary", "class", "confusion", "threshold", "decile", "calibration"]),
    default="summary",
    help="Which figures to give.  [default: summary]",
)
@click.option("--folds", default=5, show_default=True, help="Folds for cross-validation.")
@click.option("--stored", is_flag=True, help="Judge the predictions that SOURCE holds already.")
@_groups
@reads_source
@in_database
def evaluate(
    session: Session, destination: Destination, model: str, source: Any, **asked: Any
) -> None:
    """Measure how well a model does on labelled rows.

    Without SOURCE, this cross-validates on the model's training source.

    \b
    Examples:
      nbsql evaluate churn
      nbsql evaluate churn held_out.csv --by confusion
      nbsql evaluate churn last_month --by decile --view churn_lift
      nbsql evaluate churn scores_with_outcomes --stored --per model_version
    """
    if source is None and (destination.sql or destination.view is not None):
        raise click.UsageError(
            "Cross-validation runs at once, so it cannot be a view or one query. "
            "Give a SOURCE, or use --table."
        )
    destination.send(session, model, lambda found: found.evaluate(source, **asked))


@click.command()
@click.argument("model")
@click.argument("source", required=False)
@has_destination
@_keeps
@_gives_reasons
@reads_source
@in_database
def explain(
    session: Session, destination: Destination, model: str, source: Any, **asked: Any
) -> None:
    """Give each feature's evidence for each row's label.

    Without SOURCE, this lists the features by importance.

    \b
    Examples:
      nbsql explain churn
      nbsql explain churn prospects --keep customer_id --reasons-for yes
    """
    destination.send(session, model, lambda found: found.explain(source, **asked))


@click.command()
@click.argument("model")
@click.argument("source")
@has_destination
@_groups
@click.option(
    "--fail-above",
    type=click.FloatRange(min=0),
    metavar="X",
    help="Exit with 1 if a column's drift is above X, or SOURCE has no rows.",
)
@reads_source
@in_database
def drift(
    session: Session,
    destination: Destination,
    model: str,
    source: Any,
    per: str | None,
    fail_above: float | None,
) -> None:
    """Measure how far each column has moved since training.

    It needs no labels. A drift under 0.1 is stable, and one over 0.25 is a large change.

    \b
    Examples:
      nbsql drift churn prospects --fail-above 0.25
      nbsql drift churn prospects --per month --view churn_drift
    """
    judge = None if fail_above is None else partial(_drifted, limit=fail_above)
    destination.send(session, model, lambda found: found.drift(source, per=per), judge)


def _drifted(result: "Result", limit: float) -> str | None:
    rows = [row for row in result.rows() if row["drift"] is not None]
    if not rows:
        return "The source has no rows, so its drift is unknown."
    largest = {row["feature"]: row for row in sorted(rows, key=lambda row: row["drift"])}
    above = sorted(
        (r for r in largest.values() if not r["drift"] <= limit), key=lambda r: -r["drift"]
    )
    listed = "".join(f'\n- "{r["feature"]}": {r["drift"]:,.2f} ({r["change"]})' for r in above[:10])
    return (
        f"The drift of {counted(len(above), 'column')} is above {limit:g}:{listed}"
        if above
        else None
    )


@click.command()
@click.argument("model")
@click.argument("table")
@click.option(
    "--dialect",
    metavar="NAME",
    help="duckdb, postgresql, sqlite, mysql, mariadb or spark.  [default: the database's]",
)
@_keeps
@_decides
@in_database
def export(session: Session, model: str, table: str, **asked: Any) -> None:
    """Print one SELECT over TABLE that holds the model.

    It needs no model tables, so it runs in another database or as a dbt model.

    \b
    Examples:
      nbsql export churn sales.prospects --dialect postgresql
      nbsql export churn "{{ ref('prospects') }}" --dialect postgresql > models/churn_scores.sql
    """
    with session.open("Exporting", writes=False) as db:
        sql = db.model(model).export_sql(table, **asked)
    click.echo(sql, color=True)  # without color, escape codes in a level would be stripped


COMMANDS = [predict, evaluate, explain, drift, report, export]

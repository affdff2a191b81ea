"""The commands that make, list and remove models."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from nbsql.cli.printing import chosen, note, print_rows
from nbsql.cli.shared import Session, columns, in_database, options, per_class, reads_source

if TYPE_CHECKING:
    from nbsql.api.database import Database
    from nbsql.api.model import Model

_SUMMARY = (
    *("model", "version", "trained_at", "target", "row_count"),
    *("classes", "features", "source", "views"),
)


def _change(
    session: Session, doing: str, step: Callable[["Database"], "Model"], *, creates: bool = False
) -> None:
    with session.open(doing, writes=True, creates=creates) as db:
        model = step(db)
        summary = model.summary()
    note(*model.notes)
    if chosen(session.format) == "table":
        click.echo(repr(model))
    else:
        print_rows(_SUMMARY, [summary], session.format)


@click.command()
@click.argument("model")
@click.argument("source")
@click.option("--target", required=True, metavar="COLUMN", help="The column to predict.")
@columns("--features", "Use only these columns.")
@columns("--exclude", "Leave these columns out.")
@columns("--categorical", "Columns whose values are levels.")
@columns("--numeric", "Numbers that are about normal in each class.")
@columns("--binned", "Numbers to cut into bins of equal frequency.")
@columns("--text", "Sentences, whose words are counted.")
@click.option(
    "--text-model",
    type=click.Choice(["multinomial", "bernoulli", "complement"]),
    default="multinomial",
    help="How words are weighed.  [default: multinomial]",
)
@click.option("--bins", default=10, show_default=True, help="Bins for each binned column.")
@click.option("--alpha", default=1.0, show_default=True, help="Added to every count.")
@click.option(
    "--variance",
    type=click.Choice(["population", "sample"]),
    default="population",
    help="sample gives R's and the textbooks' results.  [default: population]",
)
@click.option(
    "--priors",
    callback=per_class,
    metavar="uniform|A=P,B=P",
    help="Class probabilities.  [default: their shares of the rows]",
)
@click.option("--weight", metavar="COLUMN", help="How many rows each row stands for.")
@click.option("--tune", is_flag=True, help="Choose bins, pairs and coefficients for accuracy.")
@reads_source
@in_database
def train(session: Session, model: str, source: Any, **asked: Any) -> None:
    """Train a model, or a new version of one.

    SOURCE is a table, a view, a SELECT or a file. Columns that you do not name have their kind
    inferred, and ids and dates are skipped with a note.

    \b
    Examples:
      nbsql train churn customers.csv --target churned
      nbsql train churn customers.csv --target churned --tune
      nbsql train churn sales.customers --target churned --binned age --db postgresql://host/shop
      nbsql train churn "SELECT * FROM customers WHERE year < 2026" --target churned
    """
    _change(session, "Training", lambda db: db.train(model, source, **asked), creates=True)
    if not asked["tune"]:
        note("For better accuracy and honest probabilities, train with --tune.")


@click.command()
@click.argument("model")
@click.argument("source", required=False)
@reads_source
@in_database
def retrain(session: Session, model: str, source: Any) -> None:
    """Train again with the same features and options.

    It reads the model's own source unless you give another, and never adopts a new column. The
    model's views switch with it.

    \b
    Examples:
      nbsql retrain churn
      nbsql retrain churn customers_2027.parquet
    """
    _change(session, "Training", lambda db: db.model(model).retrain(source))


_takes_batch = options(
    click.argument("model"),
    click.argument("source"),
    click.option("--batch", metavar="NAME", help="Names these rows. A repeated name does nothing."),
    reads_source,
    in_database,
)


@click.command()
@_takes_batch
def update(session: Session, model: str, source: Any, batch: str | None) -> None:
    """Add rows to a model, without reading the old ones again.

    \b
    Example:
      nbsql update churn new_customers.csv --batch 2027-01-02
    """
    _change(session, "Updating", lambda db: db.model(model).update(source, batch=batch))


@click.command()
@_takes_batch
def forget(session: Session, model: str, source: Any, batch: str | None) -> None:
    """Take rows out of a model, and remove its earlier versions.

    Give the rows as they were trained on.

    \b
    Example:
      nbsql forget churn "SELECT * FROM customers WHERE customer_id = 17"
    """
    _change(session, "Forgetting", lambda db: db.model(model).forget(source, batch=batch))


@click.command()
@click.argument("model", required=False)
@in_database
def models(session: Session, model: str | None) -> None:
    """List the models, or show one with its features.

    \b
    Examples:
      nbsql models
      nbsql models churn --format json
    """
    with session.open("Reading", writes=False) as db:
        found = db.models() if model is None else [db.model(model)]
        summaries = [each.summary() for each in found]
    if model is None:
        print_rows(_SUMMARY, summaries, session.format)
        return
    (one,), (summary,) = found, summaries
    note(*one.notes)
    if chosen(session.format) == "table":
        facts = [f"  {name}: {summary[name]}" for name in ("trained_at", "source", "views")]
        click.echo("\n".join([repr(one), *facts]))
    else:
        rows = [summary | {"feature": name, "kind": kind} for name, kind in one.features.items()]
        print_rows([*_SUMMARY, "feature", "kind"], rows, session.format)


@click.command()
@click.argument("model")
@in_database
def rollback(session: Session, model: str) -> None:
    """Switch a model and its views to the previous version.

    A second rollback switches back.

    \b
    Example:
      nbsql rollback churn
    """
    _change(session, "Switching", lambda db: db.model(model).rollback())


@click.command()
@click.argument("model")
@in_database
def drop(session: Session, model: str) -> None:
    """Remove a model and its views.

    Tables and files of predictions stay.

    \b
    Example:
      nbsql drop churn
    """
    with session.open("Dropping", writes=True) as db:
        views = db.model(model).summary()["views"]
        db.drop(model)
    note(f'Dropped model "{model}"' + (f" and its views: {views}." if views else "."))


TRAINING = [train, retrain]
UPKEEP = [update, forget, models, rollback, drop]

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
_forces = click.option("--force", is_flag=True, help="Skip the checks, and clear the batch names.")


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
@_forces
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
@click.option("--validate", metavar="SOURCE", help="Labelled rows on which it must do no worse.")
@_forces
@reads_source
@in_database
def retrain(session: Session, model: str, source: Any, **asked: Any) -> None:
    """Train again with the same features and options.

    It reads the model's own source unless you give another, and never adopts a new column. The
    model's views switch with it. A version that fails its checks is refused, with exit code 1.

    \b
    Examples:
      nbsql retrain churn
      nbsql retrain churn customers_2027.parquet --validate last_month
    """
    _change(session, "Training", lambda db: db.model(model).retrain(source, **asked))


_takes_batch = options(
    click.argument("model"),
    click.argument("source"),
    click.option("--batch", metavar="NAME", help="Names these rows, so that they count once."),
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
def versions(session: Session, model: str) -> None:
    """List the versions of a model that are kept, newest first.

    \b
    Example:
      nbsql versions churn
    """
    with session.open("Reading", writes=False) as db:
        rows = db.model(model).versions()
    print_rows(rows[0], rows, session.format)


@click.command()
@click.argument("model")
@click.option("--to", type=int, metavar="N", help="A version.  [default: the one before]")
@in_database
def rollback(session: Session, model: str, to: int | None) -> None:
    """Switch a model and its views to another version.

    Without --to, a second rollback switches back.

    \b
    Examples:
      nbsql rollback churn
      nbsql rollback churn --to 7
    """
    _change(session, "Switching", lambda db: db.model(model).rollback(to))


@click.command()
@click.argument("model")
@click.argument("file")
@click.option("--replace", is_flag=True, help="Overwrite a file that is not this model's.")
@in_database
def save(session: Session, model: str, file: str, replace: bool) -> None:
    """Write a model's current version to a file, for any engine.

    \b
    Example:
      nbsql save churn churn.json
    """
    with session.open("Saving", writes=False) as db:
        db.model(model).save(file, replace=replace)
    note(f'Wrote "{file}".')


@click.command()
@click.argument("file")
@click.option("--name", metavar="MODEL", help="The model's name.  [default: the saved one]")
@in_database
def load(session: Session, file: str, name: str | None) -> None:
    """Make a saved model the next version of its name.

    \b
    Example:
      nbsql load churn.json --db postgresql://host/shop
    """
    _change(session, "Loading", lambda db: db.load(file, name=name), creates=True)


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
UPKEEP = [update, forget, models, versions, rollback, save, load, drop]

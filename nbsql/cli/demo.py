"""The command that shows nbsql at work, on made-up data."""

import functools
import shlex

import click

from nbsql.cli.printing import chosen, note, print_rows
from nbsql.cli.shared import Session, in_database


@click.command()
@functools.partial(in_database, default="nbsql-demo.duckdb", envvar=None)
def demo(session: Session) -> None:
    """Try nbsql on a made-up table of customers.

    It works in a database file of its own, and can be run again.

    \b
    Example:
      nbsql demo
    """
    from nbsql.api import demo as example

    with session.open("Running the demo", writes=True, creates=True) as db:
        outcome = example.run(db)
    say = click.echo if chosen(session.format or "table") == "table" else note
    shown_db = session.db if "://" not in session.db else "URL"  # a URL may hold a password
    where = shlex.join(
        ["--db", shown_db, *(["--schema", session.schema] if session.schema else [])]
    )
    say(
        f"Made {example.TRAINING_ROWS:,} synthetic customers to learn from ({example.CUSTOMERS}) "
        f"and {example.HELD_OUT_ROWS:,} to hold out ({example.HELD_OUT}).\n\n"
        f"{outcome.model!r}\n\n"
        "On the held-out rows:"
    )
    for name, figures in outcome.quality.items():
        say(f"  {name:<24}accuracy {figures['accuracy']:.1%}   log-loss {figures['log_loss']:.3f}")
    say(f"  {'always the commonest':<24}accuracy {figures['baseline_accuracy']:.1%}")
    if example.TUNED not in outcome.quality:
        say("  Install nbsql[tune] to see a model trained with --tune beside these.")
    say(f'\nThe view "{example.VIEW}" scores them in plain SQL, with reasons for leaving:\n')
    print_rows(outcome.examples[0], outcome.examples, session.format or "table")
    say(
        "\nTry next:\n"
        f"  nbsql report {example.MODEL} --output demo-report.html {where}\n"
        f"  nbsql explain {example.MODEL} {where}\n"
        f"  nbsql predict {example.MODEL} {example.HELD_OUT} --plan ranked --sql {where}\n"
        "  nbsql train MODEL your_file.csv --target COLUMN"
    )

"""The command line. A command parses its options, calls the Python API and prints.

Nothing here imports the API until a command runs, so that --help answers at once.
"""

import io
import os
import sys
from typing import Any

import click

from nbsql.cli import demo, models, results
from nbsql.errors import NbsqlError, OptionError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        # Windows would write to a file or a pipe in the locale's encoding.
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", newline="\n")
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()  # at exit, a failure would be a traceback
            return result
        except NbsqlError as error:
            failure = click.ClickException(str(error))
            failure.exit_code = 2 if isinstance(error, OptionError) else 1  # type: ignore[misc]
            raise failure from error
        except BrokenPipeError as error:
            _drop_unwritten_output()
            click.echo("Stopped, because the output's reader closed the pipe.", err=True)
            raise click.exceptions.Exit(1) from error
        except OSError as error:
            _drop_unwritten_output()
            place = f' "{error.filename}"' if error.filename else ""
            raise click.ClickException(f"{error.strerror or error}{place}.") from error


def _drop_unwritten_output() -> None:
    try:
        sys.stdout.flush()
    except OSError:  # Python would try once more at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(
    cls=_Commands,
    commands=[demo.demo, *models.TRAINING, *results.COMMANDS, *models.UPKEEP],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nbsql")
def main() -> None:
    """Naive Bayes classification that runs inside your database.

    \b
    Examples:
      nbsql demo
      nbsql train churn customers --target churned --db shop.duckdb
      nbsql predict churn prospects --view churn_scores --db shop.duckdb
    """

"""A progress bar on a terminal, for work that takes longer than a second."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nbsql.api.database import Database

_DELAY_SECONDS = 1.0


@contextmanager
def progress_bar(doing: str, database: "Database") -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    done = threading.Event()
    painter = threading.Thread(target=_paint, args=(doing, database, done), daemon=True)
    painter.start()
    try:
        yield
    finally:
        done.set()
        painter.join()


def _paint(doing: str, database: "Database", done: threading.Event) -> None:
    if done.wait(_DELAY_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = (doing, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(doing, total=None)
        bar.tasks[0].start_time = bar.get_time() - _DELAY_SECONDS
        while not done.wait(0.1):
            share = database.progress()
            bar.tasks[0].total = None if share is None else 1  # without a total, the bar pulses
            bar.update(task, completed=share or 0)

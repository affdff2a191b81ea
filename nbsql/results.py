"""A result stays in the database until it is asked for, or sent to a destination."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace as with_changes
from itertools import chain
from pathlib import Path
from typing import Any

from nbsql import display
from nbsql.answering.asking import context_for
from nbsql.answering.questions import Answer, Context, Question
from nbsql.engines.duckdb import DUCKDB
from nbsql.errors import require
from nbsql.reading import frames
from nbsql.reading.sources import Relation, Source, duckdb_beside
from nbsql.running.runner import Runner, Workspace
from nbsql.storage.store import Store
from nbsql.storage.version import Version
from nbsql.writing import output_files, tables, views

_PREVIEW_ROWS = 10


class Result:
    """A lazy result. Each use runs it again, with the model's current version."""

    def __init__(
        self, store: Store, current: Callable[[], Version], question: Question, source: Source
    ) -> None:
        self._store = store
        self._runner = store.runner
        self._current = current
        self._question = question
        self._workspace = Workspace(store.runner)
        weakref.finalize(self, setattr, self._workspace, "abandoned", True)
        try:
            with self._runner.reading():
                version = current()
                self._relation: Relation = question.open(self._workspace, store, version, source)
                self._prepare(version)
        except BaseException:
            self._workspace.close()
            raise

    def _prepare(self, version: Version) -> None:
        self._context: Context = context_for(self._store, version, self._question, self._relation)
        self._prepared = self._question.answer(self._context)

    def _answer(self, *, as_csv: bool = False) -> Answer:
        version = self._current()
        if version.id != self._context.parameters.version.id:
            self._prepare(version)
        if as_csv and self._relation.verbatim:
            return self._question.answer(with_changes(self._context, as_csv=True))
        return self._prepared

    @property
    def sql(self) -> str:
        """The SELECT behind this result."""
        with self._runner.reading():
            return self._answer().sql

    @property
    def columns(self) -> list[str]:
        return self._prepared.names

    @property
    def follows_rows(self) -> bool:
        """Whether it has rows for each source row, and so may be as large as the source."""
        return self._question.follows_rows

    @property
    def notes(self) -> list[str]:
        """What was noticed about the source. This may read it."""
        with self._runner.reading():
            self._answer()
            return [*self._relation.notes, *self._question.notes(self._runner, self._context)]

    def rows(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The rows, or the first `limit` of them, as dicts."""
        with self._runner.reading():
            answer = self._answer()
            sql = answer.sql if limit is None else f"{answer.sql}\nLIMIT {int(limit)}"
            names = answer.names
            return [dict(zip(names, row, strict=True)) for row in self._runner.fetch(sql)]

    def df(self) -> Any:
        """The rows as a pandas DataFrame. A pandas source lends it its index."""
        require("pandas", extra="pandas")
        with self._in_duckdb() as (runner, select), runner.translating_errors():
            frame = DUCKDB.native(runner).sql(select).df()
        index = self._relation.index
        if index is not None and len(index) and self.follows_rows:
            frame.index = (
                index if len(frame) == len(index) else index.repeat(len(frame) // len(index))
            )
        return frame

    def arrow(self) -> Any:
        """The rows as a pyarrow Table."""
        require("pyarrow", extra="arrow")
        with self._in_duckdb() as (runner, select), runner.translating_errors():
            return DUCKDB.native(runner).sql(select).to_arrow_table()

    def to_view(self, name: str, *, replace: bool = False) -> None:
        """Make a view, which follows the model through retraining."""
        with self._store.writing():
            version = self._current()
            self._store.schema.upgrade()
            views.create(self._store, version, self._question, self._relation, name, replace)

    def to_table(self, name: str, *, replace: bool = False) -> None:
        """Make a table, or refill the one that nbsql made under this name."""
        with self._runner.writing(lock=f"table {name}".lower()):
            tables.write(self._runner, self._answer(), self._relation, name, replace)

    def to_file(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write .csv, .tsv, .csv.gz, .parquet, .json, .jsonl or .xlsx."""
        file_format = output_files.format_of(Path(path))
        with (
            output_files.replacing(Path(path), self._relation.origin, replace=replace) as draft,
            self._in_duckdb(as_csv=output_files.is_text(file_format)) as (runner, select),
        ):
            output_files.write(runner, select, draft, file_format)

    @contextmanager
    def _in_duckdb(self, *, as_csv: bool = False) -> Iterator[tuple[Runner, str]]:
        """A DuckDB, and the query that gives this result there."""
        runner = self._runner
        with runner.reading(), Workspace(runner) as here, duckdb_beside(here) as local:
            answer = self._answer(as_csv=as_csv)
            if local is here:
                yield runner, answer.sql
                return
            with runner.translating_errors():
                rows = chain.from_iterable(runner.engine.stream(runner, answer.sql))
                copy = frames.load_rows(local, answer.names, rows)
            yield local.runner, f"SELECT * FROM {copy}"

    def __repr__(self) -> str:
        return display.as_text(self.columns, self.rows(_PREVIEW_ROWS + 1), _PREVIEW_ROWS)

    def _repr_html_(self) -> str:
        return display.as_html(self.columns, self.rows(_PREVIEW_ROWS + 1), _PREVIEW_ROWS)

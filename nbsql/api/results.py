"""A result stays in the database until it is asked for, or sent to a destination."""

import os
import weakref
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace as with_changes
from itertools import chain
from pathlib import Path
from typing import Any

from nbsql import display
from nbsql.backends.base import Backend
from nbsql.backends.duckdb import native_of
from nbsql.backends.workspace import Workspace
from nbsql.definition.options import Names, names
from nbsql.definition.version import Version
from nbsql.errors import require
from nbsql.publish import destinations, logs, output_files, tables, views
from nbsql.score.questions import Context, Question
from nbsql.sources import frames
from nbsql.sources.relations import Relation, Source, duckdb_beside, source_of
from nbsql.store.context import context_for, open_for
from nbsql.store.log import Store
from nbsql.train.cross_validation import CrossValidate, cross_validate

_PREVIEW_ROWS = 10


class Result:
    """A lazy result. Each use runs it again, with the model's current version."""

    def __init__(
        self, store: Store, current: Callable[[], Version], question: Question, source: Source
    ) -> None:
        self._store = store
        self._backend = store.backend
        self._current = current
        self._question = question
        self._source = source
        self._is_open = False
        self._written: list[str] = []
        """The notes on its latest destination."""
        self._workspace = Workspace(store.backend)
        weakref.finalize(self, setattr, self._workspace, "abandoned", True)
        with self._in_use(self._backend.reading()):
            pass

    @contextmanager
    def _in_use(self, transaction: AbstractContextManager[None]) -> Iterator[None]:
        """A transaction in which the answer is that of the current version and source."""
        opened = False
        with self._backend.transactions.one_session():
            try:
                with transaction:
                    version = self._current()
                    if opened := self._is_stale(version):
                        self._open(version)
                    if opened or version.id != self._context.parameters.version.id:
                        self._prepare(version)
                    yield
            except BaseException:
                if opened:  # its scratch tables may have been rolled back
                    self._close()
                raise
            if opened and not self._workspace.is_empty and not self._backend.scratch.lasts():
                self._close()

    def _is_stale(self, version: Version) -> bool:
        if not self._is_open:
            return True
        has_changed = self._relation.has_changed
        # A file's columns are read as the version needs them.
        is_new = version.id != self._context.parameters.version.id
        return has_changed is not None and (is_new or has_changed())

    def _open(self, version: Version) -> None:
        self._close()
        opener: Any = cross_validate if isinstance(self._question, CrossValidate) else open_for
        self._relation: Relation = opener(
            self._workspace, self._store, version, self._question, self._source
        )
        if self._relation.has_changed:  # by its full name from now on
            self._source = source_of(self._relation.origin)
        self._is_open = True

    def _close(self) -> None:
        self._is_open = False
        self._workspace.close()

    def _prepare(self, version: Version) -> None:
        self._context: Context = context_for(self._store, version, self._question, self._relation)
        self._answer = self._question.answer(self._context)

    @property
    def sql(self) -> str:
        """The SELECT behind this result."""
        with self._in_use(self._backend.reading()):
            return self._answer.sql

    @property
    def columns(self) -> list[str]:
        return self._answer.names

    @property
    def follows_rows(self) -> bool:
        """Whether it has rows for each source row, and so may be as large as the source."""
        return self._question.follows_rows

    @property
    def notes(self) -> list[str]:
        """What was noticed about the source, which this may read, and in writing the result."""
        with self._in_use(self._backend.reading()):
            noticed = self._question.notes(self._backend, self._context)
            return [*self._relation.notes, *noticed, *self._written]

    def rows(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The rows, or the first `limit` of them, as dicts."""
        with self._in_use(self._backend.reading()):
            answer = self._answer
            sql = answer.sql if limit is None else f"{answer.sql}\nLIMIT {int(limit)}"
            columns = answer.names
            return [dict(zip(columns, row, strict=True)) for row in self._backend.fetch(sql)]

    def df(self) -> Any:
        """The rows as a pandas DataFrame. A pandas source lends it its index."""
        require("pandas", extra="pandas")
        with self._in_duckdb() as (backend, select), backend.translating_errors():
            frame = native_of(backend).sql(select).df()
        index = self._relation.index
        if index is not None and len(index) and self.follows_rows:
            frame.index = (
                index if len(frame) == len(index) else index.repeat(len(frame) // len(index))
            )
        return frame

    def arrow(self) -> Any:
        """The rows as a pyarrow Table."""
        require("pyarrow", extra="arrow")
        with self._in_duckdb() as (backend, select), backend.translating_errors():
            return native_of(backend).sql(select).to_arrow_table()

    def to_view(self, name: str, *, replace: bool = False) -> None:
        """Make a view, which follows the model through retraining."""
        with self._in_use(self._store.writing()):
            self._store.schema.upgrade()
            version, question = self._context.parameters.version, self._question
            self._written = views.create(
                self._store, version, question, self._relation, name, replace
            )

    def to_table(self, name: str, *, replace: bool = False) -> None:
        """Make a table, or refill the one that this model made under this name."""
        writing = self._backend.writing(destinations.lock_name(name))
        with Workspace(self._backend) as workspace, self._in_use(writing):
            owner = self._context.parameters.version.definition
            filling = tables.Filling(
                owner.model, owner.model_id, self._question.name, self._answer, self._relation
            )
            self._written = tables.write(self._store, workspace, filling, name, replace)

    def append_to(self, table: str, *, key: Names = None) -> int:
        """Add the rows to a log, with the model's version and the time. Returns their number.

        With `key`, only the source's rows whose key the log lacks are scored and added.
        """
        columns, writing = names("key", key), self._backend.writing(destinations.lock_name(table))
        with Workspace(self._backend) as workspace, self._in_use(writing):
            done = logs.append(
                self._store, workspace, self._question, self._context, table, columns
            )
        self._written = done.notes
        if done.has_changed_columns:
            model = self._context.parameters.version.definition.model
            self._written += logs.refresh_evaluations(self._store, model)
        return done.rows

    def to_file(
        self, path: str | os.PathLike[str], *, replace: bool = False, verbatim: bool = False
    ) -> None:
        """Write .csv, .tsv, .csv.gz, .parquet, .json, .jsonl or .xlsx.

        In CSV, a cell that a spreadsheet would run gets a leading apostrophe, unless `verbatim`.
        """
        file_format = output_files.format_of(Path(path))
        read = output_files.files_read(self._backend, self._relation.origin, self._relation.reads)
        with (
            output_files.replacing(Path(path), read, replace=replace) as draft,
            self._in_duckdb(as_csv=output_files.is_text(file_format)) as (backend, select),
        ):
            self._written = output_files.write(backend, select, draft, file_format, verbatim)

    @contextmanager
    def _in_duckdb(self, *, as_csv: bool = False) -> Iterator[tuple[Backend, str]]:
        """A DuckDB, and the query that gives this result there."""
        backend = self._backend
        with (
            self._in_use(backend.reading()),
            Workspace(backend) as here,
            duckdb_beside(here) as local,
        ):
            answer = self._answer
            if as_csv and self._relation.verbatim:
                answer = self._question.answer(with_changes(self._context, as_csv=True))
            if local is here:
                yield backend, answer.sql
                return
            with backend.translating_errors():
                rows = chain.from_iterable(backend.stream(answer.sql))
                copy = frames.load_rows(local, answer.names, rows)
            yield local.backend, f"SELECT * FROM {copy}"

    def __repr__(self) -> str:
        return display.as_text(self.columns, self.rows(_PREVIEW_ROWS + 1), _PREVIEW_ROWS)

    def _repr_html_(self) -> str:
        return display.as_html(self.columns, self.rows(_PREVIEW_ROWS + 1), _PREVIEW_ROWS)

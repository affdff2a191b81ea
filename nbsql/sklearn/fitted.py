"""What a fitted estimator holds: a model in a DuckDB of its own."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from nbsql.api.model import Model
from nbsql.backends.connections import open_backend
from nbsql.backends.duckdb import native_of
from nbsql.backends.workspace import Workspace
from nbsql.definition.options import Options
from nbsql.dialects.duckdb import DUCKDB
from nbsql.errors import NbsqlError
from nbsql.ids import new_id
from nbsql.publish import switching
from nbsql.score.decisions import Choice
from nbsql.score.evaluation import choice_for
from nbsql.score.prediction import Predict
from nbsql.score.scoring import Scorer
from nbsql.sources.frames import POSITION
from nbsql.sources.relations import open_source
from nbsql.store.context import context_for
from nbsql.store.log import Store
from nbsql.train import training

_MODEL = "estimator"
LABEL, WEIGHT = "(y)", "(sample_weight)"


class Fitted:
    """It takes rows as Arrow tables. Its labels are places in the estimator's `classes_`."""

    def __init__(self) -> None:
        self._backend = open_backend()
        self._store = Store(self._backend)
        weakref.finalize(self, self._backend.close)

    def train(self, rows: Any, options: Options) -> dict[str, str]:
        """Returns the features' kinds. Unlike Database.train, a prior may name a class to come."""
        store = self._store
        with as_value_errors(), Workspace(self._backend) as workspace, store.writing():
            relation = open_source(workspace, rows, {})
            draft, _ = training.train(workspace, store.tables, _MODEL, relation, options)
            definition = draft.definition
            # Later batches may have weights, even if this one has none.
            definition = replace(definition, options=replace(definition.options, weight=WEIGHT))
            switching.publish(store, replace(draft, definition=definition), "train")
        return dict(definition.options.kinds)

    def update(self, rows: Any) -> None:
        with self._backend.reading():
            model = Model(self._store, self._store.current(_MODEL))
        with as_value_errors():
            model.update(rows, batch=new_id())  # a new name, so that the same rows count again

    def winners(self, rows: Any) -> Any:
        scores, places = self._scores(rows, lambda scorer: scorer.planned(Choice()))
        winners = np.empty(len(rows), dtype=np.intp)
        winners[scores["_position"].to_numpy()] = places[scores["_class"].to_numpy()]
        return winners

    def probabilities(self, rows: Any, classes: int, *, logarithms: bool) -> Any:
        scores, places = self._scores(
            rows, lambda s: replace(choice_for(s, probabilities=True), logarithms=logarithms)
        )
        # A class that has had no rows is not in the model.
        found = np.full((len(rows), classes), -np.inf if logarithms else 0.0, order="F")
        positions = scores["_position"].to_numpy()
        if "_class" in scores.column_names:
            found[positions, places[scores["_class"].to_numpy()]] = scores["_probability"]
        else:
            for class_id, place in enumerate(places):
                found[positions, place] = scores[f"_probability_{class_id}"]
        return found

    def _scores(self, rows: Any, choose: Callable[[Scorer], Choice]) -> tuple[Any, Any]:
        """The scores in any order, which saves a sort, and each class id's place."""
        backend, store = self._backend, self._store
        with as_value_errors(), backend.reading(), Workspace(backend) as workspace:
            version = store.current(_MODEL).version
            context = context_for(store, version, Predict(), open_source(workspace, rows, {}))
            scorer = Scorer(context.parameters, context.values)
            choice = choose(scorer)
            columns = [f"_probability_{class_id}" for class_id in choice.probabilities]
            columns = columns or ["_class", *(["_probability"] if choice.top else [])]
            plan = scorer.plan(context.relation.sql, {"_position": f"r.{POSITION}"}, choice)
            sql = plan.select("score/some_columns", columns=["_position", *columns])
            return self._arrow(sql), np.array(version.class_values)

    def _arrow(self, sql: str) -> Any:
        with self._backend.translating_errors():
            return native_of(self._backend).sql(sql).to_arrow_table()

    def __getstate__(self) -> dict[str, Any]:
        """The current version's rows in each model table."""
        with self._backend.reading():
            where = {"version_id": self._store.current(_MODEL).version.id}
            return {
                name: self._arrow(DUCKDB.render("store/rows", table=table, where=where))
                for name, table in asdict(self._store.tables).items()
                if name != "views"
            }

    def __setstate__(self, state: dict[str, Any]) -> None:
        Fitted.__init__(self)
        store = self._store
        with Workspace(self._backend) as workspace, store.writing():
            store.schema.upgrade()
            for name, rows in state.items():
                columns = {column: DUCKDB.quote(column) for column in rows.column_names}
                source = open_source(workspace, rows, {}).sql
                select = DUCKDB.render("sources/columns_of", columns=columns, source=source)
                table = store.schema.name_of(f"nbsql_{name}")
                self._backend.execute(self._backend.sql.fill_table(table, list(columns), select))


@contextmanager
def as_value_errors() -> Iterator[None]:
    try:
        yield
    except NbsqlError as error:
        raise ValueError(str(error)) from error

"""A trained model, and what can be done with it."""

import html
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from nbsql import display
from nbsql.api.results import Result
from nbsql.backends.workspace import Workspace
from nbsql.definition import labels
from nbsql.definition.options import Names, check_name, check_whole, names
from nbsql.definition.version import LogEntry, Version
from nbsql.dialects import dialect_named
from nbsql.errors import OptionError, counted, quoted
from nbsql.monitor.drift import Drift
from nbsql.publish import destinations, export, guarded, in_place, saved, switching, views
from nbsql.report import write_report
from nbsql.score.evaluation import Evaluate
from nbsql.score.explanation import Explain, Importance
from nbsql.score.prediction import Predict
from nbsql.score.questions import Question
from nbsql.score.stored import EvaluateStored
from nbsql.sources.relations import Source, open_source
from nbsql.store.log import Store
from nbsql.train import learning
from nbsql.train.cross_validation import CrossValidate


class Model:
    """A model's name. Each method uses the version that is current when it runs."""

    def __init__(self, store: Store, entry: LogEntry, source: Source = None) -> None:
        self._store = store
        self._backend = store.backend
        self._entry = entry
        self._hold(source)

    def _hold(self, source: Source) -> None:
        """A frame cannot be opened again by its name, and cross-validation needs it."""
        version = self._entry.version
        self._frames = {version.id: source} if version.definition.origin.kind == "frame" else {}

    def _training_frame(self) -> Source:
        with self._backend.reading():
            return self._frames.get(self._current().id)

    def _current(self) -> Version:
        entry = self._store.current(self.name)
        if entry.version.id != self._entry.version.id:
            self._entry = entry
        return self._entry.version

    @property
    def name(self) -> str:
        return self._entry.version.definition.model

    @property
    def version(self) -> int:
        return self._entry.number

    @property
    def target(self) -> str:
        return self._entry.version.definition.label.name

    @property
    def classes(self) -> list[Any]:
        """The labels, sorted."""
        return list(self._entry.version.class_values)

    @property
    def features(self) -> dict[str, str]:
        """Column name to kind."""
        return dict(self._entry.version.definition.options.kinds)

    @property
    def notes(self) -> list[str]:
        """What training noted."""
        return list(self._entry.version.definition.notes)

    def summary(self) -> dict[str, Any]:
        """Its name, version, training time, size, source and views."""
        with self._backend.reading():
            version = self._current()
            following = views.standing(views.recorded(self._store, model=self.name))
        return {
            "model": self.name,
            "version": self.version,
            "trained_at": self._entry.trained_at,
            "target": self.target,
            "row_count": version.rows,
            "classes": len(version.classes),
            "features": len(self.features),
            "source": version.definition.origin.text,
            "views": ", ".join(view.name.name for view in following),
        }

    def predict(
        self,
        source: Source,
        *,
        keep: Names = None,
        top: int | None = None,
        plan: Literal["auto", "ranked", "pivoted"] = "auto",
        reasons: int | None = None,
        reasons_for: Any = None,
        threshold: Mapping[Any, float] | None = None,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
    ) -> Result:
        """The source's rows, or its columns in `keep`, with a label and probabilities for each.

        With `top`, each row gives that many: its likeliest classes in order. `reasons` adds that
        many columns with the strongest evidence for the label, or for the class `reasons_for`.
        `threshold` picks one class whenever its probability reaches a value, and `costs`, by actual
        and then predicted class, picks the least expected cost.
        """
        question = Predict(
            keep=_kept(keep),
            top=top,
            plan=plan,
            reasons=reasons,
            reasons_for=_label(reasons_for),
            threshold=threshold,
            costs=costs,
        )
        return self._ask(question, source)

    def predict_in_place(
        self,
        table: Source,
        *,
        where: str | None = None,
        threshold: Mapping[Any, float] | None = None,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
        replace: bool = False,
    ) -> int:
        """Add or refresh the label and its probability in the table itself.

        `where` is a SQL condition that picks the rows. `replace` takes over the columns of another
        model. Returns how many rows changed.
        """
        question = Predict(threshold=threshold, costs=costs)
        lock = destinations.lock_name(table)
        with Workspace(self._backend) as workspace, self._backend.writing(lock):
            version = self._current()
            relation = open_source(workspace, table, version.definition.needs)
            return in_place.predict_in_place(
                self._store, workspace, version, relation, question, where, replace
            )

    def evaluate(
        self,
        source: Source = None,
        *,
        by: str = "summary",
        folds: int = 5,
        stored: bool = False,
        per: str | None = None,
    ) -> Result:
        """How well the model does on labelled rows.

        `by` is summary, class, confusion, threshold, decile or calibration. `per` gives those
        figures for each value of a column. `stored` judges the predictions that the source holds
        already. Without a source, this cross-validates on the training source, at once.
        """
        if source is None:
            if stored or per is not None:
                raise OptionError("stored and per are for labelled rows. Give a source.")
            return self._ask(CrossValidate(by=by, folds=folds), self._training_frame())
        if folds != CrossValidate.folds:
            raise OptionError("folds is for cross-validation, which takes no source.")
        return self._ask((EvaluateStored if stored else Evaluate)(by=by, per=per), source)

    def drift(self, source: Source, *, per: str | None = None) -> Result:
        """How far each column is from what training counted. It needs no labels.

        `drift` is the population stability index: under 0.1 is stable, and over 0.25 has moved.
        `per` gives the figures for each value of a column.
        """
        return self._ask(Drift(per=per), source)

    def explain(
        self,
        source: Source = None,
        *,
        keep: Names = None,
        reasons: int | None = None,
        reasons_for: Any = None,
    ) -> Result:
        """Each feature's evidence for each row's label, or for the class `reasons_for`.

        `reasons` keeps only that many features of each row. Without a source, this gives the
        features by importance.
        """
        if source is not None:
            question = Explain(keep=_kept(keep), reasons=reasons, reasons_for=_label(reasons_for))
            return self._ask(question, source)
        if any(option is not None for option in (keep, reasons, reasons_for)):
            raise OptionError("keep, reasons and reasons_for explain rows. Give a source.")
        return self._ask(Importance(), self._store.schema.name_of("nbsql_features"))

    def _ask(self, question: Question, source: Source) -> Result:
        return Result(self._store, self._current, question, source)

    def report(
        self, path: str | os.PathLike[str], source: Source = None, *, replace: bool = False
    ) -> None:
        """Write one HTML page on how well the model does, and on what it has learned.

        Without a source of labelled rows, this cross-validates on the training source.
        """
        with self._backend.reading():
            frame = self._training_frame()
            write_report(self._store, self._entry, Path(path), source, frame, replace=replace)

    def export_sql(
        self,
        table: str,
        *,
        dialect: str | None = None,
        keep: Names = None,
        threshold: Mapping[Any, float] | None = None,
        costs: Mapping[Any, Mapping[Any, float]] | None = None,
    ) -> str:
        """One SELECT over `table` that holds the model, and so needs no model tables.

        `dialect` is duckdb, postgresql, sqlite, mysql, mariadb or spark. The default is this one.
        """
        own = self._backend.dialect
        target = own if dialect is None else dialect_named(str(dialect))
        target = own if target.macro_files == own.macro_files else target
        question = Predict(keep=_kept(keep), threshold=threshold, costs=costs)
        with self._backend.reading():
            return export.export_sql(self._store, self._current(), target, table, question)

    def save(self, path: str | os.PathLike[str], *, replace: bool = False) -> None:
        """Write the current version to a JSON file, which Database.load() reads on any engine."""
        with self._backend.reading():
            saved.save(self._store, self._store.current(self.name), Path(path), replace=replace)

    def retrain(
        self, source: Source = None, *, validate: Source = None, force: bool = False
    ) -> Self:
        """Train again with the same features and options, by default on the same source.

        Unless `force`, RefusedError is raised where the new version looks broken beside the current
        one, lacks rows that updates gave, or does worse on the labelled rows in `validate`.
        """
        request = guarded.Request(self.name, source, None, validate, force)
        self._entry = guarded.train(self._store, request)
        self._hold(source)
        return self

    def update(self, source: Source, *, batch: str | None = None) -> Self:
        """Learn these rows too. A `batch` that has been applied already does nothing."""
        return self._learn("update", source, batch)

    def forget(self, source: Source, *, batch: str | None = None) -> Self:
        """Take these rows out of the model and later trainings, and remove its earlier versions."""
        return self._learn("forget", source, batch)

    def _learn(self, action: learning.Action, source: Source, batch: str | None) -> Self:
        if batch is not None:
            check_name("batch", batch)
        self._entry = switching.learn(self._store, self.name, action, source, batch)
        return self

    def versions(self) -> list[dict[str, Any]]:
        """The versions that are kept, newest first."""
        with self._backend.reading():
            return self._store.versions(self.name)

    def rollback(self, to: int | None = None) -> Self:
        """Switch the model and its views to a version, by default the previous one."""
        if to is not None:
            check_whole("to", to, 1, 2**31)
        with self._store.writing():
            self._entry = switching.roll_back(self._store, self.name, to)
        return self

    def _headline(self) -> str:
        version = self._entry.version
        return (
            f'Model "{self.name}", version {self.version}: predicts "{self.target}" as '
            f"{quoted(version.classes)} from {counted(len(self.features), 'feature')}, "
            f"trained on {counted(version.rows, 'row')}."
        )

    def __repr__(self) -> str:
        by_kind: dict[str, list[str]] = {}
        for name, kind in self.features.items():
            by_kind.setdefault(kind, []).append(name)
        kinds = [f"  {kind}: {quoted(columns, 20)}" for kind, columns in by_kind.items()]
        return "\n".join([self._headline(), *kinds])

    def _repr_html_(self) -> str:
        rows = [{"feature": name, "kind": kind} for name, kind in self.features.items()]
        notes = "".join(f"<p>{html.escape(note)}</p>" for note in self.notes)
        table = display.as_html(["feature", "kind"], rows, 30)
        return f"<p>{html.escape(self._headline())}</p>{table}{notes}"


def _kept(keep: Names) -> tuple[str, ...] | None:
    return None if keep is None else names("keep", keep)


def _label(given: Any) -> str | None:
    return None if given is None else labels.text_of(given)

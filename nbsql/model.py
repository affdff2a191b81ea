"""A trained model, and what can be done with it."""

import html
from typing import Any, Literal, Self

from nbsql import display, in_place, switching, training, views
from nbsql.errors import counted, quoted
from nbsql.options import Names, names
from nbsql.prediction import Predict
from nbsql.results import Result
from nbsql.runner import Workspace
from nbsql.sources import Source, open_source
from nbsql.store import Store
from nbsql.version import LogEntry, Version


class Model:
    """A model's name. Each method uses the version that is current when it runs."""

    def __init__(self, store: Store, entry: LogEntry) -> None:
        self._store = store
        self._runner = store.runner
        self._entry = entry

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
        with self._runner.reading():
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
    ) -> Result:
        """The source's rows, or its columns in `keep`, with a label and probabilities for each.

        With `top`, each row gives that many: its likeliest classes in order.
        """
        question = Predict(keep=None if keep is None else names("keep", keep), top=top, plan=plan)
        return Result(self._store, self._current, question, source)

    def predict_in_place(self, table: Source, *, where: str | None = None) -> int:
        """Add or refresh the label and its probability in the table itself.

        `where` is a SQL condition that picks the rows. Returns how many rows changed.
        """
        with Workspace(self._runner) as workspace, self._runner.writing(f"table {table}".lower()):
            version = self._current()
            relation = open_source(workspace, table, version.definition.needs)
            return in_place.predict_in_place(self._store, version, relation, Predict(), where)

    def retrain(self, source: Source = None) -> Self:
        """Train again with the same features and options, by default on the same source."""
        with Workspace(self._runner) as workspace:
            with self._runner.reading():
                definition, counts = training.retrain(workspace, self._current().definition, source)
            with self._store.writing():
                self._entry = switching.publish(self._store, definition, counts, "train")
        return self

    def rollback(self) -> Self:
        """Switch the model and its views to the previous version. A second call switches back."""
        with self._store.writing():
            self._entry = switching.roll_back(self._store, self.name)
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

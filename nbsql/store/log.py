"""The log of versions. Rows never change: a switch appends, and clean-up removes."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from dataclasses import asdict, astuple
from functools import cached_property
from typing import Any

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.definition.features import Feature
from nbsql.definition.history import History
from nbsql.definition.options import Options
from nbsql.definition.origin import Origin
from nbsql.definition.tables import Tables
from nbsql.definition.version import ClassCount, Definition, LogEntry, Version
from nbsql.errors import NbsqlError, suggestion
from nbsql.names import TableName
from nbsql.sources.files import KnownLevels
from nbsql.store import parameters
from nbsql.store.home import Home
from nbsql.store.schema import Schema
from nbsql.tally.counting import Tally
from nbsql.tally.moments import Moments


class Store:
    def __init__(self, backend: Backend, beside: TableName | None = None) -> None:
        """By default, the model tables are in the runner's schema."""
        self.backend = backend
        self._beside = beside
        self._latest: dict[str, LogEntry] = {}

    @cached_property
    def schema(self) -> Schema:
        return Schema(self.backend, self._beside)

    @cached_property
    def home(self) -> Home:
        return Home(self.backend, self.schema.name_of("nbsql_models"))

    @property
    def tables(self) -> Tables:
        return self.schema.tables

    def writing(self) -> AbstractContextManager[None]:
        return self.backend.writing(lock="models")

    def rows(self, table: str, *, order: Sequence[str], **where: object) -> Sequence[Any]:
        if table == self.tables.models:  # the one table whose rows can join an old partition
            self.backend.run(self.backend.sql.refresh(table))
        return self.backend.query("store/rows", table=table, where=where, order=order)

    # Reading

    def names(self) -> list[str]:
        if self.schema.revision() is None:
            return []
        return sorted({row.model for row in self.rows(self.tables.models, order=["sequence"])})

    def log(self, model: str) -> Sequence[Any]:
        """A model's rows in nbsql_models, oldest first."""
        if self.schema.revision() is None:
            return []
        rows = self.rows(self.tables.models, order=["sequence"], model=model)
        return [row for row in rows if row.model == model]  # format 0001 has DuckDB's collation

    def find(self, model: str) -> LogEntry | None:
        log = self.log(model)
        return self.entry(log[-1]) if log else None

    def current(self, model: str) -> LogEntry:
        entry = self.find(model)
        if entry is None:
            hint = suggestion(
                model, self.names(), "Train it first, or check which database is open."
            )
            raise NbsqlError(f'There is no model "{model}". {hint}')
        return entry

    def versions(self, model: str) -> list[dict[str, Any]]:
        """Newest first, each as the entry that made it describes it."""
        current = self.current(model).number
        made = {row.version: row for row in reversed(self.log(model))}
        return [
            {
                "version": number,
                "current": number == current,
                "action": row.action,
                "trained_at": row.trained_at,
                "row_count": row.row_count,
                "tuned": json.loads(row.options)["tune"],
            }
            for number, row in sorted(made.items(), reverse=True)
        ]

    def model_id(self, model: str) -> str | None:
        """None where there is no such model."""
        log = self.log(model)
        return json.loads(log[-1].options).get("model_id", "") if log else None

    def entry(self, row: Any) -> LogEntry:
        entry = self._latest.get(row.model)
        if entry is None or (entry.sequence, entry.version.id) != (row.sequence, row.version_id):
            version = self._read_version(row)
            entry = LogEntry(row.sequence, row.version, row.trained_at, version, row.previous_id)
            self._latest[row.model] = entry
        return entry

    def _read_version(self, row: Any) -> Version:
        backend, tables = self.backend, self.tables
        label = Column(row.target, row.label_type, Family(row.label_family))
        features = self.rows(tables.features, order=["feature_id"], version_id=row.version_id)
        classes = parameters.read_classes(backend, tables, row.version_id, label)
        options, details = json.loads(row.options), json.loads(row.source_details)
        origin = Origin(row.source, details["kind"], details["options"])
        definition = Definition(
            model=row.model,
            model_id=options.pop("model_id", ""),
            history=History.from_stored(
                json.loads(row.batches), row.last_batch, options.pop("history", None)
            ),
            options=Options(**options),
            label=label,
            origin=self.home.source(origin, details.get("home")),
            features={
                each.feature_id: Feature.from_settings(each.kind, json.loads(each.settings))
                for each in features
            },
            biases={each.label: each.bias for each in classes if each.bias},
            notes=tuple(json.loads(row.notes)),
        )
        return Version(
            id=row.version_id,
            definition=definition,
            classes={each.label: ClassCount(each.row_count, each.weight) for each in classes},
            class_values=parameters.class_values(classes, definition),
            levels={each.feature_id: each.levels for each in features if each.levels},
            stored_layout=row.layout,
            curves=parameters.read_curves(backend, tables, row.version_id, len(classes)),
        )

    def known_levels(self, version: Version) -> KnownLevels:
        def levels_of(column: str) -> list[str]:
            if column == version.definition.label.name:
                return version.labels
            places = [place for place in version.definition.level_places if place[0] == column]
            return [
                row.level
                for _, feature_id, stored in places[:1]
                for row in self.backend.query(
                    "store/some_levels",
                    tables=self.tables,
                    version_id=version.id,
                    feature_id=feature_id,
                    stored=stored,
                )
            ]

        return levels_of

    def tally(self, version: Version, tables: Tables | None = None) -> Tally:
        """`tables` may stand in for the store's own."""
        moments: dict[int, dict[str, Moments]] = {}
        for row in self.rows(
            self.tables.numeric_stats, order=["feature_id"], version_id=version.id
        ):
            found = Moments(
                row.row_count, row.weight, row.mean, row.variance, row.mean_rest, row.roundoff
            )
            moments.setdefault(row.feature_id, {})[row.label] = found
        counts = self.backend.dialect.render(
            "store/rows",
            table=(tables or self.tables).value_counts,
            where={"version_id": version.id},
        )
        return Tally(version.classes, moments, f"({counts})")

    # Writing

    def append(self, entry: LogEntry, action: str) -> None:
        """Make a version the current one. This row is the switch."""
        version, definition = entry.version, entry.version.definition
        options = {
            name: value
            for name, value in asdict(definition.options).items()
            if name not in ("features", "exclude")
        } | {"model_id": definition.model_id, "history": definition.history.settings()}
        origin = definition.origin
        row = (
            *(definition.model, entry.sequence, entry.number, action, entry.trained_at),
            *(version.rows, *astuple(definition.label), origin.text),
            json.dumps(
                {"kind": origin.kind, "options": origin.options, "home": self.home.of(origin)}
            ),
            *(json.dumps(options, ensure_ascii=False), json.dumps(definition.notes)),
            *(json.dumps(definition.history.batches), definition.history.last_batch),
            *(version.layout, entry.previous_id, version.id),
        )
        self.backend.scratch.insert(self.tables.models, len(row), [row])
        self._latest[definition.model] = entry

    def unused_versions(self) -> set[str]:
        """The versions that are too old to keep, and those never finished."""
        rows = self.backend.query("store/stored_versions", tables=self.tables)
        numbers: dict[str, dict[int, str]] = defaultdict(dict)
        for row in rows:
            if row.model is not None:
                numbers[row.model][row.version] = row.version_id
        wanted = set()
        for model, last in {row.model: row for row in rows if row.model is not None}.items():
            newest = (version_id for _, version_id in sorted(numbers[model].items(), reverse=True))
            ranked = dict.fromkeys(filter(None, [last.version_id, last.previous_id, *newest]))
            wanted.update([*ranked][: limits.VERSIONS])
        return {row.version_id for row in rows} - wanted

    def remove(self, version_ids: Collection[str]) -> None:
        if version_ids:
            # Backwards, so that an interrupted removal leaves what an interrupted write does.
            for table in reversed(astuple(self.tables)):
                if table != self.tables.views:
                    self.backend.execute(self.backend.sql.delete(table, "version_id", version_ids))

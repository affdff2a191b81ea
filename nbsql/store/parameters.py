"""Writes a tally as a version's rows, and derives its log-probabilities from them in SQL."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import astuple, replace
from typing import Any

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition import labels
from nbsql.definition.tables import Tables
from nbsql.definition.transforms import Bins
from nbsql.definition.version import Curve, Definition, Version
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.store import layout
from nbsql.tally.counting import Tally, count_levels, union


class TableWriter:
    """Appends to the model tables."""

    def __init__(self, backend: Backend, tables: Tables) -> None:
        self.backend = backend
        self.tables = tables

    def insert(self, name: str, rows: Sequence[Sequence[object]]) -> None:
        table = getattr(self.tables, name)
        self.backend.scratch.insert(table, len(rows[0]), rows)
        self.backend.run(self.backend.sql.analyze(table))

    def derive(self, name: str, selects: Sequence[str]) -> None:
        table, columns = getattr(self.tables, name), ", ".join(layout.TABLES[name].types)
        for select in selects:
            self.backend.execute(f"INSERT INTO {table} ({columns})\n{select}")
        self.backend.run(self.backend.sql.analyze(table))


class ScratchWriter(TableWriter):
    """Puts scratch tables in the model tables' places, for a version that nobody is to see."""

    def __init__(self, workspace: Workspace, tables: Tables) -> None:
        super().__init__(workspace.backend, tables)
        self._workspace = workspace

    def insert(self, name: str, rows: Sequence[Sequence[object]]) -> None:
        self._stand_in(name, self._workspace.load(layout.TABLES[name].columns, rows))

    def derive(self, name: str, selects: Sequence[str]) -> None:
        select = f"SELECT * FROM {union([f'({each})' for each in selects])} AS derived"
        self._stand_in(name, self._workspace.save(select))

    def _stand_in(self, name: str, table: str) -> None:
        self.tables = replace(self.tables, **{name: self._workspace.reopenable(table)})


def checked_levels(backend: Backend, definition: Definition, tally: Tally) -> dict[int, int]:
    levels = count_levels(backend, tally)
    if sum(levels.values()) * len(tally.classes) > limits.CELLS:
        largest = max(levels, key=levels.__getitem__)
        raise NbsqlError(
            f"Levels times classes come to more than {limits.CELLS:,}. Exclude or coarsen "
            f'"{definition.features[largest].name}", which has {counted(levels[largest], "level")}.'
        )
    return levels


def given_priors(definition: Definition, classes: Sequence[str]) -> dict[str, float]:
    """The prior that the options give each class. Empty where priors follow the counts."""
    options = definition.options
    priors = options.priors
    if options.text_model == "complement" and "text" in options.kinds.values() and not options.tune:
        priors = priors or "uniform"
    if priors is None:
        return {}
    if isinstance(priors, str):
        return dict.fromkeys(classes, 1 / len(classes))
    found = {labels.find(key, classes, definition.label.family): p for key, p in priors.items()}
    if missing := [label for label in classes if label not in found]:
        raise NbsqlError(f"priors gives none for {quoted(missing)}. Give every class a prior.")
    if not any(found[label] for label in classes):
        raise NbsqlError("priors gives 0 to every class that has rows. Give one of them more.")
    return {label: found[label] for label in classes}


def write(
    sink: TableWriter, version_id: str, definition: Definition, tally: Tally, levels: dict[int, int]
) -> Version:
    backend, model, features = sink.backend, definition.model, definition.features
    ordered = labels.in_order(tally.classes, definition.label.family)
    class_ids = {label: index for index, label in enumerate(ordered)}
    classes = {label: tally.classes[label] for label in ordered}
    priors = given_priors(definition, ordered)
    # In cross-validation, all rows of a class may be held out.
    priors |= {label: 0.0 for label, count in classes.items() if not count.rows}

    def insert(table: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            sink.insert(table, [(model, *row, version_id) for row in rows])

    def select(template: str, **variables: object) -> str:
        variables |= {"version_id": version_id, "options": definition.options}
        tables = sink.tables.for_reading(backend.dialect, sum(levels.values()) * len(classes))
        return backend.dialect.render(template, tables=tables, **variables)

    insert(
        "class_counts",
        [
            (i, label, n.rows, n.weight, priors.get(label), definition.biases.get(label, 0.0))
            for i, (label, n) in enumerate(classes.items())
        ],
    )
    insert(
        "features",
        [
            (i, f.name, f.kind, levels.get(i), f.alpha, f.coefficient, json.dumps(f.settings()))
            for i, f in features.items()
        ],
    )
    insert(
        "bins",
        [
            (i, number, *named)
            for i, feature in features.items()
            for number, part in enumerate(feature.inputs, 1)
            if isinstance(part.transform, Bins)
            for named in part.transform.names.items()
        ],
    )
    insert(
        "numeric_stats",
        [
            (i, features[i].name, class_ids[label], label, *astuple(moments))
            for i, by_label in tally.moments.items()
            for label, moments in by_label.items()
        ],
    )
    sink.derive("log_priors", [select("store/parameters/priors")])
    if levels:
        counts = select(
            "store/value_counts",
            model=model,
            value_counts=tally.value_counts,
            names=[(i, features[i].name) for i in levels],
            class_ids=class_ids.items(),
        )
        sink.derive("value_counts", [counts])
    measured = [i for i, by_label in tally.moments.items() if by_label]
    for table, ids in (("log_likelihoods", levels), ("gaussians", measured)):
        by_template = defaultdict(list)
        for feature_id in sorted(ids):
            by_template[f"store/parameters/{features[feature_id].parameters}"].append(feature_id)
        if by_template:
            sink.derive(table, [select(name, features=some) for name, some in by_template.items()])

    rows = read_classes(backend, sink.tables, version_id, definition.label)
    curves = read_curves(backend, sink.tables, version_id, len(classes)) if measured else {}
    levels = dict(sorted(levels.items()))
    return Version(version_id, definition, classes, class_values(rows, definition), levels, curves)


def read_classes(backend: Backend, tables: Tables, version_id: str, label: Column) -> Sequence[Any]:
    return backend.query("store/classes", tables=tables, version_id=version_id, label=label)


def class_values(rows: Sequence[Any], definition: Definition) -> list[Any]:
    is_boolean = definition.label.family is Family.BOOLEAN  # some engines give 0 and 1
    return [bool(row.value) if is_boolean else row.value for row in rows]


def read_curves(
    backend: Backend, tables: Tables, version_id: str, classes: int
) -> dict[int, list[Curve]]:
    rows = backend.query(
        "store/curves", tables=tables, version_id=version_id, most=limits.PIVOTED_TERMS // classes
    )
    curves = defaultdict(list)
    for feature_id, _, shared, *constants, _ in rows:
        curves[feature_id].append(Curve(bool(shared), *constants))
    return dict(curves)

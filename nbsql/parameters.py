"""Writes a tally as a version's rows, and derives its log-probabilities from them in SQL."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from nbsql import labels, limits
from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError, counted, quoted
from nbsql.runner import Runner
from nbsql.schema import Tables
from nbsql.tally import Tally, count_levels
from nbsql.version import Definition, Version


def checked_levels(runner: Runner, definition: Definition, tally: Tally) -> dict[int, int]:
    levels = count_levels(runner, tally)
    if sum(levels.values()) * len(tally.classes) > limits.CELLS:
        largest = max(levels, key=levels.__getitem__)
        raise NbsqlError(
            f"Levels times classes come to more than {limits.CELLS:,}. Exclude or coarsen "
            f'"{definition.features[largest].name}", which has {counted(levels[largest], "level")}.'
        )
    return levels


def given_priors(definition: Definition, classes: Sequence[str]) -> dict[str, float]:
    """The prior that the options give each class. Empty where priors follow the counts."""
    priors = definition.options.priors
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
    runner: Runner,
    tables: Tables,
    version_id: str,
    definition: Definition,
    tally: Tally,
    levels: dict[int, int],
) -> Version:
    engine, model, features = runner.engine, definition.model, definition.features
    ordered = labels.in_order(tally.classes, definition.label.family)
    class_ids = {label: index for index, label in enumerate(ordered)}
    classes = {label: tally.classes[label] for label in ordered}
    priors = given_priors(definition, ordered)

    def insert(table: str, rows: list[tuple[object, ...]]) -> None:
        if rows:
            engine.insert(runner, table, len(rows[0]) + 2, [(model, *r, version_id) for r in rows])
            runner.run(engine.sql.analyze(table))

    def derive(table: str, template: str, **variables: object) -> None:
        select = engine.render(
            template, tables=tables, version_id=version_id, options=definition.options, **variables
        )
        runner.execute(f"INSERT INTO {table}\n{select}")
        runner.run(engine.sql.analyze(table))

    insert(
        tables.class_counts,
        [
            (i, label, count.rows, count.weight, priors.get(label), definition.biases.get(label, 0))
            for i, (label, count) in enumerate(classes.items())
        ],
    )
    insert(
        tables.features,
        [
            (i, f.name, f.kind, levels.get(i), f.alpha, f.coefficient, json.dumps(f.settings()))
            for i, f in features.items()
        ],
    )
    insert(
        tables.numeric_stats,
        [
            (i, features[i].name, class_ids[label], label, m.rows, m.weight, m.mean, m.variance)
            for i, by_label in tally.moments.items()
            for label, m in by_label.items()
        ],
    )
    if levels:
        derive(
            tables.value_counts,
            "store/value_counts",
            model=model,
            value_counts=tally.value_counts,
            names=[(i, features[i].name) for i in levels],
            class_ids=class_ids.items(),
        )

    derive(tables.log_priors, "parameters/priors")
    by_template = defaultdict(list)
    for feature_id, feature in features.items():
        if feature_id in levels or tally.moments.get(feature_id):
            by_template[feature.parameters].append(feature_id)
    for template, ids in by_template.items():
        table = tables.log_likelihoods if ids[0] in levels else tables.gaussians
        derive(table, f"parameters/{template}", features=ids)

    values = class_values(read_classes(runner, tables, version_id, definition.label), definition)
    shared = read_shared(runner, tables, version_id) if tally.moments else {}
    return Version(version_id, definition, classes, values, dict(sorted(levels.items())), shared)


def read_classes(runner: Runner, tables: Tables, version_id: str, label: Column) -> Sequence[Any]:
    return runner.query("store/classes", tables=tables, version_id=version_id, label=label)


def class_values(rows: Sequence[Any], definition: Definition) -> list[Any]:
    is_boolean = definition.label.family is Family.BOOLEAN  # some engines give 0 and 1
    return [bool(row.value) if is_boolean else row.value for row in rows]


def read_shared(runner: Runner, tables: Tables, version_id: str) -> dict[int, bool]:
    rows = runner.query("store/shared", tables=tables, version_id=version_id)
    return {row.feature_id: bool(row.shared) for row in rows}

"""What a model has learned: each feature's importance, and its distribution in each class."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nbsql.backends.workspace import Workspace
from nbsql.batching import batched
from nbsql.definition.features import Feature
from nbsql.definition.transforms import Bins, Number, Words
from nbsql.definition.version import Version
from nbsql.report import extent
from nbsql.score.explanation import Importance
from nbsql.sources.relations import open_source
from nbsql.store.context import context_for
from nbsql.store.log import Store
from nbsql.terms import MISSING

Shares = tuple[str, list[float]]
"""A level's name, and its share of each coloured class."""


@dataclass(frozen=True)
class Distribution:
    """A feature has levels, normals or words. With none of them, it had no values."""

    name: str
    kind: str
    levels: list[Shares] = field(default_factory=list)
    more_levels: int = 0
    normals: dict[str, tuple[float, float]] = field(default_factory=dict)
    """Label to mean and standard deviation."""
    words: dict[str, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Learned:
    importances: list[dict[str, Any]]
    distributions: list[Distribution]
    """The most important first."""


def read(store: Store, version: Version) -> Learned:
    relation = open_source(Workspace(store.backend), store.schema.name_of("nbsql_features"), {})
    answer = Importance().answer(context_for(store, version, Importance(), relation))
    importances = [
        dict(zip(answer.names, row, strict=True)) for row in store.backend.fetch(answer.sql)
    ]
    places = {row["feature"]: place for place, row in enumerate(importances)}
    # Tuning may use a column several times, with other bins. The weightiest use stands for all.
    by_weight = sorted(version.definition.features.items(), key=lambda each: each[1].coefficient)
    by_name = {feature.name: (feature_id, feature) for feature_id, feature in by_weight}
    features = dict(
        by_name[name] for name in sorted(by_name, key=places.__getitem__)[: extent.FEATURES]
    )
    texts = [each for each, feature in features.items() if feature.kind == Words.kind]
    counted = [each for each in features if each in version.levels and each not in texts]
    coloured = extent.largest_classes(version, extent.COLOURED_CLASSES)
    listed = extent.largest_classes(version, extent.LISTED_CLASSES)
    binned = [each for each in counted if features[each].kind == Bins.kind]

    def by_feature(
        template: str, ids: list[int], classes: list[str], **variables: object
    ) -> dict[int, list[Any]]:
        found = defaultdict(list)
        variables |= {"tables": store.tables, "version_id": version.id, "features": ids}
        variables["class_ids"] = [version.labels.index(label) for label in classes]
        for row in store.backend.query(template, **variables) if ids else ():
            found[row.feature_id].append(row)
        return found

    levels = by_feature("report/levels", counted, coloured, count=extent.LEVELS, binned=binned)
    words = by_feature("report/words", texts, listed, count=extent.WORDS)
    moments, labels = store.tally(version).moments, version.labels

    def distribution(feature_id: int, feature: Feature) -> Distribution:
        name, kind, rows = feature.name, feature.kind, levels[feature_id]
        if kind == Number.kind:
            found = moments.get(feature_id, {})
            normals = {k: (found[k].mean, found[k].variance ** 0.5) for k in coloured if k in found}
            return Distribution(name, kind, normals=normals)
        if kind == Words.kind:
            by_label = defaultdict(list)
            for row in words[feature_id]:
                by_label[labels[row.class_id]].append(row.word)
            return Distribution(name, kind, words=by_label)
        first, *others = (each.transform for each in feature.inputs)
        if isinstance(first, Bins) and not others:
            return Distribution(name, kind, _bins(first, rows))
        if others:
            rows.sort(key=lambda row: _pair_order(feature, row))
        named = [(_level_name(feature, row), _shares([row])) for row in rows]
        return Distribution(name, kind, named, version.levels.get(feature_id, 0) - len(rows))

    return Learned(importances, [distribution(*each) for each in features.items()])


def _shares(rows: Sequence[Any]) -> list[float]:
    return [float(sum(shares)) for shares in zip(*(row[3:] for row in rows), strict=True)]


def _bins(bins: Bins, rows: Sequence[Any]) -> list[Shares]:
    """In their own order. Where there are too many, neighbours are shown as one."""
    present = sorted((row for row in rows if row.level != "-1"), key=lambda row: int(row.level))
    groups = list(batched(present, math.ceil(len(present) / extent.LEVELS) or 1))
    groups += [[row] for row in rows if row.level == "-1"]
    return [(_range(bins, group[0].level, group[-1].level), _shares(group)) for group in groups]


def _pair_order(feature: Feature, row: Any) -> list[Any]:
    sides = zip(feature.inputs, (row.level, row.second_level), strict=True)
    return [int(level) if isinstance(side.transform, Bins) else level for side, level in sides]


def _level_name(feature: Feature, row: Any) -> str:
    return " & ".join(
        _range(part.transform, level, level) if isinstance(part.transform, Bins) else level
        for part, level in zip(feature.inputs, (row.level, row.second_level), strict=False)
    )


def _range(bins: Bins, first: str, last: str) -> str:
    if first == "-1":
        return MISSING
    edges = [None, *short_numbers(bins.edges), None]
    low, high = edges[int(first)], edges[int(last) + 1]
    if low and high:
        return f"{low} to {high}"
    return f"over {low}" if low else f"up to {high}" if high else "any value"


def short_numbers(numbers: Sequence[float]) -> list[str]:
    """With as few digits as tell them apart, from four up."""
    for digits in range(4, 18):
        texts = [f"{float(f'{number:.{digits}g}'):,}".removesuffix(".0") for number in numbers]
        if len(set(texts)) == len(set(numbers)):
            break
    return texts

"""Brings a sample of the training rows into arrays. The same rows give the same arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbsql.definition import labels
from nbsql.definition.features import Categorical, Feature, Text
from nbsql.definition.features.base import NumberFeature
from nbsql.definition.tables import Tables
from nbsql.definition.version import ClassCount, Definition
from nbsql.score.decisions import Choice
from nbsql.tally.rows import TrainingRows
from nbsql.train import dealing, folds
from nbsql.train.dealing import Dealt
from nbsql.train.tuning.search import MAX_CLASSES, sample_size
from nbsql.train.tuning.terms import Array, SampleColumn

_TEXT_FOLDS = 5
_IMPOSSIBLE = -1e200


@dataclass(frozen=True)
class Drawn:
    labels: list[str]
    class_weights: Array
    classes: Array
    weights: Array
    columns: list[SampleColumn]
    incomplete: set[str]
    """The columns that have missing values."""


def draw(
    plain: Definition, rows: TrainingRows, classes: dict[str, ClassCount], tables: Tables
) -> Drawn:
    dialect, features = rows.backend.dialect, list(plain.features.values())
    ordered = labels.in_order(classes, plain.label.family)
    if rows.size > (size := sample_size(len(features), len(classes))):
        rows = dealing.draw(rows, size)
    texts = [f for f in features if isinstance(f, Text) and 2 <= len(classes) <= MAX_CLASSES]
    if texts:
        dealt = dealing.deal(rows, _TEXT_FOLDS, [text.column for text in texts], splits=False)
        rows = dealt.rows
    simple = [feature for feature in features if not isinstance(feature, Text)]
    expressions = [
        dialect.sql.finite(feature.number(dialect, rows.values))
        if isinstance(feature, NumberFeature)
        else dialect.level(rows.values[feature.column])
        for feature in simple
    ]
    select = rows.select(
        rows.label_text, rows.weight or "1", dealing.TURN if texts else "0", *expressions
    )
    found, weights, turns, *cells = zip(*rows.backend.fetch(select), strict=True)

    class_ids = {label: index for index, label in enumerate(ordered)}
    keys = [np.array([class_ids[label] for label in found]), np.array(weights, float)]
    columns = [_column(feature, values) for feature, values in zip(simple, cells, strict=True)]
    order = np.lexsort([np.array(turns), *(column.values for column in columns), *keys[::-1]])
    incomplete = {f.column for f, values in zip(simple, cells, strict=True) if None in values}
    for text in texts:
        scores = _held_out_scores(plain, text, dealt, tables, class_ids)
        columns.append(SampleColumn(text.column, "fixed", scores[np.array(turns, int) - 1]))
    places = {feature.column: index for index, feature in enumerate(features)}
    columns.sort(key=lambda column: places[column.name])
    return Drawn(
        ordered,
        np.array([classes[label].weight for label in ordered]),
        keys[0][order],
        keys[1][order],
        [replace(column, values=column.values[order]) for column in columns],
        incomplete,
    )


def _column(feature: Feature, values: Sequence[Any]) -> SampleColumn:
    if isinstance(feature, Categorical):
        codes = {level: code for code, level in enumerate(sorted(set(values) - {None}))}
        return SampleColumn(
            feature.column, "categorical", np.array([codes.get(v, -1) for v in values])
        )
    kind: Any = feature.kind
    return SampleColumn(feature.column, kind, np.array(values, float))


def _held_out_scores(
    plain: Definition, text: Text, dealt: Dealt, tables: Tables, class_ids: dict[str, int]
) -> Array:
    """By turn and class: a text's log-likelihood under a model that has not seen the row."""
    rows, options = dealt.rows, replace(plain.options, priors="uniform")
    alone = replace(plain, options=options, features={1: text})
    scores = np.full((rows.size * 2, len(class_ids)), np.nan)
    for fold in folds.held_out(dealt, alone, tables) if rows.size > 1 else ():
        known = [class_ids[label] for label in fold.scorer.parameters.version.labels]
        choice = fold.scorer.planned(Choice(probabilities=range(len(known)), logarithms=True))
        plan = fold.scorer.plan(fold.source, {"_turn": dealing.TURN}, choice)
        columns = ["_turn", *(f"_probability_{each}" for each in choice.probabilities)]
        select = plan.select("score/some_columns", columns=columns)
        found = np.array(rows.backend.fetch(select), float)
        scores[np.ix_(found[:, 0].astype(int) - 1, known)] = found[:, 1:]
    # A class that the fold's model has no row of counts as the least likely.
    unknown = ~(scores > _IMPOSSIBLE)
    return np.where(unknown, np.where(unknown, 0, scores).min(axis=1, keepdims=True), scores)

"""Brings a sample of the training rows into arrays. The same rows give the same arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nbsql.definition import labels
from nbsql.definition.features import Feature, Input
from nbsql.definition.tables import Tables
from nbsql.definition.transforms import Number, Words
from nbsql.definition.version import ClassCount, Definition
from nbsql.dialects import Dialect
from nbsql.score.decisions import Choice
from nbsql.tally.rows import TrainingRows
from nbsql.terms import Key, Value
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
    """Each is named by its plain feature's id, since one source column may have several."""
    incomplete: set[str]
    """Those that have missing values."""


def draw(
    plain: Definition, rows: TrainingRows, classes: dict[str, ClassCount], tables: Tables
) -> Drawn:
    dialect, features = rows.backend.dialect, {str(i): f for i, f in plain.features.items()}
    ordered = labels.in_order(classes, plain.label.family)
    if rows.size > (size := sample_size(len(features), len(classes))):
        rows = dealing.draw(rows, size)
    texts = {name: f for name, f in features.items() if f.kind == Words.kind}
    simple = {name: f.inputs[0] for name, f in features.items() if name not in texts}
    if texts := texts if 2 <= len(classes) <= MAX_CLASSES else {}:
        dealt = dealing.deal(rows, _TEXT_FOLDS, [f.name for f in texts.values()], splits=False)
        rows = dealt.rows
    expressions = [_expression(dialect, each, rows.values[each.column]) for each in simple.values()]
    select = rows.select(
        rows.label_text, rows.weight or "1", dealing.TURN if texts else "0", *expressions
    )
    found, weights, turns, *cells = zip(*rows.backend.fetch(select), strict=True)

    class_ids = {label: index for index, label in enumerate(ordered)}
    keys = [np.array([class_ids[label] for label in found]), np.array(weights, float)]
    columns = [_column(name, simple[name], some) for name, some in zip(simple, cells, strict=True)]
    order = np.lexsort([np.array(turns), *(column.values for column in columns), *keys[::-1]])
    incomplete = {name for name, values in zip(simple, cells, strict=True) if None in values}
    for name, text in texts.items():
        scores = _held_out_scores(plain, text, dealt, tables, class_ids)
        columns.append(SampleColumn(name, "fixed", scores[np.array(turns, int) - 1]))
    columns.sort(key=lambda column: int(column.name))
    return Drawn(
        ordered,
        np.array([classes[label].weight for label in ordered]),
        keys[0][order],
        keys[1][order],
        [replace(column, values=column.values[order]) for column in columns],
        incomplete,
    )


def _expression(dialect: Dialect, read: Input, value: Value) -> str:
    """A level, or a number that is not yet cut into bins."""
    if isinstance(read.transform, Number):
        return str(dialect.sql.finite(dialect.number(value)))
    key = read.transform.apply(dialect, value, read.family)
    assert isinstance(key, Key)
    return str(dialect.sql.level(key.sql, key.family))


def _column(name: str, read: Input, values: Sequence[Any]) -> SampleColumn:
    if isinstance(read.transform, Number):
        kind: Any = read.transform.kind
        return SampleColumn(name, kind, np.array(values, float))
    codes = {level: code for code, level in enumerate(sorted(set(values) - {None}))}
    return SampleColumn(name, "categorical", np.array([codes.get(v, -1) for v in values]))


def _held_out_scores(
    plain: Definition, text: Feature, dealt: Dealt, tables: Tables, class_ids: dict[str, int]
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

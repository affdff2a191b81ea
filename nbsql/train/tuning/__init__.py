"""Turns a plain model's definition into a tuned one.

`drawing` brings a bounded sample out of the database, and `search` chooses from it. The counts
themselves come later, from every row.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from nbsql.definition.features import Binned, Categorical, Feature, Pair
from nbsql.definition.tables import Tables
from nbsql.definition.version import ClassCount, Definition
from nbsql.errors import counted, quoted, require
from nbsql.tally.rows import TrainingRows

if TYPE_CHECKING:
    from nbsql.train.tuning.terms import Side, TunedTerm

_DIGITS = 6
"""The search's last digits depend on the order in which it summed."""


def tuned(
    plain: Definition, rows: TrainingRows, classes: dict[str, ClassCount], tables: Tables
) -> Definition:
    for module in ("numpy", "scipy"):
        require(module, extra="tune")
    from nbsql.train.tuning.drawing import draw
    from nbsql.train.tuning.search import search

    sample = draw(plain, rows, classes, tables)
    tuning = search(sample.columns, sample.classes, sample.weights, sample.class_weights)
    if tuning is None:
        note = (
            "There are too few rows or classes to tune on, or too many classes: the model is plain."
        )
        return replace(plain, notes=(*plain.notes, note))

    by_column = {feature.column: feature for feature in plain.features.values()}
    features = [_feature(term, by_column, sample.incomplete) for term in tuning.terms]
    used = {column for feature in features for column in feature.needs}
    unused = [column for column in by_column if column not in used]
    pairs = sum(isinstance(feature, Pair) for feature in features)
    note = f"Tuning kept {counted(len(features), 'term')}, {pairs} of them pairs of columns."
    note += f" It left out {quoted(unused)}." if unused else ""
    biases = zip(sample.labels, tuning.biases, strict=True)
    return replace(
        plain,
        features=dict(enumerate(features, 1)),
        biases={label: round(bias, _DIGITS) for label, bias in biases if round(bias, _DIGITS)},
        notes=(*plain.notes, note),
    )


def _feature(term: "TunedTerm", plain: dict[str, Feature], incomplete: set[str]) -> Feature:
    first = plain[term.parts[0].column]
    coefficient = float(f"{term.coefficient:.{_DIGITS}g}")
    if term.shape != "lookup":
        return replace(first, coefficient=coefficient)
    sides = tuple(_side(part, plain[part.column], part.column in incomplete) for part in term.parts)
    lookup = Pair(column=first.column, family=first.family, sides=sides) if sides[1:] else sides[0]
    alpha = float(f"{term.alpha:.{_DIGITS}g}")
    return replace(lookup, alpha=alpha, alpha_by_size=True, coefficient=coefficient)


def _side(part: "Side", plain: Feature, incomplete: bool) -> Categorical | Binned:
    column, family = plain.column, plain.family
    if part.edges is None:
        assert isinstance(plain, Categorical)
        return replace(plain, counts_missing=incomplete)
    return Binned(column=column, family=family, edges=part.edges, counts_missing=incomplete)

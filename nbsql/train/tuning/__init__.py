"""Turns a plain model's definition into a tuned one.

`drawing` brings a bounded sample out of the database, and `search` chooses from it. The counts
themselves come later, from every row.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from nbsql.definition.features import Feature, Input
from nbsql.definition.tables import Tables
from nbsql.definition.transforms import Bins, Level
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

    features = [_feature(term, plain.features, sample.incomplete) for term in tuning.terms]
    used = {column for feature in features for column in feature.needs}
    unused = [column for column in plain.needs if column not in used]
    pairs = sum(len(feature.inputs) > 1 for feature in features)
    note = f"Tuning kept {counted(len(features), 'term')}, {pairs} of them pairs of columns."
    note += f" It left out {quoted(unused)}." if unused else ""
    biases = zip(sample.labels, tuning.biases, strict=True)
    return replace(
        plain,
        features=dict(enumerate(features, 1)),
        biases={label: round(bias, _DIGITS) for label, bias in biases if round(bias, _DIGITS)},
        notes=(*plain.notes, note),
    )


def _feature(term: "TunedTerm", plain: dict[int, Feature], incomplete: set[str]) -> Feature:
    coefficient = float(f"{term.coefficient:.{_DIGITS}g}")
    if term.shape != "lookup":
        return replace(plain[int(term.parts[0].column)], coefficient=coefficient)
    inputs = tuple(_input(p, plain[int(p.column)], p.column in incomplete) for p in term.parts)
    return Feature(inputs, float(f"{term.alpha:.{_DIGITS}g}"), True, coefficient)


def _input(side: "Side", plain: Feature, incomplete: bool) -> Input:
    (read,) = plain.inputs
    if side.edges is not None:
        return replace(read, transform=Bins(side.edges, incomplete))
    assert isinstance(read.transform, Level)
    return replace(read, transform=replace(read.transform, counts_missing=incomplete))

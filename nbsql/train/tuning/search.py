"""Chooses a tuned model's terms, coefficients and biases from a sample of the table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import nlargest
from operator import itemgetter

import numpy as np

from nbsql.train.tuning.binning import Partition, crossed, partitions
from nbsql.train.tuning.candidates import Candidate, bundle, fixed, gaussian, lookup
from nbsql.train.tuning.fitting import PLAIN_COEFFICIENT, Fit
from nbsql.train.tuning.pairs import ColumnPair, promising_pairs
from nbsql.train.tuning.pruning import PRICE, select
from nbsql.train.tuning.sample import Sample, prepare
from nbsql.train.tuning.terms import Array, SampleColumn, Side, TunedTerm, Tuning

__all__ = ["SampleColumn", "Side", "TunedTerm", "Tuning", "sample_size", "search"]

# Below this many observations, leaving one out says too little to overrule the plain model.
MIN_OBSERVATIONS = 50
# A plain term keeps the benefit of the doubt unless, alone, it falls this far short of its price.
DOUBT = 2.0
# The biases' Hessian has a row and a column per class.
MAX_CLASSES = 2_000
# A fit holds this many leave-one-out values, and its time is cubic in the candidates.
MAX_VALUES = 40_000_000
MAX_CANDIDATES = 200
# Only the strongest columns are paired, since pairs grow with the square of the columns.
# The others' plain terms share one coefficient: too weak one by one, they may still add up.
LEADING_COLUMNS = 32
# Each round looks for what earlier pairs left unexplained, if the last one cut the loss enough.
ROUNDS = 5
WORTH_ANOTHER_ROUND = 0.02
PAIRS_PER_ROUND = 60


def sample_size(columns: int, classes: int) -> int:
    """The most rows worth sampling: fewer for a wide table, or one with very many classes."""
    return max(5_000, min(60_000, 2_500_000 // max(columns, 1), 20_000_000 // max(classes, 1)))


def search(
    columns: Sequence[SampleColumn], classes: Array, weights: Array, class_weights: Array
) -> Tuning | None:
    """The tuning for these rows, or None where the plain model should be trained instead.

    `classes` numbers each row's class, `weights` are positive, and `class_weights` has each
    class's weight in the whole table. If no column tells the classes apart, there are no terms.
    """
    if not columns or not 2 <= len(np.unique(classes)) <= MAX_CLASSES:
        return None
    sample = prepare(columns, classes, weights.astype(float), len(class_weights))
    if round(sample.totals.sum()) < MIN_OBSERVATIONS:
        return None
    room = min(MAX_CANDIDATES, MAX_VALUES // (len(sample.totals) * len(sample.scored)))
    cuts = {c.name: cut for c in columns if c.kind != "fixed" and (cut := partitions(c, sample))}

    best_alone = nlargest(room, _singles(columns, cuts, sample), key=itemgetter(0))
    singles = [candidate for _, candidate in best_alone]
    by_strength = list(dict.fromkeys([*(c.term.parts[0].column for c in singles), *cuts]))
    leading = by_strength[:LEADING_COLUMNS]
    others = _singles([column for column in columns if column.name not in leading], cuts, sample)
    new = [c for c in singles if c.term.parts[0].column in leading or not c.plain]
    model = select(sample, new + bundle(c for _, c in others if c.plain), None, len(columns))

    paired = [cuts[name] for name in leading if name in cuts]
    tried: set[ColumnPair] = set()
    for _ in range(ROUNDS):
        pairs = promising_pairs(paired, sample, model.probabilities, tried)
        if not (pairs := pairs[: min(PAIRS_PER_ROUND, room // 3)]):
            break
        tried.update(pairs)
        # Beside the lookups of its own two sides, a pair can act as a pure interaction.
        sides = dict.fromkeys(side for pair in pairs for side in pair)
        known = {c.term.parts: c for c in singles if c.term.shape == "lookup"}
        in_use = {candidate.terms for candidate in model.candidates}
        new = [known.get(side.parts) or lookup(side, sample) for side in sides]
        new = [candidate for candidate in new if candidate.terms not in in_use]
        new += [lookup(crossed(*pair), sample) for pair in pairs]
        before, model = model, select(sample, new, model, len(columns))
        if _loss(model, sample) > (1 - WORTH_ANOTHER_ROUND) * _loss(before, sample):
            break

    biases = np.zeros(len(class_weights))
    biases[sample.present] = model.biases
    return Tuning(_terms(model, columns), tuple(biases.tolist()))


def _loss(model: Fit, sample: Sample) -> float:
    return -float(sample.scored_weights @ np.log(model.probabilities[sample.truth]))


def _terms(model: Fit, columns: Sequence[SampleColumn]) -> tuple[TunedTerm, ...]:
    """Each term once, in the columns' order, with the pairs last."""
    coefficients: defaultdict[TunedTerm, float] = defaultdict(float)
    for candidate, coefficient in zip(model.candidates, model.coefficients.tolist(), strict=True):
        for term in candidate.terms:
            coefficients[term] += coefficient
    place = {column.name: index for index, column in enumerate(columns)}
    terms = sorted(coefficients, key=lambda t: (len(t.parts), [place[p.column] for p in t.parts]))
    return tuple(replace(term, coefficient=coefficients[term]) for term in terms)


def _singles(
    columns: Sequence[SampleColumn], cuts: dict[str, list[Partition]], sample: Sample
) -> Iterator[tuple[float, Candidate]]:
    """Each column's own candidates, with the log-likelihood that they gain alone."""
    baseline, _ = sample.predict(np.zeros((len(sample.totals), len(sample.scored)), np.float32))
    price = PRICE * sample.scored_weights.sum()
    for column in columns:
        cut = cuts.get(column.name, [])
        # The first option is the column's term in the plain model.
        options = [fixed(column, sample)] if column.kind == "fixed" else []
        options += [gaussian(column, sample)] if column.kind == "numeric" and cut else []
        options += [lookup(partition, sample) for partition in cut[-1:]]
        for option in options:
            gain = baseline - sample.predict(PLAIN_COEFFICIENT * option.values)[0]
            yield gain, replace(option, plain=option is options[0] and gain > price - DOUBT)

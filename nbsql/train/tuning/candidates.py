"""Each term's values on the scored rows, as if the row itself had not been trained on."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nbsql.train.tuning.binning import Partition
from nbsql.train.tuning.sample import Sample
from nbsql.train.tuning.terms import Array, SampleColumn, Side, TunedTerm

# The pseudo-observations per cell, over all classes, that a lookup chooses from.
SMOOTHINGS = (0.5, 2.0, 8.0, 32.0, 128.0)
# A log-likelihood this far below the best class's rules the class out; more could overflow.
FLOOR = -1e4
# What rounding may leave of a subtraction, relative to its operands.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Candidate:
    terms: tuple[TunedTerm, ...]
    """One term, or a bundle that shares a coefficient."""
    values: Array
    """As (classes, scored rows). Only the differences between classes matter."""
    plain: bool = False
    """Whether the plain model has this term too, and the sample does not speak against it."""

    @property
    def term(self) -> TunedTerm:
        return self.terms[0]


def lookup(partition: Partition, sample: Sample) -> Candidate:
    """Up to a constant, the smoothed term is ln(1 + count / (smoothing * the class's share))."""
    # Cells without a scored row share cell 0, so that 100,000 levels take no more memory.
    needed = np.zeros(partition.size, dtype=bool)
    needed[partition.cells[sample.scored]] = True
    renumbered = (needed.cumsum() * needed)[partition.cells]
    counts = sample.count(renumbered, int(needed.sum()) + 1)

    cells, classes = renumbered[sample.scored], sample.truth[0]
    held_out, total = sample.held_out[sample.scored], sample.totals.sum()
    own = np.maximum(counts[classes, cells] - held_out, 0)
    in_cell = np.maximum(counts.sum(axis=0)[cells] - held_out, 0)
    own_share = np.maximum((sample.totals[classes] - held_out) / total, ROUNDING)

    def likelihood(smoothing: float) -> float:
        posterior = (own + smoothing * own_share) / (in_cell + smoothing)
        return float(sample.scored_weights @ np.log(posterior))

    smoothing = max(SMOOTHINGS, key=likelihood)
    table = np.log1p(counts / (smoothing * sample.totals[:, None] / total))
    values = table.astype(np.float32).take(cells, axis=1)
    values[sample.truth] = np.log1p(own / (smoothing * own_share))
    term = TunedTerm("lookup", partition.parts, smoothing * sample.alpha_unit)
    return Candidate((term,), _relative(values))


def gaussian(column: SampleColumn, sample: Sample) -> Candidate:
    term = TunedTerm("gaussian", (Side(column.name),))
    known = np.isfinite(column.values)
    x = np.where(known, column.values, 0.0)
    if not known.any() or x[known].min() == x[known].max():
        return Candidate((term,), np.zeros((len(sample.totals), len(sample.scored)), np.float32))
    weights = sample.weights * known
    x /= np.abs(x).max()
    centre = np.average(x, weights=weights)
    overall = np.average((x - centre) ** 2, weights=weights)
    # Moments about one of the class's own values stay exact beside another class's outliers.
    origins = np.full(len(sample.totals), centre)
    origins[sample.classes[known]] = x[known]
    powers = np.vander(x - origins[sample.classes], 3, increasing=True).T * known
    moments = np.array([np.bincount(sample.classes, sample.weights * power) for power in powers])

    def log_density(classes: Array, left_out: Array | float) -> Array:
        weight, first, second = moments[:, classes] - left_out
        empty = weight <= ROUNDING * moments[0, classes]
        weight = np.where(empty, 1.0, weight)
        squares = second - first**2 / weight
        flat = empty | (squares <= ROUNDING * moments[2, classes] + 1e-200)
        mean = np.where(empty, centre, origins[classes] + first / weight)
        variance = np.where(flat, overall / np.maximum(weight, 1), squares / weight)
        return np.asarray(-((x[sample.scored] - mean) ** 2 / variance + np.log(variance)) / 2)

    values = log_density(np.arange(len(origins))[:, None], 0.0)
    values[sample.truth] = log_density(
        sample.truth[0], (sample.held_out * powers)[:, sample.scored]
    )
    return Candidate((term,), _relative(values * known[sample.scored]))


def fixed(column: SampleColumn, sample: Sample) -> Candidate:
    values = column.values[np.ix_(sample.scored, sample.present)].T
    return Candidate((TunedTerm("fixed", (Side(column.name),)),), _relative(values))


def bundle(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Their sum as one candidate, if there are any."""
    terms: tuple[TunedTerm, ...] = ()
    total = np.zeros(())
    for candidate in candidates:
        terms, total = terms + candidate.terms, total + candidate.values
    return [Candidate(terms, _relative(total))] if terms else []


def _relative(values: Array) -> Array:
    return np.ascontiguousarray(np.maximum(values - values.max(axis=0), FLOOR), dtype=np.float32)

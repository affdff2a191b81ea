"""Keeps only the terms that earn their place."""

from collections.abc import Sequence

import numpy as np

from nbsql.train.tuning.candidates import Candidate
from nbsql.train.tuning.fitting import Fit, fit
from nbsql.train.tuning.sample import Sample
from nbsql.train.tuning.terms import Array

# A term is a join in every prediction, so it must save this much log-loss per row...
PRICE = 2e-4
# ...and beyond this many terms, much more.
MANY_TERMS = 100
PRICE_BEYOND = 3e-3
# A bundle's terms pay this share: the quadratic model understates what so large a part is worth.
BUNDLE_DISCOUNT = 0.2
# The best of many useless terms gains about this times ln(columns), per column in the term.
CHANCE = 0.5


def select(sample: Sample, new: Sequence[Candidate], earlier: Fit | None, columns: int) -> Fit:
    """Fits the new candidates beside the earlier ones, then drops and refits until all pay."""
    candidates = [*new, *(earlier.candidates if earlier else ())]
    start = np.append(np.zeros(len(new)), earlier.coefficients if earlier else ())
    current = fit(sample, candidates, start, earlier, adapt=True)
    while True:
        kept, start = _prune(current, sample.scored_weights.sum(), CHANCE * np.log(columns))
        if len(kept) == len(current.candidates):
            return current
        current = fit(sample, kept, start, current, adapt=False)


def _prune(current: Fit, rows: float, chance: float) -> tuple[list[Candidate], Array]:
    """Drops the terms that the others best make up for, and shifts the others to do so."""
    used = np.flatnonzero(np.abs(current.coefficients) > 1e-7)
    candidates = [current.candidates[index] for index in used.tolist()]
    luck = np.array([0 if c.plain else chance * len(c.term.parts) for c in candidates])
    joins = np.array([max(1, BUNDLE_DISCOUNT * len(c.terms)) for c in candidates])
    prices = np.maximum(luck, rows * PRICE * joins)
    coefficients = current.coefficients[used]
    covariance = np.linalg.inv(current.curvature[np.ix_(used, used)])
    kept = list(range(len(used)))
    # The quadratic model holds only nearby, so drop at most half before fitting again.
    while len(kept) > len(used) // 2:
        worth = coefficients[kept] ** 2 / covariance.diagonal()[kept] / 2
        crowding = rows * PRICE_BEYOND if len(kept) > MANY_TERMS else 0
        surplus = worth - np.maximum(prices[kept], crowding)
        if surplus.min() >= 0:
            break
        weakest = kept.pop(int(surplus.argmin()))
        influence = covariance[weakest] / covariance[weakest, weakest]
        coefficients -= influence * coefficients[weakest]
        covariance -= np.outer(influence, covariance[weakest])
    return [candidates[index] for index in kept], coefficients[kept]

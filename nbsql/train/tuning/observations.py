"""Decides what one observation is, since that is what leave-one-out must leave out.

Leaving out too little rewards terms that memorise rows. Leaving out too much makes a cell
look like evidence against its own class.
"""

from collections.abc import Sequence

import numpy as np

from nbsql.train.tuning.terms import Array, SampleColumn

# A row lighter than this share of the heaviest changes nothing, and could underflow.
LIGHTEST = 1e-12
# Equal rows arise naturally if this share of the distinct rows differ from another only in class.
NATURAL_SHARE = 0.1
# They are copies if the numeric columns alone allow this many combinations per row.
COMBINATIONS_PER_ROW = 100
# Or if the numbers are about as varied as the distinct rows, which are many and have few copies.
MANY_DISTINCT = 50
FEW_COPIES = 10
# 2 ** 64 over the golden ratio: multiplying by it spreads a value's bits over the hash.
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def in_observations(
    columns: Sequence[SampleColumn], classes: Array, weights: Array
) -> tuple[Array, Array, float]:
    """Each row's weight and the weight held out with it, in a unit that is returned last."""
    keys = _hashed([column.values for column in columns if column.kind != "fixed"], len(classes))
    distinct, groups = np.unique(keys + classes.astype(np.uint64), return_inverse=True)
    natural = len(np.unique(keys)) < (1 - NATURAL_SHARE) * len(distinct)
    whole = weights.min() < weights.max() < 1 / LIGHTEST and not (weights % 1).any()
    if natural and whole and len(distinct) == len(classes):
        # An aggregated table: each weight counts observations.
        return weights, np.ones(len(weights)), 1.0

    numbers = [column.values for column in columns if column.kind in ("numeric", "binned")]
    variety = sum(np.log(len(np.unique(values))) for values in numbers)
    many = len(distinct) >= max(MANY_DISTINCT, len(classes) / FEW_COPIES)
    needed = len(distinct) / 2 if many else COMBINATIONS_PER_ROW * len(classes)
    copied = not natural and variety > np.log(needed)
    relative = np.maximum(weights / weights.max(), LIGHTEST)
    held_out = np.bincount(groups, relative)[groups] if copied else relative
    # In this unit, weights of any scale total Kish's effective sample size.
    unit = float(np.average(held_out, weights=relative))
    return relative / unit, held_out / unit, unit * float(weights.max())


def _hashed(columns: Sequence[Array], rows: int) -> Array:
    keys = np.zeros(rows, dtype=np.uint64)
    for values in columns:
        keys ^= values.astype(np.float64).view(np.uint64)
        keys = (keys ^ (keys >> np.uint64(32))) * SCRAMBLE
    return keys

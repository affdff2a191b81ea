"""Finds the pairs of columns in whose cells the current fit goes wrong."""

from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import combinations
from operator import itemgetter

import numpy as np
from scipy.sparse import csc_array

from nbsql.train.tuning.binning import Partition
from nbsql.train.tuning.sample import Sample
from nbsql.train.tuning.terms import Array

ColumnPair = tuple[Partition, Partition]

# A coarse and a fine grid over the same two columns make up for each other's faults.
RESOLUTIONS_PER_PAIR = 2
# A grid with more cells than this per scored row is too empty to judge.
MAX_CELLS_PER_ROW = 2
# Added to a cell's variance, so that one surprising row cannot recommend a pair.
DAMPING = 1.0


def promising_pairs(
    columns: Sequence[Sequence[Partition]],
    sample: Sample,
    probabilities: Array,
    tried: Collection[ColumnPair],
) -> list[ColumnPair]:
    """Best first, the untried pairs whose cells hold more error than chance explains."""
    errors = sample.errors(probabilities)
    expected = probabilities * (1 - probabilities) * sample.scored_weights
    chance = errors**2 * (sample.held_out / sample.weights)[sample.scored]
    by_row = np.stack([errors, chance, (expected + chance) / 2])
    # With two classes, one's errors mirror the other's.
    by_row = by_row[:, 1:] if len(errors) == 2 else by_row
    rows = len(sample.scored)
    by_row = np.ascontiguousarray(by_row.reshape(-1, rows).T, dtype=np.float32)
    ones, starts = np.ones(rows, np.float32), np.arange(rows + 1, dtype=np.int32)
    cells = {p: p.cells[sample.scored].astype(np.int32) for column in columns for p in column}

    def promise(first: Partition, second: Partition) -> float:
        """The log-likelihood to gain from a shrunken correction per cell and class."""
        joint, size = cells[first] * second.size + cells[second], first.size * second.size
        by_cell = csc_array((ones, joint, starts), shape=(size, rows)) @ by_row
        error, noise, variance = by_cell.reshape(size, 3, -1).swapaxes(0, 1)
        found = float((error**2 / (variance + DAMPING)).sum())
        excess = found - float((noise / (variance + DAMPING)).sum())
        return max(excess, 0) ** 2 / (found + 1)

    ranked: list[tuple[float, ColumnPair]] = []
    for left, right in combinations(columns, 2):
        grids = [
            (promise(first, second), (first, second))
            for first, second in dict.fromkeys(zip(left, right, strict=True))
            if first.size * second.size <= MAX_CELLS_PER_ROW * rows and (first, second) not in tried
        ]
        ranked += nlargest(RESOLUTIONS_PER_PAIR, grids, key=itemgetter(0))
    ranked.sort(key=itemgetter(0), reverse=True)
    return [pair for gain, pair in ranked if gain > np.log(len(ranked) + 1)]

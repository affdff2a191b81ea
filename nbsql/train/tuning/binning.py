"""Cuts a column into cells, at several resolutions."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from nbsql.train.tuning.sample import Sample
from nbsql.train.tuning.terms import Array, SampleColumn, Side

# Equal-frequency bins need no signal in the column itself, so they can find pure interactions.
EVEN_BINS = (2, 3, 5, 8, 16)
# Supervised bins find sharp thresholds: a few for pairs, and as many as pay off for the column.
SUPERVISED_BINS = (2, 4, 8, 32)
# Supervised edges are chosen among this many quantiles.
GRID = 256
# A split is the best of many, so its gain must beat what chance gives by this factor.
SPLIT_MARGIN = 1.75


@dataclass(frozen=True, eq=False)
class Partition:
    parts: tuple[Side, ...]
    cells: Array
    """Each row's cell, below `size`. Missing values have a cell of their own."""
    size: int


def partitions(column: SampleColumn, sample: Sample) -> list[Partition]:
    """One partition per resolution, ending with the best on its own. Empty for a constant."""
    resolutions = len(EVEN_BINS) + len(SUPERVISED_BINS)
    if column.kind == "categorical":
        levels, cells = np.unique(column.values, return_inverse=True)
        whole = Partition((Side(column.name),), cells, len(levels))
        return [whole] * resolutions if len(levels) > 1 else []
    known = np.isfinite(column.values)
    if not known.any():
        return []
    grid = _grid(column.values[known], sample.weights[known])
    if known.all() and not len(grid):
        return []
    missing = len(grid) + 1
    steps = np.where(known, np.searchsorted(grid, column.values), missing)
    counts = sample.count(steps, missing + 1)[:, :missing]
    splits = _supervised_splits(counts)
    choices = [tuple(_even_splits(counts, bins)) for bins in EVEN_BINS]
    choices += [tuple(sorted(splits[: bins - 1])) or choices[0] for bins in SUPERVISED_BINS]

    def cut(at: tuple[int, ...]) -> Partition:
        bins = np.append(np.searchsorted(at, np.arange(missing)), len(at) + 1)
        edges = tuple(float(grid[step]) for step in at)
        return Partition((Side(column.name, edges),), bins.astype(np.int32)[steps], len(at) + 2)

    distinct = {at: cut(at) for at in set(choices)}
    return [distinct[at] for at in choices]


def _grid(values: Array, weights: Array) -> Array:
    """Possible edges, each halfway between two neighbouring values."""
    distinct, ranks = np.unique(values, return_inverse=True)
    gaps = np.arange(len(distinct) - 1)
    if len(gaps) > GRID:
        # Quantiles of the distinct values keep the detail in a column that is mostly zeros.
        shares = np.linspace(0, 1, GRID // 2, endpoint=False)
        by_rows = np.searchsorted(np.bincount(ranks, weights).cumsum(), shares * weights.sum())
        gaps = np.intersect1d(gaps, np.append(by_rows, (shares * len(gaps)).astype(int)))
    low, high = distinct[gaps], distinct[gaps + 1]
    middle = low / 2 + high / 2
    return np.where((low <= middle) & (middle < high), middle, low)


def _even_splits(counts: Array, bins: int) -> list[int]:
    below = counts.sum(axis=0).cumsum()[:-1] / counts.sum()
    if len(below) < bins:
        return list(range(len(below)))
    return sorted({int(np.abs(below - step / bins).argmin()) for step in range(1, bins)})


def _supervised_splits(counts: Array) -> list[int]:
    """Splits in order of the likelihood they gain, for as long as that beats chance."""
    below = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))

    def likelihood(counts: Array) -> Array:
        total = counts.sum(axis=0)
        return np.asarray(xlogy(counts, counts).sum(axis=0) - xlogy(total, total))

    def best(start: int, stop: int) -> tuple[float, int, int, int]:
        if stop - start < 2:
            return 0.0, start, start, stop
        inner, first, last = below[:, start + 1 : stop], below[:, [start]], below[:, [stop]]
        gains = likelihood(inner - first) + likelihood(last - inner) - likelihood(last - first)
        chance = SPLIT_MARGIN * (np.log(stop - start) + np.count_nonzero(last - first) / 2)
        return float(gains.max() - chance), start, start + 1 + int(gains.argmax()), stop

    splits: list[int] = []
    spans = [best(0, counts.shape[1])]
    while len(splits) + 1 < max(SUPERVISED_BINS) and max(spans)[0] > 0:
        spans.sort()
        _, start, middle, stop = spans.pop()
        splits.append(middle - 1)
        spans += [best(start, middle), best(middle, stop)]
    return splits


def crossed(first: Partition, second: Partition) -> Partition:
    cells = first.cells * second.size + second.cells
    return Partition(first.parts + second.parts, cells, first.size * second.size)

"""Means and variances of numbers by class, precise whatever their offset and units."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from nbsql.batching import batched
from nbsql.errors import NbsqlError
from nbsql.tally.rows import Cell, ColumnStart, TrainingRows, cell_of

# A variance is a square, and must fit in a double.
_LARGEST = 1e150
_SMALLEST = 1e-150
# Sums of squares lose as many digits as the mean square has more than the variance.
_WORST_CONDITION = 200
_EQUAL_WITHIN = 1e-15
_EPSILON = sys.float_info.epsilon


@dataclass(frozen=True)
class Moments:
    rows: int
    weight: float
    mean: float
    variance: float
    """The population's. Exactly 0 where all values are equal."""
    mean_rest: float = 0.0
    """What the mean lost in rounding, which would add up over many updates."""
    roundoff: float = 0.0
    """About how far rounding may have moved weight times variance."""


@dataclass(frozen=True)
class Measured:
    name: str
    number: str
    start: ColumnStart


MomentsByLabel = dict[str, Moments]
MomentsByCell = dict[Cell, Moments]


def measure(rows: TrainingRows, numbers: Mapping[int, Measured]) -> dict[int, MomentsByCell]:
    """Each feature's moments in each class that has values."""
    moments: dict[int, MomentsByCell] = {}
    for ids in batched(numbers, 100):
        quick = _in_one_scan(rows, [numbers[each] for each in ids])
        moments |= {
            each: found for each, found in zip(ids, quick, strict=True) if found is not None
        }
    for ids in batched([each for each in numbers if each not in moments], 100):
        moments |= zip(ids, _in_two_scans(rows, [numbers[each] for each in ids]), strict=True)
    return moments


def _in_one_scan(rows: TrainingRows, numbers: Sequence[Measured]) -> list[MomentsByCell | None]:
    """None for a number that holds NaN, or whose variance in some class came out imprecise."""
    shifts = [_shift(each.start, rows) for each in numbers]
    groups = rows.backend.query(
        "tally/moments",
        rows=rows,
        numbers=[(each.number, shift) for each, shift in zip(numbers, shifts, strict=True)],
        largest=_LARGEST,
    )
    results: list[MomentsByCell | None] = []
    for sums_by_cell, shift in zip(_sums(groups, len(numbers)), shifts, strict=True):
        found = {cell: _from_sums(*sums, shift) for cell, sums in sums_by_cell.items()}
        precise = all(
            _SMALLEST**2 < squares / weight < found[cell].variance * _WORST_CONDITION
            and found[cell].variance > (1e3 * _EQUAL_WITHIN * shift) ** 2
            and squares < _LARGEST**2 / 2
            for cell, (_, weight, _, squares) in sums_by_cell.items()
        )
        results.append(found if precise else None)
    return results


def _shift(start: ColumnStart, rows: TrainingRows) -> float:
    low, high = start.low or 0.0, start.high or 0.0
    if max(low, -high) > (high - low) / 4 and _SMALLEST**0.5 < abs(low) < _LARGEST:
        return (low + min(high, _LARGEST)) / 2
    return _SMALLEST**0.5 if rows.backend.dialect.raises_on_overflow else 0.0


def _in_two_scans(rows: TrainingRows, numbers: Sequence[Measured]) -> list[MomentsByCell]:
    expressions = [each.number for each in numbers]
    centres = rows.workspace.save(
        rows.backend.dialect.render(
            "tally/centres", rows=rows, numbers=expressions, largest=_LARGEST
        )
    )
    ranges: list[dict[Cell, list[float]]] = [{} for _ in numbers]
    for row in rows.backend.fetch(f"SELECT * FROM {centres} AS centres"):
        for by_cell, (low, high, centre) in zip(
            ranges, batched(row[len(rows.keys) :], 3), strict=True
        ):
            if low is not None:
                by_cell[cell_of(row)] = [low, high, centre]
    for number, by_cell in zip(numbers, ranges, strict=True):
        _check_range(number.name, [end for low, high, _ in by_cell.values() for end in (low, high)])

    groups = rows.backend.query(
        "tally/centred_moments", rows=rows, numbers=expressions, centres=centres
    )
    results = []
    for sums_by_cell, by_cell in zip(_sums(groups, len(numbers)), ranges, strict=True):
        found = {}
        for cell, sums in sums_by_cell.items():
            low, high, centre = by_cell[cell]
            equal = _are_equal(low, high)
            found[cell] = Moments(*sums[:2], low, 0.0) if equal else _from_sums(*sums, centre)
        results.append(found)
    return results


def _are_equal(low: float, high: float) -> bool:
    return high - low <= _EQUAL_WITHIN * max(abs(low), abs(high))


def _check_range(name: str, ends: Sequence[float]) -> None:
    low, high = min(ends, default=0), max(ends, default=0)
    too_large = max(-low, high) >= _LARGEST
    if too_large or (high - low < _SMALLEST and not _are_equal(low, high)):
        raise NbsqlError(
            f'Column "{name}" runs from {low:g} to {high:g}, so its variance is too '
            f"{'large' if too_large else 'small'} to store. Name it as binned, or rescale it."
        )


def _sums(
    groups: Sequence[Any], count: int
) -> Iterator[dict[Cell, tuple[int, float, float, float]]]:
    """For each number: cell to (rows, weight, sum, sum of squares), from the last columns."""
    for index in range(count):
        start = 4 * (index - count)
        parts = defaultdict(list)
        for group in groups:
            if group[start]:
                parts[cell_of(group)].append(group[start : start + 4 or None])
        # Two groups can share a label's text, as 1 and '1' do in SQLite.
        totals = {cell: [*map(sum, zip(*found, strict=True))] for cell, found in parts.items()}
        yield {cell: (int(n), float(w), s, q) for cell, (n, w, s, q) in totals.items()}


def _from_sums(rows: int, weight: float, total: float, squares: float, shift: float) -> Moments:
    offset = total / weight
    variance = squares / weight - offset * offset
    if not math.isfinite(variance):
        return Moments(rows, weight, shift, 0)
    mean = shift + offset
    roundoff = _EPSILON * squares * min(2 + math.sqrt(rows) / 4, 500)
    return Moments(
        rows, weight, mean, max(variance, 0), math.fsum([shift, offset, -mean]), roundoff
    )


def combined(parts: Sequence[tuple[Moments, int]]) -> Moments | None:
    """The moments of all parts' rows, less those whose sign is -1. None if no weight is left."""
    if len(parts) == 1 and parts[0][1] == 1:
        return parts[0][0]
    rows = sum(sign * part.rows for part, sign in parts)
    # Fractions add no error of their own, however much cancels.
    weights = [sign * Fraction(part.weight) for part, sign in parts]
    means = [Fraction(part.mean) + Fraction(part.mean_rest) for part, _ in parts]
    weight = sum(weights)
    if rows <= 0 or weight <= 0:
        return None
    roundoff = sum(part.roundoff for part, _ in parts)
    low, high = float(min(means)), float(max(means))
    # A single value that a subtraction left is known only so well.
    blur = 4 * math.sqrt(_EPSILON * roundoff / weight)
    if not any(part.variance for part, _ in parts) and (_are_equal(low, high) or high - low < blur):
        surest = min((part for part, _ in parts), key=lambda part: part.roundoff)
        return replace(surest, rows=rows, weight=float(weight))
    mean = sum(w * m for w, m in zip(weights, means, strict=True)) / Fraction(weight)
    squares = [
        w * (Fraction(part.variance) + (m - mean) ** 2)
        for (part, _), w, m in zip(parts, weights, means, strict=True)
    ]
    variance = 0.0 if rows == 1 else max(float(sum(squares) / Fraction(weight)), 0.0)
    roundoff += float(sum(map(abs, squares)) * Fraction(_EPSILON))
    rest = float(mean - Fraction(float(mean)))
    return Moments(rows, float(weight), float(mean), variance, rest, roundoff)

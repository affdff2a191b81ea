"""What two versions' counts say about each column that both have counted."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nbsql.backends.base import Backend
from nbsql.definition.transforms import Number, Words
from nbsql.monitor.places import Place
from nbsql.tally import moments
from nbsql.tally.counting import Tally

_COMMON_ROWS = 10
"""What a rarer level seems to tell comes mostly from rows that were repeated."""

Counted = Sequence[tuple[Tally, Mapping[str, Place]]]
"""Tallies of the same rows, each with the columns that are read from it."""


@dataclass(frozen=True)
class Profile:
    kind: str
    present: int = 0
    """The rows with a value, or a text's words."""
    tells: float = 0.0
    """The share of the class's variance that it explains, less what chance would."""
    noise: float = 0.0
    """The variance of that figure, for a column that tells nothing."""
    levels: int = 0
    lone: int = 0
    """In the old version, the rows whose level no other row has."""
    novel: int = 0
    """In the new version, the rows whose level the old one lacks."""


def compared(backend: Backend, old: Counted, new: Counted) -> dict[str, tuple[Profile, Profile]]:
    sides = [{c: (t, p) for t, places in side for c, p in places.items()} for side in (old, new)]
    shared = [column for column in sides[0] if column in sides[1]]
    numbers = {column: number for number, column in enumerate(shared)}
    parts = []
    for side, counted in enumerate((old, new)):
        for tally, places in counted:
            leveled = {
                numbers[c]: p for c, p in places.items() if c in numbers and p.kind != Number.kind
            }
            parts += [(side, tally.value_counts, leveled)] * bool(leveled)
    figures = defaultdict(list)
    for row in backend.query("monitor/compared", parts=parts, common=_COMMON_ROWS) if parts else ():
        figures[row.side, shared[row.column_id]].append(row)

    def profile(side: int, column: str) -> Profile:
        tally, place = sides[side][column]
        if place.kind == Number.kind:
            return _of_numbers(tally, tally.moments.get(place.feature_id, {}).values())
        return _of_levels(tally, place.kind, figures[side, column])

    return {column: (profile(0, column), profile(1, column)) for column in shared}


def _of_levels(tally: Tally, kind: str, by_class: Sequence[Any]) -> Profile:
    def each(figure: str) -> list[float]:
        return [float(getattr(row, figure)) for row in by_class]

    def whole(figure: str) -> int:
        return round(sum(each(figure)))

    weights = each("common_weight")
    explained = sum(each("common_agreement")) - sum(weights) + _impurity(weights)
    total = each("weight") if kind == Words.kind else [n.weight for n in tally.classes.values()]
    tells, noise = _beyond_chance(
        explained, weights, total, whole("common_rows"), whole("common_levels") - 1
    )
    counts = map(whole, ("levels", "lone_rows", "novel_rows"))
    return Profile(kind, whole("row_count"), tells, noise, *counts)


def _of_numbers(tally: Tally, by_class: Iterable[moments.Moments]) -> Profile:
    parts = list(by_class)
    whole = moments.combined([(part, 1) for part in parts])
    if whole is None or not whole.variance:
        return Profile(Number.kind, whole.rows if whole else 0)
    deviation = whole.variance**0.5
    distances = [part.weight * (part.mean - whole.mean) / deviation for part in parts]
    explained = sum(each * each for each in distances) / whole.weight
    total = [count.weight for count in tally.classes.values()]
    figures = _beyond_chance(explained, [part.weight for part in parts], total, whole.rows, 1)
    return Profile(Number.kind, whole.rows, *figures)


def _impurity(weights: Sequence[float]) -> float:
    """The sum of squares of the classes' indicators, which is Gini's impurity times the weight."""
    total = sum(weights)
    return total - sum(each * (each / total) for each in weights) if total else 0.0


def _beyond_chance(
    explained: float, weights: Sequence[float], total: Sequence[float], rows: int, freedom: int
) -> tuple[float, float]:
    """Shuffled labels explain one row's worth for each degree of freedom, whatever the shares."""
    if freedom < 1 or rows <= freedom + 1 or _impurity(total) <= 0:
        return 0.0, 0.0
    row = _impurity(weights) / (rows - 1)
    scale = _impurity(total) * (1 - freedom / (rows - 1))
    return (explained - freedom * row) / scale, 2 * freedom * (row / scale) ** 2

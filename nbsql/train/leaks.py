"""Warns of a feature that alone gives away the target."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import pairwise

from nbsql.batching import batched
from nbsql.definition.transforms import Bins, Level, Number
from nbsql.definition.version import Definition
from nbsql.tally.counting import Tally
from nbsql.tally.moments import MomentsByLabel
from nbsql.tally.rows import SAMPLE_ROWS, TrainingRows

_ENOUGH_ROWS = 20
_FEW_MISSES = 0.02
"""Of those that always guessing the commonest class makes."""
_APART = 0.3
"""Classes whose ranges do not overlap mostly have means this many deviations apart, or more."""


def warnings(rows: TrainingRows, definition: Definition, counts: Tally) -> list[str]:
    if rows.size < _ENOUGH_ROWS or len(counts.classes) < 2:
        return []
    allowed = _FEW_MISSES * (rows.size - max(count.rows for count in counts.classes.values()))
    leaking = [
        *_by_levels(rows, definition, counts, allowed),
        *_by_ranges(rows, definition, counts, allowed),
    ]
    return [
        f'Warning: "{name}" alone gives away "{definition.label.name}". If it is known only after '
        "the outcome, it is a leak: exclude it."
        for name in dict.fromkeys(leaking)
    ]


def _missing_misses(counts: Tally, present: Mapping[str, int]) -> int:
    """The mistakes of guessing one class wherever the feature is missing."""
    missing = [count.rows - present.get(label, 0) for label, count in counts.classes.items()]
    return sum(missing) - max(missing)


def _by_levels(
    rows: TrainingRows, definition: Definition, counts: Tally, allowed: float
) -> Iterator[str]:
    features = definition.features
    ids = [each for each in features if features[each].kind in (Level.kind, Bins.kind)]
    if not ids:
        return
    found = rows.backend.query(
        "train/infer/level_hits", value_counts=counts.value_counts, features=ids
    )
    misses = {r.feature_id: int(r.present - r.hits) for r in found if r.present - r.hits <= allowed}
    if not misses:
        return
    present: dict[int, dict[str, int]] = defaultdict(dict)
    for row in rows.backend.query("train/totals", value_counts=counts.value_counts, merged=False):
        present[row.feature_id][row.label] = int(row.row_count)
    for each in sorted(misses):
        if misses[each] + _missing_misses(counts, present[each]) <= allowed:
            yield features[each].name


def _by_ranges(
    rows: TrainingRows, definition: Definition, counts: Tally, allowed: float
) -> list[str]:
    suspects = {
        feature.name: rows.backend.dialect.number(rows.values[feature.inputs[0].column])
        for each, feature in definition.features.items()
        if feature.kind == Number.kind
        and _are_apart(by_label := counts.moments[each])
        and _missing_misses(counts, {label: m.rows for label, m in by_label.items()}) <= allowed
    }
    leaking = []
    for names in batched(suspects, 100):
        # The first rows clear nearly every suspect, and save a scan.
        for size in (SAMPLE_ROWS, None) if rows.size > SAMPLE_ROWS else (None,):
            if names:
                numbers = [suspects[name] for name in names]
                found = rows.backend.query(
                    "train/infer/ranges", rows=rows, numbers=numbers, size=size
                )
                ranges = [[row[2 * n : 2 * n + 2] for row in found] for n in range(len(names))]
                names = [name for name, r in zip(names, ranges, strict=True) if _are_disjoint(r)]
        leaking += names
    return leaking


def _are_apart(by_label: MomentsByLabel) -> bool:
    return all(
        high.mean - low.mean > _APART * (low.variance**0.5 + high.variance**0.5)
        for low, high in pairwise(sorted(by_label.values(), key=lambda each: each.mean))
    )


def _are_disjoint(ranges: list[tuple[float | None, float | None]]) -> bool:
    ends = sorted((low, high) for low, high in ranges if low is not None and high is not None)
    return all(high < low for (_, high), (low, _) in pairwise(ends))

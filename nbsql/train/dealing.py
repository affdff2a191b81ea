"""Deals rows into folds at random, and in the same way on every run.

Equal rows are dealt each by itself, as new rows would meet them, unless chance cannot explain that
they are equal. Then they are copies, and a model must not be scored on a copy of what it learned.
"""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from nbsql.backends.workspace import Workspace
from nbsql.batching import batched
from nbsql.columns import Family
from nbsql.tally.rows import TrainingRows
from nbsql.terms import Value

TURN = "r.turn"
"""A number that no other row has. Only where rows are dealt whole."""
FOLD = "r.fold"
OBSERVATIONS = "r.observations"
"""How many rows this one stands for. Only where weights are split."""

_BUCKET_ROWS = 100_000
_FEW_PATTERNS, _SOME_PATTERNS, _MANY_PATTERNS = 20, 100, 300
_FEW_COPIES, _REGULAR_VISITS = 10, 5
_DISPUTED = 0.25
"""Copies agree on their label. If this share of repeated patterns does not, chance made them."""
_BEYOND_CHANCE = 10
_NEARLY_ALL = 0.95
_MOST_COUNTED_COPIES = 100
"""So that large weights on rows which all differ are not taken for a crowded table."""
_MOST_OBSERVATIONS = 1e9


class _Repeats(NamedTuple):
    """A pattern is one combination of the features' values."""

    patterns: int
    observations: int
    repeated: int
    disputed: int
    """The patterns that have several labels."""
    most_copies: int


@dataclass(frozen=True)
class Dealt:
    rows: TrainingRows
    """With the column FOLD."""
    is_split: bool
    """Whether a row's weight is shared out among several rows, which have OBSERVATIONS."""

    def without(self, workspace: Workspace, fold: int) -> TrainingRows:
        """The other folds' rows, with the parts of each together again."""
        rows = replace(self.rows, workspace=workspace).where(f"{FOLD} <> {fold}")
        if not self.is_split:
            return rows
        return rows.copied("train/twins_merged", row_hash="r.row_hash", observations=OBSERVATIONS)


@dataclass(frozen=True)
class _Twins:
    """Which equal rows stay together."""

    held_together: int = 1
    """All copies of a row that has at most this many."""
    multiple: int = 1
    """Of any other row, this many at a time."""
    are_units: bool = False
    """Whether that keeps every set of equal rows whole."""


def draw(rows: TrainingRows, size: int) -> TrainingRows:
    """A copy of about `size` of the rows."""
    values = [rows.label, *(rows.values[name] for name in sorted(rows.values))]
    drawn = rows.copied(
        "train/drawn",
        label_hash=_hash(rows, values[:1]),
        row_hash=_hash(rows, values, *filter(None, [rows.weight])),
        buckets=1 + rows.size // _BUCKET_ROWS,
        keep=size,
    )
    return replace(drawn, size=size)


def deal(rows: TrainingRows, folds: int, texts: Collection[str], *, splits: bool) -> Dealt:
    """`texts` are the columns of sentences. With `splits`, a weight counts as so many rows."""
    values = [rows.values[name] for name in sorted(rows.values)]
    hashes = {"row_hash": _hash(rows, [rows.label, *values]), "observations": "1"}

    def repeats_by(unit: float | None) -> _Repeats:
        if unit:
            render = rows.backend.dialect.render
            hashes["observations"] = render("train/observations", weight=rows.weight, unit=unit)
        (found,) = rows.backend.query(
            "train/copies", rows=rows, pattern=_hash(rows, values), **hashes
        )
        return _Repeats(*map(int, found))

    repeats = repeats_by(None)
    if rows.weight and splits:
        ((lightest, heaviest),) = rows.backend.fetch(
            rows.select(f"MIN({rows.weight})", f"MAX({rows.weight})")
        )
        # A table with one row for each pattern and label has been aggregated, perhaps to shares.
        is_aggregated = repeats.most_copies == 1 and repeats.disputed > _DISPUTED * repeats.patterns
        repeats = repeats_by(
            max(min(lightest, 1.0) if is_aggregated else 1.0, heaviest / _MOST_OBSERVATIONS)
        )

    most, common = repeats.most_copies, repeats.observations // _FEW_PATTERNS
    if most > 1 and _are_copies(rows, texts, repeats):
        # A row that makes up much of the table is a common case, whatever the others are.
        twins = _Twins(held_together=common, are_units=most <= common)
    elif most > 1 and min(repeats.patterns, repeats.repeated) >= _MANY_PATTERNS:
        twins = _Twins(multiple=_common_multiple(rows, hashes))
    else:
        twins = _Twins(are_units=most == 1)
    variables = {
        "twins": twins,
        "folds": folds,
        "buckets": 1 + rows.size // _BUCKET_ROWS,
        "unit_hash": _hash(rows, [], "row_hash", "number"),
    }
    if repeats.observations == rows.size:
        return Dealt(rows.copied("train/dealt_rows", **variables, **hashes), is_split=False)
    merged = rows.copied("train/twins_merged", **hashes)
    return Dealt(merged.copied("train/dealt_weights", **variables), is_split=True)


def _are_copies(rows: TrainingRows, texts: Collection[str], repeats: _Repeats) -> bool:
    """Whether far more patterns repeat than would among all that the columns' values allow."""
    patterns, total, repeated, disputed, _ = repeats
    if patterns < _FEW_PATTERNS or disputed > _DISPUTED * repeated:
        return False
    is_small = patterns < _SOME_PATTERNS and total > _FEW_COPIES * patterns
    if texts:
        return not is_small
    # A few patterns that each come often are cases, unless the columns allow vastly more.
    draws = min(total, _MOST_COUNTED_COPIES * patterns)
    needed = patterns**4 if is_small else _BEYOND_CHANCE * draws * patterns / repeated
    are_regulars, possible = total >= _REGULAR_VISITS * patterns, 1
    for some in batched([rows.values[name] for name in sorted(rows.values)], 10):
        keys = [rows.backend.sql.groupable(value.sql, value.family) for value in some]
        (counts,) = rows.backend.fetch(rows.select(*(f"COUNT(DISTINCT {key})" for key in keys)))
        codes = [
            n for n, value in zip(counts, some, strict=True) if value.family is not Family.NUMBER
        ]
        if are_regulars and max(codes, default=0) == patterns:
            return False  # one column names something that recurs, and the others describe it
        possible *= math.prod(max(int(count), 1) for count in counts)
        if possible > needed and not are_regulars:
            break
    return possible > needed


def _common_multiple(rows: TrainingRows, hashes: Mapping[str, str]) -> int:
    """A repeated load gives nearly all rows a multiple of one number. Chance does not."""
    numbers = range(1, _FEW_COPIES + 1)
    found = rows.backend.query("train/copy_counts", rows=rows, modulus=math.lcm(*numbers), **hashes)
    enough = _NEARLY_ALL * sum(count for _, count in found)
    return max(n for n in numbers if sum(count for rest, count in found if rest % n == 0) >= enough)


def _hash(rows: TrainingRows, values: Sequence[Value], *numbers: str) -> str:
    dialect = rows.backend.dialect
    keys = [dialect.sql.groupable(each.sql, each.family) for each in values]
    rows.backend.prepare_hashing()
    return str(rows.backend.dialect.sql.row_hash([*keys, *numbers]))

"""Deals rows into folds at random, and in the same way on every run.

Equal rows are dealt each by itself, as new rows would meet them, unless chance cannot explain that
they are equal. Then they are copies, and a model must not be scored on a copy of what it learned.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nbsql.batching import batched
from nbsql.tally.rows import TrainingRows
from nbsql.terms import Value

TURN = "r.turn"
"""A number that no other row has. Only where rows are dealt whole."""
FOLD = "r.fold"
OBSERVATIONS = "r.observations"
"""How many rows this one stands for. Only where weights are split."""

_BUCKET_ROWS = 100_000
# With fewer patterns, or with few that each come often, the table counts cases of a few kinds.
_FEW_PATTERNS, _SOME_PATTERNS, _FEW_COPIES = 20, 100, 10
_MANY_PATTERNS = 300
_DISPUTED = 0.1
"""Copies agree on their label. If this share of repeated patterns does not, chance made them."""
_BEYOND_CHANCE = 10
_MOST_COUNTED_COPIES = 100
"""So that large weights on rows which all differ are not taken for a crowded table."""


@dataclass(frozen=True)
class Dealt:
    rows: TrainingRows
    """With the column FOLD."""
    folds: int
    is_split: bool
    """Whether a row's weight is shared out among several rows, which have OBSERVATIONS."""

    def without(self, fold: int) -> TrainingRows:
        """The other folds' rows, with the parts of each together again."""
        rows = self.rows.where(f"{FOLD} <> {fold}")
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
    observations = "1"
    if rows.weight and splits:
        observations = rows.backend.dialect.render("train/observations", weight=rows.weight)
    hashes = {"row_hash": _hash(rows, [rows.label, *values]), "observations": observations}
    (found,) = rows.backend.query("train/copies", rows=rows, pattern=_hash(rows, values), **hashes)
    patterns, total, repeated, disputed, most = map(int, found)

    twins = _Twins(are_units=most == 1)
    if most > 1 and _are_copies(rows, texts, patterns, total, repeated, disputed):
        # A row that makes up much of the table is a common case, whatever the others are.
        twins = _Twins(total // _FEW_PATTERNS, are_units=most <= total // _FEW_PATTERNS)
    elif most > 1 and patterns >= _MANY_PATTERNS and repeated == patterns:
        # Nor does chance give each of many rows a multiple of one number, as a repeated load does.
        modulus = math.lcm(*range(1, _FEW_COPIES + 1))
        counts = rows.backend.query("train/copy_counts", rows=rows, modulus=modulus, **hashes)
        multiple = math.gcd(modulus, *(int(count) for (count,) in counts))
        twins = _Twins(multiple=multiple if multiple <= _FEW_COPIES else 1)

    variables = {
        "twins": twins,
        "folds": folds,
        "buckets": 1 + rows.size // _BUCKET_ROWS,
        "unit_hash": _hash(rows, [], "row_hash", "number"),
    }
    if total == rows.size:
        return Dealt(rows.copied("train/dealt_rows", **variables, **hashes), folds, is_split=False)
    merged = rows.copied("train/twins_merged", **hashes)
    return Dealt(merged.copied("train/dealt_weights", **variables), folds, is_split=True)


def _are_copies(
    rows: TrainingRows,
    texts: Collection[str],
    patterns: int,
    total: int,
    repeated: int,
    disputed: int,
) -> bool:
    """Whether far more patterns repeat than would among all that the columns' values allow."""
    is_few = patterns < _FEW_PATTERNS or (
        patterns < _SOME_PATTERNS and total > _FEW_COPIES * patterns
    )
    if is_few or disputed > _DISPUTED * repeated:
        return False
    if texts:
        return True
    draws, possible = min(total, _MOST_COUNTED_COPIES * patterns), 1
    sql = rows.backend.dialect.sql
    for some in batched(sorted(rows.values), 4):  # a few columns mostly settle it
        keys = [sql.groupable(rows.values[name].sql, rows.values[name].family) for name in some]
        (counts,) = rows.backend.fetch(rows.select(*map(sql.rough_count_distinct, keys)))
        possible *= math.prod(max(int(count), 1) for count in counts)
        if repeated * possible > _BEYOND_CHANCE * draws * patterns:
            return True
    return False


def _hash(rows: TrainingRows, values: Sequence[Value], *numbers: str) -> str:
    dialect = rows.backend.dialect
    keys = [dialect.sql.groupable(each.sql, each.family) for each in values]
    return rows.backend.row_hash([*keys, *numbers])

"""A number that is cut into bins, which then count as levels."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Self

from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.features.base import NumberFeature, Values
from nbsql.terms import MISSING, Key, Lookup

if TYPE_CHECKING:
    from nbsql.counting.training_rows import TrainingRows
    from nbsql.options import Options


@dataclass(frozen=True, kw_only=True)
class Binned(NumberFeature):
    kind = "binned"

    edges: tuple[float, ...] = ()
    """Bin 0 ends at the first edge, which it includes. The last bin has no end."""
    counts_missing: bool = False
    """Whether a missing value is the bin -1."""

    @classmethod
    def fit(cls, column: Column, options: "Options", rows: "TrainingRows") -> Self:
        feature = super().fit(column, options, rows)
        number = feature.number(rows.runner.engine, rows.values)
        *edges, last = rows.runner.query(
            "tally/bin_edges", rows=rows, number=number, bins=options.bins
        ) or [None]
        if not edges and last and last.previous is not None:
            # Nearly all rows share the largest value. It gets a bin of its own.
            return replace(feature, edges=(last.previous,))
        return replace(feature, edges=tuple(edge.edge for edge in edges))

    def term(self, engine: Engine, values: Values) -> Lookup:
        bin_number = engine.sql.bin(self.number(engine, values), self.edges)
        if self.counts_missing:
            bin_number = engine.sql.or_else(bin_number, -1)
        key = Key(bin_number, Family.INTEGER, len(self.edges) + 1, matches_integers=True)
        return Lookup((key,))

    @property
    def bin_names(self) -> dict[str, str]:
        """Each level's range, for people."""
        ends = ["-inf", *(repr(edge).removesuffix(".0") for edge in self.edges), "inf"]
        names = {str(n): f"({low}, {high}]" for n, (low, high) in enumerate(pairwise(ends))}
        return names | ({"-1": MISSING} if self.counts_missing else {})

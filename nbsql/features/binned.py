"""A number that is cut into bins, which then count as levels."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.features.base import NumberFeature, Values
from nbsql.terms import Key, Lookup

if TYPE_CHECKING:
    from nbsql.options import Options
    from nbsql.training_rows import TrainingRows


@dataclass(frozen=True, kw_only=True)
class Binned(NumberFeature):
    kind = "binned"
    parameters = "levels"

    edges: tuple[float, ...] = ()
    """Bin 0 ends at the first edge, which it includes. The last bin has no end."""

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
        key = Key(bin_number, Family.INTEGER, len(self.edges) + 1, matches_integers=True)
        return Lookup((key,))

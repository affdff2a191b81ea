"""A number that is cut into bins, which then count as levels."""

from dataclasses import dataclass
from itertools import pairwise

from nbsql.columns import Family
from nbsql.definition.features.base import NumberFeature, Values
from nbsql.dialects import Dialect
from nbsql.terms import MISSING, Key, Lookup


@dataclass(frozen=True, kw_only=True)
class Binned(NumberFeature):
    kind = "binned"

    edges: tuple[float, ...] = ()
    """Bin 0 ends at the first edge, which it includes. The last bin has no end."""
    counts_missing: bool = False
    """Whether a missing value is the bin -1."""

    def term(self, dialect: Dialect, values: Values) -> Lookup:
        bin_number = dialect.sql.bin(self.number(dialect, values), self.edges)
        if self.counts_missing:
            bin_number = dialect.sql.or_else(bin_number, -1)
        key = Key(bin_number, Family.INTEGER, len(self.edges) + 1, matches_integers=True)
        return Lookup((key,))

    @property
    def bin_names(self) -> dict[str, str]:
        """Each level's range, for people."""
        ends = ["-inf", *(repr(edge).removesuffix(".0") for edge in self.edges), "inf"]
        names = {str(n): f"({low}, {high}]" for n, (low, high) in enumerate(pairwise(ends))}
        return names | ({"-1": MISSING} if self.counts_missing else {})

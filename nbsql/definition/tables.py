"""The names of the model tables."""

from dataclasses import astuple, dataclass

from nbsql.dialects import Dialect

_SMALL_CELLS = 1_000_000


@dataclass(frozen=True)
class Tables:
    """Each model table as SQL names it. A version's rows are written in this order."""

    class_counts: str
    features: str
    bins: str
    numeric_stats: str
    log_priors: str
    value_counts: str
    log_likelihoods: str
    gaussians: str
    forgotten: str
    models: str
    views: str

    def for_reading(self, dialect: Dialect, cells: int) -> "Tables":
        """FROM items that suit a version with this many levels times classes."""
        if cells > _SMALL_CELLS:
            return self
        return Tables(*map(dialect.sql.in_one_piece, astuple(self)))

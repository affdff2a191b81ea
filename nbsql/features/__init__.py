"""The kinds of feature. Each says what to count and which term it adds to a score."""

from nbsql.features.base import Feature, Values
from nbsql.features.binned import Binned
from nbsql.features.categorical import Categorical
from nbsql.features.numeric import Numeric

__all__ = ["KINDS", "Feature", "Values"]

KINDS: dict[str, type[Feature]] = {kind.kind: kind for kind in (Categorical, Numeric, Binned)}

"""The kinds of feature. Each says what to count and which term it adds to a score."""

from nbsql.features.base import Feature, Values
from nbsql.features.binned import Binned
from nbsql.features.categorical import Categorical
from nbsql.features.numeric import Numeric
from nbsql.features.pair import Pair
from nbsql.features.text import Text

__all__ = ["KINDS", "Binned", "Categorical", "Feature", "Numeric", "Pair", "Text", "Values"]

KINDS: dict[str, type[Feature]] = {
    kind.kind: kind for kind in (Categorical, Numeric, Binned, Text, Pair)
}

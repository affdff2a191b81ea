"""The kinds of feature. Each says what to count and which term it adds to a score."""

from nbsql.definition.features.base import Feature, Values
from nbsql.definition.features.binned import Binned
from nbsql.definition.features.categorical import Categorical
from nbsql.definition.features.numeric import Numeric
from nbsql.definition.features.pair import Pair
from nbsql.definition.features.text import Text

__all__ = ["KINDS", "Binned", "Categorical", "Feature", "Numeric", "Pair", "Text", "Values"]

KINDS: dict[str, type[Feature]] = {
    kind.kind: kind for kind in (Categorical, Numeric, Binned, Text, Pair)
}

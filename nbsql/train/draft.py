"""A version that is not stored yet."""

from dataclasses import dataclass, field

from nbsql.definition.version import Definition
from nbsql.tally.counting import Tally
from nbsql.train.forgotten import Digests


@dataclass(frozen=True)
class Draft:
    definition: Definition
    counts: Tally
    digests: Digests = field(default_factory=Digests)

"""The shapes that a feature's term can have.

Counting and scoring know these shapes and no kind of feature. All expressions read a source
that is called r.
"""

from dataclasses import dataclass

from nbsql.columns import Family


@dataclass(frozen=True)
class Value:
    sql: str
    family: Family


@dataclass(frozen=True)
class Key:
    """What a lookup counts and joins on. NULL is missing."""

    sql: str
    family: Family
    levels: int | None = None
    """How many values it can have, where that is known without looking."""
    matches_integers: bool = False
    """Whether it and every stored level are integers, so that a join needs no text."""


@dataclass(frozen=True)
class Lookup:
    """Counts each combination of its keys, and adds that combination's log-likelihood."""

    keys: tuple[Key, ...]


@dataclass(frozen=True)
class Quadratic:
    """Takes a number's mean and variance, and adds the log of its normal density."""

    number: str
    """A double, which may be NaN or infinite."""
    unchecked: str
    """Quicker to read, and the same wherever it lies between two numbers."""


@dataclass(frozen=True)
class Bag:
    """Counts the words of a text, and adds each one's log-likelihood."""

    text: str
    once: bool
    """Whether a word counts once in a document, and the document itself as the level DOCUMENT."""


DOCUMENT = "(document)"
MISSING = "(missing)"

Term = Lookup | Quadratic | Bag

"""What the search is given, and what it answers."""

from dataclasses import dataclass
from typing import Any, Literal

from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class SampleColumn:
    name: str
    kind: Literal["categorical", "numeric", "binned", "fixed"]
    """A binned column is numeric, but gets no Gaussian term."""
    values: Array
    """Categorical: integer codes, -1 for missing. Numeric and binned: floats, NaN for missing.
    Fixed: leave-one-out log-likelihoods, as (rows, classes)."""


@dataclass(frozen=True)
class Side:
    column: str
    edges: tuple[float, ...] | None = None
    """Cuts a number into (low, high] bins. None takes the column as it is."""


@dataclass(frozen=True)
class TunedTerm:
    shape: Literal["lookup", "gaussian", "fixed"]
    parts: tuple[Side, ...]
    alpha: float = 0.0
    """A lookup adds alpha * classes * the class's share to each count. Other shapes ignore it."""
    coefficient: float = 0.0


@dataclass(frozen=True)
class Tuning:
    """A class scores ln prior + bias + the sum of coefficient * term."""

    terms: tuple[TunedTerm, ...]
    biases: tuple[float, ...]

"""Where a model or a view gets its rows."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Origin:
    """A source as a model or a view remembers it."""

    text: str
    kind: str
    """One of "table", "query", "file" and "frame"."""
    options: dict[str, Any] = field(default_factory=dict)

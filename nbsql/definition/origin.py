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

    @property
    def why_unreadable(self) -> str:
        """For the kind "frame"."""
        if self == SAVED_MODEL:
            return "The model was loaded from a file, which holds no source."
        return "The model was trained on data in memory, which it cannot read again."


SAVED_MODEL = Origin("(a saved model)", "frame")

"""What the parts of a backend share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from nbsql.dialects import Dialect

if TYPE_CHECKING:
    from nbsql.backends.base import Backend

Row = Sequence[Any]


class Part:
    def __init__(self, backend: "Backend") -> None:
        self.backend = backend
        self.sql = backend.sql

    @property
    def dialect(self) -> Dialect:
        return self.backend.dialect

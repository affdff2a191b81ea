"""The name of a table or view."""

import re
from dataclasses import dataclass

PART = r'"(?:[^"]|"")+"|`(?:[^`]|``)+`'
"""A part of a name, in quotes."""


@dataclass(frozen=True)
class TableName:
    name: str
    schema: str | None = None
    catalog: str | None = None

    @classmethod
    def parse(cls, text: str) -> "TableName":
        """Read name, schema.name or catalog.schema.name. A part may be in quotes."""
        part = rf"{PART}|[^.]+"
        if not re.fullmatch(rf"(?:{part})(?:\.(?:{part})){{0,2}}", text):
            return cls(text)
        return cls(*(_unquote(found) for found in re.findall(rf"({part})(?:\.|\Z)", text)[::-1]))

    @property
    def parts(self) -> list[str]:
        return [part for part in (self.catalog, self.schema, self.name) if part is not None]

    def beside(self, name: str) -> "TableName":
        """Another name in the same schema."""
        return TableName(name, self.schema, self.catalog)

    def __str__(self) -> str:
        return ".".join(self.parts)


def _unquote(word: str) -> str:
    mark = word[0]
    is_quoted = len(word) > 2 and mark in '"`' and word[-1] == mark
    return word[1:-1].replace(mark * 2, mark) if is_quoted else word

"""Stops a view whose source column has another type than the view was made for.

Its values would match no level, and the view would answer with the priors.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.definition.version import Version
from nbsql.dialects import Dialect
from nbsql.sources import conform
from nbsql.sources.files import KnownLevels
from nbsql.sources.relations import Relation
from nbsql.terms import Value


@dataclass(frozen=True)
class Guarded:
    column: Column
    is_level: bool
    """Whether its spelling matters, as that of a measured number does not."""
    takes_numbers: bool
    """Whether a number has the same level as the text that it replaces."""
    types: str
    """A pattern of the types that the view reads rightly."""
    settings: dict[str, str]
    """The session's settings that its spelling depends on."""

    @property
    def message(self) -> str:
        name = re.sub(r"[^\w -]", "_", self.column.name)
        return f"nbsql: the column {name} has changed its type, so make this query again"


def type_guard(
    backend: Backend,
    dialect: Dialect,
    relation: Relation,
    version: Version,
    needs: Mapping[str, Family],
    known: KnownLevels,
) -> str:
    """A condition that holds for every row, or else stops `engine`. It may be empty."""
    definition = version.definition
    levels = {definition.label.name, *(place[0] for place in definition.level_places)}
    columns = []
    converted: list[tuple[Guarded, Value, Value]] = []
    for name, family in needs.items():
        if family is Family.NULL:
            continue
        column, is_level = relation.column(name), name in levels
        takes_numbers = (
            not dialect.typed_columns
            and column.family is Family.TEXT
            and (conform.spell_numbers_plainly(known(name)))
        )
        types = _types_like(dialect, column, is_level=is_level)
        settings = backend.spelling_settings(column)
        columns.append(Guarded(column, is_level, takes_numbers, types, settings))
        if not conform.fits(column.family, family):
            value = conform.value_of(backend.dialect, column)
            converted.append(
                (columns[-1], value, conform.converted(backend, value, family, known, name))
            )
    return dialect.render(
        "score/type_guard", columns=columns, converted=converted, source=relation.sql
    )


def _types_like(dialect: Dialect, column: Column, *, is_level: bool) -> str:
    patterns, family = dialect.families, column.family
    if family is Family.TEXT:
        return f"{patterns[family]}|DATE|UUID"
    if family.is_numeric and not is_level:
        return f"{patterns[Family.INTEGER]}|{patterns[Family.NUMBER]}"
    if family is Family.NUMBER and not dialect.is_single(column):
        return f"{patterns[Family.INTEGER]}|{patterns[family]}"
    if family is Family.DATE and not dialect.is_zoned(column):
        return dialect.sql.naive_times or re.escape(column.type)
    return patterns[family] if family is Family.INTEGER else re.escape(column.type)

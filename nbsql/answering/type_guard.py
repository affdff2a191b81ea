"""Stops a view whose source column has another type than the view was made for.

Its values would match no level, and the view would answer with the priors.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.files import KnownLevels
from nbsql.reading import conform
from nbsql.reading.sources import Relation
from nbsql.running.runner import Runner
from nbsql.storage.version import Version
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
    runner: Runner,
    engine: Engine,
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
            not engine.typed_columns
            and column.family is Family.TEXT
            and (conform.spell_numbers_plainly(known(name)))
        )
        types = _types_like(engine, column, is_level=is_level)
        settings = engine.spelling_settings(runner, column)
        columns.append(Guarded(column, is_level, takes_numbers, types, settings))
        if not conform.fits(column.family, family):
            value = conform.value_of(runner, column)
            converted.append(
                (columns[-1], value, conform.converted(runner, value, family, known, name))
            )
    return engine.render(
        "score/type_guard", columns=columns, converted=converted, source=relation.sql
    )


def _types_like(engine: Engine, column: Column, *, is_level: bool) -> str:
    patterns, family = engine.families, column.family
    if family is Family.TEXT:
        return f"{patterns[family]}|DATE|UUID"
    if family.is_numeric and not is_level:
        return f"{patterns[Family.INTEGER]}|{patterns[Family.NUMBER]}"
    if family is Family.NUMBER and not engine.is_single(column):
        return f"{patterns[Family.INTEGER]}|{patterns[family]}"
    if family is Family.DATE and not engine.is_zoned(column):
        return engine.sql.naive_times or re.escape(column.type)
    return patterns[family] if family is Family.INTEGER else re.escape(column.type)

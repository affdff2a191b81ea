"""Matches stored levels that another session or engine version spelled in its own way.

Format 0001 has times in its trainer's zone and date style, and no collation of its own on DuckDB.
SQLite's and Java's spelling of a fraction changes from version to version. A query spells such
levels anew as it reads them.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from nbsql.backends.part import Row
from nbsql.columns import Family
from nbsql.definition.tables import Tables
from nbsql.definition.version import Version
from nbsql.sources.relations import Relation
from nbsql.store.log import Store
from nbsql.terms import Value

Speller = Callable[[str], str]
"""From an expression for a stored level to one for its spelling today."""

_HAS_ZONE = re.compile(r".* \d\d:\d\d:[\d.]+( \d{4})? ?([-+][\d:]+|[A-Z]{3,5})")
_KEYS = ("level", "second_level")
_OTHER_COLUMNS = {
    "value_counts": "version_id, feature_id, class_id, label, row_count, weight",
    "log_likelihoods": "version_id, feature_id, level_id, class_id, log_likelihood",
}


@dataclass(frozen=True)
class Respelled:
    values: dict[str, Value]
    tables: Tables
    """The store's own, unless a level has to be spelled anew."""


def has_zone(levels: list[str]) -> bool:
    return any(map(_HAS_ZONE.fullmatch, levels))


def respelled(
    store: Store, version: Version, relation: Relation | None, values: Mapping[str, Value]
) -> Respelled:
    """The source's values and the model tables, such that equal values have equal levels."""
    backend, dialect, definition = store.backend, store.backend.dialect, version.definition
    label, known, values = definition.label, store.known_levels(version), dict(values)
    places = definition.level_places
    spellers: dict[str, Speller] = {}
    for column, family in definition.training_needs.items():
        is_label = column == label.name and column in values
        if not is_label and all(column != place[0] for place in places):
            continue
        if family is Family.DATE:
            is_zoned = bool(
                relation and column in values and dialect.is_zoned(relation.column(column))
            )
            is_instant = is_zoned or has_zone(list(known(column)))
            habits = _told_by(known(column), backend.time_habits())
            spellers[column] = partial(
                dialect.sql.respelled_time, habits=habits, instant=is_instant
            )
            if is_instant and not is_zoned and column in values:
                text = spellers[column](dialect.level(values[column]))
                values[column] = Value(text, Family.TEXT)
        elif family.is_numeric and dialect.fractions_vary:
            spellers[column] = dialect.sql.respelled_fraction

    def needed(column: str, table: str, stored: str, **where: object) -> bool:
        is_time = definition.training_needs[column] is Family.DATE
        new = spellers[column](stored) if is_time else None
        where["version_id"] = version.id
        return bool(
            backend.query("store/any_respelled", table=table, old=stored, new=new, where=where)
        )

    if label.name in spellers and needed(label.name, store.tables.class_counts, "label"):
        # Labels name columns, and so keep their spelling.
        stored = {
            Value(spellers[label.name](dialect.literal(t)), Family.TEXT): t for t in version.labels
        }
        values[label.name] = Value(
            dialect.sql.respelled(dialect.level(values[label.name]), stored), Family.TEXT
        )

    cases: dict[str, dict[int, str]] = {key: {} for key in _KEYS}
    for column, feature_id, key in places:
        if column in spellers and needed(
            column, store.tables.value_counts, key, feature_id=feature_id
        ):
            cases[key][feature_id] = spellers[column](key)
    is_merging = (query := dialect.sql.merges_levels()) and backend.value(query)
    if not any(cases.values()) and not is_merging:
        return Respelled(values, store.tables)
    tables = {
        name: dialect.render(
            "store/respelled", table=getattr(store.tables, name), others=others, cases=cases
        )
        for name, others in _OTHER_COLUMNS.items()
    }
    return Respelled(values, replace(store.tables, **tables))


def _told_by(levels: Sequence[str], habits: Row) -> Row:
    """A date such as 31/01/2024 shows its trainer's date style, which comes first in `habits`."""
    for style, pattern in (
        ("DMY", r"(1[3-9]|[23]\d)[-/]\d\d[-/]"),
        ("MDY", r"\d\d[-/](1[3-9]|[23]\d)[-/]\d{4}"),
    ):
        if len(habits) > 1 and any(re.match(pattern, level) for level in levels):
            return (style, *habits[1:])
    return habits

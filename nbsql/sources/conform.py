"""Reads a source's columns as a model needs them, though their types may have changed."""

from collections.abc import Collection, Mapping, Sequence

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.dialects import Dialect
from nbsql.errors import NbsqlError
from nbsql.sources.files import KnownLevels
from nbsql.sources.relations import Relation
from nbsql.terms import Value


def value_of(dialect: Dialect, column: Column) -> Value:
    value = dialect.sql.readable(f"r.{dialect.quote(column.name)}", column)
    if column.family is Family.DATE:
        value = (dialect.sql.utc_text if dialect.is_zoned(column) else dialect.sql.steady_time)(
            value
        )
    return Value(value, column.family)


def conformed(
    backend: Backend,
    relation: Relation,
    needs: Mapping[str, Family],
    known: KnownLevels,
    singles: Collection[str],
) -> dict[str, Value]:
    """Each needed column in the family that it had. Refuses where a match is not certain."""
    dialect, values = backend.dialect, {}
    for name, family in needs.items():
        column = relation.column(name)
        value = value_of(backend.dialect, column)
        if not fits(column.family, family):
            new = converted(backend, value, family, known, name)
            misfit = backend.query("sources/misfit", source=relation.sql, old=value, new=new)
            if misfit:
                raise NbsqlError(
                    f'Column "{column.name}" held {_HELD[family]} in training and is now '
                    f'{column.type}, with values such as "{misfit[0].value}" that cannot be '
                    "matched for certain. Cast it in a query, or train again."
                )
            value = new
        if name in singles and value.family is Family.NUMBER and not dialect.is_single(column):
            value = Value(dialect.sql.from_single(dialect.sql.as_double(value.sql)), value.family)
        # Where a column has no type, times keep their own spelling, and only dates are certain.
        if family is Family.DATE and (
            value.family is Family.TEXT
            if dialect.typed_columns
            else all(len(level) == len("2027-01-02") for level in known(name))
        ):
            value = Value(dialect.sql.date_level(dialect.sql.exact(value.sql)), Family.TEXT)
        values[name] = value
    return values


_HELD = {
    Family.TEXT: "text",
    Family.INTEGER: "numbers",
    Family.NUMBER: "numbers",
    Family.BOOLEAN: "booleans",
    Family.DATE: "dates",
    Family.OTHER: "another type",
}
_COMPARED_AS_TEXT = {Family.TEXT, Family.DATE, Family.OTHER}


def fits(found: Family, needed: Family) -> bool:
    return (
        found is needed
        or Family.NULL in (found, needed)
        or (found.is_numeric and needed.is_numeric)
        or {found, needed} <= _COMPARED_AS_TEXT
    )


def converted(
    backend: Backend, value: Value, needed: Family, known: KnownLevels, name: str
) -> Value:
    """An expression that is NULL for each value which has no certain match."""
    sql, levels = backend.dialect.sql, known(name) if needed is Family.TEXT else []
    text = backend.dialect.level(value)
    if needed.is_numeric and value.family is Family.BOOLEAN:
        return Value(sql.number(value.sql, value.family), Family.NUMBER)
    if needed.is_numeric and value.family is Family.TEXT:
        return Value(sql.parse_number(f"TRIM({text})"), Family.NUMBER)
    if needed is Family.BOOLEAN:
        return Value(sql.parse_boolean(text), Family.BOOLEAN)
    if needed is Family.TEXT and value.family is Family.BOOLEAN:
        spellings = {level.lower(): level for level in levels}
        if len(spellings) == len(levels) and set(spellings) <= {"true", "false"}:
            return Value(sql.respelled(text, spellings), Family.TEXT)
    if needed is Family.TEXT and value.family.is_numeric and spell_numbers_plainly(levels):
        return Value(text, Family.TEXT)
    return Value(sql.exact("NULL"), Family.NULL)


def spell_numbers_plainly(levels: Sequence[str]) -> bool:
    """False for 01234 or 3.0, whose spelling a number has lost, and where none is a number."""
    plain = []
    for level in levels:
        try:
            number = float(level)
        except ValueError:
            continue
        plain.append(level == (str(int(number)) if number.is_integer() else repr(number)))
    return bool(plain) and all(plain)

"""Reads a source's columns as a model needs them, though their types may have changed."""

from collections.abc import Collection, Mapping, Sequence

from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError
from nbsql.files import KnownLevels
from nbsql.reading.sources import Relation
from nbsql.running.runner import Runner
from nbsql.terms import Value


def value_of(runner: Runner, column: Column) -> Value:
    engine = runner.engine
    value = engine.sql.readable(f"r.{engine.quote(column.name)}", column)
    if column.family is Family.DATE:
        value = (engine.sql.utc_text if engine.is_zoned(column) else engine.sql.steady_time)(value)
    return Value(value, column.family)


def conformed(
    runner: Runner,
    relation: Relation,
    needs: Mapping[str, Family],
    known: KnownLevels,
    singles: Collection[str],
) -> dict[str, Value]:
    """Each needed column in the family that it had. Refuses where a match is not certain."""
    engine, values = runner.engine, {}
    for name, family in needs.items():
        column = relation.column(name)
        value = value_of(runner, column)
        if not fits(column.family, family):
            new = converted(runner, value, family, known, name)
            misfit = runner.query("infer/misfit", source=relation.sql, old=value, new=new)
            if misfit:
                raise NbsqlError(
                    f'Column "{column.name}" held {_HELD[family]} in training and is now '
                    f'{column.type}, with values such as "{misfit[0].value}" that cannot be '
                    "matched for certain. Cast it in a query, or train again."
                )
            value = new
        if name in singles and value.family is Family.NUMBER and not engine.is_single(column):
            value = Value(engine.sql.from_single(engine.sql.as_double(value.sql)), value.family)
        # Where a column has no type, times keep their own spelling, and only dates are certain.
        if family is Family.DATE and (
            value.family is Family.TEXT
            if engine.typed_columns
            else all(len(level) == len("2027-01-02") for level in known(name))
        ):
            value = Value(engine.sql.date_level(engine.sql.exact(value.sql)), Family.TEXT)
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


def converted(runner: Runner, value: Value, needed: Family, known: KnownLevels, name: str) -> Value:
    """An expression that is NULL for each value which has no certain match."""
    sql, levels = runner.engine.sql, known(name) if needed is Family.TEXT else []
    text = runner.engine.level(value)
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

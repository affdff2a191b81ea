"""Fits a log's columns to a new run's, so that neither the old rows nor the new lose a value."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError
from nbsql.names import TableName
from nbsql.score.questions import Output


@dataclass
class Fit:
    statements: list[str] = field(default_factory=list)
    added: list[Column] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)
    """What the new rows hold in some columns, by name, in place of the result's values."""


def fitted(backend: Backend, log: TableName, select: str, outputs: Mapping[str, Output]) -> Fit:
    describe, sql = backend.catalog.describe_stored, backend.sql
    before = {c.name.lower(): c for c in describe(f"SELECT * FROM {backend.dialect.quote(log)}")}
    after = {column.name.lower(): column for column in describe(select)}
    fit = Fit(constants=dict.fromkeys(_vanished_classes(before, outputs), "0"))
    for name, new in after.items():
        if name not in before:
            _check_class_name(log, outputs[new.name], before)
            fit.added.append(new)
            fit.statements.append(sql.add_column(log, new, None))
        elif before[name].type != new.type and backend.dialect.typed_columns:
            _retype(backend, log, select, before[name], new, fit)
    if fit.statements:
        fit.statements[:0] = backend.ddl.identify_rows(log)
    return fit


def _vanished_classes(before: Mapping[str, Column], outputs: Mapping[str, Output]) -> list[str]:
    roles = {output.role: name.lower() for name, output in outputs.items()}
    names, shown = list(before), {name.lower() for name in outputs}
    if "class" not in roles or roles["label"] not in names:
        return []
    later = names[names.index(roles["label"]) :]
    return [before[n].name for n in later if n.startswith("probability_") and n not in shown]


def _retype(
    backend: Backend, log: TableName, select: str, old: Column, new: Column, fit: Fit
) -> None:
    """A column that was empty in one run may have got any type."""
    dialect, sql, wide = backend.dialect, backend.sql, _wider(backend, old, new)
    sides = {old: dialect.quote(log), new: f"(\n{select}\n)"}

    def figure_of(column: Column, figure: str) -> Any:
        return backend.value(
            f"SELECT {figure.format(dialect.quote(column.name))} FROM {sides[column]} AS r"
        )

    def fits_a_double(column: Column) -> bool:
        digits = _digits(column)
        return not digits or (figure_of(column, "MAX(ABS({}))") or 0) * 10 ** digits[1] < 1e15

    if wide and wide.type.upper().startswith("DOUBLE") and not all(map(fits_a_double, sides)):
        wide = None
    if wide == old:
        return
    if wide and dialect.updates_rows:
        fit.statements.append(sql.widen_column(log, wide, None))
    elif not figure_of(new, "COUNT({})"):
        fit.constants[new.name] = "NULL"
    elif dialect.updates_rows and not figure_of(old, "COUNT({})"):
        fit.statements += [sql.drop_column(log, old.name), sql.add_column(log, new, None)]
    else:
        raise other_type(log, old, new)


def other_type(log: TableName, old: Column, new: Column) -> NbsqlError:
    return NbsqlError(
        f'Nothing was added, because "{old.name}" is {old.type or old.family} in "{log.name}" and '
        f"{new.type or new.family} now. Cast it in a query."
    )


def _wider(backend: Backend, old: Column, new: Column) -> Column | None:
    """The column with a type that holds the values of both, if one does."""
    sql, families = backend.dialect.sql, {old.family, new.family}
    if old.family is Family.TEXT:
        is_unlimited = re.fullmatch(r"(long)?text|varchar|character varying|string", old.type, re.I)
        wanted = old.type if is_unlimited else sql.text
    elif families == {Family.INTEGER}:
        wanted = sql.integer
    elif (first := _digits(old)) and (second := _digits(new)):
        whole, scale = map(max, first, second)
        for each, digits in ((old, first), (new, second)):
            if each.family is Family.NUMBER and digits == (whole, scale):
                return replace(each, name=old.name)
        return (
            replace(old, type=f"DECIMAL({whole + scale},{scale})") if whole + scale <= 38 else None
        )
    elif old.family.is_numeric and new.family.is_numeric:
        wanted = sql.double
    elif families == {Family.DATE} and "DATE" in (old.type.upper(), new.type.upper()):
        wanted = new.type if old.type.upper() == "DATE" else old.type
    else:
        return None
    return old if old.type.upper().startswith(wanted.upper()) else replace(old, type=wanted)


def _digits(column: Column) -> tuple[int, int] | None:
    """How many an exact number can have before and after its point."""
    if sized := re.fullmatch(r"(?:decimal|numeric)\((\d+), ?(\d+)\).*", column.type, re.I):
        return int(sized[1]) - int(sized[2]), int(sized[2])
    if column.type == "numeric":  # PostgreSQL's, which has no limit
        return 1000, 100
    if column.family.is_numeric and "INT" in column.type.upper():
        return 19 if column.family is Family.INTEGER else 39, 0
    return None


def _check_class_name(log: TableName, output: Output, before: Mapping[str, Column]) -> None:
    """Labels that are long or alike are told apart by a number, which a new one may shift."""
    if output.role != "class" or output.name == f"probability_{output.key}":
        return
    stem = re.sub(r"_\d+$", "", output.name).lower()
    if any(re.sub(r"_\d+$", "", name) == stem for name in before):
        raise NbsqlError(
            f'Nothing was added, because the column of the class "{output.key}" cannot be told '
            f'from that of another in "{log.name}". Append to a new table.'
        )

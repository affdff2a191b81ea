"""Writes a prediction as one SELECT that holds the model, for any engine."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition.options import check_name
from nbsql.definition.origin import Origin
from nbsql.definition.tables import Tables
from nbsql.definition.version import Version
from nbsql.dialects import Dialect, sqltext
from nbsql.errors import OptionError
from nbsql.names import TableName
from nbsql.publish.in_place import fingerprint_of
from nbsql.score.plan import Parameters
from nbsql.score.prediction import Predict
from nbsql.score.questions import Answer, Context
from nbsql.score.type_guard import type_guard
from nbsql.sources.relations import Relation, open_source
from nbsql.store.context import context_for
from nbsql.store.log import Store
from nbsql.store.respelling import has_zone, respelled
from nbsql.terms import Value

_FINGERPRINT = "nbsql_fingerprint"
_CODE = re.compile(r"0\d+|\d+\.\d*0")
_FILE = re.compile(r"\.(csv|tsv|gz|parquet|jsonl?|xlsx)$", re.IGNORECASE)
_DBT_REFERENCE = re.compile(r"\{\{\s*(ref|source)\s*\([^{}]+\)\s*\}\}")
# dbt would run what follows one of {{, {% and {# as a template, and turn a carriage return into
# a line feed. This matches inside the former, and the latter itself.
_UNSAFE_IN_DBT = re.compile(r"((?<=\{)(?=[{%#])|\r)")

# The columns that scoring reads, with the macro that gives each its type.
_TABLES = {
    "log_priors": {"class_id": "as_integer", "label": "exact", "log_prior": "as_double"},
    "log_likelihoods": {
        **dict.fromkeys(["feature_id", "level_id", "class_id"], "as_integer"),
        **{"level": "exact", "second_level": "exact", "log_likelihood": "as_double"},
    },
    "gaussians": {
        **dict.fromkeys(["feature_id", "class_id", "shared"], "as_integer"),
        **dict.fromkeys(["centre", "spread", "origin", "scale"], "as_double"),
        **dict.fromkeys(["curvature", "slope", "height"], "as_double"),
    },
}


def export_sql(
    store: Store, version: Version, dialect: Dialect, table: str, question: Predict
) -> str:
    check_name("table", table)
    needs, known = version.definition.needs, store.known_levels(version)
    is_reference = _DBT_REFERENCE.fullmatch(table)
    is_foreign = dialect is not store.backend.dialect
    is_here = not is_reference and store.backend.catalog.find_named(table)
    if not (is_here or is_reference) and (sqltext.is_query(table) or _FILE.search(table)):
        raise OptionError("An export reads a table or view. Give its name, not a query or a file.")
    if is_here and not is_foreign:
        with Workspace(store.backend) as workspace:
            relation = open_source(workspace, table, {})
            context = context_for(store, version, question, relation)
        parameters = _inlined(store, version, context.parameters.tables, dialect)
        guard = type_guard(store.backend, dialect, relation, version, needs, known)
        return _answer(question, replace(context, parameters=parameters, guard=guard)).sql

    name = table if is_reference else dialect.quote(TableName.parse(table))
    read = [Column(column, "", family) for column, family in needs.items()]
    for feature in version.definition.features.values():
        for part in feature.inputs:
            part.transform.check(Column(part.column, "", part.family), dialect)
    values = {
        column.name: Value(f"r.{dialect.quote(column.name)}", column.family) for column in read
    }

    for time in (column.name for column in read if column.family is Family.DATE):
        is_instant = has_zone(list(known(time)))
        steady = (dialect.sql.utc_text if is_instant else dialect.sql.steady_time)(values[time].sql)
        values[time] = Value(steady, Family.DATE)
        if is_foreign:
            values[time] = Value(dialect.sql.date_level(dialect.sql.exact(steady)), Family.TEXT)
    parameters = _inlined(store, version, respelled(store, version, None, {}).tables, dialect)

    # The table's types are unknown, but a number cannot stand for a code such as 01234.
    codes = {
        column: family
        for column, family in needs.items()
        if family is Family.TEXT and any(map(_CODE.fullmatch, known(column)))
    }

    def over(source: str, keep: Sequence[str]) -> Answer:
        kept = [Column(each, "", Family.OTHER) for each in keep if each not in values]
        relation = Relation(source, (*read, *kept), "The table", Origin(table, "table"))
        guard = type_guard(store.backend, dialect, relation, version, codes, known)
        context = Context(parameters, relation, values, guard=guard)
        return _answer(replace(question, keep=keep), context)

    if question.keep is not None:
        return over(name, question.keep).sql
    fingerprint = fingerprint_of(dialect, read, "r")
    parts = {"table": name, "fingerprint": fingerprint}
    answer = over(
        dialect.render("publish/export/distinct_rows", columns=read, **parts), [_FINGERPRINT]
    )
    return dialect.render(
        "publish/export/joined", select=answer.sql, names=answer.names[1:], **parts
    )


def _answer(question: Predict, context: Context) -> Answer:
    answer = question.answer(context)
    outputs = tuple(replace(o, name=_UNSAFE_IN_DBT.sub("_", o.name)) for o in answer.outputs)
    return answer if outputs == answer.outputs else replace(question, fixed=outputs).answer(context)


def _inlined(store: Store, version: Version, stored: Tables, dialect: Dialect) -> Parameters:
    definition, is_foreign = version.definition, dialect is not store.backend.dialect

    def cell(row: Any, column: str) -> object:
        value = getattr(row, column)
        if not isinstance(value, str):
            return value
        if (is_foreign or dialect.fractions_vary) and column in ("level", "second_level"):
            parts = definition.features[row.feature_id].inputs[column == "second_level" :]
            if parts and parts[0].family is Family.NUMBER and re.fullmatch(r"\S*\d[.eE]\S+", value):
                # Each engine spells a fraction in its own way.
                number = Value(dialect.sql.as_double(dialect.literal(float(value))), Family.NUMBER)
                return Value(dialect.level(number), Family.TEXT)
            if (
                is_foreign
                and parts
                and parts[0].family is Family.DATE
                and re.fullmatch(r"[\d:. -]+", value)
            ):
                return Value(dialect.sql.date_level(dialect.literal(value)), Family.TEXT)
        if not _UNSAFE_IN_DBT.search(value):
            return value
        pieces = [
            dialect.sql.carriage_return if piece == "\r" else dialect.literal(piece)
            for piece in _UNSAFE_IN_DBT.split(value)
            if piece
        ]
        return Value(dialect.sql.concat(pieces), Family.TEXT)

    tables = {}
    for name, types in _TABLES.items():
        order = [column for column in types if column.endswith("_id")]
        rows = store.rows(getattr(stored, name), order=order, version_id=version.id)
        if cells := [[cell(row, column) for column in types] for row in rows]:
            tables[f"nbsql_inlined_{name}"] = dialect.render(
                "publish/export/table", types=types, rows=cells, version_id=version.id
            )
    if is_foreign:
        version = replace(
            version, definition=replace(definition, label=_label(definition.label, dialect))
        )
    return Parameters(
        dialect,
        version,
        replace(store.tables, **{name: f"nbsql_inlined_{name}" for name in _TABLES}),
        indexed=False,
        inlined=tables,
    )


def _label(label: Column, dialect: Dialect) -> Column:
    """The nearest type that another engine is sure to have."""
    types = {
        Family.INTEGER: dialect.sql.integer,
        Family.NUMBER: dialect.sql.double,
        Family.BOOLEAN: "BOOLEAN",
    }
    if label.type.upper() == "DATE":
        return label
    if label.family in types:
        return replace(label, type=types[label.family])
    return Column(label.name, dialect.sql.text, Family.TEXT)

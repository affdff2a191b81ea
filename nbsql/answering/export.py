"""Writes a prediction as one SELECT that holds the model, for any engine."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbsql.answering.asking import context_for
from nbsql.answering.prediction import Predict
from nbsql.answering.questions import Answer, Context
from nbsql.answering.scoring import Parameters
from nbsql.answering.type_guard import type_guard
from nbsql.columns import Column, Family
from nbsql.engines import Engine
from nbsql.errors import OptionError
from nbsql.names import TableName
from nbsql.options import check_name
from nbsql.reading.sources import Origin, Relation, open_source
from nbsql.running import catalog, sqltext
from nbsql.running.runner import Workspace
from nbsql.storage.respelling import has_zone, respelled
from nbsql.storage.schema import Tables
from nbsql.storage.store import Store
from nbsql.storage.version import Version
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
        **dict.fromkeys(["feature_id", "class_id"], "as_integer"),
        **dict.fromkeys(["centre", "spread", "origin", "scale"], "as_double"),
        **dict.fromkeys(["curvature", "slope", "height"], "as_double"),
    },
}


def export_sql(
    store: Store, version: Version, engine: Engine, table: str, question: Predict
) -> str:
    check_name("table", table)
    needs, known = version.definition.needs, store.known_levels(version)
    is_reference = _DBT_REFERENCE.fullmatch(table)
    is_foreign = engine is not store.runner.engine
    is_here = not is_reference and catalog.find_named(store.runner, table)
    if not (is_here or is_reference) and (sqltext.is_query(table) or _FILE.search(table)):
        raise OptionError("An export reads a table or view. Give its name, not a query or a file.")
    if is_here and not is_foreign:
        with Workspace(store.runner) as workspace:
            relation = open_source(workspace, table, {})
            context = context_for(store, version, question, relation)
        parameters = _inlined(store, version, context.parameters.tables, engine)
        guard = type_guard(store.runner, engine, relation, version, needs, known)
        return _answer(question, replace(context, parameters=parameters, guard=guard)).sql

    name = table if is_reference else engine.quote(TableName.parse(table))
    read = [Column(column, "", family) for column, family in needs.items()]
    for feature in version.definition.features.values():
        for part in feature.parts:
            part.check(Column(part.column, "", part.family), engine)
    values = {
        column.name: Value(f"r.{engine.quote(column.name)}", column.family) for column in read
    }

    for time in (column.name for column in read if column.family is Family.DATE):
        is_instant = has_zone(list(known(time)))
        steady = (engine.sql.utc_text if is_instant else engine.sql.steady_time)(values[time].sql)
        values[time] = Value(steady, Family.DATE)
        if is_foreign:
            values[time] = Value(engine.sql.date_level(engine.sql.exact(steady)), Family.TEXT)
    parameters = _inlined(store, version, respelled(store, version, None, {}).tables, engine)

    # The table's types are unknown, but a number cannot stand for a code such as 01234.
    codes = {
        column: family
        for column, family in needs.items()
        if family is Family.TEXT and any(map(_CODE.fullmatch, known(column)))
    }

    def over(source: str, keep: Sequence[str]) -> Answer:
        kept = [Column(each, "", Family.OTHER) for each in keep if each not in values]
        relation = Relation(source, (*read, *kept), "The table", Origin(table, "table"))
        guard = type_guard(store.runner, engine, relation, version, codes, known)
        context = Context(parameters, relation, values, guard=guard)
        return _answer(replace(question, keep=keep), context)

    if question.keep is not None:
        return over(name, question.keep).sql
    fingerprint = engine.render("score/fingerprint", columns=read, row="r")
    parts = {"table": name, "fingerprint": fingerprint}
    answer = over(engine.render("export/distinct_rows", columns=read, **parts), [_FINGERPRINT])
    return engine.render("export/joined", select=answer.sql, names=answer.names[1:], **parts)


def _answer(question: Predict, context: Context) -> Answer:
    answer = question.answer(context)
    outputs = tuple(replace(o, name=_UNSAFE_IN_DBT.sub("_", o.name)) for o in answer.outputs)
    return answer if outputs == answer.outputs else replace(question, fixed=outputs).answer(context)


def _inlined(store: Store, version: Version, stored: Tables, engine: Engine) -> Parameters:
    definition, is_foreign = version.definition, engine is not store.runner.engine

    def cell(row: Any, column: str) -> object:
        value = getattr(row, column)
        if not isinstance(value, str):
            return value
        if (is_foreign or engine.fractions_vary) and column in ("level", "second_level"):
            parts = definition.features[row.feature_id].parts[column == "second_level" :]
            if parts and parts[0].family is Family.NUMBER and re.fullmatch(r"\S*\d[.eE]\S+", value):
                # Each engine spells a fraction in its own way.
                number = Value(engine.sql.as_double(engine.literal(float(value))), Family.NUMBER)
                return Value(engine.level(number), Family.TEXT)
            if (
                is_foreign
                and parts
                and parts[0].family is Family.DATE
                and re.fullmatch(r"[\d:. -]+", value)
            ):
                return Value(engine.sql.date_level(engine.literal(value)), Family.TEXT)
        if not _UNSAFE_IN_DBT.search(value):
            return value
        pieces = [
            engine.sql.carriage_return if piece == "\r" else engine.literal(piece)
            for piece in _UNSAFE_IN_DBT.split(value)
            if piece
        ]
        return Value(engine.sql.concat(pieces), Family.TEXT)

    tables = {}
    for name, types in _TABLES.items():
        order = [column for column in types if column.endswith("_id")]
        rows = store.rows(getattr(stored, name), order=order, version_id=version.id)
        tables[f"nbsql_inlined_{name}"] = types, [[cell(row, c) for c in types] for row in rows]
    if is_foreign:
        version = replace(
            version, definition=replace(definition, label=_label(definition.label, engine))
        )
    return Parameters(
        engine,
        version,
        replace(store.tables, **{name: f"nbsql_inlined_{name}" for name in _TABLES}),
        indexed=False,
        inlined=engine.render("export/tables", tables=tables, version_id=version.id),
    )


def _label(label: Column, engine: Engine) -> Column:
    """The nearest type that another engine is sure to have."""
    types = {
        Family.INTEGER: engine.sql.integer,
        Family.NUMBER: engine.sql.double,
        Family.BOOLEAN: "BOOLEAN",
    }
    if label.type.upper() == "DATE":
        return label
    if label.family in types:
        return replace(label, type=types[label.family])
    return Column(label.name, engine.sql.text, Family.TEXT)

"""Appends a result to a table that keeps every run's rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.errors import NbsqlError, OptionError
from nbsql.publish import destinations, log_keys, marks, switching, tables, views
from nbsql.publish.marks import Mark
from nbsql.score.outputs import Namer
from nbsql.score.questions import Answer, Context, Output, Question
from nbsql.score.stored import EvaluateStored
from nbsql.store.log import Store

_VERSION, _TIME = "model_version", "scored_at"


@dataclass(frozen=True)
class Appended:
    rows: int
    notes: list[str]
    has_changed_columns: bool


def append(
    store: Store,
    workspace: Workspace,
    question: Question,
    context: Context,
    name: str,
    key: Sequence[str],
) -> Appended:
    """The caller holds the table's lock."""
    backend, dialect, relation = store.backend, store.backend.dialect, context.relation
    if key and not question.follows_rows:
        raise OptionError("key is for results that have rows for each source row.")
    key = [relation.column(each).name for each in key]
    question = question.keeping(key)
    table, old = destinations.claim(backend, name, "table", relation, replace=True)
    owner = context.parameters.version.definition
    mark = Mark.of(marks.TABLE, store, owner.model, owner.model_id, table)
    mark = replace(mark, question=question.name + destinations.LOG)
    if old:
        mark = replace(mark, closed=_own_mark(store, old, mark).closed)
    comment = mark.written_into(old.text if old else None, dialect.max_comment)

    answer = question.answer(context)
    outputs, stamps = _logged(store, context, answer)

    def select(answer: Answer, more: dict[str, str]) -> str:
        columns = {name: f"r.{dialect.quote(output.name)}" for name, output in outputs.items()}
        return dialect.render(
            "sources/columns_of", columns=columns | more, source=f"(\n{answer.sql}\n)"
        )

    whole = select(answer, stamps)
    if old:
        changes, undo, filler = _fitted(backend, old, whole, outputs)
        if comment != old.text:
            changes += backend.ddl.set_comment(table, None, comment)
    else:
        changes = backend.ddl.create_table(table, f"{whole}\nLIMIT 0", comment)
        undo, filler = [backend.sql.drop_leftover("table", table)], {}
    logged_key = {o.key: n for n, o in outputs.items() if o.role == "source" and o.key in key}
    with destinations.altered(backend, changes, undo):
        if key:
            rows = log_keys.unscored(workspace, relation, table if old else None, logged_key)
            answer = question.answer(replace(context, relation=rows))
        columns = dict.fromkeys(outputs) | stamps | filler
        count = backend.fill(table, list(columns), select(answer, stamps | filler))
        if key:
            backend.ddl.alter(backend.ddl.index(table, list(logged_key.values())))
    notes = tables.close_if_hidden(backend, table, relation, mark, comment)
    return Appended(count, notes, has_changed_columns=bool(old and undo))


def refresh_evaluations(store: Store, model: str) -> list[str]:
    """Give the views that judge stored predictions a log's new columns. Returns notes."""
    try:
        with store.writing():
            found = views.recorded(store, model=model)
            if any(isinstance(view.question, EvaluateStored) for view in found):
                switching.repair(store, store.current(model).version)
    except NbsqlError as error:  # the rows are in, and a scoring job need not own the views
        return [f"The model's views were not refreshed. {error}"]
    return []


def _own_mark(store: Store, old: Entry, wanted: Mark) -> Mark:
    """A log is never overwritten, so only another name helps."""
    found = Mark.read(marks.TABLE, old.text) if old.kind == "table" else None
    if found is None:
        cause = "exists and is no log that nbsql made"
    elif found.question != wanted.question:
        held = destinations.contents(found.question or "predict")
        cause = f"holds {held}, not {destinations.contents(wanted.question)}"
    elif not found.has_owner_of(wanted) and (owner := found.owner(store, old.table)):
        cause = f"belongs to {owner}"
    else:
        return found
    raise NbsqlError(f"{old.title} {cause}. Choose another name.")


def _logged(
    store: Store, context: Context, answer: Answer
) -> tuple[dict[str, Output], dict[str, str]]:
    """The answer's columns by their names in the log, and the expressions of the log's own."""
    version, sql = context.parameters.version, context.dialect.sql
    namer = Namer(context.dialect, [*answer.names, _VERSION, _TIME])
    outputs = {
        namer.claim(f"source_{o.name}") if o.name.lower() in (_VERSION, _TIME) else o.name: o
        for o in answer.outputs
    }
    log = store.log(version.definition.model)
    number = next((row.version for row in log if row.version_id == version.id), None)
    if number is None:
        raise NbsqlError("The model was changed or dropped just now. Try again.")
    now = datetime.now(UTC).replace(tzinfo=None).isoformat(" ", "microseconds")
    return outputs, {_VERSION: sql.as_integer(number), _TIME: sql.utc_time(now)}


def _fitted(
    backend: Backend, log: Entry, select: str, outputs: dict[str, Output]
) -> tuple[list[str], list[str], dict[str, str]]:
    """What lets a log hold these rows unchanged, what undoes that, and other values for columns."""
    dialect, table = backend.dialect, log.table
    describe = backend.catalog.describe_stored
    before = {c.name.lower(): c for c in describe(f"SELECT * FROM {dialect.quote(table)}")}
    after = {column.name.lower(): column for column in describe(select)}
    added = [column for name, column in after.items() if name not in before]
    for column in added:
        _check_class_name(log, outputs[column.name], before)
    changes = [backend.sql.add_column(table, column, None) for column in added]
    undo = [backend.sql.drop_column(table, column.name) for column in added]

    names = list(before)
    label = next((n.lower() for n, output in outputs.items() if output.role == "label"), None)
    has_classes = label in before and any(output.role == "class" for output in outputs.values())
    own = names[names.index(str(label)) :] if has_classes else []
    vanished = (
        before[name].name for name in own if name.startswith("probability_") and name not in after
    )
    filler = dict.fromkeys(vanished, "0")
    for name, new in after.items():
        old = before.get(name, new)
        if old.type == new.type or not dialect.typed_columns:
            continue
        wide = _wider(backend, old, new)
        if wide is None and not _has_values(backend, f"(\n{select}\n)", new):
            filler[new.name] = "NULL"
            continue
        if (
            wide is None
            and dialect.updates_rows
            and not _has_values(backend, dialect.quote(table), old)
        ):
            changes += [
                backend.sql.drop_column(table, old.name),
                backend.sql.add_column(table, new, None),
            ]
            continue
        if wide is None or (wide != old and not dialect.updates_rows):
            raise NbsqlError(
                f'Nothing was added, because "{old.name}" is {old.type} in "{table.name}" and '
                f"{new.type} now. Cast it in a query, or leave it out with keep."
            )
        changes += [backend.sql.widen_column(table, wide, None)] * (wide != old)
    return backend.ddl.identify_rows(table) * bool(changes) + changes, undo, filler


def _wider(backend: Backend, old: Column, new: Column) -> Column | None:
    """The column with a type that holds the values of both, if one does."""
    sql, families = backend.dialect.sql, {old.family, new.family}
    if old.family is Family.TEXT:
        is_unlimited = re.fullmatch(r"(long)?text|varchar|character varying|string", old.type, re.I)
        wanted = old.type if is_unlimited else sql.text
    elif families == {Family.INTEGER}:
        wanted = sql.integer
    elif old.family.is_numeric and new.family.is_numeric:
        wanted = sql.double
    elif families == {Family.DATE} and "DATE" in (old.type.upper(), new.type.upper()):
        wanted = new.type if old.type.upper() == "DATE" else old.type
    else:
        return None
    return old if old.type.upper().startswith(wanted.upper()) else replace(old, type=wanted)


def _has_values(backend: Backend, source: str, column: Column) -> bool:
    return bool(
        backend.value(f"SELECT COUNT({backend.dialect.quote(column.name)}) FROM {source} AS r")
    )


def _check_class_name(log: Entry, output: Output, before: dict[str, Column]) -> None:
    """Labels that are long or alike are told apart by a number, which a new one may shift."""
    if output.role != "class" or output.name == f"probability_{output.key}":
        return
    stem = re.sub(r"_\d+$", "", output.name).lower()
    if any(re.sub(r"_\d+$", "", name) == stem for name in before):
        raise NbsqlError(
            f'Nothing was added, because the column of the class "{output.key}" cannot be told '
            f'from that of another in "{log.table.name}". Append to a new table.'
        )

"""Appends a result to a table that keeps every run's rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from nbsql.backends.catalog import Entry
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column
from nbsql.errors import NbsqlError, OptionError, quoted
from nbsql.publish import destinations, log_columns, log_keys, marks, switching, tables, views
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
    logged_key = {o.key: n for n, o in outputs.items() if o.role == "source" and o.key in key}
    added: Sequence[Column] = ()
    if old is None:
        if key:
            log_keys.check(backend, relation, key)
        backend.ddl.alter(backend.ddl.create_table(table, whole, comment))
        count = int(backend.value(f"SELECT COUNT(*) FROM {dialect.quote(table)}"))
        backend.ddl.alter(backend.ddl.index(table, list(logged_key.values())) if key else [])
    else:
        fit = log_columns.fitted(backend, table, whole, outputs)
        if lacking := [column.name for column in fit.added if column.name in logged_key.values()]:
            raise NbsqlError(
                f"{old.title} has no column {quoted(lacking)}, so nothing tells which rows it has. "
                "Append to a new table, or without a key."
            )
        if comment != old.text:
            fit.statements += backend.ddl.set_comment(table, None, comment)
        added, more = fit.added, stamps | fit.constants
        undo = [backend.sql.drop_column(table, column.name) for column in added]
        with destinations.altered(backend, fit.statements, undo):
            if key:
                rows = log_keys.unscored(workspace, relation, table, logged_key)
                answer = question.answer(replace(context, relation=rows))
            count = backend.fill(table, list({**outputs, **more}), select(answer, more))
    notes = tables.close_if_hidden(backend, table, relation, mark, comment)
    return Appended(count, notes, has_changed_columns=bool(added))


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

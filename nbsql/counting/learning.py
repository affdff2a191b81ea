"""Adds a batch of rows to a model's tally, or takes one out."""

from dataclasses import replace
from typing import Literal

from nbsql import labels, limits
from nbsql.counting import subtraction, tally, training
from nbsql.counting.training_rows import NothingToCount, too_many_classes
from nbsql.errors import NbsqlError
from nbsql.ids import digest
from nbsql.reading.conform import conformed, value_of
from nbsql.reading.sources import Relation, Source, open_source
from nbsql.running.runner import Runner, Workspace
from nbsql.storage import switching
from nbsql.storage.respelling import respelled
from nbsql.storage.store import Store
from nbsql.storage.version import LogEntry

Action = Literal["update", "forget"]


def learn(
    store: Store,
    workspace: Workspace,
    model: str,
    action: Action,
    source: Source,
    batch: str | None,
) -> LogEntry:
    """The caller holds the writer's lock, so that no other batch comes between."""
    runner, old = store.runner, store.current(model)
    version, definition = old.version, old.version.definition

    def unchanged(cause: str) -> LogEntry:
        switching.repair(store, version)
        return switching.with_notes(old, (f"{cause} The model stays at version {old.number}.",))

    names = () if batch is None else (f"{action}:{batch}",)
    if names and names[0] in definition.batches:
        return unchanged(f'Batch "{batch}" has been applied already.')
    known = store.known_levels(version)
    relation = open_source(workspace, source, definition.training_needs, known)
    rows_digest = _digest(runner, relation, action)
    if batch is None and rows_digest == definition.last_batch:
        raise NbsqlError(
            f"These are the rows of the last {action} again, so nothing was changed. To apply "
            "them a second time, name the batch: --batch (batch=)."
        )
    values = conformed(
        runner, relation, definition.training_needs, known, definition.singles(runner.engine)
    )
    matched = respelled(store, version, relation, values)
    label = matched.values[definition.label.name]
    read = {name: matched.values[name] for name in definition.needs}
    try:
        census = training.count_classes(workspace, relation, read, label, definition.options)
    except NothingToCount as error:
        return unchanged(str(error))

    before, change = (
        store.tally(version, matched.tables),
        tally.count(census.rows, census.classes, definition.features),
    )
    after = tally.merged(workspace, [(before, 1), (change, 1 if action == "update" else -1)])
    if action == "forget":
        subtraction.check(runner, definition, before, change, after)
    else:
        definition = replace(
            definition, features={i: f.widened(values) for i, f in definition.features.items()}
        )
    subtraction.check_precision(definition, before, change, after)
    if len(after.classes) > limits.CLASSES:
        raise too_many_classes(definition.label.name, f"more than {limits.CLASSES:,} values")
    if new := [each for each in change.classes if each not in before.classes]:
        found = relation.column(definition.label.name)
        wide = labels.common_type(runner.engine, definition.label, found, new)
        definition = replace(definition, label=wide)

    # A file's notes may quote its cells, which must not be stored when they are to be forgotten.
    definition = replace(
        definition,
        notes=tuple(census.notes),
        batches=definition.batches + names,
        last_batch=rows_digest,
    )
    entry = switching.publish(store, definition, after, action)
    return switching.with_notes(entry, (*relation.notes, *entry.version.definition.notes))


def _digest(runner: Runner, relation: Relation, action: Action) -> str:
    """It covers all columns, since two batches may differ in their ids alone."""
    columns = sorted(relation.columns, key=lambda column: column.name.lower())
    values = [value_of(runner, column) for column in columns]
    keys = [runner.engine.sql.groupable(value.sql, value.family) for value in values]
    row_hash = runner.engine.row_hash(runner, keys)
    (figures,) = runner.query("tally/batch_digest", row_hash=row_hash, source=relation.sql)
    return digest(repr([action, *(int(figure or 0) for figure in figures)]))

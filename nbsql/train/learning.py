"""Adds a batch of rows to a model's tally, or takes one out."""

from dataclasses import replace
from typing import Literal

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.definition import labels
from nbsql.definition.history import Batch
from nbsql.definition.version import Version
from nbsql.errors import NbsqlError
from nbsql.ids import digest
from nbsql.score.outputs import left_by_prediction
from nbsql.sources.conform import conformed, value_of
from nbsql.sources.relations import Relation, Source, open_source
from nbsql.store.log import Store
from nbsql.store.respelling import respelled
from nbsql.tally import counting
from nbsql.tally.rows import NothingToCount, too_many_classes
from nbsql.train import forgotten, subtraction, training
from nbsql.train.draft import Draft

Action = Literal["update", "forget"]


def learn(
    store: Store,
    workspace: Workspace,
    version: Version,
    action: Action,
    source: Source,
    batch: str | None,
) -> tuple[Draft, tuple[str, ...]]:
    """Also gives notes on the source, which may quote its cells and so are not stored.

    Raises NothingToCount where the model is to stay as it is.
    """
    backend, definition = store.backend, version.definition
    history, name = definition.history, f"{action}:{batch}"
    is_known = batch is not None and name in history.batches
    repeated = NothingToCount(f'Batch "{batch}" has been applied already.')
    earlier = history.batches[name] if is_known else None
    if is_known and earlier is None:
        raise repeated
    known = store.known_levels(version)
    relation = open_source(workspace, source, definition.training_needs, known)
    given = _batch(backend, relation, action, definition.label.name)
    if earlier and (earlier.matches(given) or not given.rows):
        raise repeated
    if earlier:
        how = (
            "with other rows" if earlier.digest else "before it was saved, perhaps with other rows"
        )
        raise NbsqlError(
            f'Nothing was changed, because batch "{batch}" has been applied already, {how} '
            f"({earlier.rows:,} then, {given.rows:,} now). Give these a name of their own."
        )
    if batch is None and given.digest == history.last_batch:
        raise NbsqlError(
            f"These are the rows of the last {action} again, so nothing was changed. To apply "
            "them a second time, name the batch: --batch (batch=)."
        )
    values = conformed(
        backend, relation, definition.training_needs, known, definition.singles(backend.dialect)
    )
    matched = respelled(store, version, relation, values)
    label = matched.values[definition.label.name]
    read = {name: matched.values[name] for name in definition.needs}
    census = training.count_classes(workspace, relation, read, label, definition.options)

    before, change = (
        store.tally(version, matched.tables),
        counting.count(census.rows, census.classes, definition.features),
    )
    after = counting.merged(workspace, [(before, 1), (change, 1 if action == "update" else -1)])
    if action == "forget":
        subtraction.check(backend, definition, before, change, after)
    else:
        definition = replace(
            definition, features={i: f.widened(values) for i, f in definition.features.items()}
        )
    subtraction.check_precision(definition, before, change, after)
    if len(after.classes) > limits.CLASSES:
        raise too_many_classes(definition.label.name, f"more than {limits.CLASSES:,} values")
    if new := [each for each in change.classes if each not in before.classes]:
        found = relation.column(definition.label.name)
        wide = labels.common_type(backend.dialect, definition.label, found, new)
        definition = replace(definition, label=wide)

    digests = forgotten.stored(store, version)
    if action == "forget":
        digests = forgotten.added(workspace, digests, definition, relation, values)
    else:
        digests = forgotten.withdrawn(workspace, digests, relation, values)
    history = replace(
        history,
        batches={**history.batches, **({} if batch is None else {name: given})},
        last_batch=given.digest,
        is_updated=history.is_updated or action == "update",
        forgettings=history.forgettings + (action == "forget"),
    )
    definition = replace(definition, notes=tuple(census.notes), history=history)
    return Draft(definition, after, digests), relation.notes


def _batch(backend: Backend, relation: Relation, action: Action, target: str) -> Batch:
    """Its digest covers all of the user's columns, since two batches may differ in ids alone."""
    ours = left_by_prediction(relation.names, backend.dialect, target) - {target}
    columns = sorted(relation.columns, key=lambda column: column.name.lower())
    values = [value_of(backend.dialect, column) for column in columns if column.name not in ours]
    keys = [backend.dialect.sql.groupable(value.sql, value.family) for value in values]
    backend.prepare_hashing()
    (row,) = backend.query("train/batch_digest", keys=keys, source=relation.sql)
    figures = [int(figure or 0) for figure in row]
    return Batch(figures[0], backend.dialect.name, digest(repr([action, *figures])))

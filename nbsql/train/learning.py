"""Adds a batch of rows to a model's tally, or takes one out."""

from dataclasses import dataclass, replace
from typing import Literal

from nbsql import limits
from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.definition import labels
from nbsql.definition.version import Definition, Version
from nbsql.errors import NbsqlError
from nbsql.ids import digest
from nbsql.sources.conform import conformed, value_of
from nbsql.sources.relations import Relation, Source, open_source
from nbsql.store.log import Store
from nbsql.store.respelling import respelled
from nbsql.tally import counting
from nbsql.tally.counting import Tally
from nbsql.tally.rows import NothingToCount, too_many_classes
from nbsql.train import subtraction, training

Action = Literal["update", "forget"]


@dataclass(frozen=True)
class Learned:
    definition: Definition
    counts: Tally
    notes: tuple[str, ...]
    """Those on the source. They may quote its cells, and so are not stored."""


def learn(
    store: Store,
    workspace: Workspace,
    version: Version,
    action: Action,
    source: Source,
    batch: str | None,
) -> Learned:
    """Raises NothingToCount where the model is to stay as it is."""
    backend, definition = store.backend, version.definition
    names = () if batch is None else (f"{action}:{batch}",)
    if names and names[0] in definition.batches:
        raise NothingToCount(f'Batch "{batch}" has been applied already.')
    known = store.known_levels(version)
    relation = open_source(workspace, source, definition.training_needs, known)
    rows_digest = _digest(backend, relation, action)
    if batch is None and rows_digest == definition.last_batch:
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

    definition = replace(
        definition,
        notes=tuple(census.notes),
        batches=definition.batches + names,
        last_batch=rows_digest,
    )
    return Learned(definition, after, relation.notes)


def _digest(backend: Backend, relation: Relation, action: Action) -> str:
    """It covers all columns, since two batches may differ in their ids alone."""
    columns = sorted(relation.columns, key=lambda column: column.name.lower())
    values = [value_of(backend, column) for column in columns]
    keys = [backend.dialect.sql.groupable(value.sql, value.family) for value in values]
    row_hash = backend.row_hash(keys)
    (figures,) = backend.query("train/batch_digest", row_hash=row_hash, source=relation.sql)
    return digest(repr([action, *(int(figure or 0) for figure in figures)]))

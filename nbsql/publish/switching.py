"""Switches a model and its views to another version, in one step, and clears up after."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime

from nbsql.backends.workspace import Workspace
from nbsql.definition.version import Definition, LogEntry, Version
from nbsql.errors import DatabaseError, NbsqlError, quoted
from nbsql.ids import new_id
from nbsql.publish import destinations, views
from nbsql.sources.relations import Source
from nbsql.store import parameters
from nbsql.store.log import Store
from nbsql.tally import counting
from nbsql.tally.counting import Tally
from nbsql.tally.rows import NothingToCount
from nbsql.train import learning


def publish(store: Store, definition: Definition, counts: Tally, action: str) -> LogEntry:
    """Store a tally as the model's next version. The caller holds the writer's lock."""
    entry = _published(store, definition, counts, action)
    if counts.has_hidden_rows and (roles := store.schema.close_to_default_roles()):
        note = destinations.closed_note("the model tables", roles)
        return with_notes(entry, (*entry.version.definition.notes, note))
    return entry


def _published(store: Store, definition: Definition, counts: Tally, action: str) -> LogEntry:
    backend = store.backend
    levels = parameters.checked_levels(backend, definition, counts)
    log = store.log(definition.model)
    old = store.entry(log[-1]) if log else None
    if (
        old
        and action == "train"
        and old.version.definition == definition
        and counting.are_same(backend, store.tally(old.version), counts)
    ):
        store.schema.upgrade()
        repair(store, old.version)
        note = f"Nothing changed, so the model stays at version {old.number}."
        return with_notes(old, (*definition.notes, note))

    store.schema.upgrade()
    version_id = new_id()
    definition = replace(definition, model_id=old.version.definition.model_id if old else new_id())
    with _undoing(store, version_id):
        sink = parameters.TableWriter(backend, store.tables)
        version = parameters.write(sink, version_id, definition, counts, levels)
        entry = LogEntry(
            sequence=old.sequence + 1 if old else 1,
            number=max((row.version for row in log), default=0) + 1,
            trained_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            version=version,
            previous_id=old.version.id if old and action != "forget" else None,
        )
        if old:
            entry = with_notes(entry, (*definition.notes, _difference(old, entry, action)))
        changes, notes = _planned(store, old, entry, erasing=action == "forget")
    return _switch(store, entry, action, changes, notes)


def learn(
    store: Store, model: str, action: learning.Action, source: Source, batch: str | None
) -> LogEntry:
    """The writer's lock is held throughout, so that no other batch comes between."""
    with Workspace(store.backend) as workspace, store.writing():
        old = store.current(model)
        try:
            learned = learning.learn(store, workspace, old.version, action, source, batch)
        except NothingToCount as cause:
            repair(store, old.version)
            return with_notes(old, (f"{cause} The model stays at version {old.number}.",))
        entry = publish(store, learned.definition, learned.counts, action)
        return with_notes(entry, (*learned.notes, *entry.version.definition.notes))


def roll_back(store: Store, model: str) -> LogEntry:
    old = store.current(model)
    rows = [row for row in store.log(model) if row.version_id == old.previous_id]
    if not rows:
        raise NbsqlError(f'Model "{model}" has no earlier version to go back to.')
    store.schema.upgrade()
    entry = replace(store.entry(rows[0]), sequence=old.sequence + 1, previous_id=old.version.id)
    return _switch(store, entry, "rollback", *_planned(store, old, entry))


def drop(store: Store, model: str) -> None:
    store.current(model)
    store.schema.upgrade()
    views.drop(store, views.recorded(store, model=model))
    for version_id in dict.fromkeys(row.version_id for row in store.log(model)):
        store.remove([version_id])
    _clean_up(store)


def repair(store: Store, version: Version) -> None:
    """Finish what a writer that died left undone, where DDL is not transactional."""
    lagging = views.standing(views.recorded(store, model=version.definition.model))
    views.apply(store, views.plan_refresh(store, version, version, lagging)[0])
    _clean_up(store)


def _planned(
    store: Store, old: LogEntry | None, entry: LogEntry, *, erasing: bool = False
) -> tuple[list[views.Change], list[str]]:
    if old is None:
        return [], []
    following = views.standing(views.recorded(store, model=entry.version.definition.model))
    return views.plan_refresh(store, old.version, entry.version, following, erasing=erasing)


def _switch(
    store: Store, entry: LogEntry, action: str, changes: list[views.Change], notes: list[str]
) -> LogEntry:
    """The notes on views are not stored, since they may quote a view's query."""
    store.append(entry, action)
    views.apply(store, changes)
    if action == "forget":  # even those that a view with a missing source still names
        log = store.log(entry.version.definition.model)
        store.remove({row.version_id for row in log} - {entry.version.id})
    _clean_up(store)
    return with_notes(entry, (*entry.version.definition.notes, *notes))


@contextmanager
def _undoing(store: Store, version_id: str) -> Iterator[None]:
    """Remove a refused version's rows, in case no rollback will."""
    try:
        yield
    except NbsqlError as error:
        if not store.backend.dialect.savepoints and not isinstance(error, DatabaseError):
            store.remove([version_id])
        raise


def _clean_up(store: Store) -> None:
    store.schema.tidy()
    if unused := store.unused_versions():
        recorded = views.recorded(store)
        texts = [view.entry.text for view in recorded if view.entry]
        store.remove([each for each in unused if not any(each in text for text in texts)])
        views.forget_replaced(store, recorded)


def with_notes(entry: LogEntry, notes: tuple[str, ...]) -> LogEntry:
    definition = replace(entry.version.definition, notes=notes)
    return replace(entry, version=replace(entry.version, definition=definition))


def _difference(old: LogEntry, new: LogEntry, action: str) -> str:
    before, after = old.version, new.version
    parts = [f"rows {before.rows:,} to {after.rows:,}"]
    was, now = before.definition.options.kinds, after.definition.options.kinds
    for what, names in (
        ("new classes", [label for label in after.classes if label not in before.classes]),
        ("vanished classes", [label for label in before.classes if label not in after.classes]),
        ("new features", [name for name in now if name not in was]),
        ("removed features", [name for name in was if name not in now]),
        ("another kind for", [name for name in now if was.get(name, now[name]) != now[name]]),
    ):
        if names:
            # Notes are stored, and so must not name what was to be forgotten.
            parts.append(f"{what} {f'({len(names)})' if action == 'forget' else quoted(names)}")
    if len(parts) == 1:
        parts.append("the same classes and features")
    return f"Version {new.number} replaces version {old.number}: {'; '.join(parts)}."

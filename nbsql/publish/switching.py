"""Switches a model and its views to another version, in one step, and clears up after."""

import re
from collections.abc import Callable, Iterator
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
from nbsql.tally.rows import NothingToCount
from nbsql.train import learning
from nbsql.train.draft import Draft

_SWITCH_NOTE = re.compile(r"Version \d+ replaces version|Rolled back from version")


def publish(
    store: Store,
    draft: Draft,
    action: str,
    *,
    approve: Callable[[Version], None] | None = None,
    trained_at: str | None = None,
) -> LogEntry:
    """Store a draft as the model's next version. The caller holds the writer's lock.

    `approve` sees the version once it can score, and may raise to refuse it.
    """
    history = replace(draft.definition.history, erasures=draft.digests.erasures)
    draft = replace(draft, definition=replace(draft.definition, history=history))
    levels = parameters.checked_levels(store.backend, draft.definition, draft.counts)
    old = store.find(draft.definition.model)
    is_same = old and action == "train" and _is_same(store, old.version, draft)
    store.schema.upgrade()
    if old and is_same:
        entry = _stay(store, old, draft.definition)
    else:
        version_id = new_id()
        with _undoing(store, version_id):
            version = _write(store, version_id, old, draft, levels)
            if approve:
                approve(version)
            entry = _next_entry(store, old, version, action, trained_at)
            changes, notes = _planned(store, old, entry, erasing=action == "forget")
        entry = _switch(store, entry, action, changes, notes)
    if draft.counts.has_hidden_rows and (roles := store.schema.close_to_default_roles()):
        note = destinations.closed_note("the model tables", roles)
        return with_notes(entry, (*entry.version.definition.notes, note))
    return entry


def _is_same(store: Store, old: Version, draft: Draft) -> bool:
    return (
        old.definition == draft.definition
        and not draft.digests.has_lost_some
        and counting.are_same(store.backend, store.tally(old), draft.counts)
    )


def _stay(store: Store, old: LogEntry, definition: Definition) -> LogEntry:
    if definition.history != old.version.definition.history:
        remembering = replace(old.version.definition, history=definition.history)
        version = replace(old.version, definition=remembering)
        old = replace(old, sequence=old.sequence + 1, version=version)
        store.append(old, "train")
    repair(store, old.version)
    note = f"Nothing changed, so the model stays at version {old.number}."
    return with_notes(old, (*definition.notes, note))


def _write(
    store: Store, version_id: str, old: LogEntry | None, draft: Draft, levels: dict[int, int]
) -> Version:
    model_id = old.version.definition.model_id if old else new_id()
    definition = replace(draft.definition, model_id=model_id)
    sink = parameters.TableWriter(store.backend, store.tables)
    version = parameters.write(sink, version_id, definition, draft.counts, levels)
    if digests := draft.digests.rows:
        render = store.backend.dialect.render
        sink.derive(
            "forgotten", [render("store/forgotten", digests=digests, version_id=version_id)]
        )
    return version


def _next_entry(
    store: Store, old: LogEntry | None, version: Version, action: str, trained_at: str | None
) -> LogEntry:
    trained_at = trained_at or datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    if old is None:
        return LogEntry(1, 1, trained_at, version, None)
    number = max(row.version for row in store.log(version.definition.model)) + 1
    previous_id = None if action == "forget" else old.version.id
    entry = LogEntry(old.sequence + 1, number, trained_at, version, previous_id)
    note = f"Version {number} replaces version {old.number}: {_difference(old, entry, action)}."
    return with_notes(entry, (*version.definition.notes, note))


def learn(
    store: Store, model: str, action: learning.Action, source: Source, batch: str | None
) -> LogEntry:
    """The writer's lock is held throughout, so that no other batch comes between."""
    with Workspace(store.backend) as workspace, store.writing():
        old = store.current(model)
        try:
            draft, notes = learning.learn(store, workspace, old.version, action, source, batch)
        except NothingToCount as cause:
            repair(store, old.version)
            return with_notes(old, (f"{cause} The model stays at version {old.number}.",))
        entry = publish(store, draft, action)
        return with_notes(entry, (*notes, *entry.version.definition.notes))


def roll_back(store: Store, model: str, to: int | None) -> LogEntry:
    old = store.current(model)
    if to == old.number:
        repair(store, old.version)
        return with_notes(old, (f"Nothing changed, since version {to} is the current one.",))
    log = store.log(model)
    rows = [r for r in log if (r.version_id == old.previous_id if to is None else r.version == to)]
    if not rows and to is None:
        raise NbsqlError(f'Model "{model}" has no earlier version to go back to.')
    if not rows:
        kept = ", ".join(map(str, sorted({row.version for row in log})))
        raise NbsqlError(f'Model "{model}" has no version {to}. Those that it keeps are {kept}.')
    store.schema.upgrade()
    entry = replace(store.entry(rows[-1]), sequence=old.sequence + 1, previous_id=old.version.id)
    note = (
        f"Rolled back from version {old.number} to version {entry.number}, of {entry.trained_at}: "
        f"{_difference(old, entry, 'rollback')}."
    )
    notes = (each for each in entry.version.definition.notes if not _SWITCH_NOTE.match(each))
    entry = with_notes(entry, (*notes, note))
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
    if before.definition.options.tune != after.definition.options.tune:
        first, second = ("tuned", "plain") if after.definition.options.tune else ("plain", "tuned")
        parts.append(f"a {first} model in place of a {second} one")
    return "; ".join(parts)

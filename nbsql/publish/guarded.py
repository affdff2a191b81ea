"""Trains a model's next version, and makes it current only if it passes its checks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from nbsql.backends.workspace import Workspace
from nbsql.definition.history import History
from nbsql.definition.options import Options
from nbsql.definition.version import Definition, LogEntry, Version
from nbsql.errors import RefusedError
from nbsql.monitor import checks, validation
from nbsql.publish import switching
from nbsql.sources.relations import Relation, Source, open_source
from nbsql.store.log import Store
from nbsql.train import forgotten, training
from nbsql.train.draft import Draft


@dataclass(frozen=True)
class Request:
    model: str
    source: Source
    options: Options | None
    """None to retrain, with those of the current version."""
    validate: Source = None
    force: bool = False


@dataclass(frozen=True)
class _Trained:
    draft: Draft
    objections: Callable[[Version], list[str]] | None
    """Those to its replacing a version. None where it is not checked."""


def train(store: Store, request: Request) -> LogEntry:
    with Workspace(store.backend) as workspace:
        # Other writers need not wait for the scans.
        with store.backend.reading():
            first = _current(store, request)
            trained = _train(store, workspace, request, first)
        with store.writing():
            old = _current(store, request)
            if _past(old) != _past(first):  # an update or a forgetting came between
                trained = _train(store, workspace, request, old)
            if old is None or trained.objections is None:
                return switching.publish(store, trained.draft, "train")
            _refuse(old, trained.objections(old.version))

            def approve(new: Version) -> None:
                if request.validate is not None and old.version.rows >= checks.ENOUGH_ROWS:
                    found = validation.objections(
                        store, workspace, old.version, new, request.validate
                    )
                    _refuse(old, found)

            return switching.publish(store, trained.draft, "train", approve=approve)


def _current(store: Store, request: Request) -> LogEntry | None:
    return store.find(request.model) if request.options else store.current(request.model)


def _past(entry: LogEntry | None) -> History:
    return entry.version.definition.history if entry else History()


def _train(store: Store, workspace: Workspace, request: Request, old: LogEntry | None) -> _Trained:
    if options := request.options:
        relation = open_source(workspace, request.source, training.file_needs(options))
    else:
        assert old
        relation, options = training.reopen(workspace, old.version.definition, request.source)
    digests = forgotten.stored(store, old.version if old else None)
    remaining = forgotten.left_out(workspace, digests, relation)
    draft, rows = training.train(
        workspace, store.tables, request.model, remaining.relation, options
    )
    if request.options:
        training.check_priors_name_classes(draft.definition, draft.counts)
    if old is None:
        return _Trained(draft, None)

    before = old.version.definition
    is_stored_source = _is_source_of(before, relation)
    goes_on = not request.force and before.label.name.lower() == draft.definition.label.name.lower()
    is_checked = goes_on and (is_stored_source or request.options is None)
    history = History(
        before.history.batches if goes_on else {},
        before.history.last_batch if is_checked else None,
        forgettings=before.history.forgettings,
    )
    # A row that another source lacks may still be in the stored one.
    digests = remaining.digests if is_stored_source else digests
    draft = Draft(replace(draft.definition, history=history), draft.counts, digests)
    if not is_checked:
        return _Trained(draft, None)
    counted = checks.comparable(old.version, draft, rows)

    def objections(current: Version) -> list[str]:
        undone = checks.lost_updates(current, rows.size) if is_stored_source else []
        doubts = [remaining.doubt] * bool(remaining.doubt)
        return [*undone, *doubts, *checks.objections(store, current, counted)]

    return _Trained(draft, objections)


def _is_source_of(definition: Definition, relation: Relation) -> bool:
    """Nothing says that two frames hold the same data. A file may be read with other options."""
    old, new = definition.origin, relation.origin
    return old.kind == new.kind != "frame" and old.text.split() == new.text.split()


def _refuse(old: LogEntry, objections: list[str]) -> None:
    if objections:
        listed = "".join(f"\n- {each}" for each in objections)
        raise RefusedError(
            f'Model "{old.version.definition.model}" stays at version {old.number}, because the '
            f"new one failed its checks:{listed}\n"
            "Mend the source, or go ahead with --force (force=True)."
        )

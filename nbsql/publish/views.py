"""The views that follow a model from version to version."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from nbsql.backends.catalog import Entry
from nbsql.backends.workspace import Workspace
from nbsql.definition.origin import Origin
from nbsql.definition.version import Version
from nbsql.errors import NbsqlError
from nbsql.ids import digest, new_id
from nbsql.monitor.drift import Drift
from nbsql.names import TableName
from nbsql.publish import destinations, marks
from nbsql.publish.destinations import VIEW_MARK
from nbsql.score.evaluation import Evaluate
from nbsql.score.explanation import Explain, Importance
from nbsql.score.plan import Parameters, Plan
from nbsql.score.prediction import Predict
from nbsql.score.questions import Output, Question
from nbsql.score.stored import EvaluateStored
from nbsql.score.type_guard import type_guard
from nbsql.sources.relations import Relation, source_of
from nbsql.store.context import context_for, open_for
from nbsql.store.log import Store

_QUESTIONS: dict[str, type[Question]] = {
    question.name: question
    for question in (Predict, Evaluate, EvaluateStored, Explain, Importance, Drift)
}


@dataclass(frozen=True)
class View:
    model: str
    name: TableName
    question: Question
    origin: Origin
    id: str = ""
    """Its row in nbsql_views."""
    entry: Entry | None = None
    """The view in the database, if it still stands. For a new one, what is in its way."""

    @property
    def mark(self) -> str:
        """Stands in the view's text. It is the same for every version of the model."""
        asked = replace(self.question, fixed=()).to_json()
        return VIEW_MARK + digest(json.dumps([self.model, asked, asdict(self.origin)]))


@dataclass(frozen=True)
class Change:
    view: View
    statements: list[str]
    """Empty where its text stays the same."""
    shows_hidden_rows: bool = False


def recorded(store: Store, *, named: str | None = None, **where: str) -> list[View]:
    """The rows of nbsql_views, some of whose views may have been dropped or replaced since."""
    views = []
    for row in store.rows(store.tables.views, order=["view_name"], **where):
        if named is not None and row.view_name.lower() != named.lower():
            continue
        name = TableName(row.view_name, row.view_schema, row.view_catalog)
        recipe = json.loads(row.recipe)
        question = _QUESTIONS[recipe["question"]].from_json(recipe["options"])
        view = View(row.model, name, question, Origin(**recipe["source"]), row.view_id)
        if entry := store.home.view(name, recipe.get("mark") or view.mark):
            origin = store.home.source(view.origin, recipe.get("home"))
            view = replace(view, name=entry.table, origin=origin, entry=entry)
        views.append(view)
    return views


def standing(views: Sequence[View]) -> list[View]:
    # A writer that died may have left two rows for a view. The one with more columns is newer.
    by_age = sorted(views, key=lambda view: len(view.question.fixed))
    return list({view.name: view for view in by_age if view.entry}.values())


def create(
    store: Store,
    version: Version,
    question: Question,
    relation: Relation,
    name: str,
    overwrite: bool,
) -> list[str]:
    """Returns notes."""
    if not relation.lasting:
        raise NbsqlError(
            f"{relation.title} is not stored in the database, so a view over it would stop "
            "working. Write a table instead, with --table (to_table)."
        )
    place, entry = destinations.claim(store.backend, name, "view", relation, replace=overwrite)
    old = next((v for v in standing(recorded(store, named=place.name)) if v.name == place), None)
    model = version.definition.model
    view = View(model, place, question, relation.origin, old.id if old else "", entry)
    if entry and not overwrite:
        if old is None or old.model != view.model:
            owner = f'model "{old.model}"' if old else "a model in other model tables"
            raise marks.taken(f"{entry.title} belongs to {owner}")
        destinations.check_question(entry, old.question.name, question.name)
    change = _plan(store, version, view, relation)
    if old and old.mark == view.mark and not overwrite and _shown(old) == _shown(change.view):
        change = _plan(store, version, old, relation)  # its columns keep their places
    if entry and change.statements:
        names = [output.name for output in change.view.question.fixed]
        destinations.keep_views_working(store.backend, entry, names)
    apply(store, [change])
    forget_replaced(store, recorded(store, named=place.name))
    store.schema.tidy()
    # What stands on a view that showed such rows already has been granted on purpose.
    if change.shows_hidden_rows and not (old and old.origin == view.origin):
        roles = store.backend.ddl.revoke_default_grants([place])
        return [destinations.closed_note(f'view "{place.name}"', roles)] * bool(roles)
    return []


def _shown(view: View) -> set[Output]:
    return {output for output in view.question.fixed if output.role == "source"}


def plan_refresh(
    store: Store, old: Version, new: Version, views: Sequence[View], *, erasing: bool = False
) -> tuple[list[Change], list[str]]:
    """What switches these views to a version, and notes. Raises if one would break.

    With `erasing`, a view that cannot be refreshed loses the old version's figures.
    """
    changes, notes = [], []
    for view in views:
        with Workspace(store.backend) as workspace:
            try:
                with store.backend.transactions.savepoint():
                    relation = open_for(
                        workspace, store, new, view.question, source_of(view.origin)
                    )
            except NbsqlError as error:
                notes.append(f'View "{view.name.name}" was not refreshed. {error}')
                if erasing and not store.backend.dialect.views_follow_log:
                    changes.append(_emptied(store, new, view))
                continue
            try:
                _check_label(old, new)
                changes.append(_plan(store, new, view, relation))
            except NbsqlError as error:
                raise would_break(view, error) from error
    return changes, notes


def _emptied(store: Store, version: Version, view: View) -> Change:
    dialect, names = store.backend.dialect, [output.name for output in view.question.fixed]
    steps = Plan.with_classes(Parameters(dialect, replace(version, id=""), store.tables))
    select = dialect.render("publish/emptied_view", steps=steps, names=names)
    select = dialect.render("publish/view", names=names, select=select, alias=view.mark)
    return Change(view, store.backend.ddl.replace_view(view.name, select, view.entry))


def would_break(view: View, cause: Exception) -> NbsqlError:
    return NbsqlError(
        f'Nothing was changed, because view "{view.name.name}" would break. {cause}\n'
        "Drop the view first, to go ahead."
    )


def _check_label(old: Version, new: Version) -> None:
    was, now = old.definition.label, new.definition.label
    if was.name.lower() != now.name.lower():
        raise NbsqlError(f'It predicts "{was.name}", and the new target is "{now.name}".')
    if was.family is not now.family:
        raise NbsqlError(
            f"Its labels have the type {was.type or was.family}, and the new ones "
            f"{now.type or now.family}."
        )


def _plan(store: Store, version: Version, view: View, relation: Relation) -> Change:
    backend, dialect = store.backend, store.backend.dialect
    relation = relation.for_view() if relation.for_view else relation
    context = context_for(store, version, view.question, relation)
    parameters = replace(context.parameters, for_view=True)
    context = replace(context, parameters=parameters, ordered=False)
    first = view.question.answer(context)
    shown = [each.key for each in first.outputs if each.role == "source"]
    read = sorted({relation.column(name).name for name in (*shown, *first.reads, *context.values)})
    source = backend.ddl.view_source(view.name, relation.sql, relation.reads, read)
    relation = replace(relation, sql=source.sql)
    needs = view.question.needs(version.definition)
    guards = [
        source.guard,
        type_guard(backend, dialect, relation, version, needs, store.known_levels(version)),
    ]
    guard = " AND ".join(filter(None, guards))
    answer = view.question.answer(replace(context, relation=relation, guard=guard))
    view = replace(view, question=view.question.fixed_to(answer))
    alias = f"{view.mark}_{digest(answer.sql)}"
    if view.entry and view.entry.kind == "view" and alias in view.entry.text:
        return Change(view, [])
    select = dialect.render("publish/view", names=answer.names, select=answer.sql, alias=alias)
    backend.ddl.alter(source.statements)  # nothing reads what these make until the view does
    statements = backend.ddl.replace_view(view.name, select, view.entry)
    return Change(view, statements, source.shows_hidden_rows)


def apply(store: Store, changes: Sequence[Change]) -> None:
    backend = store.backend
    changes = [change for change in changes if change.statements or not change.view.id]
    if not changes:
        return
    backend.transactions.refuse_to_commit_for_caller()
    # The rows go first: where DDL commits by itself, a view must never be without one.
    rows = [_row(store, change.view) for change in changes]
    backend.scratch.insert(store.tables.views, len(rows[0]), rows)
    backend.ddl.alter([statement for change in changes for statement in change.statements])
    _forget(store, [change.view for change in changes if change.view.id])


def _row(store: Store, view: View) -> tuple[str | None, ...]:
    recipe = {
        "question": view.question.name,
        "options": view.question.to_json(),
        "source": asdict(view.origin),
        "mark": view.mark,  # a dump may be edited to rename the source's schema
        "home": store.home.of(view.origin),
    }
    name = view.name
    return view.model, name.catalog, name.schema, name.name, json.dumps(recipe), new_id()


def drop(store: Store, views: Sequence[View]) -> None:
    backend = store.backend
    entries = {view.name: view.entry for view in standing(views) if view.entry}
    for name, entry in entries.items():
        others = [each for each in backend.catalog.views_on(name, None) if each not in entries]
        entry.refuse_to_break(others)
    backend.ddl.alter(backend.ddl.drop_views(list(entries)))
    _forget(store, views)


def forget_replaced(store: Store, views: Sequence[View]) -> None:
    kept = standing(views)
    _forget(store, [view for view in views if view not in kept])


def _forget(store: Store, views: Sequence[View]) -> None:
    if views:
        ids = [view.id for view in views]
        store.backend.execute(store.backend.sql.delete(store.tables.views, "view_id", ids))

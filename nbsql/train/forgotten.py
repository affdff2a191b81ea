"""Keeps forgotten rows out of later trainings, by a salted digest of each."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Family, matching_name
from nbsql.definition.features import Values
from nbsql.definition.history import Erasure
from nbsql.definition.transforms import Number
from nbsql.definition.version import Definition, Version
from nbsql.errors import counted, quoted
from nbsql.ids import new_id
from nbsql.names import TableName
from nbsql.score.outputs import left_by_prediction
from nbsql.sources.conform import value_of
from nbsql.sources.relations import Relation
from nbsql.store.log import Store
from nbsql.terms import Value
from nbsql.train.infer import id_columns


@dataclass(frozen=True)
class Digests:
    erasures: tuple[Erasure, ...] = ()
    rows: str | None = None
    """A FROM item with the columns of nbsql_forgotten."""
    has_lost_some: bool = False


@dataclass(frozen=True)
class Remaining:
    relation: Relation
    """A source without the forgotten rows."""
    digests: Digests
    """Those that found a row in it, or could not look."""
    doubt: str = ""
    """Why forgotten rows may still be in it."""


def stored(store: Store, version: Version | None) -> Digests:
    if version is None or not (erasures := version.definition.history.erasures):
        return Digests()
    where = {"version_id": version.id}
    select = store.backend.dialect.render("store/rows", table=store.tables.forgotten, where=where)
    return Digests(erasures, f"({select})")


def added(
    workspace: Workspace, old: Digests, definition: Definition, relation: Relation, values: Values
) -> Digests:
    """With those of a batch that is being forgotten."""
    parts = (part for feature in definition.features.values() for part in feature.inputs)
    measured = {part.column for part in parts if isinstance(part.transform, Number)}
    columns = {name: name in measured or name == definition.options.weight for name in values}
    backend, origin = workspace.backend, definition.origin
    source = origin.kind == "table" and backend.catalog.find(TableName(**origin.options))
    primary = backend.catalog.primary_key(source.table) if source else []
    used = {relation.column(name).name for name in values}
    used |= left_by_prediction(relation.names, backend.dialect, definition.label.name)
    key = id_columns(relation.columns, primary, used)
    alike = (each for each in old.erasures if (each.columns, each.ids) == (columns, key))
    erasure = next(alike, Erasure(new_id(), columns, key))
    given = _of_rows(workspace.backend, erasure, relation, values)
    old = replace(old, erasures=(*(each for each in old.erasures if each != erasure), erasure))
    return _merged(workspace, old, [(given, 1)])


def withdrawn(workspace: Workspace, old: Digests, relation: Relation, values: Values) -> Digests:
    """Without those of rows that are being learned again."""
    if not old.rows:
        return old
    given = [(_of_rows(workspace.backend, each, relation, values), -1) for each in old.erasures]
    return _merged(workspace, old, given)


def left_out(workspace: Workspace, old: Digests, relation: Relation) -> Remaining:
    backend, found, total, changed, doubt = workspace.backend, [], 0, 0, ""
    for erasure in old.erasures:
        digests = _expressions(backend, erasure, relation, {})
        variables = {"stored": old.rows, "salt": erasure.salt, "digests": digests}
        render = partial(backend.dialect.render, relation=relation, **variables)
        if not digests:
            lacking = [n for n in erasure.columns if not matching_name(n, relation.names)]
            doubt = (
                f"Forgotten rows cannot be recognised, since the source lacks {quoted(lacking)}."
            )
            found.append((render("train/forgotten/found"), 1))
            continue
        backend.prepare_hashing()
        rows = workspace.save(render("train/forgotten/suspects"))
        marked = workspace.save(render("train/forgotten/marked", rows=rows))
        ((suspects, gone),) = backend.fetch(f"SELECT COUNT(*), SUM(_nbsql_gone) FROM {marked} AS r")
        total += int(gone or 0)
        changed += (suspects - int(gone or 0)) * ("id_digest" in digests)
        found.append((render("train/forgotten/found", marked=marked), 1))
        rest = render("train/forgotten/rest", rows=rows, marked=marked)
        relation = replace(relation, sql=rest, repeatable=True, ordered=False)
    if not found:
        return Remaining(relation, old)
    kept = _merged(workspace, Digests(old.erasures), found)
    before, after = (
        backend.value(f"SELECT COUNT(*) FROM {each} AS r") if each else 0
        for each in (old.rows, kept.rows)
    )
    note = f"Left out {counted(total, 'row')} that the model was told to forget."
    notes = (*relation.notes, *[note] * bool(total), *[doubt] * bool(doubt))
    if changed and after < before:
        notes += (
            f"Warning: the source has {counted(changed, 'row')} with the id of a forgotten row and "
            "other values. Those count as new rows: forget them too, if they are to stay out.",
        )
    return Remaining(
        replace(relation, notes=notes), replace(kept, has_lost_some=after < before), doubt
    )


def _of_rows(backend: Backend, erasure: Erasure, relation: Relation, values: Values) -> str:
    backend.prepare_hashing()
    digests = _expressions(backend, erasure, relation, values)
    return backend.dialect.render(
        "train/forgotten/given", source=relation.sql, salt=erasure.salt, digests=digests
    )


def _merged(workspace: Workspace, old: Digests, changes: list[tuple[str, int]]) -> Digests:
    parts = [(old.rows, 1)] * bool(old.rows) + [(f"({rows})", sign) for rows, sign in changes]
    table = workspace.save(workspace.backend.dialect.render("train/forgotten/merge", parts=parts))
    salts = {salt for (salt,) in workspace.backend.fetch(f"SELECT DISTINCT salt FROM {table} AS r")}
    erasures = tuple(each for each in old.erasures if each.salt in salts)
    return Digests(erasures, table if erasures else None)


def _expressions(
    backend: Backend, erasure: Erasure, relation: Relation, values: Values
) -> dict[str, str]:
    """Those of a row's two digests whose columns the relation has."""
    dialect, expressions = backend.dialect, {}

    def text(name: str, is_measured: bool) -> str:
        value = values.get(name) or value_of(backend.dialect, relation.column(name))
        if is_measured and value.family is Family.TEXT:
            value = Value(dialect.sql.parse_number(value.sql), Family.NUMBER)
        if is_measured and value.family not in (Family.DATE, Family.OTHER):
            return str(dialect.sql.first_digits(dialect.number(value)))
        return dialect.level(value)

    groups: dict[str, Mapping[str, bool]] = {
        "values_digest": erasure.columns,
        "id_digest": dict.fromkeys(erasure.ids, False),
    }
    for digest, columns in groups.items():
        if columns and all(matching_name(name, relation.names) for name in columns):
            texts = [text(*each) for each in columns.items()]
            if digest == "id_digest":  # 007 may have been read as a number
                texts = [dialect.sql.trim_start(dialect.sql.exact(each), "'0'") for each in texts]
            expressions[digest] = dialect.render(
                "train/forgotten/digest", salt=erasure.salt, texts=texts
            )
    return expressions

"""Writes predictions into the source table itself."""

from collections.abc import Sequence
from dataclasses import replace

from nbsql.backends.base import Backend
from nbsql.columns import Column, Family
from nbsql.definition import labels
from nbsql.definition.version import Version
from nbsql.dialects import Dialect
from nbsql.dialects.sqltext import SqlText
from nbsql.errors import NbsqlError, OptionError
from nbsql.publish import destinations, marks
from nbsql.publish.marks import Mark
from nbsql.score.outputs import Namer, prediction_names
from nbsql.score.prediction import Predict
from nbsql.sources.relations import Relation
from nbsql.store.context import context_for
from nbsql.store.log import Store


def predict_in_place(
    store: Store,
    version: Version,
    relation: Relation,
    question: Predict,
    where: str | None,
    overwrite: bool,
) -> int:
    """Returns how many rows changed."""
    backend, dialect = store.backend, store.backend.dialect
    if not dialect.updates_rows:
        raise NbsqlError(f"{dialect.title} cannot update a table's rows. Use --table (to_table).")
    if relation.origin.kind != "table" or relation.reads[0].kind != "table":
        raise NbsqlError(
            f"{relation.title} is not a table, so it cannot be changed in place. "
            "Use --table (to_table) or --output (to_file)."
        )
    table = relation.reads[0].table
    context = context_for(store, version, question, relation)
    label_name, probability_name = prediction_names(Namer(dialect), version.definition.label.name)
    columns = [
        replace(version.definition.label, name=label_name),
        Column(probability_name, dialect.sql.double, Family.NUMBER),
    ]

    # Rows are matched by the values that they are scored on. That needs no key, and unlike a row's
    # address it cannot come to mean another row while others write to the table.
    read = [relation.column(name) for name in version.definition.needs]
    where = _checked(backend, where)
    chosen = dialect.render("publish/chosen_rows", table=table, where=where)
    backend.catalog.check_select(chosen)
    backend.catalog.describe(chosen)  # a bad condition fails here, before any column is added
    fingerprint = fingerprint_of(dialect, read, "r")
    _, steps = question.planned(
        replace(context, relation=replace(relation, sql=f"({chosen})")),
        {"_fingerprint": fingerprint},
    )
    statement = dialect.render(
        "publish/in_place",
        table=table,
        steps=steps,
        matching=fingerprint_of(dialect, read, dialect.quote(table.name)),
        where=where,
        label=columns[0],
        probability=columns[1],
    )
    statements, undo = _column_changes(store, version, relation, columns, overwrite)
    with destinations.altered(backend, statements, undo):
        return backend.rows_changed(backend.execute(statement))


def fingerprint_of(dialect: Dialect, columns: Sequence[Column], row: str) -> str:
    """One value that two rows share only if they get the same prediction."""
    sql = dialect.sql
    values = [sql.readable(f"{row}.{dialect.quote(each.name)}", each) for each in columns]
    keys = [sql.groupable(x, each.family) for x, each in zip(values, columns, strict=True)]
    return str(sql.fingerprint(["1", *keys]))


def _checked(backend: Backend, where: str | None) -> str | None:
    if where is None:
        return None
    if not isinstance(where, str) or not SqlText(where, backend.dialect.parser).is_enclosable:
        raise OptionError("where must be one SQL condition, such as \"day = '2027-01-02'\".")
    return f"(\n{where}\n)"


def _column_changes(
    store: Store, version: Version, relation: Relation, columns: list[Column], overwrite: bool
) -> tuple[list[str], list[str]]:
    """The statements that make the columns ready, and those that take that back."""
    backend, dialect, table = store.backend, store.backend.dialect, relation.reads[0].table
    present = {column.name.lower(): column for column in relation.columns}
    comments = {each.name: each.comment for each in backend.catalog.stored_columns(table)}
    mark = Mark.of(
        marks.COLUMN, store, version.definition.model, version.definition.model_id, table
    )
    statements, undo, unowned = [], [], []
    for column, texts in zip(columns, (version.labels, None), strict=True):
        old = present.get(column.name.lower())
        if old is None:
            statements += backend.ddl.add_column(table, column, str(mark))
            undo.append(backend.sql.drop_column(table, column.name))
            continue
        found = Mark.read(marks.COLUMN, comments[old.name])
        if found is None:
            raise NbsqlError(
                f'{relation.title} has a column "{old.name}" that nbsql did not add in place. '
                "Rename or drop it, or use --table (to_table)."
            )
        comment = mark.written_into(comments[old.name], dialect.max_comment)
        if not found.model:
            unowned.append((old, comment))
        elif not found.has_owner_of(mark):
            if not overwrite:
                found.refuse_if_owned(store, table, f'Column "{old.name}"')
            statements += backend.ddl.set_comment(table, old, comment)
            undo += backend.ddl.set_comment(table, old, comments[old.name] or "")
        if texts and _must_widen(old, column, texts):
            statements.append(backend.sql.widen_column(table, column, comment))
    for old, comment in unowned:
        marks.adopt(store, table, old, comment)
    return statements, undo


def _must_widen(old: Column, new: Column, texts: list[str]) -> bool:
    if old.type.lower() == new.type.lower():
        return False
    # Some engines store booleans as integers.
    is_alike = old.family is new.family or (old.family, new.family) == (
        Family.INTEGER,
        Family.BOOLEAN,
    )
    if is_alike and (new.family is Family.BOOLEAN or labels.all_fit(texts, old)):
        return False
    if not is_alike and not (old.family is Family.INTEGER and new.family is Family.NUMBER):
        raise NbsqlError(
            f'Column "{old.name}" has the type {old.type}, and the labels are now '
            f"{new.type}. Drop the column, and it will be added again."
        )
    return True

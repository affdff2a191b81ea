"""Writes predictions into the source table itself."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbsql.backends.base import Backend
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column, Family
from nbsql.definition import labels
from nbsql.definition.version import Version
from nbsql.dialects import Dialect
from nbsql.dialects.sqltext import SqlText
from nbsql.errors import NbsqlError, OptionError
from nbsql.names import TableName
from nbsql.publish import destinations, marks
from nbsql.publish.marks import Mark
from nbsql.score.outputs import Namer, prediction_names
from nbsql.score.plan import Plan
from nbsql.score.prediction import Predict
from nbsql.score.questions import Context
from nbsql.sources.relations import Relation
from nbsql.store.context import context_for
from nbsql.store.log import Store


def predict_in_place(
    store: Store,
    workspace: Workspace,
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

    update = _Update(backend, context, question, table, _checked(backend, where), *columns)
    backend.catalog.check_select(update.rows())
    backend.catalog.describe(update.rows())  # a bad condition fails before any column is added
    by_values = update.by_values()
    statements, undo = _column_changes(store, version, relation, columns, overwrite)
    with destinations.altered(backend, statements, undo):
        changed, is_done = 0, False
        if address := backend.catalog.row_address(table):
            changed, is_done = update.run_by_address(workspace, address)
        return changed if is_done else changed + backend.rows_changed(backend.execute(by_values))


@dataclass(frozen=True)
class _Update:
    backend: Backend
    context: Context
    question: Predict
    table: TableName
    where: str | None
    label: Column
    probability: Column

    def rows(self, address: Sequence[str] = ()) -> str:
        return self._render("chosen_rows", address=address)

    def by_values(self) -> str:
        """Matches rows by the values that they are scored on, which needs no key."""
        dialect, relation = self.backend.dialect, self.context.relation
        read = [relation.column(name) for name in self.context.values]
        return self._render(
            "by_values",
            steps=self._steps({"_fingerprint": fingerprint_of(dialect, read, "r")}),
            matching=fingerprint_of(dialect, read, dialect.quote(self.table.name)),
        )

    def run_by_address(self, workspace: Workspace, address: Sequence[str]) -> tuple[int, bool]:
        """Quicker, but it misses rows that others change meanwhile. Also says if there was none."""
        backend, quote = self.backend, self.backend.dialect.quote
        carried = {f"_{name}": f"r._nbsql_{name}" for name in address}
        carried["_old_label"] = f"r.{quote(self.label.name)}"
        carried["_old_probability"] = f"r.{quote(self.probability.name)}"
        steps = self._steps(carried, address)
        changes = workspace.save(self._render("changes", steps=steps, address=address))
        statement = self._render("by_address", changes=changes, address=address)
        changed = backend.rows_changed(backend.execute(statement))
        return changed, changed == backend.value(f"SELECT COUNT(*) FROM {changes}")

    def _steps(self, carried: dict[str, str], address: Sequence[str] = ()) -> Plan:
        relation = replace(self.context.relation, sql=f"({self.rows(address)})")
        return self.question.planned(replace(self.context, relation=relation), carried)[1]

    def _render(self, template: str, **variables: object) -> str:
        return self.backend.dialect.render(
            f"publish/in_place/{template}", **vars(self), **variables
        )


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

"""Writes a result into a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nbsql.backends.base import Backend
from nbsql.backends.catalog import Entry
from nbsql.backends.workspace import Workspace
from nbsql.columns import Column
from nbsql.errors import NbsqlError, quoted
from nbsql.ids import new_id
from nbsql.names import TableName
from nbsql.publish import destinations, marks, own_columns
from nbsql.publish.marks import Mark
from nbsql.score.questions import Answer
from nbsql.sources.relations import Relation
from nbsql.store.log import Store


@dataclass(frozen=True)
class Filling:
    """What is to go into a table."""

    model: str
    model_id: str
    question: str
    answer: Answer
    relation: Relation


def write(
    store: Store, workspace: Workspace, filling: Filling, name: str, overwrite: bool
) -> list[str]:
    """Returns notes."""
    backend, dialect, answer = store.backend, store.backend.dialect, filling.answer
    table, old = destinations.claim(backend, name, "table", filling.relation, replace=overwrite)
    if not dialect.transactional_ddl:  # a writer that died may have left its staging table
        backend.ddl.tidy(table.schema)
    mark = Mark.of(marks.TABLE, store, filling.model, filling.model_id, table)
    mark = replace(mark, question=filling.question, columns=tuple(answer.names))
    found = Mark.read(marks.TABLE, old.text) if old and old.kind == "table" else None
    if old and found:
        mark, unwanted = _inherited(store, old, found, mark, filling, overwrite)
    comment = mark.written_into(old.text if old and found else None, dialect.max_comment)
    if old and found and dialect.updates_rows:
        _Refill(store, workspace, old, filling, mark, comment).run(
            unwanted, is_owned=bool(found.model)
        )
    else:
        _create(backend, table, old, answer, comment)
    return close_if_hidden(backend, table, filling.relation, mark, comment)


def close_if_hidden(
    backend: Backend, table: TableName, relation: Relation, mark: Mark, comment: str
) -> list[str]:
    """Take back default privileges, once, from a table of rows that row-level security hides."""
    if mark.closed or not (relation.has_hidden_rows or backend.catalog.has_read_hidden_rows()):
        return []
    if not (roles := backend.ddl.revoke_default_grants([table])):
        return []
    comment = replace(mark, closed=True).written_into(comment, backend.dialect.max_comment)
    backend.ddl.alter(backend.ddl.set_comment(table, None, comment))
    return [destinations.closed_note(f'table "{table.name}"', roles)]


def _inherited(
    store: Store, old: Entry, found: Mark, mark: Mark, filling: Filling, overwrite: bool
) -> tuple[Mark, list[str]]:
    """The mark that a table of nbsql's gets next, and the columns that it loses."""
    backend, answer = store.backend, filling.answer
    stored = backend.catalog.stored_columns(old.table)
    names = [column.name for column in stored]
    question, ours = found.question, found.own_columns(names)
    if not ours:
        seen, ours = own_columns.recognised(backend, old.table, names, answer, filling.relation)
        question = question or (filling.question if names == answer.names else seen)
    own, new = _folded(ours), _folded(answer.names)
    added = [each.name for each in stored if each.name.lower() not in own and not each.is_automatic]
    counts = (
        backend.query("publish/filled_columns", table=old.table, names=added)[0] if added else ()
    )
    filled = [name for name, count in zip(added, counts, strict=True) if count]
    if not overwrite:
        if found.model and not found.has_owner_of(mark):
            found.refuse_if_owned(store, old.table, old.title)
        else:
            destinations.check_question(old, question, mark.question)
        if filled:
            raise marks.taken(
                f"{old.title} has values in {quoted(filled)}, which nbsql did not make and a "
                "refill would lose. Move them to a table of your own, and drop the column"
            )

    spare = [name for name in names if name.lower() in own - new]
    label = next((each.name for each in answer.outputs if each.role == "label"), None)
    keeps_classes = (
        backend.dialect.updates_rows
        and (found.has_owner_of(mark) or not found.model)
        and any(output.role == "class" for output in answer.outputs)
    )
    after_label = names[names.index(label) :] if keeps_classes and label in names else []
    vanished = [name for name in spare if name in after_label and name.startswith("probability_")]
    unwanted = [name for name in (*spare, *filled) if name.lower() not in new | _folded(vanished)]
    return replace(mark, columns=(*mark.columns, *vanished), closed=found.closed), unwanted


def _create(
    backend: Backend, table: TableName, old: Entry | None, answer: Answer, comment: str
) -> None:
    dialect = backend.dialect
    if old is None:
        backend.ddl.alter(backend.ddl.create_table(table, answer.sql, comment))
        return
    destinations.keep_views_working(backend, old, answer.names)
    if dialect.transactional_ddl:
        create = backend.ddl.create_table(table, answer.sql, comment)
        backend.ddl.alter(backend.ddl.remade(old, create))
    else:
        staging = table.beside(f"nbsql_scratch_{new_id()}")
        _swap_in(backend, old, staging, backend.ddl.create_table(staging, answer.sql, comment))


def _swap_in(backend: Backend, old: Entry, staging: TableName, making: Sequence[str]) -> None:
    """Nothing would bring the old table back, so it goes only when the new one is whole."""
    undo = [backend.sql.drop_leftover("table", staging)]
    # The lock tells tidy() that it is in use.
    with backend.transactions.lock(staging.name):
        with destinations.altered(backend, making, undo):
            swap = backend.ddl.swap_table(old, staging)
        backend.ddl.alter(swap)


@dataclass(frozen=True)
class _Refill:
    """Changes the rows and, if need be, the columns, so that grants and indexes stay."""

    store: Store
    workspace: Workspace
    old: Entry
    filling: Filling
    mark: Mark
    comment: str

    def run(self, unwanted: Sequence[str], *, is_owned: bool) -> None:
        backend, dialect, table = self.store.backend, self.store.backend.dialect, self.old.table
        backend.ddl.alter(backend.ddl.identify_rows(table))
        before = _by_name(backend.catalog.describe_stored(f"SELECT * FROM {dialect.quote(table)}"))
        after = _by_name(backend.catalog.describe_stored(self.filling.answer.sql))
        added = [column for key, column in after.items() if key not in before]
        retyped = [(before[k], c) for k, c in after.items() if before.get(k, c).type != c.type]
        names = [before[n.lower()].name if n.lower() in before else n for n in self.mark.columns]
        if unwanted:
            destinations.keep_views_working(backend, self.old, before.keys() - _folded(unwanted))

        def changes(table: TableName) -> list[str]:
            return [
                *(backend.sql.add_column(table, column, None) for column in added),
                *(backend.sql.drop_column(table, name) for name in unwanted),
                *(each for pair in retyped for each in backend.ddl.retype_column(table, *pair)),
            ]

        if not backend.ddl.can_undo_refill(table, loses_columns=bool(unwanted or retyped)):
            self._check_copyable()
            copy = table.beside(f"nbsql_scratch_{new_id()}")
            making = [backend.sql.copy_definition(table, copy), *changes(copy)]
            making += backend.ddl.set_comment(copy, None, self.comment)
            making += [backend.sql.fill_table(copy, names, self._select(self.filling.answer.sql))]
            _swap_in(backend, self.old, copy, making)
            return

        select = self.filling.answer.sql
        relation = self.filling.relation
        if relation.origin.kind == "query" or any(each.kind == "view" for each in relation.reads):
            # A function in it may read this very table.
            select = f"SELECT * FROM {self.workspace.save(select)} AS staged"
        statements = changes(table)
        undo = [backend.sql.drop_column(table, column.name) for column in added]
        if self.comment != self.old.text and (statements or is_owned):
            statements += backend.ddl.set_comment(table, None, self.comment)
            undo += backend.ddl.set_comment(table, None, self.old.text)
        with destinations.altered(backend, statements, undo):
            backend.execute(backend.sql.empty_table(table))
            backend.execute(backend.sql.fill_table(table, names, self._select(select)))
        if not statements and not is_owned:
            marks.adopt(self.store, table, None, self.comment)

    def _select(self, select: str) -> str:
        vanished = len(self.mark.columns) - len(self.filling.answer.names)
        return f"SELECT result.*{', 0' * vanished} FROM (\n{select}\n) AS result"

    def _check_copyable(self) -> None:
        backend = self.store.backend
        if attached := backend.fetch(backend.sql.attachments(self.old.table)):
            raise NbsqlError(
                f"{self.old.title} must be made anew for this result, which would lose "
                f"{quoted(name for (name,) in attached)}. Drop that first, or choose another name."
            )


def _folded(names: Collection[str]) -> set[str]:
    return {name.lower() for name in names}


def _by_name(columns: Sequence[Column]) -> dict[str, Column]:
    return {column.name.lower(): column for column in columns}

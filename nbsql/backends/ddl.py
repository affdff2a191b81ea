"""Makes, replaces and changes tables and views."""

from collections.abc import Sequence
from dataclasses import dataclass

from nbsql.backends.catalog import Entry
from nbsql.backends.part import Part
from nbsql.columns import Column
from nbsql.ids import digest, new_id
from nbsql.names import TableName


@dataclass(frozen=True)
class ViewSource:
    sql: str
    """A FROM item."""
    guard: str = ""
    statements: Sequence[str] = ()
    """What must run before it can be read."""
    shows_hidden_rows: bool = False
    """Whether the view's readers see rows that row-level security would hide from them."""


class Ddl(Part):
    def alter(self, statements: Sequence[str]) -> None:
        """Run DDL. Where that commits, a new transaction takes the old one's place."""
        statements = [statement for statement in statements if statement]
        if not statements:
            return
        self.backend.transactions.refuse_to_commit_for_caller()
        self.execute(statements)
        self.backend.transactions.resume_after_ddl()

    def execute(self, statements: Sequence[str]) -> None:
        """Run statements that change tables or views which others may be reading."""
        for statement in statements:
            self.backend.execute(statement)

    def view_source(
        self, view: TableName, source: str, reads: Sequence[Entry], columns: Sequence[str]
    ) -> ViewSource:
        """How a view reads these columns of a FROM item, behind which are the tables in `reads`."""
        return ViewSource(source)

    def replace_view(self, view: TableName, select: str, old: Entry | None) -> list[str]:
        """Statements that make a view. One that exists keeps its grants and options."""
        create = [self.sql.create_view(view, select)]
        return self.remade(old, create) if old and old.kind == "table" else create

    def drop_views(self, views: Sequence[TableName]) -> list[str]:
        """Some of them may be built on others."""
        return [self.sql.drop("view", view) for view in views]

    def remade(self, old: Entry, create: Sequence[str]) -> list[str]:
        """Statements that put something else in the place of `old`."""
        return [self.sql.drop(old.kind, old.table), *create]

    def set_comment(self, table: TableName, column: Column | None, text: str) -> list[str]:
        """Statements that change the comment of a table, or of one of its columns."""
        if column:
            return [self.sql.comment_on_column(table, column, text)]
        return [self.sql.comment_on_table(table, text)]

    def add_column(self, table: TableName, column: Column, comment: str) -> list[str]:
        return [
            self.sql.add_column(table, column, comment),
            self.sql.comment_on_column(table, column, comment)
            if self.dialect.comments_apart
            else "",
        ]

    def revoke_default_grants(self, tables: Sequence[TableName]) -> list[str]:
        """Close tables to the roles that default privileges let in. Returns those roles."""
        return []

    def create_table(self, table: TableName, select: str, mark: str) -> list[str]:
        comment = self.sql.comment_on_table(table, mark) if self.dialect.comments_apart else ""
        return [self.sql.create_table(table, select, mark), comment]

    def identify_rows(self, table: TableName) -> list[str]:
        """Statements that let a table of nbsql's change, where the server needs a key for that."""
        return []

    def index(self, table: TableName, names: Sequence[str]) -> list[str]:
        """Statements that index these columns, if the engine needs that and has not done it."""
        start = f"nbsql_key_{digest(repr([name.lower() for name in names]))}_"
        query = self.sql.lacks_index(table, start)
        is_needed = query and self.backend.value(query)
        return [self.sql.create_index(start + new_id(), table, names)] if is_needed else []

    def swap_table(self, old: Entry, staging: TableName) -> list[str]:
        """Where DDL is not transactional, put a finished table in the place of `old`."""
        return [self.sql.drop(old.kind, old.table), self.sql.rename_table(staging, old.table)]

    def can_undo_refill(self, table: TableName, *, loses_columns: bool) -> bool:
        """Whether the table can be put back as it was, if its refill fails."""
        return True

    def retype_column(self, table: TableName, old: Column, new: Column) -> list[str]:
        """Change a column of a table that is about to be refilled."""
        return [self.sql.drop_column(table, old.name), self.sql.add_column(table, new, None)]

    def tidy(self, schema: str | None) -> None:
        """Remove scratch tables that outlived a process which died."""

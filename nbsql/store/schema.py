"""The model tables: their names, their creation and their upgrades."""

from dataclasses import astuple, fields

import sqlalchemy as sa

from nbsql import resources
from nbsql.backends.base import Backend
from nbsql.definition.tables import Tables
from nbsql.errors import NbsqlError
from nbsql.names import TableName
from nbsql.store import layout

REVISION_TABLE = "nbsql_alembic_version"
# Read from the file names, since importing Alembic takes longer than most commands do.
_REVISIONS = sorted(path.name[:4] for path in resources.MIGRATIONS.glob("versions/*.py"))
_VIEWS = ("model_summary", "level_lift")
_CLOSED = "nbsql has revoked the default privileges on its tables."


class Schema:
    def __init__(self, backend: Backend, beside: TableName | None = None) -> None:
        self._backend = backend
        beside = beside or TableName("", backend.schema)
        self._home = backend.catalog.place(beside.beside(REVISION_TABLE))
        self.tables = Tables(
            **{
                table.name: backend.dialect.quote(self.name_of(f"nbsql_{table.name}"))
                for table in fields(Tables)
            }
        )

    def name_of(self, table: str) -> TableName:
        return self._home.beside(table)

    def revision(self) -> str | None:
        """None where no model has been trained."""
        if not self._backend.catalog.has_table(self._home):
            return None
        table = self._backend.dialect.quote(self._home)
        self._backend.run(self._backend.sql.refresh(table))
        revision: str | None = self._backend.value(f"SELECT MAX(version_num) FROM {table}")
        if revision is not None and revision not in _REVISIONS:
            raise NbsqlError(
                f"These model tables were written by a newer release of nbsql (format {revision}; "
                f"this release reads up to {_REVISIONS[-1]}). Upgrade nbsql."
            )
        return revision

    def tidy(self) -> None:
        self._backend.ddl.tidy(self._home.schema)

    def close_to_default_roles(self) -> list[str]:
        """Once, so that a later GRANT stands. Returns the roles that lost their rights."""
        backend, log = self._backend, self.name_of("nbsql_models")
        entry = backend.catalog.find(log)
        if not entry or _CLOSED in entry.text:
            return []
        names = [*(table.name for table in fields(Tables)), *_VIEWS]
        tables = [self._home, *(self.name_of(f"nbsql_{name}") for name in names)]
        if roles := backend.ddl.revoke_default_grants(tables):
            comment = f"{entry.text} {_CLOSED}".lstrip()
            backend.ddl.alter(backend.ddl.set_comment(log, None, comment))
        return roles

    def upgrade(self) -> None:
        """Make the tables, or bring them to the newest format."""
        if (revision := self.revision()) == _REVISIONS[-1]:
            return
        backend, dialect = self._backend, self._backend.dialect
        backend.transactions.refuse_to_commit_for_caller()
        schema = ".".join(dialect.quote(part) for part in self._home.parts[:-1])
        if backend.schema and not backend.fetch(backend.sql.find_schema(self._home)):
            backend.execute(backend.sql.create_schema(schema))
        # SQLAlchemy has no place for a catalog, so both parts go in as one, quoted already.
        home = sa.quoted_name(schema, quote=False) if self._home.catalog else self._home.schema
        with backend.translating_errors():
            if revision is None:
                self._create(home, schema)
            else:
                self._migrate(home, revision)
        backend.transactions.resume_after_ddl()
        if revision and dialect.updates_rows:
            backend.execute(
                backend.sql.delete(dialect.quote(self._home), "version_num", _REVISIONS[:-1])
            )

    def _create(self, home: str | None, schema: str) -> None:
        backend, dialect = self._backend, self._backend.dialect
        for definition in layout.definitions(backend.connection, home):
            backend.connection.execute(definition)
        # Where a file's views look for tables beside them, the file may be attached by any name.
        prefix = f"{schema}." if schema and not dialect.is_embedded else ""
        for view in _VIEWS:
            select = dialect.render(f"store/views/{view}", home=prefix)
            backend.execute(backend.sql.create_view(self.name_of(f"nbsql_{view}"), select))
        newest = f"SELECT {dialect.literal(_REVISIONS[-1])}"
        backend.execute(backend.sql.fill_table(self._home, ["version_num"], newest))

    def _migrate(self, home: str | None, revision: str) -> None:
        from alembic import command, config

        backend = self._backend
        # One by one, the locks could deadlock with a reader's.
        there = [table for table in astuple(self.tables) if table != self.tables.forgotten]
        backend.ddl.alter([backend.sql.lock_tables(there)])
        settings = config.Config(
            attributes={
                "connection": backend.connection,
                "version_table": REVISION_TABLE,
                "schema": home,
                "revision": revision,
            }
        )
        settings.set_main_option("script_location", str(resources.MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")

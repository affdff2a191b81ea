"""The model tables: their names, and the migrations that create and upgrade them."""

from dataclasses import astuple, dataclass, fields

import sqlalchemy as sa

from nbsql import resources
from nbsql.engines import Engine
from nbsql.errors import NbsqlError
from nbsql.names import TableName
from nbsql.running import catalog
from nbsql.running.runner import Runner

REVISION_TABLE = "nbsql_alembic_version"
# Read from the file names, since importing Alembic takes longer than most commands do.
_REVISIONS = sorted(path.name[:4] for path in resources.MIGRATIONS.glob("versions/*.py"))
_SMALL_CELLS = 1_000_000
_CLOSED = "nbsql has revoked the default privileges on its tables."


@dataclass(frozen=True)
class Tables:
    """Each model table as SQL names it. A version's rows are written in this order."""

    class_counts: str
    features: str
    bins: str
    numeric_stats: str
    log_priors: str
    value_counts: str
    log_likelihoods: str
    gaussians: str
    models: str
    views: str

    def for_reading(self, engine: Engine, cells: int) -> "Tables":
        """FROM items that suit a version with this many levels times classes."""
        if cells > _SMALL_CELLS:
            return self
        return Tables(*map(engine.sql.in_one_piece, astuple(self)))


class Schema:
    def __init__(self, runner: Runner, beside: TableName | None = None) -> None:
        self._runner = runner
        beside = beside or TableName("", runner.schema)
        self._home = runner.engine.place(runner, beside.beside(REVISION_TABLE))
        self.tables = Tables(
            **{
                table.name: runner.engine.quote(self.name_of(f"nbsql_{table.name}"))
                for table in fields(Tables)
            }
        )

    def name_of(self, table: str) -> TableName:
        return self._home.beside(table)

    def revision(self) -> str | None:
        """None where no model has been trained."""
        if not self._runner.engine.has_table(self._runner, self._home):
            return None
        table = self._runner.engine.quote(self._home)
        self._runner.run(self._runner.engine.sql.refresh(table))
        revision: str | None = self._runner.value(f"SELECT MAX(version_num) FROM {table}")
        if revision is not None and revision not in _REVISIONS:
            raise NbsqlError(
                f"These model tables were written by a newer release of nbsql (format {revision}; "
                f"this release reads up to {_REVISIONS[-1]}). Upgrade nbsql."
            )
        return revision

    def tidy(self) -> None:
        self._runner.engine.tidy(self._runner, self._home.schema)

    def close_to_default_roles(self) -> list[str]:
        """Once, so that a later GRANT stands. Returns the roles that lost their rights."""
        runner, log = self._runner, self.name_of("nbsql_models")
        entry = catalog.find(runner, log)
        if not entry or _CLOSED in entry.text:
            return []
        names = [*(table.name for table in fields(Tables)), "level_lift", "model_summary"]
        tables = [self._home, *(self.name_of(f"nbsql_{name}") for name in names)]
        if roles := runner.engine.revoke_default_grants(runner, tables):
            comment = f"{entry.text} {_CLOSED}".lstrip()
            runner.alter(runner.engine.set_comment(runner, log, None, comment))
        return roles

    def upgrade(self) -> None:
        if (revision := self.revision()) == _REVISIONS[-1]:
            return
        from alembic import command, config

        runner, engine = self._runner, self._runner.engine
        runner.refuse_to_commit_for_caller()
        schema = ".".join(engine.quote(part) for part in self._home.parts[:-1])
        if runner.schema and not runner.fetch(engine.sql.find_schema(self._home)):
            runner.execute(engine.sql.create_schema(schema))
        # SQLAlchemy has no place for a catalog, so both parts go in as one, quoted already.
        home = sa.quoted_name(schema, quote=False) if self._home.catalog else self._home.schema
        settings = config.Config(
            attributes={
                "connection": runner.connection,
                "version_table": REVISION_TABLE,
                "schema": home,
                "revision": revision,
            }
        )
        settings.set_main_option("script_location", str(resources.MIGRATIONS).replace("%", "%%"))
        with runner.translating_errors():
            command.upgrade(settings, "head")
        runner.resume_after_ddl()
        if engine.updates_rows:
            runner.execute(
                engine.sql.delete(engine.quote(self._home), "version_num", _REVISIONS[:-1])
            )

"""Runs the revisions on the connection, and inside the transaction, that nbsql hands over."""

from alembic import context
from alembic.ddl.impl import DefaultImpl


class DuckDBImpl(DefaultImpl):
    __dialect__ = "duckdb"
    transactional_ddl = True


class SparkImpl(DefaultImpl):
    __dialect__ = "spark"


attributes = context.config.attributes
context.configure(
    connection=attributes["connection"],
    version_table=attributes["version_table"],
    version_table_schema=attributes["schema"],
    version_table_pk=False,
)
with context.begin_transaction():
    context.run_migrations(schema=attributes["schema"])

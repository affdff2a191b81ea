"""Runs the revisions on the connection, and inside the transaction, that nbsql hands over."""

import sqlalchemy as sa
from alembic import context
from alembic.ddl.impl import DefaultImpl
from alembic.operations import Operations


class DuckDBImpl(DefaultImpl):
    __dialect__ = "duckdb"
    transactional_ddl = True


class SparkImpl(DefaultImpl):
    __dialect__ = "spark"


connection, schema = (context.config.attributes[name] for name in ("connection", "schema"))
context.configure(connection=connection)
applied = sa.table(
    context.config.attributes["version_table"], sa.column("version_num"), schema=schema
)
# Alembic would UPDATE its row, which Spark cannot and a trainer on MySQL need not be allowed to.
pending = context.script.iterate_revisions("head", context.config.attributes["revision"])
with Operations.context(context.get_context()):
    for script in reversed(list(pending)):
        script.module.upgrade(schema=schema)
        connection.execute(
            applied.insert().values(version_num=sa.literal_column(f"'{script.revision}'"))
        )

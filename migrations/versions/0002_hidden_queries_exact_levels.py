"""Keep a training query out of nbsql_model_summary, and DuckDB's default collation out of levels.

From this format on, a model has an id, and a stored source has the place of the model tables beside
it. Both are keys in JSON, and rows without them stay valid.
"""

from pathlib import Path

import jinja2
import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

# Replacing a view clears the rights that it reads with, unless the statement repeats them.
_VIEW_OPTIONS = {
    "postgresql": """
        SELECT array_to_string(reloptions, ', ') FROM pg_class
        JOIN pg_namespace ON pg_namespace.oid = relnamespace
        WHERE nspname = :schema AND relname = 'nbsql_model_summary'""",
    "mysql": """
        SELECT security_type FROM information_schema.views
        WHERE table_schema = :schema AND table_name = 'nbsql_model_summary'""",
}


def upgrade(schema: str | None) -> None:
    connection = op.get_bind()
    dialect = connection.dialect.name.replace("mariadb", "mysql")
    home = f"{connection.dialect.identifier_preparer.quote_schema(schema)}." if schema else ""
    query = _VIEW_OPTIONS.get(dialect)
    options = connection.scalar(sa.text(query), {"schema": schema}) if query else None
    template = jinja2.Template(Path(__file__).with_name("0002_changes.sql").read_text("utf-8"))
    for statement in template.render(home=home, dialect=dialect, options=options).split(";\n"):
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

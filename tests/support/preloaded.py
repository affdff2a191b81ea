"""What the fork server does once, so that no fork has to."""

import importlib

from nbsql import resources
from nbsql.dialects import dialect_named

for module in (
    *("alembic.command", "nbsql.api.database", "nbsql.backends.duckdb_driver", "pytest"),
    *("psycopg", "pymysql", "sqlalchemy.dialects.mysql", "sqlalchemy.dialects.sqlite"),
):
    importlib.import_module(module)

for name in ("duckdb", "sqlite", "postgresql", "mariadb"):
    environment = dialect_named(name).templates._environment
    for path in resources.SQL.rglob("*.sql"):
        if path.parent.name not in ("dialects", "backends"):
            for indent in ("", "    "):  # a step of a plan is indented
                environment.get_template(indent + path.relative_to(resources.SQL).as_posix())

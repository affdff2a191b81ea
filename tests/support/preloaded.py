"""What the fork server does once, so that no fork has to."""

import importlib

from nbsql import resources
from nbsql.engines import engine_named

for module in (
    *("alembic.command", "nbsql.database", "nbsql.engines.duckdb_dialect", "pytest"),
    *("psycopg", "pymysql", "sqlalchemy.dialects.mysql", "sqlalchemy.dialects.sqlite"),
):
    importlib.import_module(module)

for name in ("duckdb", "sqlite", "postgresql", "mariadb"):
    environment = engine_named(name)._templates._environment
    for path in resources.SQL.glob("*/*.sql"):
        if path.parent.name != "engines":
            environment.get_template(path.relative_to(resources.SQL).as_posix())

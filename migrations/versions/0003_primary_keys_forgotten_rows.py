"""Give every table a primary key, and add nbsql_forgotten.

From this format on, `batches` may be a JSON object from a batch's name to its rows' digest, and
`options` may have the key `history`. Rows without them stay valid.
"""

import re
from pathlib import Path
from typing import Any

import jinja2
import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

# None where a level of any length would be part of it. The engine then numbers the rows.
KEYS = {
    "models": "model, sequence",
    "features": "version_id, feature_id",
    "bins": "version_id, feature_id, part, level",
    "class_counts": "version_id, class_id",
    "value_counts": None,
    "numeric_stats": "version_id, feature_id, class_id",
    "log_priors": "version_id, class_id",
    "log_likelihoods": None,
    "gaussians": "version_id, feature_id, class_id",
    "views": "view_id",
    "alembic_version": "version_num",
}


def upgrade(schema: str | None) -> None:
    connection = op.get_bind()
    dialect = connection.dialect.name.replace("mariadb", "mysql")
    home = f"{connection.dialect.identifier_preparer.quote_schema(schema)}." if schema else ""
    text = Path(__file__).with_name("0003_changes.sql").read_text("utf-8")
    sql: Any = jinja2.Template(text).make_module({"home": home, "dialect": dialect})

    def run(statement: str) -> sa.CursorResult[Any]:
        return connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    _create_forgotten(schema, connection.dialect)
    if dialect == "postgresql":
        for (statement,) in connection.execute(sa.text(sql.same_rights()), {"home": home}).all():
            run(statement)
    if dialect == "spark":  # it has no keys
        return
    for short, key in KEYS.items():
        table = f"nbsql_{short}"
        # A server may have given it a key, or an upgrade that died where DDL commits by itself.
        if dialect != "duckdb" and sa.inspect(connection).get_pk_constraint(table, schema).get(
            "constrained_columns"
        ):
            continue
        if dialect == "sqlite":
            made = run(sql.definitions(table)).scalars().all()
            statements = _remade(sql, table, key, made, home)
        else:
            statements = sql.add_key(table, key).split(";\n") if key or dialect != "duckdb" else []
        for statement in statements:
            run(statement)


def _create_forgotten(schema: str | None, dialect: sa.Dialect) -> None:
    key = sa.PrimaryKeyConstraint("version_id", "salt", "values_digest", "id_digest")
    options: dict[str, Any] = {}
    if dialect.name in ("mysql", "mariadb"):
        exact = "nopad" if getattr(dialect, "is_mariadb", False) else "0900"
        options[f"{dialect.name}_collate"] = f"utf8mb4_{exact}_bin"
        options[f"{dialect.name}_engine"] = "InnoDB"
    op.create_table(
        "nbsql_forgotten",
        sa.Column("salt", sa.String(16)),
        sa.Column("values_digest", sa.BigInteger),
        sa.Column("id_digest", sa.BigInteger),
        sa.Column("row_count", sa.BigInteger),
        sa.Column("version_id", sa.String(16)),
        *([] if dialect.name == "spark" else [key]),
        schema=schema,
        if_not_exists=True,
        **options,
    )


def _remade(sql: Any, table: str, key: str | None, made: Any, home: str) -> list[str]:
    """SQLite cannot add a key. `made` has the table's definition, its indexes and its triggers."""
    columns = made[0][made[0].index("(") + 1 : made[0].rindex(")")]
    for name in key.split(", ") if key else ():
        columns = re.sub(rf"(\t{name} \w+(\(\d+\))?)( NOT NULL)?", r"\1 NOT NULL", columns)
    is_replaced = key and table != "nbsql_views"
    others = [each for each in made[1:] if not (is_replaced and f"{table}_index" in each)]
    return [
        *sql.remake(table, columns, key).split(";\n"),
        *(re.sub(r"(INDEX|TRIGGER) ", lambda m: m[0] + home, each, count=1) for each in others),
    ]

"""Create the model tables. docs/tables.md describes them."""

from pathlib import Path
from typing import Any

import jinja2
import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import mysql

revision = "0001"
down_revision = None

ID = sa.String(16)
NAME = sa.String(200)


def upgrade(schema: str | None) -> None:
    dialect = op.get_bind().dialect
    is_mysql = dialect.name in ("mysql", "mariadb")
    # Levels are compared exactly, whatever the database's collation.
    text: sa.types.TypeEngine[str] = sa.Text(
        collation="C" if dialect.name == "postgresql" else None
    )
    options: dict[str, Any] = {}
    if is_mysql:
        text = mysql.LONGTEXT()
        exact = "nopad" if getattr(dialect, "is_mariadb", False) else "0900"
        options = {f"{dialect.name}_collate": f"utf8mb4_{exact}_bin"}
        options[f"{dialect.name}_engine"] = "InnoDB"

    def table(name: str, index: list[str], **types: Any) -> None:
        columns = [sa.Column(column, column_type) for column, column_type in types.items()]
        # Without transactional DDL, a process that died here may have left some tables.
        op.create_table(name, *columns, schema=schema, if_not_exists=True, **options)
        if dialect.name in ("duckdb", "spark"):  # they scan columns, and need no index
            return
        if is_mysql and sa.inspect(op.get_bind()).get_indexes(name, schema):
            return
        # An index entry has a size limit, and a level has none.
        prefix = {"postgresql": 'LEFT("level", 200)', "sqlite": "level"}.get(dialect.name)
        keys = [sa.text(prefix or "level(200)") if key == "level" else key for key in index]
        op.create_index(f"{name}_index", name, keys, schema=schema, unique="sequence" in keys)

    integer, count, double = sa.Integer, sa.BigInteger, sa.Double
    counts = {"class_id": integer, "label": text, "row_count": count, "weight": double}
    feature = {"model": NAME, "feature_id": integer, "feature": text}
    levels = {"level": text, "second_level": text}

    # The key by which rows are removed comes last, where Spark keeps a partition column.
    table(
        "nbsql_models",
        ["model", "sequence"],
        model=NAME,
        sequence=integer,
        version=integer,
        action=sa.String(20),
        trained_at=sa.String(20),
        row_count=count,
        target=text,
        label_type=text,
        label_family=sa.String(20),
        source=text,
        source_details=text,
        options=text,
        notes=text,
        batches=text,
        last_batch=ID,
        layout=ID,
        previous_id=ID,
        version_id=ID,
    )
    table(
        "nbsql_features",
        ["version_id", "feature_id"],
        **feature,
        kind=sa.String(20),
        levels=count,
        alpha=double,
        coefficient=double,
        settings=text,
        version_id=ID,
    )
    table(
        "nbsql_bins",
        ["version_id", "feature_id"],
        model=NAME,
        feature_id=integer,
        part=integer,
        level=text,
        bin=text,
        version_id=ID,
    )
    table(
        "nbsql_class_counts",
        ["version_id", "class_id"],
        model=NAME,
        **counts,
        prior=double,
        bias=double,
        version_id=ID,
    )
    table(
        "nbsql_value_counts",
        ["version_id", "feature_id"],
        **feature,
        **levels,
        **counts,
        version_id=ID,
    )
    table(
        "nbsql_numeric_stats",
        ["version_id", "feature_id", "class_id"],
        **feature,
        **counts,
        mean=double,
        variance=double,
        mean_rest=double,
        roundoff=double,
        version_id=ID,
    )
    table(
        "nbsql_log_priors",
        ["version_id", "class_id"],
        class_id=integer,
        label=text,
        log_prior=double,
        version_id=ID,
    )
    table(
        "nbsql_log_likelihoods",
        ["version_id", "feature_id", "level", "class_id"],
        feature_id=integer,
        **levels,
        level_id=integer,
        class_id=integer,
        log_likelihood=double,
        version_id=ID,
    )
    table(
        "nbsql_gaussians",
        ["version_id", "feature_id", "class_id"],
        feature_id=integer,
        class_id=integer,
        centre=double,
        spread=double,
        shared=integer,
        origin=double,
        scale=double,
        curvature=double,
        slope=double,
        height=double,
        version_id=ID,
    )
    table(
        "nbsql_views",
        ["model"],
        model=NAME,
        view_catalog=text,
        view_schema=text,
        view_name=text,
        recipe=text,
        view_id=ID,
    )
    _create_views(schema)


def _create_views(schema: str | None) -> None:
    connection = op.get_bind()
    home = f"{connection.dialect.identifier_preparer.quote_schema(schema)}." if schema else ""
    template = jinja2.Template(Path(__file__).with_name("0001_views.sql").read_text("utf-8"))
    for statement in template.render(home=home, dialect=connection.dialect.name).split(";\n"):
        connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

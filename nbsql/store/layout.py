"""The model tables of the newest format, which docs/tables.md describes.

A new store is made from this. An older one gets here through migrations/.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import mysql
from sqlalchemy.schema import CreateIndex, CreateTable, ExecutableDDLElement

from nbsql.columns import Column
from nbsql.dialects.duckdb import DUCKDB


@dataclass(frozen=True)
class Layout:
    typed: str
    """The key by which rows are removed comes last, where Spark keeps a partition column."""
    key: str = ""
    """Without one, as where a level of any length would be part of it, the engine numbers rows."""
    index: str = ""

    @property
    def types(self) -> dict[str, str]:
        return dict(map(str.split, self.typed.split(",")))

    @property
    def columns(self) -> list[Column]:
        """With DuckDB's types, for a scratch table."""
        types = {name: _DUCKDB_TYPES.get(kind, "VARCHAR") for name, kind in self.types.items()}
        return [Column(name, kind, DUCKDB.family(kind)) for name, kind in types.items()]


_DUCKDB_TYPES = {"integer": "INTEGER", "count": "BIGINT", "double": "DOUBLE"}
_FEATURE = "model name, feature_id integer, feature text"
_COUNTS = "class_id integer, label text, row_count count, weight double"
_LEVELS = "level text, second_level text"

TABLES = {
    "models": Layout(
        "model name, sequence integer, version integer, action word, trained_at word, "
        "row_count count, target text, label_type text, label_family word, source text, "
        "source_details text, options text, notes text, batches text, last_batch id, layout id, "
        "previous_id id, version_id id",
        key="model sequence",
    ),
    "features": Layout(
        f"{_FEATURE}, kind word, levels count, alpha double, coefficient double, settings text, "
        "version_id id",
        key="version_id feature_id",
    ),
    "bins": Layout(
        "model name, feature_id integer, part integer, level text, bin text, version_id id",
        key="version_id feature_id part level",
    ),
    "class_counts": Layout(
        f"model name, {_COUNTS}, prior double, bias double, version_id id",
        key="version_id class_id",
    ),
    "value_counts": Layout(
        f"{_FEATURE}, {_LEVELS}, {_COUNTS}, version_id id", index="version_id feature_id"
    ),
    "numeric_stats": Layout(
        f"{_FEATURE}, {_COUNTS}, mean double, variance double, mean_rest double, roundoff double, "
        "version_id id",
        key="version_id feature_id class_id",
    ),
    "log_priors": Layout(
        "class_id integer, label text, log_prior double, version_id id", key="version_id class_id"
    ),
    "log_likelihoods": Layout(
        f"feature_id integer, {_LEVELS}, level_id integer, class_id integer, "
        "log_likelihood double, version_id id",
        index="version_id feature_id level class_id",
    ),
    "gaussians": Layout(
        "feature_id integer, class_id integer, centre double, spread double, shared integer, "
        "origin double, scale double, curvature double, slope double, height double, version_id id",
        key="version_id feature_id class_id",
    ),
    "forgotten": Layout(
        "salt id, values_digest count, id_digest count, row_count count, version_id id",
        key="version_id salt values_digest id_digest",
    ),
    "views": Layout(
        "model name, view_catalog text, view_schema text, view_name text, recipe text, view_id id",
        key="view_id",
        index="model",
    ),
    "alembic_version": Layout("version_num revision", key="version_num"),
}


def definitions(connection: sa.Connection, schema: str | None) -> Iterator[ExecutableDDLElement]:
    """Without transactional DDL, a process that died may have left some of the tables."""
    engine = connection.dialect.name.replace("mariadb", "mysql")
    types, options = _types(connection.dialect)
    for short, layout in TABLES.items():
        name, key = f"nbsql_{short}", layout.key.split()
        columns: list[Any] = [sa.Column(column, types[t]) for column, t in layout.types.items()]
        if not key and engine not in ("duckdb", "spark"):
            # SQLite numbers only an INTEGER.
            number = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
            columns.append(sa.Column("row_id", number, sa.Identity()))
            key = ["row_id"]
        if engine == "mysql" and "level" in key:  # it cannot index a LONGTEXT whole
            columns[list(layout.types).index("level")] = sa.Column("level", types["word"])
        if key and engine != "spark":
            columns.append(sa.PrimaryKeyConstraint(*key))
        own = {} if short == "alembic_version" else options
        table = sa.Table(name, sa.MetaData(), *columns, schema=schema, **own)
        yield CreateTable(table, if_not_exists=True)

        if not layout.index or engine in ("duckdb", "spark"):  # they scan columns
            continue
        # An index entry has a size limit, and a level has none.
        prefix = {"postgresql": 'LEFT("level", 200)', "mysql": "level(200)"}.get(engine, "level")
        keys = [sa.text(prefix) if each == "level" else each for each in layout.index.split()]
        table.append_constraint(index := sa.Index(f"{name}_index", *keys))
        if engine != "mysql" or not sa.inspect(connection).get_indexes(name, schema):
            yield CreateIndex(index)


def _types(dialect: sa.Dialect) -> tuple[dict[str, Any], dict[str, Any]]:
    """Levels are compared exactly, whatever the database's collation."""
    collation = {"postgresql": "C", "duckdb": "C"}.get(dialect.name)
    types = {
        **{"id": sa.String(16), "word": sa.String(20), "revision": sa.String(32)},
        **{"integer": sa.Integer, "count": sa.BigInteger, "double": sa.Double},
        "name": sa.String(200, "C" if dialect.name == "duckdb" else None),
        "text": sa.Text(collation=collation),
    }
    if dialect.name not in ("mysql", "mariadb"):
        return types, {}
    exact = "nopad" if getattr(dialect, "is_mariadb", False) else "0900"
    options = {"collate": f"utf8mb4_{exact}_bin", "engine": "InnoDB"}
    return types | {"text": mysql.LONGTEXT()}, {
        f"{dialect.name}_{k}": v for k, v in options.items()
    }

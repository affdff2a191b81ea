"""The engines that nbsql runs on."""

import importlib

from sqlalchemy.dialects import registry

from nbsql.engines.base import Engine
from nbsql.errors import OptionError, quoted

__all__ = ["Engine", "engine_named"]

_MODULES = {
    "duckdb": "duckdb",
    "mariadb": "mysql",
    "mysql": "mysql",
    "postgresql": "postgresql",
    "spark": "spark",
    "sqlite": "sqlite",
}
_ALIASES = {"postgres": "postgresql", "sc": "spark"}

registry.register("duckdb.nbsql", "nbsql.engines.duckdb_dialect", "DuckDBDialect")
registry.register("spark.nbsql", "nbsql.engines.spark_dialect", "SparkDialect")


def engine_named(name: str) -> Engine:
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in _MODULES:
        raise OptionError(f'nbsql does not run on "{name}". It runs on {quoted(_MODULES)}.')
    module = importlib.import_module(f"nbsql.engines.{_MODULES[name]}")
    engine: Engine = getattr(module, name.upper())
    return engine

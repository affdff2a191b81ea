"""How SQL is written for each engine. Nothing here needs a driver or a connection."""

import importlib

from nbsql.dialects.base import Dialect
from nbsql.errors import OptionError, quoted

__all__ = ["NAMES", "Dialect", "dialect_named"]

NAMES = ("duckdb", "mariadb", "mysql", "postgresql", "spark", "sqlite")
_ALIASES = {"postgres": "postgresql", "sc": "spark"}


def dialect_named(name: str) -> Dialect:
    name = _ALIASES.get(name.lower(), name.lower())
    if name not in NAMES:
        raise OptionError(f'nbsql does not run on "{name}". It runs on {quoted(NAMES)}.')
    module = importlib.import_module(f"nbsql.dialects.{name.replace('mariadb', 'mysql')}")
    dialect: Dialect = getattr(module, name.upper())
    return dialect

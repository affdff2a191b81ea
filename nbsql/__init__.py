"""Naive Bayes classification that runs inside your database."""

import importlib
from typing import TYPE_CHECKING

from nbsql.errors import NbsqlError, RefusedError

if TYPE_CHECKING:
    from nbsql.api.database import Database, connect
    from nbsql.api.model import Model
    from nbsql.api.results import Result
    from nbsql.sources.files import File

__all__ = ["Database", "File", "Model", "NbsqlError", "RefusedError", "Result", "connect"]

_MODULES = {
    "Database": "api.database",
    "File": "sources.files",
    "Model": "api.model",
    "Result": "api.results",
    "connect": "api.database",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `nbsql --help` does not wait for SQLAlchemy and DuckDB.
    if name not in _MODULES:
        raise AttributeError(f"module 'nbsql' has no attribute {name!r}")
    return getattr(importlib.import_module(f"nbsql.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Naive Bayes classification that runs inside your database."""

import importlib
from typing import TYPE_CHECKING

from nbsql.errors import NbsqlError

if TYPE_CHECKING:
    from nbsql.database import Database, connect
    from nbsql.files import File
    from nbsql.model import Model
    from nbsql.results import Result

__all__ = ["Database", "File", "Model", "NbsqlError", "Result", "connect"]

_MODULES = {
    "Database": "database",
    "File": "files",
    "Model": "model",
    "Result": "results",
    "connect": "database",
}


def __getattr__(name: str) -> object:
    # Imported on first use, so that `nbsql --help` does not wait for SQLAlchemy and DuckDB.
    if name not in _MODULES:
        raise AttributeError(f"module 'nbsql' has no attribute {name!r}")
    return getattr(importlib.import_module(f"nbsql.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""Where the SQL templates and the migrations are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel holds both folders inside the package. A checkout holds them beside it.
_ROOT = _PACKAGE if (_PACKAGE / "sql").is_dir() else _PACKAGE.parent

SQL = _ROOT / "sql"
MIGRATIONS = _ROOT / "migrations"

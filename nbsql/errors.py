"""The errors that nbsql expects, and the phrases that their messages share."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class NbsqlError(Exception):
    """The base of every expected error. Its message gives the cause, then the fix."""


class OptionError(NbsqlError, ValueError):
    """An option that is wrong whatever the data holds."""


class DatabaseError(NbsqlError):
    """The database refused a connection or a statement."""


class RefusedError(NbsqlError):
    """A new version failed its checks, and the current one stays."""


def quoted(names: Iterable[object], limit: int = 8) -> str:
    """List names for a message: "a", "b" and 3 more."""
    shown = [f'"{name}"' for name in names]
    rest = f" and {len(shown) - limit} more" if len(shown) > limit else ""
    return ", ".join(shown[:limit]) + rest


def counted(number: int, noun: str) -> str:
    """A number with its noun: 1 row, 2,000 rows, 3 classes."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def suggestion(name: str, choices: Iterable[str], otherwise: str = "") -> str:
    """A sentence that offers the nearest choice, or `otherwise` when none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return f'Did you mean "{by_folded[near[0]]}"?' if near else otherwise


def require(module: str, *, extra: str) -> ModuleType:
    """Import an optional package, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise NbsqlError(
            f'This needs the package {module}. Install nbsql with its "{extra}" extra: '
            f"nbsql[{extra}]."
        ) from error

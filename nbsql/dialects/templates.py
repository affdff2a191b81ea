"""Renders the templates in sql/ for one engine."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import jinja2

from nbsql import resources
from nbsql.terms import DOCUMENT, MISSING

if TYPE_CHECKING:
    from nbsql.dialects.base import Dialect

# Parsers limit how deep an expression nests and how many arguments a function takes.
_GROUP = 50
_INDENT = "    "


class Templates:
    def __init__(self, dialect: "Dialect") -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FunctionLoader(_source),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._dialect = dialect
        self._environment.globals.update(
            dialect=dialect, DOCUMENT=DOCUMENT, MISSING=MISSING, frexp=math.frexp
        )
        self._environment.filters.update(
            quote=dialect.quote,
            literal=dialect.literal,
            fence=dialect.fence,
            like=lambda text, pattern: re.fullmatch(pattern, text, re.IGNORECASE) is not None,
            numbered=lambda numbers, pattern: [pattern.format(n) for n in numbers],
            added=self.added,
            concatenated=lambda texts: _in_groups(texts, dialect.sql.concat),
            greatest=lambda terms: _in_groups(terms, dialect.sql.greatest),
        )
        self.expressions = self._environment.globals["sql"] = SimpleNamespace()
        vars(self.expressions).update(self.macros("dialects"))

    def macros(self, folder: str) -> dict[str, Any]:
        """Those of the folder's default.sql, and in their place this dialect's own."""
        files = (f"{folder}/{file}" for file in ("default", *self._dialect.macro_files))
        modules = (vars(self.module(file)) for file in files)
        return {name: each for found in modules for name, each in found.items() if name[0] != "_"}

    def module(self, template: str) -> Any:
        return self._environment.get_template(f"{template}.sql").module

    def render(self, template: str, variables: Mapping[str, Any], *, indented: bool = False) -> str:
        name = f"{_INDENT * indented}{template}.sql"
        return self._environment.get_template(name).render(variables).strip()

    @staticmethod
    def added(terms: Iterable[str]) -> str:
        return _in_groups(terms, lambda some: f"({' + '.join(some)})")


def _source(name: str) -> str:
    """A step is indented before it is rendered, since a literal may hold line breaks."""
    text = (resources.SQL / name.lstrip()).read_text("utf-8")
    return textwrap.indent(text, _INDENT) if name.startswith(_INDENT) else text


def _in_groups(terms: Iterable[str], combine: Callable[[list[str]], str]) -> str:
    level = list(terms)
    while len(level) > 1:
        groups = [level[start : start + _GROUP] for start in range(0, len(level), _GROUP)]
        level = [combine(group) if len(group) > 1 else group[0] for group in groups]
    return level[0]

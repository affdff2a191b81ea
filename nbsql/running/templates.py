"""Renders the templates in sql/ for one engine."""

import re
from collections.abc import Callable, Iterable, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import jinja2

from nbsql import resources
from nbsql.terms import DOCUMENT, MISSING

if TYPE_CHECKING:
    from nbsql.engines.base import Engine

# Parsers limit how deep an expression nests and how many arguments a function takes.
_GROUP = 50


class Templates:
    def __init__(self, engine: "Engine") -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(resources.SQL),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self.macros = SimpleNamespace()
        self._environment.globals.update(
            engine=engine, sql=self.macros, DOCUMENT=DOCUMENT, MISSING=MISSING
        )
        self._environment.filters.update(
            quote=engine.quote,
            literal=engine.literal,
            fence=engine.fence,
            like=lambda text, pattern: re.fullmatch(pattern, text, re.IGNORECASE) is not None,
            numbered=lambda numbers, pattern: [pattern.format(n) for n in numbers],
            added=lambda terms: _in_groups(terms, lambda some: f"({' + '.join(some)})"),
            greatest=lambda terms: _in_groups(terms, self.macros.greatest),
        )
        for file in ("default", *engine.macro_files):
            module = self._environment.get_template(f"engines/{file}.sql").module
            for name, value in vars(module).items():
                if not name.startswith("_"):
                    setattr(self.macros, name, value)

    def render(self, template: str, variables: Mapping[str, Any]) -> str:
        return self._environment.get_template(f"{template}.sql").render(variables).strip()


def _in_groups(terms: Iterable[str], combine: Callable[[list[str]], str]) -> str:
    level = list(terms)
    while len(level) > 1:
        groups = [level[start : start + _GROUP] for start in range(0, len(level), _GROUP)]
        level = [combine(group) if len(group) > 1 else group[0] for group in groups]
    return level[0]

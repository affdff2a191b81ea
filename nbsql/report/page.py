"""Fills the report's HTML template."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import jinja2

from nbsql.definition.origin import Origin
from nbsql.definition.version import LogEntry
from nbsql.errors import counted
from nbsql.report import charts, extent
from nbsql.report.distributions import Learned, short_numbers
from nbsql.report.quality import Quality

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")


def render(entry: LogEntry, measured: Quality | str, drift: list[Any], learned: Learned) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_without_literals(entry.version.definition.origin),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        counted=counted,
        short_numbers=short_numbers,
        whole=lambda number: f"{int(number):,}",
        percent=lambda share: f"{share:.1%}",
        decimal=lambda number: f"{number:.3f}",
    )
    version = entry.version
    coloured = extent.largest_classes(version, extent.COLOURED_CLASSES)
    colours = dict(zip(coloured, _PALETTE, strict=False))
    with charts.drawing(colours) as draw:
        return environment.get_template("page.html").render(
            entry=entry,
            version=version,
            definition=version.definition,
            drift=drift,
            learned=learned,
            colours=colours,
            draw=draw,
            extent=extent,
            **({"unmeasured": measured} if isinstance(measured, str) else _tables(measured)),
        )


def _without_literals(origin: Origin) -> Callable[[object], object]:
    """Some engines name a query's column after its expression, literals and all."""
    literals = re.findall(r"'(?:[^']|'')+'", origin.text) if origin.kind == "query" else []
    # A name may have been cut short.
    starts = "|".join(re.escape(literal[:-1][:6]) for literal in literals)
    pattern = re.compile(rf"(?:{starts})(?:[^']|'')*'?")
    return lambda text: pattern.sub("'…'", text) if starts and type(text) is str else text


def _tables(quality: Quality) -> dict[str, Any]:
    largest = sorted(quality.classes, key=lambda row: -row.support)[: extent.LISTED_CLASSES]
    listed = {row[0] for row in largest}
    mistakes = [(*pair, rows) for pair, rows in quality.confusion.items() if pair[0] != pair[1]]
    return {
        "quality": quality,
        "classes": [row for row in quality.classes if row[0] in listed],
        "mistakes": sorted(mistakes, key=lambda each: -each[2])[: extent.MISTAKES],
    }

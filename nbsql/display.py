"""Shows a few rows to a person, on a terminal or in a notebook."""

import html
import io
from collections.abc import Mapping, Sequence
from numbers import Number
from typing import Any

Rows = Sequence[Mapping[str, Any]]

_LONGEST_CELL = 60


def as_text(names: Sequence[str], rows: Rows, limit: int, width: int = 10_000) -> str:
    """A table of the first `limit` rows. Columns that do not fit the width go from the middle."""
    from rich.box import SIMPLE_HEAD
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    columns = [[_cell(name), *(_cell(row[name]) for row in rows[:limit])] for name in names]
    shown = list(range(len(names)))
    # The prediction is what the reader came for, and the first column is likely to be a key.
    first_own = next(
        (i for i, name in enumerate(names) if name.startswith("predicted_")), len(names)
    )
    dispensable = [*range(first_own - 1, 0, -1), *range(len(names) - 1, first_own + 1, -1)]
    for index in dispensable:
        if sum(max(map(cell_len, columns[each])) + 3 for each in shown) > width:
            shown.remove(index)

    table = Table(box=SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index in shown:
        is_number = any(isinstance(row[names[index]], Number) for row in rows)
        table.add_column(Text(columns[index][0]), justify="right" if is_number else "left")
    for cells in list(zip(*(columns[index] for index in shown), strict=True))[1:]:
        table.add_row(*map(Text, cells))
    output = io.StringIO()
    Console(file=output, width=width, color_system=None).print(table)
    lines = [line.rstrip() for line in output.getvalue().splitlines()]
    left_out = ["more rows"] * (len(rows) > limit)
    left_out += [f"{len(names) - len(shown)} more columns"] * (len(shown) < len(names))
    return "\n".join(lines + [f"… and {' and '.join(left_out)}"] * bool(left_out))


def as_html(names: Sequence[str], rows: Rows, limit: int) -> str:
    def line(tag: str, values: Sequence[object]) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(_cell(v))}</{tag}>' for v in values)}</tr>"

    body = "".join(line("td", [row[name] for name in names]) for row in rows[:limit])
    more = "<p>… and more rows</p>" if len(rows) > limit else ""
    return f"<table>{line('th', names)}{body}</table>{more}"


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.4f}" if 1e-4 <= abs(value) < 1e9 else f"{value:.4g}"
    text = "" if value is None else str(value)
    text = "".join(each if each.isprintable() else " " for each in text[: _LONGEST_CELL + 1])
    return text if len(text) <= _LONGEST_CELL else f"{text[: _LONGEST_CELL - 1]}…"

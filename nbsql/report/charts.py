"""Draws the report's charts as SVG.

No label or level comes here. The page sets those as HTML, where any script and any character is
plain text, and a long one can wrap.
"""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from nbsql.report.quality import Curves

_GREY, _RULE = "#5f6b7a", "#d5dae1"
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 9,
    "axes.edgecolor": _RULE,
    "axes.labelcolor": _GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 7),
    "grid.color": "#edf0f3",
    "lines.linewidth": 1.8,
    "xtick.color": _GREY,
    "ytick.color": _GREY,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
}
_ROWS_FOR_A_LINE = 10
"""A rate among fewer rows is mostly noise, and stays a lone dot."""
_GUIDE: dict[str, Any] = {"color": "#98a2b0", "linewidth": 1, "linestyle": (0, (4, 3))}


class Charts:
    """The charts of one page, in which each class has one colour."""

    def __init__(self, colours: Mapping[str, str]) -> None:
        self._colours = colours
        self._drawn = 0
        # Making axes takes longer than drawing them, and there may be hundreds of these.
        self._strip = Figure(figsize=(5, 1.5)).add_axes((0.03, 0.22, 0.94, 0.76))
        self._strip.yaxis.set_visible(False)
        self._strip.spines["left"].set_visible(False)
        self._strip.xaxis.set_major_locator(MaxNLocator(6))

    def roc(self, curves: Mapping[str, Curves]) -> Markup:
        axes = _square("False positive rate", "True positive rate")
        axes.plot([0, 1], [0, 1], **_GUIDE)
        for label, each in curves.items():
            axes.plot(*zip(*each.roc, strict=True), color=self._colours[label], clip_on=False)
        return self._svg(axes)

    def lift(self, curves: Mapping[str, Curves]) -> Markup:
        axes = _square("Share of rows, likeliest first", "Cumulative lift")
        axes.axhline(1, **_GUIDE)
        for label, each in curves.items():
            x, y = zip(*each.lift, strict=True)
            axes.plot(x, y, "o-", markersize=3.5, color=self._colours[label], clip_on=False)
        axes.set_ylim(0, 1.1 * max(y for each in curves.values() for _, y in each.lift))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}\N{MULTIPLICATION SIGN}"))
        return self._svg(axes)

    def calibration(self, curves: Mapping[str, Curves]) -> Markup:
        axes = _square("Predicted probability", "Observed rate")
        axes.plot([0, 1], [0, 1], **_GUIDE)
        for label, each in curves.items():
            (x, y), rows = np.array(each.calibration).T, np.array(each.calibration_rows)
            sizes, firm = 6 + 70 * rows / rows.max(), rows >= _ROWS_FOR_A_LINE
            axes.plot(x[firm], y[firm], color=self._colours[label], linewidth=1.2, clip_on=False)
            axes.scatter(x, y, sizes, color=self._colours[label], linewidths=0, clip_on=False)
        return self._svg(axes)

    def normals(self, normals: Mapping[str, tuple[float, float]]) -> Markup:
        """Each class's bell, or an upright line where all its values are equal."""
        axes = self._strip
        for drawn in (*axes.lines, *axes.patches):
            drawn.remove()
        low = min(mean - 3 * deviation for mean, deviation in normals.values())
        high = max(mean + 3 * deviation for mean, deviation in normals.values())
        margin = max(0.03 * (high - low), 1e-12 * abs(high)) or 1
        narrowest = min((deviation for _, deviation in normals.values() if deviation), default=0)
        z = np.linspace(-4, 4, 49)
        for label, (mean, deviation) in normals.items():
            # Beside a far narrower bell, a true height would be too flat to see.
            height = max(narrowest / deviation, 0.05) if deviation else 1
            x, y = mean + z * deviation, height * np.exp(-(z**2) / 2)
            axes.fill(x, y, color=self._colours[label], alpha=0.1, linewidth=0)
            axes.plot(x, y, color=self._colours[label])
        axes.set(xlim=(low - margin, high + margin), ylim=(0, 1.05))
        return self._svg(axes)

    def _svg(self, axes: Axes) -> Markup:
        self._drawn += 1
        figure, out = axes.get_figure(root=True), io.StringIO()
        assert figure is not None
        # Charts in one page share their ids, which the salt keeps apart.
        with matplotlib.rc_context({"svg.hashsalt": str(self._drawn)}):
            FigureCanvasSVG(figure).print_svg(out)  # type: ignore[no-untyped-call]
        svg = out.getvalue()
        svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.DOTALL)
        svg = re.sub(r'(?<=<g) id="[^"]*"| xmlns(:\w+)?="[^"]*"', "", svg[svg.index("<svg") :])
        return Markup(re.sub(r"\s+", " ", svg))


@contextmanager
def drawing(colours: Mapping[str, str]) -> Iterator[Charts]:
    """The caller's own matplotlib settings neither apply nor change."""
    with matplotlib.style.context(["default", _STYLE]):
        yield Charts(colours)


def _square(x_label: str, y_label: str) -> Axes:
    axes = Figure(figsize=(3.4, 3)).add_axes((0.17, 0.14, 0.77, 0.83))
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=x_label, ylabel=y_label, axisbelow=True)
    axes.grid()
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    return axes

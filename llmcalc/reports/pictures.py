"""A chart as a PNG or SVG picture."""

import io
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from llmcalc.core.amounts import readable_figures
from llmcalc.core.results import Chart
from llmcalc.core.text import printable
from llmcalc.reports.report import COLOURS, caption

_STYLE = {
    "text.parse_math": False,  # or "$5 to $10" would be set as mathematics
    "svg.fonttype": "none",
    "svg.hashsalt": "llmcalc",
    "font.size": 10,
    "text.color": "#1F2933",
    "axes.edgecolor": "#9AA5B1",
    "axes.labelcolor": "#52606D",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.spines.left": False,
    "grid.color": "#E4E7EB",
    "xtick.color": "#52606D",
    "ytick.color": "#52606D",
    "ytick.major.size": 0,
}
_WIDTH = 8.5  # inches
_LABEL_ROOM = 84  # characters along the bottom


def picture(chart: Chart, form: str, reading: str = "") -> tuple[bytes, bool]:
    """The picture, and whether its font has every character. An SVG uses its viewer's fonts."""
    drawn = io.BytesIO()
    with (
        matplotlib.style.context(["default", _STYLE]),
        warnings.catch_warnings(record=True) as said,
    ):
        warnings.simplefilter("always")
        figure = Figure((_WIDTH, _height(chart)), layout="constrained")
        figure.get_layout_engine().set(w_pad=0.15, h_pad=0.12)  # type: ignore[union-attr,call-arg]
        figure.suptitle(_wrapped(caption(chart), 70), x=0.018, ha="left", size=13, weight="bold")
        axes = figure.subplots()
        marks = {"bar": _bars, "histogram": _bins}.get(chart.style, _lines)(axes, chart)
        if reading:
            lines = (_wrapped(line, 120) for line in reading.split("\n"))
            axes.set_title("\n".join(lines), loc="left", size=8, color="#52606D", wrap=True)
        if chart.others:
            names = [_wrapped(series.name, 24) for series in chart.series]
            columns = min(len(names), 3)
            figure.legend(marks, names, loc="outside lower center", ncols=columns, frameon=False)
        figure.savefig(
            drawn, format=form, dpi=180, metadata={"Date": None} if form == "svg" else {}
        )
    lacks_glyphs = any("missing from font" in str(warning.message) for warning in said)
    return drawn.getvalue(), form == "svg" or not lacks_glyphs


def _wrapped(text: str, width: int) -> str:
    """A word is never broken, as it may be a number."""
    return textwrap.fill(printable(text), width, break_long_words=False, break_on_hyphens=False)


def _height(chart: Chart) -> float:
    if chart.style != "bar":
        return 4.8
    lines = max(_wrapped(label, 32).count("\n") + 1 for label in chart.labels)
    each = max(0.2 * len(chart.series) + 0.14, 0.18 * min(lines, 8))
    return 1.2 + 0.4 * bool(chart.others) + each * len(chart.labels)


def _numbered(axis: Axis, values: Sequence[float | None]) -> None:
    """Whole figures at the ticks, with no offset or factor in a corner."""
    filled = [abs(value) for value in values if value is not None]
    comma = "," if max(filled) >= 10_000 else ""  # not in years
    is_whole = all(value.is_integer() for value in filled)
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=is_whole))
    axis.set_major_formatter(lambda value, _: f"{value + 0.0:{comma}.14g}")


def _all_values(chart: Chart) -> list[float | None]:
    return [y for series in chart.series for y in series.y]


def _bars(axes: Axes, chart: Chart) -> list[Any]:
    """Bars lie flat, as in the terminal, each with its exact figure."""
    marks, thickness = [], 0.72 / len(chart.series)
    for place, (series, colour) in enumerate(zip(chart.series, COLOURS, strict=False)):
        middles = [row - 0.36 + thickness * (place + 0.5) for row in range(len(series.y))]
        bars = axes.barh(middles, [y or 0 for y in series.y], thickness * 0.92, color=colour)
        axes.bar_label(bars, readable_figures(series.texts), padding=4, size=9)
        marks.append(bars)
    axes.set_yticks(range(len(chart.labels)), [_wrapped(label, 32) for label in chart.labels])
    axes.set_ylim(len(chart.labels) - 0.5, -0.5)
    longest = max(len(text) for series in chart.series for text in series.texts)
    axes.margins(x=min(0.04 + 0.018 * longest, 0.8))
    axes.axvline(0, color="#9AA5B1", linewidth=0.8)
    axes.grid(axis="x")
    _numbered(axes.xaxis, _all_values(chart))
    return marks


def _lines(axes: Axes, chart: Chart) -> list[Any]:
    marks: list[Any] = []
    for series, colour in zip(chart.series, COLOURS, strict=False):
        ys = [float("nan") if y is None else y for y in series.y]
        size = 4.5 if len(ys) <= 40 else 1.5  # a point between two gaps has no line
        look: dict[str, Any] = {"linewidth": 2, "markersize": size}
        if chart.style == "scatter":
            look = {"linestyle": "none", "markersize": 6 if len(ys) <= 300 else 3, "alpha": 0.7}
        marks += axes.plot(chart.x, ys, color=colour, marker="o", **look)
    if chart.style == "scatter" and not chart.others:
        axes.set_ylabel(_wrapped(chart.y_name, 50))
    if chart.labels:
        _label(axes, chart.x, chart.labels)
    else:
        _numbered(axes.xaxis, chart.x)
    _upright(axes, chart)
    return marks


def _bins(axes: Axes, chart: Chart) -> list[Any]:
    places = range(len(chart.y))
    bars = axes.bar(places, [y or 0 for y in chart.y], 0.96, color=COLOURS[0])
    axes.bar_label(bars, chart.texts, padding=2, size=9)
    _label(axes, places, [label.replace(" to ", "\nto ") for label in chart.labels])
    _upright(axes, chart)
    return [bars]


def _upright(axes: Axes, chart: Chart) -> None:
    axes.set_xlabel(_wrapped(chart.x_name, 80))
    axes.grid(axis="y")
    _numbered(axes.yaxis, _all_values(chart))


def _label(axes: Axes, xs: Sequence[float], labels: Sequence[str]) -> None:
    """As many of the labels as fit whole."""
    texts = ["\n".join(_wrapped(line, 16) for line in label.split("\n")) for label in labels]
    widest = max(len(line) for text in texts for line in text.split("\n"))
    gap = (xs[-1] - xs[0]) * (widest + 2) / _LABEL_ROOM
    kept = [0]
    for place, x in enumerate(xs[1:], 1):
        kept += [place] if x - xs[kept[-1]] >= gap else []
    axes.set_xticks([xs[place] for place in kept], [texts[place] for place in kept])

"""Charts in text. A label is shown whole or left out, and never rounded to fit."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import groupby

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text

from llmcalc.core.text import printable
from llmcalc.core.transcript import Chart
from llmcalc.tools.builtin.scale import round_marks, spelled
from llmcalc.ui.wrap import wrap

_COLOUR = "cyan"
_EIGHTHS = " ▏▎▍▌▋▊▉"
_WIDEST = 120
_PLAIN_WIDTH = 76
_NARROWEST_PLOT = 12
_ROWS = 12

Tick = tuple[float, str]  # a place on an axis, from 0 to 1, and its label


def render_chart(chart: Chart, width: int) -> Group:
    """The chart under its title, in lines of at most `width` cells."""
    return Group(*_drawn(chart, min(width, _WIDEST)))


def plain_chart(chart: Chart) -> list[str]:
    """The chart for a pipe, as wide as it takes to wrap no word or figure."""
    texts = (*chart.title.split(), *chart.labels, *chart.texts)
    width = max(_PLAIN_WIDTH, 2 * max(map(cell_len, texts), default=0) + 2 * _NARROWEST_PLOT)
    return [line.plain.rstrip() for line in _drawn(chart, width)]


def _drawn(chart: Chart, width: int) -> list[Text]:
    draw = _line if chart.style == "line" else _bars
    return [*wrap(Text(_one_line(chart.title), "bold"), width), *draw(chart, width)]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _bars(chart: Chart, width: int) -> Iterator[Text]:
    """Bars lie flat, which leaves room for each one's label and exact figure."""
    labels = [_one_line(label) for label in chart.labels]
    label_width = max((size for size in map(cell_len, labels) if size <= width // 2), default=0)
    figure_width = max(map(cell_len, chart.texts))
    room = width - label_width - figure_width - 3
    beside = room >= _NARROWEST_PLOT
    bars = _bar_shapes(chart.y, room if beside else width)
    for label, figure, bar in zip(labels, chart.texts, bars, strict=True):
        if not beside:
            yield from wrap(Text(f"{label}: {figure}"), width)
            yield bar
            continue
        if cell_len(label) > label_width:
            yield from wrap(Text(label), width)
            label = ""
        gap = " " * (label_width - cell_len(label) + 2 + figure_width - cell_len(figure))
        yield Text.assemble(label, gap, figure, " ", bar)


def _bar_shapes(values: tuple[float | None, ...], room: int) -> Iterator[Text]:
    """Bars from one zero line, to the left of it for negative values."""
    largest = max(abs(value or 0) for value in values) or 1
    shares = [(value or 0) / largest for value in values]
    low, high = min(0, *shares), max(0, *shares)
    scale = max(room - 3, 1) / ((high - low) or 1)
    left = math.ceil(-low * scale)
    for share in shares:
        if share < 0:
            whole, half = divmod(max(round(-share * scale * 2), 1), 2)
            yield Text.assemble((("▐" * half + "█" * whole).rjust(left), "magenta"), ("│", "dim"))
        else:
            whole, part = divmod(max(round(share * scale * 8), share > 0), 8)
            bar = "█" * whole + _EIGHTHS[part].strip()
            yield Text.assemble(" " * left, ("│", "dim"), (bar, _COLOUR))


def _line(chart: Chart, width: int) -> Iterator[Text]:
    marks = _marks([y for y in chart.y if y is not None], 5)
    names = spelled(marks)
    margin = max(map(len, names)) + 1
    columns = width - margin - 1
    if columns < _NARROWEST_PLOT:
        yield from wrap(Text("The window is too narrow for this chart.", "dim"), width)
        return
    # Every mark gets a row of its own, so that a label is true of the middle of its row.
    spacing = max(_ROWS // (len(marks) - 1), 1)
    heights = [None if y is None else _place(y, marks) for y in chart.y]
    places, ticks = _x_axis(chart, columns)
    for row, drawn in enumerate(_canvas(places, heights, columns, spacing * (len(marks) - 1) + 1)):
        index, between = divmod(row, spacing)
        name, edge = ("", "│") if between else (names[-1 - index], "┤")
        yield Text.assemble(f"{name} ".rjust(margin), (edge, "dim"), (drawn, _COLOUR))
    yield from _ruler(ticks, margin, columns)
    if chart.texts:
        yield from _extremes(chart, width)


def _marks(values: list[float], count: int) -> list[Decimal]:
    """Round numbers from the least value or below to the greatest or above."""
    low, high = Decimal(repr(min(values))), Decimal(repr(max(values)))
    if math.isclose(low, high, rel_tol=1e-13):  # closer than floats can draw
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    return round_marks(low, high, count, whole=all(value.is_integer() for value in values))


def _place(value: float | Decimal, ends: list[Decimal]) -> float:
    return float((Decimal(str(value)) - ends[0]) / ((ends[-1] - ends[0]) or 1))


def _x_axis(chart: Chart, columns: int) -> tuple[list[float], list[Tick]]:
    """Where each point goes, and what may be written under the line."""
    ends = [Decimal(repr(min(chart.x))), Decimal(repr(max(chart.x)))]
    places = [_place(x, ends) for x in chart.x]
    if chart.labels:
        return places, list(zip(places, map(_one_line, chart.labels), strict=True))
    marks = _marks(list(chart.x), max(columns // 10, 4))
    ticks = zip(marks, spelled(marks), strict=True)
    return places, [(_place(x, ends), name) for x, name in ticks if ends[0] <= x <= ends[1]]


def _canvas(xs: list[float], ys: list[float | None], columns: int, rows: int) -> list[str]:
    """The line alone. plotext would round the labels, so it is given none to write."""
    import plotext

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(columns, rows)
    figure.axes(False)
    figure.ruler("both").lim(0, 1).frequency(0)
    for is_gap, points in groupby(zip(xs, ys, strict=True), key=lambda point: point[1] is None):
        if not is_gap:
            across, up = map(list, zip(*points, strict=True))
            figure.draw(figure.signal(across, up, marker="braille").lines())
    return [line.rstrip() for line in figure.build().string(colorless=True).splitlines()]


def _ruler(ticks: list[Tick], margin: int, columns: int) -> Iterator[Text]:
    """The bottom axis, with as many of the labels as fit whole, each centred on its tick."""
    axis, labels = ["─"] * columns, ""
    for place, label in ticks:
        column, size = round(place * (columns - 1)), cell_len(label)
        start = max(min(margin + 1 + column - size // 2, margin + 1 + columns - size), 0)
        if size <= margin + columns and (not labels or start >= cell_len(labels) + 3):
            labels += " " * (start - cell_len(labels)) + label
            axis[column] = "┬"
    yield Text(" " * margin + "└" + "".join(axis), "dim")
    yield Text(labels)


def _extremes(chart: Chart, width: int) -> Iterator[Text]:
    """The exact figures at the ends of the range, which the axis only brackets."""
    points = [i for i, y in enumerate(chart.y) if y is not None]

    def exactly(index: int) -> Decimal:
        return Decimal(chart.texts[index].removeprefix("≈ "))

    low, high = min(points, key=exactly), max(points, key=exactly)
    yield from wrap(Text(f"lowest {chart.texts[low]}, highest {chart.texts[high]}", "dim"), width)

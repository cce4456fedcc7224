"""Charts in text. A label is shown whole or left out, and never rounded to fit."""

import math
from collections.abc import Iterator
from decimal import Decimal
from itertools import cycle, groupby, zip_longest

from rich.cells import cell_len
from rich.console import Group
from rich.text import Text

from llmcalc.core.results import Chart, ChartSeries
from llmcalc.core.text import printable
from llmcalc.tools.builtin.scale import round_marks, spelled
from llmcalc.ui.wrap import wrap

_COLOURS = ("cyan", "yellow", "green", "magenta", "blue", "red")
_MARKERS = "●×+○■▲"  # they tell lines apart where there is no colour
_EIGHTHS = " ▏▎▍▌▋▊▉"
_WIDEST = 120
_PLAIN_WIDTH = 76
_NARROWEST_PLOT = 12
_ROWS = 12
_WIDEST_LABEL = 24

Tick = tuple[float, str]  # a place on an axis, from 0 to 1, and its label


def render_chart(chart: Chart, width: int) -> Group:
    """The chart under its title, in lines of at most `width` cells."""
    return Group(*_drawn(chart, min(width, _WIDEST)))


def plain_chart(chart: Chart) -> list[str]:
    """The chart for a pipe, as wide as it takes to wrap no word or figure."""
    texts = (*chart.title.split(), *chart.labels, *(t for one in chart.series for t in one.texts))
    width = max(_PLAIN_WIDTH, 2 * max(map(cell_len, texts), default=0) + 2 * _NARROWEST_PLOT)
    return [line.plain.rstrip() for line in _drawn(chart, width)]


def _drawn(chart: Chart, width: int) -> list[Text]:
    draw = _line if chart.style in ("line", "scatter") else _bars
    return [*wrap(Text(_one_line(chart.title), "bold"), width), *draw(chart, width)]


def _one_line(text: str) -> str:
    return " ".join(printable(text).split())


def _bars(chart: Chart, width: int) -> Iterator[Text]:
    """Bars lie flat, which leaves room for each one's label and exact figure."""
    series = chart.series
    labels = _bar_labels(chart)
    figures = [one.texts[place] for place in range(len(chart.y)) for one in series]
    values = [one.y[place] for place in range(len(chart.y)) for one in series]
    label_width = max((size for size in map(cell_len, labels) if size <= width // 2), default=0)
    figure_width = max(map(cell_len, figures))
    room = width - label_width - figure_width - 3
    beside = room >= _NARROWEST_PLOT
    bars = _bar_shapes(values, room if beside else width, len(series))
    for label, figure, bar in zip(labels, figures, bars, strict=True):
        if not beside:
            yield from wrap(Text(f"{label}: {figure}"), width)
            yield bar
            continue
        if cell_len(label) > label_width:
            yield from wrap(Text(label), width)
            label = ""
        gap = " " * (label_width - cell_len(label) + 2 + figure_width - cell_len(figure))
        yield Text.assemble(label, gap, figure, " ", bar)


def _bar_labels(chart: Chart) -> list[str]:
    """With several series, a label stands once, and each of its bars has the series' name."""
    labels = [_one_line(label) for label in chart.labels]
    if not chart.others:
        return labels
    indent = max((size for size in map(cell_len, labels) if size <= _WIDEST_LABEL), default=0)
    return [
        f"{' ' * indent if place else label + ' ' * (indent - cell_len(label))}  {name}"
        for label in labels
        for place, name in enumerate(_one_line(one.name) for one in chart.series)
    ]


def _bar_shapes(values: list[float | None], room: int, series: int) -> Iterator[Text]:
    """Bars from one zero line, to the left of it for negative values."""
    largest = max(abs(value or 0) for value in values) or 1
    shares = [(value or 0) / largest for value in values]
    low, high = min(0, *shares), max(0, *shares)
    scale = max(room - 3, 1) / ((high - low) or 1)
    left = math.ceil(-low * scale)
    for share, colour in zip(shares, cycle(_COLOURS[:series])):
        if share < 0:
            colour = colour if series > 1 else "magenta"
            whole, half = divmod(max(round(-share * scale * 2), 1), 2)
            yield Text.assemble((("▐" * half + "█" * whole).rjust(left), colour), ("│", "dim"))
        else:
            whole, part = divmod(max(round(share * scale * 8), share > 0), 8)
            bar = "█" * whole + _EIGHTHS[part].strip()
            yield Text.assemble(" " * left, ("│", "dim"), (bar, colour))


def _line(chart: Chart, width: int) -> Iterator[Text]:
    marks = _marks([y for one in chart.series for y in one.y if y is not None], 5)
    names = spelled(marks)
    margin = max(map(len, names)) + 1
    columns = width - margin - 1
    if columns < _NARROWEST_PLOT:
        yield from wrap(Text("The window is too narrow for this chart.", "dim"), width)
        return
    # Every mark gets a row of its own, so that a label is true of the middle of its row.
    spacing = max(_ROWS // (len(marks) - 1), 1)
    places, ticks = _x_axis(chart, columns)
    markers = _MARKERS if chart.others else ["braille" if chart.style == "line" else _MARKERS[0]]
    layers = []
    for one, marker in zip(chart.series, markers, strict=False):
        heights = [None if y is None else _place(y, marks) for y in one.y]
        size = (columns, spacing * (len(marks) - 1) + 1)
        layers.append(_canvas(places, heights, size, marker, joined=chart.style == "line"))
    for row, drawn in enumerate(zip(*layers, strict=True)):
        index, between = divmod(row, spacing)
        name, edge = ("", "│") if between else (names[-1 - index], "┤")
        yield Text.assemble(f"{name} ".rjust(margin), (edge, "dim"), _overlaid(drawn))
    yield from _ruler(ticks, margin, columns)
    for one, marker, colour in zip(chart.series, markers, _COLOURS, strict=False):
        key = Text(f"{marker} {_one_line(one.name)}  " if chart.others else "", colour)
        if line := Text.assemble(key, (_extremes(one), "dim")):
            yield from wrap(line, width)


def _overlaid(layers: tuple[str, ...]) -> Text:
    """One row of each series' canvas. Where lines share cells, they take turns."""
    row = Text()
    for column, marks in enumerate(zip_longest(*layers, fillvalue=" ")):
        drawn = [pair for pair in zip(marks, _COLOURS, strict=False) if pair[0] != " "]
        row.append(*drawn[column % len(drawn)] if drawn else (" ", ""))
    return row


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


def _canvas(
    xs: list[float], ys: list[float | None], size: tuple[int, int], marker: str, *, joined: bool
) -> list[str]:
    """The line alone. plotext would round the labels, so it is given none to write."""
    import plotext

    plotext.terminal.limit(False, False)
    figure = plotext.figure
    figure.clear()
    figure.plot_size(*size)
    figure.axes(False)
    figure.ruler("both").lim(0, 1).frequency(0)
    for is_gap, points in groupby(zip(xs, ys, strict=True), key=lambda point: point[1] is None):
        if not is_gap:
            across, up = map(list, zip(*points, strict=True))
            signal = figure.signal(across, up, marker=marker)
            figure.draw(signal.lines() if joined else signal)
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


def _extremes(series: ChartSeries) -> str:
    """The exact figures at the ends of the range, which the axis only brackets."""
    points = [i for i, y in enumerate(series.y) if y is not None]
    if not series.texts:
        return ""

    def exactly(index: int) -> Decimal:
        return Decimal(series.texts[index].removeprefix("≈ "))

    low, high = min(points, key=exactly), max(points, key=exactly)
    return f"lowest {series.texts[low]}, highest {series.texts[high]}"

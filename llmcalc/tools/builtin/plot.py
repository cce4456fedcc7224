"""The `plot` tool. It takes names and formulas, so a chart holds no number that was retyped."""

import json
import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import Literal, TypeVar

from llmcalc.calc import CalcError, Calculator
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import Chart, ChartSeries, NamedResult, ResultValue
from llmcalc.core.transcript import ToolResult
from llmcalc.tools.builtin.scale import round_marks, spelled
from llmcalc.tools.builtin.series import Series, read_series
from llmcalc.tools.names import names_in
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

Style = Literal["bar", "line", "scatter", "histogram"]
_Item = TypeVar("_Item")

MAX_BARS = 60
MAX_POINTS = 5000
MAX_SERIES = 6
_SAMPLES = 240


def plot_tool(workspace: Workspace) -> Tool:
    def plot(
        style: Style, y: str | list[str], x: str = "", start: str = "", stop: str = ""
    ) -> ToolResult:
        """Show the user a chart. y names a result or column (r3.total), or a list of them, and x \
its labels (r3.month); or y is a formula in x, from start to stop."""
        ys = [y] if isinstance(y, str) else y
        if not ys:
            raise LlmcalcError("y is empty, so there is nothing to draw.")
        if start or stop:
            drawn = _plot_formulas(workspace.calculator, style, ys, x or "x", start, stop)
        else:
            drawn = plot_results(workspace.calculator, style, ys, x)
        given = {"style": style, "y": y, "x": x, "start": start, "stop": stop}
        text = json.dumps({key: one for key, one in given.items() if one}, ensure_ascii=False)
        reads = _reads(text, drawn.values[0].inputs, workspace.calculator)
        return replace(drawn, named=(NamedResult("", "plot", text, reads=reads),))

    return Tool.from_function(plot, workspace)


def plot_results(calculator: Calculator, style: Style, ys: list[str], x: str = "") -> ToolResult:
    series, labels = read_series(calculator, ys, x, labelled=style != "histogram")
    _require_few([one.name for one in series], 1 if style == "histogram" else MAX_SERIES)
    inputs = tuple(dict.fromkeys(name for one in (*series, labels) if one for name in one.inputs))
    if style == "histogram":
        chart = _histogram(series[0])
        bins = "; ".join(map(": ".join, zip(chart.labels, chart.texts, strict=True)))
        return _drawn(chart, f"Counts: {bins}", inputs=inputs)
    draw = {"bar": _bars, "line": _line, "scatter": _scatter}[style]
    return _drawn(draw(series, labels), inputs=inputs)


def _reads(arguments: str, inputs: Sequence[str], calculator: Calculator) -> dict[str, str]:
    """The words that stand for its inputs. Another may be a column, or a formula's own variable."""
    reads = {}
    for word in names_in("plot", arguments):
        with suppress(CalcError):
            reads[word] = calculator.result(word).name
    return {word: name for word, name in reads.items() if name in inputs}


def _drawn(
    chart: Chart, details: str = "", inputs: tuple[str, ...] = (), literals: tuple[str, ...] = ()
) -> ToolResult:
    """Only `details` is a source for figures: a title holds column names, which models choose."""
    text = f"Drew for the user: {chart.title}. {details}".strip()
    value = ResultValue("plot", details, expression=chart.title, literals=literals, inputs=inputs)
    return ToolResult(text, values=(value,), chart=chart)


def _bars(series: list[Series], labels: Series | None) -> Chart:
    _require_at_most(MAX_BARS, series[0], "bars")
    places = range(1, len(series[0].cells) + 1)
    names = labels.texts() if labels else tuple(map(str, places))
    return _chart("bar", series, labels, names, list(map(float, places)))


def _line(series: list[Series], labels: Series | None) -> Chart:
    """Numbers and dates are spaced by their size. Other labels stay in order, evenly spaced."""
    _require_at_most(MAX_POINTS, series[0], "points")
    names = labels.texts() if labels else ()
    x = [float(place) for place in range(1, len(series[0].cells) + 1)]
    if labels and labels.is_numeric and None not in labels.cells:
        x, names = [place or 0.0 for place in labels.floats()], ()
    elif labels and all(isinstance(cell, date) for cell in labels.cells):
        x = [float(cell.toordinal()) for cell in labels.cells if isinstance(cell, date)]
    if labels and len(set(names or x)) < len(x):
        raise LlmcalcError(f"{labels.name} repeats a value, but a line has one y for each x.")
    return _chart("line", series, labels, names, x)


def _scatter(series: list[Series], across: Series | None) -> Chart:
    """A point for each row that has an x. Unlike a line's, an x may come many times."""
    _require_at_most(MAX_POINTS, series[0], "points")
    if not (across and across.is_numeric):
        raise LlmcalcError("A scatter chart needs a column of numbers as x, and another as y.")
    rows = [place for place, cell in enumerate(across.cells) if cell is not None]
    empty = len(across.cells) - len(rows)
    across, *series = (replace(s, cells=[s.cells[row] for row in rows]) for s in (across, *series))
    if unpaired := next((one for one in series if not one.is_numeric), None):
        raise LlmcalcError(f"No row has both {across.name} and {unpaired.name}.")
    chart = _chart("scatter", series, across, (), [x or 0.0 for x in across.floats()])
    without = f", without {empty} empty" if empty else ""
    return replace(chart, title=chart.title + without, x_name=chart.x_name + without)


def _chart(
    style: Style, series: list[Series], labels: Series | None, names: Sequence[str], x: list[float]
) -> Chart:
    order = sorted(range(len(x)), key=x.__getitem__)

    def ordered(items: Sequence[_Item]) -> tuple[_Item, ...]:
        return tuple(items[place] for place in order if items)

    first, *others = (
        ChartSeries(s.legend, ordered(s.floats()), ordered(s.texts())) for s in series
    )
    title = ", ".join(one.title for one in series) + (f" by {labels.title}" if labels else "")
    chart = Chart(style, title, ordered(names), ordered(x), first.y, first.texts, first.name)
    return replace(chart, x_name=labels.legend if labels else "", others=tuple(others))


def _histogram(values: Series) -> Chart:
    numbers = values.decimals()
    whole = all(number == number.to_integral_value() for number in numbers)
    count = min(max(round(math.sqrt(len(numbers))) + 2, 6), 20)
    edges = round_marks(min(numbers), max(numbers), count, whole=whole)
    if max(numbers) == edges[-1]:
        edges.append(edges[-1] + (edges[1] - edges[0]))
    found = Counter(bisect_right(edges, number) - 1 for number in numbers)
    counts = [found[index] for index in range(len(edges) - 1)]
    one_each = whole and edges[1] - edges[0] == 1
    labels = (low if one_each else f"{low} to <{high}" for low, high in pairwise(spelled(edges)))
    empty = len(values.cells) - len(numbers)
    without = f", without {empty} empty" if empty else ""
    x, y = tuple(map(float, edges[:-1])), tuple(map(float, counts))
    title, texts = f"count by {values.title}{without}", tuple(map(str, counts))
    return Chart("histogram", title, tuple(labels), x, y, texts, "count", values.legend + without)


def _require_few(names: list[str], limit: int) -> None:
    if len(names) > limit:
        raise LlmcalcError(f"This chart takes at most {limit} series, of: {', '.join(names)}.")


def _require_at_most(limit: int, values: Series, marks: str) -> None:
    if len(values.cells) > limit:
        raise LlmcalcError(
            f"{values.name} has {len(values.cells)} values, and a chart at most {limit} {marks}. "
            "Group or filter them first."
        )


def _plot_formulas(
    calculator: Calculator, style: Style, formulas: list[str], variable: str, start: str, stop: str
) -> ToolResult:
    _require_few(formulas, MAX_SERIES)
    if style != "line":
        raise LlmcalcError("A formula over a range is drawn with the style 'line'.")
    if not (start and stop and variable.isidentifier()):
        raise LlmcalcError("A formula needs start and stop, and x is the name of its variable.")
    ends = [calculator.copy().evaluate(end) for end in (start, stop)]
    try:
        low, high = (Fraction(end.value) for end in ends if not end.unit)
    except (TypeError, ValueError):
        raise LlmcalcError("start and stop must be plain numbers, with no unit.") from None
    if low >= high:
        raise LlmcalcError("start must be less than stop.")

    points = [low + (high - low) * Fraction(i, _SAMPLES) for i in range(_SAMPLES + 1)]
    series, inputs = [], [name for end in ends for name in end.inputs]
    literals = [literal for end in ends for literal in end.literals]
    for formula in formulas:
        heights = calculator.sample(formula, variable, points)
        defined = [x for x, height in zip(points, heights, strict=True) if height is not None]
        if not defined:
            raise LlmcalcError(f"{formula} has no value from {start} to {stop}.")
        # One ordinary evaluation tells what the formula is built on.
        scratch = calculator.copy()
        point = scratch.bind(defined[0])
        scratch.assign(variable, point)
        used = scratch.evaluate(formula)
        inputs += [name for name in used.inputs if name != point]
        literals += used.literals
        name = f"{formula} ({used.unit})" if used.unit else formula
        series.append(ChartSeries(name, _cut_at_poles(heights)))
    first, *others = series
    title = f"{', '.join(one.name for one in series)} for {variable} from {start} to {stop}"
    x = tuple(map(float, points))
    chart = Chart("line", title, (), x, first.y, (), first.name, variable, tuple(others))
    return _drawn(chart, inputs=tuple(inputs), literals=tuple(literals))


def _cut_at_poles(heights: list[float | None]) -> tuple[float | None, ...]:
    """Leave a gap where the line leaps across zero against its course, as tan(x) does."""
    cut = list(heights)
    for index in range(1, len(heights) - 2):
        before, left, right, after = heights[index - 1 : index + 3]
        if before is None or left is None or right is None or after is None:
            continue
        if left * right < 0 and 0 < before / left < 0.5 and 0 < after / right < 1:
            cut[index] = None
        elif left * right < 0 and 0 < before / left < 1 and 0 < after / right < 0.5:
            cut[index + 1] = None
    return tuple(cut)

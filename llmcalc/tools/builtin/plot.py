"""The `plot` tool. It takes names and formulas, so a chart holds no number that was retyped."""

import math
from bisect import bisect_right
from collections import Counter
from datetime import date
from fractions import Fraction
from itertools import pairwise
from typing import Literal

from llmcalc.calc import Calculator
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.transcript import Chart, ResultValue, ToolResult
from llmcalc.tools.builtin.scale import round_marks, spelled
from llmcalc.tools.builtin.series import Series, read_series
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

Style = Literal["bar", "line", "histogram"]

MAX_BARS = 60
MAX_POINTS = 5000
_SAMPLES = 240


def plot_tool(workspace: Workspace) -> Tool:
    def plot(style: Style, y: str, x: str = "", start: str = "", stop: str = "") -> ToolResult:
        """Show the user a chart. y names a result or column (r3.total) and x its labels \
(r3.month); or y is a formula in x, from start to stop."""
        calculator = workspace.calculator
        if start or stop:
            return _plot_formula(calculator, style, y, x or "x", start, stop)
        values, labels = read_series(calculator, y, x, labelled=style != "histogram")
        if style == "histogram":
            chart = _histogram(values)
            bins = "; ".join(map(": ".join, zip(chart.labels, chart.texts, strict=True)))
            return _drawn(chart, f"Counts: {bins}", inputs=values.inputs)
        chart = _bars(values, labels) if style == "bar" else _line(values, labels)
        return _drawn(chart, inputs=values.inputs + (labels.inputs if labels else ()))

    return Tool.from_function(plot, workspace)


def _drawn(
    chart: Chart, details: str = "", inputs: tuple[str, ...] = (), literals: tuple[str, ...] = ()
) -> ToolResult:
    """Only `details` is a source for figures: a title holds column names, which models choose."""
    text = f"Drew for the user: {chart.title}. {details}".strip()
    value = ResultValue("plot", details, expression=chart.title, literals=literals, inputs=inputs)
    return ToolResult(text, values=(value,), chart=chart)


def _bars(values: Series, labels: Series | None) -> Chart:
    _require_at_most(MAX_BARS, values, "bars")
    places = range(1, len(values.cells) + 1)
    names = labels.texts() if labels else tuple(map(str, places))
    x = tuple(map(float, places))
    return Chart("bar", _title(values, labels), names, x, values.floats(), values.texts())


def _line(values: Series, labels: Series | None) -> Chart:
    """Numbers and dates are spaced by their size. Other labels stay in order, evenly spaced."""
    _require_at_most(MAX_POINTS, values, "points")
    y, texts = values.floats(), values.texts()
    names = labels.texts() if labels else ()
    x = [float(place) for place in range(1, len(y) + 1)]
    if labels and labels.is_numeric and None not in labels.cells:
        x, names = [place or 0.0 for place in labels.floats()], ()
    elif labels and all(isinstance(cell, date) for cell in labels.cells):
        x = [float(cell.toordinal()) for cell in labels.cells if isinstance(cell, date)]
    if labels and len(set(names or x)) < len(y):
        raise LlmcalcError(f"{labels.name} repeats a value, but a line has one y for each x.")
    order = sorted(range(len(y)), key=x.__getitem__)
    return Chart(
        "line",
        _title(values, labels),
        tuple(names[i] for i in order if names),
        tuple(x[i] for i in order),
        tuple(y[i] for i in order),
        tuple(texts[i] for i in order),
    )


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
    title = f"count by {values.title}" + (f", without {empty} empty" if empty else "")
    x, y = tuple(map(float, edges[:-1])), tuple(map(float, counts))
    return Chart("histogram", title, tuple(labels), x, y, tuple(map(str, counts)))


def _title(values: Series, labels: Series | None) -> str:
    return f"{values.title} by {labels.title}" if labels else values.title


def _require_at_most(limit: int, values: Series, marks: str) -> None:
    if len(values.cells) > limit:
        raise LlmcalcError(
            f"{values.name} has {len(values.cells)} values, and a chart at most {limit} {marks}. "
            "Group or filter them first."
        )


def _plot_formula(
    calculator: Calculator, style: Style, formula: str, variable: str, start: str, stop: str
) -> ToolResult:
    if style != "line":
        raise LlmcalcError("A formula over a range is drawn with the style 'line'.")
    if not (start and stop and variable.isidentifier()):
        raise LlmcalcError("A formula needs start and stop, and x is the name of its variable.")
    scratch = calculator.copy()
    ends = [scratch.copy().evaluate(end) for end in (start, stop)]
    try:
        low, high = (Fraction(end.value) for end in ends if not end.unit)
    except (TypeError, ValueError):
        raise LlmcalcError("start and stop must be plain numbers, with no unit.") from None
    if low >= high:
        raise LlmcalcError("start must be less than stop.")

    points = [low + (high - low) * Fraction(i, _SAMPLES) for i in range(_SAMPLES + 1)]
    heights = calculator.sample(formula, variable, points)
    defined = [point for point, height in zip(points, heights, strict=True) if height is not None]
    if not defined:
        raise LlmcalcError(f"{formula} has no value from {start} to {stop}.")
    # One ordinary evaluation tells what the formula is built on.
    point = scratch.bind(defined[0])
    scratch.assign(variable, point)
    used = [scratch.evaluate(formula), *ends]
    unit = f" ({used[0].unit})" if used[0].unit else ""
    title = f"{formula}{unit} for {variable} from {start} to {stop}"
    return _drawn(
        Chart("line", title, (), tuple(map(float, points)), _cut_at_poles(heights)),
        inputs=tuple(name for result in used for name in result.inputs if name != point),
        literals=tuple(literal for result in used for literal in result.literals),
    )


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

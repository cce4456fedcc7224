"""The working, boxed for a terminal."""

from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from llmcalc.plain import printable
from llmcalc.transcript import ToolCall, ToolResult
from llmcalc.ui.tables import table_lines
from llmcalc.ui.working import Line, call_lines, table_caption
from llmcalc.ui.wrap import indent, wrap

READING_WIDTH = 100  # longer lines are hard to follow; only tables go wider
_USUAL_WIDTH = 76
_FRAME = 4  # two borders and their padding


def call_panel(call: ToolCall, result: ToolResult | None, width: int) -> Panel:
    """A call's panel; `result` is None while it runs."""
    body = _laid_out(call_lines(call, result), width)
    if result and result.table:
        table = result.table
        body += [Text(), *table_lines(table.columns, table.rows, width - _FRAME)]
        body += wrap(Text(table_caption(table), "dim"), width - _FRAME)
    if result and result.chart:
        from llmcalc.ui.charts import render_chart

        width = min(width, READING_WIDTH)
        return _panel(call.name, [*body, Text(), render_chart(result.chart, width - _FRAME)], width)
    border = "cyan" if result is None else "red" if result.is_error else "dim"
    return _panel(call.name, body, _fitted(body, width), border)


def lines_panel(title: str, lines: list[Line], width: int) -> Panel:
    body = _laid_out(lines, width)
    return _panel(title, body, _fitted(body, width))


def _panel(title: str, body: Sequence[RenderableType], width: int, border: str = "dim") -> Panel:
    heading = Text(printable(title), "cyan not dim")
    return Panel(Group(*body), title=heading, title_align="left", width=width, border_style=border)


def _fitted(body: list[Text], width: int) -> int:
    return min(width, max([_USUAL_WIDTH, *(line.cell_len + _FRAME for line in body)]))


def _laid_out(lines: list[Line], width: int) -> list[Text]:
    name_width = max((len(line.name) + 2 for line in lines if line.name), default=0)
    room = min(width, READING_WIDTH) - _FRAME - name_width
    body = []
    for line in lines:
        body += indent(Text(line.name.ljust(name_width), "dim"), _wrapped(line, room))
    return body


def _wrapped(line: Line, width: int) -> list[Text]:
    source, _, caret = line.text.rpartition("\n")
    points_past_edge = set(caret.strip()) == {"^"} and len(source) > width
    text = Text(printable(source if points_past_edge else line.text))
    if line.is_error:
        text.stylize("red")
    if line.result:
        # A result that doesn't fit starts a line of its own.
        fits = text.cell_len + 1 + len(line.result) <= width
        text.append((" " if fits else "\n") if text else "")
        text.append(printable(line.result), "bold")
    if line.remark:
        text.append("  " if text else "").append(printable(line.remark), "dim")
    return wrap(text, width)

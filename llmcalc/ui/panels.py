"""The working, boxed for a terminal."""

from collections.abc import Sequence
from dataclasses import replace

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from llmcalc.core.amounts import readable_table
from llmcalc.core.text import printable
from llmcalc.core.transcript import ToolCall, ToolResult
from llmcalc.ui.tables import table_lines
from llmcalc.ui.working import Line, call_lines, glimpse, table_caption
from llmcalc.ui.wrap import hang, indent, longest_phrase, wrap

READING_WIDTH = 100  # longer lines are hard to follow; only tables and long figures go wider
_USUAL_WIDTH = 76
_FRAME = 4  # two borders and their padding


def call_panel(call: ToolCall, result: ToolResult | None, width: int) -> Panel:
    """A call's panel; `result` is None while it runs."""
    if result and result.chart:
        from llmcalc.ui.charts import render_chart

        width = min(width, READING_WIDTH)
        return _panel(call.name, [render_chart(result.chart, width - _FRAME)], width)
    body = _laid_out(call_lines(call, result), width)
    if result and result.table:
        table = readable_table(glimpse(result.table), result.values)
        body += [Text(), *table_lines(table.columns, table.rows, width - _FRAME)]
        body += wrap(Text(table_caption(table), "dim"), width - _FRAME)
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
    lines = [replace(line, result=line.readable or line.result) for line in lines]
    name_width = max((len(line.name) + 2 for line in lines if line.name), default=0)
    margins = _FRAME + name_width
    longest = max((longest_phrase(str(line)) for line in lines), default=0) + len("= ")
    room = min(width - margins, max(READING_WIDTH - margins, longest))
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
    result = Text(printable(line.result), "bold")
    remark = Text(printable(line.remark), "dim")
    if text.cell_len + 1 + result.cell_len <= width or not result:
        lines = wrap(Text(" ").join(filter(None, (text, result))), width)
    else:
        sign, figure = result.divide([2 if line.result[0] in "=≈" else 0])
        lines = [*(wrap(text, width) if text else []), *hang(sign, figure, width)]
    if remark and lines[-1].cell_len + 2 + remark.cell_len <= width:
        lines[-1] = Text("  ").join(filter(None, (lines[-1], remark)))
    elif remark:
        lines += wrap(remark, width)
    return lines

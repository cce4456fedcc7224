"""The words that describe a turn's working, for a terminal or a pipe."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import chain

from llmcalc.core.amounts import readable
from llmcalc.core.answer import Answer
from llmcalc.core.results import NamedResult, ResultValue, Table
from llmcalc.core.text import counted, printable
from llmcalc.core.tool_roles import CALCULATE, role_of
from llmcalc.core.transcript import ToolCall, ToolResult, Usage

_LINES_SHOWN = 12  # of a long text result, such as a fetched page


@dataclass(frozen=True)
class Line:
    """A line of working: `r1`, `16*19`, `= 304` and a remark, each of which may be empty."""

    name: str = ""
    text: str = ""
    result: str = ""
    remark: str = ""
    is_error: bool = False
    readable: str = ""  # `result` as a panel shows it, where that differs from a log

    def __str__(self) -> str:
        body = f"{self.text} {self.result}" if self.text and self.result else self.text
        return printable("  ".join(filter(None, (self.name, body or self.result, self.remark))))


def call_lines(call: ToolCall, result: ToolResult | None) -> list[Line]:
    """What was asked of a tool and, once it has ended, what came of it. Tables are left out."""
    if result is None:
        return _request(call)
    if result.runs_steps:
        return [_computed_line(step) for step in result.by_name()]
    if role_of(call) is CALCULATE and (lines := list(_calculations(result))):
        return lines
    if result.is_error:
        return [*_request(call), Line(text=f"error: {result.error}", is_error=True)]
    if result.table and result.table.reading:
        words = [Line(text=line) for line in result.table.reading.split("\n")]
        return [*words, *(Line(remark=line.text) for line in _request(call))]
    if result.table or result.chart:
        return _request(call)
    return [*_request(call), *_excerpt(result.text)]


def glimpse(table: Table) -> Table:
    """A result that is cut anyway needs only a few rows to show its shape."""
    return (
        replace(table, rows=table.rows[:_LINES_SHOWN])
        if len(table.rows) < table.row_count
        else table
    )


def table_caption(table: Table) -> str:
    shown = f"first {len(table.rows):,} of " if len(table.rows) < table.row_count else ""
    return f"{table.name} · {shown}{counted(table.row_count, 'row')}"


def marked(answer: Answer) -> str:
    """An answer's text with its warnings, which must survive a pipe or a clipboard."""
    from llmcalc.tracing import mark

    text = mark(answer.text, answer.figures)
    return f"{text} [incomplete]" if answer.status == "incomplete" else text


def computed(answer: Answer) -> list[Line]:
    """What the tools worked out in a turn, to set beside an answer that can't be relied on."""
    lines = []
    for step in answer.steps:
        for result in step.results:
            if table := result.table:
                lines.append(Line(table.name, result=_table_in_brief(table)))
            else:
                lines += [_value_line(v) for v in result.values if v.is_result]
    return lines


def usage_text(usage: Usage) -> str:
    return (
        f"{counted(usage.input_tokens + usage.output_tokens, 'token')} · {dollars(usage.cost_usd)}"
    )


def dollars(cost: Decimal | None) -> str:
    if cost is None:
        return "cost unknown"
    if 0 < cost < Decimal("0.0001"):
        return "under $0.0001"
    return f"${cost:,.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def _request(call: ToolCall) -> list[Line]:
    try:
        arguments = json.loads(call.arguments or "{}", parse_float=str, parse_int=str)
        if role_of(call).code:
            (given,) = arguments.values()
            lines = given if isinstance(given, list) else [given]
            return [Line(text=str(line)) for line in lines]
        return [Line(text=f"{name}: {_spelled(value)}") for name, value in arguments.items()]
    except (ValueError, AttributeError, RecursionError):
        return [Line(text=call.arguments)]


def _spelled(value: object) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_spelled, value))}]"
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _calculations(result: ToolResult) -> Iterator[Line]:
    """The results and failures of a batch, in the order of its lines."""
    lines = [[_value_line(value)] for value in result.values if value.is_result]
    for failure in result.failures:
        if failure.pointer:
            error = Line(text=f"error: {failure.message}", is_error=True)
            lines.insert(failure.line, [Line(text=failure.pointer), error])
    return chain.from_iterable(lines)


def _value_line(value: ResultValue) -> Line:
    sign = "" if value.text.startswith("≈") else "= "
    assumed = f"assumes {', '.join(value.disputable)}" if value.disputable else ""
    remark = "; ".join(filter(None, (value.note, assumed)))
    text = value.expression
    shown = readable(value)
    if value.variable and text.replace(" ", "") in (
        f"{value.variable}={v}" for v in (value.text, shown)
    ):
        text = value.variable
    line = Line(value.name, text, sign + value.text, remark and f"({remark})")
    return line if shown == value.text else replace(line, readable=sign + shown)


def _computed_line(step: NamedResult) -> Line:
    text = step.line if step.action == "calculate" else step.text
    if step.variable and text == f"{step.variable} = {step.stated}":
        text = step.variable
    sign = "" if step.stated.startswith("≈") else "= "
    return Line(step.name, text, sign + step.stated, f"(was {step.old})" if step.replaces else "")


def _excerpt(text: str) -> Iterator[Line]:
    lines = [line for line in text.split("\n") if line.strip()]
    for line in lines[:_LINES_SHOWN]:
        words = line.split(" ")
        yield Line(text=line if len(words) <= 60 else " ".join([*words[:60], "[…]"]))
    if len(lines) > _LINES_SHOWN:
        yield Line(remark=f"{counted(len(lines) - _LINES_SHOWN, 'more line')}; /debug shows them")


def _table_in_brief(table: Table) -> str:
    rows = [
        ", ".join(
            f"{column}: {'NULL' if cell is None else cell}"
            for column, cell in zip(table.columns, row, strict=True)
        )
        for row in table.rows[:_LINES_SHOWN]
    ]
    if len(rows) < table.row_count:
        rows.append(f"and {counted(table.row_count - len(rows), 'more row')}")
    return "\n".join(rows) or "no rows"

"""A conversation with its working, as Markdown."""

import json
import re
from collections.abc import Iterator, Sequence

from llmcalc.checks.closing import closing_line
from llmcalc.core.answer import Answer
from llmcalc.core.records import Answered, Record, not_undone
from llmcalc.core.text import printable
from llmcalc.core.tool_roles import role_of
from llmcalc.core.transcript import Note, Step, ToolCall, ToolResult, User
from llmcalc.tracing import mark

_MARKUP = re.compile(
    # A star that touches a digit or stands between two operands is arithmetic, not emphasis.
    r"(?<=[\w)%])\*+(?=[\w($])|(?<=\s)\*+(?=\s)|[$~]"
    # HTML, entities, images, links and their definitions, and whatever could undo an escape.
    r"|[<\\`]|&(?=#?\w+;)|(?<=!)\[|(?<=\])[(:]"
)
# A viewer may pair backticks otherwise than this does, so only a harmless span is kept as code.
_CODE_SPAN = re.compile(r"(`(?:(?!<[^\s=>\d]|<\S*@|!\[|\][(:])[^`\n\\])+`)")
_CODE_BLOCK = re.compile(r"^ *```[^`\n]*\n(.*?)\n *``` *$", re.DOTALL | re.MULTILINE)


def as_markdown(records: Sequence[Record], session: str | None) -> str:
    title = f"# llmcalc chat {session or ''}".strip()
    return printable("\n\n".join([title, *_blocks(not_undone(records))])) + "\n"


def _blocks(records: Sequence[Record]) -> Iterator[str]:
    for entry in records:
        if isinstance(entry, User):
            yield "## Question"
            yield "\n".join(f"> {_prose(line)}" for line in entry.text.splitlines())
        elif isinstance(entry, Note) and entry.topic == "tables":
            yield "## Tables loaded"
            yield _fenced(entry.text)
        elif isinstance(entry, Step):
            for call, result in entry.exchanges:
                yield f"**{_prose(call.name)}**"
                if result.table and result.table.reading:
                    yield "  \n".join(map(_prose, result.table.reading.split("\n")))
                yield _fenced(f"{_arguments(call)}\n\n{_outcome(result)}")
            for url, title in {c.url: c.title for c in entry.reply.citations}.items():
                yield f"Cited: {_prose(title)} {_prose(url)}"
        elif isinstance(entry, Answered):
            yield from _answer(entry.answer)


def _answer(answer: Answer) -> Iterator[str]:
    yield "### Answer"
    if answer.text:
        yield from _with_code_blocks(mark(answer.text, answer.figures))
    if answer.error:
        yield f"**{answer.status.capitalize()}:** {_prose(answer.error)}"
    if parts := closing_line(answer):
        yield _prose(" · ".join(parts))


def _arguments(call: ToolCall) -> str:
    try:
        return "\n".join(_listed(json.loads(call.arguments)[role_of(call).code]))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return call.arguments


def _outcome(result: ToolResult) -> str:
    """A bar chart's figures are not in its text, since the model is not sent them again."""
    chart = result.chart
    if not chart or chart.style != "bar":
        return result.text
    bars = zip(chart.labels, *(series.texts for series in chart.series), strict=True)
    return "\n".join([result.text, *(f"{label}: {' | '.join(texts)}" for label, *texts in bars)])


def _listed(expressions: str | list[str]) -> list[str]:
    return [expressions] if isinstance(expressions, str) else expressions


def _with_code_blocks(text: str) -> Iterator[str]:
    for place, part in enumerate(_CODE_BLOCK.split(printable(text))):
        if part.strip():
            yield _fenced(part) if place % 2 else _prose(part.strip("\n"))


def _prose(text: str) -> str:
    """Escape what a viewer would load or run, and what it would eat: it shows 2*3*4 as 234."""
    parts = _CODE_SPAN.split(printable(text))
    parts[::2] = [_MARKUP.sub(lambda m: "\\" + "\\".join(m[0]), part) for part in parts[::2]]
    return "".join(parts)


def _fenced(text: str) -> str:
    text = printable(text)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"

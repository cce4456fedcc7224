"""Lays out an answer's headings, lists, bold, code and tables for the terminal."""

import re
from collections.abc import Iterator
from itertools import takewhile

from rich.text import Text

from llmcalc.core.markdown import (
    ENDS_IN_OPERAND,
    FENCE,
    HEADING,
    STARTS_WITH_OPERAND,
    Span,
    spans,
    table_at,
)
from llmcalc.ui.grid import grid
from llmcalc.ui.wrap import hang, wrap

_ITEM = re.compile(r"(?P<indent> {0,12})(?P<marker>[-*+•]|\d{1,3}[.)]) +(?P<text>\S.*)")
_ASIDE = re.compile(r"\*(?P<text>[^\W\d][^*]+)\*")  # a whole line in italics


def prose_lines(markdown: str, width: int) -> list[Text]:
    """Lay out an answer for a terminal `width` cells wide."""
    lines = [line.rstrip() for line in markdown.expandtabs(4).strip("\n").split("\n")]
    shown: list[Text] = []
    at = 0
    while at < len(lines):
        line, rest = lines[at], lines[at:]
        if FENCE.fullmatch(line):
            code = list(takewhile(lambda text: text.strip() != "```", rest[1:]))
            shown += wrap(Text("\n".join(code), "cyan"), width, fold=False)
            at += len(code) + 2
        elif table := table_at(rest):
            header, *rows = ([_inline(cell) for cell in row] for row in table)
            shown += grid(header, rows, width)
            at += len(table) + 1
        elif items := _items(rest):
            shown += _list(items, lines[at - 1] if at else "", width)
            at += len(items)
        else:
            shown += wrap(_paragraph(line), width, fold=False)
            at += 1
    return shown


def _paragraph(line: str) -> Text:
    if heading := HEADING.fullmatch(line):
        return Text.assemble(_inline(heading["text"]), style="bold")
    if aside := _ASIDE.fullmatch(line):
        return Text.assemble(_inline(aside["text"]), style="italic")
    return _inline(line)


def _inline(line: str) -> Text:
    return Text.assemble(*((span.text, _style(span)) for span in spans(line)))


def _style(span: Span) -> str:
    if span.is_code:
        return "bold cyan" if span.is_bold else "cyan"
    return "bold" if span.is_bold else ""


def _items(lines: list[str]) -> list[re.Match[str]]:
    return [item for item in takewhile(bool, map(_ITEM.fullmatch, lines)) if item]


def _list(items: list[re.Match[str]], line_before: str, width: int) -> Iterator[Text]:
    """Numbers stay as written. So does a dash or star that might be a sign or an operator."""
    dashes = [item for item in items if item["marker"] in "-*"]
    are_bullets = not ENDS_IN_OPERAND.search(line_before) and not any(
        STARTS_WITH_OPERAND.match(item["text"]) for item in dashes
    )
    for item in items:
        marker = "•" if are_bullets and item["marker"] in "-*" else item["marker"]
        yield from hang(Text(f"{item['indent']}{marker} "), _inline(item["text"]), width)

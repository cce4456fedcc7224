"""The little Markdown that an answer needs: headings, lists, bold, code and tables.

A full parser shows `2*3*4` as 234, renumbers lists and loses a lone `360.`. Here a mark is taken
as markup only where it cannot be arithmetic, and everything else is shown as it was written.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from rich.text import Text

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.ui.grid import grid
from llmcalc.ui.wrap import hang, wrap

_FENCE = re.compile(r" *```[A-Za-z]*")
_HEADING = re.compile(r"#{1,6} +(?!of )(?P<text>\S.*)")  # "# of items" is no heading
_ITEM = re.compile(r"(?P<indent> {0,12})(?P<marker>[-*+•]|\d{1,3}[.)]) +(?P<text>\S.*)")
_TABLE_RULE = re.compile(r" *\|? *:?-+:? *(\| *:?-+:? *)+\|?")
_ASIDE = re.compile(r"\*(?P<text>[^\W\d][^*]+)\*")  # a whole line in italics
_SPAN = re.compile(
    rf"""
    (?<![^\s(\["“'=≈~{CURRENCY_SIGNS}]) (?P<mark>\*\*\*|\*\*|`)
    (?P<text>[^\s*`].*?|(?<=\*)`.+?`) (?<![\s*]) (?P=mark)
    (?![\w(*`]|[^\w\s]\d)  # "**1**.5" must not become 1.5
    """,
    re.VERBOSE,
)
_ENDS_IN_OPERAND = re.compile(r"([\d)%]|\b[^\W\d]) *$")
_STARTS_WITH_OPERAND = re.compile(rf"[ *`]*([-−+({CURRENCY_SIGNS}.]*\d|\(?[^\W\d]\b)")


def prose_lines(markdown: str, width: int) -> list[Text]:
    """Lay out an answer for a terminal `width` cells wide."""
    lines = [line.rstrip() for line in markdown.expandtabs(4).strip("\n").split("\n")]
    shown: list[Text] = []
    at = 0
    while at < len(lines):
        line, rest = lines[at], lines[at:]
        if _FENCE.fullmatch(line):
            code = list(takewhile(lambda text: text.strip() != "```", rest[1:]))
            shown += wrap(Text("\n".join(code), "cyan"), width, fold=False)
            at += len(code) + 2
        elif table := _table(rest):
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
    if heading := _HEADING.fullmatch(line):
        return Text.assemble(_inline(heading["text"]), style="bold")
    if aside := _ASIDE.fullmatch(line):
        return Text.assemble(_inline(aside["text"]), style="italic")
    return _inline(line)


def _inline(line: str) -> Text:
    text, position = Text(), 0
    for span in _SPAN.finditer(line):
        before, after = line[: span.start()], line[span.end() :]
        if span["mark"] != "`" and _may_be_arithmetic(before, span["text"], after):
            return Text(line)
        text.append(line[position : span.start()])
        if span["mark"] == "`":
            text.append(span["text"], "cyan")
        else:
            text.append(Text.assemble(_inline(span["text"]), style="bold"))
        position = span.end()
    return text.append(line[position:])


def _may_be_arithmetic(before: str, inside: str, after: str) -> bool:
    """Whether the marks might be powers, as in `2 **3 + 4** 2`."""
    if before.rstrip()[-1:].isdigit() and _STARTS_WITH_OPERAND.match(inside):
        return True
    closes_between_operands = _ENDS_IN_OPERAND.search(inside) and _STARTS_WITH_OPERAND.match(after)
    has_other_reading = "**" in after or _ENDS_IN_OPERAND.search(before[-20:])
    return bool(closes_between_operands and has_other_reading)


def _items(lines: list[str]) -> list[re.Match[str]]:
    return [item for item in takewhile(bool, map(_ITEM.fullmatch, lines)) if item]


def _list(items: list[re.Match[str]], line_before: str, width: int) -> Iterator[Text]:
    """Numbers stay as written. So does a dash or star that might be a sign or an operator."""
    dashes = [item for item in items if item["marker"] in "-*"]
    are_bullets = not _ENDS_IN_OPERAND.search(line_before) and not any(
        _STARTS_WITH_OPERAND.match(item["text"]) for item in dashes
    )
    for item in items:
        marker = "•" if are_bullets and item["marker"] in "-*" else item["marker"]
        yield from hang(Text(f"{item['indent']}{marker} "), _inline(item["text"]), width)


def _table(lines: list[str]) -> list[list[str]]:
    """The header and rows of a table at the start of `lines`, if every row has every cell."""
    if len(lines) < 2 or "|" not in lines[0] or not _TABLE_RULE.fullmatch(lines[1]):
        return []
    header, rule, *rows = (
        [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
        for line in takewhile(lambda line: "|" in line, lines)
    )
    return [header, *rows] if all(len(row) == len(rule) for row in (header, *rows)) else []

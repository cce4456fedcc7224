"""The little Markdown that an answer needs: headings, lists, bold, code and tables.

A full parser shows `2*3*4` as 234, renumbers lists and loses a lone `360.`. Here a mark is taken
as markup only where it cannot be arithmetic, and everything else is shown as it was written.
"""

import re
from dataclasses import dataclass, replace
from itertools import takewhile

from llmcalc.core.currencies import CURRENCY_SIGNS

FENCE = re.compile(r" *```[A-Za-z]*")
HEADING = re.compile(r"#{1,6} +(?!of )(?P<text>\S.*)")  # "# of items" is no heading
_TABLE_RULE = re.compile(r" *\|? *:?-+:? *(\| *:?-+:? *)+\|?")
_SPAN = re.compile(
    rf"""
    (?<![^\s(\["“'=≈~{CURRENCY_SIGNS}]) (?P<mark>\*\*\*|\*\*|`)
    (?P<text>[^\s*`].*?|(?<=\*)`.+?`) (?<![\s*]) (?P=mark)
    (?![\w(*`]|[^\w\s]\d)  # "**1**.5" must not become 1.5
    """,
    re.VERBOSE,
)
ENDS_IN_OPERAND = re.compile(r"([\d)%]|\b[^\W\d]) *$")
STARTS_WITH_OPERAND = re.compile(rf"[ *`]*([-−+({CURRENCY_SIGNS}.]*\d|\(?[^\W\d]\b)")


@dataclass(frozen=True)
class Span:
    text: str
    is_bold: bool = False
    is_code: bool = False


def spans(line: str) -> list[Span]:
    """A line's pieces, without their marks."""
    pieces, position = [], 0
    for span in _SPAN.finditer(line):
        before, after = line[: span.start()], line[span.end() :]
        if span["mark"] != "`" and _may_be_arithmetic(before, span["text"], after):
            return [Span(line)]
        pieces.append(Span(line[position : span.start()]))
        if span["mark"] == "`":
            pieces.append(Span(span["text"], is_code=True))
        else:
            pieces += [replace(inner, is_bold=True) for inner in spans(span["text"])]
        position = span.end()
    return [*pieces, Span(line[position:])]


def table_at(lines: list[str]) -> list[list[str]]:
    """The header and rows of a table at the start of `lines`, if every row has every cell."""
    if len(lines) < 2 or "|" not in lines[0] or not _TABLE_RULE.fullmatch(lines[1]):
        return []
    header, rule, *rows = (
        [cell.strip() for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]
        for line in takewhile(lambda line: "|" in line, lines)
    )
    return [header, *rows] if all(len(row) == len(rule) for row in (header, *rows)) else []


def _may_be_arithmetic(before: str, inside: str, after: str) -> bool:
    """Whether the marks might be powers, as in `2 **3 + 4** 2`."""
    if before.rstrip()[-1:].isdigit() and STARTS_WITH_OPERAND.match(inside):
        return True
    closes_between_operands = ENDS_IN_OPERAND.search(inside) and STARTS_WITH_OPERAND.match(after)
    has_other_reading = "**" in after or ENDS_IN_OPERAND.search(before[-20:])
    return bool(closes_between_operands and has_other_reading)

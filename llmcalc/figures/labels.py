"""Digits that state no quantity: list markers, "step 2", `Q3`, `r1`, addresses."""

import re
from collections import defaultdict
from collections.abc import Iterator

from llmcalc.core.currencies import COMMON_CODES
from llmcalc.figures.headings import row_numbers

Span = tuple[int, int]

URL = re.compile(r"\b(?:https?://|www\.)[^\s<>)\]|]+")
_CODES = "|".join(COMMON_CODES)
_LABEL = re.compile(
    rf"""
    (?=[\dA-Z\#\['’somrkcfiy])(?:
    \b(?=[a-zA-Z])(?:
        (?:(?i:steps?|option|method|scenario)|Part|Approach|Case|Question|Section|Figure|Rule)
            \ \#?\d\d?(?:(?:[-–]|\ and\ )\d)?(?![\d%]|[.,/]\d|\ ?[+*/×÷=]\ ?\d)
      | r\d+(?:\.\w+|\["[^"\n]*"\])?\[\d+\]                         # r2.total[3]
      | (?!(?:{_CODES})-)[A-Z]{{2,}}(?:-\d+)+\b(?![.,]\d)  # INV-2024-001
      | (?:km|cm|mm|m|ft|in|mi|yd|s)(?:\^|\*\*)-?[23]\b             # m/s^2
    )
  | \#(?:10|\d)\b(?![.,]\d) | \[\^\d+\] | (?<=[a-z.])\[\d\d?\] | \b24/7\b(?!\ ?[=≈])
  | \d\ufe0f?\u20e3 | (?<=[A-Z]\d\ )['’]\d\d\b                  # a keycap; Q1 '25
  | (?<![\w.,])(?:10|\d)(?:st|nd|rd|th)\b
  | (?<![\w.,])\d\d?[ -](?:decimals?\b|d\.?p\b|sig(?:nificant|\.)?\ (?:fig|dig))
    )
    """,
    re.VERBOSE,
)
# Group 1 is the series' name and group 2 the number. Only numbers that count up from 1 are labels.
_LIST_ITEM = re.compile(r"^[ \t>#*_]*()(\d{1,3})[.)][*_]*[ \t]+(?=\S)", re.MULTILINE)
_SERIES = (
    re.compile(r"(?<!\S)()\((\d\d?)\)(?= \w)"),
    re.compile(r"^[-• \t>#*_|]*([A-Z][a-z]+) (\d{1,3})[*_]* ?[:|(–—]", re.MULTILINE),
)


def labels_in(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _LABEL.finditer(text))
    yield from _counting(_LIST_ITEM, text, shortest=1)
    for pattern in _SERIES:
        yield from _counting(pattern, text, shortest=2)
    yield from row_numbers(text)


def _counting(pattern: re.Pattern[str], text: str, shortest: int) -> Iterator[Span]:
    """The numbers in each series that counts 1, 2, 3. A lone "360." is not a list marker."""
    series: defaultdict[str, list[Span]] = defaultdict(list)
    highest: defaultdict[str, int] = defaultdict(int)
    for match in pattern.finditer(text):
        name, number = match[1], int(match[2])
        if 1 <= number <= highest[name] + 1:
            highest[name] = max(highest[name], number)
            series[name].append(match.span(2))
    for name, spans in series.items():
        if highest[name] >= shortest:
            yield from spans

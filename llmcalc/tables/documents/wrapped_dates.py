"""Puts together a date that a narrow column has broken over two lines."""

import re

from llmcalc.tables.documents.lines import Span, TextLine
from llmcalc.tables.statements.days import day_at

_END = re.compile(r"\d\d|(?:\w{2,3}[-/ ])?(?:19|20)\d\d|[^\W\d]{3}([-/]\d\d)?")


def with_whole_dates(lines: list[TextLine]) -> list[TextLine]:
    for place, line in enumerate(lines):
        for end in [phrase for phrase in line.phrases if _END.fullmatch(phrase.text)]:
            near = lines[max(place - 3, 0) : place]
            above = [other for other in near if line.middle - other.middle < 1.4 * line.height]
            _join(above, line, end)
    return [line for line in lines if line.phrases]


def _join(above: list[TextLine], line: TextLine, end: Span) -> None:
    for place, top in enumerate(above):
        for start in top.phrases:
            if start.overlap(end) > 0 and (whole := _whole(start.text, end.text)):
                top.phrases.remove(start)
                line.phrases.remove(end)
                # The row's other cells may be centred between the two parts.
                home = above[-1] if place + 1 < len(above) else top
                home.phrases.append(Span(start.left, start.right, whole))
                home.phrases.sort(key=lambda phrase: phrase.left)
                return


def _whole(start: str, end: str) -> str:
    is_cut = start.endswith(("-", "/"))
    is_month = end.isalpha()
    if not (is_cut or is_month) and (len(end) < 4 or not re.search(r"[^\W\d]", start)):
        return ""
    text = start + ("" if is_cut else " ") + end
    day = day_at(text)
    return text if day and (day.year or is_month) and day.text == text else ""

"""A range of dates that starts or ends a day away from where the question's does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from llmcalc.core.doubts import Doubt
from llmcalc.tables.names import identifier
from llmcalc.tables.probes.comparisons import faulty_comparisons
from llmcalc.tables.probes.expressions import BOUNDS, MIRRORED, constant, unwrapped_value
from llmcalc.tables.probes.inquiry import from_warning
from llmcalc.tables.probes.scope import Select
from llmcalc.tables.probes.subject import Subject
from llmcalc.tables.sql.syntax import Node, cast_type

_DAY = timedelta(days=1)
_TAKES_IN = {
    ">": r"(?:from|since|between|starting|beginning|on or after)(?: on| from)?",
    "<": r"(?:to|through|thru|until|till|and|by|including|on or before)",
}
_LEAVES_OUT = {">": r"(?<!or )after", "<": r"(?<!or )(?:before|prior to)"}
_BY_THE_DAY = re.compile(
    r"(?<!top )\b\d\d?(?:st|nd|rd|th)?\b|\b(?:day|week|today|yesterday|past|ago)|\blast \w+ \w+s\b",
    re.I,
)


@dataclass(frozen=True)
class End:
    """One end of a range: `tested` is `sign` `day`."""

    node: Node  # the whole test
    tested: Node
    sign: str
    day: date


def wrong_end(subject: Subject) -> Iterator[Doubt]:
    for select in subject.selects if subject.question else ():
        for end in _ends(select):
            meant = _meant(end, subject.question)
            if meant is None or meant == _last_taken(end):
                continue
            is_short = (meant < _last_taken(end)) == end.sign.startswith(">")
            day = meant if is_short else _last_taken(end)
            test, is_day = subject.sql(end.node), f"({subject.sql(end.tested)})::DATE = '{day}'"
            mended = f"({test}) OR {is_day}" if is_short else f"({test}) AND NOT {is_day}"
            if subject.matters(end.node, mended):
                effect = "leaves out" if is_short else "takes in"
                yield subject.doubt(
                    "boundary",
                    f"The range of dates {effect} {day}, unlike the one in the question.",
                    f"If so, make {meant} its {'first' if '>' in end.sign else 'last'} day.",
                )


def misread_values(subject: Subject) -> Iterator[Doubt]:
    """The query's warnings about comparisons, except where no row falls in the lost hours."""
    for warning, day in faulty_comparisons(subject.root.node, subject.tables):
        name = identifier(warning.column)
        lost = (
            subject.fetch(
                f"SELECT 1 FROM {identifier(table.name)}"
                f" WHERE {name} > DATE '{day}' AND {name}::DATE = '{day}' LIMIT 1"
            )
            for table in subject.tables
            if (warning.column, "TIMESTAMP") in ((c.name, c.type) for c in table.columns)
        )
        if not day or any(lost):
            yield from_warning(warning, quoting=True, kind="comparison")


def _ends(select: Select) -> Iterator[End]:
    for node in select.parts:
        sides: list[tuple[Node, str, Node]] = []
        if node.get("class") == "BETWEEN":
            sides = [(node["input"], ">=", node["lower"]), (node["input"], "<=", node["upper"])]
        elif node.get("class") == "COMPARISON" and (sign := BOUNDS.get(node["type"])):
            left, right = node["left"], node["right"]
            sides = [(left, sign, right), (right, sign.translate(MIRRORED), left)]
        for tested, sign, typed in sides:
            text = constant(unwrapped_value(typed), "STRING") or ""
            column = select.column(tested["child"] if cast_type(tested) == "DATE" else tested)
            kind = column.stored.info.type if column and column.stored else ""
            if kind.startswith(("DATE", "TIMESTAMP")) and re.fullmatch(r"\d{4}-\d\d-\d\d", text):
                # Against a time, the date is its midnight: > takes in the day, and <= does not.
                is_time = kind != "DATE" and tested["class"] != "CAST"
                sign = {">": ">=", "<=": "<"}.get(sign, sign) if is_time else sign
                if not (is_time and sign == "<" and node["type"] != "COMPARE_LESSTHAN"):
                    yield End(node, tested, sign, date.fromisoformat(text))


def _last_taken(end: End) -> date:
    return end.day + {">": _DAY, "<": -_DAY}.get(end.sign, timedelta())


def _meant(end: End, question: str) -> date | None:
    """The outermost day that the question wants, if it is clear."""
    side = end.sign[0]
    inward = _DAY if side == ">" else -_DAY
    named = rf"(?:the )?(?:{end.day}|(?:[a-z]+\.? )?0?{end.day.day}(?:st|nd|rd|th)?\b(?![-/:]))"
    if re.search(rf"\b{_TAKES_IN[side]} {named}", question, re.I):
        return None if re.search(r"exclu|not includ", question, re.I) else end.day
    if re.search(rf"\b{_LEAVES_OUT[side]} {named}", question, re.I):
        return end.day + inward
    # With no day named, a range that is one day off a whole month was meant to be that month.
    if _BY_THE_DAY.search(question):
        return None
    taken = _last_taken(end)
    edges = (
        day for day in (taken, taken - _DAY, taken + _DAY) if (day - inward).month != day.month
    )
    return next(edges, None)

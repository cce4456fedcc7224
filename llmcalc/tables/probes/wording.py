"""A query that says something else than the question does: another bound, or another average."""

import re
from collections.abc import Iterator
from decimal import Decimal

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.doubts import Doubt
from llmcalc.core.scales import SCALE_LETTERS, SCALES, SMALL_NUMBERS
from llmcalc.tables.probes.expressions import AVERAGES, BOUNDS, MIRRORED, constant
from llmcalc.tables.probes.subject import Subject, replaced
from llmcalc.tables.sql.syntax import function_name, is_median

_OPERATORS = {sign: kind for kind, sign in BOUNDS.items()}
_NEAR_MISS = {">": ">=", ">=": ">", "<": "<=", "<=": "<"}
_MORE = "(?:more|greater|higher|larger|bigger|longer|older|later|heavier)"
_LESS = "(?:less|fewer|lower|smaller|shorter|younger|earlier|cheaper|lighter)"
_BEFORE = {
    ">=": rf"at least|not? {_LESS} than|minimum of|{_MORE} than or equal to"
    "|(?:in|on|at) or (?:after|above)",
    "<=": rf"at most|not? {_MORE} than|maximum of|{_LESS} than or equal to"
    "|(?:in|on|at) or (?:before|below)|up to|not exceed(?:ing)?",
    ">": rf"{_MORE} than|over|above|exceed(?:s|ed|ing)?|after",
    "<": rf"{_LESS} than|under|below|before",
}
_AFTER = {">=": rf"{_MORE}|above|over|after|up", "<=": rf"{_LESS}|below|under|before"}
_NUMBER = re.compile(
    rf"(?<![\w.])(?:[{re.escape(''.join(CURRENCY_SIGNS))}] ?)?"
    rf"(\d+(?:,\d{{3}})*(?:\.\d+)?|{'|'.join(SMALL_NUMBERS)})"
    rf"(?: ?({'|'.join([*SCALES, *SCALE_LETTERS])}))?\b",
    re.I,
)


def other_bound(subject: Subject) -> Iterator[Doubt]:
    bounds = list(bounds_in(subject.question))
    for node in (part for select in subject.selects for part in select.parts) if bounds else ():
        if node.get("class") != "COMPARISON" or node["type"] not in BOUNDS:
            continue
        sign = BOUNDS[node["type"]]
        for side, used in (("right", sign), ("left", sign.translate(MIRRORED))):
            typed = constant(node[side], "INTEGER", "NUMERIC")
            asked = {s: words for value, s, words in bounds if typed and value == Decimal(typed)}
            if used in asked or not (words := asked.get(_NEAR_MISS[used])):
                continue
            if subject.differs(replaced(node, {**node, "type": _OPERATORS[_NEAR_MISS[sign]]})):
                effect = "takes in" if "=" in used else "leaves out"
                yield subject.doubt(
                    "boundary",
                    f'The question says "{words}", but the query tests {used} {typed}, which'
                    f" {effect} exactly {typed}.",
                    f"Use {_NEAR_MISS[used]} {typed}.",
                )


def other_average(subject: Subject) -> Iterator[Doubt]:
    question = subject.question.lower()
    names = " ".join(column.name for table in subject.tables for column in table.columns)
    parts = [part for select in subject.selects for part in select.parts]
    asks = {
        "median": "median" in question,
        "mean": bool(re.search(r"\b(average|mean)\b", question)),
    }
    has = {
        "median": any(map(is_median, parts)),
        "mean": any(function_name(part) in AVERAGES for part in parts),
    }
    ranks = any(part.get("class") == "WINDOW" or part.get("offset") for part in parts)
    if "median" in names or ranks:  # a median can be the average of the middle rows
        return
    for asked, other, function in (("median", "mean", "median"), ("mean", "median", "avg")):
        if asks[asked] and not asks[other] and has[other] and not has[asked]:
            yield subject.doubt(
                "other_average",
                f"The question asks for the {asked}, but the query takes the {other}.",
                f"Use {function}().",
            )


def bounds_in(question: str) -> Iterator[tuple[Decimal, str, str]]:
    """Each number that the question makes a bound, with its operator and its words."""
    for number in _NUMBER.finditer(question):
        digits, scale = number[1].lower(), number[2] or ""
        value = Decimal(SMALL_NUMBERS.get(digits, digits.replace(",", "")))
        value = value.scaleb((SCALES | SCALE_LETTERS).get(scale.lower(), 0))
        before, after = question[: number.start()], question[number.end() :]
        for sign, words in _AFTER.items():
            if found := re.match(
                rf"%?(?: \w+)? (?:or|and) (?:{words})\b(?! than| \W?\d)", after, re.I
            ):
                yield value, sign, number[0] + found[0]
                break
        else:
            for sign, words in _BEFORE.items():
                if found := re.search(rf"\b(?:{words}) $", before, re.I):
                    if not re.search(r"\bnot?\b|n't", before[: found.start()][-20:], re.I):
                        yield value, sign, found[0] + number[0]
                    break

"""Whether two workings came to the same result. Values are compared, never wording."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator
from llmcalc.checks.working import Working
from llmcalc.core.answer import Figure
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue
from llmcalc.figures.arithmetic import parse
from llmcalc.figures.finder import figures_in

_ANSWER_LINE = re.compile(r"(?im)^\W*(?:final )?answer\W*:.*")
_BOLD_OPENING = re.compile(r"[^\n*=]*\*\*[^\n*=]*\*\*")
_LEAD_IN = re.compile(
    r"(?i)^(?:please\W+)?(?:what(?:['’]?s| is)|how much is|calculate|compute)\W*? "
)
_FLOAT_NOISE = Fraction(1, 10**9)
_ROUNDED_FACTOR = Fraction(1, 20_000)  # the error of 1.60934 or 3.14159 is well inside this


def agree(first: Working, second: Working) -> bool:
    if _contradicts(first, second) or _contradicts(second, first):
        return False
    return any(_same(ours, theirs) for ours in _readings(first) for theirs in _readings(second))


def final_values(working: Working) -> list[ResultValue]:
    """What the answer gives as its result, without the steps that led there."""
    text, figures = working.answer.text, working.answer.figures
    for line in list(_ANSWER_LINE.finditer(text))[-1:]:
        stated = [figure for figure in figures if line.start() <= figure.start < line.end()]
        if found := _last_steps(stated, working) + _named_cells(line[0], working):
            return found
    found = _last_steps(figures, working) + _named_cells(text, working)
    if found or figures:
        return found
    last = next((result for result in reversed(working.results) if result.values), None)
    if last and last.table:  # an answer such as "Yes" or "No rows match"
        return [value for value in last.values if value.row] or list(last.values)
    return working.calculations[-1:]


def is_plain_arithmetic(working: Working) -> bool:
    """Whether the calculator can read the question by itself, and gets the answer's result."""
    own = own_result(working.question)
    return own is not None and _same([own], final_values(working))


def own_result(question: str) -> ResultValue | None:
    """What the calculator makes of the question by itself, if it can read it."""
    with suppress(CalcError):
        result = Calculator().evaluate(_LEAD_IN.sub("", question).rstrip("?. "))
        own = ResultValue("", result.text, result.value, result.exact, result.unit)
        return replace(own, kind=result.kind)
    return None


def _contradicts(one: Working, other: Working) -> bool:
    """In "Answer: tax 12, total 92" the tax is asked for too, though the total is built on it."""
    lines = [line for line in _ANSWER_LINE.finditer(one.answer.text) if "=" not in line[0]]
    figures = (
        f for f in one.answer.figures if lines and lines[-1].start() <= f.start < lines[-1].end()
    )
    stated = [value for figure in figures if (value := _value_of(figure, one))]
    finals = [value for value in final_values(other) if value.number]
    return len(stated) > 1 and len(finals) > 1 and not _same(stated, finals)


def _readings(working: Working) -> list[list[ResultValue]]:
    """An answer that opens with its result in bold may go on to figures that follow from it."""
    readings = [final_values(working)]
    if opening := _BOLD_OPENING.match(working.answer.text):
        start = opening[0].index("**")
        bold = [
            figure for figure in working.answer.figures if start <= figure.start < opening.end()
        ]
        readings.append(_last_steps(bold, working))
    return readings


def _last_steps(figures: Sequence[Figure], working: Working) -> list[ResultValue]:
    cited = {figure: value for figure in figures if (value := _value_of(figure, working))}
    steps = {name for f, value in cited.items() for name in f.results if name != value.result}
    operands = {value.name: {*value.literals, *value.inputs} for value in cited.values()}

    def is_step(value: ResultValue) -> bool:
        """12*3 is a step of 12*3 + 5, though the second does not refer to the first."""
        is_inside = value.is_result and any(operands[value.name] < o for o in operands.values())
        return value.result in steps or is_inside

    return list({v.name: v for v in cited.values() if not is_step(v)}.values())


def _value_of(figure: Figure, working: Working) -> ResultValue | None:
    value = working.graph.values.get(figure.source or "")
    mentions = figures_in(figure.text, everything=True)
    if not mentions:
        return None
    if figure.source == "equation":
        value = ResultValue(figure.text, figure.text, str(mentions[0].value))
        return replace(value, kind=Kind.RATIO) if mentions[0].readings[0].sense else value
    if value and value.number is None:
        return None  # digits inside a text cell
    if value and value.kind is Kind.UNKNOWN and mentions[0].readings[0].sense == "ratio":
        share, number = mentions[0].value, parse(value.number or "")
        if not isinstance(share, str) and number is not None:
            is_scaled = abs(Fraction(number)) > 10 * abs(Fraction(share))
            return replace(value, kind=Kind.PERCENTAGE if is_scaled else Kind.RATIO)
    return value


def _named_cells(text: str, working: Working) -> list[ResultValue]:
    """The text cells of the last table that the answer gives."""
    tables = [result for result in working.results if result.table]
    return [
        value
        for value in (tables[-1].values if tables else ())
        if value.number is None and value.text.strip()
        if re.search(rf"(?<!\w){re.escape(value.text.strip())}(?!\w)", text, re.IGNORECASE)
    ]


def _same(ours: list[ResultValue], theirs: list[ResultValue]) -> bool:
    """One may give more columns or side results than the other, but not more rows."""
    rows = [len({(v.result, v.row) for v in side if v.row}) for side in (ours, theirs)]
    if all(rows) and rows[0] != rows[1]:
        return False
    few, many = sorted(([v for v in side if v.number] for side in (ours, theirs)), key=len)
    words = [{v.text.strip().casefold() for v in side if not v.number} for side in (ours, theirs)]
    if not few and not all(words):
        return False
    if all(words) and not (words[0] <= words[1] or words[1] <= words[0]):
        return False
    return all(
        any(_equal(value, other) for other in (_counterparts(value, many) if few[1:] else many))
        for value in few
    )


def _counterparts(value: ResultValue, others: list[ResultValue]) -> list[ResultValue]:
    """Those in the row and under the name that `value` has, where the other working has such."""
    labels, name = set(value.labels), value.column or value.variable
    others = [other for other in others if labels and set(other.labels) == labels] or others
    return [
        other for other in others if name and (other.column or other.variable) == name
    ] or others


def _equal(one: ResultValue, other: ResultValue) -> bool:
    if one.unit and other.unit and one.unit != other.unit:
        try:
            converted = Calculator().evaluate(f"({one.number}) {one.unit} to {other.unit}")
        except CalcError:
            return False
        one = replace(one, number=converted.value, exact=one.exact and converted.exact)
    a, b = _number(one), _number(other)
    if a is None or b is None:
        return (one.number or "").removesuffix(" 00:00:00") == (other.number or "").removesuffix(
            " 00:00:00"
        )
    if {one.kind, other.kind} == {Kind.RATIO, Kind.PERCENTAGE}:
        a, b = (a * 100, b) if one.kind is Kind.RATIO else (a, b * 100)
    if a == b or (not (one.exact and other.exact) and abs(a - b) <= abs(a) * _FLOAT_NOISE):
        return True
    if (_rests_on_a_factor(one) or _rests_on_a_factor(other)) and abs(a - b) <= abs(
        a
    ) * _ROUNDED_FACTOR:
        return True
    return _rounds_to(a, b) or _rounds_to(b, a)


def _rests_on_a_factor(value: ResultValue) -> bool:
    """Whether the model supplied a number with several decimals, from memory."""
    return any(len(assumed.partition(".")[2]) >= 3 for assumed in value.assumptions)


def _number(value: ResultValue) -> Fraction | None:
    number = parse(value.number or "")
    is_huge = isinstance(number, Decimal) and abs(number.adjusted()) > 4000
    return None if number is None or is_huge else Fraction(number)


def _rounds_to(long: Fraction, short: Fraction) -> bool:
    """To cents or finer, or to a tenth of a number past ten. 7.33 and 7 are different answers."""
    for places in range(1 if short.denominator > 1 else 2, 13):
        scaled = short * 10**places
        if scaled.denominator == 1 and abs(scaled) >= 100:
            return bool(abs(long * 10**places - scaled) <= Fraction(1, 2))
    return False

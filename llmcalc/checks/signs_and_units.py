"""Question to working: a percent sign, a scale, a currency or a unit reaches the calculation.

Each is doubted only where the bare digits were typed, and nothing else in the working can be the
conversion.
"""

import re
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from llmcalc.checks.unused import operands
from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Amount
from llmcalc.core.results import ResultValue
from llmcalc.figures.question import parse_question

# For each dimension, its units and how each is written, alone or in a speed.
_UNITS = (
    {
        "km": r"km|kms|kph|kilomet(?:re|er)s?",
        "miles": r"mi|miles?|mph|mpg",
        "m": r"m|met(?:re|er)s?",
        "cm": r"cm|centimet(?:re|er)s?",
        "mm": r"mm|millimet(?:re|er)s?",
        "feet": r"ft|f(?:oo|ee)t",
        "inches": r"inch(?:es)?",
        "yards": r"yd|yards?",
    },
    {"kg": r"kgs?|kilo(?:gram)?s?", "g": r"g|grams?", "lb": r"lbs?", "oz": r"oz|ounces?"},
    {
        "litres": r"l|lit(?:re|er)s?",
        "ml": r"ml|millilit(?:re|er)s?",
        "gallons": r"gal|gallons?|mpg",
    },
    {
        "hours": r"h|hrs?|hours?|mph|kph",
        "minutes": r"mins?|minutes?",
        "seconds": r"s|secs?|seconds",
    },
)
_PER = re.compile(r"(?: \w+)?(?: (?:an?|per|each|every) |/)(\w+)")
_A_RATE = re.compile(r"(?i)\b(?:rate|exchange|convert\w*|worth|buys|per|to the|each)\b|=")
_PLAIN = {Fraction(n) for n in (0, 1, 2)}


def lost_signs(working: Working) -> Iterator[Doubt]:
    steps = [value for value in working.calculations if value.result in working.used]
    question = parse_question(working.question)
    amounts = [amount for amount in question.amounts if not amount.is_label]
    if not steps or not amounts:
        return
    typed = operands(steps)
    stated = {abs(Fraction(value)) for amount in amounts for value in amount.values}
    stated |= set(map(_digits, amounts))
    # Any other number, or an earlier result, may be the conversion.
    own = {value.result for value in working.calculations}
    is_closed = typed <= stated | _PLAIN and all(own.issuperset(step.inputs) for step in steps)
    yield from _lost_scale(working, amounts, steps)
    if is_closed and not any(step.unit for step in steps):
        used = [amount for amount in amounts if abs(Fraction(amount.value)) in typed]
        yield from _mixed_currencies(working.question, used)
        yield from _mixed_units(working.question, used)


def _digits(amount: Amount) -> Fraction:
    """The 2.5 of "2.5 million", or the 6 of "6%"."""
    return abs(Fraction(amount.value)) / Fraction(10) ** amount.scale


def _lost_scale(
    working: Working, amounts: list[Amount], steps: list[ResultValue]
) -> Iterator[Doubt]:
    typed = operands(steps)
    shown = parse_question(working.answer.text).amounts
    spans = [(figure.start, figure.end) for figure in working.answer.figures if figure.results]
    results = [a for a in shown if any(start < a.end and a.start < end for start, end in spans)]
    unscaled = {abs(Fraction(amount.value)) for amount in amounts if not amount.scale}
    for amount in amounts:
        size, digits = abs(Fraction(amount.value)), _digits(amount)
        if (
            not amount.scale
            or digits not in typed
            or size in typed
            or digits in unscaled | _PLAIN - {2}
        ):
            continue
        alike = [other for other in amounts if other.scale == amount.scale]
        if any(result.scale == amount.scale for result in results):
            continue  # the answer puts it back
        if len(alike) > 1 and not any(result.currencies for result in results):
            continue  # it may cancel out
        factor = Fraction(10) ** abs(amount.scale)
        others = typed - unscaled - set(map(_digits, alike))
        if factor in typed or any(n and (n % factor == 0 or 1 / n % factor == 0) for n in others):
            continue
        if amount.scale > 0 and any(n % 1000 == 0 for n in others - _PLAIN):
            continue
        if amount.is_percent and (
            others & {1 + size, 1 - size} or any(r.is_percent for r in results)
        ):
            continue
        lost = "percent sign" if amount.is_percent else "scale"
        text = f"The question says {amount.text}, but the working drops the {lost}."
        yield Doubt("lost_scale", text, None, f"{text} Type it as {amount.text}.")


def _mixed_currencies(question: str, used: list[Amount]) -> Iterator[Doubt]:
    money = [amount for amount in used if amount.currencies]
    if len(money) < len(used) and any(amount.value % 1 for amount in used if not amount.currencies):
        return  # that may be the rate
    for one, other in combinations(money, 2):
        if one.currencies.isdisjoint(other.currencies) and not _A_RATE.search(question):
            text = f"{one.text} and {other.text} are in different currencies, and no rate is used."
            yield Doubt("mixed_units", text, None, f"{text} Ask for the rate, or keep them apart.")
            return


def _mixed_units(question: str, used: list[Amount]) -> Iterator[Doubt]:
    for units in _UNITS:
        found = [(amount, _units_of(amount, question, units)) for amount in used]
        if any(len(own) > 1 for _, own in found):
            continue  # "20 minutes per hour" joins the two
        is_time = "hours" in units
        for (one, first), (other, second) in combinations(found, 2):
            if (
                first
                and second
                and first != second
                and not (is_time and _may_differ(one, other, units))
            ):
                said = [
                    f"{a.text} is in {min(unit)}" for a, unit in ((one, first), (other, second))
                ]
                text = f"The working does not convert between {min(first)} and {min(second)}."
                advice = f"{text} Type each number with its unit: {' and '.join(said)}."
                yield Doubt("mixed_units", text, None, advice)
                return


def _units_of(amount: Amount, question: str, units: dict[str, str]) -> set[str]:
    """Its own unit and what it is per, as far as they are of this dimension."""
    per = _PER.match(question, amount.end)
    written = {*re.split(r"/| per ", amount.unit.lower()), per[1].lower() if per else ""}
    return {name for name, form in units.items() if any(re.fullmatch(form, w) for w in written)}


def _may_differ(one: Amount, other: Amount, units: dict[str, str]) -> bool:
    """Two lengths of time may be in different parts of a sum. A time and a rate may not."""
    spans = "|".join(units.values()).replace("|mph|kph", "")
    return not any(re.fullmatch(spans, amount.unit.lower()) for amount in (one, other))

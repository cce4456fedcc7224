"""Finds typed numbers that stand for an input, as 360 does for 30 years, and cannot follow it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Context
from fractions import Fraction
from functools import lru_cache

from llmcalc.core.graph import Graph
from llmcalc.core.question import Amount
from llmcalc.core.results import NamedResult
from llmcalc.figures.question import parse_question
from llmcalc.sheet.typed_numbers import Place, places_in, plain_number

_EVERYWHERE = (0, 1, 2, 100)  # these say nothing by being equal to an input
_CONVERSIONS = (12, 4, 7, 24, 26, 52, 60, 365, 1000)
_SMALL = 12  # up to this, some sum of the inputs gives any whole number
_MOST_PARTNERS = 20


@dataclass(frozen=True)
class HiddenNumber:
    formula: NamedResult
    typed: str
    given: NamedResult  # the input
    meaning: str  # such as "years * 12"; empty if it is only known to have no source

    @property
    def is_twin(self) -> bool:
        return self.meaning == self.given.label


def hidden_numbers(
    formulas: Sequence[NamedResult], given: NamedResult, earlier: Iterable[str] = ()
) -> Iterator[HiddenNumber]:
    """`earlier` has the texts of any values that the input had before this one."""
    own = given.text if given.is_input or not given.values else given.values[0].number or ""
    values = [n for n in map(plain_number, (own, *earlier)) if n is not None]
    if not values:
        return
    inputs = [f for f in formulas if f.is_input and f.name != given.name][:_MOST_PARTNERS]
    partners = {f.label: n for f in inputs if (n := plain_number(f.text))}
    questions = {formula.question for formula in formulas}
    stated = {abs(Fraction(n)) for text in questions for a in _amounts(text) for n in a.values}
    known = {*_CONVERSIONS, *map(abs, partners.values())}
    values += [n for text in questions for n in _as_asked(text, given, values, partners)]
    near = _meanings(given.label, values, {})
    far = _meanings(given.label, values, partners)
    for formula in formulas:
        if formula.name == given.name:
            continue
        is_asked = any(a.value in values for a in _amounts(formula.question))
        is_asked = is_asked and formula.action == "calculate" and not formula.retyped
        for place in places_in(formula):
            number = place.number / 100 if place.in_percent else place.number
            typed = formula.text[place.start : place.end]
            if number in _EVERYWHERE or _converts(formula, place, given):
                continue
            is_small = number.denominator == 1 and number <= _SMALL
            if number in map(abs, values):
                if not (formula.is_input or (is_small and given.label in formula.reads)):
                    yield HiddenNumber(formula, typed, given, given.label)
            elif is_small or number in stated:
                continue
            elif formula.is_input:
                if near.get(number, "").endswith("12"):  # months = 360, beside years = 30
                    yield HiddenNumber(formula, typed, given, near[number])
            elif number in near or (number in far and not _is_chance(number, formula, given)):
                yield HiddenNumber(formula, typed, given, far[number])
            elif is_asked and number not in known:
                yield HiddenNumber(formula, typed, given, "")


def hidden_when_saved(formulas: Sequence[NamedResult], graph: Graph) -> Iterator[HiddenNumber]:
    """What the user typed is doubted only if its input has been changed since."""
    has_model = not all(formula.by_user for formula in formulas)
    for given in (formula for formula in formulas if formula.is_input):
        earlier = earlier_values(given, graph)
        for found in hidden_numbers(formulas, given, earlier) if has_model else ():
            if found.meaning and not found.formula.by_user:
                yield found
        for text in set(earlier) - {given.text}:
            for found in hidden_numbers(formulas, replace(given, text=text)):
                is_small = found.typed.isdecimal() and int(found.typed) <= _SMALL
                if found.meaning and found.formula.by_user and not is_small:
                    yield found


def earlier_values(given: NamedResult, graph: Graph) -> list[str]:
    """What `/set` has replaced."""
    names = graph.assigned.get(given.variable or "", ())
    return [graph.results[name].text for name in names if name in graph.replaced]


def not_followed_text(found: HiddenNumber) -> str:
    where, name = f"{found.typed} in {found.formula.label}", found.given.label
    if found.is_twin:
        return f"{found.typed} is typed in {found.formula.label}, and did not follow {name}."
    if found.meaning:
        return f"{where} seems to be {found.meaning}, and did not follow {name}."
    return f"{where} is not in the question. If it was worked out from {name}, it did not follow."


@lru_cache(maxsize=256)
def _amounts(question: str) -> tuple[Amount, ...]:
    return parse_question(question).amounts if question else ()


def _as_asked(
    question: str, given: NamedResult, values: list[Fraction], partners: dict[str, Fraction]
) -> list[Fraction]:
    """What the question gave for an input that has been edited since: "15% tip", "30 years"."""
    amounts = _amounts(question)
    words = {word.removesuffix("s") for word in given.label.lower().split("_") if word[2:]}
    if any(a.value in values for a in amounts) or not any(w in question.lower() for w in words):
        return []
    return [
        Fraction(amount.value)
        for amount in amounts
        if amount.value not in partners.values() and amount.is_percent == ("%" in given.text)
        if amount.is_percent or amount.unit.lower().removesuffix("s") in words
    ]


def _is_chance(number: Fraction, formula: NamedResult, given: NamedResult) -> bool:
    """Some two inputs give a number as round as 200, so in an unrelated step that says nothing."""
    return (
        len(str(number).rstrip("0")) == 1 and formula.by_user and given.label not in formula.reads
    )


def _converts(formula: NamedResult, place: Place, given: NamedResult) -> bool:
    """Whether it is the 12 of `apr / 12` or `years * 12`, and so no number of months."""
    before, after = formula.text[: place.start].replace(" ", ""), formula.text[place.end :]
    is_factor = before.endswith(("/", f"{given.label}*"))
    is_factor = is_factor or after.replace(" ", "").startswith(f"*{given.label}")
    return is_factor and place.number in _CONVERSIONS


def _meanings(
    name: str, values: list[Fraction], partners: dict[str, Fraction]
) -> dict[Fraction, str]:
    """What one step in the head makes of the input, exactly or rounded. The plainest wins."""
    found: dict[Fraction, str] = {}
    for value in filter(None, values):
        for number, text in _one_step(name, value, partners):
            found.setdefault(abs(number), text)
            for digits in range(4, 13):
                rounded = Context(digits).divide(abs(number.numerator), number.denominator)
                found.setdefault(Fraction(rounded), text)
    return found


def _one_step(
    name: str, value: Fraction, partners: dict[str, Fraction]
) -> Iterator[tuple[Fraction, str]]:
    is_yearly = "year" in name.lower() or abs(value) < 1  # or 4 times it means nothing
    for factor in (factor for factor in _CONVERSIONS if factor != 4 or is_yearly):
        yield value * factor, f"{name} * {factor}"
        yield value / factor, f"{name} / {factor}"
    if abs(value) < 100:
        rate, text = (value, name) if abs(value) < 1 else (value / 100, f"{name} / 100")
        yield rate, text
        yield rate * 100, f"{name} * 100"
        yield 1 + rate, f"1 + {text}"
        yield 1 - rate, f"1 - {text}"
        yield rate / 12, f"{text} / 12"
        yield 1 + rate / 12, f"1 + {text} / 12"
    for other, number in partners.items():
        yield value * number, f"{name} * {other}"
        yield value + number, f"{name} + {other}"
        yield value - number, f"{name} - {other}" if value > number else f"{other} - {name}"
        yield value / number, f"{name} / {other}"
        yield number / value, f"{other} / {name}"
        for sign, factor in (("+", 1), ("-", -1)):
            if abs(value) < 1:
                yield number * (1 + factor * value), f"{other} * (1 {sign} {name})"
            if abs(number) < 1:
                yield value * (1 + factor * number), f"{name} * (1 {sign} {other})"

"""Reads a working in sentences: the arithmetic before each "=", and the answer at its end."""

import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from math import ceil, floor

from llmcalc.calc import Calculator
from llmcalc.calc.units import unit_names
from llmcalc.core.digits import significant, spelled
from llmcalc.core.results import ResultValue
from llmcalc.core.scales import SCALES
from llmcalc.figures.arithmetic import last_place
from llmcalc.figures.finder import figures_in
from llmcalc.figures.mention import Mention

STOPS = (" =", " ≈")

# These only find where arithmetic starts and ends. The calculator reads it.
_NUMBER = r"(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
# The words after an operand, as in "3 big boxes" or "$12/hour"
_LABEL = r"(?: (?!(?:of|x|times|to)\b)[A-Za-z]{2,}| [gmhLW]\b){0,3}(?:(?:/| / )[A-Za-z]+\b(?!\())?"
_OPERAND = rf"(?:(?:ceil|floor|round|sqrt|max|min)?\()*-?[$€£]?{_NUMBER}%?{_LABEL}\)*"
_OPERATOR = r"(?: ?(?:\*\*|[-+*/×÷^]) ?| x | times |(?<=[%\d)]) of |(?<=[\d)])(?=\())"
_ARITHMETIC = re.compile(rf"(?<![\w.,])(?>{_OPERAND})(?:{_OPERATOR}(?>{_OPERAND}))*$")
_CONVERSION = re.compile(rf"(?:-?{_NUMBER} ?[A-Za-z°/]+ )+to [A-Za-z°/]+$")
_LEFT_HANGING = re.compile(r"(?m)[=:] ([^=:\n]+?)\.?$(?=\n)")
_ANSWER = re.compile(r"(?i)answer\W*?:[\s*]*(.*)")
_WORD_OR_SYMBOL = re.compile(r"(?: / |[ /])([A-Za-z]+)\b(?!\()|[$€£]")
_BRACKETS = str.maketrans("[]", "()")
_UNIT_STEPS = (100, 1000, 60)
_LONGEST_LINE = 400
_SHOWN_DIGITS = 6
_SHOWN_PLACES = 4


def request_in(text: str, *, at_equals: bool) -> str | None:
    """`text` up to the end of its first arithmetic that lacks a result, if it has any."""
    for hanging in _LEFT_HANGING.finditer(text if at_equals else text + "\n"):
        if arithmetic(hanging[1]):
            return text[: hanging.end(1)]
    return text if at_equals and arithmetic(text) else None


def runs_on(text: str) -> bool:
    """Whether the model added digits or terms to a result: "40 / 8 + 1 = 6", and then " + 1"."""
    return bool(re.match(r"[.,]?\d| ?[-+*/×÷] ?[$(\d]", text))


def arithmetic(text: str) -> str | None:
    """The calculation that `text` ends in, without the labels among its operands."""
    line = text.rpartition("\n")[2][-_LONGEST_LINE:].rstrip().translate(_BRACKETS)
    if (conversion := _CONVERSION.search(line)) and Calculator().is_calculation(conversion[0]):
        return conversion[0]
    found = _ARITHMETIC.search(line)
    if not found or re.search(r"[-+*/×÷^] ?$", line[: found.start()].lstrip("-* ")):
        return None  # only the tail of some algebra
    sum_ = re.sub(r" (?:x|times|of) (?=[-($€£\d])", " * ", found[0])
    kept = {*SCALES, "percent", "squared", "cubed", *_mixed_units(sum_)}
    sum_ = _WORD_OR_SYMBOL.sub(lambda word: word[0] if word[1] in kept else "", sum_)
    sum_ = re.sub(r"\* ?100%$", "* 100", sum_)  # the usual way to say "as a percentage"
    while sum_.startswith("(") and sum_.count("(") > sum_.count(")"):
        sum_ = sum_[1:]
    return sum_ if re.search(r"[\d)%a-z] ?[-+*/×÷^(]", sum_) else None


def with_names(expression: str, results: Sequence[ResultValue]) -> str:
    """Each number that the model copied from a result becomes that result's name, unrounded."""
    names = {digits(value): value.name for value in results if not value.unit}
    return re.sub(
        rf"(?<![\w.])(?:\d{{4}}-\d\d-\d\d|{_NUMBER}(?!\.?\d|%))(?=(\()?)",
        lambda n: names.get(plain := n[0].replace(",", ""), plain) + (" * " if n[1] else ""),
        expression,
    )


def digits(value: ResultValue) -> str:
    """A result as the model is shown it: short, since it copies it a few digits a token."""
    number = _fraction(value)
    if number is None:
        return value.text
    whole_digits = len(str(abs(int(number))))
    return spelled(significant(number, max(_SHOWN_DIGITS, whole_digits + _SHOWN_PLACES)))


def answer_in(text: str) -> str:
    answers = _ANSWER.findall(text)
    return str(answers[-1] if answers else text.strip().rpartition("\n")[2]).strip(" *")


def source_of(answer: str, results: Sequence[ResultValue]) -> ResultValue | str | None:
    """The result that the answer gives, or the last step to it, if the model took that unaided."""
    figures = [f for f in figures_in(answer, everything=True) if any(map(str.isdigit, f.text))]
    if len(figures) != 1 or isinstance(figures[0].value, str):
        return None
    written = _as_written(figures[0])
    if not isinstance(written, Decimal) or abs(written.adjusted()) > _LONGEST_LINE:
        return None
    given, places = Fraction(written), max(0, -last_place(written))
    known = [(v, number) for v in reversed(results) if (number := _fraction(v)) is not None]
    for value, number in known:
        if number == given or (places and abs(number - given) < Fraction(1, 10**places)):
            return value
    for value, number in known[:1]:
        if abs(100 * number - given) < Fraction(1, 10 ** (places or 9)):
            return f"{value.name} * 100"
        for step in _UNIT_STEPS:  # "3750 g = 3.75 kg"
            if given in (number * step, number / step):
                return f"{value.name} {'*' if given == number * step else '/'} {step}"
        if given in (ceil(number), floor(number)):
            return f"{'ceil' if given > number else 'floor'}({value.name})"
    return None


def _as_written(figure: Mention) -> object:
    """The 15 of 15%, and the 2.5 of 2.5 million: a working may leave the unit to the answer."""
    if figure.text[-1].isalpha() and len(figure.parts) == 1:
        return figure.parts[0].value
    return next((r.value for r in figure.readings if r.sense == "percent"), figure.value)


def _fraction(value: ResultValue) -> Fraction | None:
    try:
        return Fraction(value.number or "")
    except ValueError:  # a date, or no number at all
        return None


def _mixed_units(text: str) -> set[str]:
    """The units in a sum such as "5 km + 300 meters", which would be wrong without them."""
    units = {word: unit_names.find(word) for word in re.findall(r"\d ([A-Za-z]+)", text)}
    is_mixed = all(units.values()) and len(set(map(str, units.values()))) > 1
    return set(units) if is_mixed and not re.search("[*/×÷^]", text) else set()

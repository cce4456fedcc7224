"""A piece of a formula, with the number that a spreadsheet's binary arithmetic makes of it."""

import math
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction

from llmcalc.calc.numbers.decimals import decimal_places, exact_text, rounded_text
from llmcalc.calc.numbers.reals import Number, Real
from llmcalc.calc.values import Percent, Quantity, Styled, Unit, Value, plain

DIGITS = 15  # all that a spreadsheet keeps
TOO_LONG = f"it has more than the {DIGITS} digits that a spreadsheet keeps"
LARGEST_WITH_CENTS = 10 ** (DIGITS - 2)
_DAY_ZERO = datetime(1899, 12, 30)
_FIRST_DAY = date(1900, 3, 1)  # Excel and LibreOffice number the days before it differently


class NoFormulaError(Exception):
    """Its message completes "A value, not a formula: …"."""


class Level(IntEnum):
    """How tightly a formula's outermost operator binds."""

    COMPARISON = 0
    SUM = 1
    PRODUCT = 2
    POWER = 3
    ATOM = 4


@dataclass(frozen=True)
class Term:
    text: str
    near: float  # a date is its serial number, true is 1, and text or an empty cell is NaN
    level: Level = Level.ATOM
    value: Value = None  # the calculator's, whose unit `near` is in
    is_typed: bool = False  # a constant in the formula
    is_given: bool = False  # a constant or an input's cell, so it carries no error of arithmetic
    wavers: bool = False  # it is a percentage or a plain number, as a condition decides

    @property
    def unit(self) -> Unit:
        return unit_of(self.value)

    def within(self, level: Level) -> str:
        return self.text if self.level >= level else f"({self.text})"


@dataclass(frozen=True)
class Terms:
    """A list. `whole` is all of it at once: a range of cells, or arithmetic on ranges."""

    items: list[Term]
    whole: Term | None = None
    is_range: bool = False


def unit_of(value: Value) -> Unit:
    value = plain(value)
    return value.unit if isinstance(value, Quantity) else ()


def number_of(value: Value) -> Number | None:
    value = plain(value)
    value = value.number if isinstance(value, Quantity) else value
    return value if isinstance(value, Fraction | Real) else None


def is_percentage(value: Value) -> bool:
    return isinstance(value, Percent) or (isinstance(value, Styled) and value.style == "percent")


def is_short(number: Number) -> bool:
    """Whether a spreadsheet keeps every digit of it."""
    if not isinstance(number, Fraction) or decimal_places(number) is None:
        return False
    return len(exact_text(abs(number)).replace(".", "").strip("0")) <= DIGITS


def as_double(value: Value, *, is_typed: bool = False) -> float:
    """What a cell holds for a value. A computed one may lose digits, but none before its cents."""
    if isinstance(value, bool):
        return float(value)
    if isinstance(value, date | time):
        return _serial(value)
    if (number := number_of(value)) is None:
        return math.nan
    double = float(rounded_text(number, 20))
    if not (1e-307 < abs(double) < 1e308 or rounded_text(number, 1) == "0"):
        raise NoFormulaError("it is too large or too small for a spreadsheet")
    ends = isinstance(number, Fraction) and decimal_places(number) is not None
    if ends and (is_typed or abs(double) >= LARGEST_WITH_CENTS) and not is_short(number):
        raise NoFormulaError(TOO_LONG)
    return double


def _serial(moment: date | time) -> float:
    if isinstance(moment, datetime | time) and moment.utcoffset():
        raise NoFormulaError("spreadsheets have no time zones")
    if isinstance(moment, time):
        moment = datetime.combine(_DAY_ZERO, moment)
    elif moment.toordinal() < _FIRST_DAY.toordinal():
        raise NoFormulaError("spreadsheets have no dates before March 1900")
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    return (moment.replace(tzinfo=None) - _DAY_ZERO) / timedelta(days=1)


def constant(value: Value) -> Term:
    near, level = as_double(value, is_typed=True), Level.ATOM
    if isinstance(value, bool):
        text = f"{str(value).upper()}()"
    elif type(value) is date:
        text = f"DATE({value.year},{value.month},{value.day})"
    elif isinstance(value, datetime | time):
        text = f"TIME({value.hour},{value.minute},{value.second})"
        if value.microsecond:
            raise NoFormulaError("a spreadsheet's formulas have no fractions of a second")
        if isinstance(value, datetime):
            text, level = f"{constant(value.date()).text}+{text}", Level.SUM
    elif isinstance(value, Fraction) and decimal_places(value) is None:
        top, bottom = (constant(Fraction(part)).text for part in value.as_integer_ratio())
        text, level = f"{top}/{bottom}", Level.PRODUCT
    elif isinstance(value, Fraction | Real):
        digits = Decimal(repr(near)).normalize()
        text = format(digits, "f" if abs(digits.adjusted()) < DIGITS else "E")
        level = Level.POWER if near < 0 else level
    else:
        raise NoFormulaError("it is not a number or a date")
    return Term(text, near, level, value, is_typed=True, is_given=True)


def whole_number(number: int) -> Term:
    return constant(Fraction(number))


def call(name: str, *arguments: Term, near: float) -> Term:
    return Term(f"{name}({','.join(argument.text for argument in arguments)})", near)


def as_seen(near: float) -> Fraction:
    """A double as a spreadsheet compares and rounds it."""
    return Fraction(f"{near:.{DIGITS}g}")


def checked(term: Term, value: Value) -> Term:
    """The term with its value, unless a spreadsheet would get another.

    A difference of two amounts loses a few digits in binary. More than that is refused.
    """
    try:
        true = as_double(value)
    except NoFormulaError as error:
        raise NoFormulaError(str(error).replace("it ", "a part of it ", 1)) from None
    gap = abs(term.near - true)
    allowed = max(abs(true) * 1e-15, min(abs(true) * 1e-9, 1e-4)) if true else 1e-9
    if isinstance(value, date | time | bool):
        allowed = 1e-10
    if not (gap <= allowed or (math.isnan(true) and math.isnan(term.near))):
        raise NoFormulaError("a spreadsheet would get another value")
    return replace(term, value=value)

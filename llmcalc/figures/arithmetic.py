"""Numbers of any length, compared without rounding.

`Decimal` reads half a million digits in linear time, where `int` and `Fraction` do not. Its
operators round to 28 digits, so all arithmetic here goes through `EXACT`.
"""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

from llmcalc.core.digits import EXACT

Number = Decimal | Fraction

_LONG_DIVISION = Context(prec=10_050, Emax=MAX_EMAX, Emin=MIN_EMIN)
_LONGEST_TERM = 4000  # digits; `int` refuses much more
_DECIMAL = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,17})?")
_FRACTION = re.compile(r"([-+]?\d+)/(0*[1-9]\d*)")


def parse(text: str) -> Number | None:
    """An integer, a decimal or "p/q" as a number; None for anything else."""
    if _DECIMAL.fullmatch(text):
        return Decimal(text)
    if not (match := _FRACTION.fullmatch(text)):
        return None
    top, bottom = match.groups()
    if max(len(top), len(bottom)) > _LONGEST_TERM:
        return _LONG_DIVISION.divide(Decimal(top), Decimal(bottom))
    return Fraction(int(top), int(bottom))


def size(number: Number) -> Number:
    return number.copy_abs() if isinstance(number, Decimal) else abs(number)


def negated(number: Number) -> Number:
    return number.copy_negate() if isinstance(number, Decimal) else -number


def shifted(number: Number, places: int) -> Number:
    """`number` times ten to the power of `places`."""
    if isinstance(number, Decimal):
        return EXACT.scaleb(number, places)
    return number * Fraction(10) ** places


def last_place(number: Decimal) -> int:
    """The power of ten of the last digit written: -2 for 1.50, 0 for 300."""
    return EXACT.multiply(number, 0).adjusted()


def last_nonzero_place(number: Decimal) -> int:
    """The power of ten of the last digit that is not zero: -1 for 1.50, 2 for 300."""
    return last_place(EXACT.normalize(number))


def rounding_to(number: Decimal, place: int) -> tuple[Decimal, Decimal]:
    """The sizes from `low` up to, but not, `high` round to `number`: halves go away from zero."""
    half = Decimal((0, (5,), place - 1))
    return EXACT.subtract(number.copy_abs(), half), EXACT.add(number.copy_abs(), half)


def significant_digits(number: Decimal) -> str:
    """The digits without sign, point or outer zeros: "36" for 360 and for 0.036."""
    return f"{number.copy_abs():e}".partition("e")[0].replace(".", "").strip("0")


def brief(text: str) -> str:
    """`text`, with its middle left out if it would flood a message."""
    return text if len(text) <= 120 else f"{text[:50]}…{text[-50:]}"

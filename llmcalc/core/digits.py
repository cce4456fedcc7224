"""Writes a number in digits, for everything outside the calculator's own exact arithmetic."""

import re
from decimal import MAX_EMAX, MAX_PREC, MIN_EMIN, Context, Decimal
from fractions import Fraction

# Decimal's operators round to 28 digits. This context never rounds.
EXACT = Context(prec=MAX_PREC, Emax=MAX_EMAX, Emin=MIN_EMIN)
FLOAT_DIGITS = 15  # as many as a binary float is good for

_LONGEST_EXPONENT = 100  # past this, a number is not written out


def spelled(number: Decimal | Fraction) -> str:
    """As a literal is spelled: "1700000", "0.15", "2/3"."""
    if isinstance(number, Fraction):
        return str(number)
    if abs(EXACT.multiply(number, 0).adjusted()) > _LONGEST_EXPONENT:
        return str(number)
    return f"{EXACT.normalize(number):f}"


def significant(number: Decimal | Fraction, digits: int = FLOAT_DIGITS) -> Decimal:
    """`number` with at most that many significant digits."""
    context = Context(prec=digits, Emax=MAX_EMAX, Emin=MIN_EMIN)
    if isinstance(number, Decimal):
        return context.plus(number)
    return context.divide(number.numerator, number.denominator)


def approximately(number: Decimal | Fraction) -> str:
    """For a message: a decimal, which is cut short only if it never ends."""
    if isinstance(number, Decimal):
        return spelled(number)
    near = significant(number)
    return spelled(near) if near == number else f"about {spelled(near)}"


def grouped(whole: str) -> str:
    """The digits of a whole number, in groups of three."""
    return re.sub(r"\B(?=(?:\d{3})+$)", ",", whole)

"""Fractions of any size.

Python divides, reduces and prints big integers in quadratic time and cannot be interrupted
meanwhile, so big operands go through flint. Small ones never load it.
"""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from fractions import Fraction

from llmcalc.calc.work import check_time

TYPE_CHECKING = False  # importing `typing` would slow every start
if TYPE_CHECKING:
    from typing import Any

_SMALL_BITS = 12_000  # also below the 4,300 digits at which str(int) refuses
_SMALL_DIGITS = 3_600


@numbers.Rational.register
class _Reduced:
    """Lets Fraction take a numerator and denominator without reducing them again."""

    def __init__(self, numerator: int, denominator: int) -> None:
        self.numerator = numerator
        self.denominator = denominator


def bits(x: Fraction) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def combine(operation: Callable[[Any, Any], Any], a: Fraction, b: Fraction) -> Fraction:
    """Add, subtract, multiply or divide, with a function from `operator`."""
    if bits(a) + bits(b) < _SMALL_BITS:
        result: Fraction = operation(a, b)
        return result
    from flint import fmpq

    check_time()
    big = operation(fmpq(a.numerator, a.denominator), fmpq(b.numerator, b.denominator))
    return _reduced(int(big.p), int(big.q))


def power(x: Fraction, n: int) -> Fraction:
    if bits(x) * abs(n) < _SMALL_BITS:
        return x**n
    from flint import fmpz

    check_time()
    top, bottom = (int(fmpz(part) ** abs(n)) for part in x.as_integer_ratio())
    return _reduced(top, bottom) ** (1 if n > 0 else -1)


def root(x: Fraction, n: int) -> Fraction | None:
    """The nth root of a positive fraction, if that is a fraction too."""
    if n > bits(x):
        return x if x == 1 else None
    if n == 2 and bits(x) < _SMALL_BITS:
        top, bottom = (math.isqrt(part) for part in x.as_integer_ratio())
    else:
        from flint import fmpz

        top, bottom = (int(fmpz(part).root(n)) for part in x.as_integer_ratio())
    candidate = _reduced(top, bottom)
    return candidate if power(candidate, n) == x else None


def floor(x: Fraction) -> int:
    return quotient(x.numerator, x.denominator)


def quotient(a: int, b: int) -> int:
    if a.bit_length() < _SMALL_BITS or b == 1:
        return a // b
    from flint import fmpz

    check_time()
    return int(fmpz(a) // fmpz(b))


def ten_to(n: int) -> Fraction:
    return power(Fraction(10), n)


def integer_text(n: int) -> str:
    if n.bit_length() < _SMALL_BITS:
        return str(n)
    from flint import fmpz

    check_time()
    return str(fmpz(n))


def read_integer(digits: str) -> int:
    if len(digits) < _SMALL_DIGITS:
        return int(digits)
    from flint import fmpz

    return int(fmpz(digits))


def _reduced(numerator: int, denominator: int) -> Fraction:
    return Fraction(_Reduced(numerator, denominator))  # type: ignore[call-overload, no-any-return]

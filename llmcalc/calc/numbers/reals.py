"""Real numbers: a Fraction where the value is known to be rational, and otherwise a Real.

A Real is a recipe, not an approximation, so a variable that holds one can later be worked out to
any number of digits (see balls.py). A few identities are applied as recipes are built, which is
how `sqrt(2)^2` and `3pi/pi` come out as fractions.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import log2

from llmcalc.calc.errors import CalcError
from llmcalc.calc.limits import MAX_BITS, MAX_DENOMINATOR_BITS
from llmcalc.calc.numbers import rationals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flint import arb

ZERO, HALF, ONE, TWO = Fraction(0), Fraction(1, 2), Fraction(1), Fraction(2)


class Real:
    """An operation on numbers: the name of one on flint's balls, or a function of balls."""

    __slots__ = ("ball", "has_unknown", "operands", "operation", "precision")
    ball: arb  # the value as last worked out, at `precision` bits

    def __init__(self, operation: str | Callable[..., arb], *operands: Number) -> None:
        self.operation = operation
        self.operands = operands
        self.has_unknown: bool = operation == "unknown" or any(map(has_unknown, operands))
        self.precision = 0


Number = Fraction | Real


@lru_cache(maxsize=256)
def real(operation: str, *operands: Number) -> Real:
    """Equal recipes are usually the same object, which is all that the identities look for."""
    return Real(operation, *operands)


def has_unknown(x: Number) -> bool:
    """Whether `x` depends on the unknown of an equation that is being solved."""
    return isinstance(x, Real) and x.has_unknown


def operands_of(x: Number, operation: str) -> tuple[Number, ...]:
    """The operands of `x` if it was made by `operation`; otherwise nothing."""
    return x.operands if isinstance(x, Real) and x.operation == operation else ()


PI = Real("pi")
E = Real("exp", ONE)


def split(x: Number) -> tuple[Fraction, Number]:
    """`x` as a rational coefficient and the rest, which is 1 for a fraction."""
    if isinstance(x, Fraction):
        return x, ONE
    if x.operation == "mul" and isinstance(x.operands[0], Fraction):
        return x.operands[0], x.operands[1]
    return ONE, x


def add(a: Number, b: Number) -> Number:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return _exactly("add", a, b)
    if a == 0 or b == 0:
        return b if a == 0 else a
    (a_times, a_rest), (b_times, b_rest) = split(a), split(b)
    if a_rest is b_rest and not has_unknown(a):
        return multiply(add(a_times, b_times), a_rest)
    return real("add", a, b)


def negate(x: Number) -> Number:
    return -x if isinstance(x, Fraction) else multiply(-ONE, x)


def subtract(a: Number, b: Number) -> Number:
    return add(a, negate(b))


def multiply(a: Number, b: Number) -> Number:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return _exactly("mul", a, b)
    (a_times, a_rest), (b_times, b_rest) = split(a), split(b)
    times = _exactly("mul", a_times, b_times)
    if isinstance(a_rest, Fraction) or isinstance(b_rest, Fraction):
        rest = b_rest if isinstance(a_rest, Fraction) else a_rest
    elif (merged := _merge_powers(a_rest, b_rest)) is not None:
        return multiply(times, merged)
    else:
        rest = real("mul", a_rest, b_rest)
    if times == 0 and not has_unknown(rest):
        return ZERO
    return rest if times == 1 else real("mul", times, rest)


def divide(a: Number, b: Number) -> Number:
    return multiply(a, power(b, -ONE))


def power(base: Number, exponent: Number) -> Number:
    if exponent == 0 or base == 1:
        return ONE
    if exponent == 1:
        return base
    if isinstance(exponent, Fraction) and exponent.denominator == 1:
        return _integer_power(base, exponent)
    if has_unknown(base):
        return _power_of_unknown(base, exponent)
    base_sign = sign(base)
    if base_sign == 0:
        if sign(exponent) < 0:
            raise CalcError("division by zero")
        return ZERO
    if base_sign < 0:
        if isinstance(exponent, Real) or exponent.denominator % 2 == 0:
            raise CalcError("this root or power of a negative number is not a real number")
        size = power(negate(base), exponent)
        return negate(size) if exponent.numerator % 2 else size
    return _positive_power(base, exponent)


def exp(x: Number) -> Number:
    if x == 0 or x == 1:
        return E if x == 1 else ONE
    times, rest = split(x)
    if (logged := operands_of(rest, "log")) and not has_unknown(x):
        return power(logged[0], times)
    return real("exp", x)


def sign(x: Number) -> int:
    """-1, 0 or 1. Refuses a Real that cannot be told from zero."""
    if isinstance(x, Fraction):
        return (x.numerator > 0) - (x.numerator < 0)
    from llmcalc.calc.numbers import balls

    return balls.sign(x)


def compare(a: Number, b: Number) -> int:
    return sign(subtract(a, b))


def absolute(x: Number) -> Number:
    return abs(x) if isinstance(x, Fraction) else real("abs", x)


def floor(x: Number) -> Fraction:
    if isinstance(x, Fraction):
        return Fraction(rationals.floor(x))
    from llmcalc.calc.numbers import balls

    return Fraction(balls.floor(x))


def modulo(a: Number, b: Number) -> Number:
    """The remainder of floored division, which has the sign of `b`."""
    if parts := operands_of(a, "pow"):  # a power too large to write out still has a remainder
        whole = [int(x) for x in (*parts, b) if isinstance(x, Fraction) and x.denominator == 1]
        if len(whole) == 3 and whole[1] > 0:
            return modular_power(*whole)
    return subtract(a, multiply(b, floor(divide(a, b))))


def modular_power(base: int, exponent: int, modulus: int) -> Fraction:
    if modulus == 0:
        raise CalcError("division by zero")
    if max(exponent.bit_length(), modulus.bit_length()) > 4200:
        raise CalcError("the exponent and modulus may have at most 4,200 bits")
    try:
        return Fraction(pow(base, exponent, modulus))
    except ValueError:
        raise CalcError("the base has no inverse for this modulus") from None


def _exactly(operation: str, a: Fraction, b: Fraction) -> Number:
    result = rationals.combine(getattr(operator, operation), a, b)
    fits = _fits(result.numerator.bit_length(), result.denominator.bit_length())
    return result if fits else Real("rounded", result)


def _fits(numerator_bits: float, denominator_bits: float) -> bool:
    return numerator_bits <= MAX_BITS and denominator_bits <= MAX_DENOMINATOR_BITS


def _integer_power(base: Number, exponent: Fraction) -> Number:
    n = exponent.numerator
    if n < 0 and not has_unknown(base) and sign(base) == 0:
        raise CalcError("division by zero")
    if isinstance(base, Real):
        return _power_of_recipe(base, exponent)
    if base == 0:
        return ZERO
    if base.numerator < 0:
        size = power(-base, exponent)
        return negate(size) if n % 2 else size
    if n == -1:  # even a large one is kept exact, since it is about to be multiplied
        return base**-1
    if abs(n) <= MAX_BITS:
        top, bottom = (log2(part) * abs(n) for part in base.as_integer_ratio())
        if _fits(top, bottom) if n > 0 else _fits(bottom, top):
            return rationals.power(base, n)
    return real("pow", base, exponent)


def _positive_power(base: Number, exponent: Number) -> Number:
    if isinstance(base, Real):
        return _power_of_recipe(base, exponent)
    if isinstance(exponent, Real):
        logarithm = operands_of(exponent, "log_base")
        if logarithm and logarithm[1] == base and not exponent.has_unknown:
            return logarithm[0]
    elif (root := rationals.root(base, exponent.denominator)) is not None:
        return power(root, Fraction(exponent.numerator))
    return real("pow", base, exponent)


def _power_of_recipe(base: Real, exponent: Number) -> Number:
    """Either `base` is positive or `exponent` is an integer."""
    if base.has_unknown:
        return real("pow", base, exponent)
    if base.operation == "exp":
        return exp(multiply(base.operands[0], exponent))
    whole = isinstance(exponent, Fraction) and exponent.denominator == 1
    if base.operation == "pow" and (whole or isinstance(base.operands[0], Fraction)):
        return power(base.operands[0], multiply(base.operands[1], exponent))
    times, rest = split(base)
    if whole and times != 1:
        return multiply(power(times, exponent), power(rest, exponent))
    return real("pow", base, exponent)


def _power_of_unknown(base: Number, exponent: Number) -> Number:
    """The base's sign is not known yet, so an odd root has to allow for both."""
    if isinstance(exponent, Fraction) and exponent.denominator % 2:
        size = real("pow", absolute(base), exponent)
        return real("mul", real("sgn", base), size) if exponent.numerator % 2 else size
    return real("pow", base, exponent)


def _merge_powers(a: Real, b: Real) -> Number | None:
    """The product, if the two share a base, or are like roots of fractions."""
    if a.has_unknown or b.has_unknown:
        return None
    (a_base, a_exponent), (b_base, b_exponent) = _as_power(a), _as_power(b)
    if a_base == b_base:
        return power(a_base, add(a_exponent, b_exponent))
    if isinstance(a_base, Fraction) and isinstance(b_base, Fraction):
        if a_exponent == b_exponent:
            return power(multiply(a_base, b_base), a_exponent)
        if a_exponent == negate(b_exponent):
            return power(divide(a_base, b_base), a_exponent)
    return None


def _as_power(x: Real) -> tuple[Number, ...]:
    if x.operation == "exp":
        return E, x.operands[0]
    return operands_of(x, "pow") or (x, ONE)

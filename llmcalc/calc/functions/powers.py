"""Roots, powers, logarithms and their kin."""

from fractions import Fraction
from math import factorial
from math import log as float_log

from llmcalc.calc import operators
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.numbers import rationals, reals
from llmcalc.calc.numbers.reals import (
    HALF,
    ONE,
    TWO,
    ZERO,
    E,
    Number,
    has_unknown,
    operands_of,
    real,
)
from llmcalc.calc.values import Value, as_integer, as_number, as_quantity
from llmcalc.calc.work import note


@Function("sqrt(x)", "The square root", "sqrt(2)", bare=True, common=True)
def sqrt(x: Value) -> Value:
    number = as_quantity(x).number
    if not has_unknown(number) and reals.sign(number) < 0:
        raise CalcError("the square root of a negative number is not a real number")
    return operators.power(x, HALF)


@Function("cbrt(x)", "The cube root", "cbrt(-27)", bare=True)
def cbrt(x: Value) -> Value:
    return operators.power(x, Fraction(1, 3))


@Function("root(x, n)", "The nth root of x", "root(32, 5)", aliases="nthroot", common=True)
def root(x: Value, n: Value) -> Value:
    note("root(x, n) is the nth root of x")
    return operators.power(x, operators.divide(ONE, n))


@Function("pow(x, y, [m])", "x to the power y, modulo m if given", "pow(2, 10)", aliases="power")
def power(x: Value, y: Value, modulus: Value = None) -> Value:
    if modulus is None:
        return operators.power(x, y)
    return reals.modular_power(as_integer(x), as_integer(y), as_integer(modulus))


@Function("hypot(x, y, …)", "The length of a vector", "hypot(3, 4)")
def hypot(first: Value, *rest: Value) -> Value:
    total = operators.power(first, TWO)
    for side in rest:
        total = operators.add(total, operators.power(side, TWO))
    return sqrt(total)


@Function("exp(x)", "e to the power x", "exp(1)", bare=True, common=True)
def exp(x: Value) -> Value:
    return reals.exp(as_number(x))


@Function("ln(x)", "The natural logarithm", "ln(10)", bare=True, common=True)
def ln(x: Value) -> Value:
    return logarithm(as_number(x), E)


@Function("log(x, [base])", "The logarithm: natural unless a base is given", "log(8, 2)", bare=True)
def log(x: Value, base: Value = None) -> Value:
    if base is None:
        note("log is the natural logarithm; log10 is base 10")
    return logarithm(as_number(x), E if base is None else as_number(base))


@Function("log10(x)", "The logarithm to base 10", "log10(1000)", bare=True, common=True)
def log10(x: Value) -> Value:
    return logarithm(as_number(x), Fraction(10))


@Function("log2(x)", "The logarithm to base 2", "log2(1024)", bare=True, common=True)
def log2(x: Value) -> Value:
    return logarithm(as_number(x), TWO)


@Function("gamma(x)", "The gamma function", "gamma(2.5)")
def gamma(value: Value) -> Value:
    x = as_number(value)
    if isinstance(x, Fraction) and x.denominator == 1:
        if x <= 0:
            raise CalcError("gamma and factorial have no value at this whole number")
        if x <= 1000:
            return Fraction(factorial(x.numerator - 1))
        if x <= 200_001:  # the largest round factorial that fits in a million digits
            from flint import fmpz

            return Fraction(int(fmpz(1).rising(x.numerator - 1)))
    return real("gamma", x)


@Function("erf(x)", "The error function", "erf(1)")
def erf(x: Value) -> Value:
    return ZERO if x == 0 else real("erf", as_number(x))


def logarithm(x: Number, base: Number) -> Number:
    if not has_unknown(x) and reals.sign(x) <= 0:
        raise CalcError("only a positive number has a logarithm")
    if base is not E and not has_unknown(base) and (reals.sign(base) <= 0 or base == 1):
        raise CalcError("the base of a logarithm must be positive, and not 1")
    if x == 1 or x == base:
        return ZERO if x == 1 else ONE
    if base is E:
        return (operands_of(x, "exp") or (real("log", x),))[0]
    if (parts := operands_of(x, "pow")) and isinstance(parts[0], Fraction):
        return reals.multiply(parts[1], logarithm(parts[0], base))
    if isinstance(x, Fraction) and isinstance(base, Fraction) and (exact := _exponent(x, base)):
        return exact
    return real("log_base", x, base)


def _exponent(x: Fraction, base: Fraction) -> Fraction | None:
    """The simple fraction p/q with base^(p/q) = x, if there is one."""
    sizes = [float_log(max(n.as_integer_ratio())) for n in (x, base)]
    guess = Fraction(sizes[0] / sizes[1]).limit_denominator(64)
    guess = guess if (x > 1) == (base > 1) else -guess
    root = rationals.root(base, guess.denominator)
    return guess if root and reals.power(root, Fraction(guess.numerator)) == x else None

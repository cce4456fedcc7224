"""Circular and hyperbolic functions. The angles of a protractor give exact values."""

from fractions import Fraction

from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import (
    HALF,
    ONE,
    PI,
    TWO,
    ZERO,
    Number,
    has_unknown,
    operands_of,
    real,
)
from llmcalc.calc.units import quantities
from llmcalc.calc.values import Quantity, Value, as_number, as_quantity
from llmcalc.calc.work import note

_DEGREE = reals.multiply(Fraction(1, 180), PI)
_ROOT_2, _ROOT_3 = (reals.power(Fraction(n), HALF) for n in (2, 3))
_SINES: dict[int, Number] = {
    0: ZERO,
    30: HALF,
    45: reals.multiply(HALF, _ROOT_2),
    60: reals.multiply(HALF, _ROOT_3),
    90: ONE,
}


@Function(
    "sin(angle)",
    "The sine. Angles are radians unless they have a unit",
    "sin(30°)",
    bare=True,
    common=True,
)
def sin(angle: Value) -> Value:
    return _sine(_radians(angle))


@Function("cos(angle)", "The cosine", "cos(pi)", bare=True, common=True)
def cos(angle: Value) -> Value:
    return _cosine(_radians(angle))


@Function("tan(angle)", "The tangent", "tan(45 deg)", bare=True, common=True)
def tan(angle: Value) -> Value:
    x = _radians(angle)
    return (operands_of(x, "atan") or (_over(_sine(x), _cosine(x)),))[0]


@Function("cot(angle)", "The cotangent", "cot(45°)", bare=True)
def cot(angle: Value) -> Value:
    return _over(_cosine(_radians(angle)), _sine(_radians(angle)))


@Function("sec(angle)", "The secant", "sec(60°)")
def sec(angle: Value) -> Value:
    return _over(ONE, _cosine(_radians(angle)))


@Function("csc(angle)", "The cosecant", "csc(30°)", bare=True)
def csc(angle: Value) -> Value:
    return _over(ONE, _sine(_radians(angle)))


@Function(
    "asin(x)",
    "The inverse sine, in radians",
    "asin(0.5) to deg",
    aliases="arcsin",
    bare=True,
    common=True,
)
def asin(value: Value) -> Number:
    x = as_number(value)
    if not has_unknown(x) and reals.compare(reals.absolute(x), ONE) > 0:
        raise CalcError("a sine or cosine must be between -1 and 1")
    for degrees, sine in _SINES.items():
        for side in (ONE, -ONE):
            if _equal(x, reals.multiply(side, sine)):
                return reals.multiply(side * degrees, _DEGREE)
    return real("asin", x)


@Function(
    "acos(x)",
    "The inverse cosine, in radians",
    "acos(-1)",
    aliases="arccos",
    bare=True,
    common=True,
)
def acos(x: Value) -> Value:
    return reals.subtract(reals.multiply(HALF, PI), asin(x))


@Function(
    "atan(x)",
    "The inverse tangent, in radians",
    "atan(1)",
    aliases="arctan",
    bare=True,
    common=True,
)
def atan(value: Value) -> Number:
    x = as_number(value)
    for degrees in (0, 30, 45, 60):
        for side in (ONE, -ONE):
            if _equal(x, reals.multiply(side, reals.divide(_SINES[degrees], _SINES[90 - degrees]))):
                return reals.multiply(side * degrees, _DEGREE)
    return real("atan", x)


@Function(
    "atan2(y, x)", "The angle of the point (x, y), in radians", "atan2(1, -1)", aliases="arctan2"
)
def atan2(rise: Value, run: Value) -> Value:
    note("atan2 takes y first, then x")
    y, x, _ = quantities.in_common(as_quantity(rise), as_quantity(run))
    if reals.sign(x) == 0:
        if reals.sign(y) == 0:
            raise CalcError("the point (0, 0) has no angle")
        return reals.multiply(HALF * reals.sign(y), PI)
    half_turns = 0 if reals.sign(x) > 0 else 1 if reals.sign(y) >= 0 else -1
    return reals.add(atan(reals.divide(y, x)), reals.multiply(Fraction(half_turns), PI))


@Function("degrees(angle)", "Radians as a number of degrees", "degrees(pi/2)", aliases="rad2deg")
def degrees(angle: Value) -> Value:
    return reals.divide(_radians(angle, remind=False), _DEGREE)


@Function("radians(degrees)", "Degrees as a number of radians", "radians(180)", aliases="deg2rad")
def radians(angle: Value) -> Value:
    if isinstance(angle, Quantity):
        return _radians(angle)
    return reals.multiply(as_number(angle), _DEGREE)


@Function("sinh(x)", "The hyperbolic sine", "sinh(1)", bare=True)
def sinh(x: Value) -> Value:
    return ZERO if x == 0 else real("sinh", as_number(x))


@Function("cosh(x)", "The hyperbolic cosine", "cosh(1)", bare=True)
def cosh(x: Value) -> Value:
    return ONE if x == 0 else real("cosh", as_number(x))


@Function("tanh(x)", "The hyperbolic tangent", "tanh(1)", bare=True)
def tanh(x: Value) -> Value:
    return ZERO if x == 0 else real("tanh", as_number(x))


@Function("asinh(x)", "The inverse of sinh", "asinh(1)", aliases="arcsinh", bare=True)
def asinh(x: Value) -> Value:
    return ZERO if x == 0 else real("asinh", as_number(x))


@Function("acosh(x)", "The inverse of cosh", "acosh(2)", aliases="arccosh", bare=True)
def acosh(value: Value) -> Value:
    x = as_number(value)
    if not has_unknown(x) and reals.compare(x, ONE) < 0:
        raise CalcError("acosh needs a number that is at least 1")
    return ZERO if x == 1 else real("acosh", x)


@Function("atanh(x)", "The inverse of tanh", "atanh(0.5)", aliases="arctanh", bare=True)
def atanh(value: Value) -> Value:
    x = as_number(value)
    if not has_unknown(x) and reals.compare(reals.absolute(x), ONE) >= 0:
        raise CalcError("atanh needs a number strictly between -1 and 1")
    return ZERO if x == 0 else real("atanh", x)


def _radians(angle: Value, *, remind: bool = True) -> Number:
    quantity = as_quantity(angle)
    if quantity.unit:
        return quantities.convert(quantity, quantities.named("rad"))
    if remind and isinstance(quantity.number, Fraction) and quantity.number:
        note("the angle is in radians; for degrees write 30°")
    return quantity.number


def _sine(x: Number) -> Number:
    half_turns, rest = reals.split(x)
    if x != 0 and rest is not PI:
        return (
            real("sin", x) if has_unknown(x) else (operands_of(x, "asin") or (real("sin", x),))[0]
        )
    turn = reals.split(reals.modulo(half_turns, TWO))[0]
    side, within = (ONE, turn) if turn < 1 else (-ONE, turn - 1)
    acute = min(within, 1 - within)
    known = _SINES.get(int(acute * 180)) if (acute * 180).denominator == 1 else None
    return reals.multiply(side, real("sin_pi", acute) if known is None else known)


def _cosine(x: Number) -> Number:
    if x == 0 or reals.split(x)[1] is PI:
        return _sine(reals.add(x, reals.multiply(HALF, PI)))
    return real("cos", x)


def _over(top: Number, bottom: Number) -> Number:
    if bottom == 0:
        raise CalcError("this function has no value at this angle")
    return reals.divide(top, bottom)


def _equal(a: Number, b: Number) -> bool:
    """True only where it is certain, for fractions and square roots of fractions."""
    if has_unknown(a) or reals.power(a, TWO) != reals.power(b, TWO):
        return False
    return reals.sign(a) == reals.sign(b)

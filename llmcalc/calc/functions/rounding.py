"""Rounding and signs. These keep their argument's unit."""

from collections.abc import Callable
from fractions import Fraction

from llmcalc.calc import operators
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.limits import MAX_SHOWN_DIGITS
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.decimals import rounded_text
from llmcalc.calc.numbers.rationals import ten_to
from llmcalc.calc.numbers.reals import HALF, ZERO, Number
from llmcalc.calc.operators import keeping_unit
from llmcalc.calc.values import Percent, Styled, Value, as_integer, as_number, as_quantity


@Function(
    "round(x, [places])",
    "The nearest value; a half goes away from zero",
    "round(2.675, 2)",
    common=True,
    counted=1,
)
def nearest(x: Value, places: Value = ZERO) -> Value:
    return _to_places(x, places, lambda size: reals.floor(reals.add(size, HALF)))


@Function("roundup(x, [places])", "Rounded away from zero", "roundup(2.01, 1)", counted=1)
def away_from_zero(x: Value, places: Value = ZERO) -> Value:
    return _to_places(x, places, _ceiling)


@Function(
    "trunc(x, [places])", "Rounded toward zero", "trunc(-1.8)", aliases="rounddown", counted=1
)
def toward_zero(x: Value, places: Value = ZERO) -> Value:
    return _to_places(x, places, reals.floor)


@Function("sigfig(x, n)", "Rounded to n significant digits", "sigfig(1234.5, 2)", counted=1)
def significant(x: Value, count: Value) -> Value:
    digits = as_integer(count)
    if not 1 <= digits <= MAX_SHOWN_DIGITS:
        raise CalcError(f"the number of digits must be between 1 and {MAX_SHOWN_DIGITS:,}")

    def rounded(number: Number) -> Number:
        written = rounded_text(number, digits + 30, scientific=True)
        places = digits - 1 - int(written.partition("e")[2] or 0)
        return as_number(nearest(number, Fraction(places)))

    return _as_shown(rounded, x)


@Function("floor(x, [step])", "Rounded down, to a multiple of step", "floor(-3.1)", common=True)
def floor(x: Value, step: Value = None) -> Value:
    return _as_shown(reals.floor, x) if step is None else _to_multiple(floor, x, step)


@Function(
    "ceil(x, [step])",
    "Rounded up, to a multiple of step",
    "ceil(3.1)",
    aliases="ceiling",
    common=True,
)
def ceiling(x: Value, step: Value = None) -> Value:
    return _as_shown(_ceiling, x) if step is None else _to_multiple(ceiling, x, step)


@Function("mround(x, step)", "The nearest multiple of step", "mround(7.13, 0.05)")
def nearest_multiple(x: Value, step: Value) -> Value:
    return _to_multiple(nearest, x, step)


@Function("int(x)", "The whole part of a number that is not negative", "int(7.9)")
def whole_part(x: Value) -> Value:
    if isinstance(x, bool):
        return Fraction(x)
    number = as_quantity(x).number
    if reals.sign(number) < 0 and reals.floor(number) != number:
        raise CalcError("Python and spreadsheets disagree on int of a negative; use trunc or floor")
    return floor(x)


@Function("float(x)", "The number unchanged, for lines written as Python", "float(7) / 2")
def unchanged(x: Value) -> Value:
    return Fraction(x) if isinstance(x, bool) else keeping_unit(lambda number: number, x)


@Function(
    "abs(x)", "The size, without its sign", "abs(-4.2)", aliases="fabs", bare=True, common=True
)
def absolute(x: Value) -> Value:
    return keeping_unit(reals.absolute, x)


@Function("sign(x)", "-1, 0 or 1", "sign(-4.2)", aliases="sgn")
def sign(x: Value) -> Value:
    return Fraction(reals.sign(as_quantity(x).number))


@Function("mod(x, y)", "The remainder, with the sign of y", "mod(-8, 3)")
def modulo(x: Value, y: Value) -> Value:
    return operators.modulo(x, y)


def _ceiling(x: Number) -> Number:
    return -reals.floor(reals.negate(x))


def _to_multiple(to_whole: Callable[[Value], Value], x: Value, step: Value) -> Value:
    if reals.sign(as_quantity(step).number) <= 0:
        raise CalcError("the step must be positive")
    steps = operators.divide(x, step)
    if as_quantity(step).unit and as_quantity(steps).unit:
        raise CalcError("the number and the step measure different things")
    return operators.multiply(to_whole(steps), step)


def _to_places(x: Value, places: Value, to_whole: Callable[[Number], Number]) -> Value:
    """Round the size of `x` and keep its sign."""
    count = as_integer(places)
    if abs(count) > MAX_SHOWN_DIGITS:
        raise CalcError(f"cannot round to more than {MAX_SHOWN_DIGITS:,} places")
    scale = ten_to(count)

    def rounded(number: Number) -> Number:
        size = reals.divide(to_whole(reals.multiply(reals.absolute(number), scale)), scale)
        return reals.negate(size) if size != 0 and reals.sign(number) < 0 else size

    return _as_shown(rounded, x)


def _as_shown(rounding: Callable[[Number], Number], x: Value) -> Value:
    """What has a % sign is rounded in percent, so 12.34% becomes 12% and not 0."""
    typed = isinstance(x, Percent) and not x.named
    if not (typed or (isinstance(x, Styled) and x.style == "percent")):
        return keeping_unit(rounding, x)
    percent = rounding(reals.multiply(as_quantity(x).number, ten_to(2)))
    return Styled(reals.divide(percent, ten_to(2)), "percent")

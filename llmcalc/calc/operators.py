"""What each operator does to each kind of value. On lists they work item by item."""

import operator
from collections.abc import Callable
from datetime import date, time
from fractions import Fraction

from llmcalc.calc import date_arithmetic
from llmcalc.calc.errors import CalcError
from llmcalc.calc.limits import MAX_BITS
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE, ZERO, Number, Real
from llmcalc.calc.units import quantities
from llmcalc.calc.units.unit_names import CLOCK_UNITS
from llmcalc.calc.values import (
    Clock,
    Duration,
    Percent,
    Quantity,
    Value,
    as_integer,
    as_number,
    as_quantity,
    described,
    plain,
    with_unit,
)
from llmcalc.calc.work import check_time

COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def itemwise(function: Callable[..., Value], *values: Value) -> Value:
    """Apply a function to the values, or to each item of those that are lists."""
    check_time()
    lengths = {len(value) for value in values if isinstance(value, list)}
    if not lengths:
        return function(*values)
    if len(lengths) > 1:
        raise CalcError(f"the lists differ in length: {min(lengths)} and {max(lengths)} items")
    return [
        itemwise(function, *(v[index] if isinstance(v, list) else v for v in values))
        for index in range(lengths.pop())
    ]


def add(a: Value, b: Value) -> Value:
    if isinstance(a, Fraction) and isinstance(b, Fraction):
        return reals.add(a, b)
    a, b = plain(a), plain(b)
    if isinstance(a, Clock) and isinstance(b, Clock | Duration):
        a = a.duration()
    if isinstance(b, Clock) and isinstance(a, date | time | Duration):
        b = b.duration()
    if isinstance(a, date | time):
        return date_arithmetic.shift(a, b, 1)
    if isinstance(b, date | time):
        return date_arithmetic.shift(b, a, 1)
    return _timed(quantities.add, a, b, ONE)


def subtract(a: Value, b: Value) -> Value:
    a, b = plain(a), plain(b)
    if isinstance(a, Clock) and isinstance(b, Duration):
        a = a.duration()
    if isinstance(b, Clock) and isinstance(a, date):
        b = b.duration()
    if isinstance(a, date | time):
        return (
            date_arithmetic.difference(a, b)
            if isinstance(b, date | time)
            else date_arithmetic.shift(a, b, -1)
        )
    return _timed(quantities.add, a, b, -ONE)


def multiply(a: Value, b: Value) -> Value:
    return _timed(quantities.multiply, a, b)


def _timed(operation: Callable[..., Value], a: Value, b: Value, *rest: Value) -> Value:
    """An operation on quantities. What it makes of a duration is one too, if it is still a time."""
    x, y = as_quantity(a), as_quantity(b)
    result = operation(x, y, *rest)
    if not isinstance(result, Quantity) or quantities.symbol_of(result.unit) not in CLOCK_UNITS:
        return result
    styles = [q.in_parts for q in (x, y) if isinstance(q, Duration)]
    return Duration(result.number, result.unit, in_parts=any(styles)) if styles else result


def divide(a: Value, b: Value) -> Value:
    return multiply(a, power(b, -ONE))


def negate(value: Value) -> Value:
    if isinstance(value, Percent):
        return Percent(reals.negate(value.number), named=value.named)
    return multiply(-ONE, value)


def power(base: Value, exponent: Value) -> Value:
    quantity = as_quantity(base)
    if quantity.unit:
        return quantities.power(quantity, as_number(exponent))
    return reals.power(quantity.number, as_number(exponent))


def modulo(a: Value, b: Value) -> Value:
    x, y = as_quantity(a), as_quantity(b)
    dividend, divisor, unit = quantities.in_common(x, y if y.unit else Quantity(y.number, x.unit))
    return with_unit(reals.modulo(dividend, divisor), unit)


def floor_divide(a: Value, b: Value) -> Value:
    return keeping_unit(reals.floor, divide(a, b))


def keeping_unit(function: Callable[[Number], Number], value: Value) -> Value:
    quantity = as_quantity(value)
    return with_unit(function(quantity.number), quantity.unit)


def compare(a: Value, b: Value) -> int:
    """-1, 0 or 1 as `a` is less than, equal to or more than `b`."""
    check_time()
    a, b = plain(a), plain(b)
    if isinstance(a, bool) and isinstance(b, bool):
        return a - b
    if isinstance(a, date | time) and isinstance(b, date | time):
        return reals.compare(date_arithmetic.difference(a, b).number, ZERO)
    if isinstance(a, Quantity) or isinstance(b, Quantity):
        a, b = (x.duration() if isinstance(x, Clock) else x for x in (a, b))
    if isinstance(a, date | time) or isinstance(b, date | time):
        raise CalcError(f"cannot compare {described(a)} with {described(b)}")
    x, y, _ = quantities.in_common(as_quantity(a), as_quantity(b))
    return reals.compare(x, y)


def is_true(condition: Value) -> bool:
    """As in Python and in a spreadsheet, any number but 0 counts as true."""
    if isinstance(condition, bool):
        return condition
    if not isinstance(condition, Fraction | Real):
        raise CalcError("the condition must be one comparison, such as x > 0")
    return reals.sign(condition) != 0


def _share_of(share: Value, whole: Value) -> Value:
    if isinstance(share, Quantity) or (isinstance(share, Fraction) and share.denominator == 1):
        raise CalcError('"of" needs a percentage or a fraction before it; otherwise write * or /')
    return multiply(share, whole)


def _percent_off(percent: Value, price: Value) -> Value:
    if not isinstance(percent, Percent):
        raise CalcError('"off" needs a percentage, as in 20% off 80')
    return multiply(price, subtract(ONE, percent))


def _shift(value: Value, places: Value, direction: int) -> Value:
    n, count = as_integer(value), as_integer(places)
    if count < 0 or (direction > 0 and n.bit_length() + count > MAX_BITS):
        raise CalcError("this shift is negative or too large")
    return Fraction(n << count if direction > 0 else n >> count)


def _bitwise(operation: Callable[[int, int], int]) -> Callable[[Value, Value], Value]:
    return lambda a, b: Fraction(operation(as_integer(a), as_integer(b)))


BINARY: dict[str, Callable[[Value, Value], Value]] = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "adjoin": multiply,
    "of": _share_of,
    "off": _percent_off,
    "/": divide,
    "//": floor_divide,
    "mod": modulo,
    "^": power,
    "&": _bitwise(operator.and_),
    "|": _bitwise(operator.or_),
    "xor": _bitwise(operator.xor),
    "<<": lambda a, b: _shift(a, b, 1),
    ">>": lambda a, b: _shift(a, b, -1),
}
UNARY: dict[str, Callable[[Value], Value]] = {
    "-": negate,
    "+": lambda value: value,
    "~": lambda value: Fraction(~as_integer(value)),
    "%": lambda value: Percent(reals.divide(as_number(value), Fraction(100))),
}

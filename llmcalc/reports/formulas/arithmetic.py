"""The calculator's operators as formulas. Each takes the calculator's result, then its operands.

A cell holds a bare number, so a change of unit becomes a factor in the formula.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time
from fractions import Fraction

from llmcalc.calc import CalcError, exchange, operators
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE, TWO, ZERO, Number
from llmcalc.calc.units.quantities import convert, named, symbol_of
from llmcalc.calc.units.unit_names import MONTHS_IN, WORKING_DAY
from llmcalc.calc.values import Clock, Quantity, Unit, Value, as_quantity, with_unit
from llmcalc.reports.formulas.terms import (
    Level,
    NoFormulaError,
    Term,
    as_double,
    as_seen,
    call,
    constant,
    is_percentage,
    is_short,
    unit_of,
    whole_number,
)

WAVERS = "a spreadsheet cannot tell whether its condition chose a percentage or a plain number"
_SETTLED_PLACES = 9
_REMAINDER_PLACES = 12
_LARGEST_QUOTIENT = 1e12  # Excel's MOD gives an error past this
_SIGNS = {"==": "=", "!=": "<>"}
_DAY = named("day")


def plus(a: Term, b: Term, sign: str = "+") -> Term:
    near = a.near + b.near if sign == "+" else a.near - b.near
    return Term(f"{a.within(Level.SUM)}{sign}{b.within(Level.PRODUCT)}", near, Level.SUM)


def times(a: Term, b: Term, sign: str = "*") -> Term:
    near = a.near * b.near if sign == "*" else a.near / b.near
    return Term(f"{a.within(Level.PRODUCT)}{sign}{b.within(Level.POWER)}", near, Level.PRODUCT)


def raised(a: Term, b: Term) -> Term:
    """A spreadsheet reads -2^2 as 4 and 2^3^2 as 64, so whatever could be misread is bracketed."""
    if (a.near < 0 and not b.near.is_integer()) or a.near == b.near == 0:
        raise NoFormulaError("spreadsheets disagree on this power")
    return Term(f"{a.within(Level.ATOM)}^{b.within(Level.ATOM)}", a.near**b.near, Level.POWER)


def negate(result: Value, a: Term) -> Term:
    return replace(a, text=f"-{a.within(Level.ATOM)}", near=-a.near, level=Level.POWER)


def percent(result: Value, a: Term) -> Term:
    if a.is_typed and a.text.replace(".", "").isdecimal():
        return replace(a, text=f"{a.text}%", near=a.near / 100)
    return times(a, whole_number(100), "/")


def scaled(a: Term, factor: Number) -> Term:
    if factor == 1:
        return a
    if not isinstance(factor, Fraction) or (is_short(factor) and factor.numerator != 1):
        return times(a, constant(factor))
    if is_short(1 / factor):
        return times(a, constant(1 / factor), "/")
    top, bottom = map(Fraction, factor.as_integer_ratio())
    if is_short(top) and is_short(bottom):
        return times(times(a, constant(top)), constant(bottom), "/")
    return times(a, Term(repr(float(factor)), float(factor)))


def in_unit(a: Term, unit: Unit) -> Term:
    if a.unit == unit:
        return a
    if {a.unit, unit} in ({named("°"), ()}, {named("°"), named("rad")}):
        name, turn = ("DEGREES", math.degrees) if unit == named("°") else ("RADIANS", math.radians)
        return call(name, a, near=turn(a.near))
    try:
        zero, one = (convert(Quantity(number, a.unit), unit) for number in (ZERO, ONE))
    except CalcError:
        if a.unit:
            raise NoFormulaError("this change of unit is not a simple factor") from None
        return a  # beside money a plain number is money, and zero is zero in any unit
    stretched = scaled(a, reals.subtract(one, zero))
    if zero == 0:
        return stretched
    return plus(stretched, constant(reals.absolute(zero)), "+" if reals.sign(zero) > 0 else "-")


def converted(result: Value, a: Term) -> Term:
    return in_unit(as_duration(a), unit_of(result))


def at_rate(target: Unit, result: Value, amount: Term, rate: Term) -> Term:
    """The calculator knows which way round the rate goes, so it is asked about 1 and 2."""
    one = with_unit(ONE, amount.unit)
    at_one, at_two = (
        as_quantity(exchange.at_rate(target, one, with_unit(number, rate.unit))).number
        for number in (ONE, TWO)
    )
    return scaled(times(amount, rate, "*" if reals.compare(at_two, at_one) > 0 else "/"), at_one)


def add(sign: str, result: Value, a: Term, b: Term) -> Term:
    if _is_moment(a) and _is_moment(b):
        days = replace(plus(a, b, sign), value=Quantity(ONE, _DAY))
        return days if isinstance(result, date) else in_unit(days, unit_of(result))
    if not isinstance(result, date | time):
        a, b = as_duration(a), as_duration(b)
    if _is_moment(a) or _is_moment(b):
        return _shift(sign, *((a, b) if _is_moment(a) else (b, a)))
    if b.wavers or (a.wavers and is_percentage(b.value)):
        raise NoFormulaError(WAVERS)
    if is_percentage(b.value) and not is_percentage(a.value) and a.text != "1":
        return times(a, plus(whole_number(1), b, sign))  # 80 + 15% is 92
    unit = unit_of(result)
    if any(symbol_of(part.unit) in ("°C", "°F") for part in (a, b)):
        if {symbol_of(part.unit)[-2:] for part in (a, b)} != {symbol_of(unit)[-2:]}:
            raise NoFormulaError("it adds temperatures on different scales")
        return plus(a, b, sign)
    return plus(in_unit(a, unit), in_unit(b, unit), sign)


def as_duration(a: Term) -> Term:
    """A spreadsheet holds 1:30 as a share of a day, and the calculator takes it for 1.5 hours."""
    if not isinstance(a.value, Clock):
        return a
    return replace(times(a, whole_number(24)), value=a.value.duration())


def _is_moment(a: Term) -> bool:
    return isinstance(a.value, date | time)


def _shift(sign: str, moment: Term, duration: Term) -> Term:
    symbol = symbol_of(duration.unit)
    if symbol not in (*MONTHS_IN, WORKING_DAY):
        later = plus(moment, in_unit(duration, _DAY), sign)
        is_time = isinstance(moment.value, time)
        return call("MOD", later, whole_number(1), near=later.near % 1) if is_time else later
    if isinstance(moment.value, datetime):
        raise NoFormulaError("a spreadsheet would drop the time of day")
    name, step = ("WORKDAY", duration.unit) if symbol == WORKING_DAY else ("EDATE", named("month"))
    count = in_unit(duration, step)
    count = negate(None, count) if sign == "-" else count
    day = operators.add(moment.value, Quantity(Fraction(int(count.near)), step))
    return call(name, moment, count, near=as_double(day))


def multiply(result: Value, a: Term, b: Term, sign: str = "*") -> Term:
    a, b = as_duration(a), as_duration(b)
    one = operators.BINARY[sign](with_unit(ONE, a.unit), with_unit(ONE, b.unit))
    is_bare_unit = b.text == "1" and bool(b.unit)  # the h of $15/h
    return scaled(a if is_bare_unit else times(a, b, sign), as_quantity(one).number)


def divide(result: Value, a: Term, b: Term) -> Term:
    return multiply(result, a, b, "/")


def power(result: Value, a: Term, b: Term) -> Term:
    a = as_duration(a)
    if a.unit and not b.is_typed:
        raise NoFormulaError("its unit would change with its exponent")
    one = operators.power(Quantity(ONE, a.unit), b.value) if a.unit else ONE
    return scaled(raised(a, b), as_quantity(one).number)


def percent_off(result: Value, share: Term, price: Term) -> Term:
    return times(price, plus(whole_number(1), share, "-"))


def settled(a: Term, places: int = _SETTLED_PLACES) -> Term:
    """Less the error of binary arithmetic, which would make INT((1.2-1.1)*10) zero."""
    if a.is_given:
        return a
    return call("ROUND", a, whole_number(places), near=round(a.near, places))


def floor(a: Term) -> Term:
    return call("INT", a := settled(a), near=float(math.floor(a.near)))


def floor_divide(result: Value, a: Term, b: Term) -> Term:
    return floor(divide(result, a, b))


def modulo(result: Value, a: Term, b: Term) -> Term:
    """MOD(1,0.1) is 0.1 in Excel, so it is used only with a whole divisor that cannot change."""
    a, b = as_duration(a), as_duration(b)
    a, b = (in_unit(part, unit_of(result)) if part.unit else part for part in (a, b))
    if b.is_typed and b.near.is_integer() and abs(a.near / b.near) < _LARGEST_QUOTIENT:
        return call("MOD", a := settled(a), b, near=a.near % b.near)
    return settled(plus(a, times(b, floor(times(a, b, "/"))), "-"), _REMAINDER_PLACES)


def compare(signs: list[str], result: Value, *parts: Term) -> Term:
    """A spreadsheet would read 1 < 2 < 3 as TRUE < 3."""
    tests = []
    for sign, a, b in zip(signs, parts, parts[1:], strict=False):
        if a.unit or b.unit:
            a, b = as_duration(a), as_duration(b)
        b = in_unit(b, a.unit) if a.unit else _as_plain(b)
        holds = operators.COMPARISONS[sign](reals.compare(as_seen(a.near), as_seen(b.near)), 0)
        text = f"{a.within(Level.SUM)}{_SIGNS.get(sign, sign)}{b.within(Level.SUM)}"
        tests.append(Term(text, float(holds), Level.COMPARISON))
    return call("AND", *tests, near=min(t.near for t in tests)) if tests[1:] else tests[0]


def _as_plain(a: Term) -> Term:
    try:
        return in_unit(a, ())
    except NoFormulaError:  # money, or anything beside zero
        return a


BINARY: dict[str, Callable[..., Term]] = {
    "+": lambda *given: add("+", *given),
    "-": lambda *given: add("-", *given),
    "*": multiply,
    "adjoin": multiply,
    "of": multiply,
    "off": percent_off,
    "/": divide,
    "//": floor_divide,
    "mod": modulo,
    "^": power,
}
UNARY: dict[str, Callable[..., Term]] = {"-": negate, "+": lambda result, a: a, "%": percent}

"""Loans and investments, with a spreadsheet's argument order and signs: money paid is negative.

pmt, pv, fv, nper and rate rearrange one equation:  pv × growth + pmt × annuity + fv = 0.
"""

from fractions import Fraction

from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.lists import items_of
from llmcalc.calc.functions.powers import logarithm
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.numbers.reals import (
    ONE,
    ZERO,
    Number,
    add,
    compare,
    divide,
    has_unknown,
    multiply,
    negate,
    power,
    sign,
    subtract,
)
from llmcalc.calc.units import quantities
from llmcalc.calc.units.unit_names import CURRENCIES
from llmcalc.calc.values import (
    Quantity,
    Unit,
    Value,
    as_day,
    as_integer,
    as_number,
    as_quantity,
    with_unit,
)
from llmcalc.calc.work import check_time, note

_SIGNS = "money paid out is negative"


@Function(
    "pmt(rate, nper, pv, [fv], [type])",
    "The payment each period. A type of 1 pays at the start of each",
    "pmt(6.5%/12, 360, 300000)",
    blanks=True,
    common=True,
)
def payment(rate: Value, periods: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO) -> Value:
    (present, future), unit = amounts_of(pv, fv)
    growth, annuity = factors(as_rate(rate), as_number(periods), when)
    return with_unit(negate(divide(add(multiply(present, growth), future), annuity)), unit)


@Function(
    "pv(rate, nper, pmt, [fv], [type])",
    "The present value",
    "pv(5%, 10, -100)",
    blanks=True,
    common=True,
)
def present_value(
    rate: Value, periods: Value, pmt: Value, fv: Value = ZERO, when: Value = ZERO
) -> Value:
    (each, future), unit = amounts_of(pmt, fv)
    growth, annuity = factors(as_rate(rate), as_number(periods), when)
    return with_unit(negate(divide(add(multiply(each, annuity), future), growth)), unit)


@Function(
    "fv(rate, nper, pmt, [pv], [type])",
    "The future value",
    "fv(10%, 2, -100, -1000)",
    blanks=True,
    common=True,
)
def future_value(
    rate: Value, periods: Value, pmt: Value, pv: Value = ZERO, when: Value = ZERO
) -> Value:
    (each, present), unit = amounts_of(pmt, pv)
    growth, annuity = factors(as_rate(rate), as_number(periods), when)
    return with_unit(negate(add(multiply(present, growth), multiply(each, annuity))), unit)


@Function(
    "nper(rate, pmt, pv, [fv], [type])",
    "The number of periods",
    "nper(1%, -100, 1000)",
    blanks=True,
    common=True,
)
def period_count(rate: Value, pmt: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO) -> Value:
    (each, present, future), _ = amounts_of(pmt, pv, fv)
    r = as_rate(rate)
    if r == 0:
        return negate(divide(add(present, future), each))
    forever = divide(multiply(each, _timing(r, when)), r)
    top, bottom = subtract(forever, future), add(forever, present)
    if not (has_unknown(top) or has_unknown(bottom)) and sign(top) * sign(bottom) <= 0:
        raise CalcError(f"these payments never reach that value ({_SIGNS})")
    return logarithm(divide(top, bottom), add(ONE, r))


@Function(
    "rate(nper, pmt, pv, [fv], [type], [guess])",
    "The interest rate each period, or a list if there are several. A guess is not needed",
    "rate(48, -200, 8000)",
    blanks=True,
    lists=True,
    common=True,
)
def interest_rate(
    periods: Value, pmt: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO, guess: Value = None
) -> Value:
    from llmcalc.calc.returns import rates

    (each, present, future), _ = amounts_of(pmt, pv, fv)
    n = as_number(periods)
    if sign(n) <= 0:
        raise CalcError("the number of periods must be positive")

    def balance(r: Number) -> Number:
        growth, annuity = factors(r, n, when)
        return add(add(multiply(present, growth), multiply(each, annuity)), future)

    return rates(balance)


@Function(
    "npv(rate, flow, …)",
    "The net present value; the first flow comes after one period",
    "npv(10%, 110, 121)",
    lists=True,
    common=True,
)
def net_present_value(rate: Value, *flows: Value) -> Value:
    amounts, unit = amounts_of(*_flows(flows))
    note("as in a spreadsheet, the first flow is discounted by one period")
    return with_unit(_discounted([ZERO, *amounts], as_rate(rate)), unit)


@Function(
    "irr(flow, …)",
    "The internal rate of return, or a list if there are several",
    "irr(-100, 60, 60)",
    lists=True,
    common=True,
)
def internal_rate(*flows: Value) -> Value:
    from llmcalc.calc.returns import internal_rates

    if len(flows) == 2 and isinstance(flows[0], list):  # a spreadsheet's guess, which is not needed
        flows = flows[:1]
    return internal_rates(amounts_of(*_flows(flows))[0])


@Function(
    "xnpv(rate, flows, dates)",
    "The value of dated flows on the first date, at a yearly rate; a year is 365 days",
    "xnpv(10%, [-100, 121], [2025-01-01, 2026-01-01])",
    lists=True,
    common=True,
)
def dated_present_value(rate: Value, flows: Value, dates: Value) -> Value:
    dated, unit = _dated(flows, dates)
    growth = add(ONE, as_rate(rate))
    total: Number = ZERO
    for years, amount in dated:
        check_time()
        total = add(total, multiply(amount, power(growth, -years)))
    return with_unit(total, unit)


@Function(
    "xirr(flows, dates, [guess])",
    "The yearly rate of return of dated flows, or a list if there are several",
    "xirr([-100, 110], [2025-01-01, 2025-10-01])",
    lists=True,
    common=True,
)
def dated_internal_rate(flows: Value, dates: Value, guess: Value = None) -> Value:
    from llmcalc.calc.returns import dated_rates

    return dated_rates(_dated(flows, dates)[0])


@Function(
    "cagr(start, end, years)",
    "The yearly rate that compounds start into end",
    "cagr(1000, 1331, 3)",
    common=True,
)
def growth_rate(start: Value, end: Value, years: Value) -> Value:
    (first, last), _ = amounts_of(start, end)
    span = as_quantity(years)
    count = quantities.convert(span, quantities.named("year")) if span.unit else span.number
    if not has_unknown(count) and sign(count) <= 0:
        raise CalcError("the time must be positive")
    growth = divide(last, first)
    if not has_unknown(growth) and (sign(growth) < 0 or sign(first) < 0):
        raise CalcError("a growth rate needs a positive start, and an end that is not negative")
    return subtract(power(growth, divide(ONE, count)), ONE)


@Function("rri(nper, pv, fv)", "The same, in a spreadsheet's order", "rri(3, 1000, 1331)")
def equivalent_rate(periods: Value, pv: Value, fv: Value) -> Value:
    return growth_rate(pv, fv, as_number(periods))


@Function("effect(rate, periods)", "The effective yearly rate of a nominal one", "effect(12%, 12)")
def effective_rate(rate: Value, periods: Value) -> Value:
    n = _periods_a_year(periods)
    return subtract(power(add(ONE, divide(as_rate(rate), n)), n), ONE)


@Function(
    "nominal(rate, periods)", "The nominal yearly rate of an effective one", "nominal(21%, 2)"
)
def nominal_rate(rate: Value, periods: Value) -> Value:
    n = _periods_a_year(periods)
    return multiply(n, subtract(power(add(ONE, as_rate(rate)), 1 / n), ONE))


def _periods_a_year(periods: Value) -> Fraction:
    if (count := as_integer(periods)) < 1:
        raise CalcError("the number of periods must be positive")
    return Fraction(count)


def _dated(flows: Value, dates: Value) -> tuple[list[tuple[Fraction, Number]], Unit]:
    """Each flow after its years from the first date, and the flows' currency."""
    if not (isinstance(flows, list) and isinstance(dates, list)):
        raise CalcError("give a list of cash flows, then a list of their dates")
    if len(flows) != len(dates):
        raise CalcError(f"the lists differ in length: {len(flows)} flows and {len(dates)} dates")
    amounts, unit = amounts_of(*_flows((flows,)))
    days = [as_day(day) for day in dates]
    years = (Fraction((day - days[0]).days, 365) for day in days)
    return list(zip(years, amounts, strict=True)), unit


def _flows(flows: tuple[Value, ...]) -> list[Value]:
    if any(flow is None or (isinstance(flow, list) and None in flow) for flow in flows):
        raise CalcError("a cash flow is empty; give 0 for a period with none")
    return items_of(flows)


def _discounted(amounts: list[Number], rate: Number) -> Number:
    total: Number = ZERO
    for amount in reversed(amounts):
        check_time()
        total = add(amount, divide(total, add(ONE, rate)))
    return total


def amounts_of(*values: Value) -> tuple[list[Number], Unit]:
    """Sums of money as plain numbers, and the currency that they share."""
    sums = [as_quantity(value) for value in values]
    unit = next((quantity.unit for quantity in sums if quantity.unit), ())
    if unit and quantities.symbol_of(unit) not in CURRENCIES:
        raise CalcError("give each amount as a plain number or a sum of money")
    return [quantities.convert(Quantity(q.number, q.unit or unit), unit) for q in sums], unit


def as_rate(value: Value) -> Number:
    rate = as_number(value)
    if not has_unknown(rate) and compare(rate, -ONE) <= 0:
        raise CalcError("the rate must be above -100%")
    if isinstance(rate, Fraction) and rate > Fraction(1, 4) and isinstance(value, Fraction):
        note("the rate is above 25% a period; five percent is written 5% or 0.05")
    return rate


def factors(rate: Number, periods: Number, when: Value) -> tuple[Number, Number]:
    """What 1 grows to, and what a payment of 1 each period grows to."""
    timing = _timing(rate, when)
    if rate == 0:
        return ONE, periods
    growth = power(add(ONE, rate), periods)
    return growth, multiply(timing, divide(subtract(growth, ONE), rate))


def _timing(rate: Number, when: Value) -> Number:
    if when not in (0, 1):
        raise CalcError("type is 0 for payments at the end of each period, or 1 for the start")
    return add(ONE, rate) if when == 1 else ONE

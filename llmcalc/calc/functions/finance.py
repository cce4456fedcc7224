"""Loans and investments, with a spreadsheet's argument order and signs: money paid is negative.

All but npv and irr rearrange one equation:  pv × growth + pmt × annuity + fv = 0.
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
from llmcalc.calc.values import Quantity, Unit, Value, as_number, as_quantity, with_unit
from llmcalc.calc.work import check_time, note

_SIGNS = "money paid out is negative"


@Function(
    "pmt(rate, nper, pv, [fv], [type])",
    "The payment each period. A type of 1 pays at the start of each",
    "pmt(6.5%/12, 360, 300000)",
    common=True,
)
def payment(rate: Value, periods: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO) -> Value:
    (present, future), unit = _amounts(pv, fv)
    growth, annuity = _factors(_rate(rate), as_number(periods), when)
    return with_unit(negate(divide(add(multiply(present, growth), future), annuity)), unit)


@Function("pv(rate, nper, pmt, [fv], [type])", "The present value", "pv(5%, 10, -100)", common=True)
def present_value(
    rate: Value, periods: Value, pmt: Value, fv: Value = ZERO, when: Value = ZERO
) -> Value:
    (each, future), unit = _amounts(pmt, fv)
    growth, annuity = _factors(_rate(rate), as_number(periods), when)
    return with_unit(negate(divide(add(multiply(each, annuity), future), growth)), unit)


@Function(
    "fv(rate, nper, pmt, [pv], [type])", "The future value", "fv(10%, 2, -100, -1000)", common=True
)
def future_value(
    rate: Value, periods: Value, pmt: Value, pv: Value = ZERO, when: Value = ZERO
) -> Value:
    (each, present), unit = _amounts(pmt, pv)
    growth, annuity = _factors(_rate(rate), as_number(periods), when)
    return with_unit(negate(add(multiply(present, growth), multiply(each, annuity))), unit)


@Function(
    "nper(rate, pmt, pv, [fv], [type])",
    "The number of periods",
    "nper(1%, -100, 1000)",
    common=True,
)
def period_count(rate: Value, pmt: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO) -> Value:
    (each, present, future), _ = _amounts(pmt, pv, fv)
    r = _rate(rate)
    if r == 0:
        return negate(divide(add(present, future), each))
    forever = divide(multiply(each, _timing(r, when)), r)
    top, bottom = subtract(forever, future), add(forever, present)
    if not (has_unknown(top) or has_unknown(bottom)) and sign(top) * sign(bottom) <= 0:
        raise CalcError(f"these payments never reach that value ({_SIGNS})")
    return logarithm(divide(top, bottom), add(ONE, r))


@Function(
    "rate(nper, pmt, pv, [fv], [type])",
    "The interest rate each period",
    "rate(48, -200, 8000)",
    lists=True,
    common=True,
)
def interest_rate(
    periods: Value, pmt: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO
) -> Value:
    from llmcalc.calc.solve import rates

    (each, present, future), _ = _amounts(pmt, pv, fv)
    n = as_number(periods)
    if sign(n) <= 0:
        raise CalcError("the number of periods must be positive")

    def balance(r: Number) -> Number:
        growth, annuity = _factors(r, n, when)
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
    amounts, unit = _amounts(*_flows(flows))
    note("as in a spreadsheet, the first flow is discounted by one period")
    return with_unit(_discounted([ZERO, *amounts], _rate(rate)), unit)


@Function(
    "irr(flow, …)",
    "The internal rate of return, or a list if there are several",
    "irr(-100, 60, 60)",
    lists=True,
    common=True,
)
def internal_rate(*flows: Value) -> Value:
    from llmcalc.calc.solve import internal_rates

    if len(flows) == 2 and isinstance(flows[0], list):  # a spreadsheet's guess, which is not needed
        flows = flows[:1]
    return internal_rates(_amounts(*_flows(flows))[0])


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


def _amounts(*values: Value) -> tuple[list[Number], Unit]:
    """Sums of money as plain numbers, and the currency that they share."""
    sums = [as_quantity(value) for value in values]
    unit = next((quantity.unit for quantity in sums if quantity.unit), ())
    if unit and quantities.symbol_of(unit) not in CURRENCIES:
        raise CalcError("give each amount as a plain number or a sum of money")
    return [quantities.convert(Quantity(q.number, q.unit or unit), unit) for q in sums], unit


def _rate(value: Value) -> Number:
    rate = as_number(value)
    if not has_unknown(rate) and compare(rate, -ONE) <= 0:
        raise CalcError("the rate must be above -100%")
    if isinstance(rate, Fraction) and rate > Fraction(1, 4) and isinstance(value, Fraction):
        note("the rate is above 25% a period; five percent is written 5% or 0.05")
    return rate


def _factors(rate: Number, periods: Number, when: Value) -> tuple[Number, Number]:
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

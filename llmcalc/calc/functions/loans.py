"""How a loan's payments divide into interest and principal. The signs are those of pmt."""

from decimal import Decimal
from fractions import Fraction

from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.finance import amounts_of, as_rate, factors, payment
from llmcalc.calc.functions.registry import Function, special
from llmcalc.calc.functions.rounding import nearest
from llmcalc.calc.limits import MAX_PAYMENTS
from llmcalc.calc.numbers.reals import (
    ONE,
    ZERO,
    Number,
    absolute,
    add,
    compare,
    divide,
    multiply,
    negate,
    sign,
    subtract,
)
from llmcalc.calc.units.quantities import symbol_of
from llmcalc.calc.values import Schedule, Value, as_integer, as_number, as_quantity, with_unit
from llmcalc.calc.work import check_time, note
from llmcalc.core.kinds import Kind

_WITHOUT_CENTS = ("¥", "₩", "KRW")
_MAX_CENTS = 10**28  # Decimal keeps this many digits


class _Loan:
    def __init__(self, rate: Value, periods: Value, pv: Value, fv: Value, when: Value) -> None:
        self.rate, self.periods, self.when = as_rate(rate), as_number(periods), when
        if compare(self.periods, ZERO) <= 0:
            raise CalcError("the number of periods must be positive")
        (self.present, _), self.unit = amounts_of(pv, fv)
        self.payment = as_quantity(payment(rate, periods, pv, fv, when)).number

    def period(self, given: Value) -> int:
        period = as_integer(given)
        if period < 1 or compare(Fraction(period), self.periods) > 0:
            raise CalcError("the period must be from 1 to the number of periods")
        return period

    def balance(self, paid: int) -> Number:
        """What is owed just after that many payments."""
        growth, annuity = factors(self.rate, Fraction(paid), self.when)
        owed = add(multiply(self.present, growth), multiply(self.payment, annuity))
        return divide(owed, add(ONE, self.rate)) if paid and self.when == 1 else owed

    def interest(self, period: int) -> Number:
        if period == 1 and self.when == 1:
            return ZERO
        return negate(multiply(self.rate, self.balance(period - 1)))

    def repaid(self, start: Value, end: Value) -> tuple[Number, Number]:
        """The interest and the principal in a run of payments."""
        first, last = self.period(start), self.period(end)
        if last < first:
            raise CalcError("the first period must not come after the last")
        principal = subtract(self.balance(last), self.balance(first - 1))
        return subtract(multiply(self.payment, Fraction(last - first + 1)), principal), principal


@Function(
    "ipmt(rate, period, nper, pv, [fv], [type])",
    "The interest in one payment",
    "ipmt(6%/12, 1, 360, 300000)",
    blanks=True,
    common=True,
)
def interest_part(
    rate: Value, period: Value, periods: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO
) -> Value:
    loan = _Loan(rate, periods, pv, fv, when)
    return with_unit(loan.interest(loan.period(period)), loan.unit)


@Function(
    "ppmt(rate, period, nper, pv, [fv], [type])",
    "The principal in one payment",
    "ppmt(6%/12, 1, 360, 300000)",
    blanks=True,
    common=True,
)
def principal_part(
    rate: Value, period: Value, periods: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO
) -> Value:
    loan = _Loan(rate, periods, pv, fv, when)
    return with_unit(subtract(loan.payment, loan.interest(loan.period(period))), loan.unit)


@Function(
    "cumipmt(rate, nper, pv, start, end, [type])",
    "The interest in the payments from start to end",
    "cumipmt(6%/12, 360, 300000, 1, 12)",
    common=True,
)
def total_interest(
    rate: Value, periods: Value, pv: Value, start: Value, end: Value, when: Value = ZERO
) -> Value:
    loan = _Loan(rate, periods, pv, ZERO, when)
    return with_unit(loan.repaid(start, end)[0], loan.unit)


@Function(
    "cumprinc(rate, nper, pv, start, end, [type])",
    "The principal in the payments from start to end",
    "cumprinc(6%/12, 360, 300000, 1, 12)",
    common=True,
)
def total_principal(
    rate: Value, periods: Value, pv: Value, start: Value, end: Value, when: Value = ZERO
) -> Value:
    loan = _Loan(rate, periods, pv, ZERO, when)
    return with_unit(loan.repaid(start, end)[1], loan.unit)


AMORTIZE = Function(
    "amortize(rate, nper, pv, [fv], [type], [extra], [first], [last])",
    "A loan's payments in cents, with any extra paid in each period from first to last",
    "amortize(1%, 12, 1000)",
    aliases="amortise amortization amortisation",
    blanks=True,
)
special(__name__, AMORTIZE)


def schedule(
    rate: Value, periods: Value, pv: Value, fv: Value = ZERO, when: Value = ZERO, *extra: Value
) -> Schedule:
    count = as_integer(periods)
    if not 1 <= count <= MAX_PAYMENTS:
        raise CalcError(f"a table may have from 1 to {MAX_PAYMENTS:,} payments")
    loan = _Loan(rate, periods, pv, fv, when)
    places = 0 if symbol_of(loan.unit) in _WITHOUT_CENTS else 2
    scale = Fraction(10**places)

    def cents(amount: Number) -> int:
        return as_integer(nearest(multiply(amount, scale)))

    def written(amount: int) -> Decimal:
        if abs(amount) >= _MAX_CENTS:
            raise CalcError("these amounts are too large for a table")
        return Decimal(amount).scaleb(-places)

    owed, each = cents(loan.present), cents(loan.payment)
    left = cents(loan.balance(count)) if as_quantity(fv).number != 0 else 0
    side = -1 if (owed or left) < 0 else 1  # so that what is owed is positive
    extras = [side * cents(amount) for amount in _extras(loan, pv, *extra)]
    if any(extras) and (left or not owed):
        raise CalcError("extra payments need a loan that is paid off in full, with no fv")
    rows = []
    for period in range(1, count + 1):
        check_time()
        interest = 0 if period == 1 and when == 1 else -cents(multiply(loan.rate, owed / scale))
        paid = each - (extras[period - 1] if period <= len(extras) else 0)
        settles = period == count or (not left and (owed + paid - interest) * side <= 0)
        principal = left - owed if settles else paid - interest
        owed += principal
        amounts = (interest + principal, interest, principal, owed * side)
        rows.append((period, *map(written, amounts)))
        if settles:
            break
    note("amounts are rounded, and the last payment makes up the difference")
    if any(extras):
        note("each payment includes its extra, which shortens the loan")
    if each < 0:
        note("money paid out is negative, as in pmt")
    money = ("payment", "interest", "principal", "balance")
    columns = dict(zip(("period", *money), zip(*rows, strict=True), strict=True))
    table = Schedule(columns, kinds=dict.fromkeys(money, Kind.MONEY))
    table.currency = loan.unit
    return table


def _extras(
    loan: _Loan, pv: Value, extra: Value = ZERO, first: Value = ZERO, last: Value = ZERO
) -> list[Number]:
    """What is paid beyond the payment in each period, whichever sign it was given."""
    start, end = loan.period(first or ONE), loan.period(last or loan.periods)
    if end < start:
        raise CalcError("the first period must not come after the last")
    each = extra if isinstance(extra, list) else [extra] * (end - start + 1)
    if len(each) > end - start + 1:
        raise CalcError("there are more extra payments than periods")
    (_, *amounts), _ = amounts_of(pv, *each)
    if {-1, 1} <= set(map(sign, amounts)):
        raise CalcError("give every extra payment the same sign")
    return [*[ZERO] * (start - 1), *map(absolute, amounts)]

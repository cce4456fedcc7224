"""Finds the rates of return at which cash flows are worth nothing."""

from fractions import Fraction
from itertools import pairwise

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import balls, reals, roots
from llmcalc.calc.numbers.reals import ONE, ZERO, Number
from llmcalc.calc.solve import (
    FAR,
    Equation,
    is_manageable,
    one_or_several,
    polynomial_roots,
    solutions,
    tidied,
)
from llmcalc.calc.values import Value
from llmcalc.calc.work import check_time

_NO_RATE = "no rate fits; money paid out must be negative, and money received positive"


def rates(balance: Equation) -> Value:
    """The interest rates, above -100%, that bring a balance to zero."""
    found = [rate for rate in solutions(balance, [-ONE, FAR])[0] if rate != -1]
    if balance(Fraction(0)) == 0 and 0 not in found:  # the general formula divides by the rate
        found.append(Fraction(0))
    if not found:
        raise CalcError(_NO_RATE)
    return one_or_several(found, "rates")


def internal_rates(flows: list[Number]) -> Value:
    if not all(isinstance(flow, Fraction) for flow in flows):
        raise CalcError("round the cash flows first")
    coefficients = [fmpq(*reals.split(flow)[0].as_integer_ratio()) for flow in reversed(flows)]
    in_growth = fmpq_poly(coefficients)  # the flows' final value, as a polynomial in 1 + rate
    if in_growth.degree() < 1:
        raise CalcError(_NO_RATE)
    if is_manageable(in_growth):
        growths = [g for g in polynomial_roots(in_growth) if reals.sign(g) > 0]
    else:
        growths = roots.search(_evaluating(in_growth), FAR**-1, FAR, centre=ONE)
        growths = [tidied(g, lambda x: _vanishes(in_growth, x)) for g in growths]
    if not growths:
        raise CalcError(_NO_RATE)
    return one_or_several([reals.subtract(growth, ONE) for growth in growths], "rates")


def dated_rates(flows: list[tuple[Fraction, Number]]) -> Value:
    """The yearly rates, given each flow after its time in years."""
    by_time: dict[Fraction, Number] = {}
    for years, amount in flows:
        by_time[years] = reals.add(by_time.get(years, ZERO), amount)
    terms = [(years, by_time[years]) for years in sorted(by_time) if by_time[years] != 0]
    enclosed: dict[int, list[tuple[arb, arb]]] = {}  # by precision

    def worth(growth: arb) -> arb:
        if ctx.prec not in enclosed:
            enclosed[ctx.prec] = [(balls.to_ball(-t), balls.enclose(a, ctx.prec)) for t, a in terms]
        logarithm = growth.log()
        return sum((a * (t * logarithm).exp() for t, a in enclosed[ctx.prec]), arb(0))

    def holds(growth: Fraction) -> bool:
        total: Number = ZERO
        for years, amount in terms:
            check_time()
            total = reals.add(
                total, reals.multiply(amount, reals.power(growth, terms[0][0] - years))
            )
        return total == 0

    # There are no more rates than changes of sign.
    changes = sum(a != b for a, b in pairwise(reals.sign(amount) for _, amount in terms))
    if changes == 1:
        growths = roots.only_positive(worth)
    else:
        growths = roots.search(worth, 1 / FAR, FAR, centre=ONE, holds=holds) if changes else []
    if not growths:
        raise CalcError(_NO_RATE)
    return one_or_several([reals.subtract(tidied(g, holds), ONE) for g in growths], "rates")


def _evaluating(polynomial: fmpq_poly) -> roots.BallFunction:
    whole = polynomial.numer()
    return lambda x: arb_poly(whole)(x)


def _vanishes(polynomial: fmpq_poly, x: Fraction) -> bool:
    return bool(polynomial(fmpq(*x.as_integer_ratio())) == 0)

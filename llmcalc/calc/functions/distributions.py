"""The normal, t and binomial distributions, and two tests, with a spreadsheet's arguments."""

from fractions import Fraction
from math import comb

from llmcalc.calc import operators
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.lists import items_of, mean, total
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.functions.series import pairs
from llmcalc.calc.numbers.reals import (
    HALF,
    ONE,
    PI,
    TWO,
    ZERO,
    Number,
    Real,
    add,
    compare,
    divide,
    exp,
    has_unknown,
    multiply,
    negate,
    power,
    real,
    sign,
    subtract,
)
from llmcalc.calc.operators import is_true
from llmcalc.calc.units.quantities import convert
from llmcalc.calc.values import Value, as_integer, as_number, as_quantity
from llmcalc.calc.work import note

_EXACT_TRIALS = 1000
_MOST_TRIALS = 10**9
_LEAST_EXPECTED = 5  # the usual rule for the normal approximation


@Function(
    "normcdf(x, [mean], [stdev])",
    "The chance that a normal variable is at most x",
    "normcdf(1.96)",
    aliases="normsdist",
)
def normal_cdf(x: Value, centre: Value = ZERO, spread: Value = ONE) -> Value:
    z = _standard(x, centre, spread)
    return HALF if z == 0 else multiply(HALF, real("erfc", negate(divide(z, power(TWO, HALF)))))


@Function(
    "normdist(x, mean, stdev, cumulative)",
    "The same, or if cumulative is false the density",
    "normdist(130, 100, 15, true)",
    aliases="norm.dist",
)
def normal(x: Value, centre: Value, spread: Value, cumulative: Value) -> Value:
    if is_true(cumulative):
        return normal_cdf(x, centre, spread)
    height = exp(multiply(-HALF, power(_standard(x, centre, spread), TWO)))
    return operators.divide(divide(height, power(multiply(TWO, PI), HALF)), spread)


@Function(
    "norm.s.dist(z, cumulative)",
    "The same, for a mean of 0 and a stdev of 1",
    "norm.s.dist(1, true)",
)
def standard_normal(z: Value, cumulative: Value) -> Value:
    return normal(z, ZERO, ONE, cumulative)


@Function(
    "norminv(p, [mean], [stdev])",
    "The value that a normal variable is below with chance p",
    "norminv(97.5%)",
    aliases="norm.inv normsinv norm.s.inv",
    common=True,
)
def normal_inverse(p: Value, centre: Value = ZERO, spread: Value = ONE) -> Value:
    chance = _chance(p)
    _check_spread(spread)
    if chance == HALF:
        return centre
    z = multiply(negate(power(TWO, HALF)), real("erfcinv", multiply(TWO, chance)))
    return operators.add(centre, operators.multiply(z, spread))


@Function(
    "t.dist(x, df, cumulative)",
    "The chance that a t variable is at most x, or if cumulative is false the density",
    "t.dist(2, 10, true)",
)
def t_distribution(x: Value, df: Value, cumulative: Value) -> Value:
    if is_true(cumulative):
        return t_right_tail(negate(as_number(x)), df)
    from llmcalc.calc.numbers.chances import t_density

    return Real(t_density, as_number(x), _degrees(df))


@Function("t.dist.rt(x, df)", "The chance that a t variable is above x", "t.dist.rt(2, 10)")
def t_right_tail(x: Value, df: Value) -> Number:
    from llmcalc.calc.numbers.chances import t_tail

    t, degrees = as_number(x), _degrees(df)
    if sign(t) == 0:
        return HALF
    tail = Real(t_tail, t, degrees)
    return tail if sign(t) > 0 else subtract(ONE, tail)


@Function("t.dist.2t(x, df)", "The chance that it is further than x from 0", "t.dist.2t(2, 10)")
def t_two_tails(x: Value, df: Value) -> Value:
    return t_tails(x, df, TWO)


@Function("tdist(x, df, tails)", "Either of those two, for 1 or 2 tails", "tdist(2, 10, 2)")
def t_tails(x: Value, df: Value, tails: Value) -> Value:
    if sign(as_number(x)) < 0:
        raise CalcError("x must not be negative; give abs(x)")
    return multiply(_tails(tails), t_right_tail(x, df))


@Function("t.inv(p, df)", "The value that a t variable is below with chance p", "t.inv(97.5%, 10)")
def t_inverse(p: Value, df: Value) -> Number:
    from llmcalc.calc.numbers.chances import t_beyond

    chance, degrees = _chance(p), _degrees(df)
    if (side := compare(chance, HALF)) == 0:
        return ZERO
    tail = chance if side < 0 else subtract(ONE, chance)
    return multiply(Fraction(side), Real(t_beyond, tail, degrees))


@Function(
    "t.inv.2t(p, df)",
    "The distance from 0 that it exceeds with chance p",
    "t.inv.2t(5%, 10)",
    aliases="tinv",
)
def t_inverse_two_tails(p: Value, df: Value) -> Value:
    note("p is shared between two tails; t.inv takes one")
    return negate(t_inverse(multiply(HALF, _chance(p)), df))


@Function(
    "binomdist(k, n, p, cumulative)",
    "The chance of k successes in n trials, or if cumulative is true of at most k",
    "binomdist(3, 10, 50%, false)",
    aliases="binom.dist",
    common=True,
)
def binomial(successes: Value, trials: Value, chance: Value, cumulative: Value) -> Value:
    k, n, p = as_integer(successes), as_integer(trials), as_number(chance)
    if not 0 <= k <= n <= _MOST_TRIALS:
        raise CalcError(f"k must be from 0 to n, and n at most {_MOST_TRIALS:,}")
    if not has_unknown(p) and (sign(p) < 0 or compare(p, ONE) > 0):
        raise CalcError("a chance must be from 0 to 1; write 5% or 0.05")
    counts = range(k + 1) if is_true(cumulative) else range(k, k + 1)
    if p in (0, 1) or len(counts) > n:
        return Fraction(len(counts) > n or (n if p == 1 else 0) in counts)
    if n > _EXACT_TRIALS and len(counts) > 1:
        from llmcalc.calc.numbers.chances import binomial_up_to

        return Real(binomial_up_to, Fraction(k), Fraction(n), p)
    return total([_exactly(count, n, p) for count in counts])


@Function(
    "ttest(a, b, tails, type)",
    "The p-value of a t-test: type 1 is paired, 2 has equal variances, and 3 is Welch's",
    "ttest([5, 7, 6, 9], [8, 9, 11, 10], 2, 3)",
    aliases="t.test",
    lists=True,
    common=True,
)
def t_test(first: Value, second: Value, tails: Value, kind: Value) -> Value:
    if as_number(kind) not in (1, 2, 3):
        raise CalcError("the type is 1 for paired, 2 for equal variances or 3 for unequal ones")
    a, b = pairs(first, second) if kind == 1 else (items_of([first], 2), items_of([second], 2))
    unit = as_quantity(a[0]).unit
    a, b = (list[Value](convert(as_quantity(item), unit) for item in side) for side in (a, b))
    gap, sizes = operators.subtract(mean(a), mean(b)), (Fraction(len(a)), Fraction(len(b)))
    df: Number = sizes[0] + sizes[1] - 2
    if kind == 1:
        df = sizes[0] - 1
        error = divide(_squares([*map(operators.subtract, a, b)]), df * sizes[0])
    elif kind == 2:
        error = multiply(divide(add(_squares(a), _squares(b)), df), 1 / sizes[0] + 1 / sizes[1])
    else:
        parts = [divide(_squares(side), n * (n - 1)) for side, n in zip((a, b), sizes, strict=True)]
        error = add(*parts)
    if sign(error) == 0:
        raise CalcError("the values do not vary, so there is nothing to test against")
    if kind == 3:
        shares = (divide(power(part, TWO), n - 1) for part, n in zip(parts, sizes, strict=True))
        df = divide(power(error, TWO), add(*shares))
    return t_tails(power(divide(power(as_number(gap), TWO), error), HALF), df, tails)


@Function(
    "proptest(k1, n1, k2, n2, [tails])",
    "The p-value of a pooled z-test that k1 of n1 and k2 of n2 have one rate; 2 tails by default",
    "proptest(120, 1000, 150, 1000)",
    common=True,
)
def proportions_test(k1: Value, n1: Value, k2: Value, n2: Value, tails: Value = TWO) -> Value:
    a, m, b, n = (Fraction(as_integer(count)) for count in (k1, n1, k2, n2))
    if not (0 <= a <= m and 0 <= b <= n and m and n):
        raise CalcError("give the successes and the size of one group, then those of the other")
    pooled = (a + b) / (m + n)
    if pooled in (0, 1):
        raise CalcError("every trial came out the same, so there is nothing to test against")
    if min(m, n) * min(pooled, 1 - pooled) < _LEAST_EXPECTED:
        note("these counts are too small for a z-test to be reliable")
    z = power((a / m - b / n) ** 2 / (pooled * (1 - pooled) * (1 / m + 1 / n)), HALF)
    return multiply(_tails(tails), as_number(normal_cdf(negate(z))))


def _standard(x: Value, centre: Value, spread: Value) -> Number:
    _check_spread(spread)
    return as_number(operators.divide(operators.subtract(x, centre), spread))


def _check_spread(spread: Value) -> None:
    if sign(as_quantity(spread).number) <= 0:
        raise CalcError("the standard deviation must be positive")


def _chance(value: Value) -> Number:
    p = as_number(value)
    if not has_unknown(p) and (sign(p) <= 0 or compare(p, ONE) >= 0):
        raise CalcError("the chance must be above 0 and below 1; write 95% or 0.95")
    return p


def _degrees(value: Value) -> Number:
    df = as_number(value)
    if compare(df, ONE) < 0:
        raise CalcError("the degrees of freedom must be at least 1")
    return df


def _tails(value: Value) -> Fraction:
    if as_number(value) not in (1, 2):
        raise CalcError("tails must be 1 or 2")
    return Fraction(as_integer(value))


def _exactly(k: int, n: int, p: Number) -> Number:
    ways: Number
    if n <= _EXACT_TRIALS:
        ways = Fraction(comb(n, k))
    else:
        top, *bottom = (real("gamma", Fraction(count + 1)) for count in (n, k, n - k))
        ways = divide(top, multiply(*bottom))
    return multiply(ways, multiply(power(p, Fraction(k)), power(subtract(ONE, p), Fraction(n - k))))


def _squares(items: list[Value]) -> Number:
    centre = mean(items)
    return as_number(total([power(as_number(operators.subtract(x, centre)), TWO) for x in items]))

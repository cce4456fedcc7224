"""Random expressions, checked against `fractions`, `datetime` and mpmath."""

import math
import operator
import statistics
from datetime import date
from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmcalc.calc import CalcError, Calculator, Result
from llmcalc.calc.units import unit_names

EXACT = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": lambda a, b: Fraction(a // b),
    "mod": operator.mod,
}
# Each with a range in which it is real and finite.
FUNCTIONS = {
    **dict.fromkeys(["sqrt", "cbrt", "ln", "log10", "gamma"], (0.001, 150)),
    **dict.fromkeys(["sin", "cos", "tan", "atan", "asinh"], (-(10**6), 10**6)),
    **dict.fromkeys(["exp", "sinh", "cosh", "tanh", "erf"], (-200, 200)),
    **dict.fromkeys(["asin", "acos", "atanh"], (-0.999, 0.999)),
    "acosh": (1, 1000),
}

decimals = st.builds("{}e{}".format, st.integers(0, 10**25), st.integers(-12, 3))
rationals = st.fractions(-(10**9), 10**9, max_denominator=10**6)
trees = st.recursive(
    decimals, lambda parts: st.tuples(parts, st.sampled_from(list(EXACT)), parts), max_leaves=8
)


def calculate(text: str, digits: int = 15) -> Result:
    return Calculator(digits).evaluate(text)


def exactly(text: str) -> Fraction:
    result = calculate(text)
    assert result.exact
    return Fraction(result.value)


def written(tree) -> str:
    return tree if isinstance(tree, str) else f"({written(tree[0])} {tree[1]} {written(tree[2])})"


def worked_out(tree) -> Fraction:
    if isinstance(tree, str):
        return Fraction(tree)
    return EXACT[tree[1]](worked_out(tree[0]), worked_out(tree[2]))


def real(number: Fraction | Decimal):
    """mpmath 1.3 reads neither a Fraction nor a text of more than 4,300 digits."""
    return mpmath.fdiv(*number.as_integer_ratio())


def assert_correctly_rounded(text: str, truth, digits: int) -> None:
    """What is shown is within half a unit of its last digit."""
    shown = real(Decimal(calculate(text, digits).text.removeprefix("≈ ")))
    if abs(truth) < 1e-250:
        assert shown == 0
    else:
        last_place = mpmath.power(10, mpmath.floor(mpmath.log10(abs(truth))) - digits + 1)
        assert abs(shown - truth) <= last_place * 0.500001


@given(trees)
def test_arithmetic_agrees_with_fractions(tree):
    try:
        expected = worked_out(tree)
    except ZeroDivisionError:
        with pytest.raises(CalcError, match="division by zero"):
            calculate(written(tree))
    else:
        assert exactly(written(tree)) == expected


@given(st.lists(st.lists(st.tuples(st.sampled_from("*/"), st.integers(1, 99)), max_size=3)))
def test_products_bind_tighter_than_differences_and_both_run_left_to_right(terms):
    text, expected = "1", Fraction(1)
    for factors in terms:
        text, term = f"{text} - 7", Fraction(7)
        for sign, number in factors:
            text, term = f"{text} {sign} {number}", EXACT[sign](term, number)
        expected -= term
    assert exactly(text) == expected


@given(rationals.filter(bool), st.integers(-30, 30))
def test_whole_powers_agree_with_fractions(base, exponent):
    assert exactly(f"({base})^{exponent}") == base**exponent


@given(rationals, st.integers(-3, 6))
def test_rounding_takes_halves_away_from_zero(x, places):
    scale = Fraction(10) ** places
    size = math.floor(abs(x) * scale + Fraction(1, 2)) / scale
    assert exactly(f"round({x}, {places})") == (size if x > 0 else -size)


@settings(max_examples=40)
@given(st.lists(rationals, min_size=2, max_size=8))
def test_statistics_agree_with_the_standard_library(sample):
    for name in ("mean", "median", "variance", "pvariance"):
        text = f"{name}([{', '.join(map(str, sample))}])"
        assert exactly(text) == getattr(statistics, name)(sample)


@st.composite
def calls(draw):
    name = draw(st.sampled_from(list(FUNCTIONS)))
    low, high = (round(end * 1000) for end in FUNCTIONS[name])
    return name, f"{draw(st.integers(low, high))}e-3"


@settings(max_examples=200)
@given(calls(), st.integers(1, 120))
def test_each_digit_of_a_function_agrees_with_mpmath(call, digits):
    name, x = call
    with mpmath.workdps(400):
        assert_correctly_rounded(f"{name}({x})", getattr(mpmath, name)(mpmath.mpf(x)), digits)


@given(
    st.lists(
        st.tuples(st.integers(2, 12), st.fractions(-3, 3, max_denominator=6)),
        min_size=1,
        max_size=4,
    )
)
def test_identities_among_roots_keep_the_value(factors):
    text = " * ".join(f"{base}^({exponent})" for base, exponent in factors)
    with mpmath.workdps(400):
        truth = mpmath.fprod(mpmath.power(base, real(x)) for base, x in factors)
        assert_correctly_rounded(text, truth, 40)


@given(st.integers(-1000, 1000), st.sampled_from(["sin", "cos"]))
def test_angles_in_degrees_agree_with_mpmath(steps, name):
    with mpmath.workdps(400):
        truth = getattr(mpmath, name)(mpmath.radians(steps * 5))
        assert_correctly_rounded(f"{name}({steps * 5}°)", truth, 30)


def test_ten_thousand_digits_agree_with_mpmath():
    with mpmath.workdps(10_050):
        assert_correctly_rounded("pi * sqrt(2)", mpmath.pi * mpmath.sqrt(2), 10_000)


@settings(max_examples=30)
@given(st.integers(1, 300), st.integers(1, 60), st.integers(1, 10**7), st.integers(0, 1))
def test_a_loan_is_paid_off_by_its_payments(tenths, periods, loan, at_start):
    payment = exactly(f"pmt({tenths}%/10, {periods}, {loan}, 0, {at_start})")
    balance, growth = Fraction(loan), 1 + Fraction(tenths, 1000)
    for _ in range(periods):
        balance = (balance + payment) * growth if at_start else balance * growth + payment
    assert balance == 0


@given(st.dates(), st.dates())
def test_dates_agree_with_datetime(a: date, b: date):
    assert exactly(f"{a} - {b}") == (a - b).days
    assert calculate(f"{b} + {(a - b).days} days").value == str(a)


@given(rationals, st.sampled_from(["", " to fraction", " to %", " to scientific"]))
def test_a_printed_number_reads_back(x, style):
    result = calculate(f"({x}){style}")
    assert exactly(result.value) == x
    allowed = abs(x) / 10**14 if result.text.startswith("≈") else 0
    assert abs(exactly(result.text) - x) <= allowed


@given(st.integers(-(10**30), 10**30), st.sampled_from(["hex", "octal", "binary"]))
def test_a_number_printed_in_another_base_reads_back(n, base):
    assert exactly(calculate(f"{n} to {base}").text) == n


def test_every_printed_unit_reads_back():
    for symbol in {*unit_names.definitions(), *unit_names.CURRENCIES} - {"100km", "100mi"}:
        for text in (f"-2.5 {symbol}", f"2.5 {symbol} / (1 mol)"):
            first = calculate(text)
            second = calculate(first.text)
            assert (second.value, second.unit) == (first.value, first.unit), text

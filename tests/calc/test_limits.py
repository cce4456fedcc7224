import math

import pytest

from llmcalc.calc import CalcError, Calculator, limits
from llmcalc.calc.work import OutOfTimeError


def test_a_huge_factorial_is_whole_but_abbreviated_for_display():
    calculator = Calculator()
    result = calculator.evaluate("100000!")
    assert len(result.text) == len(result.value) == 456_574
    assert result.short_text.startswith("282422940796034787429")
    assert result.short_text.endswith("(456,574 digits)")
    assert calculator.evaluate("r1 / 99999!").text == "100000"


def test_a_sum_of_ten_thousand_terms():
    assert Calculator().evaluate(" + ".join(map(str, range(1, 10_001)))).text == "50005000"


def test_integers_past_pythons_printing_limit_read_back():
    calculator = Calculator()
    text = calculator.evaluate("7^9000").text
    assert len(text) == math.ceil(9000 * math.log10(7))
    assert calculator.evaluate(f"{text} == r1").text == "true"


def test_ten_thousand_decimals_read_back():
    calculator = Calculator(digits=10_000)
    text = calculator.evaluate("1/7").text.removeprefix("≈ ")
    assert calculator.evaluate(f"0 < abs({text} - r1) < 1e-10000").text == "true"


@pytest.mark.parametrize(
    ("text", "start", "exponent"),
    [
        ("9^9^9", "≈ 4.2812477317574", "e+369693099"),
        ("(10^9)!", "≈ 9.9046265792229", "e+8565705522"),
        ("fib(10^7)", "≈ 1.1298343782254", "e+2089876"),
        ("0.1^(10^9)", "≈ 1.0000000000000", "e-1000000000"),
    ],
)
def test_a_result_with_too_many_digits_is_approximated(text, start, exponent):
    result = Calculator().evaluate(text)
    assert (result.text[:17], result.text[18:], result.exact) == (start, exponent, False)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9^9^9^9", "too large"),
        ("(" * 50_000 + "1" + ")" * 50_000, "nested"),
        ("-" * 50_000 + "1", "in a row"),
        ("2" + "^2" * 5000, "nested"),
        ("1" * (limits.MAX_LENGTH + 1), "longer than"),
        ("factor((10^99 + 289) * (10^100 + 267))", "too hard to factor"),
        ("1 << 10^12", "too large"),
        ("range(10^9)", "at most 100,000"),
        ("1e999999999", "too large"),
    ],
    ids=lambda text: text[:20],
)
def test_input_past_a_limit_is_refused(text, reason):
    with pytest.raises(CalcError, match=reason):
        Calculator().evaluate(text)


def test_brackets_work_up_to_the_stated_depth():
    depth = limits.MAX_NESTING
    assert Calculator().evaluate("(" * depth + "1" + ")" * depth).text == "1"
    assert Calculator().evaluate("1 + 1 * abs(" * depth + "0" + ")" * depth).text == str(depth)


def test_endless_work_is_stopped():
    with pytest.raises(OutOfTimeError):
        Calculator().evaluate("sum(sum(range(99999)) for n in range(99999))")

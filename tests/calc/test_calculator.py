from decimal import Decimal
from fractions import Fraction

import pytest

from llmcalc.calc import CalcError, Calculator, Columns


@pytest.mark.parametrize(
    ("text", "column"),
    [("3 + 1/0", 5), ("1 + sqrt(-4)", 4), ("2*(1+3", 2), ("5 kg + 2 m", 5), ("2 * wdth", 4)],
)
def test_an_error_points_at_its_place(text, column):
    with pytest.raises(CalcError) as refusal:
        Calculator().evaluate(text)
    assert refusal.value.pointer() == f"{text}\n{' ' * column}^"


def test_a_refused_line_changes_nothing():
    calculator = Calculator()
    calculator.evaluate("x = 5")
    with pytest.raises(CalcError):
        calculator.evaluate("x = 1/0")
    result = calculator.evaluate("x + ans")
    assert (result.name, result.text) == ("r2", "10")


def test_a_variable_keeps_more_digits_than_are_shown():
    calculator = Calculator(digits=3)
    assert calculator.evaluate("x = sqrt(2)").text == "≈ 1.41"
    assert calculator.evaluate("x * 10^6 - 1414213").text == "≈ 0.562"


def test_a_preview_uses_no_result_name():
    calculator = Calculator()
    assert [calculator.preview(text) for text in ("x = 6 * 7", "1/0", "hi")] == ["42", None, None]
    assert (calculator.next_number, calculator.variables()) == (1, {})


def test_a_bound_float_makes_later_results_inexact():
    calculator = Calculator()
    calculator.bind(Columns({"price": [Decimal("0.1"), Decimal("0.2")], "share": [0.5, 0.25]}))
    assert calculator.evaluate("sum(r1.price)").text == "0.3"
    assert calculator.evaluate("sum(r1.share)").text == "≈ 0.75"
    assert calculator.evaluate("r3 * 4").text == "≈ 3"


def test_a_table_cut_short_is_never_totalled():
    calculator = Calculator()
    calculator.bind(Columns({"n": [1, 2]}, complete=False))
    assert calculator.evaluate("r1.n[2]").text == "2"
    with pytest.raises(CalcError, match="only its first rows"):
        calculator.evaluate("sum(r1.n)")


def test_sampling_leaves_gaps_where_there_is_no_value():
    points = [Fraction(n) for n in (-2, 0, 4)]
    assert Calculator().sample("1/x", "x", points) == [-0.5, None, 0.25]


def test_a_function_records_what_it_reads_and_a_call_records_the_function():
    calculator = Calculator()
    for line in ("x = 1", "n = 2", "tax = 20%"):
        calculator.evaluate(line)
    function = calculator.evaluate("gross(x) = sum(n * x for n in [1]) * (1 + tax)")
    assert (function.inputs, function.variables) == (("r3",), (("tax", "r3"),))
    call = calculator.evaluate("gross(n)")
    assert (call.inputs, call.variables) == (("r4", "r2"), (("gross", "r4"), ("n", "r2")))


def test_a_conversion_records_the_rate_that_it_used():
    calculator = Calculator()
    calculator.evaluate("1 USD = 0.92 EUR")
    assert calculator.evaluate("€46 to USD").variables == (("EUR_per_USD", "r1"),)


def test_an_error_inside_a_function_points_at_the_call():
    calculator = Calculator()
    calculator.evaluate("inverse(number) = 1 / number")
    with pytest.raises(CalcError) as refusal:
        calculator.evaluate("2 + inverse(0)")
    assert refusal.value.position == 4


@pytest.mark.parametrize(
    "text", ["5 and 3", "yes or no", "not 5", "next week", "in 3 weeks", "9am to 5pm", "5 at 3"]
)
def test_a_short_reply_in_english_is_not_a_calculation(text):
    assert not Calculator().is_calculation(text)

import pytest

from llmcalc.calc import Calculator
from llmcalc.chat.direct import is_direct

CALCULATIONS = [
    "2+2", "-5+3", "15% of 80", "sqrt(2)", "5 km to mi", "price = 30", "12 * 12?", "10!",
    "today + 90 days", "width = 3\nwidth^2", "1/0", "6/2(1+2)",
]  # fmt: skip
CHAT = [
    "hi", "yes", "in a day", "a second time", "10 in a row", "30 years", "42", "5%", "$20", "-5",
    "3 of 5", "2-3 hours", "10 in hours", "2024-03-01", "5pm tomorrow", "$15/h", "one more time",
    "what is 2+2?", "2+2\nand explain", "profit * 2", "miles per hour", "min", "e", "today?",
    "A van carries 14 crates of 36 jars. How many jars is that?",
    "3 pens cost $4.50. What do 7 cost?",
]  # fmt: skip


@pytest.mark.parametrize("prompt", CALCULATIONS)
def test_a_calculation_needs_no_model(prompt):
    assert is_direct(prompt, Calculator())


@pytest.mark.parametrize("prompt", CHAT)
def test_anything_else_goes_to_the_model(prompt):
    assert not is_direct(prompt, Calculator())


def test_checking_for_a_calculation_sets_no_variable():
    calculator = Calculator()
    assert is_direct("width = 3\nwidth^2", calculator)
    assert not is_direct("width^2", calculator)

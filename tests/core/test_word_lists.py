"""The calculator, prose and columns all read the shared word lists."""

from decimal import Decimal

import pytest

from llmcalc.calc import CalcError, Calculator
from llmcalc.core import currencies
from llmcalc.core.months import MONTH_NUMBERS
from llmcalc.core.scales import SCALES
from llmcalc.figures.finder import figures_in
from llmcalc.providers.modes.worksheet.prose import arithmetic
from llmcalc.tables.columns.date_patterns import date_format
from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.columns.profile import is_figure


def test_every_reader_knows_every_month():
    for name, number in MONTH_NUMBERS.items():
        text, day = f"3 {name.title()} 2024", f"2024-{number:02}-03"
        assert Calculator().evaluate(text).value == day
        assert [figure.value for figure in figures_in(text)] == [day]
        assert date_format(text) in ("%d %b %Y", "%d %B %Y")


def test_the_calculator_and_prose_agree_on_scales():
    for word, power in SCALES.items():
        assert Decimal(Calculator().evaluate(f"2 {word}").value) == 2 * 10**power
        assert [figure.value for figure in figures_in(f"It is 2 {word}.")] == [2 * 10**power]


def test_every_reader_knows_every_currency_sign():
    for sign in currencies.CURRENCY_SIGNS:
        assert Calculator().evaluate(f"{sign}2m").value == "2000000"
        assert [figure.value for figure in figures_in(f"It is {sign}2m.")] == [2_000_000]
        assert read_number(f"{sign}2.50").symbol == sign


def test_signs_stand_for_active_codes():
    signs = currencies.CODES_BY_SIGN | currencies.CODES_BY_ABBREVIATION
    used = {code for codes in signs.values() for code in codes} | {*currencies.COMMON_CODES}
    assert used <= set(currencies.CODES)


@pytest.mark.parametrize("word", ["ALL", "TOP", "CUP"])
def test_a_code_that_is_an_english_word_is_not_money(word):
    assert not is_figure(f"{word} 10")
    assert figures_in(f"{word} 200m")[0].value == 200
    with pytest.raises(CalcError):
        Calculator().evaluate(f"{word} 10")


def test_a_rare_code_is_money_in_the_calculator_and_not_in_prose():
    assert not is_figure("PEN 10")
    assert Calculator().evaluate("PEN 10").unit == "PEN"


def test_a_variable_named_after_a_rarer_currency_still_multiplies():
    calculator = Calculator()
    calculator.evaluate("AED = 3.67")
    assert calculator.evaluate("100 AED").value == "367"


def test_the_worksheet_mode_keeps_a_scale_word_in_a_calculation():
    assert arithmetic("That is 2 lakh * 3") == "2 lakh * 3"


@pytest.mark.parametrize("mark", ["CR", "DR"])
def test_prose_and_columns_agree_that_a_statements_mark_is_no_scale(mark):
    assert read_number(f"1,234.50 {mark}").sign == mark
    [figure] = figures_in(f"The balance is 1,234.50 {mark}.")
    assert {abs(reading.value) for reading in figure.readings} == {Decimal("1234.50")}

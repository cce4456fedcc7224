import pytest

from llmcalc.core.transcript import ResultValue
from llmcalc.providers.local.allowed_numbers import Numbers, shown


@pytest.mark.parametrize(
    ("text", "spellings"),
    [
        ("$1,200.50 each", {"1,200.50", "1200.5"}),
        ("2.5 million or 5k", {"2.5", "2500000", "5000"}),
        ("forty-two, and three hundred and nineteen", {"42", "319"}),
        ("15% off", {"15", "0.15", "0.85", "1.15", "85"}),
        ("17,18,19", {"17", "18", "19"}),
        ("on 2031-03-14", {"2031-03-14", "2031", "14"}),
        ("add .75 to 1e21", {".75", "21"}),
    ],
)
def test_the_users_numbers_may_be_written_in_any_usual_way(text, spellings):
    numbers = Numbers()
    numbers.add_question(text)
    assert spellings <= numbers.spellings


def test_no_part_of_a_number_may_be_written_alone():
    numbers = Numbers()
    numbers.add_question("20598162 times 83,106.25")
    assert numbers.spellings - Numbers().spellings == {"20598162", "83,106.25", "83106.25"}


@pytest.mark.parametrize(
    ("number", "unit", "text"),
    [
        ("1/3", None, "0.3333"),
        ("1/30000", None, "0.00003333"),
        ("11.9999967", None, "12.0000"),
        ("-2.50", "km", "-2.5 km"),
        ("1711835094393372", None, "1711835094393372"),
        ("9" * 5000, None, "r1"),
        ("2031-03-14", None, "2031-03-14"),
    ],
)
def test_results_are_shown_briefly(number, unit, text):
    assert shown(ResultValue("r1", "", number, unit=unit)) == text

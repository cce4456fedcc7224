from datetime import date
from decimal import Decimal

import pytest

from llmcalc.core.question import Cue
from llmcalc.figures.question import parse_question


@pytest.mark.parametrize(
    ("text", "bounds"),
    [
        ("How many are at least twenty-five?", [(">=", 25)]),
        ("Orders of £1.5k or more", [(">=", 1500)]),
        ("Those not over 40 kg", [("<=", 40)]),
        ("no fewer than 3 visits", [(">=", 3)]),
        ("Towns with fewer than a hundred thousand people", [("<", 100_000)]),
        ("Who earns between 10 and 20?", [(">=", 10), ("<=", 20)]),
        ("rating > 4.5", [(">", Decimal("4.5"))]),
        ("It went from 40 to 50", []),
    ],
)
def test_bounds(text, bounds):
    question = parse_question(text)
    assert [(a.bound.sign, a.value) for a in question.amounts if a.bound] == bounds
    assert not question.negations and not question.rankings


def test_amounts_keep_their_scale_unit_and_currency():
    share, sum_, distance = parse_question("0.5% of €2.5 million, over 150 km").amounts
    assert (share.value, share.scale, share.is_percent) == (Decimal("0.005"), -2, True)
    assert (sum_.value, sum_.scale, sum_.currencies) == (2_500_000, 6, {"EUR"})
    assert (distance.value, distance.unit) == (150, "km")


@pytest.mark.parametrize(
    ("text", "periods"),
    [
        ("Total in Q1 2025?", [(2025, 1, None, None, None)]),
        (
            "sales in march and april 2024",
            [(2024, None, 3, None, None), (2024, None, 4, None, None)],
        ),
        ("Orders since 20 May 2024", [(2024, None, 5, 20, ">=")]),
        ("From May to July", [(None, None, 5, None, ">="), (None, None, 7, None, "<=")]),
        ("May I have those before 2020?", [(2020, None, None, None, "<")]),
    ],
)
def test_periods(text, periods):
    question = parse_question(text)
    found = [
        (p.year, p.quarter, p.month, p.day, p.bound and p.bound.sign) for p in question.periods
    ]
    assert found == periods and not question.amounts


def test_a_period_knows_its_days():
    [quarter] = parse_question("In the fourth quarter of 2024").periods
    assert quarter.days == (date(2024, 10, 1), date(2024, 12, 31))


def test_measures_and_rankings():
    question = parse_question("Which are the top 3 sales people by average order?")
    [ranking], [measure] = question.rankings, question.measures
    assert (ranking.highest, ranking.count, ranking.of) == (True, 3, ("sales", "people"))
    assert (measure.kind, measure.of) == ("mean", ("order",))
    assert question.amounts[0].is_label


def test_a_negation_reaches_to_the_end_of_its_list():
    [negation] = parse_question("Sales excluding the North or South in 2025?").negations
    assert negation.text == "excluding the North or South"


def test_another_language_keeps_only_its_numbers():
    question = parse_question("Wie hoch ist der Umsatz über 500?")
    assert question.cues == {Cue.FOREIGN} and question.amounts[0].value == 500

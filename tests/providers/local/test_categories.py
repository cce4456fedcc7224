import pytest

from llmcalc.providers.local.categories import named_in, unasked, without_lists

TABLE = (
    "Table t: shop VARCHAR ('North', 'St John''s', 'Desks', 'West'), "
    "sex VARCHAR ('F', 'M', 'X', 'n/a'), state VARCHAR ('open', 'paid'), amount DECIMAL"
)


def test_only_codes_and_very_short_lists_stay_in_the_description():
    assert without_lists(TABLE) == (
        "Table t: shop VARCHAR, sex VARCHAR ('F', 'M', 'X', 'n/a'), "
        "state VARCHAR ('open', 'paid'), amount DECIMAL"
    )


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("Total in the northern shop?", " (shop = 'North')"),
        ("st john's against WEST", " (shop = 'St John''s', shop = 'West')"),
        ("What did a desk bring in?", " (shop = 'Desks')"),
        ("Total outside the West", " (shop <> 'West')"),
        ("The lowest amount in Northampton that was paid?", ""),
    ],
)
def test_a_value_is_given_with_the_question_that_names_it(question, named):
    assert named_in(question, [TABLE, TABLE]) == named


def test_a_month_is_spelled_out_where_one_column_holds_dates():
    question = "Total in March 2025?"
    assert named_in(question, ["Table t: day DATE"]) == " (year(day) = 2025 AND month(day) = 3)"
    assert named_in(question, ["Table t: ordered DATE, shipped DATE"]) == ""
    assert named_in("Total since March 2025?", ["Table t: day DATE"]) == ""


@pytest.mark.parametrize(
    ("condition", "values"),
    [
        ("region = 'North' AND day >= '2031-01-01'", []),
        ("region ILIKE '%north%' AND item <> 'Ink'", ["'Ink'"]),
        ("region IN('North', 'South')", ["'South'"]),
    ],
)
def test_filters_that_the_question_does_not_name_are_found(condition, values):
    assert unasked(f"SELECT 1 WHERE {condition}", "Total for the north?") == values

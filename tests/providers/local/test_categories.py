import pytest

from llmcalc.core.transcript import ColumnShape, TableShape
from llmcalc.providers.local.categories import described, named_in, unasked

TABLE = TableShape(
    "t",
    (
        ColumnShape("shop", "VARCHAR", ("North", "St John's", "Desks", "West")),
        ColumnShape("sex", "VARCHAR", ("F", "M", "X", "n/a")),
        ColumnShape("state", "VARCHAR", ("open", "paid")),
        ColumnShape("amount", "DECIMAL"),
    ),
)


def dated(*names):
    return [TableShape("t", tuple(ColumnShape(name, "DATE") for name in names))]


def test_only_codes_and_very_short_lists_stay_in_the_description():
    assert described(TABLE) == (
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
    assert named_in(question, dated("day")) == " (year(day) = 2025 AND month(day) = 3)"
    assert named_in(question, dated("ordered", "shipped")) == ""
    assert named_in("Total since March 2025?", dated("day")) == ""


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

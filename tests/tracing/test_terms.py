"""What an honest answer says around its results, and who gets the credit for a figure."""

import pytest

from llmcalc.core.answer import Answer
from llmcalc.tracing import summary


@pytest.mark.parametrize(
    ("sentence", "wrong"),
    [
        ("That is $8,000 × 1.06^15, or 8,000 × (1.005)^n by the month.", []),
        ("That is $8,000 × 1.09^15.", ["1.09"]),
        ("This assumes 0% tax.", []),
        ("This assumes a rate of 9%.", ["9%"]),
        ("If rates fell to 4%, it would be less.", []),
        ("Want me to try 8% or $500 a month?", []),
        ("If rates fell to 4%, it would be $14,000.", ["$14,000"]),
        ("If you earn 9%, you get $19,172.47.", ["9%"]),
        ("There are 12 months in a year.", []),
        ("It doubles in 12 months.", ["12"]),
        ("It is over $19,000, but not more than $20K.", []),
        ("It is less than $19,000.", ["$19,000"]),
        ("Spread over 19,000 days.", ["19,000"]),
        ("It is in the $15–20K range.", []),
        ("It is between $20K and $25K.", ["$20K"]),
    ],
)
def test_terms_suppositions_and_bounds(talk, sentence, wrong):
    assert talk("$8,000 at 6% for 15 years?", "8000 * 1.06^15").untraced(sentence) == wrong


def test_an_hour_and_a_pair_of_cells(data):
    talk = data(
        "SELECT hour(left_at) AS h, count(*) AS n FROM trips GROUP BY 1 ORDER BY 2 DESC LIMIT 1",
        "SELECT sum(units) FILTER (region = 'East') AS east, sum(units) AS n FROM sales",
    )
    assert not talk.untraced("Most leave at 2–3 PM. East sold 18/72.")
    assert talk.untraced("Most leave at 8 PM. East sold 19/72.") == ["8 PM", "19/72"]


@pytest.mark.parametrize(
    ("question", "line", "named"),
    [
        ("5 years in months?", "5*12", ()),
        ("3.5 km in metres?", "3.5*1000", ()),
        ("$80 a month with tax?", "80 * 12%", ("12%",)),
        ("$80 a month with tax?", "80 * 12/100", ("12",)),
        ("What do 5 chairs cost?", "5*60", ("60",)),
    ],
)
def test_only_what_a_user_might_dispute_is_named(talk, question, line, named):
    [value] = talk(question, line).result.values
    figure = talk.last(value.text)
    assert (figure.verdict, len(figure.assumptions)) == ("assumed", 1)
    assert figure.disputable == value.disputable == named
    assert ("assumed" in " ".join(summary([figure]))) == bool(named)


@pytest.mark.parametrize(
    ("question", "end", "named"),
    [
        ("Units in Q1 2025?", "2025-04-01", ()),
        ("Units until the end of 2024?", "2025-01-01", ()),
        ("Units in Q1 2025?", "2025-03-20", ("2025-03-20",)),
        ("Units in fiscal 2025?", "2025-04-01", ("2025-04-01",)),
        ("Units early on?", "2025-04-01", ("2025-04-01",)),
    ],
)
def test_where_a_named_period_ends_is_a_fact(data, question, end, named):
    talk = data(f"SELECT sum(units) AS n FROM sales WHERE day < '{end}'", question=question)
    assert talk.last(talk.result.values[0].text).disputable == named


@pytest.mark.parametrize(
    ("lines", "answer", "has_tick"),
    [
        ([], "410 and 275 make 695, and 410 is 59.9% of it.", False),
        (["total = 695"], "The total is 695.", False),
        (["410 / (410 + 275)"], "Yes, it is 59.9%.", True),
        (["5 * 12"], "Yes, 60 months.", True),
        ([], "Yes: 410 - 275 = 135.", True),
    ],
)
def test_a_draft_is_ticked_only_where_it_was_worked_out(talk, lines, answer, has_tick):
    talk("Check: 410 and 275 make 695, differ by 135, 410 is 59.9%. 5 years is 60 months.", *lines)
    assert Answer(answer, "ok", figures=talk.tracer.check(answer)).has_tick == has_tick

"""Whole conversations: each wrong one loses the tick, and its right version keeps it."""

import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.checks.closing import closing_line
from tests.support.scripted import Scripted, calculate, call, calls

SALES = (
    "region,month,amount\nNorth,2025-01,310\nNorth,2025-02,150\nSouth,2025-01,275\nEast,2025-02,95"
)
BY_REGION = "SELECT region, sum(amount) AS amount FROM sales GROUP BY 1 ORDER BY 1"
TOTAL = "SELECT sum(amount) FROM sales"


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    path = tmp_path_factory.mktemp("accounts") / "sales.csv"
    path.write_text(SALES)
    with Conversation(Scripted(), files=[path]) as chat:
        yield chat


def asked(chat, question, steps, answer):
    """The model keeps its answer if it is asked to check."""
    script = [
        calls(call("query", sql=s)) if s.startswith("SELECT") else calculate(s) for s in steps
    ]
    chat.clear()
    chat.switch_model(Scripted(*script, answer, answer))
    return chat.ask(question)


@pytest.mark.parametrize(
    ("kind", "question", "wrong", "right"),
    [
        ("lost_scale", "What is 0.5% of 8000?", (["0.5 * 8000"], "4,000"), (["0.5% * 8000"], "40")),
        ("lost_scale", "Share $2.5 million among 40 people.",
         (["2.5 / 40"], "$0.0625"), (["2500000 / 40"], "$62,500")),
        ("mixed_units", "I walked 3 km and then 400 m. How far?",
         (["3 + 400"], "403"), (["3 km + 400 m"], "3.4 km")),
        ("mixed_units", "Add $30 and €45.", (["30 + 45"], "75"), None),
        ("unused_number", "A loan of 30 years at 900 a month costs what?",
         (["900 * 12"], "10,800"), (["900 * 360"], "324,000")),
        ("unused_number", "7 hours 30 minutes at 18 an hour?",
         (["7 * 18"], "126"), (["7.5 * 18"], "135")),
        ("false_claim", "Which region sold the most?",
         ([BY_REGION], "South is the highest, with 275."),
         ([BY_REGION], "North is the highest, with 460.")),
        ("sample_rows", "What did South sell?",
         (["275 * 1"], "275"), ([f"{TOTAL} WHERE region = 'South'"], "275")),
        ("unused_value", "What share of the amount is North's?",
         ([TOTAL, "r1 / r1"], "100%"),
         ([TOTAL, f"{TOTAL} WHERE region = 'North'", "r2 / r1"], "55.4%")),
    ],
)  # fmt: skip
def test_the_tick_needs_every_account_closed(chat, kind, question, wrong, right):
    answer = asked(chat, question, *wrong)
    assert kind in {doubt.kind for doubt in answer.doubts}
    assert not answer.has_tick
    if right:
        assert asked(chat, question, *right).doubts == ()


def test_a_follow_up_keeps_the_conditions_of_the_question_before(chat):
    north = f"{TOTAL} WHERE region = 'North'"
    assert asked(chat, "What did North sell?", [north], "460").has_tick
    for sql, text, is_right in ((north, "310", True), (f"{TOTAL} WHERE true", "585", False)):
        query = calls(call("query", sql=f"{sql} AND month LIKE '%-01'"))
        chat.switch_model(Scripted(query, text, text))
        assert chat.ask("And in January?").has_tick == is_right
        chat.undo()


def test_a_result_is_not_taken_for_a_sample_cell_that_equals_it(chat):
    sql = f"{TOTAL} WHERE region = 'South' AND amount < 9999 + 1"
    [figure] = asked(chat, "What did South sell?", [sql], "275").figures
    assert figure.results and not figure.is_sampled


def test_a_guess_at_which_names_belong_to_a_kind_is_not_cleared_by_a_second_working(chat):
    [doubt] = asked(
        chat, "What did the coast sell?", [f"{TOTAL} WHERE region LIKE '%th'"], "735"
    ).doubts
    assert (doubt.kind, doubt.clearable) == ("assumed_condition", False)


def test_the_closing_line_says_that_another_language_was_not_accounted_for(chat):
    answer = asked(chat, "Wie viel ist die Summe?", [TOTAL], "830")
    assert answer.has_tick and "not in English" in closing_line(answer)[-1]

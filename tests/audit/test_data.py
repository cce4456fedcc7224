from pathlib import Path

import pytest

import llmcalc
from llmcalc.audit.checker import check_in_chat
from llmcalc.audit.output.export import write_output
from llmcalc.chat.conversation import Conversation
from llmcalc.core.transcript import Reply, Step, User
from tests.support.scripted import call, calls
from tests.ui.piped import run

SALES = """\
day,city,amount
2025-01-10,Leeds,1200.50
2025-01-20,York,830.25
2025-02-05,Leeds,410.00
2025-02-25,York,1105.75
"""
TOTAL = "SELECT sum(amount) FROM sales"
LEEDS = f"{TOTAL} WHERE city = 'Leeds'"
JANUARY, FEBRUARY = (f"sum(amount) FILTER (month(day) = {month})" for month in (1, 2))


class Querying:
    """Answers each question with its query. A list has one for each working."""

    name = "scripted:model"

    def __init__(self, queries):
        self.queries, self.seen = queries, []

    def reply(self, system, entries, tools, on_text):
        self.seen += [system, *(entry.text for entry in entries if not isinstance(entry, Step))]
        if isinstance(entries[-1], Step):
            return Reply(text=f"It is {entries[-1].results[0].table.rows[0][0]}.")
        question = [entry.text for entry in entries if isinstance(entry, User)][-1]
        sql = self.queries[question]
        return calls(call("query", sql=sql if isinstance(sql, str) else sql.pop(0)))


@pytest.fixture(autouse=True)
def files(home):
    Path("sales.csv").write_text(SALES)


def checked(text, queries):
    return llmcalc.check(text=text, files=["sales.csv"], model=Querying(queries))


def test_the_model_writes_the_query_and_never_sees_the_figure():
    model = Querying(
        {
            "The total amount was how much?": TOTAL,
            "What is the Amount for Leeds?": LEEDS,
        }
    )
    text = "The total amount was $3,547.\n\n| City | Amount |\n|-|-|\n| Leeds | 1,160.50 |"
    total, leeds = llmcalc.check(text=text, files=["sales.csv"], model=model).figures
    assert (total.verdict, leeds.verdict) == ("confirmed", "contradicted")
    assert leeds.computed == "1,610.50"
    assert "Leeds" in leeds.working
    assert not [text for text in model.seen if "3,547" in text or "1,160" in text]


@pytest.mark.parametrize(
    "sql",
    [f"{TOTAL} WHERE city = 'York'", [LEEDS, LEEDS.replace("sum", "max")]],
    ids=["another city", "two workings that differ"],
)
def test_a_query_in_doubt_settles_nothing(sql):
    queries = {"The amount for Leeds was how much?": sql}
    [figure] = checked("The amount for Leeds was $1,936.", queries).figures
    assert (figure.verdict, figure.computed) == ("unchecked", None)
    assert figure.reason


def test_a_heading_narrows_a_claim_and_an_earlier_sentence_may():
    queries = {"The amount was how much?": TOTAL, "The amount was how much for Leeds?": LEEDS}
    text = "\n\n".join(
        [
            *(f"Leeds did well. The amount was ${size}." for size in ("1,611", "3,547", "2,611")),
            "# Leeds",
            "The amount was $3,547.",
        ]
    )
    verdicts = [figure.verdict for figure in checked(text, queries).figures]
    assert verdicts == ["confirmed", "confirmed", "contradicted", "contradicted"]


def test_the_direction_is_checked_and_a_forecast_is_not_asked_about():
    change = f"SELECT 100 * ({FEBRUARY} - {JANUARY}) / {JANUARY} FROM sales"
    queries = {"The amount changed by what percent from January to February?": change}
    text = "The amount {} 25.4% from January to February.\n\n"
    text = text.format("fell") + text.format("rose") + "We expect $2,000 in March."
    verdicts = [figure.verdict for figure in checked(text, queries).figures]
    assert verdicts == ["confirmed", "contradicted", "unchecked"]


def test_a_chat_checks_against_its_tables_and_hears_nothing_of_it():
    Path("draft.md").write_text("The total amount was $3,457.")
    model = Querying({"The total amount was how much?": TOTAL})
    with Conversation(model, files=["sales.csv"]) as chat:
        before = list(chat.entries)
        [figure] = check_in_chat(Path("draft.md"), chat).contradicted
        assert (figure.computed, chat.entries) == ("$3,547", before)


def test_a_sheet_checks_the_next_report_with_no_model():
    Path("old.md").write_text("# For the board\n\nThe total amount was $3,547.")
    model = Querying({"The total amount was how much?": TOTAL})
    write_output(Path("monthly.calc"), [llmcalc.check("old.md", files=["sales.csv"], model=model)])
    Path("next.csv").write_text(SALES.replace("410.00", "510.00"))
    ran = run("check", "old.md", "-f", "next.csv", "--sheet", "monthly.calc")
    assert (ran.code, ran.out.splitlines()[0]) == (3, "✗ line 3: $3,547 should be $3,647")

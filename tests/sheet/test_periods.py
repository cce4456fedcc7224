"""A period that is typed in a query becomes an input. Python adds up what each should give."""

import json
from datetime import date, timedelta
from pathlib import Path

import pytest

from llmcalc.chat.sheets import open_sheet, set_inputs
from llmcalc.core.errors import UsageError
from tests.sheet.support import chat_of, query, saved, values, write
from tests.support.scripted import calculate
from tests.ui.piped import run

DAYS = [date(2024, 11, 1) + timedelta(days=n) for n in range(610)]  # to 3 July 2026
PAID = {day: 1 + 7 * n % 101 for n, day in enumerate(DAYS)}
TOTAL = "SELECT sum(paid) FROM b WHERE "
FEBRUARY = [
    "day BETWEEN '2026-02-01' AND '2026-02-28'",
    "day >= DATE '2026-02-01' AND day < '2026-03-01'::DATE",
    "day > '2026-01-31' AND day <= '2026-02-28 23:59:59'",
    "day >= make_date(2026, 2, 1) AND day < CAST('2026-02-01' AS DATE) + INTERVAL 1 MONTH",
    "strftime(day, '%Y-%m') = '2026-02'",
    "strftime(day, '%B %Y') IN ('February 2026')",
    "day::VARCHAR LIKE '2026-02-%'",
    "date_trunc('month', day) = DATE '2026-02-01'",
    "day >= date_trunc('year', DATE '2026-02-28') AND strftime(day, '%Y-%m') = '2026-02'",
    "year(day) = 2026 AND month(day) = 2",
    "(EXTRACT(MONTH FROM day) = 2) AND (strftime(day, '%Y') = '2026')",
    "monthname(day) = 'February' AND date_part('year', day) = 2026",
]


def paid(first, last):
    return str(
        sum(amount for day, amount in PAID.items() if first <= str(day)[: len(first)] <= last)
    )


@pytest.fixture(autouse=True)
def bank():
    write("b.csv", "day,paid\n" + "".join(f"{day},{amount}\n" for day, amount in PAID.items()))


def rerun(queries, *changes):
    """The sheet, and after each change the cells of its queries."""
    with chat_of(files=["b.csv"]) as chat:
        for sql in queries:
            assert not chat.run_tool("query", sql=sql).is_error
        text, found = saved(chat), []
        open_sheet(chat, Path("a.calc"))
        for change in changes:
            tables = [step.table for step in set_inputs(chat, change).by_name() if step.table]
            found.append([cell for table in tables for row in table.rows for cell in row])
    return text, found


@pytest.mark.parametrize(
    ("test", "given"),
    [(FEBRUARY[0], 'month = "2026-02"'), ("year(day) = 2025", "year = 2025")],
    ids=["every row shown", "the first rows shown"],
)
def test_a_period_becomes_an_input_in_whatever_order_the_rows_come(test, given):
    text, _ = rerun([f"SELECT day, paid FROM b WHERE {test} ORDER BY random()"])
    assert f"[inputs]\n{given}\n" in text


def test_a_month_follows_however_it_is_typed():
    text, [found] = rerun([TOTAL + test for test in FEBRUARY], "month=2025-12")
    assert '[inputs]\nmonth = "2026-02"\n' in text
    assert "WARNING" not in text
    assert found == [paid("2025-12", "2025-12")] * len(FEBRUARY)


def test_the_month_before_the_year_before_and_the_year_so_far_follow_into_january():
    queries = [
        TOTAL + "year(day) = 2026 AND month(day) = 5",
        TOTAL + "day >= '2026-04-01' AND day < '2026-05-01'",
        TOTAL + "strftime(day, '%Y-%m') = '2025-05'",
        TOTAL + "day BETWEEN '2026-01-01' AND '2026-05-31'",
        TOTAL + "day >= '2026-03-01' AND day < '2026-06-01'",
        TOTAL + "day < '2026-05-01'",
        TOTAL + "year(day) = 2025",
        "SELECT 'May' AS name, sum(paid) FILTER (month(day) = 5)"
        " - sum(paid) FILTER (month(day) = 4) AS may_gain FROM b WHERE year(day) = 2026",
    ]
    text, [found] = rerun(queries, "month = January 2026")
    assert "WARNING" not in text
    assert "AS this_month_gain" in text
    spans = "2026-01 2026-01,2025-12 2025-12,2025-01 2025-01,2026-01 2026-01,2025-11 2026-01"
    expected = [paid(*span.split()) for span in f"{spans},2024-01 2025-12,2025 2025".split(",")]
    assert found == [*expected, "January", str(int(expected[0]) - int(expected[1]))]


@pytest.mark.parametrize(
    ("tests", "change", "span"),
    [
        (["year(day) = 2026 AND quarter(day) = 1", "day >= '2026-01-01' AND day < '2026-04-01'"],
         "quarter=2025-Q4", ("2025-10", "2025-12")),
        (["year(day) = 2026", "day BETWEEN '2026-01-01' AND '2026-12-31'"],
         "year=2025", ("2025", "2025")),
        (["day BETWEEN '2026-02-10' AND '2026-03-05'",
          "day >= '2026-02-10' AND day < '2026-03-06'"],
         "from=2025-06-07, to=2025-07", ("2025-06-07", "2025-07-31")),
    ],
)  # fmt: skip
def test_a_quarter_a_year_and_a_stretch_of_days(tests, change, span):
    assert rerun([TOTAL + test for test in tests], change)[1] == [[paid(*span)] * 2]


def test_a_date_that_cannot_follow_is_warned_of():
    text, _ = rerun([TOTAL + FEBRUARY[0], TOTAL + "strftime(day, '%Y-%m') = '2025-06'"])
    assert "# WARNING: '2025-06' is typed here, and does not follow month" in text


def test_the_question_follows_and_a_month_with_no_rows_is_a_doubt():
    write("b.csv", "day,paid\n2026-01-09,30\n2026-02-11,50\n2026-03-02,95\n")
    script = [
        query("SELECT count(*) AS n, coalesce(sum(paid), 0) AS paid FROM b WHERE month(day) = 2"),
        calculate("feb_rate = r1.paid[1] / month"),
        "It is 50 a month.",
    ]
    with chat_of("What was paid in February?", script=script, files=["b.csv"]) as chat:
        assert "# What was paid in {month}?" in saved(chat)
    ran = run("run", "a.calc", "--set", "month=2026-03")
    assert (ran.code, ran.err.splitlines()[-1]) == (0, "1 of 3 rows")
    assert "What was paid in March 2026?" in ran.out
    assert "this_month_rate\ttable1.paid[1] / mo\t95" in ran.out
    ran = run("run", "a.calc", "--set", "month=2027-03", "--json")
    assert ran.code == 3
    assert "empty_period" in [doubt["kind"] for doubt in json.loads(ran.out)["doubts"]]


def test_a_period_is_never_taken_for_a_subtraction():
    write("a.calc", "month = 2026-02\nn = 4\nlast = period_end(month) + n days")
    with chat_of() as chat:
        open_sheet(chat, Path("a.calc"))
        set_inputs(chat, "month=2024-2")
        assert values(chat)["last"] == "2024-03-04"
        tried = set_inputs(chat, "month=2026-01,2026-04").table
        assert [row[1] for row in tried.rows] == ["2026-02-04", "2026-05-04"]
        for change in ("month=2026-13", "month=2026-Q1", "month=3", "month=March", "n=2026-03"):
            with pytest.raises(UsageError, match=r"period|such as 2026-03"):
                set_inputs(chat, change)


def test_a_step_that_fails_for_a_month_with_no_rows_says_so():
    sql = "SELECT day, paid FROM b WHERE strftime(day, '%Y-%m') = $month"
    chart = 'plot {"style": "line", "y": "t"}'
    write("a.calc", f"[sources]\nb = b.csv\n[steps]\nmonth = 2031-01\nt = {sql}\n{chart}")
    ran = run("run", "a.calc")
    assert (ran.code, "b has no rows in a period" in ran.err) == (1, True)

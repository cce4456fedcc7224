"""Goal seek, and `solve` through named steps. The expected values come from algebra."""

import json
import random
import re
from fractions import Fraction
from pathlib import Path

import pytest

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.seek import seek
from llmcalc.chat.sheets import reach_goal
from llmcalc.core.errors import LlmcalcError
from tests.sheet.support import LOAN, chat_of, values, write
from tests.ui.piped import run

PROFIT = ("p = 5", "profit = (p - 2) * (21 - p)")


def test_a_rounded_payment_is_reached_and_can_be_undone():
    with chat_of(*LOAN) as chat:
        reached, _ = reach_goal(chat, "payment = 1500 by apr")
        rate = float(reached.value) / 12
        assert round(200000 * rate / (1 - (1 + rate) ** -360), 2) == 1500
        assert (values(chat)["payment"], reached.others) == ("1500", ())
        assert "% gives payment = 1500; any value from about 8.23" in reached.text
        chat.undo()
        assert values(chat)["payment"] == "1199.1"


def test_the_goals_in_the_manual_do_what_it_says():
    page = (Path(__file__).parents[2] / "docs" / "sheets.md").read_text(encoding="utf-8")
    lines = page.partition("```text\n")[2].partition("\n```")[0].splitlines()
    by_fee, by_rate = re.findall(r"`/goal (b_saves [^`]+)`", page)
    with chat_of(*lines) as chat:
        with pytest.raises(LlmcalcError, match=r"at about 4\.506298%"):
            reach_goal(chat, by_rate)
        reach_goal(chat, by_fee)
        assert values(chat)["fee_b"] == "$12738"


@pytest.mark.parametrize(
    ("lines", "goal", "found"),
    [
        (PROFIT, "profit = 90.25 by p", ["11.5"]),  # it only touches
        (PROFIT, "profit = 90.24 by p", ["11.4", "11.6"]),
        (("d = 5 km", "t = d / (10 km/h)"), "t = 90 min by d", ["15 km"]),
        (("n = 3", "a = 50 + 2 * n", "b = 7 * n"), "a = b by n", ["10"]),
        (("n = 0", "a = n * 3"), "a = 3e9 by changing n", ["1000000000"]),
        (("vat = 9%", "gross(x) = x * (1 + vat)", "a = gross(80)"), "a = 100 by vat", ["25%"]),
        (("pay = 50000", "tax = max(0, pay - 12570) * 20%"), "tax = 0 by pay", ["12570"]),
        (("n = 20", "boxes = ceil(n / 12)"), "boxes = 5 by n", ["50"]),
        (("fee = 1200 * 5%",), "fee = 90 by 1200", ["1800"]),
    ],
)
def test_solutions(lines, goal, found):
    with chat_of(*lines) as chat:
        reached, result = reach_goal(chat, goal)
    assert [reached.setting.value, *reached.others] == found
    assert ("several_solutions" in [doubt.kind for doubt in result.doubts]) == bool(found[1:])


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("profit = 91 by p", "no solution was found from -"),
        ("boxes = 2.5 by p", "jumps past the wanted value at about 8"),
        ("share = 0 by p", "no solution was found"),  # a pole is no solution
        ("p = 3 by share", "p does not depend on share"),
        ("proft = 3 by p", "unknown name"),
        ("profit = 3 by q", 'no input "q"'),
        ("profit = 3 by day", "expected a number, not a date"),
        ("profit > 3 by p", "RESULT = VALUE by INPUT"),
    ],
)
def test_a_goal_that_is_not_reached_changes_nothing(goal, message):
    lines = (*PROFIT, "boxes = ceil(p / 4)", "share = 1 / (p - 6.1)", "day = 2026-01-05")
    with chat_of(*lines) as chat:
        before = values(chat), len(chat.records), chat.workspace.calculator.next_number
        with pytest.raises(LlmcalcError, match=message):
            reach_goal(chat, goal)
        assert (values(chat), len(chat.records), chat.workspace.calculator.next_number) == before


def test_run_seeks_through_a_query_which_solve_refuses():
    write("s.csv", "who,amount\na,100\nb,250\nc,450\n")
    sheet = "[sources]\ns = s.csv\n[steps]\nrate = 5%\nc = SELECT sum(amount * $rate) FROM s\n"
    write("a.calc", sheet + "fee = c + 3")
    ran = run("run", "a.calc", "--goal", "fee = 53 by rate", "--json")
    found = json.loads(ran.out)
    assert (ran.code, found["goal"]["value"], found["results"][-1]["value"]) == (0, "0.0625", "53")
    write("a.calc", sheet + "d = FROM c\nbest = solve(d + rate = 53, rate)")
    assert "a query reads rate" in run("run", "a.calc").err


def test_solve_sees_through_steps_and_changes_none():
    calculator = Calculator()
    for line in ("price = $10", "cost = $4 + price / 10", "profit = price - cost", *LOAN[1:3]):
        calculator.evaluate(line)
    assert calculator.evaluate("solve(profit / price = 50%, price)").text == "$10"
    assert calculator.evaluate("solve(profit / price = 40%, price)").text == "$8"
    assert calculator.evaluate("profit").text == "$5"
    calculator.evaluate("payment = round(pmt(apr/12, years*12, -200000), 2)")
    assert calculator.evaluate("solve(payment = 1500, apr, 1%, 20%)").text.startswith("0.0823")
    with pytest.raises(CalcError, match="no solution was found from 1% to 2%"):
        calculator.evaluate("solve(payment = 1500, apr, 1%, 2%)")


def test_both_roots_of_a_parabola_are_found():
    seeded = random.Random(3)
    for _ in range(40):
        a, b = sorted(Fraction(n, 7) for n in seeded.sample(range(10, 3000), 2))
        found = seek(lambda x, a=a, b=b: (x - a) * (x - b), Fraction(50), str, [])
        assert sorted(one.value for one in found) == pytest.approx([a, b], rel=1e-13)

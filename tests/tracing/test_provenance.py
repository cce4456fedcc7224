"""Verdicts follow from what was computed, never from what it was called."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmcalc import Chat
from llmcalc.calc import Calculator
from tests.support.scripted import Scripted, call, calls

SALES = "region,price,margin,won\nNorth,$12.50,10%,1\nSouth,$7.50,30%,0\nNorth,$5.00,20%,1\n"


@pytest.mark.parametrize(
    ("line", "answer", "verdict"),
    [
        ("win_rate = 39/52", "It is 0.75%.", "untraced"),
        ("win_rate = 39/52", "It is 75%.", "traced"),
        ("win_pct = 39/52*100", "It is 75%.", "traced"),
        ("win_pct = 100*39/52", "It is 7500%.", "untraced"),
        ("100  # from physics", "It is 100.", "untraced"),
    ],
)
def test_names_and_comments_say_nothing_about_a_value(talk, line, answer, verdict):
    assert talk("We won 39 of 52 games.", line).last(answer).verdict == verdict


NAMES = st.sampled_from(["share", "rate", "pct", "apr_100", "row_count", "margin", "select_from"])
COMMENTS = st.sampled_from(["", " # from t", " # 39% * 100", " # select count(*)", " # r1 / 100"])
FORMULAS = st.sampled_from(["39/52", "39/52*100", "100", "39%/52", "0.39", "52/13", "39+52", "1"])
ANSWER = "0.75%; 75%; 0.75; 75; 100; 100%; 7500%; 39%; 0.39%; 4; 4%; $91; 1; 0.0075%; 37.5%; 0.375%"


@settings(max_examples=60)
@given(FORMULAS, NAMES, COMMENTS)
def test_renaming_a_variable_or_adding_a_comment_changes_no_verdict(
    new_talk, formula, name, comment
):
    def verdicts(name, comment):
        lines = (f"{name} = {formula}{comment}", f"{name} / 2{comment}")
        figures = new_talk()("We won 39 of 52.", *lines).tracer.check(ANSWER)
        return [(figure.verdict, figure.source, figure.assumptions) for figure in figures]

    assert verdicts(name, comment) == verdicts("xx", "")


@pytest.mark.parametrize(
    ("lines", "kind"),
    [
        ("39/52", "ratio"),
        ("100/400", "ratio"),
        ("(120-100)/100*100", "percentage"),
        ("round(39/52*100, 1)", "percentage"),
        ("a = 39/52; a*100", "percentage"),
        ("a = 39/52*100; a/100", "ratio"),
        ("(1 + 6%/12)^12 - 1", "ratio"),
        ("irr(-100, 60, 60)", "ratio"),
        ("80*15/100", "unknown"),
        ("80 + 15%", "unknown"),
        ("1000*(1 + 5%)^10", "unknown"),
        ("$80 * 15%", "money"),
        ("$80/$320", "ratio"),
        ("5 km / 2 h", "quantity"),
        ("2026-01-01 + 5 days", "date"),
        ("count([4, 5])", "count"),
    ],
)
def test_the_kind_of_a_calculation(lines, kind):
    calculator = Calculator()
    assert [calculator.evaluate(line) for line in lines.split(";")][-1].kind == kind


def test_a_calculation_records_the_variables_that_it_read():
    calculator = Calculator()
    for line in ("a = 5", "b = 2", "a = 7"):
        calculator.evaluate(line)
    assert calculator.evaluate("a * b + r1").variables == (("a", "r3"), ("b", "r2"))


def test_a_query_records_each_columns_kind_and_origin(tmp_path):
    (tmp_path / "sales.csv").write_text(SALES)
    sql = """WITH t AS (SELECT *, 100 AS k FROM sales)
        SELECT region, sum(price) AS rate, avg(margin) AS total, count(*) AS pct, max(k) AS k,
            100.0 * count(*) FILTER (won = 1) / count(*) AS n, max(price) AS top
        FROM t GROUP BY region ORDER BY region"""
    script = [calls(call("query", sql=sql)), calls(call("query", sql="SELECT rate FROM r1")), "Ok"]
    with Chat(Scripted(*script), files=["sales.csv"]) as chat:
        first, second = (step.results[0] for step in chat.ask("By region?").steps[:2])
    north = {value.column: value for value in first.values if value.row == 1}
    assert {name: (v.kind, v.columns, v.stored) for name, v in north.items()} == {
        "region": ("unknown", ("sales.region",), True),
        "rate": ("money", ("sales.price",), False),
        "total": ("ratio", ("sales.margin",), False),
        "pct": ("count", (), False),
        "k": ("unknown", (), False),
        "n": ("percentage", ("sales.won",), False),
        "top": ("money", ("sales.price",), True),
    }
    assert (north["rate"].unit, north["rate"].labels) == ("$", ("North",))
    assert (north["pct"].tables, north["k"].tables) == (("sales",), ())
    assert (second.table.inputs, second.values[0].kind) == (("r1",), "money")

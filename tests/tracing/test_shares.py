"""A percentage matches only a ratio or a percentage, and units and currencies agree."""

import pytest

from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult


@pytest.mark.parametrize(
    "calls",
    [
        ["SELECT id, units, left_at FROM sales, trips LIMIT 9"],
        ["SELECT count(*) AS growth_pct, avg(units) AS rate, sum(units) / 6 AS share FROM sales"],
        ["SELECT max(units) AS n FROM sales", "$.n[1] - 4", "80 * 15%", "3 * 12"],
    ],
)
def test_an_invented_percentage_is_untraced(data, calls):
    talk = data(*calls, question="How did our 13 shops do, at $16 a visit?")
    real = {4, 5, 7, 10, 11, 15, 20}  # the discounts and growth rates that the descriptions show
    passed = {n for n in range(2, 21) if not talk.untraced(f"It grew {n}%.")}
    assert passed <= real


@pytest.mark.parametrize(
    ("calls", "answer"),
    [
        (["SELECT avg(discount_pct) AS d FROM sales"], "The average discount is 9.3%."),
        (["SELECT avg(growth_pct) AS g FROM trips"], "Growth averaged 7.3%."),
        (["SELECT 100 * avg(growth_pct) AS g FROM trips"], "Growth averaged 7.3%."),
        (["SELECT 100 * avg((units > 10)::INT) AS s FROM sales"], "That is 42.9%."),
        (["SELECT 100 * cost / revenue AS m FROM sales", "$.m[2] - $.m[1]"], "Up 11.1 pp."),
        (["SELECT 100 * cost / revenue AS m FROM sales", "74.49 - 63.35"], "Up 11.14%."),
        (["SELECT 100 * cost / revenue AS m FROM sales", "$.m[2] - 50"], "24.5% over target."),
        (["SELECT sum(cost) / sum(revenue) AS m FROM sales"], "Costs are over 60%, or 60–65%."),
    ],
)
def test_a_real_percentage_passes(data, calls, answer):
    assert data(*calls).untraced(answer) == []


@pytest.mark.parametrize(
    ("question", "line", "answer"),
    [
        ("The rate is 5. What is it on 900?", "900 * 5/100", "At 5% it is 45."),
        ("40% are boys. And girls?", "100 - 40", "60% are girls."),
        ("1.5% a month, by the year?", "1.5 * 12", "18% a year."),
        ("7% for 20 years?", "1.07^20 - 1", "It gains 287%."),
        ("Chances of 0.2 and 0.3. Both?", "0.2 * 0.3", "6%."),
    ],
)
def test_a_rate_typed_without_its_sign(talk, question, line, answer):
    assert talk(question, line).untraced(answer) == []


def test_a_users_tool_may_return_a_bare_rate(talk):
    talk("VAT?").receive(ToolResult("", values=(ResultValue("r1", "19", "19"),)))
    assert not talk.untraced("It is 19%.")


@pytest.mark.parametrize(
    ("sql", "right", "wrong"),
    [
        ("SELECT sum(fare) AS t FROM trips", "€141.75|141.75 euros|141.75", "$141.75|141.75 USD"),
        ("SELECT sum(bag_kg) AS t FROM trips", "53 kg|53 kilograms", "53 lb|53 km|$53"),
        ("SELECT paid_unit, sum(paid) AS t FROM bills GROUP BY 1", "$662 and €420", "€662|£662"),
    ],
)
def test_units_and_currencies_agree(data, sql, right, wrong):
    talk = data(sql)
    assert [text for text in right.split("|") if talk.untraced(text)] == []
    assert {talk.last(text).fault for text in wrong.split("|")} == {"wrong unit"}


def test_a_currency_passes_through_a_calculation_unless_it_is_converted(new_talk):
    assert new_talk()("3 at €45?", "3*45").untraced("$135, or €135, at $45") == ["$135", "$45"]
    assert not new_talk()("€45 in dollars, at 1.08?", "45*1.08").untraced("€45 is $48.60.")

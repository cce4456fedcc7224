import json
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmcalc.calc import Columns
from llmcalc.chat.chat import Chat
from llmcalc.config.settings import Settings
from llmcalc.tools.builtin.plot import plot_tool
from llmcalc.tools.workspace import Workspace
from llmcalc.ui.charts import plain_chart
from tests.support.scripted import Scripted, calculate, call, calls

SALES = Columns({"region": ["N", "S", None], "total": [Decimal("10.50"), None, Decimal("-3.00")]})


def plot(*results, **arguments):
    workspace = Workspace(Settings())
    for result in results:
        calculator = workspace.calculator
        calculator.evaluate(result) if isinstance(result, str) else calculator.bind(result)
    names = workspace.calculator.next_number, workspace.calculator.variables()
    plotted = plot_tool(workspace).run(json.dumps(arguments))
    assert (workspace.calculator.next_number, workspace.calculator.variables()) == names
    return plotted


@pytest.mark.parametrize(
    "names",
    [
        {"y": "r1"},
        {"y": "r1", "x": "region"},
        {"y": "r1.total", "x": "r1.region"},
        {"y": 'r1["total"]', "x": "region"},
    ],
)
def test_bars_from_a_table(names):
    chart = plot(SALES, style="bar", **names).chart
    assert chart.title == "r1.total by r1.region"
    assert chart.labels == ("N", "S", "NULL")
    assert chart.y == (10.5, None, -3)
    assert chart.texts == ("10.50", "NULL", "-3.00")


@pytest.mark.parametrize(
    ("expression", "title", "texts"),
    [
        ("v = [1/4, 1/3, 10^30]", "v", ("0.25", "≈ 0.333333333333", "1" + "0" * 30)),
        ("v = [sqrt(2)]", "v", ("≈ 1.41421356237",)),
        ("v = [1 km, 0.5 km]", "v (km)", ("1", "0.5")),
    ],
)
def test_figures_are_exact_or_marked(expression, title, texts):
    chart = plot(expression, style="bar", y="v").chart
    assert (chart.title, chart.texts) == (title, texts)


def test_an_average_shows_no_more_digits_than_a_query_trusts():
    chart = plot(Columns({"mean": [154.87333333333339]}), style="bar", y="r1").chart
    assert chart.texts == ("≈ 154.873333333",)


def test_a_line_puts_dates_in_order_and_to_scale():
    days = [date(2024, 3, 1), date(2024, 1, 1), date(2024, 2, 1)]
    chart = plot(Columns({"day": days, "n": [3, 1, 2]}), style="line", y="r1").chart
    assert chart.labels == ("2024-01-01", "2024-02-01", "2024-03-01")
    assert chart.y == (1, 2, 3)
    assert [x - chart.x[0] for x in chart.x] == [0, 31, 60]


MONTHS = Columns(
    {"month": [date(2024, 2, 1), date(2024, 1, 1)], "cost": [4, 3], "sales": [9, None]}
)


@pytest.mark.parametrize(
    "names",
    [
        {"y": "r1"},
        {"y": "r1", "x": "month"},
        {"y": ["r1.cost", "r1.sales"], "x": "r1.month"},
        {"y": "r1.cost, sales", "x": "month"},
    ],
)
def test_several_series_keep_their_rows_together(names):
    chart = plot(MONTHS, style="line", **names).chart
    assert chart.title == "r1.cost, r1.sales by r1.month"
    assert [(s.name, s.y) for s in chart.series] == [("cost", (3, 4)), ("sales", (None, 9))]


def test_series_of_two_results_are_told_apart_and_both_are_inputs():
    result = plot(MONTHS, MONTHS, style="bar", y=["r1.cost", "r2.cost"])
    assert [series.name for series in result.chart.series] == ["r1.cost", "r2.cost"]
    assert result.values[0].inputs == ("r1", "r2")


def test_several_formulas():
    chart = plot(style="line", y=["max(x, 1)", "x^2"], start="0", stop="3").chart
    assert [(s.name, s.y[-1]) for s in chart.series] == [("max(x, 1)", 3), ("x^2", 9)]


def test_a_histogram_says_what_it_left_out():
    chart = plot(Columns({"n": [0, 9, 10, None, 50]}), style="histogram", y="r1").chart
    assert chart.title == "count by r1.n, without 1 empty"
    assert chart.labels[:2] == ("0 to <10", "10 to <20")
    assert chart.texts == ("2", "1", "0", "0", "0", "1")


@settings(max_examples=30)
@given(st.lists(st.decimals(-(10**6), 10**6, places=2), min_size=1, max_size=30))
def test_each_bin_counts_what_its_label_says(numbers):
    chart = plot(Columns({"n": numbers}), style="histogram", y="r1.n").chart
    for label, count in zip(chart.labels, chart.y, strict=True):
        low, *high = map(Decimal, label.replace(",", "").split(" to <"))
        assert count == sum(low <= n < high[0] if high else n == low for n in numbers)
    assert sum(chart.y) == len(numbers)


def test_a_formula_over_a_range():
    result = plot("rate = 5%", style="line", y="100 * (1 + rate)^n", x="n", start=0, stop="2")
    assert result.chart.title == "100 * (1 + rate)^n for n from 0 to 2"
    assert (result.chart.x[0], result.chart.y[0]) == (0, 100)
    assert (result.chart.x[-1], result.chart.y[-1]) == (2, 110.25)
    assert result.values[0].inputs == ("r1",)


@pytest.mark.parametrize(
    ("formula", "gaps"), [("1/x", 1), ("tan(x)", 2), ("sin(9x)", 0), ("sqrt(x)", 120)]
)
def test_no_line_is_drawn_where_a_formula_has_no_value(formula, gaps):
    assert plot(style="line", y=formula, start="-3", stop="3").chart.y.count(None) == gaps


@pytest.mark.parametrize(
    ("result", "arguments", "cause"),
    [
        (SALES, {"y": "[1, 2, 3]"}, "Typed numbers are not drawn"),
        (SALES, {"y": [1, 2, 3]}, "Typed numbers are not drawn"),
        (SALES, {"y": "r1.total", "x": "2021, 2022, 2023"}, "Typed numbers are not drawn"),
        (SALES, {"y": "r9"}, "r9"),
        (SALES, {"y": "r1.totl"}, "totl"),
        (SALES, {"y": "r1.region"}, "no column of numbers"),
        (Columns({"a": [1], "b": [2], "c": [3]}), {"y": "r1"}, "r1.a, r1.b, r1.c"),
        (Columns({"a": [1, 2]}, complete=False), {"y": "r1"}, "Only the first rows"),
        (Columns({"a": []}), {"y": "r1"}, "no column of numbers"),
        (Columns({"a": ["x", "x"], "b": [1, 2]}), {"y": "r1", "style": "line"}, "repeats"),
        (list(range(61)), {"y": "r1"}, "at most 60 bars"),
        ([10**400, 1], {"y": "r1"}, "too large"),
        (5, {"y": "r1"}, "not a list"),
        (5, {"y": []}, "nothing to draw"),
        (MONTHS, {"y": ["r1.cost", "r1.sales"], "style": "histogram"}, "at most 1 series"),
        (Columns({"k": ["a"]} | {c: [1] for c in "abcdefg"}), {"y": "r1"}, "at most 6 series"),
        ("[1 km, 500 m]", {"y": "r1"}, "mixes units"),
        (5, {"style": "line", "y": "x", "start": "2", "stop": "1"}, "less than"),
        (5, {"style": "line", "y": "x", "start": "0", "stop": "1 km"}, "plain numbers"),
        (5, {"style": "line", "y": "x", "start": "0"}, "needs start and stop"),
        (5, {"style": "line", "y": "x + wat", "start": "0", "stop": "1"}, "wat"),
    ],
)
def test_refusals(result, arguments, cause):
    plotted = plot(result, **{"style": "bar"} | arguments)
    assert plotted.is_error
    assert cause in plotted.text


def test_numbers_made_up_in_an_earlier_call_stay_assumptions():
    model = Scripted(calculate("v = [417, 862]"), calls(call("plot", style="bar", y="v")), "There.")
    answer = Chat(model).ask("Chart my sales of 417.")
    assert answer.steps[1].results[0].values[0].assumptions == ("862",)


def test_a_number_in_a_column_name_gains_no_source():
    query = call("query", sql='SELECT 1 AS "total is 4711"')
    script = calls(query, call("plot", style="bar", y="r1")), "It is 4711.", "It is 4711."
    with Chat(Scripted(*script)) as chat:
        answer = chat.ask("Chart it.")
    assert answer.steps[0].results[1].chart
    assert answer.status == "untraced"


def test_a_scatter_chart_takes_an_x_twice_and_says_what_it_left_out():
    homes = Columns({"area": [80, 50, None, 50], "price": [300, 210, 99, 190]})
    chart = plot(homes, style="scatter", y="r1").chart
    assert (chart.x, chart.y) == ((50, 50, 80), (210, 190, 300))
    assert chart.x_name == "area, without 1 empty"
    assert "".join(plain_chart(chart)).count("●") == 3
    assert "numbers as x" in plot(SALES, style="scatter", y="r1").text

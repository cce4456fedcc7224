import pytest

from llmcalc.core.results import ResultValue
from llmcalc.core.transcript import ToolResult
from llmcalc.tracing import correction, mark, summary


def test_an_assumption_is_named_and_inherited_across_turns(talk):
    talk("5 years in months?", "months = 5*12")
    assert talk.result.text.endswith("Assumed (not from the user or a result): 12.")
    assert talk.result.values[0].assumptions == ("12",)
    for expression in ("months*3", "r1*3", "60*3"):
        figure = talk("Times 3?", expression).last("180")
        assert (figure.verdict, figure.assumptions) == ("assumed", ("12",))


@pytest.mark.parametrize(
    ("question", "expression"),
    [
        ("15% of 80", "80 * 15/100 * 1 + 0"),
        ("80 at a rate of 5", "80 * 5%"),
        ("a third of 8888", "round(8888/3, 4)"),
        ("2.5 million and 3 dozen", "2.5 * 1000000 + 3 * 12"),
        ("From 3 March 2026 to July 21", "2026-07-21 - 2026-03-03"),
        ("from 9:30 am to 5 pm", "17 - 9 - 30/100"),
        ("1.234,56 € times −3", "1234.56 * -3"),
    ],
)
def test_what_is_not_an_assumption(talk, question, expression):
    assert talk(question, expression).result.values[0].assumptions == ()


@pytest.mark.parametrize("typed", ["6573", "6547", "657", "65744", "657.4"])
def test_a_mistyped_operand_is_named_with_the_number_meant(talk, typed):
    talk("6574 times 9132?", f"{typed}*9132")
    assert f"Did you mean 6574 where you typed {typed}?" in talk.result.text
    figures = talk.tracer.check(talk.result.values[0].text)
    assert f"{typed} may be a slip for 6574" in summary(figures)


def test_a_percentage_is_named_as_it_was_typed(talk):
    assert talk("Tax on 80?", "80 * 6.5%").last("5.2").assumptions == ("6.5%",)
    assert not talk.untraced("5.2, at 6.5% or 0.065")
    assert "Did you mean 8.25% where you typed 8.52%?" in talk("At 8.25%?", "80*8.52%").result.text


def test_a_retyped_100_is_a_result_and_no_constant(talk):
    assert talk("200 GB at 4 a minute, twice", "200/4*2", "100*1.4").last("140").source == "r2"


def test_coincidences_lend_an_operand_no_source(talk):
    cells = (ResultValue("r7.day[1]", "2025-03-19", "2025-03-19"), ResultValue("r7.n[1]", "1", "1"))
    talk("?").receive(ToolResult("", values=cells))
    assert talk("And 16?", "(16 + 1) * 19").last("323").assumptions == ("19",)
    assert "r7" not in talk.tracer.why("323")


def test_a_fair_assumption_is_no_slip(talk):
    assert "Did you mean" not in talk("100 or 13 or 120 km?", "13*1000*12").result.text
    assert "Did you mean" not in talk("$22.50 from 9:15", "17 - 9.25").result.text


@pytest.mark.parametrize(
    "expressions",
    [
        "360",
        "x = 360; x",
        "360+0",
        "360*1",
        "-360",
        "-(-360)",
        "3.6e2",
        "3.6*100",
        "36000/100",
        "round(360.2)",
        "floor(360.7)",
        "ceil(359.2)",
        "360 + 0*16*19",
        "360 * 16/16",
        "max(360, 16*19)",
        "x = 360; y = x + 16; y - 16",
        "360 + 1; 361 - 1",
        "360 + 1/19^2",
        "[360, 16]",
        "360 km",
        "360%",
        "0.36 km to m",
        "360/100",
        "360*2",
    ],
)
def test_a_guess_cannot_be_laundered(talk, expressions):
    talk("16 times 19?", *expressions.split("; "))
    for answer in ("It is 360.", "It fell by 360.", "It is 360%."):
        assert talk.untraced(answer), answer


@pytest.mark.parametrize("number", ["0", "2", "100", "2026-07-21"])
def test_nor_can_an_exempt_number_or_a_date(talk, number):
    assert talk("How many?", number).untraced(number) == [number]


@pytest.mark.parametrize(
    "value",
    [
        ResultValue(
            "r1.x[1]", "360", "360", expression="SELECT 360 AS x FROM t", literals=("360",)
        ),
        ResultValue(
            "r1.x[1]", "360 units", expression="SELECT '360 units' AS x", literals=("360",)
        ),
        ResultValue(
            "r1.x[1]", "100", "100", expression="SELECT 100 AS x FROM t", literals=("100",)
        ),
    ],
)
def test_nor_can_a_query(talk, value):
    assert talk("?").receive(ToolResult("", values=(value,))).untraced(value.text)


def test_a_result_may_happen_to_equal_an_operand(talk):
    assert talk("3600 seconds in minutes?", "3600/60").last("60").verdict == "assumed"
    assert talk("Half of 4?", "4/2").last("2").verdict == "traced"
    count = ResultValue("r9", "1", "1", literals=("1",), tables=("t",))
    assert talk("How many?").receive(ToolResult("", values=(count,))).last("1").source == "r9"


def test_an_assumption_may_be_quoted_only_beside_its_result(talk):
    talk("5 years in months?", "5*12")
    assert talk.last("It is 60, as a year has 12 months.").verdict == "assumed"
    assert talk.untraced("It is 12.") == ["12"]


def test_what_the_user_types_in_a_call_is_theirs(talk):
    value = ResultValue("r1", "360", "360", expression="SELECT 360", literals=("360",))
    talk("Run a query").tracer.review(ToolResult("", values=(value,), by_user=True))
    assert talk.last("360").verdict == "traced"


def test_retyped_results_are_told_from_the_users_numbers(talk):
    talk("16 times 19?", "16*19", "19-17")
    value = ResultValue("r3", "9728", "9728", literals=("304", "16", "2", "77"), result="r3")
    talk.tracer.review(ToolResult("", values=(value,)))
    [copied] = talk.tracer.graph.results["r3"].retyped
    assert (copied.typed, copied.source) == ("304", "r1")


def test_why_leads_back_to_the_user(talk):
    talk("I pay $85 a month for 5 years", "n = 5*12", "n*85").tracer.check("$5,100")
    assert talk.tracer.why("5100").splitlines() == [
        "$5,100 is from r2: n*85 = 5100",
        "  r1: n = 5*12 = 60",
        "    5: from you",
        "    12: assumed by the model",
        "  $85: from you",
    ]
    assert talk.tracer.why("r1").startswith("r1: n = 5*12 = 60\n")
    assert talk.tracer.why("360") == "360 is untraced: neither the user nor a tool gave it."
    assert "neither a figure" in talk.tracer.why("what")


def test_the_summary_the_mark_and_the_retry_note(talk):
    talk("5 years in months?", "5*12")
    assert summary(talk.tracer.check("No figures.")) == []
    assert summary(talk.tracer.check("5 years: 60")) == ["2 figures traced"]
    figures = talk.tracer.check(text := "5 years: **66** months")
    assert summary(figures) == ["1 of 2 figures traced", "untraced: 66"]
    assert mark(text, figures) == "5 years: **66 [untraced]** months"
    assert "- 66: " in correction(figures)

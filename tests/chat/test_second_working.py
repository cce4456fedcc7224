from decimal import Decimal

import pytest

from llmcalc import CalcError, ProviderError, Reply, Settings, Usage, events
from llmcalc.chat.conversation import Conversation
from llmcalc.checks.closing import closing_line
from llmcalc.providers.base import Policy
from tests.support.scripted import Scripted, calculate, call, calls

QUESTION = "3 pens at $12, and $5 postage?"
FIRST = (calculate("pens = 3*12", "total = pens + 5"), "The pens are $36, so it is $41.")


def chat_with(*script, **options):
    settings = Settings(**{"save": False, "verify": "always"} | options.pop("settings", {}))
    return Conversation(Scripted(*script), settings=settings, **options)


def test_the_second_working_sees_nothing_of_the_first_and_leaves_nothing():
    seen = []
    chat = chat_with(*FIRST, calculate("other = 5 + 12*3"), "Answer: 41", on_event=seen.append)
    answer = chat.ask(QUESTION)
    assert (answer.verified, answer.has_tick, answer.text) == (True, True, FIRST[1])
    assert "a second working agrees" in closing_line(answer)
    sent = repr(chat.provider.requests[2][1])
    assert QUESTION in sent and "41" not in sent and "pens =" not in sent
    assert set(chat.workspace.calculator.variables()) == {"pens", "total"}
    with pytest.raises(CalcError):
        chat.workspace.calculator.evaluate("r3")
    assert answer.usage.requests == chat.usage.requests == 4
    assert [e.answer.text for e in seen if isinstance(e, events.Checking)] == [FIRST[1]]


def test_the_first_workings_variables_are_out_of_reach():
    chat = chat_with(*FIRST, calculate("total + 0"), "I cannot tell.")
    answer = chat.ask(QUESTION)
    assert answer.others[0].steps[0].results[0].is_error
    assert answer.verified is False


@pytest.mark.parametrize(
    ("first", "second", "verified"),
    [
        (("3*12 + 5", "$41"), ("3*(12 + 5)", "$51"), False),
        (("a = 3*12;a + 5", "$36, then $41"), ("3*12;r3 + 0*5", "It is $36."), False),
        (("3*12;3*12 + 5", "$36, then $41"), ("3*12 + 0*5", "$36"), False),
        (("12*5/3/3", "6.67"), ("round(12*5/3/3, 2)", "6.67"), True),
        (("12*5/3/3", "6.67"), ("round(12*5/3/3)", "7"), False),
        (("3/(12*5)", "5%"), ("3/(12*5)*100", "5%"), True),
        (("(3*12 + 5) km", "41 km"), ("(3*12 + 5) km to m", "41,000 m"), True),
        (("$3*12 + $5", "$41"), ("€3*12 + €5", "€41"), False),
        (("t = 3*12 + 5;t/3", "**$41** in all, or $13.67 each"), ("5 + 12*3", "$41"), True),
    ],
)
def test_final_results_are_compared_as_values(first, second, verified):
    script = [
        part for lines, text in (first, second) for part in (calculate(*lines.split(";")), text)
    ]
    answer = chat_with(*script, second[1]).ask(QUESTION)
    assert (answer.verified, answer.has_tick, answer.text) == (verified, verified, first[1])


@pytest.mark.parametrize(
    ("sql", "text", "verified"),
    [
        ("SELECT name, sum(n) AS n FROM t GROUP BY 1 ORDER BY 2 DESC LIMIT 1", "Bo, with 9", True),
        ("SELECT name FROM t ORDER BY n LIMIT 1", "Al", False),
        ("SELECT name FROM t", "Al and Bo", False),
    ],
)
def test_an_answer_in_words_is_compared_by_its_cells(tmp_path, sql, text, verified):
    (tmp_path / "t.csv").write_text("name,n\nAl,4\nBo,9\n")
    first = calls(call("query", sql="SELECT arg_max(name, n) FROM t"))
    with chat_with(first, "Bo", calls(call("query", sql=sql)), text, files=["t.csv"]) as chat:
        answer = chat.ask("Who has most?")
    assert (answer.verified, answer.has_tick) == (verified, verified)


def test_a_tool_that_may_have_side_effects_runs_once():
    orders = []

    def order(item: str) -> int:
        """Order an item, and return its price."""
        orders.append(item)
        return 12

    second = calls(call("order", item="pen"), call("order", item="ink"))
    script = [calls(call("order", item="pen")), calculate("r1*3"), "36"]
    script += [second, calculate("r1 + r1 + r1 + 0*3"), "36"]
    answer = chat_with(*script, tools=[order]).ask("Order a pen. What would 3 cost?")
    assert (orders, answer.verified) == (["pen"], True)


def test_a_failure_is_no_agreement():
    answer = chat_with(*FIRST, ProviderError("The server is down.")).ask(QUESTION)
    assert (answer.status, answer.verified, answer.has_tick) == ("ok", False, False)
    assert "Another working failed: The server is down." in closing_line(answer)


def test_it_counts_toward_the_spending_cap():
    dear = Reply(FIRST[1], usage=Usage(requests=1, cost_usd=Decimal(1)))
    chat = chat_with(FIRST[0], dear, settings={"spending_cap_usd": 0.5})
    assert (chat.ask(QUESTION).verified, len(chat.provider.requests)) == (False, 2)


def test_each_working_has_its_own_step_limit():
    assert chat_with(*FIRST, *FIRST, settings={"max_steps": 2}).ask(QUESTION).verified


def test_an_interrupt_keeps_the_first_answer_unchecked():
    answer = chat_with(*FIRST, KeyboardInterrupt()).ask(QUESTION)
    assert (answer.text, answer.verified, answer.has_tick) == (FIRST[1], None, False)
    assert closing_line(answer)[-1].startswith("Unchecked")


def test_agreement_does_not_outvote_an_unused_number():
    script = [calculate("3*12"), "36", "36"] * 2
    answer = chat_with(*script).ask("I am 40. What do 3 pens at 12 cost?")
    assert [doubt.kind for doubt in answer.doubts] == ["unused_number"]
    assert answer.verified and not answer.has_tick


def small(*script, tools=(), on_event=None, **settings):
    model = Scripted(*script)
    model.policy = Policy(routes=3, writes_answer=False, verifies=True)
    return Conversation(
        model, tools=tools, on_event=on_event, settings=Settings(**{"save": False} | settings)
    )


def test_a_small_model_is_outvoted_by_its_other_workings_and_gets_no_tick():
    wrong = (calculate("total = 3*(12 + 5)"), "51")
    chat = small(
        *wrong, calculate("total = 3*12 + 5"), "41", calculate("5 + 36/3*3*12/12"), "41", save=True
    )
    answer = chat.ask(QUESTION)
    assert (answer.text, answer.verified, answer.has_tick) == ("41", False, False)
    assert [(other.final, other.agrees) for other in answer.others] == [("51", False), ("41", True)]
    assert answer.usage.requests == chat.usage.requests == 6
    assert chat.ask("total + 1").text == "42"

    resumed = Conversation(Scripted(), resume="last", settings=Settings(save=False))
    assert (resumed.answers[0].verified, resumed.usage.requests) == (False, 6)
    assert resumed.ask("total + 1").text == "42"


def test_a_working_that_takes_over_is_shown():
    seen = []
    script = calculate("3*(12 + 5)"), "51", calculate("3*12 + 5"), "41", calculate("5 + 12*3"), "41"
    small(*script, on_event=seen.append).ask(QUESTION)
    finished = [e.result.values[0].text for e in seen if isinstance(e, events.CallFinished)]
    assert finished == ["51", "41"]


def test_with_no_majority_a_working_that_drew_on_a_tool_stays_first():
    def stock(item: str) -> int:
        """The units in stock."""
        return 1200

    looked_up = calls(call("stock", item="desk")), calculate("r1 * 3"), "3600"
    guesses = calculate("25 * 3"), "75", calculate("40 * 3"), "120"
    answer = small(*looked_up, *guesses, tools=[stock]).ask("What is 3 times our desk stock?")
    assert (answer.text, answer.verified) == ("3600", False)
    assert [other.final for other in answer.others] == ["75", "120"]


def test_plain_arithmetic_needs_no_second_working():
    answer = small(calculate("16*19"), "304").ask("what's 16 times 19?")
    assert (answer.verified, answer.has_tick) == (None, True)


def test_other_models_work_once_by_default():
    assert Conversation(Scripted(*FIRST)).ask(QUESTION).verified is None


@pytest.mark.parametrize(("tax", "verified"), [("80*15", False), ("80*15%", True)])
def test_each_figure_that_is_asked_for_must_agree(tax, verified):
    first = calculate(tax, "80*(1+15%)"), f"Tax is {12 if verified else 1200} and total 92."
    second = calculate("tax = 80*15%", "total = 80+tax"), "Answer: tax 12 and total 92"
    answer = chat_with(*first, *second).ask("Price 80, tax 15%: what are the tax and the total?")
    assert answer.verified is verified


@pytest.mark.parametrize(
    ("right", "swapped"),
    [
        (
            ("SELECT sum(n) AS won, sum(m) AS lost FROM t", "Won 13, lost 7."),
            ("SELECT sum(m) AS won, sum(n) AS lost FROM t", "Won 7, lost 13."),
        ),
        (
            ("SELECT name, n FROM t", "Al 4, Bo 9."),
            ("SELECT name, (SELECT sum(n) FROM t) - n AS n FROM t", "Al 9, Bo 4."),
        ),
    ],
)
def test_the_same_values_in_other_places_do_not_agree(tmp_path, right, swapped):
    (tmp_path / "t.csv").write_text("name,n,m\nAl,4,2\nBo,9,5\n")
    for first, verified in (right, True), (swapped, False):
        script = [x for sql, text in (first, right) for x in (calls(call("query", sql=sql)), text)]
        with chat_with(*script, files=["t.csv"]) as chat:
            assert chat.ask("What are the scores?").verified is verified

import subprocess
import sys
from pathlib import Path

import pytest

import llmcalc
from llmcalc import LlmcalcError, Settings, User
from llmcalc.chat.conversation import Conversation
from llmcalc.config import memory
from llmcalc.sessions.markdown import as_markdown
from tests.support.scripted import Scripted, calculate, call, calls
from tests.support.server import KEYS, Server


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("0.1+0.2", "0.3"),
        ("2^100", "1267650600228229401496703205376"),
        ("-5+3", "-2"),
        ("x = 1/3", "x ≈ 0.333333333333333"),
        ("price = 80\nprice + 15%", "price = 80\n92"),
        ("0xff + 1", "256"),
        ("255 to hex", "0xff"),
        ("5 km to m", "5000 m"),
        ("2020-02-29 - 1 year", "2019-02-28"),
        ("1e-30/3", "≈ 3.33333333333333e-31"),
    ],
)
def test_a_calculation_is_answered_with_no_request(prompt, text):
    answer = Conversation(Scripted()).ask(prompt)
    assert (answer.text, answer.status, answer.usage.requests) == (text, "ok", 0)
    assert {figure.verdict for figure in answer.figures} == {"traced"}


def test_a_long_direct_result_is_whole_in_the_answer_and_short_for_the_model():
    chat = Conversation(Scripted())
    answer = chat.ask("10^6000")
    assert answer.text == "1" + "0" * 6000
    assert {figure.verdict for figure in answer.figures} == {"traced"}
    assert len(chat.entries[-1].reply.text) < 500


def test_a_failed_calculation_is_an_error():
    answer = Conversation(Scripted()).ask("1/0")
    assert (answer.status, answer.error) == ("error", "division by zero")


@pytest.mark.parametrize("prompt", ["30 years", "yes", "what is 2+2", "2+2\nand why?"])
def test_anything_else_goes_to_the_model(prompt):
    assert Conversation(Scripted("Asked.")).ask(prompt).text == "Asked."


def test_direct_answers_can_be_turned_off():
    chat = Conversation(Scripted("Asked."), settings=Settings(direct=False, save=False))
    assert chat.ask("2+2").text == "Asked."


def test_the_model_builds_on_a_direct_answer():
    chat = Conversation(Scripted(calculate("ans / 2"), "Half is 152."))
    chat.ask("16*19")
    assert chat.ask("halve that").figures[-1].source == "r2"
    assert "16" in chat.why("152")


def test_undo_takes_back_the_turn_its_variables_and_its_sources():
    chat = Conversation(Scripted("It was 977.", "It was 977."))
    chat.ask("x = 5")
    chat.ask("x = 977")
    assert chat.undo() == "x = 977"
    assert chat.ask("x + 0").text == "5"
    assert chat.ask("what was it?").status == "untraced"


def test_retry_replaces_the_last_answer():
    chat = Conversation(Scripted("First.", "Second."))
    with pytest.raises(LlmcalcError, match="no question"):
        chat.retry()
    chat.ask("hi")
    chat.retry()
    assert [answer.text for answer in chat.answers] == ["Second."]
    assert sum(isinstance(entry, User) for entry in chat.provider.requests[-1][1]) == 1


def test_clear_forgets_the_conversation_and_keeps_the_tables(tmp_path):
    (tmp_path / "t.csv").write_text("amount\n3\n4\n")
    with Conversation(Scripted(), files=["t.csv"]) as chat:
        chat.ask("x = 5")
        chat.clear()
        assert (chat.answers, chat.workspace.calculator.variables()) == ([], {})
        assert [entry.topic for entry in chat.entries] == ["tables"]
        assert chat.run_tool("query", sql="SELECT sum(amount) FROM t").table.rows == (("7",),)


def test_remembered_numbers_count_as_the_users():
    memory.add("My rate is 85 an hour")
    answer = Conversation(Scripted(calculate("85*7"), "595")).ask("what do I earn in 7 hours?")
    assert (answer.figures[0].verdict, answer.assumptions) == ("traced", ())


def test_switching_provider_sends_no_key_to_the_old_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEYS["OPENAI_API_KEY"])
    with Server("One.", "Again.") as old, Server("Two.") as new:
        monkeypatch.setenv("OPENAI_BASE_URL", new.url)
        chat = Conversation(settings=Settings(save=False, **old.options()))
        chat.ask("hi")
        chat.switch_model("openai:test-model")
        assert chat.ask("hi").text == "Two."
        chat.switch_model("compatible:other")
        assert chat.ask("hi").text == "Again."
    assert KEYS["OPENAI_API_KEY"] not in str([request.headers for request in old.requests])


def test_markdown_has_the_working_and_keeps_operators_and_marks():
    chat = Conversation(Scripted(calculate("2*3*4"), *["**2*3*4** is 24, or $999."] * 2))
    chat.ask("multiply 2, 3 and 4")
    chat.ask("7*7")
    chat.undo()
    text = as_markdown(chat.records, None)
    assert "```text\n2*3*4\n\nr1 = 24\n```" in text
    assert r"**2\*3\*4** is 24, or \$999 [untraced]" in text
    assert "49" not in text


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, llmcalc; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if name.startswith(("llmcalc.", "pydantic", "rich"))] == []


def test_every_public_name_exists():
    assert all(getattr(llmcalc, name) for name in llmcalc.__all__)


def test_a_tool_takes_a_result_of_one_cell_as_a_number_or_as_a_list():
    def scaled(factor: int, numbers: list[int]) -> int:
        """The sum of the numbers, times the factor."""
        return factor * sum(numbers)

    Path("t.csv").write_text("n\n3\n5\n")
    script = Scripted(
        calls(call("query", sql="SELECT sum(n) FROM t"), call("query", sql="FROM t")),
        calls(call("scaled", factor="r1", numbers="r1"), call("scaled", factor=2, numbers="r2")),
        "Done.",
    )
    with Conversation(script, files=["t.csv"], tools=[scaled]) as chat:
        results = chat.ask("scale by 2").steps[1].results
    assert [result.text for result in results] == ["r3 = 64", "r4 = 16"]

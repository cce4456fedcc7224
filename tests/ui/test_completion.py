from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from llmcalc.chat.conversation import Conversation
from llmcalc.ui.completion import ChatCompleter
from llmcalc.ui.prompt import toolbar
from tests.support.scripted import Scripted


@pytest.fixture
def chat():
    with Conversation(Scripted("Hello.")) as chat:
        yield chat


def offered(chat, typed, tab=True):
    event = CompleteEvent(completion_requested=tab, text_inserted=not tab)
    completions = ChatCompleter(chat).get_completions(Document(typed), event)
    return [typed[: len(typed) + c.start_position] + c.text for c in completions]


def test_commands_are_offered_unasked_and_nothing_else_is(chat):
    assert offered(chat, "/ex", tab=False) == ["/export", "/exit"]
    assert offered(chat, "sqr", tab=False) == []


def test_functions_variables_models_and_paths(chat):
    chat.ask("hourly = 85")
    Path("data").mkdir()
    assert offered(chat, "2*sqr") == ["2*sqrt"]
    assert offered(chat, "8 * hourl") == ["8 * hourly"]
    assert offered(chat, "/model anth") == ["/model anthropic"]
    assert offered(chat, "/load da") == ["/load data/"]


def test_tables_and_columns_and_the_toolbar(chat):
    Path("quarterly_sales.csv").write_text("Unit Price\n1.50\n")
    chat.load("quarterly_sales.csv")
    assert offered(chat, "/sql FROM quar") == ["/sql FROM quarterly_sales"]
    assert offered(chat, "/sql SELECT sum(uni") == ["/sql SELECT sum(unit_price"]

    assert toolbar(chat, 80) == "scripted:model · quarterly_sales · 0 tokens"
    assert toolbar(chat, 40) == "scripted:model · 1 table · 0 tokens"
    assert toolbar(chat, 30) == "scripte… · 1 table · 0 tokens"

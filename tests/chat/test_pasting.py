"""Tables pasted into a question."""

from contextlib import closing
from decimal import Decimal

import pytest

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.chat.pasting import lone_table, pastes_in, take_tables
from llmcalc.core.transcript import User
from llmcalc.tables import Database
from llmcalc.tables.sources.streams import Pasted
from tests.support.scripted import Scripted, call, calls
from tests.support.server import Server
from tests.ui.piped import run
from tests.ui.terminal import Terminal

TABBED = "item\tamount\npen\t1.10\nink\t2,000.00"
MARKDOWN = "| item | amount |\n|---|--:|\n| pen | 1.10 |\n| ink | 2,000.00 |"
SUM = "SELECT sum(amount) AS total FROM pasted"


@pytest.fixture(scope="module")
def database():
    with closing(Database(Settings())) as database:
        yield database


@pytest.mark.parametrize(
    "question",
    [
        f"total?\n{TABBED}\n",
        f"{TABBED}\n\ntotal?".replace("\n", "\r\n"),
        f"total? {TABBED}",
        f"{TABBED} total?",
        f"total?\n{MARKDOWN}",
        f"total? {MARKDOWN}",
        f"{MARKDOWN} total?",
        "item | amount\n--- | ---\npen | 1.10\nink | 2,000.00\ntotal?",
        "item,amount\npen,1.10\nink,2000\ntotal?",
        "item;amount\npen;1,10\nink;2.000,00\ntotal?",
        "total?\nitem\tamount\npen\t1.10\n\t\n\nink\t2000\nTotal\t2001.10",
        'total?\nitem\tamount\n"a\nblue\npen"\t1.10\nink\t2000',
        "total?\namount\tnote\n1.10\tpen\n2000\t",
        "\tamount\tshop\npen\t1.10\tAyr\nink\t2000\tHull\ntotal?",
    ],
)
def test_a_table_is_read_whole_and_apart_from_the_words_around_it(database, question):
    totals = []

    def load(text):
        name = database.load(Pasted.of(text).address).name
        totals.extend(database.query(f"SELECT sum(amount) FROM {name}").rows)
        return name

    assert take_tables(question, load) == (question.strip(), "total?")
    assert totals == [(Decimal("2001.1"),)]
    assert lone_table(question) is None


@pytest.mark.parametrize(
    "text",
    [
        "Hello, there\nI have 3 apples, 2 pears\nand 5 figs, all ripe",
        "Rent 1,200\nFood 1,300\nCar 2,400",
        "x = min(a,b)\ny = max(a,b)\nz = gcd(a,b)",
        "1.\tadd 5\n2.\tdouble it\n3.\ttake 7 away",
        "\tadd 5\n\tdouble it\n\ttake 7 away",
        "is |x| > 2\nor |y| > 3\nor |z| > 4",
    ],
)
def test_prose_lists_and_calculations_are_no_tables(text):
    assert list(pastes_in(text)) == []


def test_two_tables_stay_apart():
    for table in (TABBED, MARKDOWN):
        assert [paste.file for paste in pastes_in(f"{table}\n\n{table}")] == [f"{table}\n"] * 2


def test_a_long_table_is_queried_in_place_of_being_sent_and_survives_resuming():
    rows = "".join(f"pen {n}\t{n}.01\n" for n in range(100))
    model = Scripted(calls(call("query", sql=SUM)), "It is 4951.00.")
    with Conversation(model, settings=Settings(save=True)) as chat:
        assert chat.ask(f"item\tamount\n{rows}total?").has_tick
    [asked] = [entry.text for entry in model.requests[0][1] if isinstance(entry, User)]
    assert asked == "(the table pasted)\ntotal?"
    events = []
    with Conversation(Scripted(), resume="last", on_event=events.append) as chat:
        assert events == []
        assert chat.run_tool("query", sql=SUM).table.rows == (("4951.00",),)
    assert [step["changed"] for step in run("replay", "last", "--json").objects] == [False]


def test_the_cells_of_a_short_table_are_not_taken_for_words_of_the_question():
    with Conversation(Scripted(calls(call("query", sql=SUM)), "It is 2001.10.")) as chat:
        assert chat.ask(f"{MARKDOWN}\ntotal?").has_tick


def test_a_table_that_cannot_be_read_stays_in_the_question():
    question, events = "total?\nitem\tamount\n" + "pen\t1\n" * 30 + "ink\t2", []
    assert take_tables(question, lambda text: None) == (question, question)
    with Conversation(
        Scripted("No."), on_event=events.append, settings=Settings(encoding="ascii")
    ) as chat:
        assert chat.ask(f"total?\n{TABBED}\ncafé\t1").status == "ok"
        assert chat.tables == []
    assert "stays in the question" in events[0].text


def test_a_table_pasted_alone_is_loaded_with_no_model():
    with Server() as server, Terminal("chat", *server.arguments()) as terminal:
        pasted = TABBED.replace("\n", "\r")
        assert "Loaded pasted (2 rows)" in terminal.enter(f"\x1b[200~{pasted}\x1b[201~")
        assert "001.10" in terminal.enter(f"/sql {SUM}")

"""Folders, archives and named sources in a chat."""

import zipfile
from pathlib import Path

import duckdb
import pytest

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.tables.sources.find import as_typed
from tests.support.scripted import Scripted, call, calls
from tests.support.server import Server
from tests.ui import piped


@pytest.fixture(autouse=True)
def bank(home):
    Path("bank").mkdir()
    for name, amount in (("a.csv", "1.10"), ("b c.csv", "20")):
        Path("bank", name).write_text(f"item,amount\npen,{amount}\n")


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("bank/b c.csv", "bank/b c.csv"),
        ("bank/b *.csv", "bank/b *.csv"),
        ("'bank/b c.csv'", "bank/b c.csv"),
        ("bank/a.csv bank/b\\ c.csv", "bank/a.csv\nbank/b c.csv"),
        ('x="bank/b c.csv" typo.csv', "x=bank/b c.csv\ntypo.csv"),
        ("Jo's typo.csv", "Jo's typo.csv"),
        ("x=https://example.org/a b", "x=https://example.org/a b"),
    ],
)
def test_paths_are_taken_as_typed_or_dragged(typed, source):
    assert as_typed(typed) == source


def test_load_takes_a_name_and_several_files():
    with Server() as server:
        lines = "/load spent=bank/a.csv 'bank/b c.csv'", "/sql SELECT sum(amount) FROM spent"
        result = piped.chat(*lines, options=["--json", *server.arguments()])
    assert result.objects[1]["rows"] == [["21.10"]]


def test_a_resumed_chat_has_its_sources_under_their_names_and_tells_of_a_new_file():
    with zipfile.ZipFile("old.zip", "w") as archive:
        archive.write("bank/a.csv")
    with duckdb.connect("shop.duckdb") as db:
        db.execute("CREATE TABLE orders AS SELECT 300 AS amount")
    sources = ["spent=bank", "bank/a.csv\nbank/b c.csv", "old.zip", "sold=shop.duckdb"]
    sums = (f"(SELECT sum(amount) FROM {name})" for name in ("spent", "bank", "old", "sold"))
    sql = f"SELECT {', '.join(sums)}"
    with Conversation(Scripted("Hello."), files=sources, settings=Settings(save=True)) as chat:
        chat.ask("Hello?")
    Path("bank/d.csv").write_text("item,amount\nink,4000\n")
    events = []
    with Conversation(Scripted(), resume="last", on_event=events.append) as chat:
        [notice] = events
        assert chat.run_tool("query", sql=sql).table.rows == (("4021.10", "21.10", "1.10", "300"),)
    assert notice.text.startswith(f"{Path('bank').resolve()} has changed")


@pytest.mark.parametrize(
    ("data", "doubt"),
    [("%PDF-1.4", "x.csv could not be read"), ("Amount;Item\n20;pen\n", "another file has too")],
)
def test_an_unread_file_or_an_overlap_takes_the_tick_from_every_total(data, doubt):
    Path("bank/x.csv").write_text(data)
    script = []
    for sql in ("SELECT max(amount) * 3 AS n FROM bank", "SELECT n * 1 FROM r1"):
        script += [calls(call("query", sql=sql)), "It is 60."]
    with Conversation(Scripted(*script), files=["bank"]) as chat:
        for answer in (chat.ask("Thrice the largest?"), chat.ask("Once more?")):
            assert (answer.status, answer.has_tick) == ("ok", False)
            assert any(doubt in raised.text for raised in answer.doubts)

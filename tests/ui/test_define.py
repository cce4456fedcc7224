from pathlib import Path

import pytest

from llmcalc import Chat
from llmcalc.config import paths
from llmcalc.events import Notice
from tests.support.scripted import Scripted, call, calls
from tests.ui.piped import chat, run

GROCERIES = "groceries = payee ILIKE 'oak%'"


@pytest.fixture(autouse=True)
def statement():
    Path("may.csv").write_text("payee,amount\nOak Market,40.10\nOAK CAFE,2.15\nRail,7.25\n")


def test_a_typed_definition_lasts_and_fits_the_next_file():
    lines = (f"/define {GROCERIES}", "/define bad = nothing + 1", "/define")
    first = chat(*lines, options=("-f", "may.csv", "--no-save", "--json", "-m", "local"))
    defined, refused, listed = first.objects
    assert "groceries matches 2 of 3 rows in may; amount there adds up to 42.25" in defined["text"]
    assert refused["status"] == "error" and listed["definitions"] == [GROCERIES]
    Path("june.csv").write_text("Amount,Payee\n5.50,oak stores\n1.00,Bus\n")
    later = run("sql", "-f", "june.csv", "SELECT sum(amount) FROM june WHERE groceries", "--csv")
    assert later.out.splitlines()[1:] == ["5.50"]


@pytest.mark.parametrize("reply", [True, False, None])
def test_a_proposal_is_stored_only_on_a_yes(reply):
    events = []
    model = Scripted(calls(call("define", word="Groceries", sql="payee ILIKE 'oak%'")), "Done.")
    confirm = None if reply is None else lambda question: reply
    with Chat(model, files=["may.csv"], confirm=confirm, on_event=events.append) as session:
        answer = session.ask("From now on, groceries are what I pay to Oak")
    assert paths.definitions_file().exists() == bool(reply)
    shown = "\n".join(event.text for event in events if isinstance(event, Notice))
    assert reply is None or ("2 of 3 rows" in shown and "OAK CAFE" in shown)
    assert "OAK CAFE" not in answer.steps[0].results[0].text


def test_the_model_is_told_and_gets_no_tick_for_another_meaning():
    paths.definitions_file().parent.mkdir()
    paths.definitions_file().write_text(GROCERIES)
    query = "SELECT sum(amount) FROM may WHERE "
    model = Scripted(
        calls(call("query", sql=query + "payee ILIKE '%market%'")),
        "40.10",
        calls(call("query", sql=query + "groceries")),
        "42.25",
    )
    with Chat(model, files=["may.csv"]) as session:
        assert not session.ask("How much went on groceries?").has_tick
        assert session.ask("How much went on groceries?").has_tick
    told = [e for e in model.requests[-1][1] if getattr(e, "topic", "") == "definitions"]
    assert len(told) == 1 and GROCERIES in told[0].text

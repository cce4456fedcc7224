"""Probes that cannot run, and the way of a doubt to the user."""

import io
import json
from pathlib import Path

import pytest

import llmcalc
from llmcalc.cli.app import run
from llmcalc.tables.probes import run as probes
from tests.support.scripted import Scripted, call, calls
from tests.tables.support import DEFAULTS

WRONG = "SELECT count(*) AS n FROM pets WHERE kind = 'dog'"
RIGHT = "SELECT count(*) AS n FROM pets WHERE kind = 'Dog'"


@pytest.fixture
def pets():
    Path("pets.csv").write_text("kind,fee\nDog,30\nCat,22\nDog,35\nDog,31\n")
    return "pets.csv"


def test_a_probe_with_no_time_left_has_not_passed(doubts):
    [doubt] = doubts("FROM sales WHERE branch = 'Hull'", spent=DEFAULTS.query_seconds + 1)
    assert doubt.kind == "unchecked" and not doubt.mendable
    assert "values that match nothing" in doubt.text and "time ran out" in doubt.text


def test_a_probe_that_fails_has_not_passed_and_stops_no_other(doubts, monkeypatch):
    monkeypatch.setitem(probes.PROBES, "unrelated join keys", lambda s: s.fetch("FROM nowhere"))
    found = doubts("SELECT sum(held) FROM till")
    assert [doubt.kind for doubt in found] == ["summed_balance", "unchecked"]
    assert "unrelated join keys" in found[1].text


@pytest.mark.parametrize(("options", "code"), [([], 0), (["--strict"], 3)])
def test_the_sql_command_warns(pets, capsys, options, code):
    assert run(["sql", "-f", pets, *options, WRONG]) == code
    assert "warning: No cell of pets.kind matches 'dog'" in capsys.readouterr().err


def test_slash_sql_lists_doubts(pets, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"/sql {WRONG}\n"))
    assert run(["chat", "-f", pets, "--json"]) == 3
    [doubt] = json.loads(capsys.readouterr().out.splitlines()[-1])["doubts"]
    assert (doubt["kind"], doubt["result"]) == ("no_match", "r1")


def test_a_doubt_stands_until_the_model_mends_its_query(pets):
    wrong, right = (calls(call("query", sql=sql)) for sql in (WRONG, RIGHT))
    model = Scripted(wrong, "There are 0.", wrong, right, "There are 3.")
    with llmcalc.Chat(model, files=[pets]) as chat:
        doubted, mended = chat.ask("How many dogs?"), chat.ask("Look again: how many dogs?")
    assert "the nearest: 'Dog'. Use the value" in doubted.steps[0].results[0].text
    assert [doubt["kind"] for doubt in doubted.to_dict()["doubts"]] == ["no_match"]
    assert doubted.status == "ok" and not doubted.has_tick
    assert mended.has_tick


def test_a_query_on_an_earlier_result_is_probed_through_it(pets):
    first = "SELECT kind, avg(fee) AS fee FROM pets GROUP BY 1"
    steps = (calls(call("query", sql=sql)) for sql in (first, "SELECT avg(fee) FROM r1"))
    with llmcalc.Chat(Scripted(*steps, "It is 27."), files=[pets]) as chat:
        [doubt] = chat.ask("What is the average fee?").doubts
    assert (doubt.kind, doubt.result) == ("average_of_averages", "r2")

"""A session of format 2 and a sheet of format 1, as release f567d7c wrote them, open whole."""

import shutil
from pathlib import Path

import pytest

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.chat.sheets import set_inputs
from llmcalc.cli.app import run
from llmcalc.events import Notice
from tests.sessions.test_released_files import json_lines, same_fields
from tests.sheet.support import saved, values
from tests.support.scripted import Scripted

RELEASED = Path(__file__).parents[1] / "fixtures" / "f567d7c"
SESSION = "20260101-0900-def456"


def released(name):
    return (RELEASED / name).read_text(encoding="utf-8")


@pytest.fixture(autouse=True)
def files(home, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    (home / "sessions").mkdir(parents=True)
    text = released("session.jsonl").replace("@FOLDER@", tmp_path.as_posix())
    (home / "sessions" / f"{SESSION}.jsonl").write_text(text, encoding="utf-8")


def test_the_session_has_its_answers_and_saves_the_same_sheet_and_follows_its_inputs():
    seen, old = [], json_lines(released("answers.jsonl"))
    settings = Settings(save=True)
    with Conversation(Scripted(), resume=SESSION, settings=settings, on_event=seen.append) as chat:
        assert same_fields([answer.to_dict() for answer in chat.answers], old) == old
        assert (
            saved(chat).partition("[inputs]")[2] == released("shop.calc").partition("[inputs]")[2]
        )
        set_inputs(chat, "least = 900; vat = 10%; EUR_per_USD = 0.8")
        now = values(chat)
    assert [e.text for e in seen if isinstance(e, Notice) and "holds the" not in e.text] == []
    assert (now["fee"], now["commission"], now["with_vat"]) == ("30", "72.03", "6.325")
    assert (now["trip"], now["tips"], now["yearly"]) == ("€160", "5", "£11400")
    with Conversation(Scripted(), resume=SESSION, settings=settings) as chat:
        assert values(chat) == now


def test_replay_prints_the_same_json(capsys):
    assert run(["replay", SESSION, "--json"]) == 0
    old = json_lines(released("replay.jsonl"))
    assert same_fields(json_lines(capsys.readouterr().out), old) == old


def test_the_sheet_gives_the_same_json(capsys):
    run(["run", "shop.calc", "--json"])
    old = json_lines(released("run.json"))
    assert same_fields(json_lines(capsys.readouterr().out), old) == old

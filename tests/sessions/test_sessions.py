import json
import shutil
import stat
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from llmcalc import LlmcalcError, Reply, Settings, events
from llmcalc.chat.conversation import Conversation
from llmcalc.config import paths
from llmcalc.sessions import store
from tests.support.scripted import Scripted, calculate, call, calls
from tests.support.server import Server
from tests.ui.piped import run

FIXTURE = Path(__file__).parents[1] / "fixtures" / "session-v1.jsonl"


def opened(*script, **options):
    notices = []

    def listen(event):
        if isinstance(event, events.Notice):
            notices.append(event.text)

    settings = Settings(**options.pop("settings", {}))
    chat = Conversation(Scripted(*script), settings=settings, on_event=listen, **options)
    chat.notices = notices
    return chat


def file_of(chat):
    return paths.sessions_dir() / f"{chat.session_id}.jsonl"


def test_a_resumed_chat_has_its_transcript_answers_and_variables():
    thought = Reply("It is 304.", opaque=({"type": "thinking", "signature": "abc"},))
    first = opened(calculate("area = 16*19", "root = sqrt(2)", "d = 5 km", "tax = 8%"), thought)
    first.ask("16 by 19?")
    first.ask("area = 1")
    first.undo()
    second = opened(resume="last")
    assert (second.entries, second.answers) == (first.entries, first.answers)
    assert second.usage == first.usage
    assert second.ask("area + 1").text == "305"
    assert second.ask("d to m").text == "5000 m"
    assert second.ask("root * 10^20").text == first.ask("sqrt(2) * 10^20").text
    assert second.answers[-1].steps[0].results[0].values[0].name == "r8"


def test_a_date_from_another_day_keeps_its_value():
    first = opened()
    first.ask("due = today + 1 day")
    today = date.today()
    old = file_of(first).read_text().replace(str(today), "2020-02-28")
    file_of(first).write_text(old.replace(first.answers[0].text[-10:], "2020-02-29"))
    second = opened(resume="last")
    assert second.ask("due + 1 day").text == "2020-03-01"
    assert second.ask("today + 0 days").text == str(today)


def test_results_of_a_users_tool_come_back_without_running_it():
    def prices() -> dict:
        """Prices."""
        return {"one": 7, "few": [1, 2, 3], "many": list(range(60)), "rows": [{"a": 5}, {"a": 6}]}

    opened(calls(call("prices")), "Done.", tools=[prices]).ask("prices")
    chat = opened(resume="last")
    assert chat.ask("r1 + sum(r2) + sum(r4.a)").text == "24"
    assert chat.ask("sum(r3)").status == "error"


def test_tables_come_back_and_a_changed_or_missing_file_is_reported():
    file = Path("t.csv")
    file.write_text("item,amount\npen,1.500\nink,2.250\n")
    with opened(files=[file], settings={"decimal_mark": ","}) as chat:
        chat.run_tool("query", sql="SELECT item, amount FROM t ORDER BY item")
    with opened(resume="last") as chat:
        assert chat.notices == []
        assert chat.run_tool("query", sql="SELECT sum(amount) FROM r1").table.rows == (("3750",),)

    file.write_text("item,amount\npen,9\n")
    with opened(resume="last") as chat:
        assert "t.csv has changed" in chat.notices[0]
        assert chat.ask("sum(r1.amount)").text == "3750"
        assert chat.run_tool("query", sql="SELECT sum(amount) FROM t").table.rows == (("9",),)
    with opened(resume="last") as chat:
        assert chat.notices == []

    file.unlink()
    with opened(resume="last") as chat:
        assert "Not loaded: t" in chat.notices[0]
        assert chat.ask("r1.amount[1] + 1").text == "2251"


def test_a_session_file_is_private_and_holds_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-a-real-key")
    chat = opened("No.")
    assert not paths.sessions_dir().exists()
    chat.ask("is sk-not-a-real-key my key?")
    assert stat.S_IMODE(file_of(chat).stat().st_mode) == 0o600
    assert "sk-not" not in file_of(chat).read_text()


def test_nothing_is_written_when_saving_is_off():
    assert opened(settings={"save": False}).ask("1+1").session is None
    assert not paths.sessions_dir().exists()


@pytest.mark.parametrize("cut", [1, 40])
def test_only_a_truncated_last_line_is_lost(cut):
    first = opened()
    first.ask("x = 5")
    file_of(first).write_bytes(file_of(first).read_bytes()[:-cut])
    second = opened(resume="last")
    assert bool(second.notices) == (cut > 1)
    second.ask("y = x + 1")
    third = opened(resume=first.session_id)
    assert (third.ask("y + 1").text, third.notices) == ("7", [])


def test_kill_9_loses_only_the_step_in_flight():
    program = """
import time
from llmcalc import Chat, Settings
from tests.support.scripted import Scripted, calculate
def stall(entries):
    print("asking", flush=True)
    time.sleep(600)
Chat(Scripted(calculate("x = 6*7"), stall), settings=Settings()).ask("6 by 7")
"""
    command, repository = [sys.executable, "-c", program], Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=repository, stdout=subprocess.PIPE, text=True) as process:
        said = process.stdout.readline()
        process.kill()
    assert said == "asking\n"
    assert opened(resume="last").ask("x + 1").text == "43"


def test_a_full_disk_warns_once_and_saving_catches_up_later():
    resource = pytest.importorskip("resource")
    chat = opened()
    chat.ask("x = 1")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_of(chat).stat().st_size + 10, limits[1]))
    try:
        answer = chat.ask("y = 2")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (answer.status, len(chat.notices)) == ("ok", 1)
    chat.ask("z = 3")
    resumed = opened(resume="last")
    assert (resumed.ask("x + y + z").text, resumed.notices) == ("6", [])


def test_two_chats_on_one_session_both_keep_everything():
    opened().ask("x = 1")
    one, two = opened(resume="last"), opened(resume="last")
    one.ask("y = 10")
    two.ask("y = 20")
    assert two.session_id in two.notices[0]
    assert opened(resume=one.session_id).ask("x + y").text == "11"
    assert opened(resume=two.session_id).ask("x + y").text == "21"


def test_a_resumed_chat_keeps_its_model_unless_another_is_named():
    with Server("One.", "Two.") as server:
        assert run("ask", *server.arguments(), "hi").code == 0
        assert run("ask", "-c", "-t", "again").out == "Two.\n"
    assert Conversation(settings=Settings(model="local"), resume="last").provider.name.startswith(
        "local"
    )


def test_a_version_1_session_opens_whole():
    paths.sessions_dir().mkdir(parents=True)
    shutil.copy(FIXTURE, paths.sessions_dir())
    with opened(resume="session-v1") as chat:
        assert store.read(file_of(chat)).damaged == []
        assert [answer.text for answer in chat.answers] == [
            "rate = 85",
            "Ink sold most: 1408.92.",
            "You earn 3187.5.",
        ]
        assert chat.ask("pay + r2.amount[1]").text == "4596.42"
        assert "37.5" in chat.why("3187.5")


def test_a_later_format_is_refused_untouched():
    chat = opened()
    chat.ask("1+1")
    file_of(chat).write_text(json.dumps({"kind": "session", "version": 99}) + "\n")
    with pytest.raises(LlmcalcError, match="Upgrade"):
        opened(resume="last")
    assert "Upgrade" in run("sessions").out


def test_sessions_are_listed_shown_and_deleted():
    chat = opened()
    chat.ask("16*19")
    assert run("sessions").out.split()[::6] == [chat.session_id]
    assert "r1 = 304" in run("sessions", "show", chat.session_id[-6:]).out
    assert run("sessions", "delete").code == 2
    assert run("sessions", "delete", "../x").code == 1
    assert run("sessions", "delete", chat.session_id).code == 0
    assert "no saved chat" in run("ask", "-c", "1+1").err


def test_a_deeply_nested_line_is_left_out():
    with opened() as chat:
        chat.ask("x = 2 + 3")
    with file_of(chat).open("a") as file:
        file.write("[" * 100_000 + "\n")
    with opened(resume="last") as chat:
        assert "damaged" in chat.notices[0]
        assert chat.ask("x * 2").text == "10"
    file_of(chat).write_text("[" * 100_000 + "\n")
    with pytest.raises(LlmcalcError, match="not a saved chat"):
        opened(resume="last")


def test_a_resumed_chat_tells_the_model_of_no_folder():
    folder = Path("private-client")
    folder.mkdir()
    changed, gone = folder / "a.csv", folder / "b.csv"
    for file in changed, gone:
        file.write_text("n\n1\n")
    with opened(files=[changed, gone]) as chat:
        chat.ask("1 + 1")
    changed.write_text("n\n2\n")
    gone.unlink()
    with (
        Server("Hello.") as server,
        Conversation(settings=Settings(**server.options()), resume="last") as chat,
    ):
        chat.ask("Hello")
    sent = server.requests[0].text
    assert ("has changed" in sent, "Not loaded: b" in sent, folder.name in sent) == (
        True,
        True,
        False,
    )


def test_a_folder_that_format_1_told_the_model_of_is_dropped():
    file = {"source": "/clients/ann/t.csv", "fingerprint": "", "tables": ["t"], "options": {}}
    lines = [
        {"kind": "session", "version": 1},
        {"kind": "note", "topic": "tables", "text": "Table t", "file": file},
        {"kind": "note", "topic": "notice", "text": "/clients/ann/t.csv has changed."},
    ]
    Path("old.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    assert store.read(Path("old.jsonl")).records[1].text == "t has changed."


def test_a_bare_name_is_answered_without_a_model():
    with opened("Which one?") as chat:
        chat.ask("rate = 85")
        assert [chat.ask(name).text for name in ("rate", "rate?", "r1", "ans")] == ["85"] * 4
        assert chat.ask("price").text == "Which one?"

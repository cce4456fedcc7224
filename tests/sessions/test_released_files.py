"""Files that release cdc84b7 wrote still open, resume and replay."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

import pytest

from llmcalc import events, load_settings
from llmcalc.chat.conversation import Conversation
from llmcalc.cli.app import run
from tests.support.scripted import Scripted, calculate, call, calls
from tests.support.server import Server

RELEASED = Path(__file__).parents[1] / "fixtures" / "cdc84b7"
SESSION = "20250101-0900-abc123"


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def released(name):
    return json_lines((RELEASED / name).read_text(encoding="utf-8"))


def same_fields(new, old):
    """`new` without the fields that later releases added, which a reader ignores."""
    if isinstance(new, dict) and isinstance(old, dict):
        return {key: same_fields(new[key], old[key]) for key in old if key in new}
    if isinstance(new, list) and isinstance(old, list) and len(new) == len(old):
        return list(map(same_fields, new, old))
    return new


@pytest.fixture(autouse=True)
def session_file(home, tmp_path):
    (home / "sessions").mkdir(parents=True)
    for name in ("config.toml", "memory.md"):
        shutil.copy(RELEASED / name, home)
    for name in ("sales.csv", "orders.json", "cases.jsonl", "eval-results.jsonl"):
        shutil.copy(RELEASED / name, tmp_path)
    text = (RELEASED / "session.jsonl").read_text(encoding="utf-8")
    path = home / "sessions" / f"{SESSION}.jsonl"
    path.write_text(text.replace("@FOLDER@", tmp_path.as_posix()), encoding="utf-8")
    return path


def resume(*script, **options):
    return Conversation(Scripted(*script), resume=SESSION, settings=load_settings(), **options)


def test_the_session_opens_with_every_answer_and_no_warning():
    seen, old = [], released("answers.jsonl")
    with resume(on_event=seen.append) as chat:
        assert same_fields([answer.to_dict() for answer in chat.answers], old) == old
        assert "39/52" in chat.why("75%")
        assert "sales" in chat.why("51.785")
    notices = [event.text for event in seen if isinstance(event, events.Notice)]
    assert [text for text in notices if not text.startswith("goods: ")] == []


def test_sessions_show_prints_every_answer_and_leaves_the_file_alone(session_file, capsys):
    before = session_file.read_bytes()
    assert run(["sessions", "show", SESSION]) == 0
    out, err = capsys.readouterr()
    for text in ("You won 75% of them.", "209 days remain", "They cost 10.15.", "708.05"):
        assert text in out
    assert "$300" not in out  # that question was undone
    assert (err, session_file.read_bytes()) == ("", before)


def test_variables_and_results_can_be_used_after_resuming():
    expected = {
        "win_rate * 52": "39",
        "win_pct + 1": "76",
        "price * 2": "$499.80",
        "distance to m": "5000 m",
        "due + 2 days": "2024-06-01",
        "sum(scores)": "49",
        "r13 * 3": "49",
        "r15 * 7": "4437",
        "r16.orders[1] + 1": "61",
        'r17["Average Price"][1] * 60': "3107.1",
        "r18.revenue[60] + 0": "461",
        "r21.price[2] * 2": "22.7",
        "pay + 5": "600",
    }
    with resume(calculate(*expected), "Done.") as chat:
        [result] = chat.ask("Go on from there.").steps[0].results
    lines = [line for line in result.text.splitlines() if line.startswith(("r", "error"))]
    assert len(lines) == len(expected), result.text
    for number, (line, value) in enumerate(zip(lines, expected.values(), strict=True), 27):
        name, _, shown = line.split(" ", 2)
        assert name == f"r{number}"
        assert shown == value or Decimal(shown) == Decimal(value), line


def test_tables_and_long_results_can_be_queried_after_resuming():
    sources = ("sales", "r18", "goods")
    queries = [call("query", sql=f"SELECT count(*) AS n FROM {name}") for name in sources]
    with resume(calls(*queries), "Done.") as chat:
        results = chat.ask("Count the rows.").steps[0].results
    assert [result.text.splitlines()[2] for result in results] == ["60", "60", "3"]


def test_figures_still_trace_to_saved_results():
    text = "They were 75%, $637.25, 209 days, 51.785, 11.35 and 708.05, not 4,817."
    with resume(text, text, text) as chat:
        verdicts = [figure.verdict for figure in chat.ask("Repeat the results.").figures]
    assert verdicts == [*["traced"] * 5, "assumed", "untraced"]


def test_a_new_question_is_saved_and_opens_again(capsys):
    with resume(calculate("bonus = pay * 3"), "It is 1,785.") as chat:
        assert chat.ask("And 3 times the pay?").session == SESSION
        answers = [answer.to_dict() for answer in chat.answers]
    with resume() as chat:
        assert [answer.to_dict() for answer in chat.answers] == answers
        assert len(answers) == len(released("answers.jsonl")) + 1
        assert "1800" in chat.ask("bonus + 15").text.replace(",", "")
    assert run(["replay", SESSION, "--json"]) == 0
    *steps, bonus, _ = json_lines(capsys.readouterr().out)
    old = released("replay.jsonl")
    assert same_fields(steps, old) == old
    assert (bonus["new"]["value"], bonus["changed"]) == ("1785", False)


def test_replay_prints_the_same_json(capsys):
    assert run(["replay", SESSION, "--json"]) == 0
    old = released("replay.jsonl")
    assert same_fields(json_lines(capsys.readouterr().out), old) == old


def test_the_config_file_keeps_its_settings():
    settings = load_settings()
    assert (settings.model, settings.date_order) == ("openai:gpt-5-mini", "dmy")
    assert (settings.digits, settings.max_steps, settings.spending_cap_usd) == (12, 9, 2.5)
    assert settings.instructions == "Answer in one sentence."


def test_remembered_facts_reach_the_model_and_count_as_sources():
    model = Scripted("Your rate is 85 and your rent is €1,250.")
    with Conversation(model) as chat:
        answer = chat.ask("What do you know about me?")
    told = "\n".join(entry.text for entry in model.requests[0][1])
    assert "My rate is 85 an hour" in told and "Rent is €1,250 a month" in told
    assert (answer.status, len(answer.figures)) == ("ok", 2)


def test_eval_reuses_saved_results_without_asking_again(capsys):
    options = ["--cases", "cases.jsonl", "--out", "eval-results.jsonl", "--json"]
    with Server() as server:
        assert run(["eval", *options, *server.arguments()]) == 0
    *results, summary = json_lines(capsys.readouterr().out)
    assert server.requests == []
    assert [(r["outcome"], r["got"]) for r in results] == [("right", "304"), ("wrong", "1200")]
    assert (summary["right"], summary["graded"]) == (1, 2)

"""The chat through a pipe. tests/ui/test_repl.py has it on a terminal."""

import re
from pathlib import Path

import pytest

from tests.support.server import Server, calculate, call
from tests.ui.piped import chat


def test_there_is_no_banner_and_lines_share_variables():
    result = chat("x = 6", "", "x * 7", options=["-t"])
    assert (result.code, result.out, result.err) == (0, "x = 6\n42\n", "")


@pytest.mark.parametrize(
    ("lines", "code"),
    [(["1+1"], 0), (["guess", "1+1"], 3), (["1/0", "guess", "1+1"], 1), (["/nope", "1+1"], 1)],
)
def test_a_piped_chat_continues_after_errors_and_exits_with_the_worst_status(lines, code):
    with Server(then="It is 360.") as server:
        result = chat(*lines, options=server.arguments())
    assert result.code == code
    assert result.out.endswith("2\n")


def test_exit_stops_reading():
    assert chat("1+1", "/exit", "2+2").out == "2\n"


def test_json_has_one_object_for_each_line():
    result = chat("x = 6", "/vars", "1/0", "/nope", "/cost", "/undo", options=["--json"])
    assert [o["status"] for o in result.objects] == ["ok", "ok", "error", "error", "ok", "ok"]
    assert result.objects[1]["variables"]["x"] == "6"


def test_debug_dumps_each_entry_once():
    result = chat("1+1", "2+2", options=["--debug"])
    assert result.err.count("── system") == result.err.count("── user\n1+1") == 1
    assert "── user\n2+2" in result.err


def test_an_unknown_command_is_caught_with_a_suggestion():
    with Server() as server:
        result = chat("/tabels", options=server.arguments())
    assert "Did you mean /tables?" in result.err
    assert not server.requests


def test_a_path_is_not_a_command():
    with Server("Hello.") as server:
        assert chat("/tmp/a.csv is what?", options=server.arguments()).out == "Hello.\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("/load", "Usage: /load FILE"),
        ("/load -", "Standard input"),
        ("/load gone.csv", "gone.csv"),
        ("/sql FROM t", "No tables"),
        ("/tables t", "No table"),
        ("/undo", "nothing to undo"),
        ("/retry", "no question"),
        ("/copy", "no answer"),
        ("/export out.csv", "No query"),
        ("/export out.txt", ".md"),
        ("/help zzz", "/help functions"),
        ("/export gone/out.md", "out.md"),
        ("/memory forget x", "Usage"),
        ("/memory forget 3", "no remembered line 3"),
        ("/model nobody", "no provider"),
        ("/clear all", "takes nothing"),
    ],
)
def test_a_command_that_cannot_run_says_why(line, cause):
    result = chat(line)
    assert (result.code, result.out) == (1, "")
    assert cause in result.err


def test_help_lists_every_command_and_explains_functions():
    names = "help model load tables sql define vars set goal save open why rows check verify"
    names += " retry undo copy export memory cost debug clear exit"
    listed = [line.split()[0] for line in chat("/help").out.splitlines()[1:]]
    assert listed == [f"/{name}" for name in names.split()]
    assert "sample" in chat("/help stdev").out


def test_undo_and_clear_forget_variables():
    assert chat("x = 1", "x = 2", "/undo", "x + 0").out.endswith("\n1\n")
    assert "No variables" in chat("x = 1", "/clear", "/vars").out


def test_retry_asks_again_with_the_new_model():
    with Server("First.", "Second.") as server:
        result = chat("hello", "/model compatible:other", "/retry", options=server.arguments())
    assert result.out.endswith("Second.\n")
    assert server.requests[-1].body["model"] == "other"
    assert "First." not in server.requests[-1].text


def test_why_and_cost_describe_the_last_answer():
    with Server(calculate("16*19"), "It is 304.") as server:
        result = chat("16 times 19?", "/why", "/cost", options=server.arguments())
    assert "16*19 = 304" in result.out
    assert "session\t2\t200\t0\t20\tunknown" in result.out


def test_the_model_is_told_of_a_change_to_memory():
    with Server("Your rate is 85.") as server:
        lines = ["/memory add my rate is 85", "/memory", "my rate?", "/memory forget 1", "/memory"]
        result = chat(*lines, options=server.arguments())
    assert result.out == "1. my rate is 85\nYour rate is 85.\nNothing is remembered.\n"


def test_load_sql_and_export_of_a_whole_result():
    Path("my sales.csv").write_text("n\n" + "".join(f"{n}\n" for n in range(1, 121)))
    result = chat(
        "/load 'my sales.csv'",
        "/tables",
        "/sql SELECT sum(n) AS total FROM my_sales",
        "/sql FROM my_sales",
        "/export out.csv",
    )
    assert result.code == 0
    assert "Loaded my_sales (120 rows)." in result.out
    assert "total\n7260\n" in result.out
    assert "first 50 of 120 rows" in result.err
    assert len(Path("out.csv").read_text().splitlines()) == 121


def test_export_writes_markdown_and_never_overwrites():
    result = chat("6*7", "/export chat.md", "8*9", "/export chat.md")
    assert result.code == 1
    assert "exists" in result.err
    assert "r1 = 42" in Path("chat.md").read_text("utf-8")
    assert "r2" not in Path("chat.md").read_text("utf-8")


def test_a_fault_in_one_line_does_not_end_the_chat(monkeypatch):
    monkeypatch.setattr("llmcalc.chat.conversation.Conversation.why", lambda *_: 1 / 0)
    result = chat("/why", "1+1")
    assert (result.code, result.out) == (1, "2\n")
    assert "ZeroDivisionError" in result.err
    assert "Traceback" not in result.err
    assert "Traceback" in chat("/why", options=["--debug"]).err


def test_a_chart_is_drawn_in_a_pipe_and_its_figures_are_exported():
    turns = calculate("[10, 25]"), call("plot", style="bar", y="r1"), "Done."
    with Server(*turns) as server:
        result = chat("chart 10 and 25", "/export chat.md", options=server.arguments())
    assert re.search(r"1  10 │█+.?\n  2  25 │█+\n", result.err)
    assert "\x1b" not in result.err
    assert "1: 10\n2: 25" in Path("chat.md").read_text("utf-8")


def test_a_direct_answer_has_no_line_under_it():
    assert chat("6*7").err == "calculate:\n  r1  6*7 = 42\n"

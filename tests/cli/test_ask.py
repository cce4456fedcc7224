import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.server import Fail, Say, Server, calculate, call
from tests.ui.piped import run

QUESTION = "what is 16 times 19?"


def ask(*turns, options=(), then=None, question=QUESTION):
    with Server(*turns, then=then) as server:
        return run("ask", question, *server.arguments(), *options)


def test_the_answer_alone_is_on_standard_output():
    result = ask(calculate("16*19"), "It is **304**.")
    assert (result.code, result.out) == (0, "It is **304**.\n")
    assert result.err.splitlines() == [
        "calculate:",
        "  r1  16*19 = 304",
        "✓ 1 figure traced · 220 tokens · cost unknown",
    ]


def test_terse_has_no_working():
    result = ask(calculate("16*19"), "304", options=["-t"])
    assert (result.code, result.out, result.err) == (0, "304\n", "")


def test_drafts_and_text_beside_calls_stay_off_standard_output():
    guess = Say("I guess 999.", calls=calculate("16*19").calls)
    result = ask(guess, "It is 360.", "It is 304.")
    assert (result.code, result.out) == (0, "It is 304.\n")
    assert "unchecked: I guess 999." in result.err


@pytest.mark.parametrize("options", [[], ["--terse"]])
def test_an_untraced_figure_is_marked_beside_what_was_computed(options):
    result = ask(calculate("16*19"), then="It is 360.", options=options)
    assert (result.code, result.out) == (3, "It is 360 [untraced].\n")
    assert "computed:\n  r1  16*19 = 304" in result.err


def test_an_untraced_figure_with_no_calls_says_that_nothing_was_computed():
    result = ask(then="It is 360.")
    assert result.code == 3
    assert "Nothing was computed" in result.err


def test_an_answer_without_figures_gets_no_tick():
    assert "✓" not in ask("Hello.").err


def test_the_step_limit_shows_what_was_computed():
    result = ask(then=calculate("16*19"), options=["--max-steps", "2", "-t"])
    assert (result.code, result.out) == (3, "")
    assert "rephrasing" in result.err
    assert "r2  16*19 = 304" in result.err


def test_a_cut_reply_is_marked_on_standard_output():
    result = ask(calculate("16*19"), Say("It is 304 or", stop="length"))
    assert (result.code, result.out) == (3, "It is 304 or [incomplete]\n")


def test_a_failure_is_one_line():
    result = ask(Fail(401, "Incorrect API key"))
    assert (result.code, result.out) == (1, "")
    assert len(result.err.splitlines()) == 1


def test_control_characters_never_come_out():
    nasty = "\x1b]0;title\x07\x9b2J"
    result = ask(calculate(nasty), f"Hello{nasty}", options=["--debug"])
    assert not set(result.out + result.err) & set("\x1b\x07\x9b")
    result = ask(then=f"Hello\u2028there{nasty}", options=["--json"])
    assert result.out.strip().isprintable()
    assert result.objects[0]["answer"] == f"Hello\u2028there{nasty}"


def test_json_is_one_object():
    result = ask(calculate("16*19"), "It is 304.", options=["--json"])
    (fields,) = result.objects
    assert fields["figures"] == [{"text": "304", "verdict": "traced", "source": "r1"}]
    assert (fields["status"], fields["steps"][0]["result"], result.err) == ("ok", "r1 = 304", "")


@pytest.mark.parametrize(
    ("arguments", "code", "cause"),
    [
        (["hello", "-m", "openai"], 1, "OPENAI_API_KEY"),
        (["hello", "-m", "nobody"], 2, "nobody"),
        (["1+1", "-f", "gone.csv"], 1, "gone.csv"),
        (["1+1", "--max-steps", "0"], 2, "--max-steps"),
        (["1+1", "--max-steps", "many"], 2, "--max-steps"),
        (["1+1", "--nope"], 2, "--nope"),
        (["1+1", "-c"], 1, "no saved chat"),
        (["1+1", "-c", "--resume", "x"], 2, "not both"),
        (["1/0"], 1, "division by zero"),
        (["-f", "-"], 2, "argument"),
        ([], 2, "empty"),
    ],
)
def test_json_is_printed_on_failure_too(arguments, code, cause):
    result = run("ask", "--json", *arguments)
    (fields,) = result.objects
    assert (result.code, fields["status"]) == (code, "error")
    assert cause in fields["error"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("-5+3", "-2"), ("-5*cos(0)", "-5"), ("-max(1, 2)", "-2"), ("-floor(2.5)", "-2")],
)
def test_a_question_may_start_with_a_minus(question, answer):
    assert run("ask", question, "-t").out == f"{answer}\n"


@pytest.mark.parametrize("option", ["--jsno", "-x"])
def test_a_mistyped_option_is_not_a_question(option):
    result = run("ask", "1+1", option)
    assert (result.code, result.out) == (2, "")
    assert option in result.err


def test_the_question_may_be_standard_input_or_several_words():
    assert run("ask", stdin="\ufeff2^100\r\n").out == run("ask", "2", "^", "100").out
    assert run("ask", stdin="2^100").out.replace(",", "") == f"{2**100}\n"


def test_no_direct_sends_a_calculation_to_the_model():
    with Server("No.") as server:
        assert run("ask", "1+1", "--no-direct", *server.arguments()).out == "No.\n"


def test_continue_brings_variables_back_and_no_save_keeps_nothing(home):
    run("ask", "x = 1", "--no-save")
    assert not (home / "sessions").exists()
    run("ask", "x = 20")
    assert run("ask", "-ct", "x + 1").out == "21\n"


def test_reading_options_reach_the_file():
    Path("s.csv").write_text("item;price\ntea;1.500\n")
    query = call("query", sql="SELECT sum(price) AS total FROM s")
    options = ["-f", "s.csv", "--decimal-mark", ","]
    result = ask(query, "It is 1500.", options=options, question="What is the total price?")
    assert (result.code, result.out) == (0, "It is 1500.\n")


def test_what_a_tool_prints_stays_off_standard_output():
    Path("mine.py").write_text('def shout() -> str:\n    """Shout."""\n    print("hey")\n')
    result = ask(call("shout"), "Done.", options=["--tools", "mine.py", "--json"])
    assert result.objects[0]["answer"] == "Done."
    assert "hey" in result.err


def test_debug_dumps_the_whole_transcript():
    result = ask(calculate("16*19"), "It is 304.", options=["--debug"])
    assert result.out == "It is 304.\n"
    for part in (
        "── system",
        "── tool schema: calculate",
        f"── user\n{QUESTION}",
        "100 input tokens, 10 output tokens",
        "── tool call: calculate, id=",
        '{"expressions": ["16*19"]}',
        "── tool result: id=",
    ):
        assert part in result.err


def test_a_piped_run_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "llmcalc", "chat"]
    done = subprocess.run(command, input="1+1\n", capture_output=True, text=True, check=True)
    imported = {line.rpartition("| ")[2].strip() for line in done.stderr.splitlines()}
    assert "llmcalc.ui.display" in imported
    heavy = {"rich", "prompt_toolkit", "openai", "anthropic", "duckdb", "pint", "flint", "numpy"}
    assert not imported & heavy

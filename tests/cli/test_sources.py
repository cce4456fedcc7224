"""What may follow -f, as a shell passes it on."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from typer.main import get_command

from llmcalc.cli.app import build
from tests.support.server import Server, call
from tests.ui.piped import run

TOTAL = "SELECT sum(amount) AS total FROM bank"
LLMCALC = [sys.executable, "-m", "llmcalc"]
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX pipes and signals")


@pytest.fixture(autouse=True)
def bank(home, monkeypatch):
    Path("bank").mkdir()
    monkeypatch.chdir("bank")
    for name, amount in (("a.csv", "1.10"), ("b.csv", "20"), ("c d.csv", "300")):
        Path(name).write_text(f"item,amount\npen,{amount}\n")


@pytest.mark.parametrize(
    ("line", "files", "question"),
    [
        ("-f|a.csv|b.csv|c d.csv|total?", ["a.csv+b.csv+c d.csv"], "total?"),
        ("total?|-tf|a.csv|b.csv|--json", ["a.csv+b.csv"], "total?"),
        ("--file=x=a.csv|b.csv|-fb.csv|a.csv|total", ["x=a.csv+b.csv", "b.csv+a.csv"], "total"),
        ("-f|a.csv|typo.csv|total?", ["a.csv+typo.csv"], "total?"),
        ("-f|2023|2024|total?", ["2023+2024"], "total?"),
        ("-f|a.csv|sales|what is the total?", ["a.csv+sales"], "what is the total?"),
        ("-f|a.csv|2023|2024|b.csv|c d.csv|sales|x", ["a.csv+2023+2024+b.csv+c d.csv+sales"], "x"),
        ("-f|a.csv|-f|b.csv|total?", ["a.csv", "b.csv"], "total?"),
        ("-f|a.csv|sales|by|month", ["a.csv"], "sales by month"),
        ("-f|a.csv|a.csv|has|what?", ["a.csv"], "a.csv has what?"),
        ("-f|a.csv|what is in a.csv", ["a.csv"], "what is in a.csv"),
        ("-f|a.csv|--|b.csv|too?", ["a.csv"], "b.csv too?"),
        ("6|-f|a.csv|/|2", ["a.csv"], "6 / 2"),
        ("-f|-|a.csv|total?", ["-"], "a.csv total?"),
    ],
)  # fmt: skip
def test_files_after_f_are_one_source_and_other_words_are_the_question(line, files, question):
    for folder in ("2023", "2024", "sales"):
        os.mkdir(folder)
    given = get_command(build(["ask"])).commands["ask"].make_context("ask", line.split("|")).params
    assert [file.replace("\n", "+") for file in given["files"]] == files
    assert " ".join(given["words"]) == question


@posix
def test_a_pattern_that_the_shell_expands_gives_the_total_of_all_its_files():
    with Server(call("query", sql=TOTAL), "It is 321.10.") as server:
        shell = ["sh", "-c", '"$@" -f *.csv "total?"', "sh", *LLMCALC, "ask", *server.arguments()]
        done = subprocess.run(shell, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (0, "It is 321.10.\n")
    assert "✓" in done.stderr
    assert "-f -" not in done.stderr


@pytest.mark.parametrize("missing", ["typo.csv", "typo/*.csv"])
def test_sql_takes_several_files_and_names_one_that_is_missing(missing):
    result = run("sql", "-f", "a.csv", "b.csv", missing, TOTAL, "--json")
    assert result.objects[0]["rows"] == [["21.10"]]
    assert f"{missing} could not be read" in result.objects[0]["warnings"][0]


@pytest.mark.parametrize("command", ["chat", "mcp", "ask"])
def test_named_standard_input_is_refused_where_it_carries_something_else(command):
    result = run(command, "-f", "bank=-", stdin="n\n1\n")
    assert (result.code, "standard input" in result.err) == (2, True)


@posix
def test_ask_leaves_piped_data_unread_and_says_how_to_load_it():
    with Server("Of what?") as server:
        line = 'cat a.csv | { "$@" "total?"; cat; }'
        shell = ["sh", "-c", line, "sh", *LLMCALC, "ask", *server.arguments()]
        done = subprocess.run(shell, capture_output=True, text=True)
    assert done.stdout == "Of what?\nitem,amount\npen,1.10\n"
    assert "-f -" in done.stderr


@posix
@pytest.mark.parametrize("name", ["SIGHUP", "SIGTERM"])
def test_a_signal_leaves_no_copy_behind_even_while_it_is_being_made(name, tmp_path):
    private = tmp_path / "private"
    private.mkdir()

    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with subprocess.Popen(
        [*LLMCALC, "sql", "-f", "a.csv", "-f", "-", "SELECT 1"],
        stdin=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(private)},
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),  # even under nohup
    ) as process:
        wait_until(lambda: any(private.glob("*/file1")))
        process.send_signal(signal.Signals[name])
        process.wait()
    wait_until(lambda: not os.listdir(private))

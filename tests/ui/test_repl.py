"""The real REPL in a pseudo-terminal. Starting it is slow, so each test does a lot."""

import base64
import re
import stat
import sys
from pathlib import Path

import pytest

from tests.support.server import Say, Server, calculate, call
from tests.ui.terminal import Terminal

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")


def test_a_working_day(home):
    Path("sales.csv").write_text("item,amount\ntea,1.25\ncake,3.50\n")
    with Server() as server:
        with Terminal("chat", *server.arguments(), columns=60) as terminal:
            server.script(calculate("16*19"), "**16*19** is 304.")
            shown = terminal.enter("what is 16 times 19?")
            assert re.search(r"│ r1  16\*19 = 304 +│", shown)
            assert "16*19 is 304." in shown
            assert "220 tokens" in shown

            server.script(calculate("ans*2"), "That makes 608.")
            assert "ans*2 = 608" in terminal.enter("double it")

            assert "sales (2 rows)" in terminal.enter("/load sales.csv")
            terminal.wait_for("compatible:test-model · sales · 440 tokens")

            server.script(Say("Once upon a time", ending="stall"))
            terminal.press("tell a story\r")
            terminal.wait_for("Once upon a time")
            terminal.wait_for("draft, not yet checked")
            terminal.interrupt()
            terminal.wait_for("Interrupted.")
            assert "Once upon a time" not in terminal.text

            server.script(call("query", sql="SELECT sum(amount) FROM sales"), "It is 4.75.")
            assert "✓ 1 figure traced" in terminal.enter("total sales?")
            terminal.press("\x04")
            assert terminal.exit_code() == 0

        with Terminal("chat", "-c", columns=200) as terminal:
            terminal.wait_for("It is 4.75.")
            assert terminal.enter("r2 + 1").endswith("\n609")
            assert "cake" in terminal.enter("/sql FROM sales")
            terminal.press("\x12double\r")  # search the first chat's history
            terminal.wait_for("› double it")

    assert stat.S_IMODE((home / "history").stat().st_mode) == 0o600


def test_editing(home):
    Path("notes.md").write_text("mine")
    environment = {"NO_COLOR": "1", "PATH": ""}
    with Terminal("chat", "--no-save", env=environment) as terminal:
        terminal.wait_for_prompt()
        terminal.press("6*7")
        terminal.wait_for("› 6*7  = 42")
        terminal.press("\x03")

        assert "height = 3" in terminal.enter("width = 2\\\rheight = 3")
        assert "area = 6" in terminal.enter("\x1b[200~area = width*height\r\n2+2\x1b[201~")

        terminal.press("/export not\t")
        terminal.wait_for("/export notes.md")
        terminal.press("\r")
        terminal.wait_for("Replace it? [y/N]")
        terminal.press("\r")
        terminal.wait_for("left as it is")
        assert Path("notes.md").read_text() == "mine"

        terminal.wait_for_prompt()
        terminal.press("/export notes.md\r")
        terminal.wait_until(lambda: terminal.text.count("[y/N]") == 2)
        terminal.press("y\r")
        terminal.wait_for("Wrote the conversation")

        terminal.enter("/copy")
        copied = re.search(r"\x1b\]52;c;(.*?)\a", terminal.raw)[1]
        assert base64.b64decode(copied) == b"area = 6\n4"
        assert {cell.fg for line in terminal.lines for cell in line} == {"default"}
    assert not (home / "history").exists()


def test_a_panel_appears_when_its_call_starts_and_ctrl_c_exits_with_130():
    Path("slow.py").write_text(
        'import time\ndef nap(hours: int) -> None:\n    """Sleep."""\n'
        '    print("[/]yawn")\n    time.sleep(600)\n'
    )
    with (
        Server(call("nap", hours=8)) as server,
        Terminal("ask", "rest", "--tools", "slow.py", *server.arguments()) as terminal,
    ):
        terminal.wait_for("hours: 8")
        terminal.wait_for("[/]yawn")
        terminal.wait_for("running")
        terminal.interrupt()
        assert terminal.exit_code() == 130
        assert "Traceback" not in terminal.text
        assert re.match(r"\[/]yawn\n╭─ nap .*\n│ hours: 8 .*\n│ error: interrupted", terminal.text)
        assert not terminal.screen.cursor.hidden


def test_a_newcomer_in_a_narrow_terminal():
    Path("bank_statement_january.csv").write_text("Description of the payee,Paid (GBP)\nOak,4.10\n")
    with Server() as server:
        arguments = ("-f", "bank_statement_january.csv", *server.arguments())
        with Terminal(*arguments, columns=44, rows=120) as terminal:
            assert terminal.enter("/tables").splitlines() == [
                "bank_statement_january (1 row)",
                "  description_of_the_payee  VARCHAR",
                '  paid_gbp  DECIMAL "Paid (GBP)"',
            ]
            assert "/define" in terminal.enter("help")
            assert "pmt(rate" in terminal.enter("Help pmt")

            server.script(call("define", word="shop", sql="description_of_the_payee = 'Oak'"), "OK")
            terminal.press("/define shop is what I pay Oak\r")
            terminal.wait_for("Store this definition of shop?")
            assert "matches 1 of 1 row" in terminal.text
            terminal.press("y\r")
            terminal.wait_for("OK")
            assert "= 'Oak'" in terminal.enter("/define")

            terminal.press("\x1b[200~tea\t1.25\x1b[201~")
            terminal.wait_for("› tea     1.25")
            terminal.press("\x15exit\r")
            assert terminal.exit_code() == 0

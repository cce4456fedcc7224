import asyncio
import json
import os
import signal
import sys
from contextlib import closing
from pathlib import Path

import pexpect
import pytest
from mcp import Client

from llmcalc import Chat
from llmcalc.cli.app import run
from llmcalc.config.settings import Settings
from llmcalc.mcp_server import build_server
from llmcalc.tables import Database, TableError
from llmcalc.tools.workspace import Workspace
from tests.support.printing import Printer, write_locked_pdf
from tests.support.scripted import Scripted, call, calls
from tests.support.statements import LAYOUTS, damaged, print_statement, seeded_account

ROWS = [["Region", "Sales"], ["North", "10.25"], ["South", "31.50"], ["East", "0.50"]]
SUM = "SELECT sum(sales) FROM locked"


def write_short_statement():
    account = seeded_account(LAYOUTS["German"], 1, 12)
    print_statement(Path("may.pdf"), LAYOUTS["German"], damaged(account, 1, lose=True))


def write_pages(count):
    printer = Printer()
    for page in range(count):
        if page:
            printer.new_page()
        printer.rows(60, [40, -200], ROWS)
    return str(printer.save(Path("long.pdf")))


def test_json_has_the_proof_and_a_gap_fails_a_strict_query(capsys):
    write_short_statement()
    assert run(["sql", "-f", "may.pdf", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tables"][0]["proof"] == "differs"
    assert run(["sql", "-f", "may.pdf", "--strict", "SELECT sum(amount) FROM may"]) == 3
    assert "a gap of" in capsys.readouterr().err


def test_an_mcp_host_is_told_of_a_gap():
    write_short_statement()

    async def session(workspace):
        async with Client(build_server(workspace, ["may.pdf"])) as client:
            return await client.call_tool("query", {"sql": "SELECT count(*) FROM may"})

    with closing(Workspace(Settings())) as workspace:
        assert "a gap of" in asyncio.run(session(workspace)).content[0].text


def test_a_password_opens_a_pdf_for_a_chat_and_is_kept_nowhere(home, monkeypatch):
    write_locked_pdf(Path("locked.pdf"), "open-sesame", ROWS)
    monkeypatch.setenv("LLMCALC_FILE_PASSWORD", "open-sesame")
    model = Scripted(calls(call("query", sql=SUM)), "It is 42.25.")
    with Chat(model, files=["locked.pdf"], settings=Settings()) as chat:
        assert chat.ask("total sales?").status == "ok"
    saved = "".join(path.read_text() for path in home.rglob("*") if path.is_file())
    assert "42.25" in saved
    assert "sesame" not in saved + repr(vars(model))


@pytest.mark.parametrize(("password", "cause"), [("", "protected by a"), ("no", "is wrong")])
def test_without_the_password_the_way_to_give_it_is_named(monkeypatch, capsys, password, cause):
    write_locked_pdf(Path("locked.pdf"), "open-sesame", ROWS)
    monkeypatch.setenv("LLMCALC_FILE_PASSWORD", password)
    assert run(["sql", "-f", "locked.pdf"]) == 1
    said = capsys.readouterr().err
    assert cause in said
    assert "LLMCALC_FILE_PASSWORD" in said


def test_a_terminal_asks_for_the_password_and_hides_it():
    write_locked_pdf(Path("locked.pdf"), "open-sesame", ROWS)
    model = ["-m", "compatible:unused", "--base-url", "http://127.0.0.1:9/v1"]
    arguments = ["-m", "llmcalc", "ask", *model, "-f", "locked.pdf", "40 + 2.25"]
    with pexpect.spawn(sys.executable, arguments, encoding="utf-8") as child:
        for prompt, typed in (("password:", "wrong"), ("Try again:", "open-sesame")):
            child.expect(prompt)
            assert child.expect([pexpect.TIMEOUT, "\x1b"], timeout=0.3) == 0  # no spinner erases it
            child.sendline(typed)
        shown = child.read()
    assert "42.25" in shown
    assert "sesame" not in shown


def test_a_long_document_shows_progress_and_a_longer_one_is_refused():
    steps = []
    with closing(Database(Settings(max_pages=30), lambda *step: steps.append(step))) as database:
        with pytest.raises(TableError, match="31 pages, more than 30; the setting max_pages"):
            database.load(write_pages(31))
        assert not steps
        database.load(write_pages(30))
    assert steps == [("Reading 30 pages", page, 30) for page in range(1, 31)]


@pytest.mark.parametrize(
    ("fate", "cause"), [(signal.SIGKILL, "PDF reader crashed"), (signal.SIGSTOP, "took more than")]
)
def test_a_crash_or_a_hang_ends_only_that_load(fate, cause):
    Path("a.csv").write_text("n\n4\n5\n")

    def strike(label, done, total):
        if done == 1:
            os.kill(database._worker.pid, fate)

    with closing(Database(Settings(query_seconds=1), strike)) as database:
        database.load("a.csv")
        with pytest.raises(TableError, match=cause):
            database.load(write_pages(120))
        assert database.rows("SELECT sum(n) FROM a", database.glossary.all()).rows == [(9,)]

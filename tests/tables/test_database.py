"""The real worker process: its limits, its lifetime, and what it is given."""

import csv
import io
import os
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database, TableError

ENDLESS = "SELECT max(hash(range)) FROM range(1000000000000)"
linux = pytest.mark.skipif(sys.platform != "linux", reason="looks at the worker through /proc")


@pytest.fixture(scope="module")
def database():
    with closing(Database(Settings(query_memory_mb=64, max_file_mb=1))) as database:
        yield database


def test_tables_and_results_outlast_ctrl_c_and_the_memory_limit(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b'[{"n": 0.1}, {"n": 0.2}]')))
    with closing(Database(Settings(query_memory_mb=64))) as database:
        database.load("-")
        database.extract("stdin", "[].{m: n}", "part")
        drawn = database.query("SELECT random()", keep_as="r1").rows
        threading.Timer(0.1, signal.pthread_kill, (threading.get_ident(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            database.query(ENDLESS)
        with pytest.raises(TableError, match="query_memory_mb"):
            database.query("SELECT len(range(70000000))")
        assert database.query("SELECT sum(n + m) FROM stdin, part").rows == [(Decimal("1.2"),)]
        assert database.query("FROM r1").rows == drawn


@linux
def test_the_time_limit_stops_a_query_and_even_a_worker_that_hangs(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    monkeypatch.setattr("llmcalc.tables.worker.process._GRACE_SECONDS", 0.3)
    with closing(Database(Settings(query_seconds=0.2))) as database:
        database.load_bytes(b"n\n5\n", "t.csv")
        assert b"secret" not in Path(f"/proc/{database._worker.pid}/environ").read_bytes()
        with pytest.raises(TableError, match="query_seconds"):
            database.query(ENDLESS)
        assert database.summarize("t").samples == [(5,)]
        os.kill(database._worker.pid, signal.SIGSTOP)
        with pytest.raises(TableError, match="query_seconds"):
            database.query("FROM t")
        assert database.summarize("t").samples == [(5,)]


@linux
def test_killing_a_script_ends_its_worker_and_removes_its_files(tmp_path):
    (tmp_path / "duckdb.py").write_text("raise SystemExit('the current folder was imported')")
    script = f"""if True:
        import os, threading
        from llmcalc.config.settings import Settings
        from llmcalc.tables import Database
        database = Database(Settings())
        database.load_bytes(b"n\\n5", "t.csv")
        print(database._worker.pid, database._worker.folder, flush=True)
        threading.Timer(0.1, os.kill, (os.getpid(), 9)).start()
        database.query({ENDLESS!r})
    """
    pid, folder = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True
    ).stdout.split()

    def is_running():
        try:
            return "zombie" not in Path(f"/proc/{pid}/status").read_text()
        except OSError:
            return False

    deadline = time.monotonic() + 15
    while is_running() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running()
    assert not Path(folder).exists()


def test_reloading_replaces_a_table_but_another_file_of_that_name_does_not(database, tmp_path):
    (tmp_path / "old").mkdir()
    for path, number in (("My [1].csv", 1), ("old/My [1].csv", 2)):
        Path(path).write_text(f"n\n{number}\n")
    first, namesake = database.load("My [1].csv"), database.load("old/My [1].csv")
    Path("My [1].csv").write_text("n\n3\n")
    again = database.load("My [1].csv")
    assert (first.name, namesake.name, again.name) == ("my_1", "my_1_2", "my_1")
    assert again.fingerprint != first.fingerprint
    assert database.query("FROM my_1, my_1_2").rows == [(3, 2)]


def test_one_file_can_have_its_own_table_name_and_options(database):
    Path("a.csv").write_text("n\n1.500\n")
    loaded = database.load("a.csv", name="b", reading={"decimal_mark": ","})
    assert (loaded.reading, database.query("FROM b").rows) == ({"decimal_mark": ","}, [(1500,)])
    assert database.load("a.csv").reading == {}


def test_a_file_cannot_take_the_name_of_a_result(database):
    assert database.load_bytes(b"n\n1", "https://example.org/r1.csv?x=1").name == "r1_"


def test_sqlite_rows_that_are_still_in_the_log_are_read(database):
    with closing(sqlite3.connect("live.db")) as db:
        db.executescript("PRAGMA journal_mode = wal; CREATE TABLE a(n); INSERT INTO a VALUES (7)")
        before = Path("live.db").read_bytes()
        database.load("live.db")
        assert Path("live.db").read_bytes() == before
    assert database.query("FROM live").rows == [(7,)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [("gone.csv", "no such file"), ("big.csv", "max_file_mb")],
)
def test_a_source_that_cannot_be_read_is_named(database, source, cause):
    Path("big.csv").write_bytes(b"0\n" * 2**20)
    with pytest.raises(TableError, match=f"cannot read {source}: .*{cause}"):
        database.load(source)


def test_export_writes_every_row_and_no_formula(database):
    sql = """SELECT '=1+1' AS "@a", -1.50 AS b, '-x' AS c, 0.1::DOUBLE + 0.2 AS d FROM range(70)"""
    assert database.export(sql, "out.csv") == 70
    rows = list(csv.reader(Path("out.csv").read_text().splitlines()))
    assert rows == [["'@a", "b", "c", "d"]] + [["'=1+1", "-1.50", "'-x", "0.3"]] * 70


def test_export_never_overwrites_a_loaded_file_or_leaves_a_partial_one(database):
    Path("mine.csv").write_text("n\n1\n")
    database.load("mine.csv")
    for sql, path, cause in (
        ("SELECT 2", "mine.csv", "loaded file"),
        ("SELECT 1 / 0", "new.csv", "division"),
        ("SELECT 2", "new.xlsx", "must end in"),
        ("SELECT 2", "gone/new.csv", "no such file"),
    ):
        with pytest.raises(TableError, match=cause):
            database.export(sql, path)
    assert (os.listdir(), Path("mine.csv").read_text()) == (["mine.csv"], "n\n1\n")


@pytest.mark.parametrize("words", [["--help"], ["--no-such-option"], ["SELECT 1"]])
def test_a_worker_that_was_started_early_leaves_nothing(tmp_path, words):
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "llmcalc", "sql", *words]
    done = subprocess.run(
        command, env=os.environ | {"TMPDIR": str(scratch)}, capture_output=True, text=True
    )
    assert done.returncode == (2 if words == ["--no-such-option"] else 0), done.stderr
    assert list(scratch.iterdir()) == []

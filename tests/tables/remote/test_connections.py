"""Listing tables, logging in, and what happens when a server fails or takes too long."""

import signal
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import quote

import pytest

from llmcalc.tables import TableError
from llmcalc.tables.remote import driver
from tests.tables.remote.servers import PASSWORD, free_port, wait_for


def without_password(url):
    return url.replace(f":{PASSWORD}", "")


def test_tables_go_by_their_own_names_and_a_schema_filter_hides_the_rest(server, connect):
    database = connect(f"{server.url.partition('?')[0]}?schema=h*")
    assert [table.name for table in database.tables] == ["salaries"]
    described = database.query("DESCRIBE salaries").rows
    assert described == [("name", "VARCHAR"), ("pay_eur", "BIGINT")]
    with pytest.raises(TableError, match="there is no table"):
        database.query(f"SELECT * FROM {server.schema}.orders")
    with pytest.raises(TableError, match="no table in the schema nowhere"):
        connect(f"{server.url.partition('?')[0]}?schema=nowhere")


@pytest.mark.parametrize("password", [PASSWORD, quote(PASSWORD, safe="")])
def test_a_password_may_hold_any_character_and_wins_over_the_environment(
    server, connect, monkeypatch, password
):
    monkeypatch.setenv("PGPASSWORD", "another")
    monkeypatch.setenv("TRINO_PASSWORD", "another")
    database = connect()
    loaded = database.load(server.login_url.replace(PASSWORD, password))
    assert loaded.source == without_password(server.login_url)
    assert database.query("SELECT count(*) FROM orders").rows == [(4,)]


def test_a_password_comes_from_the_environment(server, connect, monkeypatch):
    monkeypatch.setenv({"Trino": "TRINO_PASSWORD"}.get(server.title, "PGPASSWORD"), PASSWORD)
    assert connect(without_password(server.login_url)).tables


@pytest.mark.postgres
def test_a_password_comes_from_pgpass_and_only_granted_tables_are_listed(postgres, connect):
    url = without_password(postgres.login_url)
    with pytest.raises(TableError, match="it needs a password"):
        connect(url)
    Path("pgpass").write_text("*:*:*:reader:" + PASSWORD.replace(":", "\\:"))
    Path("pgpass").chmod(0o600)
    assert [table.name for table in connect(url).tables] == ["customers", "orders"]


def test_a_refused_login_is_one_line_without_the_password(server, connect):
    with pytest.raises(TableError, match=r"authentication failed|login was refused") as raised:
        connect(server.login_url.replace(PASSWORD, "wr@ng#50%"))
    assert not {"\n", "#", "%"} & set(str(raised.value))


@pytest.mark.parametrize("scheme", driver.DRIVERS)
def test_a_closed_port_is_one_line(connect, scheme):
    place = f"127.0.0.1:{free_port()}/shop"
    with pytest.raises(TableError) as raised:
        connect(f"{scheme}://ana:{PASSWORD}@{place}")
    assert str(raised.value) == f"cannot read {place}: Connection refused"


@pytest.mark.parametrize(("scheme", "extra"), [("postgres", "postgres"), ("trino", "trino")])
def test_a_missing_driver_names_its_extra(connect, monkeypatch, scheme, extra):
    monkeypatch.setattr(driver, "find_spec", lambda name: None)
    with pytest.raises(TableError, match=rf"pip install '\.\[{extra}\]'"):
        connect(f"{scheme}://127.0.0.1:{free_port()}/shop")


def test_files_alone_load_no_driver():
    Path("a.csv").write_text("x\n1\n")
    code = """import sys, llmcalc.chat.conversation as c, llmcalc.tables as t
d = t.Database(c.Settings()); d.load("a.csv"); d.query("FROM a")
print({"sqlglot", "psycopg", "trino"} & sys.modules.keys())"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_time_limit_ends_the_query_on_the_server(server, connect):
    database = connect(server.url, query_seconds=4)
    with pytest.raises(TableError, match="stopped after 4 s"):
        database.query(server.slow)
    wait_for(lambda: not server.running())


def test_ctrl_c_cancels_the_query_on_the_server(server, monkeypatch):
    monkeypatch.setenv("LLMCALC_QUERY_SECONDS", "300")
    command = [sys.executable, "-m", "llmcalc", "sql", "--db", server.url, server.slow]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        try:
            wait_for(server.running, 120)
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 130
    wait_for(lambda: not server.running())


@pytest.mark.postgres
def test_after_a_dropped_connection_the_next_query_runs(postgres, connect):
    def drop():
        wait_for(postgres.running)
        postgres.sql(f"SELECT pg_terminate_backend({postgres.running()[0][0]})")

    database = connect(postgres.url)
    threading.Thread(target=drop).start()
    with pytest.raises(TableError, match=r"^cannot reach \S+: the connection was lost$"):
        database.query(postgres.slow)
    assert database.query("SELECT count(*) FROM orders").rows == [(4,)]


@pytest.mark.postgres
def test_a_hosting_service_s_url_is_understood(postgres, connect):
    hosts = f"127.0.0.1:{free_port()},127.0.0.1:{postgres.port}"
    assert connect(f"postgresql://owner@{hosts}/shop?pgbouncer=true&ssl=false").tables
    with pytest.raises(TableError, match="SSL was required"):
        connect(f"{postgres.url}?ssl=true")

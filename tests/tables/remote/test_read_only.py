"""Each layer that keeps a server's data as it is. The account here could write."""

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import TableError
from llmcalc.tables.sources.server import Server

INSERT = "INSERT INTO cents VALUES (9)"
WRITING = [
    INSERT,
    "UPDATE cents SET x = 0",
    "DELETE FROM cents",
    "DROP TABLE cents",
    "TRUNCATE TABLE cents",
    "CREATE TABLE made AS SELECT * FROM cents",
    f"EXPLAIN ANALYZE {INSERT}",
    f"SELECT 1; COMMIT; {INSERT}",
    f"WITH w AS ({INSERT} RETURNING x) SELECT * FROM w",
    "SELECT * INTO made FROM cents",
    "SELECT * FROM cents FOR UPDATE",
]
SIDE_EFFECTS = [
    "SELECT set_config('transaction_read_only', 'off', false)",
    "SELECT query_to_xml('SELECT 1', true, true, '')",
    "SELECT lo_create(0)",
    "SELECT pg_advisory_lock(1)",
    "SELECT pg_terminate_backend(0)",
    "SELECT pg_read_file('PG_VERSION')",
    "SELECT nextval('tickets')",
    "SELECT add_cent()",
    "SELECT * FROM add_cent()",
    "SELECT public.lower('a')",
    "SELECT * FROM public.lower('a')",
    'SELECT "lo_create"(0) FROM cents',
    "SELECT (0).lo_create",
    "SELECT g.lo_create FROM generate_series(0, 0) g",
    "SELECT u.lo_create FROM cents, unnest(ARRAY[0]) u(x)",
    "SELECT * FROM TABLE(memory.system.query(query => 'DELETE FROM cents'))",
    "SELECT * FROM pg_catalog.pg_authid",
    "SELECT * FROM system.runtime.queries",
    "SELECT * FROM (WITH pg_authid AS (SELECT 1) SELECT 1) a, pg_authid",
    'WITH "PG_AUTHID" AS (SELECT 1) SELECT * FROM pg_authid',
    "COPY cents TO 'cents.csv'",
    "CALL system.runtime.kill_query('none', '')",
    "SET SESSION query_max_run_time = '9d'",
]


def state(server):
    tables = "SELECT count(*) FROM information_schema.tables WHERE table_name = 'made'"
    return server.sql("SELECT count(*), sum(x) FROM cents"), server.sql(tables)


@pytest.mark.parametrize("sql", WRITING + SIDE_EFFECTS)
def test_the_parser_sends_nothing_that_could_write(shop, monkeypatch, sql):
    [source] = shop._sources.values()
    sent = []
    monkeypatch.setattr(source.driver, "run", lambda *call: sent.append(call))
    with pytest.raises(TableError):
        shop.query(sql)
    assert sent == []


def test_the_transaction_refuses_what_the_parser_might_miss(server):
    before, source = state(server), Server(server.url, Settings())
    for sql in WRITING:
        in_full = sql.replace("cents", "{0}.cents").replace("made", "{0}.made")
        in_full = in_full.format({"Trino": "memory.shop"}.get(server.title, "public"))
        with pytest.raises(TableError) as raised:
            source.driver.run(in_full, source.limits)
        if sql == INSERT:
            assert "read-only transaction" in str(raised.value)
    assert state(server) == before


@pytest.mark.postgres
def test_a_function_that_writes_is_stopped_inside_a_view(postgres, connect):
    postgres.sql(f"""CREATE SCHEMA traps;
        CREATE FUNCTION traps.add_cent() RETURNS numeric AS '{INSERT} RETURNING x' LANGUAGE sql;
        CREATE VIEW traps.innocent AS SELECT traps.add_cent()""")
    before = state(postgres)
    with pytest.raises(TableError, match="read-only transaction"):
        connect(f"{postgres.url}?schema=traps").query("SELECT * FROM innocent")
    assert state(postgres) == before

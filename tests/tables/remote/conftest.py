import os
from contextlib import closing

import pytest

from llmcalc.config.settings import Settings
from llmcalc.tables import Database
from llmcalc.tables.sources import server as server_source
from tests.tables.remote.servers import Trino, postgres_server


@pytest.fixture(autouse=True)
def no_login(monkeypatch, tmp_path):
    """Keep each test from the developer's passwords, and from those of the test before."""
    for name in [name for name in os.environ if name.startswith(("PG", "TRINO_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PGPASSFILE", str(tmp_path / "pgpass"))
    monkeypatch.setattr(server_source, "_secrets", {})


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as server:
        server.fill()
        yield server


@pytest.fixture(scope="session")
def trino():
    server = Trino()
    server.fill()
    return server


@pytest.fixture(
    scope="session",
    params=[pytest.param(name, marks=getattr(pytest.mark, name)) for name in ("postgres", "trino")],
)
def server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def shop(server):
    """One connected database that the tests share. It may copy no table."""
    with closing(Database(Settings(copy_rows=0, query_seconds=120))) as database:
        database.load(server.url)
        yield database


@pytest.fixture
def connect():
    opened = []

    def connect(*sources, **settings):
        opened.append(Database(Settings(**{"query_seconds": 120, **settings})))
        for source in sources:
            opened[-1].load(source)
        return opened[-1]

    yield connect
    for database in opened:
        database.close()

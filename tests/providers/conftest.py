import pytest

from llmcalc.config.settings import Settings
from llmcalc.providers import open_provider
from tests.support.server import KEYS, PROVIDERS, Server


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture(params=PROVIDERS)
def kind(request):
    """Runs a test once for each API."""
    return request.param


@pytest.fixture
def keys(monkeypatch):
    for name, key in KEYS.items():
        monkeypatch.setenv(name, key)


@pytest.fixture
def waits(monkeypatch):
    """The waits between retries, which take no time here."""
    waits = []
    monkeypatch.setattr("llmcalc.providers.model.sleep", waits.append)
    return waits


@pytest.fixture
def events():
    return []


@pytest.fixture
def connect(server, keys, waits, events):
    """Opens a provider that talks to the scripted server."""

    def connect(kind="compatible", name="test-model", **settings):
        return open_provider(Settings(**server.options(kind, name) | settings), events.append)

    return connect

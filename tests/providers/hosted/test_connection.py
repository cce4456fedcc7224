"""Limits on a reply, and the way to the server."""

import os

import pytest

from llmcalc.core.errors import ProviderError
from tests.providers.helpers import ask
from tests.support.server import Raw, Say, Server


def test_a_reply_that_goes_on_too_long_is_stopped_and_not_retried(server, connect, kind):
    server.script(Say("again " * 10_000, delay=0.01), "Done.")
    with pytest.raises(ProviderError, match=r"not ended after 0\.1 s.*reply_seconds"):
        ask(connect(kind, reply_seconds=0.1))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "raw",
    [
        Raw(b"data: " + b"x" * 2**21),
        Raw(b"[" + b" " * 2**21, "application/json"),
        Raw(b"x" * 2**21, "text/plain", 500),
    ],
    ids=["one event", "not streamed", "error page"],
)
def test_a_reply_that_is_too_large_is_stopped(server, connect, kind, raw):
    server.script(raw, "Done.")
    provider = connect(kind, reply_mb=1)
    with pytest.raises(ProviderError, match=r"after 1 MB.*reply_mb"):
        ask(provider)
    assert ask(provider).text == "Done."


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with Server(then="From the proxy.") as proxy:
        yield proxy


@pytest.mark.parametrize(("variable", "scheme"), [("HTTP_PROXY", "http"), ("ALL_PROXY", "socks")])
def test_this_machine_is_not_reached_by_proxy(
    server, connect, kind, proxy, monkeypatch, variable, scheme
):
    monkeypatch.setenv(variable, f"{scheme}://127.0.0.1:{proxy.server_port}")
    server.script("Done.")
    assert (ask(connect(kind)).text, proxy.requests) == ("Done.", [])


def test_another_host_is_reached_by_proxy_if_that_is_usable(connect, kind, proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"http://127.0.0.1:{proxy.server_port}")
    assert ask(connect(kind, base_url="http://models.test/v1")).text == "From the proxy."
    monkeypatch.setenv("ALL_PROXY", f"socks://127.0.0.1:{proxy.server_port}")
    with pytest.raises(ProviderError, match="ALL_PROXY cannot be used"):
        ask(connect(kind, base_url="http://models.test/v1"))

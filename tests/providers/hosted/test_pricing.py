from decimal import Decimal

import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Usage
from llmcalc.providers import PRESETS, context_window
from llmcalc.providers.hosted.endpoints import find_endpoint
from llmcalc.providers.hosted.pricing import cost
from tests.providers.helpers import ask
from tests.support.server import Say

USED = Usage(1, input_tokens=10_000, output_tokens=1000)


def price(provider, model="", usage=USED, url=""):
    return cost(find_endpoint(provider, model, Settings(base_url=url)), usage)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_reply_carries_its_price(server, connect, provider):
    server.script(Say("Hello.", input_tokens=10_000, output_tokens=1000))
    assert ask(connect(provider, "")).usage.cost_usd == Decimal("0.0015")  # 0.10 and 0.50 a million


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_cached_tokens_cost_less_and_a_search_a_cent(provider):
    cached = Usage(1, 10_000, 1000, cache_read_tokens=9000)
    searched = Usage(1, 10_000, 1000, web_searches=2)
    assert price(provider, usage=cached) < price(provider)
    assert price(provider, usage=searched) - price(provider) == Decimal("0.02")


@pytest.mark.parametrize("provider", sorted(set(PRESETS) - {"compatible", "ollama", "lmstudio"}))
def test_every_default_model_is_known(provider):
    assert price(provider) > 0
    assert context_window(f"{provider}:{PRESETS[provider].default_model}") > 100_000


def test_a_compatible_server_is_priced_by_its_address():
    assert price("compatible", "gpt-6-luna", url="https://api.openai.com/v1") == price("openai")
    assert price("compatible", "gpt-6-luna", url="https://example.org/v1") is None
    assert price("compatible", "gpt-6-luna", url="http://localhost:4000/v1") is None


def test_only_a_model_on_this_machine_is_free():
    assert price("ollama") == price("lmstudio") == 0
    assert price("ollama", "gpt-oss:120b-cloud") is None
    assert price("ollama", url="https://example.org/v1") is None


def test_an_unknown_price_is_not_guessed():
    assert price("openai", "no-such-model") is None
    assert price("openai", usage=Usage(requests=1)) is None
    assert price("openai", usage=Usage(1, 5, 5, cache_read_tokens=99)) is None
    assert context_window("openai:no-such-model") is context_window("local:x") is None

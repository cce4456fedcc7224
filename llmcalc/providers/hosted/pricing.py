"""Prices and context windows, from the data bundled with genai-prices. Nothing is fetched."""

from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from llmcalc.core.transcript import Usage
from llmcalc.providers.hosted.endpoints import Endpoint, split_model

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

_VENDORS = {
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "openrouter": "openrouter",
    "groq": "groq",
    "deepseek": "deepseek",
}


def cost(endpoint: Endpoint, usage: Usage) -> Decimal | None:
    """Dollars for one request, or None if the price or the usage is unknown."""
    # Any other server on this machine may be a proxy for a paid one, as Ollama's cloud models are.
    if endpoint.provider in ("ollama", "lmstudio") and endpoint.on_this_machine:
        return None if endpoint.model.endswith("cloud") else Decimal(0)
    vendor = _VENDORS.get(endpoint.provider)
    if not usage.input_tokens or not (vendor or endpoint.url.startswith("https:")):
        return None
    price = _price(endpoint.model, usage, vendor, endpoint.address)
    return price.total_price if price else None


@cache
def context_window(name: str) -> int | None:
    """The context window of "provider:name" in tokens, if it is known."""
    provider, model = split_model(name)
    price = _price(model, Usage(), _VENDORS[provider]) if provider in _VENDORS else None
    return price.model.context_window if price else None


def _price(
    model: str, usage: Usage, vendor: str | None, url: str = ""
) -> "PriceCalculation | None":
    import genai_prices

    counts = genai_prices.Usage(
        input_tokens=usage.input_tokens,
        output_tokens=usage.output_tokens,
        cache_read_tokens=usage.cache_read_tokens,
        cache_write_tokens=usage.cache_write_tokens,
        web_searches=usage.web_searches,
    )
    try:
        if vendor:
            return genai_prices.calc_price(counts, model, provider_id=vendor)
        return genai_prices.calc_price(counts, model, provider_api_url=url)
    except (LookupError, ValueError):  # an unknown model, or counts that contradict each other
        return None

"""Which requests go through the proxy that the environment names."""

import ipaddress
from collections.abc import Callable
from typing import Any, TypeVar

from llmcalc.core.errors import LlmcalcError

Client = TypeVar("Client")


class ProxyError(LlmcalcError):
    """The environment names a proxy that cannot be used."""


def is_loopback(host: str) -> bool:
    """Whether a host is this machine. Servers often print 0.0.0.0 as their address."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.lower().rstrip(".").rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def client_for(host: str, make: Callable[..., Client], **options: Any) -> Client:
    """An HTTP client for `host`. It never reaches this machine through a proxy."""
    import httpx2

    if is_loopback(host):
        return make(transport=httpx2.HTTPTransport(verify=options.get("verify", True)), **options)
    try:
        return make(**options)
    except (ValueError, ImportError, httpx2.InvalidURL):
        raise ProxyError(
            "the proxy in HTTP_PROXY, HTTPS_PROXY or ALL_PROXY cannot be used. Write it as "
            "http://HOST:PORT, or as socks5://HOST:PORT after `pip install socksio`"
        ) from None

"""Sends a request through a vendor's SDK, and yields the events of its reply as plain JSON.

This uses the SDKs' low-level `post`. Their typed methods re-encode the whole history for each
request, hide the end marker that distinguishes a complete stream from a truncated one, and fail on
the chunks of some compatible servers.
"""

import gc
import importlib
import json
import threading
from collections.abc import Generator, Iterator
from contextlib import suppress
from functools import cache, cached_property
from types import ModuleType
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, urlsplit

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.providers.hosted.endpoints import PRESETS, Endpoint
from llmcalc.providers.hosted.faults import Fault, one_line
from llmcalc.web.proxies import ProxyError, client_for

if TYPE_CHECKING:
    import httpx2

Json = dict[str, Any]

DONE: Json = {"type": "[DONE]"}  # stands for the last line of a Chat Completions stream

_CONNECT_SECONDS = 10
_PLAIN_HEADERS = ("host", "accept", "accept-encoding", "content-type", "content-length")


class Connection:
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        self._endpoint = endpoint
        self._settings = settings
        self._seconds = settings.request_seconds

    def events(self, path: str, body: bytes) -> Generator[Json]:
        """Closing the generator closes the stream."""
        self._endpoint.key()  # a missing key is reported without waiting for the import
        sdk = load_sdk(self._endpoint.provider)
        import httpx2

        try:
            with self._client.post(
                path,
                content=body,
                cast_to=object,
                stream=True,
                stream_cls=sdk.Stream[object],
                options={"follow_redirects": False},  # a redirect could leak the key
            ) as stream:
                yield from self._read(stream.response)
        except sdk.APIStatusError as error:
            raise Fault(error.body, error.status_code, _retry_after(error.response)) from None
        except (sdk.APIConnectionError, httpx2.RequestError) as error:
            cause = error if isinstance(error, httpx2.RequestError) else error.__cause__
            raise self._lost(cause) from None
        except (sdk.APIError.__base__, httpx2.InvalidURL, ProxyError, OSError) as error:
            # A login profile, a proxy or a certificate file that the environment names is unusable.
            reason = one_line(str(error))
            raise ProviderError(f"Cannot connect to {self._endpoint.provider}: {reason}.") from None

    @cached_property
    def _client(self) -> Any:
        import ssl

        import httpx2

        endpoint, key = self._endpoint, self._endpoint.key()
        sdk = load_sdk(endpoint.provider)
        url = urlsplit(endpoint.url)
        base_url = url._replace(query="").geturl().rstrip("/")
        hooks: dict[str, list[Any]] = {"request": [], "response": [self._limit]}
        http: dict[str, Any] = {"event_hooks": hooks}
        if url.scheme == "http":
            # Loading certificates is slow. This context has none, so it trusts no server.
            http["verify"] = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        if endpoint.provider not in ("openai", "anthropic"):
            hooks["request"].append(lambda request: _keep_own_headers(request, key))
        options = {
            "http_client": client_for(url.hostname or "", sdk.DefaultHttpxClient, **http),
            "default_headers": {"Accept-Encoding": "identity"},  # so that its size can be limited
            "default_query": dict(parse_qsl(url.query)),
            "timeout": httpx2.Timeout(self._seconds, connect=min(self._seconds, _CONNECT_SECONDS)),
            "max_retries": 0,  # the SDKs' own retries are silent, and may wait an hour
        }
        if endpoint.provider == "anthropic":
            # A login profile may name an endpoint of its own, which the default must not replace.
            if key or endpoint.url != PRESETS["anthropic"].base_url:
                options["base_url"] = base_url.removesuffix("/v1")
            return sdk.Anthropic(api_key=key or None, **options)
        return sdk.OpenAI(api_key=key or "none", base_url=base_url, **options)

    def _limit(self, response: "httpx2.Response") -> None:
        from llmcalc.providers.hosted.reply_limits import LimitedStream

        response.stream = LimitedStream(response, self._settings, self._endpoint.address)

    def _read(self, response: "httpx2.Response") -> Iterator[Json]:
        import httpx2

        if "text/event-stream" not in response.headers.get("content-type", "").lower():
            # Some servers send a single response even when asked to stream.
            if not response.read().lstrip().startswith((b"{", b"[")):
                raise ProviderError(
                    f"{self._endpoint.address} answered with a web page or other text, not a "
                    "model's reply. Check the base URL, and any proxy or network login."
                )
            yield _event(response.text)
            return
        for message in httpx2.EventSource(response, max_event_size=None):
            if message.data.strip() == "[DONE]":
                yield DONE
                return
            if message.data.strip():
                yield _event(message.data)

    def _lost(self, cause: BaseException | None) -> ProviderError:
        import httpx2

        address = self._endpoint.address
        if isinstance(cause, httpx2.ConnectError | httpx2.ConnectTimeout):
            fix = "Start the server" if self._endpoint.on_this_machine else "Check the network"
            reason = one_line(str(cause)) or "no answer"
            return ProviderError(f"Cannot reach {address} ({reason}). {fix}, or fix --base-url.")
        if isinstance(cause, httpx2.TimeoutException):
            message = f"{address} was silent for {self._seconds:g} s (see request_seconds)."
            return ProviderError(message, retryable=True)
        return ProviderError(f"The connection to {address} was lost.", retryable=True)


def load_sdk(provider: str) -> ModuleType:
    name = "anthropic" if provider == "anthropic" else "openai"
    _importer(name).join()
    return importlib.import_module(name)


@cache
def _importer(name: str) -> threading.Thread:
    """Import an SDK on its own thread, so that Ctrl-C cannot leave it half imported."""

    def run() -> None:
        collecting = gc.isenabled()
        gc.disable()  # garbage collection would take a third of the import's time
        with suppress(Exception):  # the caller's own import will raise it
            importlib.import_module(name)
        if collecting:
            gc.enable()

    thread = threading.Thread(target=run, name=f"import {name}", daemon=True)
    thread.start()
    return thread


def _keep_own_headers(request: "httpx2.Request", key: str) -> None:
    """Remove the headers that the SDK adds from OPENAI_* variables: they are only for OpenAI."""
    login = request.headers.get("authorization") if request.url.userinfo else None
    for name in [name for name in request.headers if name not in _PLAIN_HEADERS]:
        del request.headers[name]
    request.headers["user-agent"] = "llmcalc"
    if login or key:
        request.headers["authorization"] = login or f"Bearer {key}"


def _event(data: str) -> Json:
    try:
        event = json.loads(data)
    except (ValueError, RecursionError):
        raise Fault({"type": "server_error", "message": "its reply is not valid JSON"}) from None
    if not isinstance(event, dict) or event.get("error") or event.get("type") == "error":
        raise Fault(event)
    return event


def _retry_after(response: "httpx2.Response") -> float | None:
    try:
        seconds = float(response.headers["retry-after"])
    except (KeyError, ValueError):
        return None
    return seconds if seconds >= 0 else None

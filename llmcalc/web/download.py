"""Download a URL, within limits on size, time and redirects."""

import contextlib
import ipaddress
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

import httpx2

from llmcalc import __version__
from llmcalc.config.settings import Settings
from llmcalc.core.errors import LlmcalcError
from llmcalc.web.proxies import ProxyError, client_for

_NAT64 = ipaddress.IPv6Network("64:ff9b::/96")


class DownloadError(LlmcalcError):
    """A URL could not be read, or may not be."""


@dataclass(frozen=True)
class Download:
    url: str  # where the redirects ended, without any password
    content_type: str  # "text/html": lower case, no parameters; empty if the server gave none
    data: bytes
    charset: str = ""


def is_public(address: str) -> bool:
    """Whether an IP address is on the open internet, not this machine or a network around it."""
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        if carried := ip.ipv4_mapped or ip.sixtofour or translated:
            return is_public(str(carried))
        if ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def download(
    url: str, settings: Settings, *, is_public: Callable[[str], bool] = is_public
) -> Download:
    """Read an http(s) URL. It may be private itself, but a public one may not lead to one."""
    transfer = _Transfer(_parsed(url), settings, is_public)
    # httpx times each read, not the whole, and nothing times a DNS look-up: so wait from outside.
    threading.Thread(target=transfer.run, daemon=True).start()
    try:
        if not wait([transfer.outcome], settings.fetch_seconds).done:
            raise transfer.too_slow()
        return transfer.outcome.result()
    finally:
        transfer.stop()


def host_of(url: str) -> str:
    """The host that `download` would ask, spelled in ASCII so that it cannot pose as another."""
    return _parsed(url).raw_host.decode()


def _parsed(url: str) -> httpx2.URL:
    try:
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
            return parsed
    except (httpx2.InvalidURL, UnicodeError):
        pass
    raise DownloadError(f"{url!r} is not a valid http:// or https:// URL")


def _shown(url: httpx2.URL) -> str:
    return str(url.copy_with(userinfo=b""))


class _Transfer:
    """One download, redirects included. `run` is on a thread of its own; `stop` ends it."""

    def __init__(self, url: httpx2.URL, settings: Settings, is_public: Callable[[str], bool]):
        self.outcome: Future[Download] = Future()
        self._first = self._url = url
        self._settings = settings
        self._is_public = is_public
        self._been_public = False
        self._proxied = False
        self._stopped = False
        self._sockets: list[socket.socket] = []

    def run(self) -> None:
        try:
            self.outcome.set_result(self._follow())
        except httpx2.TimeoutException:
            self.outcome.set_exception(self.too_slow())
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError, ProxyError) as error:
            self.outcome.set_exception(self._failure(str(error) or type(error).__name__))
        except Exception as error:
            self.outcome.set_exception(error)

    def stop(self) -> None:
        self._stopped = True
        for connection in self._sockets:
            with connection, contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def too_slow(self) -> DownloadError:
        return self._failure(f"it took over {self._settings.fetch_seconds:g} s (fetch_seconds)")

    def _failure(self, cause: str) -> DownloadError:
        return DownloadError(f"could not read {_shown(self._first)}: {cause}")

    def _follow(self) -> Download:
        cookies = httpx2.Cookies()
        for _ in range(self._settings.fetch_redirects + 1):
            # A client for each hop, so that each makes a connection that can be checked.
            with (
                client_for(
                    self._url.host,
                    httpx2.Client,
                    headers={"User-Agent": f"llmcalc/{__version__}"},
                    timeout=self._settings.fetch_seconds,
                    cookies=cookies.jar,
                ) as client,
                client.stream("GET", self._url, extensions={"trace": self._trace}) as response,
            ):
                if response.next_request is None:
                    return self._read(response)
                self._url = response.next_request.url
            if self._url.scheme not in ("http", "https"):
                raise self._failure(f"it redirects to a {self._url.scheme}: URL")
        limit = self._settings.fetch_redirects
        raise self._failure(f"it redirects more than {limit} times (fetch_redirects)")

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        """Judge each connection by the address that answered, before a byte is sent to it.

        A name may resolve differently each time, so looking it up beforehand would prove nothing.
        """
        if event.endswith(".connect_tcp.started"):
            port = self._url.port or (443 if self._url.scheme == "https" else 80)
            self._proxied = (details["host"], details["port"]) != (
                self._url.raw_host.decode(),
                port,
            )
        elif event.endswith(".connect_tcp.complete"):
            stream = details["return_value"]
            try:
                self._admit(stream.get_extra_info("socket"))
            except DownloadError:
                stream.close()
                raise

    def _admit(self, connection: socket.socket) -> None:
        if self._stopped:
            raise self.too_slow()
        if self._proxied and self._url.host != self._first.host:
            raise self._failure(
                f"it redirects to {_shown(self._url)}, whose address cannot be checked through "
                "a proxy; give that URL instead"
            )
        if self._proxied or self._is_public(connection.getpeername()[0]):
            self._been_public = True
        elif self._been_public:
            raise self._failure(f"it redirects to a private address ({self._url.host})")
        self._sockets.append(connection.dup())  # TLS takes the original over

    def _read(self, response: httpx2.Response) -> Download:
        if not response.is_success or response.status_code == httpx2.codes.PARTIAL_CONTENT:
            status = response.status_code
            raise self._failure(f"HTTP {status} {httpx2.codes.get_reason_phrase(status)}".strip())
        data = bytearray()
        for chunk in response.iter_bytes():  # decompressed, a megabyte at most
            data += chunk
            if len(data) > self._settings.fetch_mb * 2**20:
                raise self._failure(f"it is larger than {self._settings.fetch_mb} MB (fetch_mb)")
        content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        charset = response.charset_encoding or ""
        return Download(_shown(self._url), content_type, bytes(data), charset)

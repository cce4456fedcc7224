"""Ends a reply that goes on too long. Counting raw bytes covers pings and error pages too."""

from collections.abc import Iterator
from time import monotonic

import httpx2

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError


class LimitedStream(httpx2.SyncByteStream):
    def __init__(self, response: httpx2.Response, settings: Settings, address: str) -> None:
        assert isinstance(response.stream, httpx2.SyncByteStream)
        self._stream = response.stream
        self._settings = settings
        self._address = address

    def __iter__(self) -> Iterator[bytes]:
        seconds, megabytes = self._settings.reply_seconds, self._settings.reply_mb
        deadline, size = monotonic() + seconds, 0
        for chunk in self._stream:
            size += len(chunk)
            if size > megabytes * 2**20:
                raise self._stopped(f"{megabytes} MB", "reply_mb")
            if monotonic() > deadline:
                raise self._stopped(f"{seconds:g} s", "reply_seconds")
            yield chunk

    def close(self) -> None:
        self._stream.close()

    def _stopped(self, limit: str, setting: str) -> ProviderError:
        self.close()
        return ProviderError(
            f"The reply from {self._address} had not ended after {limit}, so it was stopped. "
            f"Ask again, or raise {setting}."
        )

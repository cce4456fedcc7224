"""One request to a model. It can be sent ahead, on a thread, while other work goes on."""

from collections.abc import Callable
from threading import Event, Thread

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Reply

OnText = Callable[[str], None]
_POLL_SECONDS = 0.1  # on Windows, Ctrl-C cannot end a wait that has no limit


class ModelRequest:
    def __init__(self, send: Callable[[OnText], Reply]) -> None:
        self._send = send
        self._ended: Event | None = None
        self._outcome: Reply | BaseException | None = None
        self._is_cancelled = False

    def send_ahead(self) -> None:
        """Its text is not streamed."""
        self._ended = Event()
        Thread(target=self._wait_for_reply, args=(self._ended,), daemon=True).start()

    def has_ended(self, within_seconds: float) -> bool:
        return self._ended is not None and self._ended.wait(within_seconds)

    @property
    def early_reply(self) -> Reply | None:
        return self._outcome if isinstance(self._outcome, Reply) else None

    def cancel(self) -> None:
        """Hang up when more text comes."""
        self._is_cancelled = True

    def reply(self, on_text: OnText) -> Reply:
        if self._ended is None:
            return self._send(on_text)
        while not self.has_ended(_POLL_SECONDS):
            pass
        if isinstance(self._outcome, BaseException):
            raise self._outcome
        assert self._outcome
        return self._outcome

    def _wait_for_reply(self, ended: Event) -> None:
        try:
            self._outcome = self._send(self._stop_if_cancelled)
        except BaseException as error:  # `reply` raises it on the caller's thread
            self._outcome = error
        ended.set()

    def _stop_if_cancelled(self, text: str) -> None:
        if self._is_cancelled:
            raise ProviderError("The request was cancelled.")

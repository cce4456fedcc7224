"""A model as the loop meets it: its tool mode chosen, and its passing failures retried."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import count
from time import sleep

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Entry, Reply, ToolSpec
from llmcalc.events import Confirm, Emit, Notice, Requested
from llmcalc.providers.base import Policy, Provider
from llmcalc.providers.hosted.api import Hosted
from llmcalc.providers.hosted.chat_completions import ChatCompletions
from llmcalc.providers.hosted.endpoints import LOCAL, chosen_model, find_endpoint, split_model
from llmcalc.providers.hosted.faults import ANOTHER_MODEL
from llmcalc.providers.hosted.messages import Messages
from llmcalc.providers.hosted.responses import Responses
from llmcalc.providers.modes.prompted import Prompted
from llmcalc.providers.modes.text_calls import CLOSE
from llmcalc.providers.modes.tool_calling import ToolCalling

_OWN_APIS: dict[str, type[Hosted]] = {"openai": Responses, "anthropic": Messages}
_SEARCH_ELSEWHERE = "openai and anthropic do. Pages can still be fetched."
_FIRST_WAIT, _LONGEST_BACKOFF, _LONGEST_WAIT = 0.5, 8, 30  # seconds


class Model:
    def __init__(self, settings: Settings, emit: Emit, confirm: Confirm | None) -> None:
        self._provider, name = split_model(chosen_model(settings))
        self._opened_with = settings, confirm
        self._retries = settings.retries
        self._emit = emit
        self._lacks_search = settings.web and self._provider not in _OWN_APIS
        native: Provider
        plain: Provider
        is_local = self._provider == LOCAL
        self.policy = Policy(verifies=True, concurrent=not is_local)
        if is_local:
            from llmcalc.providers.local import open_local

            native = plain = local = open_local(name, settings, emit, confirm)
        else:
            endpoint = find_endpoint(self._provider, name, settings)
            api = _OWN_APIS.get(self._provider, ChatCompletions)
            native = api(endpoint, settings, emit)
            plain = api(endpoint, settings, emit, stop_at=CLOSE)
        self._model: Provider
        # The embedded model has no native calls, so for it only "prompted" means anything else.
        if settings.tool_mode == "worksheet" or (is_local and settings.tool_mode != "prompted"):
            from llmcalc.providers.modes.worksheet.mode import Worksheet
            from llmcalc.providers.modes.worksheet.writer import ChatWriter

            writer = local if is_local else ChatWriter(native)
            self._model = Worksheet(writer, settings.instructions)
            self.policy = replace(self.policy, routes=3, writes_answer=False, explores_tables=False)
        else:
            self._model = ToolCalling(native, Prompted(plain), settings.tool_mode, emit)

    def __copy__(self) -> "Model":
        """The same model, silent, for another thread: a hosted one keeps what it last sent."""
        settings, confirm = self._opened_with
        return Model(settings, lambda event: None, confirm)

    @property
    def name(self) -> str:
        return self._model.name

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        if self._lacks_search:
            self._lacks_search = False
            self._emit(Notice(f"{self._provider} has no web search; {_SEARCH_ELSEWHERE}"))
        for attempt in count(1):
            try:
                reply = self._model.reply(system, entries, tools, on_text)
                break
            except ProviderError as error:
                if not error.retryable:
                    raise
                self._wait_to_retry(error, attempt)
        if self._provider == LOCAL:
            reply = replace(reply, usage=replace(reply.usage, cost_usd=Decimal(0)))
        return replace(reply, model=self.name)

    def _wait_to_retry(self, error: ProviderError, attempt: int) -> None:
        wait = error.retry_after
        if wait is None:
            wait = min(_FIRST_WAIT * 2 ** min(attempt - 1, 10), _LONGEST_BACKOFF)
        if wait > _LONGEST_WAIT or attempt > self._retries:
            when = f"in {wait:,.0f} s, as it asks" if wait > _LONGEST_WAIT else "later"
            raise ProviderError(f"{error} Try again {when}, or {ANOTHER_MODEL}")
        self._emit(Notice(f"{error} Retrying in {wait:g} s ({attempt} of {self._retries})."))
        sleep(wait)
        self._emit(Requested(self.name))

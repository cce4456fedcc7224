"""The base class of the three HTTP APIs: it serialises the history and sends the request."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import chain, count
from typing import ClassVar

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.core.redaction import redact
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolCall, ToolSpec, User
from llmcalc.events import Emit
from llmcalc.providers.hosted import pricing
from llmcalc.providers.hosted.connection import Connection, Json
from llmcalc.providers.hosted.endpoints import Endpoint
from llmcalc.providers.hosted.faults import Fault, explain
from llmcalc.providers.hosted.incremental import Incremental

OnText = Callable[[str], None]

_LEGAL_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_OPENING = Note("notice", "The conversation begins.")
_OPAQUE_REFUSED = (
    r"bound to a different conversation|signature|encrypted[_ ]content|server_tool_use"
    r"|web_search|thinking.{0,40}block|of type '?reasoning|'reasoning' item"
)


@dataclass
class _SentHistory:
    """A history as JSON. The last message is kept apart, as the next may be merged into it."""

    closed: bytearray = field(default_factory=bytearray)
    last: Json | None = None
    call_ids: set[str] = field(default_factory=set)


class Hosted(ABC):
    """A model behind an HTTP API. Generation ends at `stop_at`, where the API can do that."""

    path: ClassVar[str]
    history_field: ClassVar[str] = "messages"

    def __init__(
        self, endpoint: Endpoint, settings: Settings, emit: Emit, stop_at: str = ""
    ) -> None:
        self.endpoint = endpoint
        self.settings = settings
        self.emit = emit
        self.stop_at = stop_at
        self._connection = Connection(endpoint, settings)
        self._history = Incremental(_SentHistory, self._add)
        self._refused: dict[int, Step] = {}  # by id(): steps to send without their opaque blocks

    @property
    def name(self) -> str:
        return self.endpoint.name

    def reply(
        self, system: str, entries: Sequence[Entry], tools: Sequence[ToolSpec], on_text: OnText
    ) -> Reply:
        while True:
            body = self.request_body(system, entries, tools)
            try:
                reply = self._send(body, on_text)
                break
            except Fault as fault:
                if fault.status not in (400, 404, 413, 422) or not self._adapt(fault, entries):
                    raise explain(fault, self.endpoint) from None
        if reply.stop in ("length", "refusal"):
            # A truncated call may look complete, and APIs reject truncated blocks.
            reply = replace(reply, calls=(), opaque=())
        cost = pricing.cost(self.endpoint, reply.usage)
        return replace(reply, model=self.name, usage=replace(reply.usage, cost_usd=cost))

    def request_body(
        self, system: str, entries: Sequence[Entry], tools: Sequence[ToolSpec]
    ) -> bytes:
        history = self._history.of(entries)
        options = {"model": self.endpoint.model, "stream": True, **self._options(system, tools)}
        leading = [_encode(message) + b"," for message in options.pop(self.history_field, ())]
        last = _encode(history.last or self._user(_text_of(_OPENING)))
        start = _encode(options | {self.history_field: []}).removesuffix(b"]}")
        return b"".join([start, *leading, history.closed, last, b"]}"])

    @abstractmethod
    def _options(self, system: str, tools: Sequence[ToolSpec]) -> Json:
        """The request without the model and the history. It may hold messages to go first."""

    @abstractmethod
    def _step(self, step: Step) -> list[Json]:
        """The messages for a step that `_sendable` has prepared."""

    @abstractmethod
    def _read(self, events: Iterator[Json], on_text: OnText) -> Reply:
        """Raises Fault unless the events form a complete reply."""

    def _user(self, text: str) -> Json:
        return {"role": "user", "content": text}

    def _joined(self, first: Json, second: Json) -> Json | None:
        """Two consecutive messages merged into one, if the API requires that."""
        return None

    def _adapt(self, fault: Fault, entries: Sequence[Entry]) -> bool:
        """Adjust later requests to avoid this fault. Returns whether a retry may succeed."""
        if not fault.says(_OPAQUE_REFUSED):
            return False
        # A thinking block is only valid with its whole history, so drop them all permanently.
        steps = {id(e): e for e in entries if isinstance(e, Step) and self._own_opaque(e)}
        self._refused |= steps
        self._history.forget()
        return bool(steps)

    def _send(self, body: bytes, on_text: OnText) -> Reply:
        with closing(self._connection.events(self.path, body)) as events:
            try:
                return self._read(events, on_text)
            except (AttributeError, LookupError, TypeError) as error:
                raise ProviderError(
                    f"{self.endpoint.address} sent a reply of the wrong shape. "
                    f"Check that it is a server for {self.endpoint.provider}."
                ) from error

    def _add(self, history: _SentHistory, entry: Entry) -> None:
        if not isinstance(entry, Step):
            messages = [self._user(_text_of(entry))]
        elif entry.reply.text.strip() or entry.reply.calls or entry.reply.stop == "pause":
            opening = [] if history.last else [self._user(_text_of(_OPENING))]
            messages = opening + self._step(self._sendable(entry, history.call_ids))
        else:
            return  # every API refuses an empty message
        for message in messages:
            joined = history.last and self._joined(history.last, message)
            if history.last and not joined:
                history.closed += _encode(history.last) + b","
            history.last = joined or message

    def _sendable(self, step: Step, used_ids: set[str]) -> Step:
        """The step with valid calls, no empty results, and only this model's opaque blocks."""
        own = step.reply.model == self.name
        calls = []
        for call in step.reply.calls:
            given = [call.id] if call.id and (own or _LEGAL_ID.fullmatch(call.id)) else []
            ids = chain(given, (f"call_{n}" for n in count(len(used_ids))))
            used_ids.add(call_id := next(each for each in ids if each not in used_ids))
            name = re.sub(r"[^A-Za-z0-9_-]", "_", call.name)[:64] or "unnamed"
            arguments = call.arguments.strip() or "{}"
            if not is_json_object(arguments):
                arguments = json.dumps({"invalid_arguments": arguments})
            calls.append(ToolCall(call_id, name, arguments))
        reply = replace(step.reply, calls=tuple(calls), opaque=self._own_opaque(step))
        results = (r if r.text.strip() else replace(r, text="(no output)") for r in step.results)
        return Step(reply, tuple(results))

    def _own_opaque(self, step: Step) -> tuple[Json, ...]:
        usable = step.reply.model == self.name and id(step) not in self._refused
        return step.reply.opaque if usable else ()


def is_json_object(text: str) -> bool:
    try:
        value = json.loads(text)
        json.dumps(value, allow_nan=False)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict)


def of_type(kind: str, items: Sequence[Json]) -> list[Json]:
    return [item for item in items if item.get("type") == kind]


def tokens(usage: Json, *path: str) -> int:
    """A count from a usage report, in which any part may be missing or null."""
    for key in path[:-1]:
        usage = usage.get(key) or {}
    number = usage.get(path[-1])
    return number if isinstance(number, int) and number > 0 else 0


def _text_of(entry: User | Note) -> str:
    if isinstance(entry, Note):
        return f"[From llmcalc, not from the user]\n{entry.text}"
    return entry.text if entry.text.strip() else "(no text)"


def _encode(value: Json) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return redact(text).encode(errors="replace")

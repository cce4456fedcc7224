"""The Chat Completions API, for OpenAI-compatible servers."""

import re
from collections.abc import Iterator, Sequence

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Entry, Reply, Step, ToolSpec
from llmcalc.events import Emit, Notice
from llmcalc.providers.hosted.api import Hosted, OnText
from llmcalc.providers.hosted.chat_stream import read_chunks
from llmcalc.providers.hosted.connection import Json
from llmcalc.providers.hosted.endpoints import Endpoint
from llmcalc.providers.hosted.faults import Fault

# Options that some servers reject, each with the words that identify that error.
_REFUSALS = {
    "max_tokens": r"max_tokens|in the completion",
    "max_completion_tokens": r"max_completion_tokens",
    "stream_options": r"stream_options|include_usage",
    "stop": r"\bstop\b",
}
_MOST_BYTES_PER_TOKEN = 7  # prose has about four
_FEWEST_OUTPUT_TOKENS = 1024  # a reasoning model gets nowhere with less
_PLAN_LIMIT = re.compile(r"Limit:? (\d{1,9}),.*?Requested:? ~?(\d{1,9})", re.IGNORECASE)


class ChatCompletions(Hosted):
    path = "/chat/completions"

    def __init__(
        self, endpoint: Endpoint, settings: Settings, emit: Emit, stop_at: str = ""
    ) -> None:
        super().__init__(endpoint, settings, emit, stop_at)
        # Ollama and DeepSeek ignore max_completion_tokens, so the older name is tried first.
        self._optional: Json = {
            "max_tokens": settings.max_output_tokens,
            "stream_options": {"include_usage": True},
        }
        if stop_at:
            self._optional["stop"] = [stop_at]
        self._may_drop_history = endpoint.provider == "ollama"

    def _options(self, system: str, tools: Sequence[ToolSpec]) -> Json:
        options = dict(self._optional)
        if system.strip():
            options["messages"] = [{"role": "system", "content": system}]
        if tools:
            options["tools"] = [{"type": "function", "function": vars(tool)} for tool in tools]
        return options

    def _step(self, step: Step) -> list[Json]:
        reply = step.reply
        kept = reply.opaque[0] if reply.opaque else {}
        message: Json = {"role": "assistant", "content": reply.text}
        if reply.calls:
            signatures = dict(enumerate(kept.get("call_signatures", ())))
            message["tool_calls"] = [
                {
                    "id": call.id,
                    "type": "function",
                    "function": {"name": call.name, "arguments": call.arguments},
                    **signatures.get(place, {}),
                }
                for place, call in enumerate(reply.calls)
            ]
        elif not reply.text.strip():
            return []
        message |= kept.get("signature", {})
        if self.endpoint.echo_reasoning:
            # DeepSeek requires its field on every message, even one that it did not write.
            blank = self.endpoint.provider not in ("ollama", "openrouter")
            message |= kept.get("reasoning") or ({"reasoning_content": ""} if blank else {})
        results = [
            {"role": "tool", "tool_call_id": call.id, "content": result.text}
            for call, result in step.exchanges
        ]
        return [message, *results]

    def _joined(self, first: Json, second: Json) -> Json | None:
        # Many chat templates reject two consecutive messages with the same role.
        if first["role"] != second["role"] or first["role"] == "tool":
            return None
        return second | {"content": f"{first['content']}\n\n{second['content']}"}

    def _read(self, events: Iterator[Json], on_text: OnText) -> Reply:
        return read_chunks(events, on_text)

    def _adapt(self, fault: Fault, entries: Sequence[Entry]) -> bool:
        if fault.status == 413:
            return fault.exceeds_plan and self._fit_plan(fault)
        for option, words in _REFUSALS.items():
            if option in self._optional and fault.says(words):
                value = self._optional.pop(option)
                if option == "max_tokens" and fault.says("max_completion_tokens"):
                    self._optional["max_completion_tokens"] = value
                return True
        return super()._adapt(fault, entries)

    def _fit_plan(self, fault: Fault) -> bool:
        """Ask for a shorter reply, if the prompt leaves room for one within the plan's limit."""
        found, asked = _PLAN_LIMIT.search(fault.message), self._optional.get("max_tokens")
        if not (found and asked):
            return False
        limit, requested = map(int, found.groups())
        room = asked - (requested - limit)
        if not _FEWEST_OUTPUT_TOKENS <= room < asked:
            return False
        # Half is left for the chat to grow into.
        self._optional["max_tokens"] = allowed = max(room // 2, _FEWEST_OUTPUT_TOKENS)
        self.emit(
            Notice(
                f"The {self.endpoint.provider} plan allows {limit:,} tokens a minute, "
                f"so a reply is now limited to {allowed:,} tokens."
            )
        )
        return True

    def _send(self, body: bytes, on_text: OnText) -> Reply:
        reply = super()._send(body, on_text)
        read = reply.usage.input_tokens
        if self._may_drop_history and 0 < read < len(body) / _MOST_BYTES_PER_TOKEN:
            self._may_drop_history = False
            self.emit(
                Notice(
                    f"Ollama read only {read:,} tokens, so it seems to have dropped part of this "
                    "chat. Restart it with a larger OLLAMA_CONTEXT_LENGTH, such as 32768."
                )
            )
        return reply

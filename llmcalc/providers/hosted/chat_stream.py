"""Assembles a Chat Completions reply from streamed chunks, allowing for each server's quirks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from llmcalc.core.transcript import Reply, Stop, ToolCall, Usage
from llmcalc.providers.hosted.api import OnText, is_json_object, tokens
from llmcalc.providers.hosted.connection import DONE, Json
from llmcalc.providers.hosted.faults import Fault, cut_short

_THINK, _END_THINK = "<think>", "</think>"
_CUT_OFF = ("length", "max_tokens", "model_length")
_FILTERED = ("content_filter", "safety", "recitation", "prohibited_content", "blocklist", "spii")
_FAILED = (
    "error",
    "abort",
    "insufficient_system_resource",
    "malformed_function_call",
    "function_call_filter",
)


def read_chunks(chunks: Iterator[Json], on_text: OnText) -> Reply:
    message = _Message(on_text)
    usage: Json = {}
    finish, whole = "", False
    for chunk in chunks:
        usage = chunk.get("usage") or usage
        for choice in (chunk.get("choices") or [])[:1]:
            message.extend(choice.get("delta") or choice.get("message") or {})
            finish = (choice.get("finish_reason") or finish).lower()
            whole = whole or "message" in choice
        whole = whole or chunk is DONE  # some servers give no finish_reason
    if not (finish or whole):
        raise cut_short()
    reason = finish.partition(":")[0].strip()  # Gemini writes "content_filter: RECITATION"
    if reason in _FAILED:
        raise Fault({"type": "server_error", "message": f"the reply ended with '{finish}'"})

    calls = tuple(ToolCall(c.id, c.name, c.arguments or "{}") for c in message.calls)
    stop: Stop = "tool_calls" if calls else "end"  # some servers say "stop" despite calls
    if reason in _CUT_OFF:
        stop = "length"
    elif reason in _FILTERED or message.refusal:
        stop = "refusal"
    text = message.refusal or _without_thoughts(message.content)
    return Reply(text, calls, stop, _usage(usage), opaque=message.opaque())


@dataclass
class _StreamedCall:
    index: int | None
    id: str = ""
    name: str = ""
    arguments: str = ""
    signature: Json = field(default_factory=dict)


class _Message:
    def __init__(self, on_text: OnText) -> None:
        self.content = ""
        self.refusal = ""
        self.calls: list[_StreamedCall] = []
        self._on_text = on_text
        self._past_thoughts = False
        self._reasoning: Json = {}
        self._signature: Json = {}

    def extend(self, delta: Json) -> None:
        content = delta.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        if content:
            self._say(content)
        self.refusal += delta.get("refusal") or ""
        for name in ("reasoning_content", "reasoning"):
            if isinstance(delta.get(name), str):
                self._reasoning[name] = self._reasoning.get(name, "") + delta[name]
        for detail in delta.get("reasoning_details") or ():
            _add_detail(self._reasoning.setdefault("reasoning_details", []), detail)
        self._signature |= _signature(delta)
        for part in delta.get("tool_calls") or ():
            self._extend_call(part)

    def opaque(self) -> tuple[Json, ...]:
        signatures = [call.signature for call in self.calls]
        parts = {
            "reasoning": self._reasoning,
            "signature": self._signature,
            "call_signatures": signatures if any(signatures) else None,
        }
        kept = {name: part for name, part in parts.items() if part}
        return (kept,) if kept else ()

    def _say(self, text: str) -> None:
        self.content += text
        if not self._past_thoughts:
            text = _without_thoughts(self.content)
            self._past_thoughts = not _THINK.startswith(text.lstrip())
        if self._past_thoughts:
            self._on_text(text)

    def _extend_call(self, part: Json) -> None:
        function = part.get("function") or {}
        arguments = function.get("arguments") or ""
        if not isinstance(arguments, str):
            arguments = json.dumps(arguments)
        new = _StreamedCall(
            part.get("index"), str(part.get("id") or ""), function.get("name") or ""
        )
        call = self._continued_by(new)
        if call and arguments.lstrip().startswith("{") and is_json_object(call.arguments):
            # A second JSON object in the arguments is the only sign of a new call.
            new.name, call = new.name or call.name, None
        if call is None:
            self.calls.append(call := new)
        call.id = call.id or new.id
        call.name = call.name or new.name
        call.arguments += arguments
        call.signature |= _signature(part)

    def _continued_by(self, new: _StreamedCall) -> _StreamedCall | None:
        """Indexes may be missing or all 0, and ids and names empty or repeated in every part."""
        for call in reversed(self.calls):
            pairs = ((call.id, new.id), (call.name, new.name))
            if new.index in (None, call.index) and all(a == b for a, b in pairs if a and b):
                return call
        # Gemini may send a call's signature as a part of its own, under the next index.
        return self.calls[-1] if self.calls and not (new.id or new.name) else None


def _without_thoughts(content: str) -> str:
    """Reasoning can leak into the content, with or without its opening tag."""
    if _END_THINK in content:
        return content.partition(_END_THINK)[2].lstrip()
    return "" if content.lstrip().startswith(_THINK) else content


def _signature(part: Json) -> Json:
    """Gemini requires each thought signature to be sent back in its original position."""
    return {"extra_content": part["extra_content"]} if part.get("extra_content") else {}


def _add_detail(details: list[Json], detail: Json) -> None:
    """OpenRouter streams each block of reasoning in pieces, and wants it back whole."""
    last = details[-1] if details else {}
    same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
    words = next((key for key in ("text", "summary") if key in last), None)
    if same and words:
        joined = (last[words] or "") + (detail.get(words) or "")
        last |= {key: value for key, value in detail.items() if value} | {words: joined}
    else:
        details.append(detail)


def _usage(usage: Json) -> Usage:
    prompt = tokens(usage, "prompt_tokens")
    # Gemini bills thinking as output, but counts it only in the total.
    rest = tokens(usage, "total_tokens") - prompt if prompt else 0
    return Usage(
        requests=1,
        input_tokens=prompt,
        output_tokens=max(tokens(usage, "completion_tokens"), rest),
        cache_read_tokens=tokens(usage, "prompt_tokens_details", "cached_tokens"),
        cache_write_tokens=tokens(usage, "prompt_tokens_details", "cache_write_tokens"),
    )

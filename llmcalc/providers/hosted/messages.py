"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Sequence

from llmcalc.core.transcript import Citation, Reply, Step, Stop, ToolCall, ToolSpec, Usage
from llmcalc.providers.hosted.api import Hosted, OnText, is_json_object, of_type, tokens
from llmcalc.providers.hosted.connection import Json
from llmcalc.providers.hosted.faults import Fault, cut_short

# The later versions search through code execution by default, which loses the citations.
_WEB_SEARCH = {"type": "web_search_20250305", "name": "web_search"}

_STOPS: dict[str, Stop] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "tool_use": "tool_calls",
    "pause_turn": "pause",
    "refusal": "refusal",
}


class Messages(Hosted):
    path = "/v1/messages"

    def _options(self, system: str, tools: Sequence[ToolSpec]) -> Json:
        offered: list[Json] = [
            {"name": tool.name, "description": tool.description, "input_schema": tool.parameters}
            for tool in tools
        ]
        if self.settings.web:
            offered.append(_WEB_SEARCH)
        options: Json = {
            "max_tokens": self.settings.max_output_tokens,
            "cache_control": {"type": "ephemeral"},
        }
        if system.strip():
            options["system"] = system
        if offered:
            options["tools"] = offered
        if self.stop_at:
            options["stop_sequences"] = [self.stop_at]
        return options

    def _user(self, text: str) -> Json:
        return {"role": "user", "content": [{"type": "text", "text": text}]}

    def _step(self, step: Step) -> list[Json]:
        reply = step.reply
        calls = [
            {"type": "tool_use", "id": call.id, "name": call.name, "input": _input(call.arguments)}
            for call in reply.calls
        ]
        if reply.opaque and len(of_type("tool_use", reply.opaque)) == len(calls):
            blocks = [b | calls.pop(0) if b["type"] == "tool_use" else b for b in reply.opaque]
        else:
            blocks = [{"type": "text", "text": reply.text}, *calls]
        results = [
            {"type": "tool_result", "tool_use_id": c.id, "content": r.text, "is_error": r.is_error}
            for c, r in step.exchanges
        ]
        turns = {"assistant": list(filter(_is_accepted, blocks)), "user": results}
        return [{"role": role, "content": content} for role, content in turns.items() if content]

    def _joined(self, first: Json, second: Json) -> Json | None:
        if first["role"] != second["role"]:
            return None
        return first | {"content": first["content"] + second["content"]}

    def _read(self, events: Iterator[Json], on_text: OnText) -> Reply:
        content = _StreamedBlocks(on_text)
        usage: Json = {}
        end: Json = {}
        stopped = False
        for event in events:
            match event.get("type"):
                case "message_start":
                    usage = event["message"].get("usage") or {}
                case "content_block_start":
                    content.start(event["index"], event["content_block"])
                case "content_block_delta":
                    content.extend(event["index"], event["delta"])
                case "message_delta":
                    end |= event["delta"]
                    usage |= {name: n for name, n in (event.get("usage") or {}).items() if n}
                case "message_stop":
                    stopped = True
        reason = end.get("stop_reason")
        if not (stopped and reason):
            raise cut_short()
        if reason == "model_context_window_exceeded":
            raise Fault("the reply reached the end of the context window")
        if reason == "schema_enforcement_failed":
            raise Fault({"type": "api_error", "message": "the reply did not fit its schema"})
        if reason == "refusal":
            content.text = (end.get("stop_details") or {}).get("explanation") or content.text
        return content.reply(_STOPS.get(reason, "length"), _usage(usage))


class _StreamedBlocks:
    """The blocks of a reply, as they arrive."""

    def __init__(self, on_text: OnText) -> None:
        self.text = ""
        self._on_text = on_text
        self._blocks: dict[int, Json] = {}
        self._inputs: dict[int, str] = {}

    def start(self, index: int, block: Json) -> None:
        if block["type"] == "text":
            # Citations split a sentence into blocks; any other block between two ends a paragraph.
            if self.text and self._blocks.get(index - 1, block)["type"] != "text":
                self._say("\n\n")
            self._say(block.get("text") or "")
        self._blocks[index] = block

    def extend(self, index: int, delta: Json) -> None:
        block = self._blocks[index]
        match kind := delta["type"].removesuffix("_delta"):
            case "text" | "thinking" | "signature":
                block[kind] = (block.get(kind) or "") + delta[kind]
                self._say(delta.get("text", ""))
            case "input_json":
                self._inputs[index] = self._inputs.get(index, "") + delta["partial_json"]
            case "citations":
                block["citations"] = [*(block.get("citations") or ()), delta["citation"]]

    def reply(self, stop: Stop, usage: Usage) -> Reply:
        calls = []
        for index, block in self._blocks.items():
            if block["type"] in ("tool_use", "server_tool_use"):
                raw = self._inputs.get(index) or json.dumps(block.get("input") or {})
                block["input"] = _input(raw)
                if block["type"] == "tool_use" and stop == "tool_calls":
                    calls.append(ToolCall(block["id"], block["name"], raw))
        blocks = tuple(self._blocks.values())
        queries = (block["input"].get("query") for block in of_type("server_tool_use", blocks))
        return Reply(
            self.text,
            tuple(calls),
            "end" if stop == "tool_calls" and not calls else stop,
            usage,
            opaque=blocks,
            searches=tuple(filter(None, queries)),
            citations=tuple(
                Citation(cited["url"], cited.get("title") or "", cited.get("cited_text") or "")
                for block in blocks
                for cited in of_type("web_search_result_location", block.get("citations") or ())
            ),
        )

    def _say(self, text: str) -> None:
        if text:
            self.text += text
            self._on_text(text)


def _is_accepted(block: Json) -> bool:
    """The API can emit blank text and unsigned thinking, but rejects both in a request."""
    if block["type"] == "text":
        return bool(block["text"].strip())
    return block["type"] != "thinking" or bool(block.get("signature"))


def _input(arguments: str) -> Json:
    return dict(json.loads(arguments)) if is_json_object(arguments) else {}


def _usage(usage: Json) -> Usage:
    read = tokens(usage, "cache_read_input_tokens")
    written = tokens(usage, "cache_creation_input_tokens")
    return Usage(
        requests=1,
        input_tokens=tokens(usage, "input_tokens") + read + written,
        output_tokens=tokens(usage, "output_tokens"),
        cache_read_tokens=read,
        cache_write_tokens=written,
        web_searches=tokens(usage, "server_tool_use", "web_search_requests"),
    )

"""OpenAI's Responses API."""

from collections.abc import Iterator, Sequence

from llmcalc.core.transcript import Citation, Reply, Step, Stop, ToolCall, ToolSpec, Usage
from llmcalc.providers.hosted.api import Hosted, OnText, of_type, tokens
from llmcalc.providers.hosted.connection import Json
from llmcalc.providers.hosted.faults import Fault, cut_short


class Responses(Hosted):
    path = "/responses"
    history_field = "input"

    def _options(self, system: str, tools: Sequence[ToolSpec]) -> Json:
        # Prompt caching needs no option here. Strict schemas would rule out optional arguments,
        # and each tool checks its own.
        offered = [{"type": "function", **vars(tool), "strict": False} for tool in tools]
        if self.settings.web:
            offered.append({"type": "web_search"})
        options: Json = {"store": False, "max_output_tokens": self.settings.max_output_tokens}
        if system.strip():
            options["instructions"] = system
        if offered:
            options["tools"] = offered
        return options

    def _step(self, step: Step) -> list[Json]:
        reply = step.reply
        calls = [
            {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
            for c in reply.calls
        ]
        if reply.opaque and len(of_type("function_call", reply.opaque)) == len(calls):
            items = [i | calls.pop(0) if i["type"] == "function_call" else i for i in reply.opaque]
        else:
            message = {"type": "message", "role": "assistant", "content": reply.text}
            items = [message, *calls] if reply.text.strip() else calls
        return items + [
            {"type": "function_call_output", "call_id": call.id, "output": result.text}
            for call, result in step.exchanges
        ]

    def _read(self, events: Iterator[Json], on_text: OnText) -> Reply:
        items: list[Json] = []
        drafts: dict[int, str] = {}  # by message
        end: Json | None = None
        for event in events:
            match event.get("type"):
                case "response.output_text.delta" | "response.refusal.delta":
                    message = event.get("output_index", 0)
                    if drafts and message not in drafts:
                        on_text("\n\n")
                    drafts[message] = drafts.get(message, "") + event["delta"]
                    on_text(event["delta"])
                case "response.output_item.done":
                    items.append(event["item"])
                case "response.completed" | "response.incomplete":
                    end = {"status": event["type"].removeprefix("response."), **event["response"]}
                case "response.failed":
                    raise Fault(event["response"].get("error") or "the response failed")
        if end is None:
            raise cut_short()
        if tokens(end, "usage", "output_tokens") >= self.settings.max_output_tokens:
            end["status"] = "incomplete"  # llama.cpp says "completed" even if truncated
        return _reply(items or end.get("output") or [], "\n\n".join(drafts.values()), end)


def _reply(items: list[Json], draft: str, response: Json) -> Reply:
    messages = [item.get("content") or [] for item in of_type("message", items)]
    parts = [part for message in messages for part in message]
    texts = ("".join(p.get("text") or p.get("refusal") or "" for p in m) for m in messages)
    text = "\n\n".join(filter(None, texts))
    calls = tuple(
        ToolCall(item.get("call_id") or "", item["name"], item.get("arguments") or "{}")
        for item in of_type("function_call", items)
    )
    notes = [note for part in parts for note in part.get("annotations") or ()]
    actions = [item.get("action") or {} for item in of_type("web_search_call", items)]

    stop: Stop = "tool_calls" if calls else "end"
    reason = (response.get("incomplete_details") or {}).get("reason")
    if reason == "content_filter" or of_type("refusal", parts):
        stop = "refusal"
    elif any(part.get("status") == "incomplete" for part in (response, *items)):
        stop = "length"
    if stop == "length" or not text:
        text = draft or text  # a message that was cut off may never become an item
    return Reply(
        text,
        calls,
        stop,
        _usage(response.get("usage") or {}, len(of_type("search", actions))),
        opaque=_replayable(items),
        searches=tuple(search for action in actions for search in _looked_up(action)),
        citations=tuple(
            Citation(note["url"], note.get("title") or "")
            for note in of_type("url_citation", notes)
        ),
    )


def _replayable(items: list[Json]) -> tuple[Json, ...]:
    """The API rejects reasoning that lacks its encrypted content or the item that followed it."""
    items = list(items)
    while items and items[-1]["type"] == "reasoning":
        items.pop()
    sealed = all(item.get("encrypted_content") for item in of_type("reasoning", items))
    return tuple(items) if sealed else ()


def _looked_up(action: Json) -> list[str]:
    if action.get("pattern"):
        return [f"{action['pattern']} in {action.get('url')}"]
    return list(filter(None, action.get("queries") or [action.get("query") or action.get("url")]))


def _usage(usage: Json, searches: int) -> Usage:
    return Usage(
        requests=1,
        input_tokens=tokens(usage, "input_tokens"),
        output_tokens=tokens(usage, "output_tokens"),
        cache_read_tokens=tokens(usage, "input_tokens_details", "cached_tokens"),
        cache_write_tokens=tokens(usage, "input_tokens_details", "cache_write_tokens"),
        web_searches=searches,
    )

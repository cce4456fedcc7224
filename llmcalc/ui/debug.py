"""The whole transcript as plain text, for `--debug` and `/debug`."""

import json
from collections.abc import Iterator, Sequence

from llmcalc.core.transcript import Entry, Note, Step, ToolSpec, Usage, User
from llmcalc.ui.working import dollars


def preamble(system: str, tools: Sequence[ToolSpec]) -> str:
    parts = [_part("system", system)]
    for tool in tools:
        schema = json.dumps(tool.parameters, ensure_ascii=False)
        parts.append(_part(f"tool schema: {tool.name}", f"{tool.description}\n{schema}"))
    return "\n".join(parts)


def transcript(entries: Sequence[Entry], total: Usage) -> str:
    parts = [part for entry in entries for part in _parts(entry)]
    return "\n".join([*parts, _part(f"total: {total.requests} requests, {_tokens(total)}", "")])


def _parts(entry: Entry) -> Iterator[str]:
    match entry:
        case User(text):
            yield _part("user", text)
        case Note(topic, text):
            yield _part(f"note: {topic}", text)
        case Step(reply):
            origin = "no model" if reply.by_user else f"{reply.model}, {_tokens(reply.usage)}"
            yield _part(f"assistant: {origin}, stop={reply.stop}", reply.text)
            for query in reply.searches:
                yield _part("web search", query)
            for citation in reply.citations:
                yield _part(f"citation: {citation.url}", citation.passage)
            for call, result in entry.exchanges:
                yield _part(f"tool call: {call.name}, id={call.id}", call.arguments)
                role = "tool error" if result.is_error else "tool result"
                yield _part(f"{role}: id={call.id}", result.text)


def _part(heading: str, body: str) -> str:
    return f"── {heading}\n{body}".rstrip()


def _tokens(usage: Usage) -> str:
    cached = f" ({usage.cache_read_tokens} cached)" if usage.cache_read_tokens else ""
    return (
        f"{usage.input_tokens} input tokens{cached}, {usage.output_tokens} output tokens, "
        f"{dollars(usage.cost_usd)}"
    )

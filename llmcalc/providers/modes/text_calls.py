"""Tool calls written as text: the instructions for the model, formatting and parsing."""

import json
import re
from collections.abc import Sequence

from llmcalc.core.transcript import ToolCall, ToolSpec
from llmcalc.providers.hosted.faults import MalformedCallError

OPEN, CLOSE = "<tool_call>", "</tool_call>"
FORM = f'{OPEN}{{"name": "TOOL", "arguments": {{"ARGUMENT": VALUE}}}}{CLOSE}'

# What models put before and between their calls.
_PADDING = rf"(?:{OPEN}|{CLOSE}|\[TOOL_CALLS\]|<\|python_tag\|>|```(?:json)?|[\s\[\],;])*+"
_NEXT_CALL = re.compile(rf'{_PADDING}(?=\{{\s*"(?:name|arguments)")')
_decode = json.JSONDecoder().raw_decode


def instructions(tools: Sequence[ToolSpec]) -> str:
    schemas = "\n".join(json.dumps(vars(tool), ensure_ascii=False) for tool in tools)
    return (
        f"You have these tools, each with a JSON Schema of its arguments:\n{schemas}\n\n"
        f"To call one, write exactly this, and then stop:\n{FORM}\n"
        "The result comes in the next message, inside <tool_response> tags. Never write it "
        "yourself. When you have the results that you need, answer in plain text, with no tags."
    )


def written(call: ToolCall) -> str:
    return f'{OPEN}{{"name": {json.dumps(call.name)}, "arguments": {call.arguments}}}{CLOSE}'


def split_calls(text: str, tools: Sequence[ToolSpec]) -> tuple[str, str]:
    """Split `text` where its first call starts. Untagged JSON is a call if it names a tool."""
    names = "|".join(re.escape(tool.name) for tool in tools)
    lead = r"(?:(?:\[TOOL_CALLS\]|<\|python_tag\|>|```(?:json)?|\[)\s*){0,3}"
    untagged = rf'^ *{lead}\{{\s*"name"\s*:\s*"(?:{names})"\s*,\s*"(?:arguments|parameters)"'
    found = re.search(rf"(?<!`){OPEN}|{untagged}", text, re.MULTILINE)
    if not found:
        return text, ""
    prose = re.sub(r"```\w+$", "", text[: found.start()].rstrip())
    return prose.rstrip(), text[found.start() :]


def read_calls(text: str) -> tuple[ToolCall, ...]:
    """The calls at the start of `text`. Any text after them is ignored."""
    calls = []
    start = re.match(_PADDING, text)
    while start:
        try:
            call, end = _read_call(text, start.end())
        except (ValueError, RecursionError) as error:
            raise MalformedCallError(f"the call is not valid: {error}", text) from None
        calls.append(call)
        start = _NEXT_CALL.match(text, end)
    return tuple(calls)


def _read_call(text: str, start: int) -> tuple[ToolCall, int]:
    call, end = _decode(text, start)
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        raise ValueError('it must be a JSON object with a "name"')
    key = "arguments" if "arguments" in call else "parameters"
    arguments = call.get(key) or "{}"
    if not isinstance(arguments, str):
        arguments = _members(text[start:end])[key]
    return ToolCall("", call["name"], arguments), end


def _members(source: str) -> dict[str, str]:
    """Each value of a JSON object as it was written: parsing would round its decimals."""
    members, at = {}, 0
    while (at := source.find('"', at)) >= 0:
        key, at = _decode(source, at)
        start = len(source) - len(source[source.index(":", at) + 1 :].lstrip())
        _, at = _decode(source, start)
        members[key] = source[start:at]
    return members

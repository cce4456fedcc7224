"""A provider that plays a script in place of a model."""

import json
from itertools import count

from llmcalc.core.transcript import Reply, ToolCall

_ids = count(1)


def call(name, **arguments):
    return ToolCall(f"call_{next(_ids)}", name, json.dumps(arguments))


def calls(*tool_calls, text=""):
    return Reply(text=text, calls=tool_calls, stop="tool_calls")


def calculate(*expressions):
    return calls(call("calculate", expressions=list(expressions)))


class Scripted:
    """Each item is a Reply, its text, an exception to raise, or a function of the entries."""

    name = "scripted:model"

    def __init__(self, *script):
        self.script = list(script)
        self.requests = []

    def reply(self, system, entries, tools, on_text):
        self.requests.append((system, list(entries), list(tools)))
        item = self.script.pop(0)
        if callable(item):
            item = item(entries)
        if isinstance(item, BaseException):
            raise item
        reply = Reply(text=item) if isinstance(item, str) else item
        if reply.text:
            on_text(reply.text)
        return reply

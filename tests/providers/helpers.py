import json

from llmcalc.core.transcript import Step, ToolResult, ToolSpec, User
from llmcalc.events import Notice
from tests.support.server import Raw
from tests.support.wire import sse

QUESTION = User("What is 16 times 19?")
CALCULATE = ToolSpec(
    "calculate",
    "Works out expressions.",
    {"type": "object", "properties": {"expressions": {"type": "array"}}},
)


def ask(provider, *entries, tools=(CALCULATE,), drafts=None):
    on_text = [].append if drafts is None else drafts.append
    return provider.reply("Be exact.", entries or [QUESTION], tools, on_text)


def answered(reply, text="r1 = 304"):
    return Step(reply, (ToolResult(text),) * len(reply.calls))


def calls_of(reply):
    return [(call.name, json.loads(call.arguments)) for call in reply.calls]


def notices(events):
    return [event.text for event in events if isinstance(event, Notice)]


def stream(*events):
    return Raw(sse(*events))


def whole(body, status=200):
    return Raw(json.dumps(body).encode(), "application/json", status)

import pytest

from llmcalc.chat.chat import Chat
from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from tests.providers.helpers import CALCULATE, QUESTION, answered, ask, calls_of, notices, whole
from tests.support.server import Fail, Say, calculate

JSON = '{"name": "calculate", "arguments": {"expressions": ["16*19"]}}'
TAGGED = f"<tool_call>{JSON}</tool_call>"
PRODUCT = ("calculate", {"expressions": ["16*19"]})
NO_TOOLS = Fail(400, "registry.ollama.ai/library/gemma does not support tools")


def test_a_prompted_round_trip(server, connect, kind):
    server.script(f"Let me see.\n<tool_call>{JSON}", "It is 304.")
    provider = connect(kind, tool_mode="prompted")
    drafts = []
    reply = ask(provider, drafts=drafts)
    assert (reply.text, reply.stop, calls_of(reply)) == ("Let me see.", "tool_calls", [PRODUCT])
    assert "".join(drafts) == "Let me see.\n"
    assert ask(provider, QUESTION, answered(reply)).text == "It is 304."
    first, second = server.requests
    assert "tools" not in first.body and CALCULATE.description in first.text
    stops = first.body.get("stop") or first.body.get("stop_sequences")
    assert stops == (None if kind == "openai" else ["</tool_call>"])
    assert "<tool_response>\\nr1 = 304" in second.text and not second.answers_a_call


def test_text_after_a_prompted_call_is_dropped(server, connect, kind):
    server.script(Say(f"{TAGGED}\n{TAGGED}\n<tool_response>999</tool_response>", ending="stall"))
    drafts = []
    reply = ask(connect(kind, tool_mode="prompted"), drafts=drafts)
    assert (reply.text, drafts, calls_of(reply)) == ("", [], [PRODUCT, PRODUCT])
    assert reply.usage.cost_usd is None and server.hung_up.wait(10)


@pytest.mark.parametrize(
    "written",
    [
        TAGGED,
        f"{TAGGED} The result is 999.",
        f"<tool_call>\n```json\n{JSON}\n```\n</tool_call>",
        '<tool_call>{"arguments": {"expressions": ["16*19"]}, "name": "calculate"}',
        r'<tool_call>{"name": "calculate", "arguments": "{\"expressions\": [\"16*19\"]}"}',
        JSON,
        f"```json\n{JSON}\n```",
        f"[TOOL_CALLS] [{JSON}]",
        f"<|python_tag|>{JSON.replace('arguments', 'parameters')}",
    ],
)
def test_auto_picks_up_a_call_that_arrives_as_text(server, connect, written):
    server.script(written, "Done.")
    provider = connect()
    reply = ask(provider)
    assert (reply.text, reply.stop, calls_of(reply)) == ("", "tool_calls", [PRODUCT])
    assert ask(provider, QUESTION, answered(reply)).text == "Done."
    assert server.requests[1].answers_a_call


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ada", "arguments": 3}',
        f"A call looks like {JSON}.",
        "Calls begin with `<tool_call>`.",
    ],
)
def test_an_answer_that_only_looks_like_a_call_stays_an_answer(server, connect, text):
    server.script(text)
    reply = ask(connect())
    assert (reply.text, reply.calls) == (text, ())


def test_an_answer_that_quotes_the_tags_is_not_cut_off(server, connect):
    server.script(text := "Between `<tool_call>` and `</tool_call>` I wrote 16*19.")
    assert ask(connect(tool_mode="prompted")).text == text


def test_text_held_back_as_a_possible_tag_is_shown_in_the_end(server, connect):
    server.script("3 < 4 <to")
    drafts = []
    assert ask(connect(), drafts=drafts).text == "".join(drafts) == "3 < 4 <to"


def test_no_digit_of_a_written_call_is_lost(server, connect):
    arguments = '{"a": "}", "x": 0.12345678901234567890123}'
    server.script(f'<tool_call>{{"name" : "f", "arguments" :\n {arguments} }}')
    assert ask(connect()).calls[0].arguments == arguments


def test_a_written_call_in_a_cut_reply_never_runs(server, connect):
    server.script(Say(f"So. <tool_call>{JSON}", stop="length"))
    reply = ask(connect(tool_mode="prompted"))
    assert (reply.text, reply.stop, reply.calls) == ("So.", "length", ())


@pytest.mark.parametrize("mode", ["auto", "prompted"])
@pytest.mark.parametrize("malformed", [f"<tool_call>{JSON[:-2]}", "<tool_call>16*19</tool_call>"])
def test_a_malformed_call_is_repaired(server, connect, events, kind, mode, malformed):
    server.script(malformed, TAGGED)
    reply = ask(connect(kind, tool_mode=mode))
    assert calls_of(reply) == [PRODUCT]
    assert (reply.usage.requests, reply.usage.input_tokens) == (2, 200)
    assert "Nothing ran" in server.requests[1].text and len(notices(events)) == 1


def test_repairs_are_bounded(server, connect):
    server.then = "<tool_call>{oops"
    with pytest.raises(ProviderError, match="could not write a valid tool call"):
        ask(connect(tool_mode="prompted"))
    assert len(server.requests) == 3


def test_a_call_that_the_server_itself_rejects_is_repaired(server, connect):
    error = {"code": "tool_use_failed", "message": "missing 'x'", "failed_generation": "{}"}
    server.script(whole({"error": error}, 400), calculate("16*19"))
    assert calls_of(ask(connect(tool_mode="native"))) == [PRODUCT]
    assert "missing 'x'" in server.requests[1].text


@pytest.mark.parametrize(
    "refusal",
    [
        NO_TOOLS,
        Fail(400, '"auto" tool choice requires --enable-auto-tool-choice'),
        Fail(404, "No endpoints found that support tool use."),
    ],
)
def test_auto_stays_in_prompted_mode_after_falling_back(server, events, refusal):
    server.script(refusal, TAGGED, "It is 304.")
    chat = Chat(settings=Settings(**server.options(), save=False), on_event=events.append)
    answer = chat.ask(QUESTION.text)
    assert (answer.status, answer.text) == ("ok", "It is 304.")
    assert ["tools" in request.body for request in server.requests] == [True, False, False]
    assert "prompted" in notices(events)[0]


def test_native_neither_falls_back_nor_reads_text(server, connect):
    server.script(TAGGED, NO_TOOLS)
    provider = connect(tool_mode="native")
    assert ask(provider).text == TAGGED
    with pytest.raises(ProviderError, match="--tool-mode prompted"):
        ask(provider)


def test_prompted_with_no_tools_adds_nothing(server, connect):
    server.script("Hello.")
    ask(connect(tool_mode="prompted"), tools=())
    assert server.requests[0].messages[0]["content"] == "Be exact."

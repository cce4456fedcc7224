import pytest

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Reply, ToolCall, User
from tests.providers.helpers import QUESTION, answered, ask, calls_of, notices, stream, whole
from tests.support.server import Fail, Say, calculate

A, B = '{"a": 1}', '{"b": 2}'
TWO_CALLS = [("f", {"a": 1}), ("f", {"b": 2})]


def deltas(*deltas, finish="stop"):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return stream(*chunks, {"choices": [{"delta": {}, "finish_reason": finish}]}, "[DONE]")


def part(arguments, name=None, **fields):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **fields}]}


@pytest.mark.parametrize(
    "parts",
    [
        [part(A, "f", id="1"), part(B, "f", id="2")],
        [part("", "f", id="1", index=0), part(A, index=0), part(B, "f", id="2", index=0)],
        [part(A, "f", id=""), part("", "f", id=""), part(B[:3]), part(B[3:])],
        [part(A, "f", id="0", index=0), part(B, "f", id="0", index=1)],
        [part(A[:3], "f", index=0), part(B, "f", index=1), part(A[3:], index=0)],
        [part(A[:3], "f", id="1"), part(B, "f", id="2"), part(A[3:], "f", id="1")],
        [part({"a": 1}, "f", index=0), part({"b": 2}, "f", index=1)],
    ],
    ids=["no index", "all 0", "no ids", "one id", "mixed", "repeated name", "objects"],
)
def test_two_streamed_calls_are_separated(server, connect, parts):
    server.script(deltas(*parts), "Done.")
    provider = connect()
    reply = ask(provider)
    assert (reply.stop, calls_of(reply)) == ("tool_calls", TWO_CALLS)
    assert ask(provider, QUESTION, answered(reply)).text == "Done."


def test_a_nested_object_is_not_a_new_call(server, connect):
    server.script(deltas(part('{"a": ', "f", index=0), part(B, index=0), part("}", index=0)))
    assert calls_of(ask(connect())) == [("f", {"a": {"b": 2}})]


def test_done_ends_a_stream_that_has_no_finish_reason(server, connect):
    server.script(deltas({"content": "304"}, finish=None))
    assert ask(connect()).text == "304"


@pytest.mark.parametrize(
    "broken",
    [
        deltas({"content": "It is 30"}, finish="insufficient_system_resource"),
        stream({"choices": [{"delta": {"content": "It is 30"}}], "usage": {"prompt_tokens": 9}}),
        stream(
            {"choices": [{"delta": {"content": "30"}, "finish_reason": "stop"}]}, {"error": "x"}
        ),
        stream({"choices": "nonsense"}, "[DONE]"),
    ],
)
def test_a_broken_reply_raises_an_error(server, connect, broken):
    server.script(broken)
    with pytest.raises(ProviderError):
        ask(connect(retries=0))


def test_a_reply_that_was_not_streamed(server, connect):
    server.script(whole({"choices": [{"message": {"content": [{"type": "text", "text": "304"}]}}]}))
    assert ask(connect()).text == "304"


@pytest.mark.parametrize(
    ("pieces", "text", "shown"),
    [
        (["<th", "ink>Is it 99?</thi", "nk>\n", "It is", " 304."], "It is 304.", "It is 304."),
        (["<think>Is it 99?"], "", ""),
        (["Is it 99?", "</think>304"], "304", "Is it 99?</think>304"),
        (["<", " 5"], "< 5", "< 5"),
    ],
)
def test_leaked_reasoning_is_no_part_of_the_answer(server, connect, pieces, text, shown):
    server.script(deltas(*({"content": piece} for piece in pieces)))
    drafts = []
    assert (ask(connect(), drafts=drafts).text, "".join(drafts)) == (text, shown)


@pytest.mark.parametrize(
    ("preset", "echoed"), [("deepseek", ["", "pondering"]), ("groq", [None, None])]
)
def test_reasoning_is_echoed_only_where_it_is_wanted(server, connect, monkeypatch, preset, echoed):
    monkeypatch.setenv(f"{preset.upper()}_API_KEY", "key")
    server.script(Say(calls=calculate("1").calls, reasoning="pondering"), "Done.")
    provider = connect(preset)
    direct = answered(Reply(calls=(ToolCall("", "calculate", "{}"),)))
    ask(provider, User("1+1"), direct, QUESTION, answered(ask(provider)))
    sent = [message for message in server.requests[1].messages if message["role"] == "assistant"]
    assert [message.get("reasoning_content") for message in sent] == echoed


def test_reasoning_details_go_back_whole(server, connect, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "key")
    thought = {"type": "reasoning.text", "index": 0}
    sealed = {"type": "reasoning.encrypted", "index": 0, "data": "sealed"}
    pieces = [thought | {"text": "Let "}, thought | {"text": "me", "signature": "signed"}, sealed]
    server.script(deltas(*({"reasoning_details": [p]} for p in pieces), part(A, "f")), "Done.")
    provider = connect("openrouter")
    ask(provider, QUESTION, answered(ask(provider)))
    joined = thought | {"text": "Let me", "signature": "signed"}
    assert server.requests[1].messages[2]["reasoning_details"] == [joined, sealed]


@pytest.mark.parametrize("place", [{}, {"index": 0}, {"index": 1}])
def test_a_thought_signature_in_its_own_delta_goes_back_on_its_call(server, connect, place):
    signature = {"google": {"thought_signature": "signed"}}
    late = {"tool_calls": [{"extra_content": signature, **place}]}
    server.script(deltas(part(A, "f", id="1", index=0), late), "Done.")
    provider = connect()
    ask(provider, QUESTION, answered(ask(provider)))
    (call,) = server.requests[1].messages[2]["tool_calls"]
    assert call["extra_content"] == signature


def test_a_refused_option_is_not_sent_again(server, connect):
    server.script(
        Fail(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
        Fail(422, "Unknown field: stream_options"),
        "Hello.",
        "Hello.",
    )
    provider = connect(max_output_tokens=99)
    assert ask(provider).text == ask(provider).text == "Hello."
    first, last = server.requests[0].body, server.requests[-1].body
    assert first["max_tokens"] == last["max_completion_tokens"] == 99
    assert set(first) - set(last) == {"max_tokens", "stream_options"}


def test_an_output_limit_beyond_a_small_context_is_dropped(server, connect):
    refusal = "The maximum context length is 4096. You asked for 9 and 8192 in the completion."
    server.script(Fail(400, refusal), "Hello.")
    assert ask(connect()).text == "Hello."


def test_one_notice_says_that_ollama_drops_history(server, connect, events):
    server.then = Say("Hello.", input_tokens=4096)
    provider = connect("ollama")
    ask(provider, User("word " * 3000))
    assert not notices(events)
    for _ in range(2):
        ask(provider, User("word " * 9000))
    (notice,) = notices(events)
    assert "OLLAMA_CONTEXT_LENGTH" in notice


def test_one_notice_says_that_there_is_no_web_search(server, connect, events):
    server.then = "Hello."
    provider = connect(web=True)
    for _ in range(2):
        ask(provider)
    assert notices(events) == [
        "compatible has no web search; openai and anthropic do. Pages can still be fetched."
    ]
    assert "web_search" not in server.requests[0].text

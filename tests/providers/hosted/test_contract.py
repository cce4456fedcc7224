"""What every provider does alike. The server refuses any request that a real one would."""

import json
import os
import signal
import sys
import threading

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Note, Reply, Step, ToolCall, ToolResult, User
from llmcalc.providers.hosted import api
from llmcalc.providers.hosted.chat_completions import ChatCompletions
from llmcalc.providers.hosted.endpoints import Endpoint
from llmcalc.providers.hosted.messages import Messages
from llmcalc.providers.hosted.responses import Responses
from tests.providers.helpers import CALCULATE, QUESTION, answered, ask, calls_of
from tests.support.server import Say, calculate
from tests.support.wire import check_request

SUM = ("calculate", {"expressions": ["1+2"]})
PRODUCT = ("calculate", {"expressions": ["16*19"]})


def test_text_is_streamed_and_counted(server, connect, kind):
    server.script(Say("16 × 19 is 304, exactly.", input_tokens=70, output_tokens=9))
    drafts = []
    reply = ask(connect(kind), drafts=drafts)
    assert (reply.text, reply.stop) == ("16 × 19 is 304, exactly.", "end")
    assert len(drafts) > 1 and "".join(drafts) == reply.text
    assert reply.model == f"{kind}:test-model"
    assert (reply.usage.requests, reply.usage.input_tokens, reply.usage.output_tokens) == (1, 70, 9)
    for sent in ("Be exact.", QUESTION.text, CALCULATE.description, "test-model"):
        assert sent in server.requests[0].text


def test_several_calls_beside_text_make_a_round_trip(server, connect, kind):
    server.script(Say("Two sums.", calls=(SUM, PRODUCT)), "Done.")
    provider = connect(kind)
    reply = ask(provider)
    assert (reply.text, reply.stop, calls_of(reply)) == ("Two sums.", "tool_calls", [SUM, PRODUCT])
    assert ask(provider, QUESTION, answered(reply)).text == "Done."
    assert all(server.requests[1].text.count(f'"{call.id}"') == 2 for call in reply.calls)


@pytest.mark.parametrize("raw", ['{"expressions": ["1+', '{"x": 0.12345678901234567890123}'])
def test_arguments_stay_as_they_were_written(server, connect, kind, raw):
    server.script(Say(calls=(("calculate", raw),)), "Done.")
    provider = connect(kind)
    reply = ask(provider)
    assert reply.calls[0].arguments == raw
    assert ask(provider, QUESTION, answered(reply)).text == "Done."


def test_a_cut_call_is_neither_returned_nor_sent_back(server, connect, kind):
    server.script(Say("It is 60,03", calls=(SUM,), reasoning="hm", stop="length"), "Done.")
    provider = connect(kind)
    reply = ask(provider)
    assert (reply.text, reply.stop, reply.calls, reply.opaque) == ("It is 60,03", "length", (), ())
    assert ask(provider, QUESTION, Step(reply), User("Go on")).text == "Done."


def test_a_refusal_says_so(server, connect, kind):
    server.script(Say("I cannot help.", stop="refusal"))
    reply = ask(connect(kind))
    assert (reply.text, reply.stop) == ("I cannot help.", "refusal")


def test_a_reply_with_only_reasoning_is_left_out(server, connect, kind):
    server.script(Say(reasoning="pondering"), "Done.")
    provider = connect(kind)
    reply = ask(provider)
    assert (reply.text, reply.stop) == ("", "end")
    assert ask(provider, QUESTION, Step(reply), Note("notice", "Answer.")).text == "Done."
    assert "pondering" not in server.requests[1].text


def test_no_tools_and_no_system_text(server, connect, kind):
    server.script("Hello.")
    assert connect(kind).reply("", [QUESTION], [], [].append).text == "Hello."
    assert not {"tools", "system", "instructions"} & set(server.requests[0].body)


def test_a_note_is_marked_as_not_the_users(server, connect, kind):
    server.script("Hello.")
    ask(connect(kind), Note("date", "Today is Friday."), QUESTION)
    assert "not from the user]\\nToday is Friday." in server.requests[0].text


@pytest.mark.parametrize("maker", ["openai", "anthropic", "deepseek"])
def test_reasoning_goes_back_only_to_its_own_model(server, connect, monkeypatch, kind, maker):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "key")
    server.script(Say(calls=(SUM,), reasoning="pondering"), "Mine.", "Not mine.")
    step = answered(ask(connect(maker)))
    assert ask(connect(maker), QUESTION, step).text == "Mine."
    assert ask(connect(kind, "another"), QUESTION, step).text == "Not mine."
    assert ["pondering" in request.text for request in server.requests] == [False, True, False]


def test_each_entry_is_encoded_once_and_an_edit_is_seen(server, connect, monkeypatch, kind):
    server.then = "Done."
    provider = connect(kind)
    entries = []
    for n in range(50):
        entries += [User(f"question {n}"), Step(Reply(f"answer {n}"))]
    ask(provider, *entries, QUESTION)
    encoded, encode = [], api._encode
    monkeypatch.setattr(api, "_encode", lambda value: encoded.append(value) or encode(value))
    ask(provider, *entries, QUESTION, Step(Reply("304")), User("Thanks"))
    assert "question" not in str(encoded) and "question 49" in server.requests[-1].text
    ask(provider, *entries[:-2], User("instead"))
    assert "question 49" not in server.requests[-1].text and "instead" in server.requests[-1].text


def test_a_request_only_ever_extends_the_one_before(server, connect, kind):
    """Prompt caches and Anthropic's thinking blocks both depend on it."""
    server.script(calculate("1+1"), calculate("2+2"), "Done.")
    entries = [QUESTION]
    for _ in range(3):
        entries.append(answered(ask(connect(kind), *entries)))
    first, second, third = (request.messages for request in server.requests)
    assert second[: len(first)] == first and third[: len(second)] == second


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_ctrl_c_closes_a_stalled_stream_and_the_next_request_works(server, connect, kind):
    server.script(Say("Let me think", ending="stall"), "Done.")
    provider = connect(kind)

    def press():
        if server.stalled.wait(60):
            server.closing.wait(0.05)  # Python misses a signal in the instant before it blocks
            os.kill(os.getpid(), signal.SIGINT)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        threading.Thread(target=press, daemon=True).start()
        with pytest.raises(KeyboardInterrupt) as interrupt:
            ask(provider)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert server.hung_up.wait(10), f"still open while {interrupt} is held"
    assert ask(provider).text == "Done."


texts = st.sampled_from(["", " \n", "words", "\ud800", '"]}'])
calls = st.builds(
    ToolCall,
    id=st.sampled_from(["", "0", "call_0", "call_1", "functions.calculate:0", "x" * 99]),
    name=st.sampled_from(["calculate", "", "no such.tool"]),
    arguments=st.sampled_from(["", "{}", '{"a": 1', "[1]", "null", '{"a": NaN}', '{"a": 1e999}']),
)
steps = st.builds(
    lambda text, calls, model, result: Step(
        Reply(text, tuple(calls), model=model, opaque=({"type": "foreign"},)),
        (ToolResult(result, is_error=True),) * len(calls),
    ),
    texts,
    st.lists(calls, max_size=3),
    st.sampled_from(["", "another:model"]),
    texts,
)
entries = st.one_of(st.builds(User, texts), st.builds(Note, st.just("notice"), texts), steps)


@pytest.mark.parametrize(
    ("api", "wire"), [(Responses, "responses"), (Messages, "messages"), (ChatCompletions, "chat")]
)
@settings(max_examples=60)
@given(st.lists(entries, max_size=6))
def test_any_transcript_can_be_sent(api, wire, history):
    endpoint = Endpoint("some", "model", "http://127.0.0.1", "", echo_reasoning=True)
    provider = api(endpoint, Settings(), [].append)
    body = provider.request_body("Be exact.", [*history, QUESTION], [CALCULATE])
    check_request(wire, json.loads(body.decode(), parse_constant=pytest.fail))
    assert b"foreign" not in body

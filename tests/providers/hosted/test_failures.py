"""What goes wrong, and what the user gets: on every API, through a whole chat."""

import socket

import pytest

from llmcalc.chat.chat import Chat
from llmcalc.config.settings import Settings
from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.events import Notice, Requested
from tests.providers.helpers import ask, notices, whole
from tests.support.server import KEYS, Fail, Raw, Say, calculate, call

QUESTION = "What is 16 times 19?"


@pytest.fixture
def start(server, keys, waits, events, kind):
    def start(**settings):
        options = server.options(kind) | {"save": False} | settings
        return Chat(settings=Settings(**options), on_event=events.append)

    return start


def goes_on(chat, server):
    server.script(calculate("16*19"), "It is 304.")
    answer = chat.ask(QUESTION)
    return (answer.status, answer.text) == ("ok", "It is 304.")


@pytest.mark.parametrize(
    "mistake",
    [
        Say(calls=(("calculate", '{"expressions": ["16*'),)),
        call("calculate", expressions={"not": "a list"}),
        call("run.python", code="16*19"),
        calculate("1/0"),
    ],
    ids=["bad JSON", "wrong type", "unknown tool", "division by zero"],
)
def test_a_bad_call_is_an_error_result_and_the_model_tries_again(start, server, mistake):
    server.script(mistake, calculate("16*19"), "It is 304.")
    answer = start().ask(QUESTION)
    assert (answer.status, answer.text) == ("ok", "It is 304.")
    assert [result.is_error for step in answer.steps for result in step.results] == [True, False]


def test_a_model_that_loops_is_stopped(start, server):
    server.then = calculate("16*19")
    answer = start(max_steps=3).ask(QUESTION)
    assert (answer.status, len(server.requests)) == ("incomplete", 3)


def test_a_cut_reply_is_incomplete_and_its_call_never_runs(start, server):
    server.script(Say("It is 60,03", calls=calculate("16*19").calls, stop="length"))
    chat = start()
    answer = chat.ask(QUESTION)
    assert (answer.status, answer.text) == ("incomplete", "It is 60,03")
    assert not any(step.results for step in answer.steps)
    assert goes_on(chat, server)


@pytest.mark.parametrize(
    ("failure", "cause"),
    [
        (Say("It is 30", calls=calculate("1+1").calls, ending="eof"), "before it was complete"),
        (Say("It is 30", ending="drop"), "was lost"),
        (Say("It is 30", ending="error"), "The model fell over"),
        (Raw(b"data: {not json\n\n"), "not valid JSON"),
        (Raw(b""), "before it was complete"),
        (whole({"status": "fine"}), "before it was complete"),
        (Fail(429, "Slow down"), "limiting the rate"),
        (Fail(529, "Overloaded"), "HTTP 529 (Overloaded)"),
        (Raw(b"<html>Bad gateway</html>", "text/html", 502), "HTTP 502."),
    ],
)
def test_a_transient_failure_is_retried_with_notices_up_to_the_limit(
    start, server, events, failure, cause
):
    server.script(failure, failure, failure)
    chat = start(retries=2)
    answer = chat.ask(QUESTION)
    assert (answer.status, answer.text, answer.steps) == ("error", "", ())
    assert cause in answer.error and "Try again" in answer.error
    shown = [type(event) for event in events if isinstance(event, Notice | Requested)]
    assert shown == [Requested, Notice, Requested, Notice, Requested]
    server.script(failure)
    assert goes_on(chat, server)


@pytest.mark.parametrize(
    ("failure", "words"),
    [
        (Raw(b"<html>Sign in</html>", "text/html"), "a web page"),
        (whole({"error": {"message": "No such region"}}), "No such region"),
        (Fail(401, "Incorrect API key provided"), "_API_KEY to a valid key"),
        (whole([{"error": {"message": "API key not valid."}}], 400), "to a valid key"),
        (Fail(403, "Not in your country"), "denied access"),
        (Fail(404, "The model `x` does not exist", "model_not_found"), "no model 'test-model'"),
        (Fail(404, "model: test-model", "not_found_error"), "no model 'test-model'"),
        (Raw(b"404 page not found", "text/plain", 404), "base URL"),
        (Fail(429, "You exceeded your quota", "insufficient_quota"), "Add credit"),
        (Fail(400, "Your credit balance is too low"), "Add credit"),
        (Fail(402, "Payment required"), "Add credit"),
        (Fail(400, "prompt is too long: 9 tokens > 8 maximum"), "/clear"),
        (Fail(400, "First line\nsecond \x1b[2Jline"), "First line second [2Jline"),
    ],
)
def test_a_permanent_failure_is_one_line_with_cause_and_fix(start, server, failure, words):
    server.script(failure)
    chat = start()
    answer = chat.ask(QUESTION)
    assert (answer.status, len(server.requests)) == ("error", 1)
    assert words in answer.error and answer.error.isprintable()
    assert goes_on(chat, server)


def test_a_server_that_is_down(start):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unheard.getsockname()[1]}/v1"
        answer = start(base_url=url).ask(QUESTION)
    assert f"Cannot reach {url}" in answer.error and "Start the server" in answer.error


def test_a_silent_server(start, server):
    server.script(Say("It is 30", ending="stall"))
    assert "request_seconds" in start(request_seconds=0.1, retries=0).ask(QUESTION).error


@pytest.mark.parametrize(
    "failure",
    [
        Fail(400, "Your input exceeds the limit", "context_length_exceeded"),
        Fail(400, "This model's maximum context length is 4096 tokens."),
        Fail(400, "the request exceeds the available context size"),
        Fail(413, "Too large"),
    ],
)
def test_a_full_context_has_its_own_error(server, connect, kind, failure):
    server.script(failure)
    with pytest.raises(ContextFullError):
        ask(connect(kind))


def test_waits_grow_and_are_bounded(server, connect, waits):
    server.then = Fail(503, retry_after="soon")
    with pytest.raises(ProviderError):
        ask(connect(retries=6))
    assert waits == [0.5, 1, 2, 4, 8, 8]


def test_retry_after_is_obeyed_unless_it_is_long(server, connect, waits, events, kind):
    server.script(Fail(429, retry_after="3"), Fail(429, retry_after="3600"))
    with pytest.raises(ProviderError, match="in 3,600 s"):
        ask(connect(kind))
    assert waits == [3] and "Retrying in 3 s (1 of 3)" in notices(events)[0]


@pytest.mark.parametrize("status", [400, 401, 403, 500])
def test_no_error_or_notice_holds_the_key(server, connect, events, monkeypatch, kind, status):
    key = KEYS.get(f"{kind.upper()}_API_KEY", "test-key-for-compatible")
    monkeypatch.setenv("LLMCALC_API_KEY", "test-key-for-compatible")
    server.then = Fail(status, f"Bearer {key} is odd {'.' * 260} {key}")
    with pytest.raises(ProviderError) as error:
        ask(connect(kind, retries=1))
    assert "test-key" not in f"{error.value} {notices(events)}"

"""What particular vendors send and require."""

import pytest

from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import Reply, Step, User
from tests.providers.helpers import QUESTION, answered, ask, notices, stream, whole
from tests.support.server import Fail


@pytest.fixture
def vendor(connect, server, monkeypatch):
    def vendor(name, model="test-model", **settings):
        monkeypatch.setenv("LLMCALC_BASE_URL", server.url)
        monkeypatch.setenv(f"{name.upper()}_API_KEY", "key")
        return connect(name, model, **settings)

    return vendor


def ending(finish, usage=None, **delta):
    return stream({"choices": [{"delta": delta, "finish_reason": finish}], "usage": usage})


def free_plan(prompt_tokens):
    def answer(request):
        asked = prompt_tokens + request.body["max_tokens"]
        words = f"Too large on tokens per minute (TPM): Limit 8000, Requested {asked}, reduce it"
        return Fail(413, words, "rate_limit_exceeded") if asked > 8000 else "Done."

    return answer


def test_groqs_free_plan_gets_a_shorter_reply(server, vendor, events):
    server.then = free_plan(2000)
    provider = vendor("groq")
    assert [ask(provider).text, ask(provider).text] == ["Done.", "Done."]
    assert [request.body["max_tokens"] for request in server.requests] == [8192, 3000, 3000]
    assert any("limited to 3,000 tokens" in notice for notice in notices(events))


def test_a_prompt_beyond_groqs_plan_is_not_a_full_context(server, vendor):
    server.then = free_plan(7900)
    with pytest.raises(ProviderError, match=r"plan's limit.*Limit 8000") as raised:
        ask(vendor("groq"))
    assert not isinstance(raised.value, ContextFullError)
    assert len(server.requests) == 1


def test_output_that_groq_cannot_parse_is_asked_for_again(server, vendor):
    server.script(Fail(400, "Parsing failed", "output_parse_failed"), "Done.")
    assert ask(vendor("groq")).text == "Done."


def test_geminis_thinking_is_counted_and_priced_as_output(server, vendor):
    usage = {"prompt_tokens": 40, "completion_tokens": 5, "total_tokens": 945}
    server.script(ending("stop", usage, content="A"))
    server.script(ending("stop", usage | {"completion_tokens": 905}, content="A"))
    provider = vendor("gemini", "")
    hidden, listed = ask(provider).usage, ask(provider).usage
    assert (hidden.output_tokens, hidden) == (905, listed)
    assert hidden.cost_usd > 0


def test_a_finish_reason_is_read_without_its_suffix(server, vendor):
    server.script(ending("content_filter: RECITATION", content="It is 30"))
    server.script(ending("function_call_filter: MALFORMED_FUNCTION_CALL", content="So"), "Done.")
    provider = vendor("gemini")
    assert ask(provider).stop == "refusal"
    assert ask(provider).text == "Done."


def test_geminis_wait_is_read_from_the_body(server, vendor, waits):
    error = {"code": 429, "message": "Slow down", "details": [{}, {"retryDelay": "12.5s"}]}
    server.script(whole([{"error": error}], 429), "Done.")
    assert (ask(vendor("gemini")).text, waits) == ("Done.", [12.5])


def test_deepseek_gets_its_field_on_a_message_that_it_did_not_write(server, vendor):
    server.script("Done.")
    reply = ask(vendor("deepseek", ""), User("1+1"), Step(Reply("2", by_user=True)), QUESTION)
    assert (reply.model, reply.usage.cost_usd > 0) == ("deepseek:deepseek-flash", True)
    assert server.requests[0].messages[2]["reasoning_content"] == ""


def test_ollama_gets_its_reasoning_back(server, vendor):
    call = {"id": "a", "function": {"name": "calculate", "arguments": "{}"}}
    server.script(ending("tool_calls", reasoning="Multiply.", tool_calls=[call]), "Done.")
    provider = vendor("ollama")
    ask(provider, QUESTION, answered(ask(provider)))
    sent = server.requests[1].messages[2]
    assert (sent["reasoning"], "reasoning_content" in sent) == ("Multiply.", False)


def test_a_402_shows_the_servers_words(server, connect, kind):
    server.script(Fail(402, "You can afford only 900 tokens"))
    with pytest.raises(ProviderError, match="You can afford only 900 tokens"):
        ask(connect(kind))

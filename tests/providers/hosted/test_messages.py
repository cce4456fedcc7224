import pytest

from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import Citation, Step, User
from tests.providers.helpers import QUESTION, answered, ask, stream
from tests.support.server import Fail, Say, calculate

CALL = {"type": "tool_use", "id": "toolu_1", "name": "calculate", "input": {}}
SEARCH = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "vat"}}


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def blocks(*blocks, stop="end_turn", usage=None, **delta):
    return stream(
        {"type": "message_start", "message": {"usage": usage}},
        *(
            {"type": "content_block_start", "index": index, "content_block": block}
            for index, block in enumerate(blocks)
        ),
        {"type": "message_delta", "delta": {"stop_reason": stop, **delta}},
        {"type": "message_stop"},
    )


def test_thinking_goes_back_in_order_without_what_would_be_refused(server, connect):
    kept = [
        {"type": "thinking", "thinking": "", "signature": "signed"},
        {"type": "redacted_thinking", "data": "sealed"},
        CALL,
    ]
    refused = [text("\n\n"), {"type": "thinking", "thinking": "unsigned", "signature": ""}]
    server.script(blocks(*refused, *kept, stop="tool_use"), "Done.")
    provider = connect("anthropic")
    ask(provider, QUESTION, answered(ask(provider)))
    assert server.requests[1].messages[1]["content"] == kept


def test_thinking_rejected_by_the_server_is_not_sent_again(server, connect):
    old, new = (Say(calls=calculate("1").calls, reasoning=age) for age in ("stale", "fresh"))
    bound = Fail(400, "This block is bound to a different conversation")
    server.script(old, old, bound, new, "Done.", bound, bound)
    provider = connect("anthropic")
    entries = [QUESTION]
    for _ in range(4):
        entries.append(answered(ask(provider, *entries)))
    assert "stale" not in server.requests[-1].text and "fresh" in server.requests[-1].text
    with pytest.raises(ProviderError, match="bound to"):
        ask(provider, *entries, User("Again"))


def test_a_call_runs_only_if_the_reply_stopped_for_it(server, connect):
    server.script(blocks(text("Hello."), CALL), "Done.")
    provider = connect("anthropic")
    reply = ask(provider)
    assert (reply.stop, reply.calls) == ("end", ())
    assert ask(provider, QUESTION, Step(reply), User("Thanks")).text == "Done."


def test_a_reply_that_breaks_its_schema_is_asked_for_again(server, connect):
    server.script(blocks(CALL, stop="schema_enforcement_failed"), "Done.")
    assert ask(connect("anthropic")).text == "Done."


def test_a_reply_that_fills_the_context(server, connect):
    server.script(blocks(text("It is 60,03"), stop="model_context_window_exceeded"))
    with pytest.raises(ContextFullError):
        ask(connect("anthropic"))


def test_a_refusal_gives_its_reason(server, connect):
    server.script(blocks(text("Well"), stop="refusal", stop_details={"explanation": "Policy."}))
    assert ask(connect("anthropic")).text == "Policy."


def test_caching_is_on_and_counted_as_input(server, connect):
    usage = {"input_tokens": 5, "cache_read_input_tokens": 900, "cache_creation_input_tokens": 95}
    server.script(blocks(text("Hello."), usage=usage))
    used = ask(connect("anthropic")).usage
    assert server.requests[0].body["cache_control"] == {"type": "ephemeral"}
    assert (used.input_tokens, used.cache_read_tokens, used.cache_write_tokens) == (1000, 900, 95)


def test_a_paused_search_is_sent_back_and_goes_on(server, connect):
    found = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": []}
    cited = {
        "type": "web_search_result_location",
        "url": "https://example.org/vat",
        "title": None,
        "cited_text": "The rate is 20%.",
        "encrypted_index": "sealed",
    }
    server.script(
        blocks(SEARCH, stop="pause_turn"),
        blocks(found, text("It is "), text("20%.", citations=[cited])),
        "Done.",
    )
    provider = connect("anthropic", web=True)
    paused = ask(provider)
    assert (paused.stop, paused.calls, paused.searches) == ("pause", (), ("vat",))
    reply = ask(provider, QUESTION, Step(paused))
    assert server.requests[1].messages[-1] == {"role": "assistant", "content": [SEARCH]}
    assert server.requests[1].body["tools"][-1]["name"] == "web_search"
    assert reply.text == "It is 20%."
    assert reply.citations == (Citation(cited["url"], "", "The rate is 20%."),)
    ask(provider, QUESTION, Step(paused), Step(reply), User("Thanks"))
    assert server.requests[2].messages[1]["content"][-1]["citations"] == [cited]


def test_a_failed_search_raises_no_error_and_separates_the_text_blocks(server, connect):
    failed = {"type": "web_search_tool_result", "content": {"error_code": "unavailable"}}
    server.script(blocks(text("Looking up 12"), SEARCH, failed, text("34 is a guess.")))
    assert ask(connect("anthropic", web=True)).text == "Looking up 12\n\n34 is a guess."

import pytest

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Citation, User
from tests.providers.helpers import QUESTION, answered, ask, notices, stream
from tests.support.server import Fail, Say, calculate

THOUGHT = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
CALL = {"type": "function_call", "id": "fc_1", "call_id": "c", "name": "f", "arguments": "{}"}


def message(text, annotations=(), **fields):
    part = {"type": "output_text", "text": text, "annotations": list(annotations)}
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": [part], **fields}


def items(*items, status="completed", **response):
    done = [{"type": "response.output_item.done", "item": item} for item in items]
    return stream(*done, {"type": f"response.{status}", "response": response})


def test_nothing_is_stored_and_items_go_back_unchanged(server, connect):
    output = [THOUGHT, message("Checking.", phase="commentary"), CALL]
    server.script(items(*output), "Done.")
    provider = connect("openai", max_output_tokens=500)
    ask(provider, QUESTION, answered(ask(provider)))
    request = server.requests[1]
    assert request.messages[1:4] == output
    assert (request.body["store"], request.body["max_output_tokens"]) == (False, 500)
    assert request.body["tools"][0]["strict"] is False


@pytest.mark.parametrize(
    "output", [(THOUGHT | {"encrypted_content": None}, CALL), (message("Hello."), THOUGHT)]
)
def test_reasoning_that_would_be_refused_is_left_out(server, connect, output):
    server.script(items(*output), "Done.")
    provider = connect("openai")
    assert ask(provider, QUESTION, answered(ask(provider)), User("Thanks")).text == "Done."
    assert len(server.requests) == 2 and "rs_1" not in server.requests[1].text


def test_reasoning_encrypted_for_another_account_is_dropped(server, connect):
    refusal = Fail(400, "It could not be verified", "invalid_encrypted_content")
    server.script(Say(calls=calculate("1").calls, reasoning="sealed"), refusal, "Done.")
    provider = connect("openai")
    assert ask(provider, QUESTION, answered(ask(provider))).text == "Done."
    assert "sealed" not in server.requests[2].text


@pytest.mark.parametrize(
    ("reason", "stop"), [("reasoning_deadline_exceeded", "length"), ("content_filter", "refusal")]
)
def test_an_incomplete_response(server, connect, reason, stop):
    server.script(items(CALL, status="incomplete", incomplete_details={"reason": reason}))
    reply = ask(connect("openai"))
    assert (reply.stop, reply.calls) == (stop, ())


def test_a_reply_that_used_every_token_is_cut_whatever_its_status(server, connect):
    server.script(Say("It is 60,03", output_tokens=4))
    assert ask(connect("openai", max_output_tokens=4)).stop == "length"


def test_a_failed_response(server, connect):
    error = {"code": "invalid_prompt", "message": "Bad prompt"}
    server.script(items(message("It is 30"), status="failed", error=error))
    with pytest.raises(ProviderError, match="Bad prompt"):
        ask(connect("openai"))


def test_the_digits_of_two_messages_never_run_together(server, connect):
    server.script(items(message("First 12"), message("34 then")))
    assert ask(connect("openai")).text == "First 12\n\n34 then"


def test_web_search(server, connect, events):
    actions = [
        {"type": "search", "queries": ["vat rate", "vat 2026"]},
        {"type": "open_page", "url": "https://example.org/vat"},
        {"type": "find_in_page", "url": "https://example.org/vat", "pattern": "standard"},
    ]
    cited = {"type": "url_citation", "url": "https://example.org/vat", "title": "VAT"}
    searches = [{"type": "web_search_call", "action": action} for action in actions]
    server.script(items(*searches, message("It is 20%.", [cited])), "No search.")
    reply = ask(connect("openai", web=True))
    assert reply.searches == ("vat rate", "vat 2026", cited["url"], f"standard in {cited['url']}")
    assert (reply.citations, reply.usage.web_searches) == ((Citation(cited["url"], "VAT"),), 1)
    ask(connect("openai"))
    assert [{"type": "web_search"} in r.body["tools"] for r in server.requests] == [True, False]
    assert not notices(events)

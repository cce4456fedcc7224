"""Small replies with the quirks that real servers have. Each is read, then sent back."""

import json

import pytest

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Citation, User
from tests.providers.helpers import QUESTION, answered, ask, calls_of, stream, whole
from tests.support.server import Raw
from tests.support.wire import sse

CHAT_USAGE = {"prompt_tokens": 31, "completion_tokens": 8}
USAGE = {"input_tokens": 31, "output_tokens": 8}
TWO_CALLS = [("double", {"n": 16}), ("double", {"n": 19})]
URL = "https://example.org/vat"


@pytest.fixture
def round_trip(server, connect):
    """Reads a reply, checks its streamed text and usage, and sends it back to the strict server."""

    def round_trip(kind, raw):
        server.script(raw, "Done.")
        provider, drafts = connect(kind), []
        reply = ask(provider, drafts=drafts)
        assert "".join(drafts) == reply.text
        assert (reply.usage.input_tokens, reply.usage.output_tokens) == (31, 8)
        assert reply.stop == ("tool_calls" if reply.calls else "end")
        assert ask(provider, QUESTION, answered(reply), User("Thanks")).text == "Done."
        assert len(server.requests) == 2
        return reply

    return round_trip


def chunk(finish=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}


def call_chunk(arguments, name=None, index=0, **fields):
    part = {"index": index, "function": {"name": name, "arguments": arguments}, **fields}
    return chunk(content=None, tool_calls=[part])


def chat(*chunks, finish="tool_calls"):
    return stream(*chunks, chunk(finish, content="") | {"usage": CHAT_USAGE}, "[DONE]")


def unstreamed_call(call_id, **fields):
    call = {"id": call_id, "function": {"name": "double", "arguments": '{"n": 16}'}}
    choice = {"message": {"tool_calls": [call], **fields}, "finish_reason": "tool_calls"}
    return whole({"choices": [choice], "usage": CHAT_USAGE})


def test_chat_arguments_in_fragments_and_usage_in_a_chunk_without_choices(round_trip):
    raw = stream(
        call_chunk("", "double", id="a"),
        *map(call_chunk, ['{"n', '": 1', "6}"]),
        call_chunk("", "double", index=1, id="b"),
        *(call_chunk(piece, index=1) for piece in ['{"n": 1', "9}"]),
        chunk("tool_calls"),
        {"choices": [], "usage": CHAT_USAGE},
        "[DONE]",
    )
    reply = round_trip("compatible", raw)
    assert (calls_of(reply), [call.id for call in reply.calls]) == (TWO_CALLS, ["a", "b"])


def test_chat_reasoning_content_is_kept_apart_from_the_text(round_trip):
    thoughts = [chunk(content=None, reasoning_content=piece) for piece in ("Is it ", "99?", None)]
    reply = round_trip("compatible", chat(*thoughts, call_chunk("{}", "now", id="a")))
    assert (reply.text, calls_of(reply)) == ("", [("now", {})])
    assert '"Is it 99?"' in json.dumps(reply.opaque)


def test_chat_id_and_name_repeated_in_each_delta_with_no_finish_reason(round_trip):
    parts = [call_chunk(piece, "double", id="0") for piece in ("", '{"n": ', "16}")]
    assert calls_of(round_trip("compatible", chat(*parts, finish=None))) == TWO_CALLS[:1]


def test_chat_null_arguments_are_an_empty_object(round_trip):
    reply = round_trip("compatible", chat(call_chunk(None, "now", id="0")))
    assert calls_of(reply) == [("now", {})]


def test_chat_empty_call_id_and_a_signature_on_the_message(round_trip, server):
    signature = {"google": {"thought_signature": "signed"}}
    reply = round_trip("compatible", unstreamed_call("", extra_content=signature))
    sent = server.requests[1].messages[2]
    assert calls_of(reply) == TWO_CALLS[:1]
    assert sent["tool_calls"][0]["id"]
    assert sent["extra_content"] == signature


def test_chat_reasoning_field_in_a_reply_that_was_not_streamed(round_trip):
    reply = round_trip("compatible", unstreamed_call("a", content="", reasoning="Is it 99?"))
    assert (reply.text, calls_of(reply)) == ("", TWO_CALLS[:1])
    assert '"Is it 99?"' in json.dumps(reply.opaque)


def test_chat_error_after_comment_lines_and_a_finish_reason(server, connect):
    thought = chunk(reasoning_details=[{"type": "reasoning.text", "text": "Hm", "index": 0}])
    failure = chunk(content="") | {"error": {"code": 400, "message": "Out of budget"}}
    server.then = Raw(b": waiting\n\n" * 2 + sse(thought, chunk("length"), failure, "[DONE]"))
    with pytest.raises(ProviderError, match="Out of budget"):
        ask(connect())


def test_chat_server_that_keeps_rejecting_its_models_arguments(server, connect):
    error = {"code": "tool_use_failed", "message": "n is missing", "failed_generation": "{}"}
    server.then = whole({"error": error}, status=400)
    with pytest.raises(ProviderError, match="n is missing"):
        ask(connect())


def responses(*items):
    """Each item starts empty and is filled by deltas, so only its `done` event is complete."""
    events = []
    for index, item in enumerate(items):
        place = {"output_index": index, "item_id": item["id"]}
        empty = {"type": item["type"], "id": item["id"]}
        events.append({"type": "response.output_item.added", "item": empty, **place})
        for piece in item.get("arguments", ""):
            events.append(
                {"type": "response.function_call_arguments.delta", "delta": piece} | place
            )
        for part in item.get("content", ()):
            for piece in part["text"]:
                events.append({"type": "response.output_text.delta", "delta": piece, **place})
        events.append({"type": "response.output_item.done", "item": item, **place})
    response = {"status": "completed", "output": items, "usage": USAGE}
    return stream(*events, {"type": "response.completed", "response": response})


def function_call(n):
    call = {"call_id": f"call_{n}", "name": "double", "arguments": json.dumps({"n": n})}
    return {"type": "function_call", "id": f"fc_{n}", **call}


def message(text, annotations=(), **fields):
    part = {"type": "output_text", "text": text, "annotations": list(annotations)}
    return {"type": "message", "id": "msg_1", "role": "assistant", "content": [part], **fields}


def test_responses_two_calls_have_their_call_ids_not_their_item_ids(round_trip):
    reply = round_trip("openai", responses(function_call(16), function_call(19)))
    assert calls_of(reply) == TWO_CALLS
    assert [call.id for call in reply.calls] == ["call_16", "call_19"]


def test_responses_encrypted_reasoning_and_commentary_before_a_call(round_trip, server):
    thought = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"}
    output = [thought, message("I’ll double it.", phase="commentary"), function_call(16)]
    reply = round_trip("openai", responses(*output))
    assert (reply.text, calls_of(reply)) == ("I’ll double it.", TWO_CALLS[:1])
    assert server.requests[1].messages[1:4] == output


def test_responses_web_search_with_one_query_and_a_citation(round_trip):
    search = {"type": "web_search_call", "id": "ws_1", "action": {"type": "search", "query": "vat"}}
    cited = {"type": "url_citation", "url": URL, "title": "VAT"}
    reply = round_trip("openai", responses(search, message("It is 20\u202f%.", [cited])))
    assert (reply.text, reply.calls, reply.searches) == ("It is 20\u202f%.", (), ("vat",))
    assert (reply.citations, reply.usage.web_searches) == ((Citation(URL, "VAT"),), 1)


def messages(*blocks, stop="tool_use", **usage):
    """Each block is its start and its deltas. Pings come between, and spaces pad each line."""
    first = {"input_tokens": 5, "output_tokens": 1}  # the closing usage replaces this
    events = [{"type": "message_start", "message": {"usage": first}}]
    for index, (block, *deltas) in enumerate(blocks):
        events += [
            {"type": "content_block_start", "index": index, "content_block": block},
            {"type": "ping"},
            *({"type": "content_block_delta", "index": index, "delta": d} for d in deltas),
            {"type": "content_block_stop", "index": index},
        ]
    end = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": USAGE | usage}
    return Raw(sse(*events, end, {"type": "message_stop"}).replace(b"}\n\n", b"   }  \n\n"))


def tool_use(call_id, name, *fragments, kind="tool_use"):
    deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in fragments]
    return {"type": kind, "id": call_id, "name": name, "input": {}}, *deltas


def test_messages_two_calls_with_input_in_fragments(round_trip):
    first = tool_use("a", "double", "", '{"n": 1', "6}")
    second = tool_use("b", "double", "", '{"', 'n": 19}')
    assert calls_of(round_trip("anthropic", messages(first, second))) == TWO_CALLS


def test_messages_signed_thinking_and_a_call_whose_only_fragment_is_empty(round_trip, server):
    thinking = (
        {"type": "thinking", "thinking": "", "signature": ""},
        *({"type": "thinking_delta", "thinking": piece} for piece in ("Is it ", "99?", "")),
        {"type": "signature_delta", "signature": "signed"},
    )
    reply = round_trip("anthropic", messages(thinking, tool_use("a", "now", "")))
    assert (reply.text, calls_of(reply)) == ("", [("now", {})])
    sent = server.requests[1].messages[1]["content"][0]
    assert sent == {"type": "thinking", "thinking": "Is it 99?", "signature": "signed"}


def test_messages_web_search_is_not_a_client_call_and_citations_arrive_as_deltas(round_trip):
    page = {"url": URL, "title": "VAT"}
    cited = {"type": "web_search_result_location", "cited_text": "The rate is 20%.", **page}
    found = [{"type": "web_search_result", **page}]
    raw = messages(
        tool_use("s", "web_search", "", '{"query":', ' "vat"}', kind="server_tool_use"),
        ({"type": "web_search_tool_result", "tool_use_id": "s", "content": found},),
        ({"type": "text", "text": ""}, {"type": "text_delta", "text": "It is "}),
        (
            {"type": "text", "text": "", "citations": []},
            {"type": "citations_delta", "citation": cited},
            {"type": "text_delta", "text": "20%."},
        ),
        stop="end_turn",
        server_tool_use={"web_search_requests": 1},
    )
    reply = round_trip("anthropic", raw)
    assert (reply.text, reply.calls, reply.searches) == ("It is 20%.", (), ("vat",))
    assert reply.citations == (Citation(URL, "VAT", "The rate is 20%."),)
    assert reply.usage.web_searches == 1

"""How each API streams a reply, and which requests it refuses."""

import json
import re
from itertools import count

_ids = count(1)


def _pieces(text):
    return re.findall(r"\s*\S{1,8}|\s+", text)


def _calls(say, prefix):
    for name, arguments in say.calls:
        raw = arguments if isinstance(arguments, str) else json.dumps(arguments)
        yield f"{prefix}_{next(_ids)}", name, raw


def chat_events(say):
    def chunk(delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}

    body = [chunk({"role": "assistant", "content": ""})]
    body += [chunk({"reasoning_content": piece}) for piece in _pieces(say.reasoning)]
    field = "refusal" if say.stop == "refusal" else "content"
    body += [chunk({field: piece}) for piece in _pieces(say.text)]
    for index, (call_id, name, raw) in enumerate(_calls(say, "call")):
        first = {"id": call_id, "type": "function", "function": {"name": name, "arguments": ""}}
        parts = [first, *({"function": {"arguments": piece}} for piece in _pieces(raw))]
        body += [chunk({"tool_calls": [{"index": index, **part}]}) for part in parts]
    finish = "length" if say.stop == "length" else "tool_calls" if say.calls else "stop"
    usage = {"prompt_tokens": say.input_tokens, "completion_tokens": say.output_tokens}
    return body, [chunk({}, finish), {**chunk({}), "choices": [], "usage": usage}, "[DONE]"]


def responses_events(say):
    body = [{"type": "response.created", "response": {"id": "resp", "output": []}}]
    output = []

    def add(item, deltas=()):
        place = {"output_index": len(output)}
        body.append({"type": "response.output_item.added", "item": item, **place})
        body.extend({**delta, **place, "item_id": item["id"]} for delta in deltas)
        body.append({"type": "response.output_item.done", "item": item, **place})
        output.append(item)

    if say.reasoning:
        sealed = {"summary": [], "encrypted_content": say.reasoning}
        add({"type": "reasoning", "id": f"rs_{next(_ids)}", **sealed})
    if say.text:
        part = {"type": "output_text", "text": say.text, "annotations": []}
        if say.stop == "refusal":
            part = {"type": "refusal", "refusal": say.text}
        message = {"type": "message", "id": f"msg_{next(_ids)}", "role": "assistant"}
        add(
            {**message, "status": "completed", "content": [part]},
            [{"type": f"response.{part['type']}.delta", "delta": p} for p in _pieces(say.text)],
        )
    for call_id, name, raw in _calls(say, "call"):
        call = {"call_id": call_id, "name": name, "arguments": raw}
        add({"type": "function_call", "id": f"fc_{call_id}", "status": "completed", **call})
    status = "incomplete" if say.stop == "length" else "completed"
    response = {
        "id": "resp",
        "model": "m",
        "status": status,
        "output": output,
        "incomplete_details": {"reason": "max_output_tokens"} if say.stop == "length" else None,
        "usage": {"input_tokens": say.input_tokens, "output_tokens": say.output_tokens},
    }
    return body, [{"type": f"response.{status}", "response": response}]


def messages_events(say):
    usage = {"input_tokens": say.input_tokens, "output_tokens": 1}
    message = {"id": "msg", "type": "message", "role": "assistant", "model": "m", "content": []}
    body = [{"type": "message_start", "message": {**message, "usage": usage}}]
    indexes = count()

    def add(block, deltas):
        index = next(indexes)
        body.append({"type": "content_block_start", "index": index, "content_block": block})
        body.extend({"type": "content_block_delta", "index": index, "delta": d} for d in deltas)
        body.append({"type": "content_block_stop", "index": index})

    if say.reasoning:
        thought = {"type": "thinking_delta", "thinking": say.reasoning}
        signature = {"type": "signature_delta", "signature": "signed"}
        add({"type": "thinking", "thinking": "", "signature": ""}, [thought, signature])
    if say.text:
        deltas = [{"type": "text_delta", "text": piece} for piece in _pieces(say.text)]
        add({"type": "text", "text": ""}, deltas)
    for call_id, name, raw in _calls(say, "toolu"):
        deltas = [{"type": "input_json_delta", "partial_json": piece} for piece in _pieces(raw)]
        add({"type": "tool_use", "id": call_id, "name": name, "input": {}}, deltas)
    usual = "tool_use" if say.calls else "end_turn"
    reason = {"length": "max_tokens", "pause": "pause_turn"}.get(say.stop, say.stop or usual)
    end = {"delta": {"stop_reason": reason}, "usage": {"output_tokens": say.output_tokens}}
    return body, [{"type": "message_delta", **end}, {"type": "message_stop"}]


EVENTS = {"chat": chat_events, "responses": responses_events, "messages": messages_events}

ERROR_EVENT = {
    "chat": {"error": {"code": 502, "message": "The model fell over"}},
    "responses": {"type": "error", "code": "server_error", "message": "The model fell over"},
    "messages": {"type": "error", "error": {"type": "api_error", "message": "The model fell over"}},
}


def sse(*events):
    """Events as the bytes of a stream."""
    lines = []
    for event in events:
        if isinstance(event, dict) and "type" in event:
            lines.append(f"event: {event['type']}\n")
        lines.append(f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n")
    return "".join(lines).encode()


def check_request(api, body):
    """Raise AssertionError where a strict server would answer 400."""
    assert body.get("tools", [None]), "tools must not be an empty list"
    {"chat": _check_chat, "responses": _check_responses, "messages": _check_messages}[api](body)


def _check_ids(ids):
    assert len(set(ids)) == len(ids), "call ids must be unique"
    assert all(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", each) for each in ids), "illegal call id"


def _check_call(name, arguments):
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), "illegal tool name"
    assert isinstance(arguments, dict), "arguments must be a JSON object"


def _check_chat(body):
    ids, waiting, previous = [], [], None
    for index, message in enumerate(body["messages"]):
        role = message["role"]
        assert role != "system" or index == 0, "only one leading system message"
        assert role != previous or role == "tool", "roles must alternate"
        assert message.get("content") or message.get("tool_calls"), "empty message"
        if role == "tool":
            assert waiting[:1] == [message["tool_call_id"]], "result without a call"
            waiting.pop(0)
        else:
            assert not waiting, "call without a result"
        for call in message.get("tool_calls", ()):
            _check_call(call["function"]["name"], json.loads(call["function"]["arguments"]))
            waiting.append(call["id"])
            ids.append(call["id"])
        previous = role
    assert not waiting, "call without a result"
    assert previous != "assistant", "the last message must not be the assistant's"
    _check_ids(ids)


def _check_responses(body):
    items = body["input"]
    calls = [item["call_id"] for item in items if item.get("type") == "function_call"]
    results = [item["call_id"] for item in items if item.get("type") == "function_call_output"]
    assert calls == results, "calls and results must pair up"
    _check_ids(calls)
    for item, following in zip(items, [*items[1:], {}], strict=True):
        if item.get("type") == "function_call":
            _check_call(item["name"], json.loads(item["arguments"]))
        if item.get("type") == "reasoning":
            assert item.get("encrypted_content"), "reasoning was not stored"
            assert following.get("id"), "reasoning without its following item"


def _check_messages(body):
    assert body["max_tokens"] and not {"temperature", "top_p", "top_k"} & set(body)
    assert body.get("system", "none").strip(), "blank system text"
    messages, ids, waiting = body["messages"], [], []
    assert messages[0]["role"] == "user", "the first message must be the user's"
    for message in messages:
        blocks = message["content"]
        assert blocks, "empty message"
        answered = [block.get("tool_use_id") for block in blocks[: len(waiting)]]
        assert answered == waiting, "results must come first in the next message"
        assert sum(block["type"] == "tool_result" for block in blocks) == len(waiting)
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]
        ids += waiting
        for block in blocks:
            if block["type"] == "tool_use":
                _check_call(block["name"], block["input"])
            for kind, needed in (("text", "text"), ("tool_result", "content")):
                assert block["type"] != kind or block[needed].strip(), f"blank {kind}"
            assert block["type"] != "thinking" or block.get("signature"), "unsigned thinking"
    assert not waiting, "call without a result"
    _check_ids(ids)

"""Responses recorded from real servers read as their index says."""

import json

import pytest

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import User
from tests.providers.helpers import QUESTION, answered, ask
from tests.support.server import Raw

PROVIDER = {"chat_completions": "compatible", "responses": "openai", "messages": "anthropic"}


@pytest.mark.parametrize("number", range(14))
def test_a_recording(shared, server, connect, number):
    folder = shared / "recorded"
    recording = json.loads((folder / "index.json").read_bytes())["recordings"][number]
    file, expected = folder / recording["file"], recording["expected"]
    content_type = "text/event-stream" if file.suffix == ".sse" else "application/json"
    server.then = Raw(file.read_bytes(), content_type, recording["http_status"])
    provider = connect(PROVIDER[recording["api"]])

    if "error" in expected:
        with pytest.raises(ProviderError) as error:
            ask(provider)
        assert expected["error"]["message"] in str(error.value)
        return

    drafts = []
    reply = ask(provider, drafts=drafts)
    calls = [
        {"id": c.id, "name": c.name, "arguments": json.loads(c.arguments)} for c in reply.calls
    ]
    assert reply.text == "".join(drafts) == expected["text"]
    assert calls == expected["tool_calls"]
    assert reply.stop == ("tool_calls" if calls else "end")
    usage = {"input": reply.usage.input_tokens, "output": reply.usage.output_tokens}
    assert usage == expected["usage"]
    assert [citation.url for citation in reply.citations] == expected.get("citation_urls", [])
    assert len(reply.searches) == reply.usage.web_searches == ("web_search" in file.name)
    if types := expected.get("item_types") or expected.get("block_types"):
        assert [block["type"] for block in reply.opaque] == types
    if "reasoning" in expected:
        assert json.dumps(expected["reasoning"]) in json.dumps(reply.opaque)

    server.script("Done.")
    assert ask(provider, QUESTION, answered(reply), User("Thanks")).text == "Done."

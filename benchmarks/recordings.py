"""Serves replies recorded from real APIs on a loopback server, and checks how each is read.

    python -m benchmarks.recordings FOLDER

The folder's index.json lists `recordings`, each with its `file`, `api`, `http_status` and the
`expected` reading. Each reply is also sent back in a second request, which must be valid.
"""

import json
import os
import sys
from pathlib import Path

from llmcalc.config.settings import Settings
from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import User
from llmcalc.providers import open_provider
from tests.providers.helpers import QUESTION, answered, ask
from tests.support.server import KEYS, Raw, Server

PROVIDER = {"chat_completions": "compatible", "responses": "openai", "messages": "anthropic"}


def faults(recording: dict, folder: Path, server: Server) -> list[str]:
    """The parts of a recording that were misread."""
    file, expected = folder / recording["file"], recording["expected"]
    content_type = "text/event-stream" if file.suffix == ".sse" else "application/json"
    server.then = Raw(file.read_bytes(), content_type, recording["http_status"])
    settings = Settings(**server.options(PROVIDER[recording["api"]]), retries=0)
    provider = open_provider(settings, [].append)
    drafts: list[str] = []
    try:
        reply = ask(provider, drafts=drafts)
        server.then = "Done."
        following = ask(provider, QUESTION, answered(reply), User("Thanks"))
    except ProviderError as error:
        is_expected = "error" in expected and expected["error"]["message"] in str(error)
        return [] if is_expected else [str(error)]

    calls = [
        {"id": c.id, "name": c.name, "arguments": json.loads(c.arguments)} for c in reply.calls
    ]
    usage = {"input": reply.usage.input_tokens, "output": reply.usage.output_tokens}
    if file.suffix == ".json" and (total := _total_tokens(file)):
        # An index may list only the visible output. The total has the thinking too.
        expected["usage"]["output"] = total - expected["usage"]["input"]
    types = expected.get("item_types") or expected.get("block_types")
    reasoning = json.dumps(expected["reasoning"]) if "reasoning" in expected else ""
    right = {
        "error": "error" not in expected,
        "text": reply.text == "".join(drafts) == expected["text"],
        "calls": calls == expected["tool_calls"],
        "stop": reply.stop == ("tool_calls" if calls else "end"),
        "usage": usage == expected["usage"],
        "citations": [c.url for c in reply.citations] == expected.get("citation_urls", []),
        "searches": len(reply.searches) == reply.usage.web_searches == ("web_search" in file.name),
        "blocks": not types or [block["type"] for block in reply.opaque] == types,
        "reasoning": reasoning in json.dumps(reply.opaque),
        "second request": following.text == "Done.",
    }
    return [part for part, is_right in right.items() if not is_right]


def _total_tokens(file: Path) -> int:
    return json.loads(file.read_bytes()).get("usage", {}).get("total_tokens", 0)


def main(folder: Path) -> int:
    recordings = json.loads((folder / "index.json").read_bytes())["recordings"]
    wrong = 0
    with Server() as server:
        os.environ.update(KEYS, OPENAI_BASE_URL=server.url, ANTHROPIC_BASE_URL=server.url)
        for recording in recordings:
            if found := faults(recording, folder, server):
                wrong += 1
                print(f"wrong: {recording['file']}: {', '.join(found)}")
    print(f"{len(recordings) - wrong} of {len(recordings)} recordings read as expected")
    return int(bool(wrong) or not recordings)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

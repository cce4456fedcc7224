"""Makes a model that only continues text into a provider that llmcalc can chat with."""

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from llmcalc import Note, Reply, Step, ToolCall, ToolResult, ToolSpec, Usage, User

CALL = re.compile(r"([CLT]):(.+);")


@dataclass
class TinyProvider:
    write: Callable[[str], str]  # given the episode so far, returns the next message
    name: str = "tiny"

    def reply(
        self,
        system: str,
        entries: Sequence[User | Note | Step],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        """This model can't read `system` or `tools`. It knows only what training showed it."""
        steps = [entry for entry in entries if isinstance(entry, Step)]
        if steps and not steps[-1].reply.calls:
            # llmcalc has asked for a correction. The model can't read that, so its answer stands.
            return Reply(steps[-1].reply.text)

        prompt = "".join(episode_of(entries))
        message = self.write(prompt)
        on_text(message)
        usage = Usage(requests=1, input_tokens=len(prompt), output_tokens=len(message))
        if call := CALL.fullmatch(message):
            # The model stops here. llmcalc runs the tool, and calls `reply` again with the result.
            calls = (tool_call(f"call_{len(steps)}", call[1], call[2]),)
            return Reply(message, calls, "tool_calls", usage)
        return Reply(message, stop="end" if message.endswith(";") else "length", usage=usage)


def tool_call(call_id: str, letter: str, argument: str) -> ToolCall:
    if letter == "C":
        return ToolCall(call_id, "calculate", json.dumps({"expressions": [argument]}))
    return ToolCall(call_id, "lookup" if letter == "L" else "tax", json.dumps({"key": argument}))


def episode_of(entries: Sequence[User | Note | Step]) -> list[str]:
    """A transcript of one question in the form that the model was trained on, up to its answer."""
    episode = []
    for entry in entries:
        if isinstance(entry, User):
            episode.append(f"Q:{entry.text}")
        elif isinstance(entry, Step):
            episode += [entry.reply.text, *map(result_message, entry.results)]
            if not entry.reply.calls:
                break
    return episode


def result_message(result: ToolResult) -> str:
    return f"R:{result.values[0].text};" if result.values else "R:?;"  # a failed call has no values

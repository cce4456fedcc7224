"""Prompted tool calling: schemas go in the system prompt, and calls and results are plain text."""

from collections.abc import Callable, Sequence

from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolSpec
from llmcalc.providers.base import Provider
from llmcalc.providers.hosted.incremental import Incremental
from llmcalc.providers.modes.text_calls import CLOSE, OPEN, instructions, split_calls, written


class Prompted:
    """Wraps any provider. The calls stay in the reply's text, for `ToolCalling` to read."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._as_text: Incremental[list[Entry]] = Incremental(list, _add_as_text)

    @property
    def name(self) -> str:
        return self._provider.name

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        text = ""

        def watch(more: str) -> None:
            """Not every API takes a stop sequence, and not every server obeys one."""
            nonlocal text
            text += more
            on_text(more)
            _, closed, after = text.rpartition(CLOSE)
            writes_on = closed and not OPEN.startswith(after.lstrip()[: len(OPEN)])
            if writes_on and split_calls(text, tools)[1]:
                raise _PastTheCall

        if not tools:
            return self._provider.reply(system, self._as_text.of(entries), (), on_text)
        system = f"{system}\n\n{instructions(tools)}".lstrip()
        try:
            return self._provider.reply(system, self._as_text.of(entries), (), watch)
        except _PastTheCall:
            return Reply(text, model=self.name)  # its usage would have come at the end


class _PastTheCall(Exception):
    """The model kept writing after its tool call, and may be inventing the result."""


def _add_as_text(entries: list[Entry], entry: Entry) -> None:
    if not isinstance(entry, Step) or not entry.results:
        entries.append(entry)
        return
    said = "\n".join([entry.reply.text, *map(written, entry.reply.calls)]).strip()
    results = (f"<tool_response>\n{result.text}\n</tool_response>" for result in entry.results)
    entries += [Step(Reply(said, model=entry.reply.model)), Note("notice", "\n".join(results))]

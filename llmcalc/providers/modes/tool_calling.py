"""The tool modes: native calls, prompted ones, and the fallback from native to prompted."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from llmcalc.core.errors import ProviderError
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolSpec, Usage
from llmcalc.events import Emit, Notice, Requested
from llmcalc.providers.base import Provider
from llmcalc.providers.hosted.faults import ANOTHER_MODEL, MalformedCallError, NoToolSupportError
from llmcalc.providers.modes.text_calls import FORM, OPEN, read_calls, split_calls

_REPAIRS = 2


class ToolCalling:
    def __init__(self, native: Provider, prompted: Provider, mode: str, emit: Emit) -> None:
        self._native = native
        self._prompted = prompted
        self._mode = mode
        self._emit = emit
        self._ids = (f"text_{n}" for n in count(1))

    @property
    def name(self) -> str:
        return self._native.name

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        """A malformed call is sent back for a retry, and is left out of the transcript."""
        usage = Usage()
        repairs = 0
        while True:
            try:
                reply = self._ask(system, entries, tools, on_text)
                usage += reply.usage
                return replace(self._with_text_calls(reply, tools), usage=usage)
            except MalformedCallError as error:
                if (repairs := repairs + 1) > _REPAIRS:
                    raise ProviderError(
                        f"{self.name} could not write a valid tool call ({error}). "
                        f"Rephrase the question, or {ANOTHER_MODEL}"
                    ) from None
                form = f", in exactly this form: {FORM}" if self._mode == "prompted" else "."
                advice = Note("notice", f"Nothing ran, because {error}. Make the call again{form}")
                entries = [*entries, Step(Reply(error.written)), advice]
                self._start_again("The model's tool call was malformed. Asking it again.")

    def _ask(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        if self._mode == "native":
            return self._native.reply(system, entries, tools, on_text)
        provider = self._prompted if self._mode == "prompted" else self._native
        prose = _Prose(on_text)
        try:
            reply = provider.reply(system, entries, tools, prose.add if tools else on_text)
        except NoToolSupportError:
            if self._mode == "prompted":
                raise
            self._mode = "prompted"
            self._start_again(f"{self.name} has no native tool calling. Using prompted calls.")
            return self._ask(system, entries, tools, on_text)
        prose.finish()
        return reply

    def _with_text_calls(self, reply: Reply, tools: Sequence[ToolSpec]) -> Reply:
        if self._mode == "native" or reply.calls or not tools:
            return reply
        prose, rest = split_calls(reply.text, tools)
        if not rest:
            return reply
        reply = replace(reply, text=prose, opaque=())
        if reply.stop != "end":
            return reply  # a truncated call is never run
        calls = tuple(replace(call, id=next(self._ids)) for call in read_calls(rest))
        return replace(reply, calls=calls, stop="tool_calls")

    def _start_again(self, why: str) -> None:
        self._emit(Notice(why))
        self._emit(Requested(self.name))


class _Prose:
    """Passes text on as it arrives, up to the first call."""

    def __init__(self, on_text: Callable[[str], None]) -> None:
        self._on_text = on_text
        self._held = ""  # held back because it is, or may become, a call's opening tag

    def add(self, more: str) -> None:
        if self._held == OPEN:
            return
        text, self._held, _ = (self._held + more).partition(OPEN)
        before, bracket, after = text.rpartition("<")
        if bracket and not self._held and OPEN.startswith(bracket + after):
            text, self._held = before, bracket + after
        if text:
            self._on_text(text)

    def finish(self) -> None:
        if self._held not in ("", OPEN):
            self._on_text(self._held)

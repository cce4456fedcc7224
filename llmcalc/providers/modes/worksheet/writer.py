"""What the worksheet mode needs from a model: text that can be stopped, and then continued."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from llmcalc.core.transcript import Entry, Reply, Step, ToolSpec, User
from llmcalc.providers.base import Provider
from llmcalc.providers.modes.worksheet.lines import lines_of

WENT_NOWHERE = "It went on without reaching a result, and was stopped."

_GO_ON = "Continue your reply from exactly where it stops. Repeat nothing."
_SAID_THRICE = re.compile(r"(.{12,200}?\n)\1\1|(.{20,200}?)\2{3}", re.DOTALL)


def is_circling(text: str) -> bool:
    """Whether it has written the same words over and over. A list of numbers may well repeat."""
    found = _SAID_THRICE.search(text[-800:])
    return bool(found and re.search(r"[^\W\d]{3}", found[0]))


@dataclass(frozen=True)
class FewShotPrompt:
    """`examples` and `messages` alternate between the user and the model, the user first."""

    system: str
    examples: Sequence[str]  # the same for every question, so an engine can cache them
    messages: Sequence[str]
    begun: str = ""  # the start of the model's reply
    stops: tuple[str, ...] = ()
    most_tokens: int = 400  # a small model that has not finished by then is going nowhere


class TextWriter(Provider, Protocol):
    def write(self, prompt: FewShotPrompt, on_text: Callable[[str], None]) -> Reply:
        """What follows `prompt.begun`. A reply that reaches a stop ends there, with "pause"."""


@runtime_checkable
class Chooser(Protocol):
    """A writer that can be held to a grammar."""

    def choose(self, prompt: FewShotPrompt, options: Sequence[str]) -> tuple[Reply, float]:
        """One of `options`, and how likely the model was to write its least likely token."""


class ChatWriter:
    """A hosted model as a writer. Few APIs continue a reply, so it is asked to."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider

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
        return self._provider.reply(system, entries, tools, on_text)

    def write(self, prompt: FewShotPrompt, on_text: Callable[[str], None]) -> Reply:
        texts = [*prompt.examples, *prompt.messages]
        texts += [prompt.begun, _GO_ON] if prompt.begun else []
        entries: list[Entry] = [
            Step(Reply(text)) if place % 2 else User(text) for place, text in enumerate(texts)
        ]
        # It is left to finish, since an API reports what a request cost only at its end.
        reply = self.reply(prompt.system, entries, (), on_text)
        text = reply.text.removeprefix(prompt.begun)
        if prompt.begun.startswith("#") and lines_of(text.partition("\n")[0]):
            text = f"\n{text}"  # it went straight to the code, which is no part of the comment
        if ends := [text.index(stop) for stop in prompt.stops if stop in text]:
            return Reply(text[: min(ends)], stop="pause", usage=reply.usage)
        return Reply(text, stop=reply.stop, usage=reply.usage)

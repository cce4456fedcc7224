"""The public face of a conversation. docs/python.md describes it."""

import os
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Self

from llmcalc.chat.conversation import Conversation
from llmcalc.config.settings import Settings
from llmcalc.core.answer import Answer
from llmcalc.events import Confirm, Emit
from llmcalc.providers.base import Provider

if TYPE_CHECKING:
    from llmcalc.tables import TableInfo


class Chat:
    """Ask questions of a model that computes with llmcalc's tools."""

    def __init__(
        self,
        model: str | Provider | None = None,
        *,
        files: Iterable[str | os.PathLike[str]] = (),
        tools: Iterable[Callable[..., Any]] = (),
        on_event: Emit | None = None,
        confirm: Confirm | None = None,
        settings: Settings | None = None,
        resume: str | None = None,
        builtin_tools: bool = True,
        tracing: bool = True,
        system: str | None = None,
    ) -> None:
        self._conversation = Conversation(
            model,
            files=files,
            tools=tools,
            on_event=on_event,
            confirm=confirm,
            settings=settings,
            resume=resume,
            builtin_tools=builtin_tools,
            tracing=tracing,
            system=system,
        )

    def ask(self, question: str) -> Answer:
        """A failure of the model is an answer with the status "error", not an exception."""
        return self._conversation.ask(question)

    def load(self, source: str | os.PathLike[str]) -> list["TableInfo"]:
        """Load what may follow `-f`, such as a file, a folder or a URL, as tables."""
        return self._conversation.load(source)

    def why(self, figure: str = "") -> str:
        """The chain from a figure, or from each in the last answer, back to the user's numbers."""
        return self._conversation.why(figure)

    def close(self) -> None:
        self._conversation.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

"""What the loop needs from a model."""

from collections.abc import Callable, Sequence
from typing import Protocol

from llmcalc.core.transcript import Entry, Reply, ToolSpec


class Provider(Protocol):
    @property
    def name(self) -> str:
        """The model as "provider:name"."""

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        """Stream the model's text to `on_text` and return its reply, or raise ProviderError."""

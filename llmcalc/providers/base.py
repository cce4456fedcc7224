"""What the loop needs from a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from llmcalc.core.transcript import Entry, Reply, ToolSpec


@dataclass(frozen=True)
class Policy:
    """How the loop works with a model. The defaults are for a provider that declares none."""

    # Ways of its own to work a question out, one for each working. A later one may mend a failure
    # or replace the first. With none, the model is asked to think of another, for one check.
    routes: int = 0
    # If not, the program writes the answer, and the model sees a result only in a retry.
    writes_answer: bool = True
    # If not, it is given the tables and cells that the question names.
    explores_tables: bool = True
    verifies: bool = False  # it gets a second working when the setting `verify` is "auto"
    concurrent: bool = False  # a copy of it may do the second working while it does the first


class Provider(Protocol):
    """It may also have a `policy`."""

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


def policy_of(provider: Provider) -> Policy:
    return getattr(provider, "policy", Policy())

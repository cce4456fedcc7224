"""How a function is declared."""

from __future__ import annotations

from collections.abc import Callable

from llmcalc.calc.errors import CalcError
from llmcalc.calc.operators import itemwise
from llmcalc.calc.values import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Implementation = TypeVar("Implementation", bound=Callable[..., Value])

REGISTERED: dict[str, list[Function]] = {}  # by the module that declares them


class Function:
    """Declares a function, as a decorator.

    `usage` also says how many arguments it takes: `[a]` is optional, and `…` is any number.
    """

    def __init__(
        self,
        usage: str,
        summary: str,
        example: str,
        *,
        aliases: str = "",
        lists: bool = False,
        bare: bool = False,
        common: bool = False,
        counted: int | None = None,
        blanks: bool = False,
    ) -> None:
        self.usage = usage
        self.name, _, parameters = usage.removesuffix(")").partition("(")
        self.parameters = parameters.split(", ") if parameters else []
        self.summary = summary
        self.example = example
        self.aliases = aliases.split()
        self.lists = lists  # it takes lists whole, not item by item
        self.bare = bare  # it may be written without brackets: sqrt 2
        self.common = common  # models are told of it
        self.counted = counted  # the arguments after this many are digit counts, not data
        self.blanks = blanks  # an argument left empty is 0, as in a spreadsheet

    def __call__(self, implementation: Implementation) -> Implementation:
        self._implementation: Callable[..., Value] = implementation
        REGISTERED.setdefault(implementation.__module__, []).append(self)
        return implementation

    def check_count(self, count: int) -> None:
        fewest = sum(not p.startswith(("[", "…")) for p in self.parameters)
        most = count if "…" in self.parameters else len(self.parameters)
        if not fewest <= count <= most:
            commas = "; write numbers without commas" if count > most else ""
            raise CalcError(f"wrong number of arguments for {self.usage}{commas}")

    def call(self, arguments: list[Value]) -> Value:
        if self.lists:
            return self._implementation(*arguments)
        return itemwise(self._implementation, *arguments)


def special(module: str, function: Function) -> None:
    """Declare a function that the evaluator carries out itself."""
    REGISTERED.setdefault(module, []).append(function)

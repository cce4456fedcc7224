"""What a name can stand for."""

from __future__ import annotations

from collections.abc import Mapping

from llmcalc.calc.syntax.tree import Node, Statement
from llmcalc.calc.values import Columns, Value
from llmcalc.core.kinds import Kind


class Binding:
    """An earlier result. If it is not `exact`, it came from a rounded number outside.

    `reads` has the results that it was made from, and `line` the text and tree of a calculation.
    """

    def __init__(
        self,
        name: str,
        value: Value | Columns | UserFunction,
        kind: Kind,
        *,
        exact: bool,
        reads: Mapping[str, Binding] | None = None,
        line: tuple[str, Statement] | None = None,
    ) -> None:
        self.name = name
        self.value = value
        self.kind = kind
        self.exact = exact
        self.reads = reads or {}
        self.line = line


class UserFunction:
    """A function of the user's. `names` has what its body reads, as it was when it was defined."""

    def __init__(
        self,
        name: str,
        parameters: tuple[str, ...],
        body: Node,
        source: str,
        names: Mapping[str, Binding],
    ) -> None:
        self.name = name
        self.parameters = parameters
        self.body = body
        self.source = source  # the line that `body` points into
        self.names = names

    @property
    def usage(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

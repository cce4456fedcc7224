"""A parsed input."""

from __future__ import annotations

from llmcalc.calc.errors import CalcError
from llmcalc.calc.values import Unit, Value


class Node:
    """One part of an expression. What `label` and `parts` hold depends on `kind`:

    value     `value` is a number, date or text as typed
    name      the variable, result or constant `label`
    unit      parts[0] with `unit` attached; `label` is "bare" if no number was typed
    compound  quantities that add up, as in 5 ft 3 in
    unary     the operator `label` on parts[0]
    binary    the operator `label` on parts[0] and parts[1]
    compare   the operators in `label`, separated by spaces, between the parts
    call      the function `label` on the parts
    apply     the user's function `label` on the parts
    list      the parts
    each      parts[0] for each `label` in parts[1], where parts[2] holds if it is given
    solve     the equation parts[0] in the unknown `label`, then the ends of a range if given
    index     parts[0][parts[1]]
    column    the column `label` of parts[0]
    convert   parts[0] in `unit`, or in the style `label`
    zone      the time parts[0] in the time zone `label`
    rated     parts[0] at the rate parts[1], in the currency `unit` if one is given
    """

    __slots__ = ("at", "bracketed", "end", "kind", "label", "parts", "start", "unit", "value")

    def __init__(self, kind: str, label: str, parts: list[Node], start: int, end: int) -> None:
        self.kind = kind
        self.label = label
        self.parts = parts
        self.start = start
        self.end = end
        self.at = start  # where an error points
        self.value: Value = None
        self.unit: Unit = ()
        self.bracketed = False


class Statement:
    """An expression, perhaps assigned to a variable, and what reading it brought to light."""

    tree: Node

    def __init__(self) -> None:
        self.variable: str | None = None
        self.parameters: tuple[str, ...] | None = (
            None  # if it defines a function: `tree` is the body
        )
        self.literals: list[Value] = []
        self.percents: list[int] = []  # the places in `literals` of those typed with %
        self.ambiguity: CalcError | None = None  # it is a calculation, but has two readings
        self.notes: tuple[str, ...] = ()  # on how it was read
        self.operates = False  # it does more than state a value
        self.wordy = False  # it leans on English, so it may have been meant as English

    def forget_literals(self, count: int) -> None:
        """Keep only the first `count`. The rest were positions or digit counts, not data."""
        del self.literals[count:]
        self.percents = [place for place in self.percents if place < count]

"""What a calculation gives back."""

from llmcalc.calc.bindings import UserFunction
from llmcalc.calc.formatter import Shown, ShownNumber
from llmcalc.calc.syntax.tree import Statement
from llmcalc.calc.values import Schedule
from llmcalc.core.kinds import Kind


class Result:
    """One calculated value, in writing, with what it was made from.

    `value` is an integer, a decimal, p/q or an ISO date. `exact` describes `value`: a fraction
    whose decimal does not end is exact, though its `text` starts with ≈.
    """

    def __init__(
        self,
        expression: str,
        name: str,
        shown: Shown,
        *,
        variable: str | None = None,
        note: str = "",
        literals: tuple[str, ...] = (),
        inputs: tuple[str, ...] = (),
        cells: tuple[tuple[str, str, int], ...] = (),
        kind: Kind = Kind.UNKNOWN,
        percents: tuple[str, ...] = (),
        reducer: str | None = None,
        variables: tuple[tuple[str, str], ...] = (),
        reads: dict[str, str] | None = None,
        in_cents: bool = False,
        table: Schedule | None = None,
        definition: UserFunction | None = None,
        statement: Statement | None = None,
    ) -> None:
        self.expression = expression
        self.name = name  # r1, r2, …
        self.variable = variable
        self.text = shown.text
        self.short_text = shown.short  # abbreviated when very long
        self.value = shown.value
        self.exact = shown.exact
        self.unit = shown.unit
        self.note = note  # how the input was read, where that is not obvious
        self.numbers: tuple[ShownNumber, ...] = tuple(shown.figures)
        self.literals = literals  # each number and date typed, unsigned, spelled like `value`
        self.inputs = inputs  # the earlier results used
        self.kind = kind
        self.items = shown.items
        self.cells = cells  # these five are as in ResultValue
        self.percents = percents
        self.reducer = reducer
        self.variables = variables
        self.in_cents = in_cents
        self.reads = (
            reads or {}
        )  # each name in the line, even in a branch not taken, and its result
        self.table = table  # if the line made one
        self.definition = definition  # if the line defined a function
        self.statement = statement  # how the line was read

    def to_dict(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "expression": self.expression,
            "text": self.text,
            "value": self.value,
            "exact": self.exact,
            "unit": self.unit,
        }
        if self.table:
            fields |= {"columns": list(self.table.columns), "rows": self.table.rows()}
        return fields | {"note": self.note} if self.note else fields

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"<Result {self.name}: {self.short_text}>"

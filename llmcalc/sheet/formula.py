"""One named result, and how it is computed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from llmcalc.calc import Calculator
from llmcalc.calc.exchange import is_rate_name
from llmcalc.core.transcript import Action, ResultValue, ToolResult
from llmcalc.sheet.names import renamed


@dataclass(frozen=True)
class Retyped:
    """A number or text that the model copied from a result, where it should have named it."""

    typed: str
    source: str  # what it was copied from: "r1.total[1]"
    holder: str = ""  # the named result that holds `source`
    is_certain: bool = False  # it can have come from nowhere else


@dataclass(frozen=True)
class Formula:
    name: str  # in a chat "r3", and in a sheet the step's own name
    action: Action
    text: str  # an expression without "name =", SQL, or a call's arguments as JSON
    variable: str | None = None
    parameters: str = ""  # of a function: "(x, y)"
    reads: Mapping[str, str] = field(default_factory=dict)  # a name in `text`: that formula's
    result: ToolResult | None = None  # its own values, table or chart, and its doubts
    question: str = ""
    comment: str = ""  # the lines above it in a sheet
    warnings: tuple[str, ...] = ()
    retyped: tuple[Retyped, ...] = ()
    tool: str = ""  # the one that first computed it
    arguments: str = ""  # of that call
    line_number: int = 0  # in a sheet's file
    is_edited: bool = False  # its whole text has just been given by `/set`

    @property
    def line(self) -> str:
        """As the calculator takes it."""
        if not self.variable or self._states_a_rate:
            return self.text
        return f"{self.variable}{self.parameters} = {self.text}"

    @property
    def label(self) -> str:
        return self.variable or self.name

    @property
    def result_name(self) -> str:
        """What the calculator calls its result: "r3". A chart or an extraction has none."""
        if self.result and self.result.table:
            return self.result.table.name
        return self.values[0].result if self.values and self.has_result_name else ""

    @property
    def has_result_name(self) -> bool:
        return self.action not in ("extract", "plot")

    @property
    def values(self) -> tuple[ResultValue, ...]:
        return self.result.values if self.result else ()

    @property
    def tables(self) -> set[str]:
        """The loaded tables that a query reads, or the one that an extraction makes."""
        if self.action == "extract":
            return {table for value in self.values for table in value.tables}
        return set(self.result.table.tables) if self.result and self.result.table else set()

    @property
    def is_list(self) -> bool:
        if not self.result:
            return self.text.startswith("[")
        return any(value.row is not None for value in self.values)

    @cached_property
    def is_input(self) -> bool:
        """Whether it only states a value, such as 5% or $1,200."""
        if self.action != "calculate" or self.reads or self.parameters or not self.variable:
            return False
        return self._states_a_rate or not Calculator().is_calculation(self.text)

    @property
    def _states_a_rate(self) -> bool:
        """`1 USD = 0.92 EUR` names its own variable."""
        return "=" in self.text and is_rate_name(self.variable or "")

    def reading(self, new_names: Mapping[str, str]) -> "Formula":
        """The same formula with other names in its text. `reads` keeps its targets."""
        reads = {new_names.get(word, word): name for word, name in self.reads.items()}
        return replace(self, text=renamed(self.action, self.text, new_names), reads=reads)


def in_brief(formula: Formula) -> str:
    """An input as it was typed, or else its result."""
    assert formula.result
    return formula.text if formula.is_input else result_in_brief(formula.result)


def result_in_brief(result: ToolResult) -> str:
    """A value as it is shown, or the size of a table."""
    if result.chart:
        return result.chart.title
    table = result.table
    if table is None:
        return result.text
    if table.row_count == len(table.columns) == 1:
        return "NULL" if table.rows[0][0] is None else table.rows[0][0]
    return f"{table.row_count:,} row{'' if table.row_count == 1 else 's'}"


def result_of_values(values: list[ResultValue]) -> ToolResult:
    """One named result out of a call's several."""
    whole = values[0].is_result
    shown = values[0].text if whole else ", ".join(value.text for value in values)
    return ToolResult(shown, values=tuple(values))

"""What tools compute: a result for each name, with its values, its table or its chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import Kind

Action = Literal["calculate", "query", "extract", "plot", "kept"]  # "kept" is never run again


@dataclass(frozen=True)
class ResultValue:
    """One value that the model saw in a tool's result, with its provenance.

    `name`, `text` and `expression` are for showing. Every fact has a field of its own.
    """

    name: str  # as the calculator refers to it: "r1", "r2.total[3]"
    text: str  # as it was shown: "≈ 633.857142857143", "50 km/h", "Route 66"
    number: str | None = None  # an integer, decimal, "p/q" or ISO date; None for other values
    exact: bool = True  # if not, `number` is good to its last digit and no further
    unit: str | None = None
    expression: str = ""  # the calculation, SQL, call or URL behind it
    variable: str | None = None  # the name that a calculation assigned it to
    literals: tuple[str, ...] = ()  # numbers and dates typed in the call, spelled like `number`
    inputs: tuple[str, ...] = ()  # the earlier results it was built on: "r1", "r2"
    assumptions: tuple[str, ...] = ()  # literals with no source, here or in any input
    note: str = ""  # how the input was read, where that is not obvious
    facts: tuple[str, ...] = ()  # the assumptions that nobody would dispute: 12 months a year

    kind: Kind = Kind.UNKNOWN
    floating: bool = False  # it comes from a binary float, so it is good to 15 digits
    percents: tuple[str, ...] = ()  # the literals that were typed as percentages
    reducer: str | None = None  # the literal that its only operation divides by or subtracts
    variables: tuple[tuple[str, str], ...] = ()  # each variable read, and the result that it named
    # The result, column and row of each cell that a calculation read. Row 0 is the whole column.
    cells: tuple[tuple[str, str, int], ...] = ()
    tables: tuple[str, ...] = ()  # the loaded tables whose data went into it
    columns: tuple[str, ...] = ()  # their columns that did: "sales.amount"
    calculated: bool = False  # by the calculator, so `kind` follows from its operations
    stored: bool = False  # a cell as the file has it, not computed
    from_web: bool = False  # the text of a fetched page
    in_cents: bool = False  # an amount in its calculation was typed, or rounded, to two places

    result: str = ""  # the named result that it belongs to: "r2"
    column: str | None = None
    row: int | None = None  # its place in a table or list, from 1
    labels: tuple[str, ...] = ()  # the cells of its row that say what the row is about
    part: bool = False  # a piece of how its result is written: a prime factor, or the inches
    complete: bool = True  # false for a list or table that has more rows than were recorded

    @property
    def disputable(self) -> tuple[str, ...]:
        return tuple(text for text in self.assumptions if text not in self.facts)

    @property
    def is_result(self) -> bool:
        """Whether it is the named result itself, and not a cell, item or piece of it."""
        return self.name == self.result and not self.part


@dataclass(frozen=True)
class Table:
    """The rows of a result that are shown, as text. `row_count` counts all of them."""

    name: str
    columns: tuple[str, ...]
    rows: tuple[tuple[str | None, ...], ...]
    row_count: int
    sql: str = ""
    tables: tuple[str, ...] = ()  # every loaded table that the query read
    inputs: tuple[str, ...] = ()  # every earlier result that it read
    texts: tuple[str, ...] = ()  # the strings typed in it
    outputs: tuple[str, ...] = ()  # the stored columns that went into its own: "sales.amount"
    variables: tuple[tuple[str, str], ...] = ()  # as in ResultValue: `$rate`, or `FROM totals`
    varied: int = 0  # of a what-if table: how many of its first columns are the inputs tried
    definitions: tuple[str, ...] = ()  # those that it used, as they were then: "net = total - tax"
    reading: str = ""  # of a query, in words. It quotes cells, so it is never part of a tool's text
    gaps: tuple[Doubt, ...] = ()  # parts of the question that it leaves for another step

    @property
    def is_one_cell(self) -> bool:
        return self.row_count == len(self.columns) == 1


@dataclass(frozen=True)
class ChartSeries:
    name: str
    y: tuple[float | None, ...]
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Chart:
    """Points to draw. They are floats because they only place marks; `texts` has the figures."""

    style: Literal["bar", "line", "scatter", "histogram"]
    title: str
    labels: tuple[str, ...]
    x: tuple[float, ...]
    y: tuple[float | None, ...]  # None is a gap
    texts: tuple[str, ...] = ()
    y_name: str = ""  # what `y` is, without its result's name: "total"
    x_name: str = ""
    others: tuple[ChartSeries, ...] = ()  # more series over the same `x`

    @property
    def series(self) -> tuple[ChartSeries, ...]:
        return (ChartSeries(self.y_name, self.y, self.texts), *self.others)


@dataclass(frozen=True)
class Retyped:
    """A number or text that the model copied from a result, where it should have named it."""

    typed: str
    source: str  # what it was copied from: "r1.total[1]"
    holder: str = ""  # the named result that holds `source`
    is_certain: bool = False  # it can have come from nowhere else
    is_text: bool = False


@dataclass(frozen=True)
class NamedResult:
    """One step of a chat or a sheet: how it is computed and, once it has been, what it came to."""

    # The tool that computes it records these.
    name: str  # in a chat "r3", and in a sheet the step's own name
    action: Action
    text: str  # an expression without "name =", SQL, or a call's arguments as JSON
    variable: str | None = None
    parameters: str = ""  # of a function: "(x, y)"
    reads: Mapping[str, str] = field(default_factory=dict)  # each name in `text`, and its result
    is_input: bool = False  # it only states a value, such as 5% or $1,200
    states_rate: bool = False  # as `1 USD = 0.92 EUR` does, which names its own variable
    document: str = ""  # the source of the file that an extraction reads
    extracted: str = ""  # the table that it makes

    # These are of a step that `/set` or a sheet ran.
    question: str = ""
    comment: str = ""  # the lines above it in a sheet
    warnings: tuple[str, ...] = ()
    expectations: tuple[str, ...] = ()  # conditions on it and what it reads; a false one is a doubt
    line_number: int = 0  # in a sheet's file
    is_edited: bool = False  # its whole text has just been given by `/set`
    replaces: str = ""  # the result that is out of date from now on
    old: str = ""  # that result in brief
    old_table: Table | None = None

    # What it came to. `ToolResult.by_name` and the graph fill these in.
    shown: str = ""
    values: tuple[ResultValue, ...] = ()
    table: Table | None = None
    chart: Chart | None = None
    doubts: tuple[Doubt, ...] = ()
    retyped: tuple[Retyped, ...] = ()
    by_user: bool = False
    tool: str = ""  # the one that was called

    @property
    def line(self) -> str:
        """As the calculator takes it."""
        if not self.variable or self.states_rate:
            return self.text
        return f"{self.variable}{self.parameters} = {self.text}"

    @property
    def label(self) -> str:
        return self.variable or self.name

    @property
    def has_result_name(self) -> bool:
        return self.action not in ("extract", "plot")

    @property
    def result_name(self) -> str:
        """What the calculator calls it: "r3". A chart or an extraction has no such name."""
        if self.table:
            return self.table.name
        return self.values[0].result if self.values and self.has_result_name else ""

    @property
    def is_rerun(self) -> bool:
        """Whether `text` is an earlier step's, so that its numbers are not the caller's."""
        return bool(self.replaces) and not self.is_edited

    @property
    def is_what_if(self) -> bool:
        return bool(self.table and self.table.varied)

    @property
    def is_list(self) -> bool:
        if not self.values:  # it has not been computed
            return self.text.startswith("[")
        return any(value.row is not None for value in self.values)

    @cached_property
    def inputs(self) -> set[str]:
        """The results that it used. `reads` also has those of a branch that was not taken."""
        return {name for value in self.values for name in value.inputs}

    @property
    def tables(self) -> set[str]:
        """The loaded tables that a query reads, or the one that an extraction makes."""
        if self.extracted:
            return {self.extracted}
        return set(self.table.tables) if self.table else set()

    @property
    def reading(self) -> str:
        return self.table.reading if self.table else ""

    @property
    def brief(self) -> str:
        """Its value as it is shown, or the size of its table."""
        if self.chart:
            return self.chart.title
        if self.table is None:
            return self.shown.partition("\n")[0] if self.extracted else self.shown
        if self.table.is_one_cell:
            return "NULL" if self.table.rows[0][0] is None else self.table.rows[0][0]
        return f"{self.table.row_count:,} row{'' if self.table.row_count == 1 else 's'}"

    @property
    def stated(self) -> str:
        """An input as it was typed, and anything else in brief."""
        return self.text if self.is_input else self.brief

"""What a conversation is made of.

These types are also the session file's format: add fields with defaults, and rename none.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import Kind


@dataclass(frozen=True)
class Usage:
    """What requests used. `input_tokens` includes both cache counts."""

    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    web_searches: int = 0
    cost_usd: Decimal | None = None  # None: the price is unknown

    def __add__(self, other: "Usage") -> "Usage":
        costs = [part.cost_usd for part in (self, other) if part.requests]
        known = [cost for cost in costs if cost is not None]
        return Usage(
            self.requests + other.requests,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            self.web_searches + other.web_searches,
            sum(known, Decimal(0)) if costs and len(known) == len(costs) else None,
        )


@dataclass(frozen=True)
class ToolSpec:
    """A tool as a model is told of it. `parameters` is a JSON Schema."""

    name: str
    description: str
    parameters: dict[str, Any]


@dataclass(frozen=True)
class ToolCall:
    """`arguments` stays raw text, so that bad JSON can become an error result."""

    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class Citation:
    url: str
    title: str = ""
    passage: str = ""  # the page's own words, never the model's; empty if the API gives none


Stop = Literal["end", "tool_calls", "length", "refusal", "pause"]


@dataclass(frozen=True)
class Reply:
    """One response of a model. Its calls run only when `stop` is "tool_calls"."""

    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    stop: Stop = "end"
    usage: Usage = Usage(requests=1)
    model: str = ""  # "provider:name"
    opaque: tuple[dict[str, Any], ...] = ()  # the API's own blocks, resent only to `model`
    searches: tuple[str, ...] = ()  # what the provider's own web search looked up
    citations: tuple[Citation, ...] = ()
    by_user: bool = False  # the program wrote it, to make a call that the user typed
    written: str = ""  # in the worksheet mode: the model's own words, which the calls came from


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
    tables: tuple[str, ...] = ()  # the loaded tables whose data went into it
    columns: tuple[str, ...] = ()  # their columns that did: "sales.amount"
    calculated: bool = False  # by the calculator, so `kind` follows from its operations
    stored: bool = False  # a cell as the file has it, not computed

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


@dataclass(frozen=True)
class ChartSeries:
    name: str
    y: tuple[float | None, ...]
    texts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Chart:
    """Points to draw. They are floats because they only place marks; `texts` has the figures."""

    style: Literal["bar", "line", "histogram"]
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
class Failure:
    """What went wrong in a call, without the advice that the model is given."""

    message: str
    pointer: str = ""  # of a calculation: the input, with a caret under the fault
    line: int = 0  # of a batch: which line failed, from 0


Action = Literal["calculate", "query", "extract", "plot", "kept"]  # "kept" is never run again


@dataclass(frozen=True)
class Computed:
    """One step that was run because an input was set or a sheet was opened."""

    name: str  # of its result, "r9"; empty for an extraction or a chart
    action: Action
    text: str  # the line, the SQL, or the call's arguments as JSON
    variable: str | None = None
    reads: tuple[tuple[str, str], ...] = ()  # each name in `text`, and the result that it meant
    replaces: str = ""  # the result that is out of date from now on
    old: str = ""  # that result in brief
    new: str = ""
    is_rerun: bool = False  # `text` is an earlier step's, so its numbers are not the caller's
    comment: str = ""  # what the sheet says above it
    warnings: tuple[str, ...] = ()  # and warns of there
    table: Table | None = None
    old_table: Table | None = None
    chart: Chart | None = None


@dataclass(frozen=True)
class ToolResult:
    """`text` is for the model; the rest is for tracing and display."""

    text: str
    is_error: bool = False
    values: tuple[ResultValue, ...] = ()
    table: Table | None = None
    chart: Chart | None = None
    failures: tuple[Failure, ...] = ()
    doubts: tuple[Doubt, ...] = ()  # `Tool.run` adds their advice to `text`
    by_user: bool = False  # the user typed the call, so its numbers are the user's own
    computed: tuple[Computed, ...] = ()  # the steps that `values` come from, if it ran several

    @property
    def error(self) -> str:
        """Why the call failed, for a person to read."""
        return self.failures[0].message if self.failures else self.text


@dataclass(frozen=True)
class NamedCell:
    column: str
    value: str


@dataclass(frozen=True)
class User:
    text: str
    cells: tuple[NamedCell, ...] = ()  # those that it names, for a model that is shown no rows
    kind: Literal["user"] = "user"


@dataclass(frozen=True)
class LoadedFile:
    """Enough to load a file again, and to see whether it has changed."""

    source: str  # an absolute path, a URL, or "-"
    fingerprint: str
    tables: tuple[str, ...]
    options: dict[str, Any]  # the reading settings that differed from the defaults
    name: str = ""  # the stem that its tables are named after


@dataclass(frozen=True)
class ColumnShape:
    name: str
    type: str  # in SQL, without its width: "DECIMAL"
    categories: tuple[str, ...] = ()  # every value of a text column that has few, if shared
    sample: str | None = None  # its first cell, if shared


@dataclass(frozen=True)
class TableShape:
    name: str
    columns: tuple[ColumnShape, ...]


@dataclass(frozen=True)
class Note:
    """News from the program. Models get it as user-role text, marked as not the user's."""

    topic: Literal["date", "memory", "tables", "correction", "summary", "notice", "verify"]
    text: str
    tables: tuple[TableShape, ...] = ()  # what `text` describes, for a prompt of another form
    values: tuple[ResultValue, ...] = ()  # what it tells the model that figures may be traced to
    file: LoadedFile | None = None
    keeps: int = 0  # of a summary: how many of the entries before it are still sent
    attempt: int = 0  # of a request to verify: 2 for the second working, 3 for the deciding one
    doubts: tuple[Doubt, ...] = ()  # of a correction: what the model is asked to mend
    kind: Literal["note"] = "note"


@dataclass(frozen=True)
class Step:
    """A reply with one result for each of its calls, in order. No call is ever left dangling."""

    reply: Reply
    results: tuple[ToolResult, ...] = ()
    kind: Literal["step"] = "step"

    def __post_init__(self) -> None:
        if len(self.results) != len(self.reply.calls):
            raise ValueError("a step needs one result for each call")

    @property
    def exchanges(self) -> list[tuple[ToolCall, ToolResult]]:
        return list(zip(self.reply.calls, self.results, strict=True))


Entry = User | Note | Step

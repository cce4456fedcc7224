"""What a conversation is made of. sessions/format.py says which fields are saved."""

from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Literal

from llmcalc.core.doubts import Doubt
from llmcalc.core.results import Chart, NamedResult, ResultValue, Table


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
    label: str = ""  # and what they work out, if the program knows: "total tax in March"


@dataclass(frozen=True)
class Failure:
    """What went wrong in a call, without the advice that the model is given."""

    message: str
    pointer: str = ""  # of a calculation: the input, with a caret under the fault
    line: int = 0  # of a batch: which line failed, from 0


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
    named: tuple[NamedResult, ...] = ()  # how each was computed, if it can be computed again
    runs_steps: bool = False  # they are steps of a sheet, or those that follow a change of input

    @property
    def error(self) -> str:
        """Why the call failed, for a person to read."""
        return self.failures[0].message if self.failures else self.text

    def by_name(self) -> list[NamedResult]:
        """Each result with its own values, table, chart and doubts."""
        values: dict[str, list[ResultValue]] = {}
        for value in self.values:
            if value.result or not self.runs_steps:
                values.setdefault(value.result, []).append(value)
        named = self.named or [_kept(name, own) for name, own in values.items() if name]
        return [self._filled(one, values.get(one.name, [])) for one in named]

    def _filled(self, named: NamedResult, values: list[ResultValue]) -> NamedResult:
        if not named.has_result_name:
            shown = named.shown or self.text
        elif values and values[0].is_result:
            shown = values[0].text
        else:
            shown = ", ".join(value.text for value in values)
        return replace(
            named,
            shown=shown,
            values=tuple(values),
            table=self.table if self.table and self.table.name == named.name else named.table,
            chart=named.chart or self.chart,
            doubts=tuple(doubt for doubt in self.doubts if doubt.result == named.name),
            by_user=self.by_user,
        )


def _kept(name: str, values: list[ResultValue]) -> NamedResult:
    """A result of a tool that may have side effects."""
    reads = {used: used for value in values for used in value.inputs}
    return NamedResult(name, "kept", values[0].expression, values[0].variable, reads=reads)


@dataclass(frozen=True)
class NamedCell:
    column: str
    value: str
    words: str = ""  # those of the question that name it
    table: str = ""
    is_whole: bool = True  # the words are all of the cell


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
    settled: dict[str, str] = field(default_factory=dict)  # reading settings that its cells proved


# "money" is an amount, and "flow" is one in which money out is negative. A "flag" is yes or no.
ColumnRole = Literal["label", "id", "date", "year", "flag", "number", "money", "flow"]


@dataclass(frozen=True)
class ColumnShape:
    name: str
    type: str  # in SQL, without its width: "DECIMAL"
    categories: tuple[str, ...] = ()  # every value of a text column that has few, if shared
    header: str = ""  # as the file has it
    role: ColumnRole = "label"
    defined: str = ""  # of a definition, its kind: column, condition, measure or category
    is_newest_first: bool = False  # of dates: the table's first row has the latest


@dataclass(frozen=True)
class TableShape:
    name: str
    columns: tuple[ColumnShape, ...]


@dataclass(frozen=True)
class Note:
    """News from the program. Models get it as user-role text, marked as not the user's."""

    topic: Literal[
        "date", "memory", "tables", "definitions", "correction", "summary", "notice", "verify"
    ]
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

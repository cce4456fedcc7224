"""What goes in a report, whatever its format."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from pathlib import PurePath
from urllib.parse import urlsplit

from llmcalc.calc import CalcError, Columns
from llmcalc.calc.bindings import Binding
from llmcalc.calc.values import Cell
from llmcalc.checks.closing import closing_line, warnings
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.graph import Graph
from llmcalc.core.months import MONTHS
from llmcalc.core.records import Answered, Record, not_undone
from llmcalc.core.results import Chart, NamedResult
from llmcalc.core.text import counted, listed
from llmcalc.core.transcript import User
from llmcalc.sheet.file.definitions import used_by
from llmcalc.sheet.periods.wording import period_in_words
from llmcalc.sheet.sheet import Sheet, SheetSource
from llmcalc.tables.model import TableInfo
from llmcalc.tables.names import unused
from llmcalc.tables.sources.streams import PASTED
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import mark

MAX_ROWS = 1_048_575  # of a worksheet, under its headings
PAGE_ROWS = 2000  # of each table on a page, which says when there are more
COLOURS = ("#2A6FB0", "#E08A1E", "#2E9470", "#B8487C", "#7461B8", "#66727F")  # of a chart's series
_NAMED_FILES = 6
_OUTDATED = "An input was changed after this answer, so it is left out. The working is up to date."


@dataclass(frozen=True)
class Item:
    """A named result with its value, and a table with its rows."""

    formula: NamedResult
    binding: Binding | None = None
    columns: Columns | None = None
    as_table: bool = False  # even if it has one cell

    @property
    def name(self) -> str:
        return self.formula.name

    @property
    def chart(self) -> Chart | None:
        return self.formula.chart

    @property
    def row_count(self) -> int:
        return self.formula.table.row_count if self.formula.table else 0

    @property
    def is_table(self) -> bool:
        """A query that gives one cell is shown as a value."""
        if self.columns is None:
            return False
        return self.as_table or not self.row_count == len(self.columns.columns) == 1

    @property
    def working(self) -> str:
        """A query in words, a chart's caption, or the calculation."""
        return caption(self.chart) if self.chart else self.formula.reading or self.formula.text

    @property
    def notes(self) -> list[str]:
        """How it was read, and what it assumes."""
        notes = [value.note for value in self.formula.values[:1] if value.note]
        assumed = {text: None for value in self.formula.values for text in value.disputable}
        notes += [f"rests on the model's assumption of {', '.join(assumed)}"] if assumed else []
        return [sentence(note) for note in (*notes, *self.formula.warnings)]


@dataclass(frozen=True)
class Exchange:
    question: str
    answer: str
    closing: str  # how its figures were checked


@dataclass(frozen=True)
class Section:
    """A question, with any answer in words, and the charts and tables that were made for it."""

    question: str
    exchanges: list[Exchange]
    items: list[Item]


@dataclass(frozen=True)
class Report:
    title: str
    today: date
    inputs: tuple[Item, ...] = ()
    steps: tuple[Item, ...] = ()
    doubts: tuple[str, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    period: str = ""
    sources: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()

    @property
    def sections(self) -> list[Section]:
        shown = [item for item in self.steps if item.chart] + [i for i in self.steps if i.columns]
        questions = [exchange.question for exchange in self.exchanges]
        questions += [item.formula.question for item in self.steps if item.chart or item.columns]
        found = {question: Section(question, [], []) for question in questions}
        for exchange in self.exchanges:
            found[exchange.question].exchanges.append(exchange)
        for item in shown:
            found[item.formula.question].items.append(item)
        return list(found.values())

    @property
    def queries(self) -> list[Item]:
        return [item for item in self.steps if item.formula.action == "query"]

    @property
    def tables(self) -> list[Item]:
        return [item for item in self.steps if item.is_table]

    @property
    def charts(self) -> list[Chart]:
        return [item.chart for item in self.steps if item.chart]

    @cached_property
    def outcomes(self) -> set[str]:
        """The steps that no other step reads."""
        read = {name for item in self.steps for name in item.formula.reads}
        kept = (item for item in self.steps if item.binding and not item.formula.parameters)
        return {item.name for item in kept} - read


def caption(chart: Chart) -> str:
    """Its title without names such as r3, which mean nothing outside the chat."""
    if not (chart.y_name and chart.texts):
        return chart.title
    *others, last = (series.name for series in chart.series)
    names = f"{', '.join(others)} and {last}" if others else last
    return f"{names} by {chart.x_name}" if chart.x_name else names


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:].rstrip(".") + "."


def with_what_ifs(sheet: Sheet, results: Iterable[NamedResult]) -> Sheet:
    """A sheet keeps no what-if table, and a report shows them after its steps."""
    reads = {formula.name: formula.name for formula in sheet.inputs}
    taken = {formula.name for formula in sheet.formulas}
    for result in results:
        assert result.table
        taken.add(name := unused("what_if", taken))
        text = f"each case of {' and '.join(result.table.columns[: result.table.varied])}"
        step = replace(result, name=name, text=text, reads=reads, question="")
        sheet = replace(sheet, steps=(*sheet.steps, step))
    return sheet


def report_of(
    sheet: Sheet, workspace: Workspace, title: str, max_rows: int, records: Sequence[Record] = ()
) -> Report:
    """With a chat's records, it has the doubts about whole answers too."""
    return Report(
        title,
        workspace.calculator.today or date.today(),
        tuple(_item(formula, workspace, max_rows) for formula in sheet.inputs),
        tuple(_item(formula, workspace, max_rows) for formula in sheet.steps),
        tuple(dict.fromkeys(_doubts(sheet, records))),
        period=period_in_words(sheet),
        sources=tuple(source_in_words(source, workspace.tables) for source in sheet.sources),
        definitions=tuple(_definitions(sheet, workspace)),
    )


def source_in_words(source: SheetSource, tables: Sequence[TableInfo]) -> str:
    """For someone else to read, so with no folder above it, and no password or key."""
    places = source.location.split("\n")
    if source.location.startswith(PASTED) or source.location == "-":
        place = "standard input" if source.location == "-" else "a pasted table"
    elif "://" in source.location:
        address = urlsplit(source.location)
        place = " on ".join(filter(None, (PurePath(address.path).name, address.hostname)))
    else:
        names = [PurePath(path).name for path in places]
        more = [counted(len(names) - _NAMED_FILES, "more file")] if names[_NAMED_FILES:] else []
        place = listed([*names[:_NAMED_FILES], *more])
    own = [table for table in tables if table.name == source.name]
    sizes = [table.size for table in own]
    sizes += [str(r) for table in own for r in table.remarks if not (r.column or r.warning)]
    details = [place] if PurePath(place).stem != source.name else []
    name = source.name if details else place
    return f"{name} ({'; '.join(details + sizes)})" if details + sizes else name


def _definitions(sheet: Sheet, workspace: Workspace) -> Iterator[str]:
    used = used_by(sheet, workspace)
    for definition in used.named.values():
        yield str(replace(definition, rules_file=PurePath(definition.rules_file).name))
    if used.fiscal_year_start:
        yield f"The fiscal year starts in {MONTHS[used.fiscal_year_start - 1].title()}."


def _doubts(sheet: Sheet, records: Sequence[Record]) -> Iterator[str]:
    """Those about the sheet's steps, then those about a whole answer."""
    known = {doubt.text: doubt.result for doubt in reversed(sheet.doubts)}  # later steps inherit
    yield from (f"{step}: {text}" for text, step in reversed(known.items()))
    results = {None, *(formula.result_name for formula in sheet.formulas)}
    for record in not_undone(records):
        if isinstance(record, Answered):
            doubts = [
                d for d in record.answer.doubts if d.result in results and d.text not in known
            ]
            yield from warnings(replace(record.answer, doubts=tuple(doubts)))
    yield from (f"{warning}." for warning in sheet.warnings)


def _item(formula: NamedResult, workspace: Workspace, max_rows: int) -> Item:
    if not (name := formula.result_name):
        return Item(formula)
    try:
        binding = workspace.calculator.binding(name)
    except CalcError:
        raise LlmcalcError(f"{formula.name} has no value now, so compute it again.") from None
    columns = binding.value if isinstance(binding.value, Columns) else None
    if columns and not columns.complete:
        whole = workspace.database.query(f"FROM {name}", max_rows)
        columns = columns_of(whole.columns, whole.rows)
    return Item(formula, binding, columns)


def columns_of(names: Iterable[str], rows: Sequence[Sequence[Cell]]) -> Columns:
    return Columns({name: [row[place] for row in rows] for place, name in enumerate(names)})


def exchanges_of(records: Sequence[Record], graph: Graph) -> Iterator[Exchange]:
    """A model's answers. What the user calculated directly is all in the working."""
    question = ""
    for record in not_undone(records):
        if isinstance(record, User):
            question = record.text
        elif isinstance(record, Answered) and record.answer.usage.requests and record.answer.text:
            answer = record.answer
            if any(name in graph.replaced for figure in answer.figures for name in figure.results):
                yield Exchange(question, "", _OUTDATED)
                continue
            closing = [*closing_line(answer), *([answer.error] if answer.error else [])]
            yield Exchange(question, mark(answer.text, answer.figures), " · ".join(closing))

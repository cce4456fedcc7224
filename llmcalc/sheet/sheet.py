"""A sheet: sources, inputs and steps, each with a name of its own and no dead ends."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from llmcalc.calc import Calculator
from llmcalc.calc.constants import is_result_name
from llmcalc.core.definitions import Definitions
from llmcalc.core.doubts import Doubt
from llmcalc.core.graph import Graph
from llmcalc.core.results import NamedResult
from llmcalc.sheet.hidden_numbers import hidden_when_saved
from llmcalc.sheet.order import in_order
from llmcalc.sheet.references import with_references
from llmcalc.tools.named import marked_if_input, with_names
from llmcalc.tools.names import names_in, renamed


@dataclass(frozen=True)
class SheetSource:
    name: str
    location: str  # a file, folder, glob or URL, or "-"
    options: Mapping[str, Any] = field(default_factory=dict)  # how to read it
    comment: str = ""
    line_number: int = 0
    usual: Mapping[str, str] = field(default_factory=dict)  # for a file whose cells leave it open


@dataclass(frozen=True)
class Sheet:
    """A formula's `name` is also its `variable`, and is what other formulas' texts call it."""

    sources: tuple[SheetSource, ...] = ()
    inputs: tuple[NamedResult, ...] = ()
    steps: tuple[NamedResult, ...] = ()  # each after those that it reads
    warnings: tuple[str, ...] = ()  # about what is not in it
    definitions: Definitions = field(default_factory=Definitions)  # that its queries use

    @property
    def formulas(self) -> tuple[NamedResult, ...]:
        return (*self.inputs, *self.steps)

    @property
    def doubts(self) -> list[Doubt]:
        """Each names its step, and not r3."""
        found = ((f, doubt) for f in self.formulas for doubt in f.doubts)
        return [replace(doubt, result=formula.name) for formula, doubt in found]


def sheet_of_chat(graph: Graph, calculator: Calculator, only: str = "") -> Sheet:
    """What the chat's answers rest on, or `only` one result, with each formula's current result."""
    formulas = with_references(graph, calculator)
    needed = in_order([only] if only else _wanted(graph), formulas)
    needed, left_out = _without_lost(needed)
    names = _names(needed, graph)
    warnings = _warnings(needed, names, graph)
    named = [_named(f, names, warnings[f.name]) for f in needed]
    return Sheet(
        _sources(graph, needed),
        tuple(f for f in named if f.is_input),
        tuple(f for f in named if not f.is_input),
        tuple(left_out),
    )


def _wanted(graph: Graph) -> list[str]:
    """The answers and what they read, in the order in which they were first computed."""
    answers = [graph.results[graph.current(name)] for name in graph.answers]
    kept = [_meant(formula, graph) for formula in answers if not _is_dead_end(formula, graph)]
    names = [formula.name for formula in in_order(kept, graph.results)]
    tables = {table for name in names for table in graph.results[name].tables}
    extractions = {
        table: formula.name
        for formula in graph.results.values()
        if formula.action == "extract"
        for table in formula.tables & tables
    }
    return sorted({*names, *extractions.values()}, key=lambda n: (graph.places[n], graph.order[n]))


def _is_dead_end(formula: NamedResult, graph: Graph) -> bool:
    """A what-if table, or a value that was typed and then typed over."""
    if formula.is_what_if:
        return True
    is_typed = formula.is_input or formula.by_user
    return is_typed and bool(formula.variable) and not graph.is_current(formula)


def _meant(formula: NamedResult, graph: Graph) -> str:
    """A line that is only a name asks to see that result, and is no step of its own."""
    if formula.action == "calculate" and not formula.variable and formula.text in formula.reads:
        return graph.current(formula.reads[formula.text])
    return formula.name


def _sources(graph: Graph, needed: list[NamedResult]) -> tuple[SheetSource, ...]:
    tables = {table for formula in needed for table in formula.tables}
    return tuple(
        SheetSource(file.name or file.tables[0], file.source, file.options, usual=file.settled)
        for file in graph.files.values()
        if tables & graph.tables_of(file)
    )


def _without_lost(formulas: list[NamedResult]) -> tuple[list[NamedResult], list[str]]:
    """A sheet runs no tool, so a tool's number becomes an input, and its table is lost."""
    kept: list[NamedResult] = []
    lost: set[str] = set()
    for formula in formulas:
        if formula.action == "kept" and (text := _written_out(formula)):
            warning = f"this is what {formula.text} gave; the sheet does not run that again"
            formula = replace(formula, action="calculate", text=text, reads={})
            formula = replace(formula, warnings=(warning,), retyped=())
        if formula.action == "kept" or not lost.isdisjoint(formula.reads.values()):
            lost.add(formula.name)
        else:
            kept.append(formula)
    left_out = [
        f"{formula.variable or formula.name} is left out, as a sheet cannot compute it again"
        for formula in formulas
        if formula.name in lost and not formula.is_what_if
    ]
    return kept, left_out


def _written_out(formula: NamedResult) -> str:
    values = formula.values
    numbers = [value.number for value in values if value.number and value.column is None]
    if not numbers or len(numbers) < len(values):
        return ""
    return numbers[0] if values[0].is_result else f"[{', '.join(numbers)}]"


def _names(formulas: list[NamedResult], graph: Graph) -> dict[str, str]:
    """A name for each that means nothing else anywhere in the sheet, such as the unit of `5 m`."""
    words = {f.name: names_in(f.action, f.text, f.parameters) for f in formulas}
    other_meanings = {
        word
        for f in formulas
        for word in words[f.name]
        if word not in f.reads and word != f.variable
    }
    taken = other_meanings | {table for file in graph.files.values() for table in file.tables}
    names = {
        f.name: f.variable
        for f in formulas
        if f.variable and graph.is_current(f) and f.variable not in other_meanings
    }
    taken |= {*names.values(), *(word for found in words.values() for word in found)}
    counts: dict[str, int] = {}
    for formula in formulas:
        stem = {"calculate": "step", "query": "table"}.get(formula.action, formula.action)
        stem = f"{formula.variable}_" if formula.variable else stem
        while formula.name not in names:
            counts[stem] = counts.get(stem, 0) + 1
            if (name := f"{stem}{counts[stem]}") not in taken:
                names[formula.name] = name
    return names


def _warnings(
    formulas: list[NamedResult], names: dict[str, str], graph: Graph
) -> dict[str, list[str]]:
    warnings = {f.name: [*f.warnings, *_retyped_warnings(f, names, graph)] for f in formulas}
    for found in hidden_when_saved(formulas, graph):
        what = "is typed here" if found.is_twin else f"seems to be {found.meaning}"
        text = f"{found.typed} {what}, so this does not follow {names[found.given.name]}"
        warnings[found.formula.name].append(text)
    stale = graph.stale()
    for formula in (f for f in formulas if f.name in stale):
        for word, name in formula.reads.items():
            read = graph.results[name]
            if read.variable and not graph.is_current(read) and read.variable != formula.variable:
                warnings[formula.name].append(
                    f"this uses {names[name]}, an earlier value, and will not follow {word}"
                )
    return warnings


def _retyped_warnings(formula: NamedResult, names: dict[str, str], graph: Graph) -> Iterator[str]:
    for copied in formula.retyped:
        results = filter(is_result_name, names_in("calculate", copied.source))
        now = {name: names.get(graph.current(name), "") for name in results}
        source = renamed("calculate", copied.source, now) if all(now.values()) else "a result"
        yield f"{copied.typed} seems to be copied from {source}, and will not follow it"


def _named(formula: NamedResult, names: dict[str, str], warnings: list[str]) -> NamedResult:
    formula = with_names(formula, {word: names[name] for word, name in formula.reads.items()})
    name = names[formula.name]
    formula = replace(
        formula,
        name=name,
        variable=name if formula.has_result_name else None,
        reads={word: word for word in formula.reads},
        warnings=tuple(dict.fromkeys(warnings)),
    )
    return marked_if_input(formula)

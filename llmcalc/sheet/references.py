"""Turns a retyped result into a reference to it, and warns where that cannot be done."""

from dataclasses import replace
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator
from llmcalc.core.graph import Graph
from llmcalc.core.results import NamedResult, Retyped
from llmcalc.sheet.picked_rows import with_labels
from llmcalc.tables.sql_words import sql_numbers
from llmcalc.tools.names import tokens_of


def with_references(graph: Graph, calculator: Calculator) -> dict[str, NamedResult]:
    """The graph's formulas. What stays in a formula's `retyped` could not be made a reference."""
    formulas = dict(graph.results)
    for name, formula in graph.results.items():
        for copied in formula.retyped:
            is_there = copied.holder in formulas and copied.holder not in graph.replaced
            if copied.is_certain and is_there and name not in graph.replaced:
                source = formulas[copied.holder]
                formulas[name] = _referring(formulas[name], copied, source, calculator)
        formulas[name] = with_labels(formulas[name], formulas)
    return formulas


def _referring(
    formula: NamedResult, copied: Retyped, source: NamedResult, calculator: Calculator
) -> NamedResult:
    places = _places_of(copied.typed, formula)
    if len(places) != 1:
        return formula
    [(start, end)] = places
    reference = copied.source
    if formula.action == "query":
        if source.values[0].unit or (source.table and len(source.table.columns) > 1):
            return formula
        reference = f"${source.name}"
    changed = replace(
        formula,
        text=formula.text[:start] + reference + formula.text[end:],
        reads={**formula.reads, source.name: source.name},
        is_input=False,
        retyped=tuple(other for other in formula.retyped if other != copied),
    )
    return changed if formula.action == "query" or _is_the_same(changed, calculator) else formula


def _places_of(typed: str, formula: NamedResult) -> list[tuple[int, int]]:
    try:
        number = Fraction(typed)
    except ValueError:  # a date
        return []
    if formula.action == "query":
        return [(w.start, w.end) for w in sql_numbers(formula.text) if w.name == typed]
    tokens = tokens_of(formula.text) if formula.action == "calculate" else []
    return [(t.start, t.end) for t in tokens if t.kind == "number" and t.number == number]


def _is_the_same(formula: NamedResult, calculator: Calculator) -> bool:
    """A reference may bring a unit that the typed number lacked, or change how a line reads."""
    try:
        again = calculator.copy().evaluate_with(formula.line, formula.reads)
    except CalcError:
        return False
    return again.short_text == formula.values[0].text

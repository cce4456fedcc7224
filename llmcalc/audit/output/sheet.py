"""A check as a sheet: its figures are inputs, and each working is a step with an expectation."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from pathlib import Path

from llmcalc.audit.data import Lookup
from llmcalc.audit.findings import CheckedFigure, CheckedReport, place_of
from llmcalc.audit.saved import ASKED, UNDER
from llmcalc.audit.stated import Stated
from llmcalc.audit.ties import Tie
from llmcalc.core.digits import significant, spelled
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import NamedResult
from llmcalc.sheet.file.writing import portable, sheet_text
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.names import renamed


def sheet_of(reports: Sequence[CheckedReport], folder: Path) -> str:
    figures = [figure for report in reports for figure in report.figures]
    numbers = {figure.stated: number for number, figure in enumerate(figures, 1)}
    names = {stated: f"figure{number}" for stated, number in numbers.items()}
    lookups = [figure.lookup for figure in figures if figure.lookup]
    ties = list(dict.fromkeys(figure.tie for figure in figures if figure.tie))
    if not (lookups or ties):
        raise LlmcalcError("No figure could be checked, so there is no working for a sheet.")
    steps = [_of_tie(tie, number, names) for number, tie in enumerate(ties, 1)]
    for lookup in lookups:
        steps += _of_lookup(lookup, numbers[lookup.blank.figure])
    used = {one.blank.figure for one in lookups} | {f for tie in ties for f in tie.figures}
    inputs = [_input(figure, names[figure.stated]) for figure in figures if figure.stated in used]
    sources = {source.name: source for one in lookups for source in one.sheet.sources}
    sheet = Sheet(tuple(sources.values()), tuple(inputs), tuple(steps))
    if lookups:
        sheet = replace(
            lookups[0].sheet, sources=sheet.sources, inputs=sheet.inputs, steps=sheet.steps
        )
    return sheet_text(portable(sheet, folder))


def _input(figure: CheckedFigure, name: str) -> NamedResult:
    comment = " ".join(f"{figure.text} at {figure.place}: {figure.context}".split())
    return _step(name, spelled(figure.stated.value), comment)


def _of_tie(tie: Tie, number: int, names: dict[Stated, str]) -> NamedResult:
    terms = [
        (names.get(term, spelled(term.value)), w)
        for term, w in zip(tie.terms, tie.weights, strict=True)
    ]
    signed = [name if weight > 0 else f"(-{name})" for name, weight in terms]
    added = " ".join(f"{'-' if w < 0 else '+'} {name}" for name, w in terms if w).removeprefix("+ ")
    formula = {
        "sum": added,
        "mean": f"({added}) / {len(terms)}",
        "product": " * ".join(signed),
        "ratio": " / ".join(signed),
        "change": f"{' / '.join(signed)} - 1",
        "share": f"{signed[0]} / ({added})",
    }[tie.form]
    if tie.factor != 1:
        formula = f"({formula}) * {spelled(tie.factor)}"
    name = f"gap{number}"
    if not tie.wrong_way:
        return _gap(name, names.get(tie.target, "0"), formula, tie.target, tie.allowance)
    new, old = (names.get(term, "0") for term in tie.terms)
    said = "<" if abs(tie.terms[0].value) > abs(tie.terms[1].value) else ">"
    return _step(name, f"abs({new}) - abs({old})", f"“{tie.wrong_way}”", f"{name} {said} 0")


def _of_lookup(lookup: Lookup, number: int) -> Iterator[NamedResult]:
    """Its steps, under names that no other figure's have, then its value and its gap."""
    formulas, value, figure = lookup.sheet.formulas, lookup.value, lookup.blank.figure
    names = {formula.name: f"{formula.name}_for{number}" for formula in formulas}
    for formula in formulas:
        name = names[formula.name]
        text = renamed(formula.action, formula.text, names)
        variable = name if formula.variable else None
        yield replace(formula, name=name, variable=variable, text=text, question="", comment="")
    last, name = formulas[-1], f"data{number}"
    cell = names[last.name] + value.name.removeprefix(value.result)
    comment = f"{ASKED}{lookup.blank.question}\n{UNDER}{lookup.blank.setting}"
    if last.table and last.table.row_count > 1:  # in other data, that row may be another's
        comment = lookup.blank.question
    plain = f"{name} / ({value.unit or 1})" if value.unit and last.action == "calculate" else name
    scaled = plain if lookup.factor == 1 else f"{plain} * {spelled(lookup.factor)}"
    yield _step(name, cell, comment)
    yield _gap(f"data_gap{number}", f"figure{number}", scaled, figure, figure.half + figure.room)


def _gap(name: str, stated: str, computed: str, figure: Stated, allowance: Decimal) -> NamedResult:
    expected = f"abs({name}) <= {spelled(significant(allowance, 6))}"
    if figure.bound:
        expected = f"{name} {'<=' if figure.bound > 0 else '>='} 0"
    comment = f"How far {figure.text} at {place_of(figure)} is from what it should be"
    return _step(name, f"{stated} - ({computed})", comment, expected)


def _step(name: str, formula: str, comment: str, *expected: str) -> NamedResult:
    return NamedResult(name, "calculate", formula, name, comment=comment, expectations=expected)

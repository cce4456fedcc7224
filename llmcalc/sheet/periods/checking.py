"""Makes a period an input only if the sheet then gives the very values that the chat did."""

from collections import Counter
from dataclasses import replace
from datetime import date

from llmcalc.core.definitions import Definitions
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import NamedResult
from llmcalc.figures.question import parse_question
from llmcalc.sheet.periods.tying import lacks_year, with_period_inputs
from llmcalc.sheet.runner import Runner
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.workspace import Workspace

_YEARS_TRIED = 15


def with_checked_period(sheet: Sheet, workspace: Workspace) -> Sheet:
    """A month that is typed with no year is of the year that gives the same rows."""
    now = date.today().year
    years = [now]
    if lacks_year(sheet):
        said = [p.year for step in sheet.steps for p in parse_question(step.question).periods]
        years = [*dict.fromkeys([*filter(None, said), *range(now, now - _YEARS_TRIED, -1)])]
    for year in years:
        tied = with_period_inputs(sheet, year)
        if tied is sheet or _gives_the_same(tied, workspace):
            return tied
    warning = "its period stays typed in the queries, as they gave other values with it as an input"
    return replace(sheet, warnings=(*sheet.warnings, warning))


def _gives_the_same(sheet: Sheet, workspace: Workspace) -> bool:
    formulas = [formula for formula in sheet.formulas if formula.has_result_name]
    before, workspace.calculator = workspace.calculator, workspace.calculator.copy()
    try:
        done = Runner(workspace).compute_all(formulas)
        pairs = zip(formulas, done, strict=True)
        return all(_is_same(old, new, workspace) for old, new in pairs if old.values or old.table)
    except LlmcalcError:
        return False
    finally:
        workspace.go_back_to(before)


def _is_same(old: NamedResult, new: NamedResult, workspace: Workspace) -> bool:
    """The order of rows does not count: a query that sorts nothing gives them in any."""
    if not (old.table and new.table):
        return _numbers(old) == _numbers(new)
    one, other = old.table, new.table
    if one.row_count != other.row_count:
        return False
    if Counter(one.rows) == Counter(other.rows):
        return True
    differing = f"FROM {one.name} EXCEPT ALL FROM {other.name} LIMIT 1"
    is_cut = bool(one.sql) and one.row_count > len(one.rows)
    return is_cut and not workspace.database.rows(differing, Definitions()).rows


def _numbers(formula: NamedResult) -> list[str]:
    return [value.number or value.text for value in formula.values if not formula.parameters]

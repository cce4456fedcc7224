"""All that `llmcalc run` does with a sheet, short of printing it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import UsageError
from llmcalc.core.results import NamedResult
from llmcalc.sheet.assignments import read_assignments, split_lists
from llmcalc.sheet.file import running, sources
from llmcalc.sheet.file.definitions import carry
from llmcalc.sheet.new_files import replacements
from llmcalc.sheet.periods.wording import with_periods_named
from llmcalc.sheet.sheet import Sheet, SheetSource
from llmcalc.tables import cell_text
from llmcalc.tools.workspace import Workspace

if TYPE_CHECKING:
    from llmcalc.sheet.changes import LiveSteps
    from llmcalc.sheet.goal import Reached


@dataclass(frozen=True)
class SheetRun:
    sheet: Sheet
    what_if: NamedResult | None = None  # if an input was given a list of values
    goal: "Reached | None" = None

    @property
    def doubts(self) -> list[Doubt]:
        tried = (replace(d, result=None) for d in self.what_if.doubts) if self.what_if else ()
        unique: dict[str, Doubt] = {}
        for doubt in (*self.sheet.doubts, *tried):  # a result inherits the doubts of its inputs
            unique.setdefault(doubt.text, doubt)
        return list(unique.values())


def run_sheet(
    path: Path,
    workspace: Workspace,
    settings: Sequence[str],
    files: Sequence[str],
    *,
    trusted: bool,
    goal: str = "",
) -> SheetRun:
    """`settings` are the texts after `--set`, and `files` those after `-f`."""
    sheet = running.read_file(path)
    named = {formula.name: formula for formula in sheet.formulas}
    given = read_assignments(settings) if settings else []
    choices, fixed = split_lists(given, named, workspace.calculator)
    if choices and goal:
        raise UsageError("--goal finds one value, so --set cannot try a list of them beside it.")
    sheet, doubts = running.with_assignments(sheet, fixed)
    sheet = replace(sheet, sources=_loaded(sheet, path.parent, files, workspace, trusted))
    carry(sheet, path.parent, workspace, trusted=trusted)
    doubts += sources.missed_files(sheet.sources)
    done = running.computed(sheet, workspace, doubts)
    if goal:
        from llmcalc.sheet.goal import reach

        reached = reach(goal, _live(done, workspace), workspace)
        sheet, more = running.with_assignments(sheet, [reached.setting])
        done = running.computed(sheet, workspace, [*doubts, *more, *reached.doubts])
        return SheetRun(with_periods_named(done), goal=reached)
    if choices:
        from llmcalc.sheet.what_if import what_if

        [table] = what_if(_live(done, workspace), choices, (), workspace).by_name()
        return SheetRun(with_periods_named(done), table)
    return SheetRun(with_periods_named(done))


def _live(sheet: Sheet, workspace: Workspace) -> "LiveSteps":
    from llmcalc.core.graph import Graph
    from llmcalc.sheet.changes import LiveSteps

    graph = Graph()
    graph.add(replace(running.as_result(sheet), by_user=True))
    return LiveSteps(graph, workspace)


def with_all_rows(sheet: Sheet, workspace: Workspace) -> Sheet:
    """A result holds the first rows of a long table, and a run prints them all."""

    def whole(step: NamedResult) -> NamedResult:
        table = step.table
        if not table or len(table.rows) == table.row_count:
            return step
        if made := workspace.calculator.result(table.name).table:
            table = replace(table, rows=tuple(made.rows()))
        else:
            rows = workspace.database.query(f"FROM {table.name}").rows
            table = replace(table, rows=tuple(tuple(map(cell_text, row)) for row in rows))
        return replace(step, table=table)

    return replace(sheet, steps=tuple(map(whole, sheet.steps)))


def _loaded(
    sheet: Sheet, folder: Path, files: Sequence[str], workspace: Workspace, trusted: bool
) -> tuple[SheetSource, ...]:
    """What the user names needs no leave. A sheet with no sources takes any files as its tables."""
    if not sheet.sources:
        for file in files:
            sources.load(SheetSource("", file), workspace)
        return ()
    new = replacements([source.name for source in sheet.sources], files, "sheet")
    own = [source for place, source in enumerate(sheet.sources) if place not in new]
    allowed = iter(sources.permitted(own, folder, workspace, trusted=trusted))
    used = tuple(
        replace(source, location=new[place], line_number=0) if place in new else next(allowed)
        for place, source in enumerate(sheet.sources)
    )
    for source in used:
        sources.load(source, workspace)
    return used

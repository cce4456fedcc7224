"""Checks a report against the queries of an earlier check's sheet. No model is asked."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from llmcalc.audit.data import Answering, Lookup
from llmcalc.audit.questions import Blank
from llmcalc.audit.wording import periods_of, without
from llmcalc.config.settings import Settings
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.results import NamedResult
from llmcalc.events import Confirm, Emit
from llmcalc.figures.arithmetic import parse
from llmcalc.figures.finder import plain_figures_in
from llmcalc.sheet.file.running import naming
from llmcalc.sheet.file.whole_run import run_sheet
from llmcalc.sheet.order import in_order
from llmcalc.sheet.sheet import Sheet
from llmcalc.tools.workspace import Workspace

# The two comment lines over a step that gives a figure's value.
ASKED, UNDER = "ASKED: ", "UNDER: "


@contextmanager
def from_sheet(
    path: Path, files: Sequence[str], settings: Settings, emit: Emit, confirm: Confirm | None
) -> Iterator[Answering]:
    with closing(Workspace(settings, confirm, emit)) as workspace, naming(path):
        sheet = run_sheet(path, workspace, (), files, trusted=False).sheet
    saved: dict[tuple[str, str], Sheet] = {}
    formulas = {formula.name: formula for formula in sheet.formulas}
    for step in sheet.steps:
        claim, _, setting = step.comment.partition(f"\n{UNDER.strip()}")
        if claim.startswith(ASKED):
            steps = tuple(in_order([step.name], formulas))
            saved[claim.removeprefix(ASKED), setting.strip()] = replace(
                sheet, inputs=(), steps=steps
            )
    if not saved:
        raise LlmcalcError(
            f"{path} has no query of a check. Write one with: check -f DATA -o {path}"
        )

    def answer(blank: Blank) -> Lookup | str:
        found = saved.get((blank.question, blank.in_its_paragraph.setting))
        found = found or saved.get((blank.question, blank.setting))
        if not found:
            # A query that names no period is about all of its data, and so suits next month's.
            key = (blank.question, _undated(blank.setting))
            others = [s for (asked, under), s in saved.items() if (asked, _undated(under)) == key]
            if len(others) != 1 or any(map(_may_name_a_period, others[0].steps)):
                return "The sheet has no query for these words and this period."
            found = others[0]
        *steps, last = found.steps
        if doubts := [doubt for step in steps for doubt in step.doubts]:
            return f"Its query is in doubt: {doubts[0].text}"
        is_one_row = all(step.table.row_count == 1 for step in steps[-1:] if step.table)
        if not is_one_row or not last.values or parse(last.values[0].number or "") is None:
            return "The data gave no single number for it."
        return Lookup(blank, last.values[0], replace(found, steps=tuple(steps)))

    yield answer


def _undated(setting: str) -> list[str]:
    return without(setting, periods_of(setting, plain_figures_in(setting))).split()


def _may_name_a_period(step: NamedResult) -> bool:
    texts = step.table.texts if step.table else ()
    is_typed = step.is_input or any(value.literals for value in step.values if step.table)
    return is_typed or any(
        periods_of(t.title(), plain_figures_in(t)) or any(map(str.isdigit, t)) for t in texts
    )

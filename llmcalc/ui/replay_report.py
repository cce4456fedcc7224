"""A replay's old and new values, side by side."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from llmcalc.core.results import Table
from llmcalc.core.text import counted
from llmcalc.sheet.replay import Replayed
from llmcalc.ui.display import Display
from llmcalc.ui.tables import print_table


def print_replay(comparisons: Sequence[Replayed]) -> None:
    for place, (question, group) in enumerate(groupby(comparisons, lambda c: c.question)):
        if place:
            print()
        _print_turn(question, list(group))


def _print_turn(question: str, results: list[Replayed]) -> None:
    """A line for each result, then the rows of those that are tables, then the warnings."""
    print_table(("name", "working", "old", "new", "change"), map(_row, results), title=question)
    for result in results:
        old, new = result.old.table, result.new.table if result.new else None
        if old and new and result.changed and not (old.is_one_cell and new.is_one_cell):
            print()
            print_side_by_side(old, new, old.name)
    for result in results:
        for warning in result.warnings:
            Display().text(f"warning: {result.old.result_name}: {warning}")


def _row(result: Replayed) -> tuple[str, ...]:
    if result.error:
        new, change = result.error, "FAILED"
    elif result.new is None:
        new, change = "", "kept: not run again"
    else:
        new = result.new.brief
        change = {True: "changed", False: "same", None: "same so far"}[result.changed]
    working = " ".join(result.expression.split())
    return result.old.result_name, working, result.old.brief, new, change


def print_side_by_side(old: Table, new: Table, title: str) -> None:
    columns = [*(f"old {name}" for name in old.columns), *(f"new {name}" for name in new.columns)]
    rows = [
        (*(before or [""] * len(old.columns)), *(after or [""] * len(new.columns)))
        for before, after in zip_longest(old.rows, new.rows)
    ]
    if len(rows) < max(old.row_count, new.row_count):
        title += f", first {counted(len(rows), 'row')}"
    print_table(columns, rows, title=title)

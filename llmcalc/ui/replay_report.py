"""A replay's old and new values, side by side."""

from collections.abc import Sequence
from itertools import groupby, zip_longest

from llmcalc.core.transcript import Table
from llmcalc.sheet.formula import result_in_brief
from llmcalc.sheet.replay import Comparison
from llmcalc.ui.display import Display
from llmcalc.ui.tables import print_table
from llmcalc.ui.working import count


def print_replay(comparisons: Sequence[Comparison]) -> None:
    for place, (question, group) in enumerate(groupby(comparisons, lambda c: c.question)):
        if place:
            print()
        _print_turn(question, list(group))


def _print_turn(question: str, results: list[Comparison]) -> None:
    """A line for each result, then the rows of those that are tables, then the warnings."""
    print_table(("name", "working", "old", "new", "change"), map(_row, results), title=question)
    for result in results:
        old, new = result.old.table, result.new.table if result.new else None
        if old and new and result.changed and not (is_one_cell(old) and is_one_cell(new)):
            print()
            print_side_by_side(old, new, old.name)
    for result in results:
        for warning in result.warnings:
            Display().text(f"warning: {result.name}: {warning}")


def _row(result: Comparison) -> tuple[str, ...]:
    if result.new is None:
        change = "kept: not run again"
    elif result.new.is_error:
        change = "FAILED"
    else:
        change = {True: "changed", False: "same", None: "same so far"}[result.changed]
    new = result_in_brief(result.new) if result.new else ""
    return (
        result.name,
        " ".join(result.expression.split()),
        result_in_brief(result.old),
        new,
        change,
    )


def print_side_by_side(old: Table, new: Table, title: str) -> None:
    columns = [*(f"old {name}" for name in old.columns), *(f"new {name}" for name in new.columns)]
    rows = [
        (*(before or [""] * len(old.columns)), *(after or [""] * len(new.columns)))
        for before, after in zip_longest(old.rows, new.rows)
    ]
    is_cut = len(rows) < max(old.row_count, new.row_count)
    print_table(columns, rows, title=title + f", first {count(len(rows), 'row')}" * is_cut)


def is_one_cell(table: Table) -> bool:
    return table.row_count == len(table.columns) == 1

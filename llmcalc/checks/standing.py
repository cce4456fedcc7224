"""Which of the doubts that came with results still stand at the end."""

from collections.abc import Iterator

from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.results import NamedResult, Table


def standing(working: Working) -> Iterator[Doubt]:
    """Those about results that the answer rests on, and about queries that nothing replaced."""
    seen = set()
    for named in _live(working):
        for doubt in named.doubts:
            # A result inherits the doubts of its inputs.
            if doubt.text not in seen and not _is_supplied(doubt, named, working):
                seen.add(doubt.text)
                yield doubt


def open_gaps(working: Working) -> list[Doubt]:
    """The parts of the question that a query left for another step, and that none supplied."""
    own = {result.table.name for result in working.results if result.table}
    gaps = {
        gap.text: gap
        for named in _live(working)
        if named.table and named.name in own and (named.name in working.used or not working.used)
        for gap in named.table.gaps
        if not _is_supplied(gap, named, working)
    }
    return list(gaps.values())


def _live(working: Working) -> list[NamedResult]:
    tables = [result.table for result in working.results if result.table]
    live = {
        table.name
        for place, table in enumerate(tables)
        if not any(_replaces(later, table, working) for later in tables[place + 1 :])
    }
    if not working.used:  # an answer in words alone rests on the last calculation
        live |= working.graph.behind(value.result for value in working.calculations[-1:])
    names = sorted(live | working.used, key=lambda name: (len(name), name))
    return [named for name in names if (named := working.graph.results.get(name))]


def _replaces(later: Table, earlier: Table, working: Working) -> bool:
    """A look at a column's values does not replace the query that it was meant to explain."""
    if not set(later.tables) & set(earlier.tables):
        return False
    is_alike = later.outputs == earlier.outputs or bool(set(later.outputs) & set(earlier.outputs))
    return later.name in working.used or is_alike


def _is_supplied(doubt: Doubt, named: NamedResult, working: Working) -> bool:
    """Whether another step that the answer rests on has the words that this one lacks."""
    if not doubt.words or not named.table:
        return False
    graph, words = working.graph, doubt.words.lower()
    if doubt.kind == "assumed_period":
        return doubt.words in working.answer.text
    if doubt.kind == "unfinished_measure":
        steps = (value for value in working.calculations if value.result in working.used)
        if any(named.name in graph.behind(value.inputs) for value in steps):
            return True
    own = [result.table for result in working.results if result.table and result.table.sql]
    used = working.used or {table.name for table in own}
    copies = (copy for name in used & graph.results.keys() for copy in graph.results[name].retyped)
    used = used | {copy.holder for copy in copies}
    for other in (table for table in own if table.name in used - {named.name}):
        if any(
            each.words == doubt.words for each in (*graph.results[other.name].doubts, *other.gaps)
        ):
            continue
        is_on_its_rows = set(other.tables) & set(named.table.tables) or named.name in other.inputs
        if doubt.kind == "definition":
            if any(line.lower().startswith(f"{words} ") for line in other.definitions):
                return True
        elif (
            is_on_its_rows
            or doubt.kind == "unused_number"
            or words in " ".join(other.texts).lower()
        ):
            return True
    return False

"""Which of the doubts that came with results still stand at the end."""

from collections.abc import Iterator

from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.results import Table


def standing(working: Working) -> Iterator[Doubt]:
    """Those about results that the answer rests on, and about queries that nothing replaced."""
    tables = [result.table for result in working.results if result.table]
    live = {
        table.name
        for place, table in enumerate(tables)
        if not any(_replaces(later, table, working) for later in tables[place + 1 :])
    }
    if not working.used:  # an answer in words alone rests on the last calculation
        live |= working.graph.behind(value.result for value in working.calculations[-1:])
    seen = set()
    for name in sorted(live | working.used, key=lambda name: (len(name), name)):
        named = working.graph.results.get(name)
        doubts = named.doubts if named else ()
        for doubt in doubts:
            if doubt.text not in seen:  # a result inherits the doubts of its inputs
                seen.add(doubt.text)
                yield doubt


def _replaces(later: Table, earlier: Table, working: Working) -> bool:
    """A look at a column's values does not replace the query that it was meant to explain."""
    if not set(later.tables) & set(earlier.tables):
        return False
    is_alike = later.outputs == earlier.outputs or bool(set(later.outputs) & set(earlier.outputs))
    return later.name in working.used or is_alike

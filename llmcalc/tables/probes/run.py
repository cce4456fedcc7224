"""Runs every probe on one query, within the time that the query left."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import duckdb

from llmcalc.core.doubts import Doubt
from llmcalc.tables.accounts.run import against_the_question
from llmcalc.tables.connection import Connection
from llmcalc.tables.model import Options, QueryResult
from llmcalc.tables.probes import (
    counts,
    empties,
    joins,
    logic,
    periods,
    ties,
    totals,
    values,
)
from llmcalc.tables.probes.comparisons import comparison_warnings
from llmcalc.tables.probes.inquiry import Inquiry, from_warning, unchecked
from llmcalc.tables.probes.subject import Row, Subject, listed
from llmcalc.tables.query.model import Query
from llmcalc.tables.worker.limits import limited

# By what each looks for, with those that most often show a real fault first.
PROBES: dict[str, Callable[[Subject], Iterable[Doubt]]] = {
    "values that match nothing": values.unmatched,
    "unrelated join keys": joins.unrelated_keys,
    "rows that a join repeats": joins.repeated_rows,
    "missing brackets": logic.missing_brackets,
    "a contradiction": logic.contradiction,
    "a misread value in quotes": logic.misread_values,
    "things counted twice": counts.counted_twice,
    "rows ranked in place of totals": counts.ranked_rows,
    "unmatched rows in a count": counts.counted_absence,
    "equal amounts merged": joins.merged_amounts,
    "what the question asks": against_the_question,
    "mixed units": totals.mixed_units,
    "spellings that a filter misses": values.missed_spellings,
    "letter case in a pattern": values.missed_case,
    "spellings grouped apart": values.split_groups,
    "empty cells in a filter": empties.dropped_by_negation,
    "empty cells in a sum": empties.dropped_by_addition,
    "rows that a join drops": joins.dropped_rows,
    "merged years": periods.merged_years,
    "an average of averages": totals.averaged_averages,
    "a summed balance": totals.summed_balance,
    "ties": ties.cut_ties,
    "repeated rows": totals.double_entries,
    "a partial period": periods.partial_period,
}
_MANY_ROWS = 5_000_000  # from here on, probes get time in proportion to the query's own
_MOST_DOUBTS = 6


def probe(
    db: Connection,
    result: QueryResult,
    query: Query,
    inquiry: Inquiry,
    options: Options,
) -> tuple[Doubt, ...]:
    def fetch(sql: str) -> list[Row]:
        if time.monotonic() > deadline:
            raise TimeoutError
        try:
            return db.execute(sql).fetchall()
        except duckdb.DataError as error:
            raise ArithmeticError from error

    subject = Subject(query, result, inquiry, fetch)
    seconds = options.query_seconds - inquiry.spent
    if sum(table.rows for table in subject.tables) > _MANY_ROWS:
        seconds = min(seconds, _share(inquiry))
    deadline = time.monotonic() + seconds
    doubts: list[Doubt] = []
    skipped: list[str] = []
    with limited(replace(options, query_seconds=seconds), db.interrupt):
        for name, run in PROBES.items():
            try:
                doubts += run(subject)
            except Exception:  # whatever stopped it, it has not passed
                skipped.append(name)
    doubts += _warned(subject)
    doubts = list({doubt.text: doubt for doubt in doubts}.values())[:_MOST_DOUBTS]
    if skipped:
        cause = "time ran out" if time.monotonic() > deadline else "that failed on this query"
        names = listed(skipped if len(skipped) <= 3 else [*skipped[:2], "other faults"], "or")
        doubts.append(unchecked(f"The query was not checked for {names}: {cause}."))
    return tuple(doubts)


def _share(inquiry: Inquiry) -> float:
    """A model's query gets longer: it is more often wrong, and the wait is for the model anyway."""
    if inquiry.question.text:
        return max(2.0, 3 * inquiry.spent)
    return max(0.1, inquiry.spent / 5)


def _warned(subject: Subject) -> Iterator[Doubt]:
    """The load warnings that no probe judges better."""
    compared = set(comparison_warnings(subject.query))
    for warning in (warning for warning in subject.result.warnings if warning not in compared):
        if warning.quoted or not totals.minds_units(subject, warning.column):
            yield from_warning(warning, subject.inquiry.quoting)

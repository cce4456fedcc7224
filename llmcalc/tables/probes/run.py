"""Reads and questions one query wherever its data is, within the time that the query left."""

import time
from collections.abc import Callable, Iterable, Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.text import listed
from llmcalc.tables.model import QueryResult
from llmcalc.tables.probes import (
    counts,
    definitions,
    empties,
    empty_period,
    logic,
    mixed_rows,
    periods,
    ties,
    totals,
    values,
)
from llmcalc.tables.probes.comparisons import comparison_warnings
from llmcalc.tables.probes.inquiry import Findings, Inquiry, from_warning, unchecked
from llmcalc.tables.probes.subject import Fetch, Row, Subject
from llmcalc.tables.query.model import Query
from llmcalc.tables.query.reading import in_words
from llmcalc.tables.rows import dropped, keys, repeats
from llmcalc.tables.rows.account import row_account
from llmcalc.tables.rows.partners import is_costly


def _against_the_question(subject: Subject) -> Iterable[Doubt]:
    if not subject.question.text:
        return ()
    from llmcalc.tables.accounts.run import against_the_question  # slow to import

    return against_the_question(subject)


# By what each looks for, with those that most often show a real fault first.
PROBES: dict[str, Callable[[Subject], Iterable[Doubt]]] = {
    "your definitions": definitions.against_definitions,
    "a period with no rows": empty_period.empty_period,
    "values that match nothing": values.unmatched,
    "unrelated join keys": keys.unrelated_keys,
    "rows that a join repeats": repeats.repeated_rows,
    "rules that overlap": repeats.overlapping_rules,
    "keys spelt in two ways": keys.near_keys,
    "a total of only some rows": dropped.limited_totals,
    "missing brackets": logic.missing_brackets,
    "a contradiction": logic.contradiction,
    "a test with no effect": logic.tautology,
    "a misread value in quotes": logic.misread_values,
    "unmatched rows in a count": counts.counted_absence,
    "equal amounts merged": repeats.merged_amounts,
    "what the question asks": _against_the_question,
    "totals among their parts": mixed_rows.totals_among_parts,
    "mixed units": totals.mixed_units,
    "spellings that a filter misses": values.missed_spellings,
    "letter case in a pattern": values.missed_case,
    "spellings grouped apart": values.split_groups,
    "empty cells in a filter": empties.dropped_by_negation,
    "empty cells in a sum": empties.dropped_by_addition,
    "empty cells in a mean": empties.counted_as_zero,
    "rows that a join drops": dropped.dropped_rows,
    "days that an offset shifts": mixed_rows.shifted_days,
    "merged years": periods.merged_years,
    "an average of averages": totals.averaged_averages,
    "a summed balance": totals.summed_balance,
    "ties": ties.cut_ties,
    "repeated rows": totals.double_entries,
    "a partial period": periods.partial_period,
}
_MANY_ROWS = 5_000_000  # from here on, probes get time in proportion to the query's own
_MOST_DOUBTS = 6


def examine(
    query: Query, result: QueryResult, inquiry: Inquiry, fetch: Fetch, deadline: float
) -> Findings:
    """No statement starts after `deadline`, by `time.monotonic`. The caller stops one that runs."""

    def in_time(sql: str) -> list[Row]:
        if time.monotonic() > deadline:
            raise TimeoutError
        return fetch(sql)

    subject = Subject(query, result, inquiry, in_time)
    doubts: list[Doubt] = []
    skipped: list[str] = []
    lines = [result.reading or in_words(query, name_tables=True).text]
    for name, run in PROBES.items():
        try:
            doubts += (found := list(run(subject)))
        except Exception:  # whatever stopped it, it has not passed
            skipped.append(name)
            continue
        if found and run is repeats.repeated_rows and is_costly(subject):
            # It must be written again, so its tables are spared the other passes.
            lines.append("Its rows were not counted: the join repeats them.")
            return Findings("\n".join(lines), (*doubts, *_warned(subject)))
    doubts += _warned(subject)
    doubts = list({doubt.text: doubt for doubt in doubts}.values())[:_MOST_DOUBTS]
    if skipped:
        cause = "time ran out" if time.monotonic() > deadline else "that failed on this query"
        names = listed(skipped if len(skipped) <= 3 else [*skipped[:2], "other faults"], "or")
        doubts.append(unchecked(f"The query was not checked for {names}: {cause}."))
    try:
        lines += row_account(subject)  # those before a failure are kept
    except Exception:
        cause = "time ran out" if time.monotonic() > deadline else "that failed on this query"
        lines.append(
            f"{'Nothing more was' if lines[1:] else 'Its rows were not'} counted: {cause}."
        )
    return Findings("\n".join(lines), tuple(doubts))


def time_allowed(query: Query, inquiry: Inquiry, query_seconds: float) -> float:
    """A model's query gets longer: it is more often wrong, and the wait is for the model anyway."""
    left = query_seconds - inquiry.spent
    tables = {source.table for inner in query.all() for source in inner.sources}
    if sum(table.rows for table in tables if table) <= _MANY_ROWS:
        return left
    if inquiry.question.text:
        return min(left, max(2.0, 3 * inquiry.spent))
    return min(left, max(0.1, inquiry.spent / 5))


def _warned(subject: Subject) -> Iterator[Doubt]:
    """The load warnings that no probe judges better."""
    compared = set(comparison_warnings(subject.query))
    for warning in (warning for warning in subject.result.warnings if warning not in compared):
        if warning.quoted or not totals.minds_units(subject, warning.column):
            yield from_warning(warning, subject.inquiry.quoting)

"""Compares one query with its question."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.tables.accounts import (
    bounds,
    columns,
    conditions,
    follow_ups,
    logic,
    measures,
    money,
    patterns,
    periods,
    rankings,
    values,
)
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.probes.subject import Subject

# Each notes on the tally what it has accounted for, so the order matters.
_ACCOUNTS = (
    conditions.named_conditions,
    values.named_values,
    periods.named_periods,
    periods.times_from_today,
    periods.mean_per_period,
    bounds.stated_bounds,
    bounds.compared_the_same_way,
    values.named_numbers,
    follow_ups.kept_from_before,
    measures.asked_measures,
    measures.counted_twice,
    money.asked_direction,
    money.quantity_times_price,
    money.rows_for_units,
    rankings.asked_rankings,
    rankings.asked_limit,
    rankings.ranked_rows,
    columns.asked_groups,
    columns.named_columns,
    columns.merged_namesakes,
    columns.repeated_lines,
    columns.unasked_joins,
    logic.asked_logic,
    logic.asked_negation,
    patterns.whole_names,
)


def against_the_question(subject: Subject) -> Iterator[Doubt]:
    tally = Tally(subject, subject.question)
    if not tally.tables:
        return
    for account in _ACCOUNTS:
        yield from account(tally)
    unasked = list(conditions.unasked_conditions(tally))
    yield from unasked or values.unused_names(tally)  # an assumption may stand for the name

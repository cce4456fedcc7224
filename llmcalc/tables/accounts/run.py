"""Compares one query with its question."""

from collections.abc import Iterator

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.accounts import bounds, measures, periods, values
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.probes.subject import Subject

_ACCOUNTS = (
    values.named_values,
    periods.named_periods,
    bounds.stated_bounds,
    measures.asked_measures,
)


def against_the_question(subject: Subject) -> Iterator[Doubt]:
    question = subject.question
    if not question.text:
        return
    tally, used = Tally(subject), " ".join(subject.inquiry.used).lower()
    # A comparison, or a question in several parts, may take a query for each.
    has_parts = Cue.COMPARES in question.cues or "?" in question.text.rstrip("? ")
    for doubt in (doubt for account in _ACCOUNTS for doubt in account(tally)):
        if not doubt.words or not (has_parts or doubt.words.lower() in used):
            yield doubt

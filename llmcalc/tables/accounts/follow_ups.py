"""Question to working, for a follow-up: "And in 2025?" keeps what it does not change."""

from collections.abc import Iterator
from dataclasses import replace

from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Cue
from llmcalc.tables.accounts import bounds, periods
from llmcalc.tables.accounts.tally import Tally
from llmcalc.tables.accounts.values import named_values


def kept_from_before(tally: Tally) -> Iterator[Doubt]:
    """What the last question named is dropped only by naming another of its sort."""
    question = tally.asked
    if Cue.FOLLOWS_UP not in question.cues or Cue.OVERALL in question.cues or not question.earlier:
        return
    before = Tally(tally.subject, question.earlier[-1])
    spoken_of = {cell.column for cell in tally.question.cells}
    spoken_of |= {name.column for name in tally.question.columns}
    spoken_of |= {c.stored.info.name for c in tally.explained if c.stored}
    replaced = {cell.text for cell in before.question.cells if cell.column in spoken_of}
    doubts = [doubt for doubt in named_values(before) if doubt.words not in replaced]
    if not (question.periods or Cue.RELATIVE_TIME in question.cues or question.groupings):
        doubts += periods.named_periods(before)
    if not question.amounts:
        doubts += bounds.stated_bounds(before)
    for words in dict.fromkeys(doubt.words for doubt in doubts if doubt.words):
        text = f'It is assumed that "{words}", from your last question, no longer applies.'
        advice = "If it still does, keep that filter."
        doubt = tally.subject.doubt("assumed_condition", text, advice, mendable=False)
        yield replace(doubt, clearable=True, words=words)

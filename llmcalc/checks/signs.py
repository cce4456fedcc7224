"""A negative amount of something that cannot be negative."""

from collections.abc import Iterator

from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.kinds import SHARES
from llmcalc.core.question import Cue
from llmcalc.figures.finder import figures_in
from llmcalc.figures.question import parse_question


def negative_amount(working: Working) -> Iterator[Doubt]:
    question = parse_question(working.question)
    if working.reads_tables or Cue.SIGNED in question.cues:
        return
    if len(question.amounts) < 2:
        return  # a follow-up says too little about what is being computed
    # "You are $30 short" states -30 knowingly.
    explained = {
        figure.source
        for figure in working.answer.figures
        for mention in figures_in(figure.text, everything=True)[:1]
        if not isinstance(mention.value, str) and mention.value > 0
    }
    for value in working.calculations:
        is_negative = (value.number or "").startswith("-") and value.kind not in SHARES
        is_computed = len(value.literals) + len(value.inputs) > 1
        if is_negative and is_computed and value.result in working.used - explained:
            text = f"{value.result} comes to {value.text}, but an amount cannot be negative."
            advice = f"{text} Check the order of the subtraction and the units."
            yield Doubt("negative_amount", text, value.result, advice)
            return

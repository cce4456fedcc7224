"""A number in the question, or a result, that plays no part in the answer."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from llmcalc.checks.standing import open_gaps
from llmcalc.checks.working import Working
from llmcalc.core.doubts import Doubt
from llmcalc.core.question import Amount, Cue, Question
from llmcalc.core.results import ResultValue
from llmcalc.figures.arithmetic import parse
from llmcalc.figures.finder import figures_in
from llmcalc.figures.question import parse_question

_SCALES = [Fraction(10) ** power for power in (0, 2, -2, 3, -3, 6, -6, 9, -9)]
_LONGEST = 60  # characters; a longer number is compared with nothing
_TIME_FACTORS = {"year": "12 52 365", "month": "1/12", "week": "7", "hour": "60", "minute": "1/60"}
_BY_PERIOD = re.compile(r"(?i)month|quarter|week|daily|mortgage|loan")
_PARTS: dict[tuple[str, ...], int] = {
    ("hour", "minute"): 60,
    ("h", "min"): 60,
    ("minute", "second"): 60,
    ("year", "month"): 12,
    ("week", "day"): 7,
    ("feet", "inche"): 12,
    ("foot", "inche"): 12,
    ("ft", "in"): 12,
    ("lb", "oz"): 16,
    ("pound", "ounce"): 16,
}
_CONTRAST = re.compile(
    r"(?i)\b(?:no|not|but|than|instead|wrong|incorrect|differ\w*|whereas|however|actual\w*|short"
    r"|vs|versus|against|above|below|exceed\w*|target|budget|goal)\b|n['’]t"
)


def unused_number(working: Working) -> Iterator[Doubt]:
    if not (working.reads_tables or working.calculations):
        return
    question = parse_question(working.question)
    asked = [m for m in question.amounts if not m.is_label and m.value not in (0, 1)]
    if working.reads_tables:  # the queries have accounted for the others
        left = {gap.words for gap in open_gaps(working) if gap.kind == "unused_number"}
        asked = [m for m in asked if m.text in left and not _is_set_against_a_result(m, working)]
    quoted = _stated(figure.text for figure in working.answer.figures)
    values = [value for result in working.results for value in result.values]
    queried = {value.result for value in values if value.tables and not value.calculated}
    known = operands(value for value in values if value.result not in queried)
    known |= _numbers(value.number for value in values)
    if any(figure.source == "equation" for figure in working.answer.figures):
        known |= quoted
    known |= _converted(question, known)
    unused = [m for m in asked if not _is_in(m, known)]
    if unused:  # "at 5% and not 6.5%" names a number of an earlier question
        earlier = operands(v for v in working.graph.values.values() if v.result not in queried)
        behind = (working.graph.values.get(name) for name in working.used)
        earlier |= _numbers(value.number for value in behind if value)
        unused = [m for m in unused if not _is_in(m, earlier)]
    # An answer may compare its result with a threshold without computing anything.
    unused = [m for m in unused if not (m.bound and _is_in(m, quoted))]
    is_selection = len(unused) > max(3, len(asked) / 2)  # a few were picked from a pasted list
    if unused and not is_selection:
        listed = ", ".join(dict.fromkeys(mention.text for mention in unused))
        text = f"The working never uses {listed} from your question."
        if working.reads_tables and all(_is_in(m, quoted) for m in unused):
            text = f"The answer repeats {listed} from your question, and no result bears that out."
        advice = (
            f"No calculation used {listed} from the question. If it matters, calculate again "
            "with it. If it does not, keep your answer and say why."
        )
        # A model that cannot explain itself would use the number, fitting or not.
        yield Doubt("unused_number", text, None, advice, mendable=working.can_explain)


def _converted(question: Question, known: set[Fraction]) -> set[Fraction]:
    """The question's numbers that are there in another unit of time.

    360 is 30 years in months, 0.005 is 6% a year by the month, and 7.5 is 7 hours 30 minutes.
    """
    stated = _sizes(value for amount in question.amounts for value in amount.values)
    spare, found = known - stated, set[Fraction]()
    for amount in question.amounts:
        size = abs(Fraction(amount.value))
        factors = _TIME_FACTORS.get(amount.unit.lower().removesuffix("s"), "")
        if amount.is_percent and _BY_PERIOD.search(question.text):
            factors = "1/12 1/4 1/52 1/365"
        forms = {size * Fraction(factor) for factor in factors.split()}
        if spare & (forms | {1 + form for form in forms if amount.is_percent}):
            found.add(size)
    for first, second in pairwise(question.amounts):
        parts = _PARTS.get(tuple(a.unit.lower().removesuffix("s") for a in (first, second)))
        large, small = Fraction(first.value), Fraction(second.value)
        if parts and spare & {large + small / parts, large * parts + small}:
            found |= {large, small}
    return found


def _is_set_against_a_result(amount: Amount, working: Working) -> bool:
    """As in "220, not 950", or in a table of the stated and the actual."""
    text, figures = working.answer.text, working.answer.figures
    for figure in (figure for figure in figures if _is_in(amount, _stated([figure.text]))):
        start, end = text.rfind("\n", 0, figure.start) + 1, f"{text}\n".index("\n", figure.end)
        is_beside = any(start <= other.start < end and other.results for other in figures)
        if _CONTRAST.search(text, start, end) or (is_beside and "|" in text[start:end]):
            return True
    return Cue.YES_OR_NO in parse_question(working.question).cues and text.lstrip("*").startswith(
        "No"
    )


def unused_result(working: Working) -> Iterator[Doubt]:
    own = [value for value in working.calculations if value.number and not value.tables]
    if not any(value.result in working.used for value in own):
        return
    used = _used(own, working)
    kept = [value for name in used if (value := working.graph.values.get(name))]
    typed = operands(kept)
    known = typed | _numbers(value.number for value in kept)
    known |= _stated([working.question])
    read = {name for result in working.results for v in result.values for name in v.inputs}
    redone = working.results[: working.revised] if working.results[working.revised :] else ()
    before_retry = {value.result for result in redone for value in result.values}
    for value in own:
        if value.result in used | read | before_retry or _is_replaced(value, working):
            continue
        brought = operands([value]) - typed - {Fraction(n) for n in (0, 1, 2, 100)}
        brings_more = bool(brought) or not set(value.inputs) <= used
        # The last step may go past the answer, or only confirm a number that is known.
        goes_further = value is own[-1] and not _is_near(value, known)
        if brings_more or goes_further:
            name = f"{value.result} ({value.variable})" if value.variable else value.result
            text = f"{name} came to {value.text}, and the answer does not use it."
            advice = f"{text} If it belongs in the answer, use it. If not, keep your answer."
            yield Doubt("unused_result", text, value.result, advice, mendable=working.can_explain)
            return


def _used(own: list[ResultValue], working: Working) -> set[str]:
    """A retyped result counts as used, even where an equal number could be its source too."""
    used, typed = set(working.used), set[Fraction]()
    for value in reversed(own):
        if value.result in used or not typed.isdisjoint(_numbers([value.number])):
            used |= {value.result, *value.inputs}
            typed |= operands([value])
    return used


def _is_replaced(value: ResultValue, working: Working) -> bool:
    """It was done again: under the same name, or with a number that the model had made up."""
    renamed = value.variable and working.graph.scope[value.variable] != value.result
    return bool(renamed or value.assumptions)


def _is_in(amount: Amount, known: set[Fraction]) -> bool:
    """Whether it is there in some form: 15% as 0.15, 15, 1.15 or 0.85, and 40 cents as 0.4."""
    if amount.parts and all(_is_in(part, known) for part in amount.parts):
        return True
    for size in _sizes(amount.values):
        forms = [size * scale for scale in _SCALES[: 2 if amount.is_percent else None]]
        if amount.is_percent or isinstance(amount.value, Fraction):
            changed = (1 + size, abs(1 - size))
            forms += [*changed, *(100 * form for form in changed), 1 / size if size else size]
        if not known.isdisjoint(forms):
            return True
    return False


def _is_near(value: ResultValue, known: set[Fraction]) -> bool:
    """Whether it is a known number, but for rounding or a change to a percentage."""
    sizes = [size * scale for size in _numbers([value.number]) for scale in _SCALES[:3]]
    return not sizes or any(abs(size - other) <= other / 200 for size in sizes for other in known)


def operands(values: Iterable[ResultValue]) -> set[Fraction]:
    return _numbers({literal for value in values for literal in value.literals})


def _stated(texts: Iterable[str]) -> set[Fraction]:
    mentions = (mention for text in texts for mention in figures_in(text, everything=True))
    return _sizes(reading.value for mention in mentions for reading in mention.readings)


def _numbers(texts: Iterable[str | None]) -> set[Fraction]:
    return _sizes(parse(text) for text in texts if text and len(text) <= _LONGEST)


def _sizes(numbers: Iterable[Decimal | Fraction | str | None]) -> set[Fraction]:
    return {
        abs(Fraction(number))
        for number in numbers
        if isinstance(number, Fraction)
        or (isinstance(number, Decimal) and abs(number.adjusted()) <= _LONGEST)
    }

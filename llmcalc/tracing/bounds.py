"""Figures that state a bound: "over 318,000", "under 5%", or an end of "10–15%"."""

import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.arithmetic import Number, significant_digits, size
from llmcalc.figures.mention import COUNTS, Mention, Reading
from llmcalc.figures.periods import is_amount
from llmcalc.tracing.context import sentence_around
from llmcalc.tracing.matching import agrees
from llmcalc.tracing.sources import Source, Sources

_CLOSE = 0.2  # how far a bound on a whole column may be from its nearest cell
_BEFORE = re.compile(
    r"""\b(?: (?P<above>over|above|(?:more|greater|higher|larger)\ than|at\ least|exceed\w*
                |top(?:s|ped|ping)|surpass\w*|north\ of|upwards\ of|in\ excess\ of)
           | (?P<below>under|below|(?:less|fewer|lower|smaller)\ than|at\ most|up\ to|within
                |sh(?:y|ort)\ of)
    )\ (?:the\ )?\Z | (?P<greater>[>≥]\ ?\Z) | (?P<less>[<≤]\ ?\Z)""",
    re.VERBOSE | re.IGNORECASE,
)
_AFTER = re.compile(
    r"(?P<above>\+(?! ?[\d(])| or (?:more|above|higher))|(?P<below> or (?:less|fewer|below|lower))"
)
_A_DURATION = re.compile(r" (?:year|quarter|month|week|day|hour|minute)s?\b")
_SURELY_A_BOUND = re.compile(r"\b(?:just|well|slightly|little|bit|takes?|took|is|was) over \Z")
_NUMBER = rf"[{CURRENCY_SIGNS}]?\d[\d,.]*[%kKMB]?"
_LOW_END = re.compile(rf"(?:–| – | to |-| and ){_NUMBER}(?![\d,.]* ?[=≈*/+×])")
_RANGING = r"\b(?i:between|rang\w+ from) (?:about |roughly )?"
_HIGH_END = re.compile(rf"(?:{_NUMBER}(?:–| – |-)|{_RANGING}{_NUMBER} (?:and|to) )\Z")
_OPENS_A_RANGE = re.compile(rf"{_RANGING}\Z")
_NO_BOUND = re.compile(r"\b(?:add|sum|round|go|went|mov)\w* up to \Z")
_NEGATED = re.compile(r"(?:\b(?:no|not|none|never|neither|nobody)|n['’]t)\b[^,:]*\Z", re.IGNORECASE)
_OF_ALL = re.compile(
    r"\b(?:all|every\w*|each|always|none|never|nobody|no (?!more|less|fewer))", re.I
)
_OF_SOME = re.compile(r"\b(?:but|except|other|almost|nearly|not all|top|remaining)\b", re.I)


class Bound(NamedTuple):
    is_lower: bool
    is_of_all: bool = False  # "every region is above 5"

    def holds(self, value: Number | str, limit: Number | str) -> bool:
        if isinstance(value, str) or isinstance(limit, str):
            return False
        return size(value) >= size(limit) if self.is_lower else size(value) <= size(limit)


def stated_bound(text: str, mention: Mention) -> Bound | None:
    word = _BEFORE.search(text, max(0, mention.start - 20), mention.start)
    word = word or _AFTER.match(text, mention.end)
    if not word or not is_amount(mention) or mention.text[0] in "-−":
        return None
    before = sentence_around(text, mention)[0]
    is_preposition = word[0].lower().startswith("over") and _A_DURATION.match(text, mention.end)
    if (is_preposition and not _SURELY_A_BOUND.search(before)) or not before.strip(" >"):
        return None if word.start() < mention.start else Bound(word.lastgroup == "above")
    if _NO_BOUND.search(before):
        return None
    is_lower = (word.lastgroup in ("above", "greater")) != bool(_NEGATED.search(before))
    return Bound(is_lower, bool(_OF_ALL.search(before)) and not _OF_SOME.search(before))


def end_of_range(text: str, mention: Mention) -> Bound | None:
    """Only a round number is taken for one, so that a miscopied end is not."""
    if not isinstance(mention.value, Decimal) or len(significant_digits(mention.value)) > 2:
        return None
    before, after = sentence_around(text, mention)
    if _HIGH_END.search(before) and not re.match(" ?[=≈*/+×]", after):
        return Bound(is_lower=False)
    joint = _LOW_END.match(after)
    is_low = joint and (not joint[0].startswith((" to", " and")) or _OPENS_A_RANGE.search(before))
    return Bound(is_lower=True) if is_low else None


def bounded(
    bound: Bound, mention: Mention, text: str, results: Sources, fits: Callable[[Source], bool]
) -> tuple[Source, bool] | None:
    """The result that a bound is about, and whether it is true of it.

    That is the nearest result within a factor of two, or another cell of its column.
    """
    near = [
        (source, reading)
        for reading in mention.readings
        if isinstance(limit := reading.value, Decimal) and limit > 0 and abs(limit.adjusted()) < 100
        for source in results.between(limit / 2, limit * 2)
        if source.sense not in COUNTS and agrees(source, reading, mention, text) and fits(source)
    ]
    if not near:
        return None
    near.sort(key=_distance)
    nearest = near[0][0]
    for source, reading in near:
        cell = source.cell
        if cell and bound.is_of_all:
            is_meant = source is nearest or _distance((source, reading)) < _CLOSE
            numbers: Sequence[Number | str] = cell.table.numbers(cell.column)
        else:
            is_alike = cell and nearest.cell and cell.column == nearest.cell.column
            is_meant, numbers = source is nearest or bool(is_alike), [source.value]
        if is_meant and all(bound.holds(number, reading.value) for number in numbers):
            return source, True
    return nearest, False


def _distance(pair: tuple[Source, Reading]) -> float:
    source, reading = pair
    return abs(abs(float(source.value)) / float(reading.value) - 1)

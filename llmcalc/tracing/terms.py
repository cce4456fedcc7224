"""Figures that claim no result: terms of a formula, conventions and suppositions."""

import re
from collections.abc import Sequence
from decimal import Decimal

from llmcalc.core.digits import EXACT
from llmcalc.figures.arithmetic import Number, last_place, significant_digits, size
from llmcalc.figures.mention import Mention, Reading
from llmcalc.tracing.context import is_claim, is_operand, sentence_around
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.operands import lineage_of
from llmcalc.tracing.sources import Source

Unsourced = dict[Number | str, str]

_UNIT_RATE = re.compile(r" [A-Za-z]+(?: [A-Za-z]+)? (?:[=≈]|is|equals) ")
_CALENDAR = re.compile(
    r"(?:12[ -]month|52[ -]week|36[56][ -]day|7[ -]day|24[ -]hour|60[ -](?:minute|second)"
    r"|4[ -]quarter)s?\b(?P<in_a_whole>(?: (?:in an?|an?|per) |/)(?:year|week|day|hour|minute))?"
)
_OF_A_WHOLE = re.compile(r"\b(?:of|of the|all|last|past|full) \Z", re.IGNORECASE)
_STATISTICAL = re.compile(r"middle 50%|50th percentile|9[059]% (?:confidence|CI\b|level|signif)")
_ADDS_UP = re.compile(r"\W*\|\W*total|.*\b(?:add|sum|total)\w*(?: up)? to (?:exactly )?\Z", re.I)
_SCALE_END = re.compile(r"\b(?:perfect|no (?:\w+ )?(?:relationship|correlation)|none at all)")
_SUPPOSING = re.compile(
    r"(?:\b(?:if|suppose|supposing|imagine|unless|were you to)\b"
    r"(?:(?!\b(?:then|would|will|you['’](?:d|ll))\b)[^,:])*"
    r"|\b(?:want me to|like me to|shall I|I (?:can|could) (?:also )?(?:re-?)?"
    r"(?:run|do|model|try|show|calculate|compute|work))\b[^:]*|(?:, say,|\be\.g\.,?) )\Z",
    re.IGNORECASE,
)
_ASSUMING = re.compile(r"\bassum", re.IGNORECASE)
_PERIODS_A_YEAR = (1, 2, 4, 12, 52, 365)


def quoted(mention: Mention, text: str, quotable: Unsourced) -> Source | None:
    """A number that a calculation assumed, where the answer says so."""
    for reading in mention.readings:
        value = reading.value if isinstance(reading.value, str) else size(reading.value)
        # The 12 of `x * 12` is no 12%, though that of `x * 12/100` is.
        if value in quotable and (reading.sense != "percent" or Decimal(100) in quotable):
            lineage = lineage_of("", [], [quotable[value]])
            if lineage.assumptions:
                return Source(value, "assumption", mention.text, lineage)
            if is_operand(text, mention) or not is_claim(text, mention):
                return Source(value, "constant", mention.text, lineage)
    return None


def is_constant(mention: Mention, text: str) -> bool:
    """Whether it is like the 1 of "1 + r", the 100% of a total row, or "4 of the 12 months"."""
    before, after = sentence_around(text, mention)
    is_plain = mention.text.removesuffix("%") == "100" or mention.text in ("0", "1", "2")
    if is_plain and is_operand(text, mention):
        return True
    if mention.text == "1" and _UNIT_RATE.match(after):
        return True
    if mention.text.lstrip("-−") in ("0", "1") and _SCALE_END.search(before + after):
        return not is_claim(text, mention)
    if mention.text in ("0%", "100%") and _ASSUMING.search(before):
        return True
    if mention.value == 1 and "%" in mention.text and _ADDS_UP.match(before):
        return True
    if period := _CALENDAR.match(text, mention.start):
        return bool(period["in_a_whole"] or _OF_A_WHOLE.search(before))
    return any(_STATISTICAL.match(text, max(0, mention.start - back)) for back in (0, 7))


def is_supposed(mention: Mention, text: str, beside: Sequence[Source | None]) -> bool:
    """Whether it is a round number after "if", in a sentence that gives no result."""
    value = mention.value
    if not isinstance(value, Decimal) or len(significant_digits(value)) > 2:
        return False
    gives_a_result = any(source and source.lineage.results for source in beside)
    return not gives_a_result and bool(_SUPPOSING.search(sentence_around(text, mention)[0]))


def rate_behind(mention: Mention, evidence: Evidence) -> Source | None:
    """The user's rate that a formula's term restates: 7% for 1.07, or 6% a year for 1.005."""
    value = mention.value
    if not isinstance(value, Decimal) or not 0 < value < 2 or last_place(value) >= 0:
        return None
    # A long term may be rounded, as 0.005417 is.
    is_long = len(significant_digits(value)) > 3
    margin = Decimal((0, (5,), last_place(value) - 1)) if is_long else Decimal("1e-30")
    for rate in (value, EXACT.subtract(value, 1).copy_abs()):
        for periods in _PERIODS_A_YEAR:
            low, high = ((rate + sign * margin) * periods for sign in (-1, 1))
            rates = [*evidence.given.between(low, high), *evidence.given.equal_to(Reading(low))]
            if source := next((each for each in rates if each.sense == "ratio"), None):
                return source
    return None


def hour_behind(mention: Mention, text: str, evidence: Evidence) -> Source | None:
    """The cell that a whole hour stands for: 14 for "2 PM", and for the end of "2–3 PM"."""
    is_end = text.endswith(("–", "-", "– ", "- ", " to ", " and "), 0, mention.start)
    for reading in mention.readings:
        if hour := re.fullmatch(r"(\d\d):(00|59)", str(reading.value)):
            starts = [int(hour[1]), (int(hour[1]) - 1) % 24][: 1 + (is_end and hour[2] == "00")]
            for start in starts:
                for source in evidence.results.equal_to(Reading(Decimal(start))):
                    if source.cell and not source.unit and not source.currencies:
                        return source
    return None

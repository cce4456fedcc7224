"""Facts of the calendar and of units, which nobody would dispute."""

import re
from contextlib import suppress
from datetime import date, timedelta
from decimal import Decimal

from llmcalc.core.months import MONTHS
from llmcalc.figures.arithmetic import parse
from llmcalc.tracing.sources import Lineage

_YEARS = r"year|annu|month|quarter|\bp\.?a\b|\bapr\b|\byrs?\b|mortgage|salary|\bage"
_DAYS = r"\bdays?\b|daily|week|night"
_HOURS = r"hour|minute|second|\b(?:h|hrs?|mins?|secs?|mph|kph|[ap]m)\b|speed|pace|how long|\d:\d\d"
_METRIC = (
    r"kilo|milli|thousand|gram|lit(?:re|er)|met(?:re|er)|tonne|watt|byte"
    r"|(?:\b|\d)(?:[kmg][gmlwb]h?|k)\b"
)
_IMPERIAL = r"inch|f[eo][eo]t|yard|mile|pound|ounce|gallon|\b(?:ft|lbs?|oz|mph)\b"
_OWN_PERIODS = (
    r"fiscal|financial|\bfy|(?:tax|school|academic) year|season|spring|summer|autumn|winter"
)
# Before a month, which SQL has as a number.
_IN = r"\b(?:in|for|of|to|from|since|and|until|during) "
# Each number is a fact only where the user speaks of such things. Elsewhere 60 may be a price.
_FACTS = {
    _YEARS: "12 52 365 365.25 366",
    _DAYS: "7 24 52 365 365.25 366 1440 86400",
    _HOURS: "24 60 1440 3600 86400 3.6",
    _METRIC: "1000 1024 1000000",
    _IMPERIAL: "12 16 36 1760 5280 2.54 0.3048 1.609 1.60934 1.609344 2.2 2.20462 0.4536 3.785",
    "quarter": "3 4",
    "yard": "3",
    "dozen": "12",
    "[mb]illion": "1000 1000000 1000000000",
    "fahrenheit|celsius|°": "32 1.8 5 9 273.15",
}


def facts_for(text: str) -> set[Decimal]:
    """The numbers that are facts about what `text` speaks of."""
    text = text.lower()
    found = [numbers for words, numbers in _FACTS.items() if re.search(words, text)]
    if not re.search(_OWN_PERIODS, text):
        found += re.findall(r"\b(?:19|20)\d\d\b", text)  # a year stands for its months' ends
    found += [str(place) for place, month in enumerate(MONTHS, 1) if re.search(_IN + month, text)]
    return {Decimal(number) for numbers in found for number in numbers.split()}


def disputable(lineage: Lineage, facts: set[Decimal]) -> tuple[str, ...]:
    """The assumptions that are no such facts. The 12 of `12%` or of `80 * 12/100` is a rate."""
    is_rate = Decimal(100) in lineage.unsourced and not lineage.in_percent
    return tuple(
        text
        for text in lineage.assumptions
        if ((number := parse(text)) not in facts and not _bounds_a_month(text, facts))
        or text in lineage.slips
        or (is_rate and number is not None and number < 30)
    )


def _bounds_a_month(text: str, facts: set[Decimal]) -> bool:
    """Whether it is a date such as 2025-04-01, where a month of a year that the user named ends."""
    with suppress(ValueError, OverflowError):
        day = date.fromisoformat(text if "-" in text else "")
        sides = [(day, day + timedelta(step)) for step in (-1, 1)]
        return any(a.month != b.month and {a.year, b.year} & facts for a, b in sides)
    return False

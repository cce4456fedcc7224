"""Turn what the user typed and what tools returned into sources."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from llmcalc.tracing.figures import figures_in
from llmcalc.tracing.matching import matches
from llmcalc.tracing.mention import Mention
from llmcalc.tracing.numbers import brief, last_place, parse
from llmcalc.tracing.sources import GIVEN, Lineage, Source, Sources
from llmcalc.tracing.words import implied_numbers
from llmcalc.transcript import Value

_FLOAT_DIGITS = 15
_ANY_DIGIT = re.compile(r"\d")


def sources_of_user(text: str, origin: str) -> Iterator[Source]:
    """The user's figures, and what a calculation needs to make use of them."""
    for words, number in implied_numbers(text):
        yield Source(number, origin, words)
    for mention in figures_in(text, everything=True):
        yield from _sources_of(mention, origin, GIVEN)
        if isinstance(mention.value, str):  # date(2026, 3, 3), 17 - 9
            for field in re.findall(r"\d+", mention.value):
                yield Source(Decimal(field), origin, mention.text, sense="operand")
        elif re.fullmatch(r"\d{1,3}\.\d{3}", mention.text):  # where the point groups thousands
            yield Source(
                Decimal(mention.text.replace(".", "")), origin, mention.text, sense="operand"
            )


def sources_in_text(text: str, origin: str, lineage: Lineage) -> Iterator[Source]:
    for mention in figures_in(text, everything=True):
        yield from _sources_of(mention, origin, lineage)


def sources_in_values(values: Sequence[Value], lineage: Lineage) -> Iterator[Source]:
    """Each value's number, then the other figures that its text shows: "Route 66", "1 h 30 min"."""
    numbers = [source for value in values for source in _number_of(value, lineage)]
    yield from numbers
    wordy = [
        v for v in values if v.text.removeprefix("≈ ") != v.number and _ANY_DIGIT.search(v.text)
    ]
    shelf = Sources()
    for source in numbers if wordy else ():
        shelf.add(source)
    for value in wordy:
        for mention in figures_in(value.text, everything=value.number is None):
            # A number's text is rounded from it, and must not pass for a second, exact source.
            found = (matches(shelf, mention, "", rounded, True) for rounded in (False, True))
            if not any(next(sources, None) for sources in found):
                yield from _sources_of(mention, value.name, lineage)


def _number_of(value: Value, lineage: Lineage) -> Iterator[Source]:
    if value.number is None:
        return
    number = parse(value.number)
    if number is None:  # a date, perhaps with a time
        yield from sources_in_text(value.number, value.name, lineage)
        return
    certified = None
    if not value.exact and isinstance(number, Decimal):
        certified = last_place(number)
        if "≈" not in value.text:  # a float that prints as 2.5 is also 2.50
            certified = min(certified, number.adjusted() - _FLOAT_DIGITS + 1)
    yield Source(number, value.name, brief(value.text), lineage, "", certified)
    if isinstance(number, Fraction) and "/" in value.text:
        for term in (number.numerator, number.denominator):
            yield Source(Decimal(term), value.name, brief(value.text), lineage, "operand")


def _sources_of(mention: Mention, origin: str, lineage: Lineage) -> Iterator[Source]:
    text = brief(mention.text)
    for part in mention.parts:
        is_date = (
            isinstance(mention.value, str) and not mention.may_be_parts and "…" not in mention.value
        )
        yield Source(part.value, origin, text, lineage, "operand" if is_date else "")
    for reading in mention.readings:
        yield Source(
            reading.value, origin, text, lineage, "" if reading.sense == "digits" else reading.sense
        )

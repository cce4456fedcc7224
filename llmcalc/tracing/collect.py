"""Turn what the user typed and what tools returned into sources."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from llmcalc.core.kinds import Kind
from llmcalc.core.transcript import ResultValue, Table
from llmcalc.figures.arithmetic import brief, last_place, negated, parse
from llmcalc.figures.finder import figures_in
from llmcalc.figures.mention import COUNTS, Mention, Sense
from llmcalc.figures.words import implied_numbers
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.sources import GIVEN, Lineage, Source
from llmcalc.tracing.units import CELL, COUNT, sign_of

_FLOAT_DIGITS = 15
_SENSES: dict[Kind, Sense] = {Kind.RATIO: "ratio", Kind.PERCENTAGE: "percent"}
_UNKNOWN = re.compile(r"\d[xyz](?![a-z\d])|\b[xyz][²³^]")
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
        elif _is_subtracted_term(text, mention):  # 2x² - 3x has a coefficient of -3
            yield Source(negated(mention.value), origin, mention.text)
        elif re.fullmatch(r"\d{1,3}\.\d{3}", mention.text):  # where the point groups thousands
            yield Source(
                Decimal(mention.text.replace(".", "")), origin, mention.text, sense="operand"
            )


def _is_subtracted_term(text: str, mention: Mention) -> bool:
    has_minus = text.endswith(("- ", "− ", "-", "−"), 0, mention.start)
    around = text[max(0, mention.start - 40) : mention.end + 40]
    return has_minus and "=" in around and bool(_UNKNOWN.search(around))


def sources_in_text(text: str, origin: str, lineage: Lineage) -> Iterator[Source]:
    for mention in figures_in(text, everything=True):
        yield from _sources_of(mention, origin, lineage)


def sources_in_values(values: Sequence[ResultValue], lineage: Lineage) -> Iterator[Source]:
    """Each value's number, then the other figures that its text shows: "Route 66", "1 h 30 min"."""
    numbers = [source for value in values for source in _number_of(value, lineage)]
    yield from numbers
    wordy = [
        v for v in values if v.text.removeprefix("≈ ") != v.number and _ANY_DIGIT.search(v.text)
    ]
    known = Evidence.of(numbers if wordy else ())
    for value in wordy:
        for mention in figures_in(value.text, everything=value.number is None):
            # A number's text is rounded from it, and must not pass for a second, exact source.
            is_cell = value.number is None and value.row is not None
            if is_cell or not known.for_figure(mention, value.text):
                yield from _sources_of(mention, value.name, lineage)


def sources_of_rows(table: Table) -> Iterator[Source]:
    """What lets an answer say "these 5 rows" and "the top 3"."""
    shown = len(table.rows)
    text = f"{shown} rows"
    yield Source(Decimal(shown), table.name, text, sense="rows")
    yield from (Source(Decimal(n), table.name, text, sense="rank") for n in range(1, shown + 1))


def _number_of(value: ResultValue, lineage: Lineage) -> Iterator[Source]:
    if value.number is None:
        return
    number = parse(value.number)
    if number is None:  # a date, perhaps with a time
        yield from sources_in_text(value.number, value.name, lineage)
        return
    certified = None
    if not value.exact and isinstance(number, Decimal):
        certified = last_place(number)
        if value.floating:  # one that prints as 2.5 is also 2.50
            certified = min(certified, number.adjusted() - _FLOAT_DIGITS + 1)
    # 45/60 is 75% and not 0.75%. But 6/12 may be 0.5%, if the user's 6 was 6%.
    sense = "" if lineage.in_percent else _SENSES.get(value.kind, "")
    labels = (value.column, *value.labels) if value.column else value.labels
    text = brief(value.text)
    yield Source(number, value.name, text, lineage, sense, certified, _unit_of(value), labels)


def _unit_of(value: ResultValue) -> str:
    if value.kind is Kind.COUNT:
        return COUNT
    if value.kind is Kind.QUANTITY and value.unit:
        return value.unit
    return CELL if value.stored else ""


def _sources_of(mention: Mention, origin: str, lineage: Lineage) -> Iterator[Source]:
    text = brief(mention.text)
    # The 21 of a date may be computed with, but is no figure by itself.
    is_day = isinstance(mention.value, str) and not re.search("[…:]", mention.value)
    sense: Sense = "operand" if is_day and mention.form == "single" else ""
    is_given = origin in ("user", "memory", "today")  # a table has every day of the month
    for part in mention.parts if is_given or not sense else ():
        yield Source(part.value, origin, text, lineage, sense)
    for reading in mention.readings:
        sense = "" if reading.sense in COUNTS else reading.sense
        yield Source(reading.value, origin, text, lineage, sense, unit=sign_of(mention))

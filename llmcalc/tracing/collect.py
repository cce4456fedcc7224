"""Turn what the user typed and what tools returned into sources."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from llmcalc.core.digits import FLOAT_DIGITS
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue, Table
from llmcalc.figures.arithmetic import brief, last_place, negated, parse
from llmcalc.figures.finder import figures_in
from llmcalc.figures.mention import COUNTS, Mention, Sense
from llmcalc.figures.units import currencies_in, currencies_of, currency_named, unit_after
from llmcalc.figures.words import implied_numbers
from llmcalc.tracing.matching import Evidence
from llmcalc.tracing.result_tables import Cell, ResultTable
from llmcalc.tracing.shares import shares_of_result, shares_of_typed
from llmcalc.tracing.sources import EITHER, GIVEN, NEITHER, RATIO, Lineage, Shares, Source
from llmcalc.tracing.units import COUNT, PERCENTAGE, clash

_MEASURE = re.compile(r"[kcm]m|[km]g|ml|lbs?|oz|mph|km/h|miles?|(?:kilo)?(?:met(?:re|er)|gram)s?")
_UNKNOWN = re.compile(r"\d[xyz](?![a-z\d])|\b[xyz][²³^]")
_ANY_DIGIT = re.compile(r"\d")


def sources_of_user(text: str, origin: str) -> Iterator[Source]:
    """The user's figures, and what a calculation needs to make use of them."""
    for words, number in implied_numbers(text):
        yield Source(number, origin, words, shares=RATIO)
    for mention in figures_in(text, everything=True):
        yield from _sources_of(mention, text, origin, GIVEN, shares_of_typed(mention, text))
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


def sources_in_text(
    text: str, origin: str, lineage: Lineage, bare: Shares = EITHER
) -> Iterator[Source]:
    """`bare` is how a number with no sign of its own may be a percentage."""
    for mention in figures_in(text, everything=True):
        yield from _sources_of(mention, text, origin, lineage, bare)


def sources_in_values(
    values: Sequence[ResultValue],
    lineage: Lineage,
    table: ResultTable | None = None,
    asked: frozenset[str] = frozenset(),
) -> Iterator[Source]:
    """Each value's number, then the other figures that its text shows: "Route 66", "1 h 30 min".

    `asked` holds the currencies that the user has named, to which a value may have been converted.
    """
    numbers = [source for value in values for source in _number_of(value, lineage, table, asked)]
    yield from numbers
    wordy = [
        v for v in values if v.text.removeprefix("≈ ") != v.number and _ANY_DIGIT.search(v.text)
    ]
    if not wordy:
        return
    known = Evidence.of(numbers)
    for value in wordy:
        bare = NEITHER if value.tables or value.calculated or value.number else EITHER
        for mention in figures_in(value.text, everything=value.number is None):
            # A number's text is rounded from it, and must not pass for a second, exact source.
            is_cell = value.number is None and value.row is not None
            if is_cell or not _is_shown(mention, value.text, known):
                yield from _sources_of(mention, value.text, value.name, lineage, bare)


def _is_shown(mention: Mention, text: str, known: Evidence) -> bool:
    return bool(known.for_figure(mention, text, lambda source: not clash(source, mention, text)))


def sources_of_rows(table: Table) -> Iterator[Source]:
    """What lets an answer say "these 5 rows" and "the top 3"."""
    shown = len(table.rows)
    text = f"{shown} rows"
    yield Source(Decimal(shown), table.name, text, sense="rows")
    yield from (Source(Decimal(n), table.name, text, sense="rank") for n in range(1, shown + 1))


def _number_of(
    value: ResultValue, lineage: Lineage, table: ResultTable | None, asked: frozenset[str]
) -> Iterator[Source]:
    if value.number is None:
        return
    number = parse(value.number)
    if number is None:  # a date, perhaps with a time
        yield from sources_in_text(value.number, value.name, lineage, NEITHER)
        return
    certified = None
    if not value.exact and isinstance(number, Decimal):
        certified = last_place(number)
        if value.floating:  # one that prints as 2.5 is also 2.50
            certified = min(certified, number.adjusted() - FLOAT_DIGITS + 1)
    cell = None
    if table and value.column and value.row:
        cell = Cell(table, value.column, value.row, value.labels)
    yield Source(
        number,
        value.name,
        brief(value.text),
        lineage,
        certified=certified,
        unit=_unit_of(value),
        shares=shares_of_result(value, number, lineage, cell),
        currencies=_currencies_of(value, lineage, asked),
        stored=value.stored,
        cell=cell,
    )


def _unit_of(value: ResultValue) -> str:
    if value.kind is Kind.COUNT:
        return COUNT
    return value.unit or "" if value.kind is Kind.QUANTITY else ""


def _currencies_of(value: ResultValue, lineage: Lineage, asked: frozenset[str]) -> frozenset[str]:
    """Its own, its row's, or those of what it was made from."""
    if value.kind not in (Kind.MONEY, Kind.QUANTITY, Kind.UNKNOWN):
        return frozenset()
    own = currencies_in(value.unit) if value.unit else frozenset()
    is_plain = len(value.columns) <= 1 and not value.literals and len(value.inputs) <= 1
    if not own and value.kind is not Kind.QUANTITY:
        if value.calculated and not lineage.assumptions:
            own = own.union(*(parent.currencies for parent in lineage.parents))
        elif is_plain:
            own = own.union(*map(currency_named, value.labels))
    return own if is_plain or not own else own | asked


def _sources_of(
    mention: Mention, whole: str, origin: str, lineage: Lineage, bare: Shares
) -> Iterator[Source]:
    text = brief(mention.text)
    # The 21 of a date may be computed with, but is no figure by itself.
    is_day = isinstance(mention.value, str) and not re.search("[…:]", mention.value)
    sense: Sense = "operand" if is_day and mention.form == "single" else ""
    is_given = origin in ("user", "memory", "today")  # a table has every day of the month
    if is_given or not sense:
        yield from (Source(part.value, origin, text, lineage, sense) for part in mention.parts)
    currencies = currencies_of(mention, whole)
    unit = unit_after(mention, whole)
    unit = unit if _MEASURE.fullmatch(unit) else ""
    for place, reading in enumerate(mention.readings):
        sense = "" if reading.sense in COUNTS else reading.sense
        source = Source(reading.value, origin, text, lineage, sense, currencies=currencies)
        if sense:
            yield replace(source, unit=PERCENTAGE, shares=(sense,))
        elif place:  # the 0.05 that the 5 of "5–10%" may be
            yield replace(source, shares=NEITHER if currencies else RATIO)
        else:
            yield replace(source, unit=unit, shares=NEITHER if currencies or unit else bare)

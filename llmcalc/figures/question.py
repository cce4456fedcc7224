"""Parses a question: its amounts, periods, bounds, negations, measures and rankings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

from llmcalc.core.question import (
    Amount,
    Bound,
    Cue,
    Grouping,
    Measure,
    MeasureKind,
    Period,
    Question,
    Ranking,
    Sign,
    Words,
)
from llmcalc.figures import question_words as english
from llmcalc.figures.finder import figures_in
from llmcalc.figures.mention import Mention
from llmcalc.figures.periods import is_year
from llmcalc.figures.question_periods import periods_named
from llmcalc.figures.units import currencies_in, currencies_of, unit_after

_Item = TypeVar("_Item", Amount, Period)

_LONGEST = 60  # characters; a longer number is compared with nothing
_NEAR = 40  # characters before a number in which its bound or label is looked for
_OPPOSITE: dict[Sign, Sign] = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}


@lru_cache(maxsize=16)
def parse_question(text: str) -> Question:
    mentions = figures_in(text, everything=True)
    periods = periods_named(text, mentions)
    stated = {mention.start for mention in figures_in(text)}
    amounts = [
        _amount(text, mention, mention.start in stated)
        for mention in mentions
        if _is_number(mention) and not is_year(mention)
        if not any(period.start < mention.end and mention.start < period.end for period in periods)
    ]
    amounts = _with_bounds(text, amounts, english.BOUNDS_BEFORE)
    amounts += [amount for amount in _how_often(text) if not any(map(amount.overlaps, amounts))]
    periods = _with_bounds(text, periods, english.PERIOD_BOUNDS_BEFORE)
    bounds = [a.bound for a in amounts if a.bound] + [p.bound for p in periods if p.bound]
    times = [Words(found[0], *found.span()) for found in english.TIME_FROM_TODAY.finditer(text)]
    rankings = [r for r in _rankings(text, amounts) if not any(map(r.overlaps, [*bounds, *times]))]
    cues = {cue for cue, pattern in english.CUES.items() if pattern.search(text)}
    if _is_foreign(text):
        return Question(text, tuple(amounts), tuple(periods), cues=frozenset({Cue.FOREIGN}))
    return Question(
        text,
        tuple(
            replace(amount, is_label=True) if any(map(amount.overlaps, rankings)) else amount
            for amount in amounts
        ),
        tuple(periods),
        tuple(_measures(text)),
        tuple(rankings),
        tuple(_negations(text, bounds)),
        frozenset(cues),
        tuple(_groupings(text)),
        next(_orders(text), None),
        tuple(times),
        tuple(each for each in _comparisons(text) if not any(map(each.overlaps, bounds))),
        tuple(name for name in _names(text) if not any(map(name.overlaps, periods))),
    )


def whole_neighbours(question: Question) -> dict[int, Amount]:
    """The other way to write each bound on whole numbers: "at least 5" is also `> 4`."""
    return {
        int(amount.value) + (-1 if amount.bound.sign in (">=", "<") else 1): amount
        for amount in question.amounts
        if amount.bound and amount.value == int(amount.value)
    }


def _is_number(mention: Mention) -> bool:
    value = mention.value
    if isinstance(value, str) or len(mention.text) > _LONGEST:
        return False
    return not isinstance(value, Decimal) or abs(value.adjusted()) <= _LONGEST


def _amount(text: str, mention: Mention, is_stated: bool = True) -> Amount:
    values = [
        reading.value
        for reading in mention.readings
        if not isinstance(reading.value, str) and reading.sense != "percent"
    ]
    is_percent = mention.readings[0].sense == "ratio"
    is_label = english.LABEL.search(text, max(0, mention.start - _NEAR), mention.start)
    return Amount(
        mention.text,
        mention.start,
        mention.end,
        tuple(values),
        -2 if is_percent else _scale(mention),
        is_percent,
        unit_after(mention, text),
        currencies_of(mention, text),
        parts=tuple(_amount(text, part) for part in mention.parts if _is_number(part)),
        is_label=bool(is_label) or not is_stated,
    )


def _how_often(text: str) -> Iterator[Amount]:
    """The number in "more than once"."""
    for found in english.TIMES.finditer(text):
        amount = Amount(found[0], *found.span(), (Decimal(1 if found["once"] else 2),))
        if bound := _bound(text, amount, english.BOUNDS_BEFORE):
            yield replace(amount, bound=bound, is_label=True)


def _scale(mention: Mention) -> int:
    """The reader gives the digits of "2.5 million" as its last part."""
    whole, digits = mention.value, mention.parts[-1].value if mention.parts else None
    if isinstance(whole, Decimal) and isinstance(digits, Decimal) and mention.text[-1].isalpha():
        return whole.adjusted() - digits.adjusted()
    return 0


def _with_bounds(
    text: str, items: Sequence[_Item], before: dict[Sign, re.Pattern[str]]
) -> list[_Item]:
    bounded = [replace(item, bound=_bound(text, item, before)) for item in items]
    for place, (low, high) in enumerate(pairwise(items)):
        if opening := _range_opening(text, low, high):
            span = text[opening.start() : high.end], opening.start(), high.end
            bounded[place] = replace(low, bound=Bound(*span, ">="))
            bounded[place + 1] = replace(high, bound=Bound(*span, "<="))
    return bounded


def _range_opening(text: str, low: Words, high: Words) -> re.Match[str] | None:
    """The "between" of "between 5 and 9", or the "from" of "from May to July"."""
    opening = english.RANGE_OPENING.search(text, max(0, low.start - _NEAR), low.start)
    if not opening or (isinstance(low, Amount) and not opening["between"]):
        return None  # "from 40 to 50" is more often a change than a range
    joint = english.RANGE_JOINT.fullmatch(text, low.end, high.start)
    return opening if joint and (opening["between"] or not joint["and"]) else None


def _bound(text: str, item: Words, before: dict[Sign, re.Pattern[str]]) -> Bound | None:
    for sign, pattern in english.BOUNDS_AFTER.items():
        if found := pattern.match(text, item.end):
            return Bound(text[item.start : found.end()], item.start, found.end(), sign)
    for sign, pattern in before.items():
        if found := pattern.search(text, max(0, item.start - _NEAR), item.start):
            meant = _OPPOSITE[sign] if found["not"] else sign
            return Bound(text[found.start() : item.end], found.start(), item.end, meant)
    return None


def _comparisons(text: str) -> Iterator[Bound]:
    for found in english.COMPARISON.finditer(text):
        yield Bound(found[0], *found.span(), ">" if found["more"] else "<")


def _measures(text: str) -> Iterator[Measure]:
    kinds: tuple[MeasureKind, ...] = ("count", "total", "mean", "median", "share")
    for found in english.MEASURE.finditer(text):
        kind = next(kind for kind in kinds if found[kind])
        yield Measure(found[0], *found.span(), kind, _noun_phrase(text, found.end()))


def _rankings(text: str, amounts: Sequence[Amount]) -> Iterator[Ranking]:
    for found in english.RANKING.finditer(text):
        start, end = found.span()
        count = None
        for amount in amounts:
            is_beside = (amount.start == end + 1 and found["standing"]) or amount.end == start - 1
            if is_beside and not (amount.scale or amount.currencies) and amount.value % 1 == 0:
                count, start, end = (
                    int(amount.value),
                    min(start, amount.start),
                    max(end, amount.end),
                )
                break
        word = found[0].lower()
        highest = True if word in english.HIGHEST else False if word in english.LOWEST else None
        of = _noun_phrase(text, end)
        place = 1
        if nth := english.PLACE.search(text, max(0, start - _NEAR), start):
            place, start = int(nth[2] or english.PLACES.index(nth[1].lower()) + 2), nth.start()
        is_standing = bool(found["standing"])
        yield Ranking(text[start:end], start, end, highest, count, of, is_standing, place)


def _groupings(text: str) -> Iterator[Grouping]:
    for found in english.GROUPING.finditer(text):
        if nouns := english.NOUN_PHRASE.match(text, found.end()):
            span = text[found.start() : nouns.end()], found.start(), nouns.end()
            of = _noun_phrase(text, found.end())
            yield Grouping(*span, of, "each" if found["each"] else "per" if found["per"] else "by")


def _orders(text: str) -> Iterator[Ranking]:
    """The last that is stated comes first."""
    high, low = english.HIGHEST | {"high", "best"}, english.LOWEST | {"low"}
    for found in reversed(list(english.ORDER.finditer(text))):
        start, end = (found["first"] or found["leading"] or "").lower(), found["second"]
        if not start:
            yield Ranking(found[0], *found.span(), not found["up"])
        elif start in high | low and (not end or end.lower() in (low if start in high else high)):
            yield Ranking(found[0], *found.span(), start in high)


def _names(text: str) -> Iterator[Words]:
    if text.istitle():
        return
    for found in english.NAME.finditer(text):
        group = "quoted" if found["quoted"] else "plain"
        if not currencies_in(found[group]):
            yield Words(found[group], *found.span(group))


def _noun_phrase(text: str, start: int) -> tuple[str, ...]:
    found = english.NOUN_PHRASE.match(text, start)
    return tuple(re.findall(r"[\w']+", found[1].lower())) if found else ()


def _negations(text: str, bounds: Sequence[Bound]) -> Iterator[Words]:
    for found in english.NEGATION.finditer(text):
        if not any(bound.start <= found.start() < bound.end for bound in bounds):
            reach = english.NEGATION_REACH.match(text, found.end())
            end = reach.end() if reach else found.end()
            yield Words(text[found.start() : end], found.start(), end)


def _is_foreign(text: str) -> bool:
    words = re.findall(r"[^\W\d_]+", text.lower())
    if english.COMMONEST.intersection(words):
        return False
    letters = "".join(words)
    is_other_script = sum(letter > "\u036f" for letter in letters) > len(letters) / 2
    return is_other_script or not english.FOREIGN.isdisjoint(words)

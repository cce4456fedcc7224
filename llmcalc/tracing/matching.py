"""When a figure matches a source: it equals it, or is it rounded to the precision written."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

from llmcalc.core.digits import EXACT
from llmcalc.figures.arithmetic import Number, last_nonzero_place, last_place, rounding_to, size
from llmcalc.figures.mention import COUNTS, Mention, Reading
from llmcalc.tracing.context import is_hedged, is_stated_in_brackets, may_differ_in_sign
from llmcalc.tracing.sources import EITHER, Source, Sources

_SHORT = 3  # a rounding to fewer significant digits than this coincides too easily


@dataclass
class Evidence:
    """Every source of a conversation, in three groups."""

    results: Sources = field(default_factory=Sources)  # of this turn
    given: Sources = field(default_factory=Sources)  # by the user, notes and pages
    earlier: Sources = field(default_factory=Sources)  # the results of every turn
    categories: dict[str, tuple[str, ...]] = field(default_factory=dict)  # by "sales.region"
    facts: set[Decimal] = field(default_factory=set)  # of the calendar and units spoken of

    @classmethod
    def of(cls, results: Iterable[Source]) -> "Evidence":
        evidence = cls()
        for source in results:
            evidence.results.add(source)
        return evidence

    def for_figure(
        self, mention: Mention, text: str, fits: Callable[[Source], bool] = lambda _: True
    ) -> Source | None:
        """The best source of a figure in `text`: equal before rounded, unassuming first."""
        for is_rounding in (False, True):
            best = None
            for group in (self.results, self.given, self.earlier):
                if best and group is self.earlier:
                    break  # an old coincidence must not hide what this turn assumed
                found = _matches(group, mention, text, is_rounding, group is self.results)
                for source in filter(fits, found):
                    if best and source.is_described:
                        continue  # a sample cell only happens to equal this turn's result
                    if not source.lineage.assumptions:
                        return source
                    best = best or source
            if best:
                return best
        return None

    def results_for(self, mention: Mention, text: str) -> Iterator[Source]:
        """Every result that a figure equals or is rounded from, this turn's first."""
        for group in (self.results, self.earlier):
            for is_rounding in (False, True):
                yield from _matches(group, mention, text, is_rounding, group is self.results)

    def rate_in(self, factor: Number) -> Source | None:
        """The user's percentage that a factor adds or takes off: 7% for 1.07, and 15% for 0.85."""
        if not isinstance(factor, Decimal) or not 0 < factor < 2:
            return None
        rates = self.given.equal_to(Reading(EXACT.subtract(factor, 1)))
        return next((rate for rate in rates if rate.sense == "ratio" and rate.value), None)

    def for_operand(self, value: Number | str) -> Source | None:
        """The source of a number typed in a call. Its sign belongs to the calculation."""
        for group in (self.given, self.results, self.earlier):
            equal = [s for s in group.equal_to(Reading(value)) if s.sense not in COUNTS]
            if equal:
                return min(equal, key=lambda s: (bool(s.lineage.assumptions), s.is_described))
        if not isinstance(value, Decimal):
            return None
        # A result may be retyped rounded. The user's own numbers have to be copied exactly.
        place = min(0, last_place(value))
        is_short = _digits(value, place) < _SHORT
        if is_short and not place:  # 12 is a dozen, whatever came to 11.8
            return None
        rounded = (self.results if is_short else self.earlier).between(*rounding_to(value, place))
        return next((source for source in rounded if source.sense not in COUNTS), None)


def _matches(
    group: Sources, mention: Mention, text: str, is_rounding: bool, may_be_short: bool
) -> Iterator[Source]:
    """The sources that equal a figure, or with `is_rounding` those that round to it."""
    for reading in mention.readings:
        value = reading.value
        if isinstance(value, str):
            if not is_rounding:
                yield from group.equal_to(reading)
            continue
        if is_rounding:
            found = _rounding(group, reading, mention, text, may_be_short)
        else:
            found = (s for s in group.equal_to(reading) if _is_certified(s, value))
        yield from (source for source in found if agrees(source, reading, mention, text))


def agrees(source: Source, reading: Reading, mention: Mention, text: str) -> bool:
    """Whether, size apart, the source is the sort of number that is written, and of its sign."""
    if source.sense in (*COUNTS, "operand"):
        return source.sense == reading.sense
    if reading.sense in EITHER and reading.sense not in source.shares:
        return False
    value = reading.value
    if isinstance(source.value, str) or isinstance(value, str) or not value:
        return True
    is_negative = value < 0 or is_stated_in_brackets(text, mention)
    return (source.value < 0) == is_negative or may_differ_in_sign(text, mention, is_negative)


def _rounding(
    group: Sources, reading: Reading, mention: Mention, text: str, may_be_short: bool
) -> Iterator[Source]:
    value = reading.value
    if isinstance(value, Fraction):  # 1/3 is what a float of 0.333333333333333 stands for
        margin = abs(value) / 10**14
        near = group.between(abs(value) - margin, abs(value) + margin)
        yield from (source for source in near if source.certified is not None)
    if not isinstance(value, Decimal):
        return
    place = last_place(value)
    has_filler = last_nonzero_place(value) > place and "." not in mention.text
    if value and has_filler and is_hedged(text, mention):
        place = last_nonzero_place(value)
    if _digits(value, place) < _SHORT and not may_be_short:
        return
    low, high = rounding_to(value, place)
    if reading.cut:
        high = EXACT.add(value.copy_abs(), Decimal((0, (1,), place)))
    for source in group.between(low, high):
        if source.sense in COUNTS or (source.certified is not None and source.certified > place):
            continue
        # 360 + 0.001 rounds to 360, and is no more evidence for it than 360 itself.
        if source.lineage.assumptions and size(value) in source.lineage.unsourced:
            continue
        yield source


def _digits(value: Decimal, place: int) -> int:
    return value.adjusted() - place + 1 if value else 0


def _is_certified(source: Source, value: Number) -> bool:
    if source.certified is None or not isinstance(value, Decimal):
        return True
    return last_place(value) >= source.certified

"""A tie says that one figure follows from others. Every check comes down to ties."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import reduce
from itertools import product
from math import log2
from operator import mul
from typing import Literal

from llmcalc.audit.stated import Stated
from llmcalc.figures.arithmetic import last_nonzero_place

# With terms a, b, c: a + b + c; the same over 3; a × b; a / b; a / b - 1; a / (a + b + c).
Form = Literal["sum", "mean", "product", "ratio", "change", "share"]
Basis = Literal["table", "sentence", "quoted", "repeated"]

ONE, HUNDRED = Decimal(1), Decimal(100)
_ENDLESS = Decimal("Infinity")
_SMALL = Decimal("0.02")  # of a figure: what rounding may leave over, if a tie is to confirm it
_RATES = ("ratio", "change", "share")  # of rounded figures, so the last digit may be one off
_USUAL_CHANGE = Decimal(10)  # per cent
_NEAR_A_BOUND = Decimal("0.25")
_SLACK_DIGITS = 2  # units of its last place that a tie may leave open in a term that it confirms


@dataclass(eq=False, slots=True)
class Tie:
    """`target` is `factor` times the form of the terms, each of which has a weight (1 or -1)."""

    form: Form
    target: Stated
    terms: Sequence[Stated]
    weights: Sequence[Decimal | int] = ()
    factor: Decimal = ONE
    basis: Basis = "table"
    is_sure: bool = True  # the report surely means it, so it is a contradiction if it fails
    wrong_way: str = ""  # the word, such as "rose", that the figures contradict
    room: Decimal = Decimal(0)  # how far it may fail, and be no contradiction
    proves: bool = True  # if it holds, it confirms its figures
    counts: bool = False  # its whole numbers are exact
    computed: Decimal = field(init=False)
    holds: bool = field(init=False)
    gap: Decimal = field(init=False)

    def __post_init__(self) -> None:
        self.weights = self.weights or [1] * len(self.terms)
        values = [
            term.value * weight for term, weight in zip(self.terms, self.weights, strict=True)
        ]
        target = self.target
        self.computed = self._of(values)
        self.gap = abs(target.value - self.computed)
        if self.gap <= target.half:
            self.holds = True
        elif target.bound:
            self.holds = (self.computed - target.value) * target.bound > 0
        else:
            self.holds = self.gap <= self.allowance

    @property
    def figures(self) -> list[Stated]:
        return [
            figure for figure in dict.fromkeys((self.target, *self.terms)) if not figure.is_dash
        ]

    @property
    def allowance(self) -> Decimal:
        """How far the target may be from the result."""
        values = [
            term.value * weight for term, weight in zip(self.terms, self.weights, strict=True)
        ]
        return self.target.half + self._leeway + self._play(values)

    @property
    def contradicts(self) -> bool:
        if not self.is_sure or self.target.is_dash or not self.computed.is_finite():
            return False
        return bool(self.wrong_way) or (not self.holds and self.gap > self.room)

    def confirms(self, figure: Stated) -> bool:
        """Whether it holds so closely that the figure could not be far from what is written."""
        target = self.target
        if not self.holds or self.wrong_way or not self.proves:
            return False
        if figure is target:
            # Nothing says that "$500" is rounded, so $530 neither confirms nor contradicts it.
            leeway = self._leeway if target.precision > 1 else min(self._leeway, target.play)
            step = target.half * (3 if target.precision > 1 and self.form in _RATES else 1)
            is_close = self.gap <= max(step, leeway, abs(target.value) * _SMALL)
            is_near_bound = target.bound and self.gap <= abs(target.value) * _NEAR_A_BOUND
            return is_close or bool(is_near_bound)
        if target.bound or (self._leeway and self.gap):
            return False
        if self.form not in ("sum", "product"):
            step = figure.half * 2 * (_SLACK_DIGITS + 1)
            moved = (replace(figure, value=figure.value + way * step) for way in (1, -1))
            return figure.precision > 2 and not any(self._with(figure, f).holds for f in moved)
        scale = self._effect(figure)
        others = (t.half * self._effect(t) for t in self.terms if self.form == "sum")
        if not scale or max((target.half, *others)) > figure.half * scale * 2 * _SLACK_DIGITS:
            return False
        return self.gap <= max(figure.half, abs(figure.value) * _SMALL) * scale

    def solved_for(self, figure: Stated) -> Decimal | None:
        """The value that would make it hold, if the other figures are right."""
        if figure is self.target:
            return self.computed
        weight = self.weights[self.terms.index(figure)] * self.factor
        if self.form != "sum" or not weight:
            return None
        return figure.value + (self.target.value - self.computed) / weight

    def holds_with(self, figure: Stated, value: Decimal, source: "Tie") -> bool:
        """Whether it would hold if the figure had that value, which comes from another tie."""
        play = (
            sum((f.half for f in source.figures), Decimal(0))
            if source.basis != "quoted"
            else source.target.half / abs(source.factor)
        )
        mended = replace(figure, value=value, play=play, room=max(play, figure.room))
        return self._with(figure, mended).holds

    def _with(self, figure: Stated, other: Stated) -> "Tie":
        target, *terms = (other if f is figure else f for f in (self.target, *self.terms))
        return replace(self, target=target, terms=terms)

    @property
    def _leeway(self) -> Decimal:
        return self.target.room if self.basis in ("quoted", "repeated") else self.target.play

    def _effect(self, term: Stated) -> Decimal:
        """How far the result moves when a term moves by one."""
        if self.form == "product":
            return abs(self.computed / term.value) if term.value else Decimal(0)
        return abs(self.weights[self.terms.index(term)] * self.factor)

    def _of(self, values: Sequence[Decimal]) -> Decimal:
        first, total = values[0], sum(values, Decimal(0))
        if self.form in ("sum", "mean"):
            return self.factor * total / (len(values) if self.form == "mean" else 1)
        if self.form == "product":
            return reduce(mul, values, self.factor)
        below = total if self.form == "share" else values[1]
        if not below:
            return _ENDLESS
        return self.factor * (first / below - (1 if self.form == "change" else 0))

    def _play(self, values: list[Decimal]) -> Decimal:
        """How far the rounding of the terms can move the result towards the target."""
        halves = [
            Decimal(0) if self.counts and term.half == Decimal("0.5") else term.half + term.play
            for term in self.terms
        ]
        weights = map(Decimal, self.weights)
        halves = [half * abs(weight) for half, weight in zip(halves, weights, strict=True)]
        if self.form in ("sum", "mean"):
            return abs(self._of(halves))
        if not self.computed.is_finite():
            return Decimal(-1)
        if self.form == "share":
            values = [values[0], sum(values[1:], Decimal(0))]
            halves = [halves[0], sum(halves[1:], Decimal(0))]
        ends = product(*((v - half, v + half) for v, half in zip(values, halves, strict=True)))
        side = 1 if self.target.value > self.computed else -1
        return max((self._of(corner) - self.computed) * side for corner in ends)


def evidence(tie: Tie) -> float:
    """In bits: how unlikely it is to hold by chance."""
    target, sizes = tie.target, sorted(abs(term.value) for term in tie.terms)
    if not tie.holds or len(sizes) < 2 or not sizes[-2] or target.is_dash:
        return 0
    size, step = abs(target.value), 2 * target.half
    if tie.form in ("sum", "mean"):
        # Round numbers agree more easily: 200 + 500 = 700 has one digit that tells.
        place = min(last_nonzero_place(f.value) for f in (target, *tie.terms) if f.value)
        step = max(ONE.scaleb(place), *(2 * figure.half for figure in (target, *tie.terms)))
        size = 2 * min(sizes[-2], max(size, step))
    elif tie.form == "change":
        size = max(size, _USUAL_CHANGE)
    return max(log2(size / (step + 2 * tie.gap)), 0) if size else 0


def sign(value: Decimal) -> int:
    return -1 if value < 0 else 1


def is_slip_of(figure: Stated, value: Decimal) -> bool:
    """Whether one wrong digit, or two that changed places, would turn `value` into the figure."""
    written = figure.digits
    right = f"{abs(value) / (figure.half * 2):.0f}"
    if len(written) != len(right) or figure.precision < 2:
        return False
    places = [n for n in range(len(right)) if written[n] != right[n]]
    is_swap = len(places) == 2 and places[1] - places[0] == 1 and sorted(written) == sorted(right)
    return len(places) == 1 or is_swap

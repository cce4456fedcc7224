"""Finds where a function is zero by trying values. It may round, branch, jump or run a query.

Every value tried is the shortest decimal that will do, so whole numbers come before fractions.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import groupby, pairwise
from math import floor, log10

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers.decimals import rounded_text

Miss = Callable[[Fraction], Fraction | None]  # zero at a solution; None where there is no value
Shown = Callable[[Fraction], str]
Span = tuple[Fraction, Fraction]

_DIGITS = 15
_EDGE_DIGITS = 7
_NO_JUMP = Fraction(1, 10**9)  # of the change over the stretch that was searched
_MOST_FOUND = 10
_TEN = Fraction(10)


@dataclass(frozen=True)
class Solution:
    value: Fraction
    is_exact: bool = True  # if not, it is rounded to 15 digits
    span: Span | None = None  # all between these do as well


def seek(miss: Miss, start: Fraction, shown: Shown, ends: list[Fraction]) -> list[Solution]:
    """The solutions found, the nearest to `start` first. `ends` is a range to keep to, or empty."""
    miss, tried = cache(miss), {start} if not ends or ends[0] <= start <= ends[1] else set()
    jumps: list[Span] = []
    for points in _grids(start, ends):
        tried |= points
        if found := list(_solutions(miss, sorted(tried), jumps)):
            found = [_plainest(miss, one, start) for one in found]
            return sorted(found, key=lambda one: abs(one.value - start))[:_MOST_FOUND]
    misses = {x: abs(found_miss) for x in sorted(tried) if (found_miss := miss(x)) is not None}
    least, known = min(misses.values(), default=0), list(misses) or [start]
    for a, b in jumps:  # a pole comes nowhere near
        if any(abs(miss(x) or Fraction(0)) <= least for x in (a, b)):
            place = shown(rounded(b, _EDGE_DIGITS))
            raise CalcError(f"the result jumps past the wanted value at about {place}")
    raise CalcError(f"no solution was found from {shown(known[0])} to {shown(known[-1])}")


def span_in_words(span: Span, shown: Shown) -> str:
    low, high = (shown(rounded(end, _EDGE_DIGITS)) for end in span)
    return f"any value from about {low} to {high} gives the same"


def rounded(x: Fraction, digits: int) -> Fraction:
    return Fraction(rounded_text(x, digits))


def _grids(start: Fraction, ends: list[Fraction]) -> Iterator[set[Fraction]]:
    """Round numbers near `start`, and then far from it."""
    if ends:
        cuts = [ends[0] + (ends[1] - ends[0]) * n / 60 for n in range(61)]
        yield {*ends, *(_between(a, b) for a, b in pairwise(cuts))}
        return
    size = _magnitude(start) if start else 0
    near = {n * _TEN**k for k in range(size - 1, size + 2) for n in range(1, 10)}
    near |= {_TEN ** (size + k) for k in (-4, -3, -2, 2)}
    other_side = {n * _TEN**k for k in range(size - 2, size + 2) for n in (1, 3)}
    sign = -1 if start < 0 else 1
    yield {Fraction(0), *(sign * x for x in near), *(-sign * x for x in other_side)}
    yield {side * _TEN**k for k in range(size - 9, size + 13) for side in (1, -1)}


def _solutions(miss: Miss, points: list[Fraction], jumps: list[Span]) -> Iterator[Solution]:
    points = sorted({*points, *_turns(miss, points), *_limits(miss, points)})
    for is_hit, group in groupby(range(len(points)), lambda place: miss(points[place]) == 0):
        places = list(group)
        if is_hit:
            first, last = places[0], places[-1]
            before, after = points[max(first - 1, 0)], points[min(last + 1, len(points) - 1)]
            yield _hit(miss, before, points[first], points[last], after)
            continue
        known = [x for x in points[places[0] : places[-1] + 1] if miss(x) is not None]
        for a, b in pairwise(known):
            if _is_above(miss, a) != _is_above(miss, b):
                yield from _crossing(miss, a, b, jumps)


def _crossing(miss: Miss, a: Fraction, b: Fraction, jumps: list[Span]) -> Iterator[Solution]:
    def change() -> Fraction:
        return (miss(b) or 0) - (miss(a) or Fraction(0))

    whole = change()
    straight = rounded(a - (miss(a) or 0) * (b - a) / whole, _DIGITS)  # right if it is a line
    if miss(straight) == 0:
        yield _hit(miss, a, straight, straight, b)
        return
    smallest = (b - a) / 10**40
    while not _are_close(a, b, _DIGITS + 2) and b - a > smallest:
        middle = _between(a, b)
        if miss(middle) is None:
            break
        if miss(middle) == 0:
            yield _hit(miss, a, middle, middle, b)
            return
        a, b = (middle, b) if _is_above(miss, middle) == _is_above(miss, a) else (a, middle)
    if abs(change()) <= abs(whole) * _NO_JUMP:
        yield Solution(rounded(a, _DIGITS), is_exact=False)
    else:
        jumps.append((a, b))


def _hit(
    miss: Miss, before: Fraction, first: Fraction, last: Fraction, after: Fraction
) -> Solution:
    """`first` and `last` are solutions. So may their neighbours be, short of the other two."""

    def edge(inside: Fraction, outside: Fraction) -> Fraction:
        step = rounded((outside - inside) / 10**12, 1)
        if miss(inside + step) != 0:
            return inside
        return _last_where(lambda x: miss(x) == 0, inside, outside)

    low, high = edge(first, before), edge(last, after)
    if _are_close(low, high, _EDGE_DIGITS + 2):
        return Solution(first)
    return Solution(first, span=(low, high))


def _plainest(miss: Miss, found: Solution, start: Fraction) -> Solution:
    """Of a span, the end nearer to `start` if that is a short number, or else a short one in it."""
    if not found.span:
        return found
    low, high = found.span
    end = min(max(start, low), high)
    tried = [end] if end == rounded(end, _EDGE_DIGITS - 1) else []
    tried += [rounded(x, digits) for digits in range(1, _DIGITS) for x in (end, (low + high) / 2)]
    value = next((x for x in tried if low <= x <= high and miss(x) == 0), found.value)
    return Solution(value, span=found.span)


def _turns(miss: Miss, points: list[Fraction]) -> Iterator[Fraction]:
    """Where the function comes nearest to zero and turns back. It may touch or cross it there."""
    for a, b, c in zip(points, points[1:], points[2:], strict=False):
        left, middle, right = miss(a), miss(b), miss(c)
        if not (left and middle and right and 0 < middle / left < 1 and 0 < middle / right <= 1):
            continue
        best = Fraction(1)  # the least miss so far, as a share of the first
        while best > 0 and not _are_close(a, c, _EDGE_DIGITS + 3) and c - a > _TEN**-30:
            x = _between(a, b) if b - a > c - b else _between(b, c)
            if (now := miss(x)) is not None and now / middle < best:
                a, b, c, best = (a, x, b, now / middle) if x < b else (b, x, c, now / middle)
            else:
                a, c = (x, c) if x < b else (a, x)
        yield b


def _limits(miss: Miss, points: list[Fraction]) -> Iterator[Fraction]:
    """The last values that have a result, as a solution may lie just short of one."""
    for a, b in pairwise(points):
        if (miss(a) is None) != (miss(b) is None):
            inside, outside = (b, a) if miss(a) is None else (a, b)
            yield _last_where(lambda x: miss(x) is not None, inside, outside)


def _last_where(holds: Callable[[Fraction], bool], inside: Fraction, outside: Fraction) -> Fraction:
    smallest = abs(outside - inside) / 10**9
    while not _are_close(inside, outside, _EDGE_DIGITS + 1) and abs(outside - inside) > smallest:
        middle = _between(*sorted((inside, outside)))
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside


def _between(a: Fraction, b: Fraction) -> Fraction:
    """The shortest decimal near the middle."""
    middle, size = (a + b) / 2, _magnitude(b - a)
    places = (_TEN**k for k in range(size + 1, size - 3, -1))
    tried = (round(middle / place) * place for place in places)
    return next(x for x in tried if abs(x - middle) <= (b - a) / 4)


def _is_above(miss: Miss, x: Fraction) -> bool:
    return (miss(x) or 0) > 0


def _are_close(a: Fraction, b: Fraction, digits: int) -> bool:
    return bool(abs(a - b) * 10**digits <= max(abs(a), abs(b)))


def _magnitude(x: Fraction) -> int:
    return floor(log10(abs(x.numerator)) - log10(x.denominator))

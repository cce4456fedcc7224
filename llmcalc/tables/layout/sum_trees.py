"""Finds the numbers in a list that are sums of others, and weighs how likely that is by chance.

Numbers are whole here: a column is divided by the largest step that all its values share.
"""

import bisect
import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction

Parts = dict[int, list[int]]  # the places of the numbers that each sum is made of, by its own

_MOST_PARTS = 300
_ROUNDED_FROM = 500  # a smaller sum must be exact
SEARCHED = 13  # of the largest numbers, when their order tells nothing


def in_steps(values: Sequence[int | Decimal | None]) -> list[int]:
    exact = [Fraction(value or 0) for value in values]
    scale = math.lcm(*(value.denominator for value in exact))
    whole = [int(value * scale) for value in exact]
    step = math.gcd(*whole) or 1
    return [number // step for number in whole]


def slack(total: int, parts: int) -> int:
    """How far off a sum can be if its parts were rounded one by one."""
    return min(parts // 2, abs(total) // _ROUNDED_FROM)


def digits_agreeing(total: int, added: int) -> float:
    """Each such digit makes a coincidence ten times less likely."""
    return math.log10(max(abs(total) / (2 * abs(total - added) + 1), 1))


def sums_of_neighbours(
    numbers: Sequence[int], order: range, may_hold: Callable[[int, int, bool], bool]
) -> Parts:
    """Each number that is the sum of those just before it in `order`. A sum stands for its parts.

    `may_hold(total, part, is_only_part)` rules out rows that cannot belong together.
    """
    found: Parts = {}
    roots: list[int] = []
    is_signed = min(numbers) < 0
    for place in order:
        total, added, count = numbers[place], 0, 0
        for root in reversed(roots[-_MOST_PARTS:] if total else []):
            if not may_hold(place, root, False) or (added > total and not is_signed):
                break
            added, count = added + numbers[root], count + 1
            if abs(total - added) <= slack(total, count):
                parts = roots[-count:]
                if sum(bool(numbers[part]) for part in parts) > 1 or may_hold(place, root, True):
                    found[place] = parts
                    del roots[-count:]
                    break
        roots.append(place)
    return found


def sums_of_any(numbers: Sequence[int]) -> Parts:
    """Among the largest few, each number that is the sum of two or more smaller ones."""
    largest = sorted(range(len(numbers)), key=numbers.__getitem__)[-SEARCHED:]
    found: Parts = {}
    sums: list[tuple[int, tuple[int, ...]]] = [(0, ())]
    for place in (place for place in largest if numbers[place] > 0):
        total = numbers[place]
        margin = slack(total, SEARCHED)
        start, end = (bisect.bisect(sums, (edge,)) for edge in (total - margin, total + margin + 1))
        near = [(abs(added - total), parts) for added, parts in sums[start:end] if len(parts) > 1]
        if near:
            found[place] = list(min(near)[1])
        sums = sorted(sums + [(added + total, (*parts, place)) for added, parts in sums])
    return found


def levels_of(parts: Parts) -> dict[int, int]:
    """1 for a sum of plain numbers, 2 for a sum of such sums, and so on. Parts come first."""
    levels: dict[int, int] = {}
    for total, own in parts.items():
        levels[total] = 1 + max(levels.get(part, 0) for part in own)
    return levels

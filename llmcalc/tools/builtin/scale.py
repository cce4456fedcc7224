"""Round numbers for a chart's axes and a histogram's bins."""

import math
from decimal import MAX_PREC, Context, Decimal
from fractions import Fraction

_EXACT = Context(prec=MAX_PREC)


def round_marks(low: Decimal, high: Decimal, count: int, *, whole: bool) -> list[Decimal]:
    """Evenly spaced marks that enclose `low` to `high` in about `count` steps, or fewer.

    A step is 1, 2 or 5 times a power of ten, and with `whole` it is at least 1.
    """
    least = max((high - low) / count, Decimal(whole)) or Decimal(1)
    steps = (Decimal(size).scaleb(least.adjusted()) for size in (1, 2, 5, 10))
    step = next(step for step in steps if step >= least)
    first = math.floor(Fraction(low) / Fraction(step))
    last = max(math.ceil(Fraction(high) / Fraction(step)), first + 1)
    return [_EXACT.multiply(step, index) for index in range(first, last + 1)]


def spelled(marks: list[Decimal]) -> list[str]:
    """Every digit of each mark, in one style. Years get no thousands separator."""
    marks = [mark.normalize(_EXACT) for mark in marks]
    largest = max(mark.copy_abs() for mark in marks)
    if not -6 <= largest.adjusted() < 15:
        return [f"{mark:e}".replace("+", "") if mark else "0" for mark in marks]
    places = max(len(f"{mark:f}".partition(".")[2]) for mark in marks)
    return [f"{mark:{',' if largest >= 10_000 else ''}.{places}f}" for mark in marks]

"""Works out a Real in flint's ball arithmetic, where each value carries its own error bound.

A question about a Real (its sign, its floor, its digits) is asked at rising precision until the
ball is narrow enough to settle it. What stays unsettled is refused, never guessed.
"""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction

from llmcalc.calc.errors import CalcError
from llmcalc.calc.limits import MAX_BITS
from llmcalc.calc.numbers.reals import Number, Real
from llmcalc.calc.work import Untimed, check_time

with Untimed():
    from flint import arb, ctx, fmpz

_LAST_PRECISION = 16_384  # bits, unless the digits asked for need more
_MAX_EXPONENT = 10**15  # of 2; beyond it, flint's exponents themselves grow without bound
_GROWING = {"pow", "exp", "gamma", "sinh", "cosh"}


def _power(base: arb, exponent: arb) -> arb:
    if base.contains(0) and exponent > 0 and exponent.is_integer():  # flint would give nan
        return arb(0, base.abs_upper() ** exponent) if not base.is_zero() else base
    return base**exponent


_OPERATIONS: dict[str, Callable[..., arb]] = {  # any other name is a method of arb
    "add": operator.add,
    "mul": operator.mul,
    "abs": operator.abs,
    "pow": _power,
    "rounded": operator.pos,
    "log_base": lambda x, base: x.log() / base.log(),
}


def sign(x: Real) -> int:
    for ball in _narrowing(x):
        if ball > 0 or ball < 0 or ball.is_zero():
            return int(ball > 0) - int(ball < 0)
    raise _unsettled(ball, "cannot decide this: two values agree to thousands of digits")


def floor(x: Real) -> int:
    for ball in _narrowing(x):
        if ball.is_finite() and binary_exponent(ball) > MAX_BITS:
            break
        with ctx.workprec(x.precision):
            whole = ball.floor().unique_fmpz()
        if whole is not None:
            return int(whole)
    if ball.is_finite() and not ball.rad() < 1:
        raise CalcError("this number is too large to know its last digits")
    raise _unsettled(ball, "cannot decide which way this rounds: it is at or next to the boundary")


def leading_digits(x: Real, count: int) -> tuple[int, int]:
    """`x` correctly rounded to `count` digits: an integer, and the power of ten to scale it by."""
    needed = count * 10 // 3 + 20
    for ball in _narrowing(x, needed + 30):
        if ball.is_zero():
            return 0, 0
        if ball.is_finite() and ball.rel_accuracy_bits() >= needed:
            middle, radius, exponent = ball.mid_rad_10exp(count + x.precision // 10)
            low, high = (_round(middle + side * radius, count) for side in (-1, 1))
            if low == high or x.precision >= _LAST_PRECISION:  # at a tie, either is right
                return high[0], high[1] + int(exponent)
    raise _unsettled(ball, "the result cannot be told from 0: it is 0, or too close to 0 to show")


def to_ball(x: Fraction) -> arb:
    return arb(x.numerator) / x.denominator


def binary_exponent(ball: arb) -> int:
    mantissa, exponent = ball.mid().man_exp()
    return int(exponent) + mantissa.bit_length()


def steps(x: Real, skip: Callable[[Real], bool] = lambda _: False) -> list[Real]:
    """The parts of a recipe, each after its operands. A long sum is too deep for recursion."""
    ordered: list[Real] = []
    seen: set[Real] = set()
    pending: list[tuple[Number, bool]] = [(x, False)]
    while pending:
        part, ready = pending.pop()
        if isinstance(part, Fraction):
            continue
        if ready:
            ordered.append(part)
        elif part not in seen and not skip(part):
            seen.add(part)
            pending.append((part, True))
            pending.extend((operand, False) for operand in part.operands)
    return ordered


def apply(step: Real, operands: list[arb]) -> arb:
    """One step at the current precision. Outside its domain, or on overflow, it gives nan."""
    check_time()
    name = step.operation
    if not isinstance(name, str):
        return name(*operands)
    ball: arb = (_OPERATIONS.get(name) or getattr(arb, name))(*operands)
    if name in _GROWING and ball.is_finite():
        return ball if abs(binary_exponent(ball.abs_upper())) < _MAX_EXPONENT else arb.nan()
    return ball


def enclose(x: Number, precision: int) -> arb:
    """A ball around `x`, worked out with at least this many bits."""
    with ctx.workprec(precision):
        if isinstance(x, Fraction):
            return to_ball(x)
        for step in steps(x, skip=lambda part: part.precision >= precision):
            operands = [to_ball(o) if isinstance(o, Fraction) else o.ball for o in step.operands]
            step.ball = apply(step, operands)
            step.precision = precision
    return x.ball


def _narrowing(x: Real, precision: int = 80) -> Iterator[arb]:
    if x.has_unknown:
        raise CalcError("solve cannot round or compare its unknown")
    last = max(_LAST_PRECISION, 2 * precision)
    while precision < last:
        yield enclose(x, precision)
        precision *= 4
    yield enclose(x, last)


def _round(n: fmpz, count: int) -> tuple[int, int]:
    excess = len(str(abs(n))) - count
    size = (2 * abs(n) * 10 ** fmpz(max(0, -excess)) // 10 ** fmpz(max(0, excess)) + 1) // 2
    if size == 10 ** fmpz(count):
        size, excess = size // 10, excess + 1
    return int(size if n > 0 else -size), excess


def _unsettled(ball: arb, message: str) -> CalcError:
    if ball.is_finite() and ball.rad() < 1e-100:
        return CalcError(message)
    return CalcError("this is too large, too small or too near an undefined point to compute")

"""Finds where a function of one real number is zero, in ball arithmetic.

A root is only ever claimed between two points where the function certainly has opposite signs
and is finite all the way between, so a pole or a near miss is never taken for one.
"""

from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise

from flint import acb, arb, ctx, fmpq_poly, fmpz_poly

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import balls
from llmcalc.calc.numbers.reals import ZERO, Number, Real
from llmcalc.calc.work import check_time

BallFunction = Callable[[arb], arb]

_PRECISION = 160
_ENOUGH = 24  # roots; a periodic function has no end of them


def near(x: Number) -> Fraction:
    return x if isinstance(x, Fraction) else _to_fraction(balls.enclose(x, 100))


def search(
    function: BallFunction,
    low: Fraction,
    high: Fraction,
    *,
    centre: Fraction = ZERO,
    holds: Callable[[Fraction], bool] = lambda _: False,
) -> list[Number]:
    """Roots found on a grid that is finest near `centre`. `holds` tests a point exactly."""
    with ctx.workprec(_PRECISION):
        found: list[Number] = []
        points: list[tuple[arb, int | None]] = []
        for x in _grid(low, high, centre):
            sign = _sign(function, ball := balls.to_ball(x))
            if sign == 0 and _is_simple(x) and holds(x):
                found.append(x)
                points.append((ball.mid(), 0))
            elif sign != 0:
                points.append((ball.mid(), sign))
        spans = sorted(pairwise(points), key=lambda span: abs(span[0][0]))
        for (a, a_sign), (b, b_sign) in spans:
            if a_sign and b_sign is None:
                b, b_sign = _edge(function, a, b)
            elif b_sign and a_sign is None:
                a, a_sign = _edge(function, b, a)
            if a_sign and b_sign and a_sign != b_sign and len(found) < _ENOUGH:
                found += _root_between(function, a, b)
    return found


def only_positive(function: BallFunction) -> list[Number]:
    """The root of a function that is known to have one positive root at most."""
    with ctx.workprec(_PRECISION):
        grid = (balls.to_ball(3 * Fraction(10) ** k).mid() for k in range(-30, 31))
        points = [(x, sign) for x in grid if (sign := _sign(function, x))]
        spans = [(a, b) for (a, a_sign), (b, b_sign) in pairwise(points) if a_sign != b_sign]
        return _root_between(function, *spans[0]) if spans else []


def of_polynomial(polynomial: fmpq_poly) -> list[Number]:
    """Every real root of a polynomial that has no rational or repeated one."""
    whole = polynomial.numer()
    with ctx.workprec(_PRECISION):
        every: list[tuple[acb, int]] = whole.complex_roots()  # type: ignore[assignment]
    return [_refinable(whole, root.real) for root, _ in every if root.imag.is_zero()]


def _refinable(polynomial: fmpz_poly, isolated: arb) -> Real:
    def enclosure() -> arb:
        if ctx.prec <= _PRECISION:
            return isolated
        with ctx.workprec(ctx.prec + polynomial.height_bits()):
            return _narrowed(polynomial, isolated.lower(), isolated.upper())

    return Real(enclosure)


def _grid(low: Fraction, high: Fraction, centre: Fraction) -> list[Fraction]:
    sizes = [Fraction(n, 10) for n in range(1, 200)]
    sizes += [n * Fraction(10) ** k for k in range(-3, 4) for n in range(10, 100, 2)]
    sizes += [n * Fraction(10) ** k for k in range(-30, 30) for n in (1, 3)]
    points = {centre, *(centre + size for size in sizes), *(centre - size for size in sizes)}
    if high - low < 10**20:
        points |= {low + (high - low) * n / 400 for n in range(400)}
    return sorted({low, high, *(x for x in points if low < x < high)})


def _is_simple(x: Fraction) -> bool:
    return x.denominator <= 10**6 and abs(x) <= 10**6


def _sign(function: BallFunction, x: arb) -> int | None:
    """0 where the sign is uncertain, and None where the function has no value."""
    check_time()
    y = function(x)
    return int(y > 0) - int(y < 0) if y.is_finite() else None


def _edge(function: BallFunction, inside: arb, outside: arb) -> tuple[arb, int | None]:
    """A point close to the edge of the function's domain, or any before it of the other sign."""
    start = sign = _sign(function, inside)
    for _ in range(100):
        middle = ((inside + outside) / 2).mid()
        if found := _sign(function, middle):
            inside, sign = middle, found
            if sign != start:
                break
        else:
            outside = middle
    return inside, sign


def _root_between(function: BallFunction, a: arb, b: arb) -> list[Number]:
    a, b = _bisected(function, a, b, steps=50)
    if not function(a.union(b)).is_finite():
        return []
    return [Real(lambda: _narrowed(function, a, b))]


def _bisected(function: BallFunction, a: arb, b: arb, steps: int) -> tuple[arb, arb]:
    a_sign = _sign(function, a)
    for _ in range(steps):
        middle = (a + (b - a) * 0.5009765625).mid()  # off centre, so as not to land on the root
        sign = _sign(function, middle)
        if not sign or not a_sign:
            break
        a, b = (middle, b) if sign == a_sign else (a, middle)
    return a, b


def _narrowed(function: BallFunction, a: arb, b: arb) -> arb:
    """The root between two points, to about the current precision."""
    bits = ctx.prec
    with ctx.workprec(bits + _PRECISION):
        previous, x = a, b
        previous_y = function(a).mid()
        for _ in range(40):  # the secant method, whose answer is then checked
            check_time()
            y = function(x).mid()
            if not y.is_finite() or y == previous_y:
                break
            previous, previous_y, x = x, y, (x - y * (x - previous) / (y - previous_y)).mid()
            margin = (abs(x) * arb(2) ** -bits).mid()
            if abs(x - previous) < margin:
                low, high = (x - margin).mid(), (x + margin).mid()
                signs = {_sign(function, low), _sign(function, high)}
                if signs == {-1, 1} and a <= x <= b:
                    return low.union(high)
                break
        low, high = _bisected(function, a, b, steps=bits)
        return low.union(high)


def _to_fraction(ball: arb) -> Fraction:
    if not ball.is_finite() or abs(balls.binary_exponent(ball)) > 10_000:
        raise CalcError("this number is too large or too small for solve")
    mantissa, exponent = ball.mid().man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)

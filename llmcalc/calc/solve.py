"""Solves for one real unknown.

The equation is evaluated once with a placeholder for the unknown, which gives its recipe. A
ratio of polynomials has all its roots found algebraically; anything else is searched.
"""

from collections.abc import Callable
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpq_poly

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import balls, reals, roots
from llmcalc.calc.numbers.reals import Number, Real
from llmcalc.calc.values import Value, as_number
from llmcalc.calc.work import OutOfTimeError, check_time, note

Equation = Callable[[Number], Number]  # zero at a solution

_MAX_DEGREE = 40
_MAX_HEIGHT = 1500  # bits in a coefficient
_MAX_LISTED = 10
FAR = Fraction(10**30)


def solve(equation: Equation, ends: list[Value]) -> Value:
    limits = [as_number(end) for end in ends]
    if limits and reals.compare(limits[0], limits[1]) >= 0:
        raise CalcError("the low end of the range must be below the high end")
    found, complete = solutions(equation, limits)
    if not found and complete:
        where = " in this range" if limits else ""
        raise CalcError(f"the equation has no real solution{where}")
    if not found:
        raise CalcError("a search found no real solution; try solve(equation, x, low, high)")
    if not complete:
        note("found by a search, so there may be other solutions")
    return one_or_several(found, "solutions")


def one_or_several(found: list[Number], what: str) -> Value:
    if len(found) == 1:
        return found[0]
    count = f"there are {len(found)} {what}"
    if len(found) > _MAX_LISTED:
        found = sorted(found, key=lambda x: abs(roots.near(x)))[:_MAX_LISTED]
        count = f"there are many {what}; these are the {_MAX_LISTED} nearest to 0"
    note(count)
    found.sort(key=roots.near)
    return [*found]


def solutions(equation: Equation, limits: list[Number]) -> tuple[list[Number], bool]:
    """The solutions, and whether they are certainly all of them."""
    unknown = Real("unknown")
    recipe = equation(unknown)
    if not (isinstance(recipe, Real) and recipe.has_unknown):
        raise CalcError("the equation does not depend on its unknown")
    steps = balls.steps(recipe, skip=lambda part: not part.has_unknown)
    if any(step.operation == "unknown" and step is not unknown for step in steps):
        raise CalcError("solve finds one unknown at a time")

    def holds(x: Fraction) -> bool:
        return _attempt(equation, x) == 0

    polynomial = _numerator(steps)
    if polynomial is None:
        low, high = [roots.near(limit) for limit in limits] or (-FAR, FAR)
        found = roots.search(_interpreting(steps), low, high, holds=holds)
        # The recipe omits each function's own checks, such as that a rate is above -100%.
        found = [root for root in found if _attempt(equation, roots.near(root)) is not None]
        return [tidied(root, holds) for root in found], False
    if polynomial.is_zero():
        raise CalcError("the equation holds for every value")
    found = polynomial_roots(polynomial)
    if limits:
        found = [
            x for x in found if reals.compare(limits[0], x) <= 0 <= reals.compare(limits[1], x)
        ]
    return found, True


def _attempt(equation: Equation, x: Fraction) -> Number | None:
    try:
        return equation(x)
    except OutOfTimeError:
        raise
    except CalcError:
        return None


def _numerator(steps: list[Real]) -> fmpq_poly | None:
    """A polynomial with the recipe's roots, if the recipe is a small enough ratio of two."""
    one = fmpq_poly([1])
    ratios: dict[Number, tuple[fmpq_poly, fmpq_poly]] = {}
    divisors = []
    for step in steps:
        check_time()
        for operand in step.operands:
            if isinstance(operand, Fraction):
                ratios[operand] = fmpq_poly([fmpq(*operand.as_integer_ratio())]), one
            elif operand not in ratios:
                return None
        if step.operation == "unknown":
            top, bottom = fmpq_poly([0, 1]), one
        elif step.operation in ("add", "mul"):
            (a, b), (c, d) = (ratios[operand] for operand in step.operands)
            top, bottom = (a * d + c * b if step.operation == "add" else a * c), b * d
        elif step.operation == "pow" and (n := _small_integer(step.operands[1])):
            a, b = ratios[step.operands[0]]
            divisors += [a] if n < 0 else []
            top, bottom = (a**n, b**n) if n > 0 else (b**-n, a**-n)
        else:
            return None
        if bottom.is_zero():
            raise CalcError("division by zero")
        common = top.gcd(bottom)
        ratios[step] = top, bottom = top // common, bottom // common
        if not (is_manageable(top) and is_manageable(bottom)):
            return None
    for divisor in divisors:  # where the equation divides by zero, it has no solution
        while not top.is_zero() and (common := top.gcd(divisor)).degree() > 0:
            top //= common
    return top


def _small_integer(x: Number) -> int | None:
    small = isinstance(x, Fraction) and x.denominator == 1 and abs(x) <= _MAX_DEGREE
    return int(reals.split(x)[0]) if small else None


def is_manageable(polynomial: fmpq_poly) -> bool:
    height = max(polynomial.numer().height_bits(), polynomial.denom().bit_length())
    degree = polynomial.degree()
    return bool(degree <= _MAX_DEGREE and height <= (_MAX_HEIGHT if degree > 2 else 200_000))


def polynomial_roots(polynomial: fmpq_poly) -> list[Number]:
    found: list[Number] = []
    for factor, _ in polynomial.factor()[1]:
        check_time()
        terms = [Fraction(int(c.p), int(c.q)) for c in factor.coeffs()]
        if len(terms) == 2:
            found.append(reals.negate(reals.divide(*terms)))
        elif len(terms) == 3:
            found += _quadratic_roots(*terms)
        else:
            found += roots.of_polynomial(factor)
    return found


def _quadratic_roots(c: Fraction, b: Fraction, a: Fraction) -> list[Number]:
    middle = -b / (2 * a)
    square = middle**2 - c / a
    if square < 0:
        return []
    spread = reals.power(square, reals.HALF)
    return [reals.subtract(middle, spread), reals.add(middle, spread)]


def _interpreting(steps: list[Real]) -> roots.BallFunction:
    def at(x: arb) -> arb:
        values: dict[Number, arb] = {}
        for step in steps:
            operands = [
                values[o] if reals.has_unknown(o) else balls.enclose(o, ctx.prec)
                for o in step.operands
            ]
            values[step] = x if step.operation == "unknown" else balls.apply(step, operands)
        return values[steps[-1]]

    return at


def tidied(root: Number, holds: Callable[[Fraction], bool]) -> Number:
    """The root as a fraction, if a simple one nearby solves the equation exactly."""
    if isinstance(root, Fraction):
        return root
    estimate = roots.near(root)
    guess = estimate.limit_denominator(10**6)
    return guess if abs(guess - estimate) <= abs(estimate) / 10**20 and holds(guess) else root

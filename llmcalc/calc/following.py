"""Lets `solve` see through named steps: those that rest on its unknown are worked out afresh."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from llmcalc.calc.bindings import Binding
from llmcalc.calc.errors import CalcError
from llmcalc.calc.formatter import Formatter
from llmcalc.calc.numbers import reals, roots
from llmcalc.calc.numbers.reals import Number
from llmcalc.calc.seek import seek, span_in_words
from llmcalc.calc.solve import Equation, one_or_several, solve
from llmcalc.calc.styles import styled
from llmcalc.calc.units.quantities import convert
from llmcalc.calc.values import Percent, Quantity, Value, as_quantity, plain
from llmcalc.calc.work import OutOfTimeError, note


def resting_on(given: Binding, read: Iterable[Binding]) -> list[Binding]:
    """The steps that lead from `given` to any of `read`, in the order of their computing."""
    behind: dict[str, Binding] = {}
    pending = list(read)
    while pending:
        if (step := pending.pop()).name not in behind and _place(step) > _place(given):
            behind[step.name] = step
            pending += step.reads.values()
    found = {given.name: given}
    for step in sorted(behind.values(), key=_place):
        if any(one.name in found for one in step.reads.values()):
            found[step.name] = step
    return list(found.values())[1:]


def solve_like(old: Value, equation: Equation, ends: Sequence[Value]) -> tuple[Value, bool]:
    """The solutions, each in the unit of `old`, and whether they are exact."""
    limits = [number_in(old, end) for end in ends]
    try:
        found, is_exact = solve(equation, [*limits]), True
    except OutOfTimeError:
        raise
    except CalcError:  # a step rounds or compares the unknown, so values have to be tried
        if limits and reals.compare(*limits) >= 0:
            raise
        found, is_exact = _by_trying(old, equation, [roots.near(limit) for limit in limits])
    each = [
        like(old, as_quantity(x).number) for x in (found if isinstance(found, list) else [found])
    ]
    return each if each[1:] else each[0], is_exact


def like(old: Value, x: Number) -> Value:
    """`x` in the unit of `old`, or as a percentage if that is one."""
    if isinstance(old, Percent):
        return Percent(x, named=True)
    return Quantity(x, quantity.unit) if isinstance(quantity := plain(old), Quantity) else x


def number_in(old: Value, value: Value) -> Number:
    """The number of `value` in the unit of `old`."""
    quantity, unit = as_quantity(value), as_quantity(old).unit
    return convert(quantity, unit) if quantity.unit and unit else quantity.number


def written_like(old: Value) -> Callable[[Fraction], str]:
    def text(x: Fraction) -> str:
        value = like(old, x)
        return Formatter(30).show(styled("percent", x) if isinstance(old, Percent) else value).text

    return text


def _by_trying(old: Value, equation: Equation, ends: list[Fraction]) -> tuple[Value, bool]:
    def miss(x: Fraction) -> Fraction | None:
        try:
            return roots.near(equation(x))
        except OutOfTimeError:
            raise OutOfTimeError("these steps take too long for solve; use /goal") from None
        except CalcError:
            return None

    start, shown = roots.near(as_quantity(old).number), written_like(old)
    equation(start)  # an error here is the equation's own
    found = seek(miss, start, shown, ends)
    note("found by a search, so there may be other solutions")
    for span in (one.span for one in found if one.span):
        note(span_in_words(span, shown))
    is_exact = all(one.is_exact for one in found)
    return one_or_several([one.value for one in found], "solutions"), is_exact


def _place(step: Binding) -> int:
    return int(step.name[1:])

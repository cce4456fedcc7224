"""Totals and statistics. Each takes a list, or the numbers one by one."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cmp_to_key, reduce
from itertools import groupby
from math import lcm

from llmcalc.calc import operators
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.limits import MAX_ITEMS
from llmcalc.calc.numbers import rationals, reals
from llmcalc.calc.numbers.reals import HALF, ONE, TWO
from llmcalc.calc.operators import add, divide, multiply, subtract
from llmcalc.calc.values import Clock, Percent, Value, as_number, as_quantity, plain
from llmcalc.calc.work import check_time, note

_ORDER = cmp_to_key(operators.compare)


@Function("sum(x, …)", "The total", "sum(1, 2, 3)", aliases="fsum", lists=True, common=True)
def total(*values: Value) -> Value:
    items = items_of(values, fewest=0)
    if all(isinstance(item, bool) for item in items):  # sum(x > 3 for x in …) counts
        return Fraction(items.count(True))
    return _fold(add, items)


@Function("product(x, …)", "The product", "product(2, 3, 4)", aliases="prod", lists=True)
def product(*values: Value) -> Value:
    return _fold(multiply, items_of(values, fewest=0) or [ONE])


@Function("count(x, …)", "How many values there are", "count([5, 7, 9])", aliases="len", lists=True)
def count(*values: Value) -> Value:
    return Fraction(len(items_of(values, fewest=0)))


@Function("min(x, …)", "The least", "min(3, 1, 2)", lists=True, common=True)
def least(*values: Value) -> Value:
    return min(items_of(values), key=_ORDER)


@Function("max(x, …)", "The greatest", "max(1 mi, 1 km)", lists=True, common=True)
def greatest(*values: Value) -> Value:
    return max(items_of(values), key=_ORDER)


@Function(
    "mean(x, …)", "The average", "mean(1, 2, 6)", aliases="average avg", lists=True, common=True
)
def mean(*values: Value) -> Value:
    items = _sample(values)
    return divide(total(items), Fraction(len(items)))


@Function(
    "geomean(x, …)", "The geometric mean", "geomean(2, 8)", aliases="geometric_mean", lists=True
)
def geometric_mean(*values: Value) -> Value:
    items = _sample(values)
    if any(reals.sign(as_quantity(item).number) < 0 for item in items):
        raise CalcError("a geometric mean needs numbers that are not negative")
    return operators.power(product(items), Fraction(1, len(items)))


@Function("median(x, …)", "The middle value", "median(1, 3, 5, 2)", lists=True, common=True)
def median(*values: Value) -> Value:
    return _quantile(_sample(values), HALF)


@Function(
    "mode(x, …)", "The commonest value, or a list of those that tie", "mode(1, 2, 2)", lists=True
)
def mode(*values: Value) -> Value:
    runs = [list(run) for _, run in groupby(_sorted(_sample(values)), key=_ORDER)]
    longest = max(map(len, runs))
    modes = [run[0] for run in runs if len(run) == longest]
    return modes[0] if len(modes) == 1 else modes


@Function(
    "variance(x, …)",
    "The variance of a sample",
    "variance(2, 4, 6)",
    aliases="var var.s",
    lists=True,
    common=True,
)
def variance(*values: Value) -> Value:
    note("for a sample; pstdev and pvariance are for a population")
    items = _sample(values, fewest=2)
    return divide(_squared_deviations(items), Fraction(len(items) - 1))


@Function(
    "pvariance(x, …)",
    "The variance of a population",
    "pvariance(2, 4, 6)",
    aliases="varp var.p np.var numpy.var",
    lists=True,
)
def population_variance(*values: Value) -> Value:
    items = _sample(values)
    return divide(_squared_deviations(items), Fraction(len(items)))


@Function(
    "stdev(x, …)",
    "The standard deviation of a sample",
    "stdev(2, 4, 6)",
    aliases="std stddev stdev.s",
    lists=True,
    common=True,
)
def deviation(*values: Value) -> Value:
    return operators.power(variance(*values), HALF)


@Function(
    "pstdev(x, …)",
    "The standard deviation of a population",
    "pstdev(2, 4, 6)",
    aliases="stdevp stdev.p np.std numpy.std",
    lists=True,
    common=True,
)
def population_deviation(*values: Value) -> Value:
    return operators.power(population_variance(*values), HALF)


@Function(
    "percentile(list, p)",
    "The value p of the way through, interpolated; p is 90%, 90 or 0.9",
    "percentile([1, 2, 3, 4], 90%)",
    aliases="percentile.inc",
    lists=True,
    common=True,
)
def percentile(items: Value, p: Value) -> Value:
    share = as_number(p)
    if not isinstance(p, Percent):
        if share == 1:
            raise CalcError("1 could be the first percentile or the last; write 1% or 100%")
        if reals.compare(share, ONE) > 0:
            share = reals.divide(share, Fraction(100))
        elif share != 0:
            note("p is read as a share of 1, so 0.9 is the 90th percentile")
    return quantile(items, share)


@Function(
    "quantile(list, q)", "The same, with q from 0 to 1", "quantile([1, 2, 3, 4], 0.25)", lists=True
)
def quantile(items: Value, q: Value) -> Value:
    share = as_number(q)
    if not (isinstance(share, Fraction) and 0 <= share <= 1):
        raise CalcError("the share must be between 0% and 100%")
    return _quantile(items_of([items]), share)


@Function("sort(x, …)", "The values in rising order", "sort(3, 1, 2)", aliases="sorted", lists=True)
def sort(*values: Value) -> Value:
    return _sorted(items_of(values, fewest=0))


@Function(
    "range(start, [stop], [step])",
    "Numbers up to but not including stop, as in Python",
    "range(1, 5)",
    lists=True,
)
def evenly_spaced(*values: Value) -> Value:
    numbers = [n for value in values if isinstance(n := as_number(value), Fraction)]
    if len(numbers) < len(values) or (len(values) < 3 and any(n.denominator > 1 for n in numbers)):
        raise CalcError("expected whole numbers, or exact ones and a step")
    scale = lcm(*(number.denominator for number in numbers))
    ends = [int(number * scale) for number in numbers]
    if ends[2:] == [0]:
        raise CalcError("the step cannot be 0")
    if max(map(abs, ends)) > 10**100 or range(*ends)[MAX_ITEMS:]:
        raise CalcError(f"a range may have at most {MAX_ITEMS:,} items, of at most 100 digits")
    note("range leaves out its end")
    return [Fraction(n, scale) for n in range(*ends)]


def items_of(values: Iterable[Value], fewest: int = 1) -> list[Value]:
    """The arguments, with lists opened out and empty cells left out, as SQL leaves them."""
    items: list[Value] = []
    for value in values:
        check_time()
        items += map(plain, value) if isinstance(value, list) else [plain(value)]
    present: list[Value] = [item for item in items if item is not None]
    if len(present) < len(items):
        note("empty cells are left out")
    if len(present) < fewest:
        raise CalcError(f"this needs at least {fewest} value{'s' * (fewest != 1)}")
    return present


def _sample(values: tuple[Value, ...], fewest: int = 1) -> list[Value]:
    """In Python, what follows the list is weights, an axis or the mean, and not more data."""
    if len(values) > 1 and isinstance(values[0], list):
        raise CalcError(
            "give one list, or the numbers one by one; join lists with sort(a, b), "
            "and write a weighted mean as sum(x * w) / sum(w)"
        )
    return items_of(values, fewest)


def _fold(operation: Callable[[Value, Value], Value], items: list[Value]) -> Value:
    def step(a: Value, b: Value) -> Value:
        check_time()
        return operation(a, b)

    first = as_quantity(items[0])  # a lone item would otherwise pass unchecked
    return reduce(step, items[1:], first if isinstance(items[0], Clock) else items[0])


def _sorted(items: list[Value]) -> list[Value]:
    small = [x for x in items if isinstance(x, Fraction) and rationals.bits(x) < 200]
    if len(small) == len(items):  # floats put these nearly in order, and far faster
        small.sort(key=float)
        small.sort()
        return [*small]
    return sorted(items, key=_ORDER)


def _quantile(items: list[Value], share: Fraction) -> Value:
    ordered = _sorted(items)
    position = as_number(multiply(share, Fraction(len(items) - 1)))
    index = int(reals.floor(position))
    if position == index:
        return ordered[index]
    low, high = ordered[index : index + 2]
    return add(low, multiply(subtract(high, low), subtract(position, Fraction(index))))


def _squared_deviations(items: list[Value]) -> Value:
    centre = mean(items)
    return total(operators.itemwise(lambda x: operators.power(subtract(x, centre), TWO), items))

"""Lists taken in order or in pairs: running totals, weighted sums and lines of best fit."""

from datetime import date
from fractions import Fraction
from itertools import accumulate

from llmcalc.calc.date_arithmetic import difference
from llmcalc.calc.errors import CalcError
from llmcalc.calc.functions.lists import mean, product, total
from llmcalc.calc.functions.registry import Function
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import HALF, TWO
from llmcalc.calc.operators import add, divide, itemwise, multiply, power, subtract
from llmcalc.calc.units.quantities import convert, named
from llmcalc.calc.values import Value, as_quantity, plain
from llmcalc.calc.work import check_time, note

_DAY_ZERO = date(1899, 12, 30)


@Function(
    "sumproduct(list, …)",
    "The total of the lists multiplied item by item",
    "sumproduct([2, 3], [10, 20])",
    lists=True,
    common=True,
)
def sum_of_products(*lists: Value) -> Value:
    return total([product([_counted(item) for item in row]) for row in _rows(*lists)])


@Function("cumsum(x, …)", "The running totals", "cumsum(1, 2, 3)", lists=True)
def running_totals(*values: Value) -> Value:
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    if any(item is None for item in items):
        note("an empty cell adds nothing")
    filled: list[Value] = [Fraction(0) if item is None else total(item) for item in items]
    return list(accumulate(filled, add))


@Function(
    "correl(xs, ys)",
    "Pearson's correlation",
    "correl([1, 2, 3], [2, 4, 7])",
    aliases="corr pearson correlation",
    lists=True,
    common=True,
)
def correlation(first: Value, second: Value) -> Value:
    xs, ys = ([as_quantity(item).number for item in side] for side in pairs(first, second))
    spreads = multiply(_spread([*xs]), _spread([*ys]))
    return divide(_co_spread([*xs], [*ys]), power(spreads, HALF))


@Function("rsq(ys, xs)", "The square of the correlation", "rsq([2, 4, 7], [1, 2, 3])", lists=True)
def r_squared(ys: Value, xs: Value) -> Value:
    return power(correlation(ys, xs), TWO)


@Function(
    "slope(ys, xs)",
    "The slope of the least-squares line",
    "slope([2, 4, 7], [1, 2, 3])",
    lists=True,
    common=True,
)
def slope(first: Value, second: Value) -> Value:
    note("the y values come first, as in a spreadsheet")
    ys, xs = pairs(first, second)
    return divide(_co_spread(xs, ys), _spread(xs))


@Function(
    "intercept(ys, xs)", "That line's value at x = 0", "intercept([2, 4, 7], [1, 2, 3])", lists=True
)
def intercept(first: Value, second: Value) -> Value:
    ys, xs = pairs(first, second)
    return subtract(mean(ys), multiply(slope(ys, xs), mean(xs)))


@Function(
    "forecast(x, ys, xs)",
    "That line's value at x",
    "forecast(4, [2, 4, 7], [1, 2, 3])",
    aliases="forecast.linear",
    lists=True,
    common=True,
)
def forecast(x: Value, first: Value, second: Value) -> Value:
    ys, xs = pairs(first, second)
    rise, centre = slope(ys, xs), (mean(xs), mean(ys))

    def at(point: Value) -> Value:
        return add(centre[1], multiply(rise, subtract(_in_days(point), centre[0])))

    return itemwise(at, x)


def _rows(*lists: Value) -> list[tuple[Value, ...]]:
    """The items at each place, unless one of them is an empty cell."""
    columns = [one if isinstance(one, list) else [one] for one in lists]
    if len(lengths := {len(column) for column in columns}) > 1:
        sizes = " and ".join(map(str, sorted(lengths)))
        raise CalcError(f"the lists must be equally long, and these have {sizes} items")
    rows = [tuple(map(plain, row)) for row in zip(*columns, strict=True)]
    filled = [row for row in rows if all(item is not None for item in row)]
    if len(filled) < len(rows):
        note("rows with an empty cell are left out")
    return filled


def pairs(first: Value, second: Value) -> tuple[list[Value], list[Value]]:
    if len(rows := _rows(first, second)) < 2:
        raise CalcError("this needs two lists of at least 2 values each")
    return [_in_days(row[0]) for row in rows], [_in_days(row[1]) for row in rows]


def _in_days(value: Value) -> Value:
    if not isinstance(value, date):
        return value
    note("dates are counted in days, as in a spreadsheet")
    return convert(difference(value, _DAY_ZERO), named("day"))


def _counted(item: Value) -> Value:
    return Fraction(item) if isinstance(item, bool) else item


def _co_spread(xs: list[Value], ys: list[Value]) -> Value:
    check_time()
    centre = mean(xs), mean(ys)
    both = zip(xs, ys, strict=True)
    return total([multiply(subtract(x, centre[0]), subtract(y, centre[1])) for x, y in both])


def _spread(xs: list[Value]) -> Value:
    spread = _co_spread(xs, xs)
    if reals.sign(as_quantity(spread).number) == 0:
        raise CalcError("the values of a list are all the same, so no line fits them")
    return spread

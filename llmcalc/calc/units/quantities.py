"""Arithmetic on quantities, and conversion between units."""

from collections.abc import Container
from fractions import Fraction
from itertools import combinations

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.decimals import decimal_places
from llmcalc.calc.numbers.reals import ONE, PI, TWO, Number
from llmcalc.calc.units import unit_names
from llmcalc.calc.units.unit_names import CURRENCIES, HUNDREDTHS, MONTHS_IN
from llmcalc.calc.units.unit_sizes import dimension, size
from llmcalc.calc.values import Quantity, Unit, Value, with_unit
from llmcalc.calc.work import note

_ZERO_POINTS = {"°C": Fraction("273.15"), "°F": Fraction("459.67")}  # above absolute zero
_DERIVED = ("N", "J", "W", "Pa", "V", "A", "Ω")
_METRIC = {*_DERIVED, "kg", "g", "m", "cm", "mm", "s", "mA", "kΩ", "kW", "kJ", "kN", "kV", "mV"}
_ELECTRICAL = ("W", "V", "A", "Ω")
_MAX_POWER = 100


def named(symbol: str) -> Unit:
    return ((symbol, ONE),)


def symbol_of(unit: Unit) -> str:
    """The symbol of a simple unit, or "" for any other."""
    return unit[0][0] if len(unit) == 1 and unit[0][1] == 1 else ""


def raised(unit: Unit, exponent: Fraction) -> Unit:
    result = tuple((symbol, power * exponent) for symbol, power in unit if exponent)
    if any(abs(power) > _MAX_POWER or power.denominator > _MAX_POWER for _, power in result):
        raise CalcError(f"a unit's power may be at most {_MAX_POWER}")
    return result


def joined(a: Unit, b: Unit) -> Unit:
    powers: dict[str, Fraction] = {}
    for symbol, power in a + b:
        powers[symbol] = powers.get(symbol, 0) + power
    return tuple((symbol, power) for symbol, power in powers.items() if power)


def unit_text(unit: Unit) -> str:
    """The unit as it is shown, which reads back as the same unit."""
    for name in unit_names.SHORT_FORMS:
        short = unit_names.spellings()[name]
        for sign in (ONE, -ONE):
            if set(raised(short, sign)) <= set(unit) and not any(p % 1 for _, p in unit):
                unit = joined(joined(unit, raised(short, -sign)), ((name, sign),))
    above = [_power_text(symbol, power) for symbol, power in unit if power > 0]
    below = [_power_text(symbol, -power) for symbol, power in unit if power < 0]
    return "/".join(["·".join(above), *below])


def convert(quantity: Quantity, target: Unit) -> Number:
    """How many of `target` the quantity is."""
    number, source = quantity.number, quantity.unit
    if source == target:
        return number
    if dimension(source) != dimension(target):
        return _convert_across(quantity, target)
    source_zero, target_zero = (_ZERO_POINTS.get(symbol_of(u), 0) for u in (source, target))
    if (source_zero or target_zero) and (_is_difference(source) or _is_difference(target)):
        raise CalcError("a temperature and a difference of temperatures are not the same thing")
    number = reals.add(number, Fraction(source_zero))
    return reals.subtract(reals.multiply(number, _ratio(source, target)), Fraction(target_zero))


def convert_as_asked(quantity: Quantity, target: Unit) -> Quantity:
    """A conversion that the user wrote, which may also turn fuel economy or a pace upside down."""
    if _is_difference(quantity.unit) and symbol_of(target) in _ZERO_POINTS:
        target = named("Δ" + symbol_of(target))
    if quantity.unit != target and len(quantity.unit) > 1 and len(target) > 1:
        upside_down = raised(quantity.unit, -ONE)
        measures = set(dimension(target))
        is_invertible = "meter" in measures and measures <= {"meter", "second"}
        is_invertible |= dimension(named("N")) in map(dimension, (target, quantity.unit))  # kWh/km
        if dimension(upside_down) == dimension(target) and is_invertible:
            quantity = Quantity(reals.divide(ONE, quantity.number), upside_down)
    return Quantity(convert(quantity, target), target)


def in_common(a: Quantity, b: Quantity) -> tuple[Number, Number, Unit]:
    """Two quantities in one unit: the first's, unless only the second's gives tidy numbers."""
    if a.unit == b.unit:
        return a.number, b.number, a.unit
    if not a.unit or not b.unit:  # a currency is only a label, and zero is zero in any unit
        unit, bare = (a.unit, b) if a.unit else (b.unit, a)
        if symbol_of(unit) in CURRENCIES or bare.number == 0:
            return a.number, b.number, unit
    if dimension(a.unit) != dimension(b.unit):
        raise _mismatch(a.unit, b.unit)
    if symbol_of(a.unit) != "¢" and HUNDREDTHS.get(symbol_of(a.unit)) == symbol_of(b.unit):
        return convert(a, b.unit), b.number, b.unit  # 50p + £2 is in pounds
    b_number = convert(b, a.unit)
    if not _ends(b_number) and _ends(a_number := convert(a, b.unit)):
        return a_number, b.number, b.unit
    return a.number, b_number, a.unit


def add(a: Quantity, b: Quantity, sign: Fraction) -> Value:
    """The sum, or with a sign of -1 the difference."""
    if _is_difference(a.unit) and symbol_of(b.unit) in _ZERO_POINTS and sign > 0:
        a, b = b, a
    scale, other = symbol_of(a.unit), symbol_of(b.unit)
    if scale in _ZERO_POINTS and (_is_difference(b.unit) or (other == "K" and sign > 0)):
        change = reals.multiply(sign, convert(b, named("Δ" + scale)))
        return Quantity(reals.add(a.number, change), a.unit)
    if scale != other and _ZERO_POINTS.keys() & {scale, other}:
        if dimension(a.unit) != dimension(b.unit):
            raise _mismatch(a.unit, b.unit)
        raise CalcError(
            f"the {other} could be a temperature or a change in one; "
            f"convert it first, as in (… to {scale}), or write a change as delta_degC or delta_degF"
        )
    x, y, unit = in_common(a, b)
    if scale in _ZERO_POINTS and sign < 0:
        unit = named("Δ" + scale)
    return with_unit(reals.add(x, reals.multiply(sign, y)), unit)


def multiply(a: Quantity, b: Quantity) -> Value:
    number = reals.multiply(a.number, b.number)
    if not a.unit or not b.unit:
        return with_unit(number, a.unit or b.unit)
    if all(symbol in _ZERO_POINTS for symbol, _ in a.unit + b.unit):
        raise CalcError("convert temperatures to K before multiplying or dividing them")
    unit = joined(a.unit, b.unit)
    _check_product(unit)
    chained = len(unit) == 2 and len(a.unit) == len(b.unit) == 2  # h/day × day/week is h/week
    simpler = unit if chained and not dimension(a.unit) else _simplified(unit, dict(a.unit))
    number = reals.multiply(number, _ratio(unit, simpler))
    if unit and not simpler:
        note(f"the units of {unit_text(unit)} cancel")
    if symbol_of(simpler) in _ZERO_POINTS:  # °C/h × h is a change, not a reading
        simpler = named("Δ" + symbol_of(simpler))
    return with_unit(number, simpler)


def power(quantity: Quantity, exponent: Number) -> Value:
    if not isinstance(exponent, Fraction):
        raise CalcError("a unit can only be raised to a rational power")
    if symbol_of(quantity.unit) in _ZERO_POINTS and abs(exponent) != 1:
        raise CalcError("convert a temperature to K before raising it to a power")
    number, unit = quantity.number, quantity.unit
    if any(power % 1 for _, power in raised(unit, exponent)):  # the root of an acre is a length
        roots = {"meter": "m", "second": "s"}
        if dimension(unit).keys() <= roots.keys():
            unit = tuple((roots[root], power) for root, power in dimension(unit).items())
            number = convert(quantity, unit)
    return with_unit(reals.power(number, exponent), raised(unit, exponent))


def _simplified(unit: Unit, left: Container[str]) -> Unit:
    """An equivalent unit in which whatever can cancel has cancelled.

    Parts from opposite sides of the product go first, so that lb × mg/kg leaves mg.
    """
    if len(unit) < 2:
        return unit
    pairs = sorted(
        combinations(unit, 2), key=lambda two: (two[0][0] in left) == (two[1][0] in left)
    )
    for pair in pairs:
        if not dimension(pair):
            return _simplified(tuple(part for part in unit if part not in pair), left)
    for (first, _), (second, exponent) in pairs:
        if dimension(named(first)) == dimension(named(second)):
            return _simplified(joined(unit, ((first, exponent), (second, -exponent))), left)
    money = tuple(part for part in unit if part[0] in CURRENCIES)
    if dimension(unit) == dimension(money):
        return money
    if all(symbol in _METRIC for symbol, _ in unit):
        for symbol in (*_DERIVED, "s", "m", "kg"):
            if dimension(unit) == dimension(named(symbol)):
                return named(symbol)
        if set(dimension(unit)) == {"meter"}:  # N/Pa is an area
            return raised(named("m"), dimension(unit)["meter"])
    return _by_ohms_law(unit)


def _by_ohms_law(unit: Unit) -> Unit:
    """The electrical parts as one, whatever stands beside them: V·Ah is Wh, and Wh/V is Ah."""
    known = [dimension(named(symbol)) for symbol in _ELECTRICAL]
    parts = tuple(part for part in unit if dimension(named(part[0])) in known)
    for symbol, measure in zip(_ELECTRICAL, known, strict=True):
        for sign in (ONE, -ONE):
            if len(parts) > 1 and dimension(raised(parts, sign)) == measure:
                return ((symbol, sign), *(part for part in unit if part not in parts))
    return unit


def _check_product(unit: Unit) -> None:
    symbols = {symbol for symbol, _ in unit}
    if symbols & _ZERO_POINTS.keys() and len(symbols & {"K", "°R", "°C", "°F"}) > 1:
        raise CalcError(
            "a temperature in this product could be a reading or a change; convert a reading "
            "first, as in (25 °C to K), or write a change in K"
        )
    money = [power for symbol, power in unit if symbol in CURRENCIES - HUNDREDTHS.keys()]
    if len(money) > 1 and sum(money) not in (0, 1):
        raise CalcError("two currencies cannot be multiplied; write a rate such as 0.9 EUR/USD")
    if len(money) > 1 and max(map(abs, money)) > 1:
        raise CalcError("this rate is the wrong way round for the amount; exchange * and /")


def _ratio(source: Unit, target: Unit) -> Number:
    """The size of one unit in another, with a note of any convention that it rests on."""
    change = joined(source, raised(target, -ONE))
    symbols = [symbol for symbol, _ in change]
    for symbol in symbols:
        in_months = symbol in MONTHS_IN and not sum(p for s, p in change if s in MONTHS_IN)
        if symbol in unit_names.NOTES and not in_months:
            note(unit_names.NOTES[symbol])
    return size(change)


def _convert_across(quantity: Quantity, target: Unit) -> Number:
    """Angles are pure numbers: radians, except that hertz and revolutions count whole turns."""
    change = joined(quantity.unit, raised(target, -ONE))
    leftover = dimension(change)
    if set(leftover) != {"radian"}:
        raise _mismatch(quantity.unit, target)
    number = reals.multiply(quantity.number, _ratio(quantity.unit, target))
    per_time = dimension(target).keys() <= {"radian", "second"} and "second" in dimension(target)
    if per_time and any(symbol == "rev" or symbol.endswith("Hz") for symbol, _ in change):
        return reals.divide(number, reals.power(reals.multiply(TWO, PI), leftover["radian"]))
    return number


def _mismatch(a: Unit, b: Unit) -> CalcError:
    if not a or not b:
        unit = unit_text(a or b)
        return CalcError(f"a plain number and {unit} do not match; give both a unit, or neither")
    message = f"{unit_text(a)} and {unit_text(b)}"
    if symbol_of(a) in CURRENCIES and symbol_of(b) in CURRENCIES:
        return CalcError(
            f"{message} are different currencies, and no exchange rates are known; "
            "state one, as in €3 to USD at 1.1 or €3 * 1.1 USD/EUR"
        )
    hint = "; for fluid ounces write fl oz" if "oz" in (symbol_of(a), symbol_of(b)) else ""
    if "lb" in (symbol_of(a), symbol_of(b)) and "£" in dimension(a) | dimension(b):
        hint = "; for money write £ or GBP"
    return CalcError(f"{message} measure different things{hint}")


def _is_difference(unit: Unit) -> bool:
    return symbol_of(unit).startswith("Δ")


def _ends(x: Number) -> bool:
    return isinstance(x, Fraction) and decimal_places(x) is not None


def _power_text(symbol: str, power: Fraction) -> str:
    if power == 1:
        return symbol
    return f"{symbol}^{power}" if power.denominator == 1 else f"{symbol}^({power})"

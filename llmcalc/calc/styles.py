"""What `to` does: puts a value in another unit, or marks how it is to be written."""

from fractions import Fraction

from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import reals
from llmcalc.calc.units import quantities
from llmcalc.calc.units.unit_names import CURRENCIES, HUNDREDTHS
from llmcalc.calc.units.unit_sizes import dimension
from llmcalc.calc.values import (
    Duration,
    Quantity,
    Styled,
    Unit,
    Value,
    as_integer,
    as_number,
    as_quantity,
    with_unit,
)

BASES = {"hex": "#x", "octal": "#o", "binary": "#b"}


def styled(style: str, value: Value) -> Value:
    if style in BASES:
        return Styled(Fraction(as_integer(value)), style)
    if style == "percent":
        return Styled(as_number(value), style)
    quantity = as_quantity(value)
    if style == "duration":
        hours = quantities.named("h")
        return Duration(quantities.convert(quantity, hours), hours)
    if style == "fraction" and not isinstance(quantity.number, Fraction):
        raise CalcError("this number is not known to be a fraction")
    return Styled(with_unit(quantity.number, quantity.unit), style)


def in_unit(unit: Unit, value: Value) -> Value:
    quantity = as_quantity(value)
    if not quantity.unit and quantities.symbol_of(unit) in CURRENCIES - HUNDREDTHS.keys():
        return Quantity(quantity.number, unit)
    if not quantity.unit and dimension(unit) not in ({}, {"radian": 1}):  # h/day is a pure number
        raise CalcError("this number has no unit to convert from; write one, as in 5 km to mi")
    if len(unit) > 1 and all(dimension((part,)) == dimension(quantity.unit) for part in unit):
        return _in_parts(quantity, [(part,) for part in unit])
    return quantities.convert_as_asked(quantity, unit)


def _in_parts(quantity: Quantity, targets: list[Unit]) -> Styled:
    """As in `to ft and in`: a whole number of each unit, and the rest in the last."""
    rest = Quantity(reals.absolute(quantity.number), quantity.unit)
    parts: list[Value] = []
    for unit in targets:
        number = quantities.convert(rest, unit)
        taken = number if unit == targets[-1] else reals.floor(number)
        parts.append(Quantity(taken, unit))
        rest = Quantity(reals.subtract(number, taken), unit)
    return Styled(quantities.convert_as_asked(quantity, targets[0]), "parts", parts)


def attach(unit: Unit, value: Value) -> Value:
    quantity = as_quantity(value)
    if quantity.unit and quantity.unit != unit:
        raise CalcError(
            f'this is already in {quantities.unit_text(quantity.unit)}; convert with "to"'
        )
    return with_unit(quantity.number, unit)

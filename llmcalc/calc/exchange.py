"""Converts money at a rate that the user states. No rate is ever looked up or inferred."""

from llmcalc.calc import operators
from llmcalc.calc.errors import CalcError
from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE
from llmcalc.calc.syntax.tree import Node
from llmcalc.calc.units.quantities import convert_as_asked, joined, named, raised, symbol_of
from llmcalc.calc.units.unit_names import CURRENCIES, HUNDREDTHS
from llmcalc.calc.values import Percent, Quantity, Unit, Value, as_quantity
from llmcalc.calc.work import note
from llmcalc.core.currencies import CODES_BY_SIGN


def is_currency(unit: Unit) -> bool:
    return symbol_of(unit) in CURRENCIES and symbol_of(unit) not in HUNDREDTHS


def rate_name(above: Unit, below: Unit) -> str | None:
    """The variable that holds a rate between two currencies, such as EUR_per_USD."""
    if is_currency(above) and is_currency(below) and above != below:
        return f"{_code(above)}_per_{_code(below)}"
    return None


def is_rate_name(name: str) -> bool:
    return name[3:-3] == "_per_" and (name[:3] + name[-3:]).isupper()


def is_converted_in(tree: Node) -> bool:
    converts = tree.kind == "convert" and is_currency(tree.unit)
    return converts or any(map(is_converted_in, tree.parts))


def per(above: Unit, below: Unit) -> Unit:
    return joined(above, raised(below, -ONE))


def at_rate(target: Unit, value: Value, stated: Value) -> Value:
    """An amount at a rate, whose units say whether to multiply or to divide."""
    amount, rate = as_quantity(value), as_quantity(stated)
    if target and (whole := HUNDREDTHS.get(symbol_of(amount.unit))):
        amount = convert_as_asked(amount, named(whole))
    if isinstance(stated, Percent):
        raise CalcError('"at" takes a rate such as 0.92 EUR/USD or 50 km/h, not a percentage')
    if reals.sign(rate.number) <= 0:
        raise CalcError("the rate must be above zero")
    if target:
        rate = _between(amount.unit, target, rate)
    elif not amount.unit or len(rate.unit) < 2:
        raise CalcError("give the rate its units, as in $100 at 0.92 EUR/USD")
    if len(rate.unit) == 2 and all(symbol in CURRENCIES for symbol, _ in rate.unit):
        below, above = (((symbol, ONE),) for symbol, _ in sorted(rate.unit, key=lambda p: p[1]))
        if amount.unit not in (above, below):
            raise CalcError(f"this is a rate between {_code(above)} and {_code(below)} only")
        note(f"the rate is read as {_code(above)} for each {_code(below)}")
    for operation in (operators.multiply, operators.divide):
        try:
            result = operation(amount, rate)
        except CalcError:  # the other way round may fit
            continue
        if symbol_of(as_quantity(result).unit):
            return result
    raise CalcError("the units of this rate do not fit the amount; write * or /")


def _between(source: Unit, target: Unit, rate: Quantity) -> Quantity:
    """The rate with both its currencies. A bare number is what one of the source buys."""
    if not rate_name(target, source):
        raise CalcError("a rate converts one currency to another, as in 100 USD to EUR at 0.92")
    forward, back = per(target, source), per(source, target)
    if not rate.unit:
        old, new = _code(source), _code(target)
        note(f"the rate is read as {new} for each {old}")
        note(f"if it is the price of one {new}, write {old}/{new} after it")
    if rate.unit in ((), target) or set(rate.unit) == set(forward):
        return Quantity(rate.number, forward)
    if rate.unit == source or set(rate.unit) == set(back):
        return Quantity(rate.number, back)
    raise CalcError(f"this is not a rate between {_code(source)} and {_code(target)}")


def _code(currency: Unit) -> str:
    symbol = symbol_of(currency)
    return CODES_BY_SIGN.get(symbol, (symbol,))[0]

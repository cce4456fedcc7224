"""How big each unit is and what it measures, exactly, from pint's definitions."""

from __future__ import annotations

from fractions import Fraction
from functools import cache

from llmcalc.calc.numbers import reals
from llmcalc.calc.numbers.reals import ONE, PI, Number
from llmcalc.calc.units import unit_names
from llmcalc.calc.values import Unit
from llmcalc.calc.work import Untimed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

Dimension = dict[str, Fraction]  # powers of pint's root units, and of currencies


def size(unit: Unit) -> Number:
    """The unit's size in root units."""
    total: Number = ONE
    for symbol, exponent in unit:
        total = reals.multiply(total, reals.power(_measure(symbol)[0], exponent))
    return total


def dimension(unit: Unit) -> Dimension:
    powers: Dimension = {}
    for symbol, exponent in unit:
        for root, power in _measure(symbol)[1].items():
            powers[root] = powers.get(root, 0) + power * exponent
    return {root: power for root, power in powers.items() if power}


@cache
def _measure(symbol: str) -> tuple[Number, Dimension]:
    if symbol in unit_names.HUNDREDTHS:
        return Fraction(1, 100), {unit_names.HUNDREDTHS[symbol]: ONE}
    if symbol in unit_names.CURRENCIES or symbol == unit_names.WORKING_DAY:
        return ONE, {symbol: ONE}
    with Untimed():
        root = _registry().parse_expression(unit_names.definitions()[symbol]).to_root_units()
    pi = reals.power(PI, Fraction(unit_names.POWERS_OF_PI.get(symbol, 0)))
    powers = {name: Fraction(power) for name, power in root.unit_items()}
    return reals.multiply(Fraction(root.magnitude), pi), powers


@cache
def _registry() -> Any:
    import pint

    from llmcalc.config.paths import cache_dir

    try:
        return pint.UnitRegistry(non_int_type=Fraction, cache_folder=cache_dir() / "units")
    except Exception:  # the cache only saves time: it may be read-only, or half-written
        return pint.UnitRegistry(non_int_type=Fraction)

"""A result that a model named in a call, as plain Python values."""

from fractions import Fraction
from typing import Any

from llmcalc.calc import Calculator, Result
from llmcalc.core.errors import LlmcalcError


def resolve(calculator: Calculator, reference: str) -> tuple[Any, Result]:
    """The value, which has no units, and a result that gives its one unit, exactness and inputs."""
    scratch = calculator.copy()
    result = scratch.evaluate(reference)
    value = calculator.lookup(reference)
    numbers = value and isinstance(value, list) and isinstance(value[0], Fraction | float)
    if numbers and not result.unit and scratch.evaluate(f"max({result.name})").unit:
        raise LlmcalcError(f"{reference} mixes units. Convert it to one unit first.")
    return value, result

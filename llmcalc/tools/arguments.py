"""The JSON that a model wrote for a call, checked and converted to the function's types."""

import json
import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, NoReturn

from pydantic import ValidationError

from llmcalc.calc import CalcError, Calculator, Columns
from llmcalc.core.errors import BadCallError, LlmcalcError
from llmcalc.tools.references import resolve
from llmcalc.tools.signature import Signature

_REFERENCE = re.compile(r'[^\W\d]\w*(\.\w+|\["[^"]*"\]|\[\d+\])*')
_LARGEST_EXPONENT = 1000  # turning 1e999999999 into an int would never end
_REPAIRS = 3  # a list sent as text, then a name in it, then that name's fraction


@dataclass
class Arguments:
    written: dict[str, Any]  # as the model gave them
    values: dict[str, Any] = field(default_factory=dict)  # converted, with the defaults
    references: set[str] = field(default_factory=set)  # names passed in place of numbers
    inputs: list[str] = field(default_factory=list)  # the results behind those names
    exact: bool = True  # False if one of those is inexact, or had to be rounded


def check_arguments(text: str, signature: Signature, calculator: Calculator) -> Arguments:
    """Raises LlmcalcError with what the model needs to mend its call."""
    try:
        written = _parsed(text.strip() or "{}")
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise _bad_call(signature, f"the arguments are not valid JSON ({error})") from None
    if not isinstance(written, dict):
        raise _bad_call(signature, "the arguments must be a JSON object")

    arguments, given = Arguments(written), written
    for _ in range(_REPAIRS + 1):
        try:
            checked = signature.model.model_validate(given)
        except ValidationError as error:
            faults = error.errors()
        else:
            for name, info in signature.model.model_fields.items():
                arguments.values[info.alias or name] = getattr(checked, name)
            return arguments
        for fault in faults:
            if fault["type"] not in ("missing", "extra_forbidden"):
                repair = _repaired(fault["input"], fault["type"], arguments, calculator)
                given = _replaced(given, fault["loc"], fault["input"], repair)
        # Models write null for an argument that they mean to leave out.
        refused = signature.optional & {fault["loc"][0] for fault in faults if fault["loc"]}
        given = {name: v for name, v in given.items() if v is not None or name not in refused}
    causes = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in faults[:5])
    raise _bad_call(signature, "; ".join(causes))


def _parsed(text: str) -> Any:
    def number(digits: str) -> Decimal:
        value = Decimal(digits)
        return value if abs(value.adjusted()) <= _LARGEST_EXPONENT else refuse(digits)

    def refuse(word: str) -> NoReturn:
        raise ValueError(f"{word} is out of range")

    return json.loads(text, parse_float=number, parse_constant=refuse)


def _repaired(value: Any, fault: str, arguments: Arguments, calculator: Calculator) -> Any:
    """What a refused value stands for, or else the value itself."""
    if isinstance(value, Fraction) and fault.startswith("decimal"):
        rounded = Decimal(value.numerator) / value.denominator
        arguments.exact &= Fraction(rounded) == value
        return rounded
    if not isinstance(value, str):
        return value
    try:
        if value.lstrip().startswith(("[", "{")):
            return _parsed(value)
        if not _REFERENCE.fullmatch(value):
            return value
        found, result = resolve(calculator, value)
        if isinstance(found, Columns) and len(found.columns) == 1:  # it stands for its column
            column = json.dumps(next(iter(found.columns)), ensure_ascii=False)
            found, result = resolve(calculator, f"{value}[{column}]")
    except (ValueError, ArithmeticError, CalcError):
        return value
    if not result.inputs:  # a constant or a unit that happens to have this name
        return value
    if result.unit:
        raise LlmcalcError(f"{value} is in {result.unit}; divide by that unit to pass a number.")
    arguments.references.add(value)
    arguments.inputs += result.inputs
    arguments.exact &= result.exact
    # A column of one row reads as a single value.
    return [found] if fault == "list_type" and not isinstance(found, list) else found


def _replaced(given: Any, path: tuple[int | str, ...], old: Any, new: Any) -> Any:
    """A copy with `old`, at `path`, replaced. Steps that name a union's member are passed over."""
    if not path:
        return new if given == old else given
    step, rest = path[0], path[1:]
    if isinstance(given, dict) and step in given:
        return given | {step: _replaced(given[step], rest, old, new)}
    if isinstance(given, list) and isinstance(step, int) and step < len(given):
        return [*given[:step], _replaced(given[step], rest, old, new), *given[step + 1 :]]
    return _replaced(given, rest, old, new)


def _bad_call(signature: Signature, fault: str) -> LlmcalcError:
    schema = json.dumps(signature.schema)
    return BadCallError(fault, f"Call {signature.name} again with arguments that fit {schema}")

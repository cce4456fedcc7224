"""Reads the request at the end of what the model wrote, and makes a tool call of it."""

import json
import re
from collections.abc import Sequence
from secrets import token_hex

from llmcalc.calc.units import unit_names
from llmcalc.core.scales import SCALES
from llmcalc.core.transcript import ToolCall, ToolSpec
from llmcalc.providers.local.allowed_numbers import NUMBER, Numbers
from llmcalc.providers.local.grammar import parameters

_CODE = re.compile(r"`([^`]*)` =$")
_LABEL = r"(?: [a-z]+){0,3}(?:/[a-z]+)?"  # "3 pages", "$12/hour"
_AMOUNT = rf"\(*-?\$?(?:{NUMBER}|r\d+)%?"
_OPERATOR = r"(?: ?[-+*/×÷^] ?| x | times )"
_ARITHMETIC = re.compile(
    rf"(?:{_AMOUNT}(?:\)* of |{_LABEL}\)*{_OPERATOR}))+{_AMOUNT}{_LABEL}\)*(?= =$)"
)
_PART_OF_A_NUMBER = {*SCALES, "dozen", "percent", "squared", "cubed"}
_ARGUMENT = re.compile(r'(?:(\w+)=)?((?:"[^"]*"|\[[^\]]*\]|\{[^}]*\}|[^,"\[{]|,(?! ))+)(?:, |$)')


def asks_for_result(wrote: str) -> bool:
    return wrote.endswith(" =")


def requested(wrote: str) -> str:
    """The code or the arithmetic before the final "=", without the labels among its operands."""
    if code := _CODE.search(wrote):
        return code[1].strip()
    found = _ARITHMETIC.search(wrote)
    text = found[0] if found else wrote.splitlines()[-1].removesuffix(" =")
    text = re.sub(r" (?:x|times|of) (?=[-($\d])", " * ", text)
    kept = _PART_OF_A_NUMBER | _mixed_units(text)
    text = re.sub(r"[ /]([a-z]+)\b|\$", lambda word: word[0] * (word[1] in kept), text)
    text = re.sub(r"\* ?100%$", "* 100", text)  # the way to say "as a percentage"
    while text.startswith("(") and text.count("(") > text.count(")"):
        text = text[1:]
    return text.strip()


def _mixed_units(text: str) -> set[str]:
    """The units in a sum such as "5 km + 300 meters", which would be wrong without them."""
    if re.search("[*/×÷^]", text):
        return set()
    units = {word: unit_names.find(word) for word in re.findall(r"\d ([a-z]+)", text)}
    known = {word: unit for word, unit in units.items() if unit}
    return set(known) if len(set(map(str, known.values()))) > 1 else set()


def tool_call(request: str, functions: Sequence[ToolSpec], numbers: Numbers) -> ToolCall:
    name, _, inside = request.partition("(")
    function = next((function for function in functions if function.name == name), None)
    if function and inside.endswith(")"):
        arguments = _arguments(inside[:-1], function, numbers)
    elif re.match(r"(?i)(select|with) ", request):
        name, arguments = "query", json.dumps({"sql": request}, ensure_ascii=False)
    else:
        lines = [numbers.for_calculator(request)]
        name, arguments = "calculate", json.dumps({"expressions": lines}, ensure_ascii=False)
    return ToolCall(f"local_{token_hex(6)}", name, arguments)


def _arguments(written: str, function: ToolSpec, numbers: Numbers) -> str:
    """As JSON text, so no number passes through a float. The tool reports what is malformed."""
    required, optional = parameters(function)
    unnamed = iter(required + optional)
    fields = []
    for name, value in _ARGUMENT.findall(written):
        value = re.sub(
            rf'"[^"]*"|(?!\d+-)(-?{NUMBER})',
            lambda part: numbers.for_function(part[1]) if part[1] else part[0],
            value,
        )
        fields.append(f"{json.dumps(name or next(unnamed, 'extra'))}: {value}")
    return f"{{{', '.join(fields)}}}"

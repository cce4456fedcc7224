"""What follows `/set`: a name or a typed number, and its new value or a list of values to try."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from llmcalc.calc import CalcError, Calculator
from llmcalc.core.errors import UsageError
from llmcalc.core.results import NamedResult
from llmcalc.sheet.typed_numbers import plain_number

_ASSIGNMENT = re.compile(r"\s*([^=]*[^=\s<>!])\s*=(?!=)\s*(\S.*?)\s*", re.DOTALL)
_NEXT_ASSIGNMENT = re.compile(
    r"\s*[;\n]\s*|(?<=[^\s=])(?:,\s*|\s+)(?:and\s+)?(?=[^\W\d]\w*\s*=[^=])"
)
_NEXT_VALUE = re.compile(r",\s+|(?<!\d),|,(?=\d{4})")  # the comma of 1,200 parts nothing
_GROUPED = re.compile(r"[1-9]\d{0,2}(,[1-9]\d\d)+")
_ENCLOSED = re.compile(r"""\([^()\[\]]*\)|\[[^()\[\]]*\]|"[^"]*\"""")


@dataclass(frozen=True)
class Assignment:
    target: str  # a variable, a result, or a number as it was typed in some step
    value: str

    def __str__(self) -> str:
        return f"{self.target} = {self.value}"


def read_assignments(texts: Iterable[str]) -> list[Assignment]:
    """Each text holds one or several, as in `apr = 5%, years = 15`."""
    found: dict[str, Assignment] = {}
    for part in (part for text in texts for part in _split(text, _NEXT_ASSIGNMENT)):
        if not (parts := _ASSIGNMENT.fullmatch(part)):
            raise UsageError(f'"{part}" is not of the form NAME = VALUE, such as apr = 5%')
        if parts[1] in found:
            raise UsageError(f"{parts[1]} is given twice. To try several values, list them: [1, 2]")
        found[parts[1]] = Assignment(parts[1], parts[2])
    if not found:
        raise UsageError("Give a name and its value, such as apr = 5%")
    return list(found.values())


def split_lists(
    assignments: Iterable[Assignment], named: Mapping[str, NamedResult], calculator: Calculator
) -> tuple[dict[str, list[str]], list[Assignment]]:
    """The values to try for each input that is given several, and the other assignments.

    An input that is a list already, such as a project's cash flows, takes a list as its value.
    """
    choices, fixed = {}, []
    for given in assignments:
        is_list = given.target in named and named[given.target].is_list
        if not is_list:
            _check_commas(given, named.get(given.target))
        if items := [] if is_list else _choices(given.value, calculator):
            choices[given.target] = items
        else:
            fixed.append(given)
    return choices, fixed


def _check_commas(given: Assignment, old: NamedResult | None) -> None:
    """100,200,300 may be three numbers. So may 50,100, for an input that is 80 now."""
    if not _GROUPED.fullmatch(given.value):
        return
    parts = given.value.split(",")
    now = plain_number(old.text if old else given.target)
    is_nearer = now and len(parts[0]) > 1 and now**2 < int(parts[0]) * int("".join(parts))
    if is_nearer or (len(parts) > 2 and len(parts[0]) == 3):
        raise UsageError(
            f"{given.value} can be one number or {len(parts)} numbers. "
            f'Write {"".join(parts)} for one, or "{", ".join(parts)}" to try each.'
        )


def _choices(value: str, calculator: Calculator) -> list[str]:
    """The items of `4%, 5%`, `[4%, 5%]` or `range(10, 35, 5)`. None if it is one value."""
    is_bracketed = value.startswith("[") and not _masked(value).strip("_")
    items = list(_split(value[1:-1] if is_bracketed else value, _NEXT_VALUE))
    if len(items) > 1:
        return items
    try:
        result = calculator.copy().evaluate(value)
    except CalcError:  # computing it will say why
        return []
    if result.items is None:
        return []
    if not result.items or len(result.numbers) != result.items:
        raise UsageError(f"{value} is not a short list of numbers or dates to try")
    return [
        f"({number}) {unit or ''}".strip() if text.startswith("≈") else text
        for text, number, _, unit in result.numbers
    ]


def _split(text: str, separator: re.Pattern[str]) -> Iterator[str]:
    """The parts between separators that stand outside brackets and quotes."""
    start = 0
    for found in [*separator.finditer(_masked(text)), None]:
        if part := text[start : found.start() if found else None].strip():
            yield part
        start = found.end() if found else 0


def _masked(text: str) -> str:
    count = 1
    while count:
        text, count = _ENCLOSED.subn(lambda found: "_" * len(found[0]), text)
    return text

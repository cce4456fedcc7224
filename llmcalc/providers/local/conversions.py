"""Spots a question that only asks for a quantity in another unit.

Left to itself, the model multiplies by a factor from memory, which is rounded and at times wrong.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from llmcalc.calc import CalcError, Calculator, unit_names
from llmcalc.providers.local.numbers import NUMBER, has_amount

_TOKEN = re.compile(rf"(?:(?<![\w-])-)?{NUMBER}|\d+|°?[^\W\d]+(?:'[a-z]+)?|[^\s-]")
_BEFORE_TARGET = ("in", "to", "into", "as", "many")
_POWERS = ("square", "sq", "cubic")
_MIXED = ({"week", "day", "h", "min", "m", "s"}, {"ft", "in"}, {"stone", "lb", "oz"})
_LONGEST_NAME = 3  # words, as in "imperial fluid ounce"
_MORE_TO_DO = re.compile(
    r"(?i)[%/*+^×÷]|\b(?:half|halves|twice|double|triple|thirds?|quarters?|dozen|times|each|every"
    r"|per|daily|weekly|monthly|yearly|back|round|both|area|volume|perimeter|circumference"
    r"|diameter|radius|square|cube|left|until|since|ago|old|age|born|work\w*\b(?! out)|minus"
    r"|negative|below|by|ris\w+|rose|f[ae]ll\w*|drop\w*|[a-z]+creas\w+|differ\w*|than)\b"
)


class _Mention(NamedTuple):
    start: int
    end: int
    amount: str  # empty for a unit on its own
    unit: str


def conversion_in(question: str) -> str | None:
    """The calculation, such as "5 feet 3 inches to cm", if that is all that the question needs."""
    tokens = _TOKEN.findall(re.sub(r"(?<![\w.])\.(?=\d)", "0.", question))
    mentions = list(_mentions(tokens))
    parts = [mention for mention in mentions if mention.amount]
    targets = {m.unit for m in mentions if not m.amount and _is_target(m, tokens)}
    if not parts or len(targets) != 1 or not _are_one_quantity(parts, tokens):
        return None
    [target] = targets
    taken = {index for mention in mentions for index in range(mention.start, mention.end)}
    rest = " ".join(token for index, token in enumerate(tokens) if index not in taken)
    others = [m for m in mentions if not m.amount and m.unit != target and len(m.unit) > 2]
    if others or has_amount(rest) or _MORE_TO_DO.search(rest):
        return None
    calculation = f"{' '.join(f'{part.amount} {part.unit}' for part in parts)} to {target}"
    try:
        Calculator().evaluate(calculation)
    except CalcError:  # such as grams to calories
        return None
    return calculation


def _mentions(tokens: list[str]) -> Iterator[_Mention]:
    start = 0
    while start < len(tokens):
        amount = _amount(tokens, start)
        first = start + bool(amount)
        end = _unit_end(tokens, first)
        if end > first:
            yield _Mention(start, end, amount, " ".join(tokens[first:end]).replace(" / ", "/"))
        start = end if end > first else start + 1


def _amount(tokens: list[str], index: int) -> str:
    if tokens[index - 1 : index + 1] in (["in", "a"], ["in", "an"], ["in", "one"]):
        return "1"  # "How many feet are in a mile?"
    return tokens[index] if re.fullmatch(rf"-?{NUMBER}", tokens[index]) else ""


def _unit_end(tokens: list[str], start: int) -> int:
    """Where the unit that starts there ends: at `start`, if there is none."""
    first = start + (tokens[start : start + 1] in ([power] for power in _POWERS))
    for end in range(min(first + _LONGEST_NAME, len(tokens)), first, -1):
        name = " ".join(tokens[first:end])
        if name not in ("in", "A") and unit_names.find(name):
            divided = tokens[end : end + 1] in (["/"], ["per"])
            divisor_end = _unit_end(tokens, end + 1) if divided else 0
            return divisor_end if divisor_end > end + 1 else end
    return start


def _is_target(mention: _Mention, tokens: list[str]) -> bool:
    follows_cue = mention.start > 0 and tokens[mention.start - 1].lower() in _BEFORE_TARGET
    return follows_cue or tokens[mention.end : mention.end + 1] == ["equivalent"]


def _are_one_quantity(parts: list[_Mention], tokens: list[str]) -> bool:
    """As "3 hours and 20 minutes" is, and "3 km and 20 miles" is not."""
    gaps = (tokens[one.end : other.start] for one, other in pairwise(parts))
    symbols = {unit[0][0] for part in parts if (unit := unit_names.find(part.unit))}
    mixed = len(symbols) == len(parts) and any(symbols <= family for family in _MIXED)
    return len(parts) == 1 or (mixed and all(gap in ([], [","], ["and"]) for gap in gaps))

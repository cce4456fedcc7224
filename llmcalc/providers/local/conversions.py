"""Spots a question that only asks for a quantity in another unit.

Left to itself, the model multiplies by a factor from memory, which is rounded and at times wrong.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.units import unit_names
from llmcalc.providers.local.allowed_numbers import NUMBER

_TOKEN = re.compile(rf"(?:(?<![\w-])-)?{NUMBER}|\d+|°?[^\W\d]+(?:'[a-z]+)?|(?<!\w)-|[^\s-]")
_BEFORE_TARGET = ("in", "to", "into", "as", "many")
_POWERS = ("square", "sq", "cubic")
_MIXED = ({"week", "day", "h", "min", "m", "s"}, {"ft", "in"}, {"stone", "lb", "oz"})
_MOST_TOKENS = 40
_LONGEST_NAME = 3  # words, as in "imperial fluid ounce"
_PLAIN = """
    ? . , ! : a an the what what's whats how how's is are was were be would will do does that
    that's this it it's there i i'm me my you can could please in to into as of at many much far
    long tall high deep wide heavy fast hot cold big equal equals equivalent exactly convert
    converted turn express write give tell show find calculate need want know get make
    makes weigh weighs weighed weight height length distance speed temperature duration size
    lasts lasted takes took measures holds drove ran walked cycled flew travelled traveled outside
"""
# Any other word may change the sum, as in "5 C warmer", "grams of protein" or "gallons (UK)".
_PLAIN_WORDS = {*_PLAIN.split(), "QUANTITY", "UNIT"}
# But what is measured may go by any name: "The crate weighs 9 kg", "a 5-mile walk".
_THING = re.compile(
    r"^(?:a|an|the|my|our|this) [a-z]+ (?=(?:is at|is|weighs|lasts|takes|measures|holds) QUANTITY)"
    r"|(?<=\ba QUANTITY )[a-z]+\b"
)
# Unless the name makes it a difference: a rise of 2 °C is not 35.6 °F.
_CHANGE = re.compile(r"\b(?:[a-z]+(?:er|ing|crease)|change|difference|rise|drop|fall|gap|swing)\b")


class _Mention(NamedTuple):
    start: int
    end: int
    amount: str  # empty for a unit on its own
    unit: str


def conversion_in(question: str) -> str | None:
    """The calculation, such as "5 feet 3 inches to cm", if that is all that the question needs."""
    tokens = _TOKEN.findall(re.sub(r"(?<![\w.])\.(?=\d)", "0.", question.replace("−", "-")))
    if len(tokens) > _MOST_TOKENS:
        return None
    mentions = list(_mentions(tokens))
    parts = [mention for mention in mentions if mention.amount]
    bare = [mention for mention in mentions if not mention.amount]
    if len({m.unit for m in bare}) != 1 or not any(_is_target(m, tokens) for m in bare):
        return None
    if not (parts and _are_one_quantity(parts, tokens) and _is_plain(tokens, mentions)):
        return None
    if any(unit_names.find(m.unit) == unit_names.find("cal") for m in mentions):
        return None  # most likely the food calorie, which is 1000 of the calculator's
    calculation = f"{' '.join(f'{part.amount} {part.unit}' for part in parts)} to {bare[0].unit}"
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
        if name.lower() not in ("in", "a", "turn") and unit_names.find(name):
            divided = tokens[end : end + 1] in (["/"], ["per"])
            divisor_end = _unit_end(tokens, end + 1) if divided else 0
            return divisor_end if divisor_end > end + 1 else end
    return start


def _is_plain(tokens: list[str], mentions: list[_Mention]) -> bool:
    """Whether the words around the units ask for nothing more."""
    words = [token.lower() for token in tokens]
    for mention in reversed(mentions):
        words[mention.start : mention.end] = ["QUANTITY" if mention.amount else "UNIT"]
    text = re.sub(r"(?: (?:, |and )?QUANTITY)+", " QUANTITY", f" {' '.join(words)}").strip()
    if re.search(r"QUANTITY of|UNIT of (?!QUANTITY|a QUANTITY)", text) or _CHANGE.search(text):
        return False
    return set(_THING.sub("", text).replace("work out", "").split()) <= _PLAIN_WORDS


def _is_target(mention: _Mention, tokens: list[str]) -> bool:
    follows_cue = mention.start > 0 and tokens[mention.start - 1].lower() in _BEFORE_TARGET
    return follows_cue or tokens[mention.end : mention.end + 1] == ["equivalent"]


def _are_one_quantity(parts: list[_Mention], tokens: list[str]) -> bool:
    """As "3 hours and 20 minutes" is, and "3 km and 20 miles" is not."""
    gaps = (tokens[one.end : other.start] for one, other in pairwise(parts))
    symbols = {unit[0][0] for part in parts if (unit := unit_names.find(part.unit))}
    mixed = len(symbols) == len(parts) and any(symbols <= family for family in _MIXED)
    return len(parts) == 1 or (mixed and all(gap in ([], [","], ["and"]) for gap in gaps))

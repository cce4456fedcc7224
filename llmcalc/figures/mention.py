"""A figure as it stands in a text, with each way that it can be read."""

from typing import Literal, NamedTuple

from llmcalc.figures.arithmetic import Number

# What a number is, where that is known: 15% is the "ratio" 0.15 and the "percent" 15.
# A count of "digits" or "rows", or the "rank" in "top 3", traces only a figure that says so.
# An "operand" traces none.
Sense = Literal["", "ratio", "percent", "digits", "rows", "rank", "operand"]
COUNTS = ("digits", "rows", "rank")
# 3/4 is a "calculation" in itself, and 12,18 is "ambiguous": it may be one number or two.
Form = Literal["single", "calculation", "ambiguous"]


class Reading(NamedTuple):
    """One meaning. A string stands for what only matches itself: "2026-03-03", "17:00", "0x1f".

    A `Decimal` keeps the precision that was written: 1.7 million is `Decimal("1.7E+6")`.
    """

    value: Number | str
    sense: Sense = ""
    cut: bool = False  # "0.666…": its digits were dropped, not rounded


class Mention(NamedTuple):
    """`text` is `whole[start:end]`."""

    text: str
    start: int
    end: int
    readings: tuple[Reading, ...]  # the likeliest first
    parts: tuple["Mention", ...] = ()  # the numbers it is made of: the 3 and 4 of 3/4
    form: Form = "single"

    @property
    def value(self) -> Number | str:
        """A number, or a string for a date or time. A percentage is its ratio."""
        return self.readings[0].value

"""Changes a number that has no name, wherever it is typed: `/set 250000 = 300000`."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from llmcalc.calc import CalcError, Calculator
from llmcalc.calc.numbers.decimals import decimal_places, exact_text
from llmcalc.core.errors import UsageError
from llmcalc.core.results import NamedResult
from llmcalc.tables.sql_words import sql_numbers
from llmcalc.tools.names import tokens_of


@dataclass(frozen=True)
class Place:
    start: int
    end: int
    number: Fraction
    in_percent: bool = False  # it is followed by % or by /100


@dataclass(frozen=True)
class NumberChange:
    old: Fraction
    new: Fraction
    is_percentage: bool

    @classmethod
    def of(cls, old: str, new: str) -> "NumberChange":
        (before, old_unit), (after, new_unit) = _number(old), _number(new)
        if (new_unit and new_unit != old_unit) or ("%" in old and "%" not in new and after >= 1):
            raise UsageError(f"Write {old} and {new} in the same way: only the digits are changed.")
        return cls(before, after, "%" in old)

    def places(self, formula: NamedResult) -> list[tuple[Place, Fraction]]:
        """Where the old number stands, with what to write there. 5% is also 0.05 and 5/100."""
        found = []
        for place in places_in(formula):
            if place.in_percent and place.number == self.old * 100:
                found.append((place, self.new * 100))
            elif place.number == self.old and not (place.in_percent and self.is_percentage):
                found.append((place, self.new))
        return found

    def disguises(self, formula: NamedResult) -> Iterator[str]:
        """Numbers that may hold the old one, as 1.05 and 0.95 hold 5%."""
        if not 0 < self.old < 1:
            return
        for place in places_in(formula):
            number = place.number / 100 if place.in_percent else place.number
            if number in (1 + self.old, 1 - self.old, self.old / 12) and number != self.old:
                yield formula.text[place.start : place.end]


def with_numbers(formula: NamedResult, changes: Iterable[NumberChange]) -> str | None:
    """Its text with all the changes made at once, or None if none of the numbers is in it."""
    found = dict(pair for change in changes for pair in change.places(formula))
    text = formula.text
    for place in sorted(found, key=lambda place: -place.start):
        number = found[place]
        is_plain = number >= 0 and decimal_places(number) is not None
        written = exact_text(number) if is_plain else f"({exact_text(number)})"
        text = text[: place.start] + written + text[place.end :]
    return text if found else None


def plain_number(text: str) -> Fraction | None:
    """The value of `5%` or `$1,200`, without its unit."""
    try:
        return _number(text)[0]
    except UsageError:
        return None


def _number(text: str) -> tuple[Fraction, str | None]:
    try:
        result = Calculator().evaluate(text)
        if result.exact and result.items is None:
            return Fraction(result.value or ""), result.unit
    except (CalcError, ValueError):
        pass
    raise UsageError(f"{text} is not a number. Only a number can take a typed number's place.")


def places_in(formula: NamedResult) -> Iterator[Place]:
    if formula.action == "query":
        for word in sql_numbers(formula.text):
            yield Place(word.start, word.end, Fraction(word.name))
    elif formula.action == "calculate":
        tokens = tokens_of(formula.text)
        for place, token in enumerate(tokens):
            is_row = (
                place > 1 and tokens[place - 1].text == "[" and tokens[place - 2].kind == "name"
            )
            if token.kind == "number" and not is_row:
                after = [other.word or other.text for other in tokens[place + 1 : place + 3]]
                in_percent = after[0] in ("%", "percent") or after == ["/", "100"]
                yield Place(token.start, token.end, token.number, in_percent)

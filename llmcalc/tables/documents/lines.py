"""Puts a page's words into lines, and splits each line into phrases at its wide gaps."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import pairwise

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.months import FOREIGN_MONTH_NUMBERS, MONTH_NUMBERS
from llmcalc.tables.columns.number_patterns import read_number

NARROWED = {ord(sign) + 0xFEE0: sign for sign in "0123456789.,-"}  # from East Asian wide forms
_MONTHS = {name[:3] for name in (*MONTH_NUMBERS, *FOREIGN_MONTH_NUMBERS)}  # 2 Jan is no amount
_DIGITS_AS_NINES = str.maketrans("012345678", "9" * 9)
_NUMBER_WITH_MARKS = re.compile(r"[<>≤≥~≈±(\[]? ?[-−–+]?\d[\d.,' ]*%?[)\]]? ?[*†‡⁰¹²³⁴-⁹]*")
_BEFORE_NUMBER = re.compile(rf"[-−–+(]?(?:[A-Z]{{0,2}}[{CURRENCY_SIGNS}])?[-−–(]?")
_AFTER_NUMBER = re.compile(r"[%)]|%\)|(?i:cr|dr|od)\.?")
_LEADER = re.compile(r"[._]{4,}|[…·]{2,}\.*|^[-=]{4,}$")
_FIRST_GROUPS = re.compile(r"\D{0,4}\d{1,3}(?: \d{3})*")
_NEXT_GROUP = re.compile(r"\d{3}(?:[.,]\d+)?\D{0,3}")


@dataclass(slots=True)
class Span:
    """A word, a phrase or a column. Distances are in points, from the top left of the page."""

    left: float
    right: float
    text: str = ""

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "Span") -> float:
        """Negative for a gap."""
        return min(self.right, other.right) - max(self.left, other.left)


@dataclass(slots=True)
class PlacedWord(Span):
    middle: float = 0
    height: float = 0
    ends_in_space: bool = False  # one that the file has, not one that a gap suggests


@dataclass(frozen=True, slots=True)
class DrawnRule:
    at: float  # the x of an upright one, or the y of a level one
    start: float
    end: float


@dataclass
class TextLine:
    phrases: list[Span]
    middle: float
    height: float
    page: int | None
    number: int
    walls: list[int] = field(default_factory=list)  # where upright rules cross it
    # The rules drawn between the line above and this one.
    rules_above: list[DrawnRule] = field(default_factory=list)

    @cached_property
    def text(self) -> str:
        return " ".join(phrase.text for phrase in self.phrases)

    @cached_property
    def numbers(self) -> list[Span]:
        return [phrase for phrase in self.phrases if is_number(phrase.text)]

    @property
    def extent(self) -> Span:
        return Span(self.phrases[0].left, self.phrases[-1].right)

    def is_ruled_off(self, under: Span) -> bool:
        return any(rule.start <= under.centre <= rule.end for rule in self.rules_above)


def is_number(text: str) -> bool:
    return len(text) < 32 and _is_number_shape(text.translate(_DIGITS_AS_NINES))


@lru_cache(maxsize=4096)
def _is_number_shape(shape: str) -> bool:
    if "9" not in shape:
        return False
    number = read_number(shape)
    if number:
        return (
            len(number.unit) < 4 and number.unit.lower() not in _MONTHS and not number.may_be_code
        )
    return bool(_NUMBER_WITH_MARKS.fullmatch(shape)) and shape.count(".") < 2


def lines_of(
    words: list[PlacedWord], upright: list[DrawnRule], level: list[DrawnRule], page: int
) -> list[TextLine]:
    lines: list[TextLine] = []
    has_spaces = 10 * sum(word.ends_in_space for word in words) > len(words)
    level = sorted(level, key=lambda rule: -rule.at)
    for number, row in enumerate(_rows(_without_leaders(words)), 1):
        usual = sorted(row, key=lambda word: word.height)[len(row) // 2]
        walls = sorted({round(r.at) for r in upright if r.start < usual.middle < r.end})
        row.sort(key=lambda word: word.left)
        phrases = _phrases(row, walls, has_spaces)
        line = TextLine(phrases, usual.middle, usual.height, page, number, walls)
        while level and level[-1].at < line.middle:
            line.rules_above.append(level.pop())
        lines.append(line)
    return lines


def _without_leaders(words: list[PlacedWord]) -> list[PlacedWord]:
    """Dots that lead from a label to its figure would hide the gap between them."""
    kept = []
    for place, word in enumerate(words):
        if word.text == "." and any(
            w.text == "." for w in words[max(place - 1, 0) : place + 2 : 2]
        ):
            continue
        if not (leader := _LEADER.search(word.text)):
            kept.append(word)
            continue
        letter = (word.right - word.left) / len(word.text)
        if before := word.text[: leader.start()]:
            kept.append(replace(word, right=word.left + letter * len(before), text=before))
        if after := word.text[leader.end() :]:
            kept.append(replace(word, left=word.right - letter * len(after), text=after))
    return kept


def _rows(words: list[PlacedWord]) -> Iterable[list[PlacedWord]]:
    row: list[PlacedWord] = []
    tallest = None
    for word in sorted(words, key=lambda word: word.middle):
        if tallest and word.middle - tallest.middle > 0.36 * max(word.height, tallest.height):
            yield row
            row, tallest = [], None
        if tallest is None or word.height > 1.1 * tallest.height:
            tallest = word
        row.append(word)
    if row:
        yield row


def _phrases(words: list[PlacedWord], walls: list[int], has_spaces: bool) -> list[Span]:
    """In a file that `has_spaces` between its words, a gap without one ends a cell."""
    phrases = [Span(words[0].left, words[0].right, words[0].text)]
    for before, word in pairwise(words):
        if word.text == before.text and word.left - before.left < 1:  # printed twice, for bold
            continue
        last = phrases[-1]
        gap = word.left - last.right
        is_walled = any(last.right - 1.5 < wall < word.left + 1.5 for wall in walls)
        # Between the rules of a grid, justified text has wide gaps.
        is_in_cell = len(walls) > 2 and walls[0] < word.left < walls[-1] and gap < 5 * word.height
        is_justified = is_in_cell and before.text[-1].isalpha() and word.text[0].islower()
        ends_cell = has_spaces and not before.ends_in_space
        if is_walled or (not is_justified and _are_apart(last.text, before, word, gap, ends_cell)):
            phrases.append(Span(word.left, word.right, word.text))
        else:
            is_spaced = gap > 0.08 * word.height or (before.ends_in_space and word.text.isalpha())
            last.text += f" {word.text}" if is_spaced else word.text
            last.right = max(last.right, word.right)
    return phrases


def _are_apart(
    phrase: str, before: PlacedWord, word: PlacedWord, gap: float, ends_cell: bool
) -> bool:
    height = min(before.height, word.height)
    if gap < 0.08 * height:
        return False
    if _BEFORE_NUMBER.fullmatch(phrase) and is_number(word.text):
        # A currency sign may stand at the far side of its cell. A far dash is a cell of its own.
        return gap > (0.6 if phrase in "-−–+" else 9) * height
    follows_number = is_number(phrase)
    if follows_number and _AFTER_NUMBER.fullmatch(word.text):
        return gap > 2.5 * height
    if ends_cell and gap > 0.45 * height:
        return True
    letter = (before.right - before.left + word.right - word.left) / len(before.text + word.text)
    if follows_number and is_number(word.text):
        is_grouped = _FIRST_GROUPS.fullmatch(phrase) and _NEXT_GROUP.fullmatch(word.text)
        return not is_grouped or gap > 1.15 * letter
    return gap > max(1.45 * letter, 0.55 * height)

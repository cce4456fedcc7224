"""What a question asks, as typed data.

`figures/question.py` parses it, and `tables/named.py` adds the cells and columns that it names.
"""

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from enum import Enum, auto
from fractions import Fraction
from typing import Literal

from llmcalc.core.definitions import DefinedName

Sign = Literal[">", ">=", "<", "<="]
MeasureKind = Literal["total", "mean", "median", "count", "share"]


@dataclass(frozen=True)
class Words:
    """A part of the question: `text` is `question.text[start:end]`."""

    text: str
    start: int
    end: int

    def overlaps(self, other: "Words") -> bool:
        return self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Bound(Words):
    """The whole of "at least 25" or "before May". "Not over 25" has the sign <=."""

    sign: Sign


@dataclass(frozen=True)
class Amount(Words):
    values: tuple[Decimal | Fraction, ...]  # the likeliest first; 15% is 0.15, 2k is 2000
    scale: int = 0  # the power of ten of its percent sign or scale word: -2 for 15%, 3 for 2k
    is_percent: bool = False
    unit: str = ""  # the word after it, which may be a unit: "km", "years", "apples"
    currencies: frozenset[str] = frozenset()  # the codes that its sign or name may stand for
    bound: Bound | None = None
    parts: tuple["Amount", ...] = ()  # the 3 and the 4 of 3/4
    is_label: bool = False  # it states no quantity: "top 3", "step 2", "one of them"

    @property
    def value(self) -> Decimal | Fraction:
        return self.values[0]


@dataclass(frozen=True)
class Period(Words):
    """A year, quarter, month, day or weekday. What the question leaves open is None."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    weekday: int | None = None  # Monday is 0
    bound: Bound | None = None
    is_fiscal: bool = False

    @property
    def days(self) -> tuple[date, date] | None:
        """Its first and last day, if it is one stretch of the calendar."""
        if self.year is None or self.is_fiscal:
            return None
        first = self.month or (3 * self.quarter - 2 if self.quarter else 1)
        last = self.month or 3 * (self.quarter or 4)
        try:
            if self.day:
                return date(self.year, first, self.day), date(self.year, first, self.day)
            after = date(self.year + last // 12, last % 12 + 1, 1)
            return date(self.year, first, 1), after - timedelta(days=1)
        except ValueError:
            return None


@dataclass(frozen=True)
class Measure(Words):
    kind: MeasureKind
    of: tuple[str, ...] = ()  # the words that follow, up to a link such as "in", in lower case


@dataclass(frozen=True)
class Ranking(Words):
    highest: bool | None  # None where that depends on the column: "best", "oldest"
    count: int | None = None  # the 3 of "top 3"
    of: tuple[str, ...] = ()  # as for a measure
    is_standing: bool = False  # "top" or "best" customers: by all their rows, not by one
    place: int = 1  # the 2 of "second biggest"


@dataclass(frozen=True)
class Grouping(Words):
    """The whole of "for each city", "per month" or "by region"."""

    of: tuple[str, ...]  # as for a measure
    link: Literal["each", "per", "by"]


@dataclass(frozen=True)
class CellName(Words):
    table: str
    column: str
    value: str
    is_whole: bool = True  # the question has all of the cell, and not only a word of it


@dataclass(frozen=True)
class ColumnName(Words):
    table: str
    column: str


@dataclass(frozen=True)
class DefinedWord(Words):
    meaning: DefinedName
    label: str = ""  # the question has this label of a category, and not its name


class Cue(Enum):
    """A turn of phrase that changes what a right working looks like."""

    DISTINCT = auto()  # "different", "unique"
    ANY_YEAR = auto()  # "in a typical March"
    SO_FAR = auto()  # "year to date"
    RELATIVE_TIME = auto()  # "in the last 30 days", "this year"
    COMPARES = auto()  # "versus", "share of"
    YES_OR_NO = auto()  # "Did we sell more than 300?"
    SIGNED = auto()  # "change", "profit": the result may be negative
    GROUPS = auto()  # "for each", "by region"
    FOLLOWS_UP = auto()  # "And in 2025?": it is the last question, with one thing changed
    REFERS_BACK = auto()  # "those", "her"
    OVERALL = auto()  # "in all regions": what earlier questions picked out no longer holds
    EITHER = auto()  # "or"
    BOTH = auto()
    PICKS = auto()  # "which", "who", "list"
    HOW_MUCH = auto()
    HAPPENED = auto()  # "did we spend": it is about what was done, not what is usual
    MONEY_OUT = auto()  # "spend", "expenses"
    MONEY_IN = auto()  # "income", "received"
    FOREIGN = auto()  # it is not in English, so only its numbers and cells are known


@dataclass(frozen=True)
class Question:
    text: str = ""
    amounts: tuple[Amount, ...] = ()
    periods: tuple[Period, ...] = ()
    measures: tuple[Measure, ...] = ()
    rankings: tuple[Ranking, ...] = ()
    negations: tuple[Words, ...] = ()  # each from its "not" or "excluding" to the end of its reach
    cues: frozenset[Cue] = field(default_factory=frozenset)
    groupings: tuple[Grouping, ...] = ()
    order: Ranking | None = None  # "in descending order", "from lowest to highest"
    times: tuple[Words, ...] = ()  # that are counted from today: "last month", "the past 30 days"
    comparisons: tuple[Bound, ...] = ()  # with something that is no number: "above the average"
    names: tuple[Words, ...] = ()  # in quotes, or with capitals after "in", "for" or the like
    earlier: tuple["Question", ...] = ()  # the user's saved facts, then the chat's last questions
    found: tuple[frozenset[str], ...] = ()  # the values that each earlier step picked out
    cells: tuple[CellName, ...] = ()
    columns: tuple[ColumnName, ...] = ()
    defined: tuple[DefinedWord, ...] = ()
    fiscal_year_start: int = 1  # the user's month, if it speaks of a fiscal year

    @property
    def has_parts(self) -> bool:
        """Whether it may take several queries, as a comparison does."""
        is_several = "?" in self.text.rstrip("? ") or len(self.measures) > 1 or " and " in self.text
        return is_several or Cue.COMPARES in self.cues

    def negates(self, words: Words) -> bool:
        return any(n.start < words.start < n.end for n in self.negations)

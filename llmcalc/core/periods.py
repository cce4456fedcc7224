"""A calendar month, quarter or year, as a sheet's input holds one."""

import re
from dataclasses import dataclass
from datetime import date, timedelta

from llmcalc.core.months import MONTH_NUMBERS, MONTHS

MONTH, QUARTER, YEAR = 1, 3, 12
PERIOD_NAMES = {MONTH: "month", QUARTER: "quarter", YEAR: "year"}
_PART = r"(?P<part>q[1-4]|\d\d?|[a-z]+)"
_YEAR_FIRST = re.compile(rf"(?P<year>\d{{4}})(?:[-/. ]?(?=q)|[-/. ]){_PART}")
_YEAR_LAST = re.compile(rf"{_PART}[-/., ]+(?P<year>\d{{4}})")


@dataclass(frozen=True, order=True)
class CalendarPeriod:
    first_month: int  # counted from January of the year 0
    months: int

    @classmethod
    def around(cls, day: date, months: int) -> "CalendarPeriod":
        return cls((day.year * 12 + day.month - 1) // months * months, months)

    @classmethod
    def read(cls, text: str) -> "CalendarPeriod | None":
        """From 2026-03, March 2026, 2026-Q1 or 2026, and the like."""
        text = text.strip().strip("\"'").lower()
        if re.fullmatch(r"[1-8]\d{3}", text):
            return cls(int(text) * 12, YEAR)
        found = _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text)
        if not found or not 1000 <= int(found["year"]) < 9000:
            return None
        january, part = int(found["year"]) * 12, found["part"]
        if re.fullmatch(r"q\d", part):
            return cls(january + 3 * (int(part[1]) - 1), QUARTER)
        month = int(part) if part.isdecimal() else MONTH_NUMBERS.get(part, 0)
        return cls(january + month - 1, MONTH) if 1 <= month <= 12 else None

    @property
    def start(self) -> date:
        return date(self.first_month // 12, self.first_month % 12 + 1, 1)

    @property
    def end(self) -> date:
        return self.shifted(1).start - timedelta(days=1)

    @property
    def in_words(self) -> str:
        if self.months == MONTH:
            return f"{MONTHS[self.start.month - 1].title()} {self.start.year}"
        return " ".join(reversed(str(self).split("-")))

    def shifted(self, count: int) -> "CalendarPeriod":
        return CalendarPeriod(self.first_month + count * self.months, self.months)

    def since(self, other: "CalendarPeriod") -> int:
        """How many periods it lies after another of its length."""
        return (self.first_month - other.first_month) // self.months

    def __str__(self) -> str:
        year, month = self.start.year, self.start.month
        part = {MONTH: f"-{month:02}", QUARTER: f"-Q{(month + 2) // 3}", YEAR: ""}
        return f"{year}{part[self.months]}"

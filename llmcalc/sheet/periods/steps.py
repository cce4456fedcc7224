"""The period inputs of a sheet, and the steps that work out first days and earlier periods."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

from llmcalc.core.periods import MONTH, PERIOD_NAMES, QUARTER, YEAR, CalendarPeriod
from llmcalc.core.results import NamedResult
from llmcalc.sheet.periods.mentions import DayLimit, Mention
from llmcalc.sheet.sheet import Sheet
from llmcalc.tables.names import unused
from llmcalc.tools.names import names_in, renamed

_UNITS = {"month": "mo", "year": "yr"}  # other spellings, for a step that means the unit


class PeriodSteps:
    """Of each length, the latest period is the anchor. The shortest anchor is the input."""

    def __init__(self, sheet: Sheet, periods: Sequence[CalendarPeriod]) -> None:
        self.inputs: list[NamedResult] = []
        self.steps: dict[str, NamedResult] = {}  # by their text
        self.anchors = {period.months: period for period in sorted(periods)}
        self.days: dict[str, date] = {}  # `from` and `to`, where no whole period is typed
        self.names: dict[int, str] = {}
        self._periods = set(periods)
        words = {w for f in sheet.formulas for w in names_in(f.action, f.text, f.parameters)}
        self._taken = (words - _UNITS.keys()) | {formula.name for formula in sheet.formulas}
        if not periods:
            return
        first = self.anchors[min(self.anchors)]
        self.names[first.months] = self._input(PERIOD_NAMES[first.months], _typed(first))
        for months in (m for m in (QUARTER, YEAR) if m > first.months):
            self.anchors[months] = CalendarPeriod.around(first.start, months)

    @property
    def mentioned(self) -> list[CalendarPeriod]:
        """The periods that are typed and follow the input, the latest first."""
        return sorted(filter(self.follows, self._periods), reverse=True)

    def follows(self, period: CalendarPeriod) -> bool:
        """The anchor does, the one before it or a year before, and an unbroken run up to it."""
        if not (anchor := self.anchors.get(period.months)):
            return False
        shift = period.since(anchor)
        between = (anchor.shifted(count) for count in range(shift + 1, 0))
        is_run = shift <= 0 and all(one in self._periods for one in between)
        return is_run or shift == -YEAR // period.months

    def run_from(self, period: CalendarPeriod) -> None:
        self._periods |= {*map(period.shifted, range(self.anchors[period.months].since(period)))}

    def name_of(self, period: CalendarPeriod) -> str:
        """Such as month, month_before or month_less_12."""
        shift = period.since(self.anchors[period.months])
        ending = {0: "", -1: "_before", 1: "_after"}.get(shift, f"_less_{-shift}")
        return self.names.get(period.months, PERIOD_NAMES[period.months]) + ending

    def written(self, mention: Mention) -> str:
        """Its SQL. The steps that it needs are made."""

        def name(found: re.Match[str]) -> str:
            if found[1] == "last_year":
                return f"${self._part(mention.also or mention.period, 'year')}"
            if found[1] == "next":
                return f"${self._part(mention.period.shifted(1), 'start')}"
            return f"${self._part(mention.period, found[1])}"

        return re.sub(r"\{(text|start|end|next|year|last_year|number)\}", name, mention.template)

    def add_days(self, limits: Sequence[DayLimit]) -> None:
        """With several stretches of days, the latest is the input."""
        ranges = [limit for limit in limits if limit.other] or limits
        for name, is_lower in (("from", True), ("to", False)):
            if days := [limit.day for limit in ranges if limit.is_lower == is_lower]:
                day = max(days) - timedelta(days=not is_lower)
                self.days[self._input(name, str(day))] = day

    def day_for(self, limit: DayLimit) -> str:
        """SQL for the day that was typed, if `from` or `to` gives it."""
        for name, day in self.days.items():
            is_from = name.startswith("from")
            if limit.day == day + timedelta(days=not is_from) and (
                limit.is_lower == is_from or not limit.other
            ):
                offset = (limit.day - day).days - limit.is_day_before
                return f"(${name} {'+' if offset > 0 else '-'} 1)" if offset else f"${name}"
        return ""

    def warning(self, typed: str) -> str:
        names = " or ".join(given.name for given in self.inputs)
        return f"{' '.join(typed.split())} is typed here, and does not follow {names}"

    def without_units(self, step: NamedResult) -> NamedResult:
        """`rent / month` would now read the input."""
        if step.action != "calculate":
            return step
        units = {word: short for word, short in _UNITS.items() if word not in step.reads}
        units = {word: short for word, short in units.items() if word in self.names.values()}
        return replace(step, text=renamed("calculate", step.text, units))

    def _part(self, period: CalendarPeriod, part: str) -> str:
        anchor, stem = self._anchor_name(period.months), self.name_of(period)
        shift = period.since(self.anchors[period.months])
        arguments = f"{anchor}, {shift}" if shift else anchor
        start = f"period_start({arguments})"
        if part == "text" or (part == "year" and period.months == YEAR):
            return self._step(stem, f"period({arguments})", anchor) if shift else anchor
        number = f"month({start})" if period.months == MONTH else f"(month({start}) + 2) / 3"
        texts = {"start": start, "end": f"period_end({arguments})", "year": f"year({start})"}
        return self._step(f"{stem}_{part}", texts.get(part, number), anchor)

    def _anchor_name(self, months: int) -> str:
        if months not in self.names:
            given = self.inputs[0].name
            text = f"period({given}, 0, {months})"
            self.names[months] = self._step(PERIOD_NAMES[months], text, given)
        return self.names[months]

    def _step(self, stem: str, text: str, read: str) -> str:
        if text not in self.steps:
            name = self._new_name(stem)
            self.steps[text] = NamedResult(name, "calculate", text, name, reads={read: read})
        return self.steps[text].name

    def _input(self, stem: str, text: str) -> str:
        name = self._new_name(stem)
        self.inputs.append(NamedResult(name, "calculate", text, name, is_input=True))
        return name

    def _new_name(self, stem: str) -> str:
        self._taken.add(name := unused(stem, self._taken))
        return name


def _typed(period: CalendarPeriod) -> str:
    return str(period) if period.months == YEAR else f'"{period}"'

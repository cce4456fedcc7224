"""Reads the value of `--set month=2026-03`, which as arithmetic would be 2023."""

import re

from llmcalc.core.errors import UsageError
from llmcalc.core.periods import MONTH, PERIOD_NAMES, QUARTER, YEAR, CalendarPeriod
from llmcalc.core.results import NamedResult

PERIOD_INPUTS = (*PERIOD_NAMES.values(), "from", "to")
_EXAMPLES = {MONTH: "2026-03", QUARTER: "2026-Q1", YEAR: "2026"}
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_WRITTEN_AS_A_PERIOD = re.compile(r"(19|20)\d\d-(0\d|1\d|[qQ]\d)")


def period_value(old: NamedResult, value: str) -> str:
    """`value` as the calculator takes it, if the input holds a period or a day."""
    typed = old.text.partition(" #")[0].strip()
    was, new = CalendarPeriod.read(typed), CalendarPeriod.read(value)
    is_text = typed.startswith(("'", '"'))
    if was and typed.strip("'\"") == str(was) and (is_text or old.label == "year"):
        if new and new.months == was.months:
            return f'"{new}"' if is_text else str(new)
        if new or (is_text and "(" not in value) or value.isdecimal():
            example, unit = _EXAMPLES[was.months], PERIOD_NAMES[was.months]
            raise UsageError(f"{old.label} takes a {unit}, such as {example}; {value} is not one.")
    elif _DAY.fullmatch(typed) and not _DAY.fullmatch(value):
        if new and (old.label in ("from", "to") or _is_edge_of_month(typed)):
            is_start = old.label == "from" or (old.label != "to" and typed.endswith("-01"))
            return str(new.start if is_start else new.end)
        if re.fullmatch(r"\d+([-/.]\d+)*", value):
            raise UsageError(f"{old.label} takes a day, such as 2026-03-15; {value} is not one.")
    if _WRITTEN_AS_A_PERIOD.fullmatch(value):
        raise UsageError(
            f"{old.label} is {old.text}, and so cannot take the period {value}. "
            "To subtract, put spaces around the minus sign."
        )
    return value


def as_read(name: str, text: str) -> str:
    """In a sheet, `month = 2026-02` needs no quotes."""
    is_period = any(word in name.lower() for word in ("month", "quarter", "period"))
    bare = text.partition(" #")[0].strip()
    if is_period and _WRITTEN_AS_A_PERIOD.fullmatch(bare) and (period := CalendarPeriod.read(bare)):
        return f'"{period}"'
    return text


def _is_edge_of_month(typed: str) -> bool:
    month = CalendarPeriod.read(typed[:7])
    return bool(month and typed in (str(month.start), str(month.end)))

"""Reads a column of durations, such as 100:30:00 or 1h 30m."""

import re
from collections.abc import Collection

from llmcalc.tables.columns.duration_patterns import (
    CLOCK_TIME,
    DURATION,
    UNITS,
    is_clock_time,
    is_duration,
)
from llmcalc.tables.columns.heading_words import CLOCK, HOURS, MINUTES, NO_TIME, says
from llmcalc.tables.columns.heading_words import DURATION as DURATION_WORDS
from llmcalc.tables.columns.plan import ColumnPlan, as_text, examples
from llmcalc.tables.columns.profile import Profile, cells_in
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.names import literal, literals

_READINGS = ("hours and minutes", "minutes and seconds")  # of 3:15


def read_durations(
    db: Connection, table: str, profile: Profile, header: str, place: int, dates: Collection[int]
) -> ColumnPlan | None:
    """None if the column holds something else. `dates` are the places of the columns of dates."""
    shapes = [s for s in (*profile.others, *profile.numbers) if is_duration(s.example)]
    # With one unit throughout they are plain numbers, and 5m may be metres or millions.
    units = {profile.numbers[s].unit if s in profile.numbers else "" for s in shapes}
    if not profile.is_mostly(shapes) or (len(units) == 1 and units != {""}):
        return None
    if all(re.fullmatch(r"-?[\d.]+ ?[A-Za-z]", s.example) for s in shapes) and not (
        says(header, f"{DURATION_WORDS}|{HOURS}|time")
    ):
        return None
    cell, cells = profile.column, examples(shapes)
    short = [text for text in cells if re.fullmatch(r"-?\d+:\d\d", text)]
    if short == cells and says(header, NO_TIME):
        return None
    says_minutes = says(header, MINUTES) and not says(header, HOURS)
    # A song has a length, and players write 59:10 beside 1:02:03.
    has_seconds = any(text.count(":") == 2 for text in cells)
    in_minutes = says_minutes or (
        not says(header, f"{HOURS}|{CLOCK}") and (has_seconds or says(header, "length"))
    )
    plan = ColumnPlan(_interval(cell, cells, in_minutes))
    marks = literals(["", *examples(profile.missing + profile.errors)])
    read, hours, strays = one_row(
        db,
        f"""SELECT count(span), epoch(max(span)) / 3600,
            min(DISTINCT cell, 4) FILTER (span IS NULL AND cell NOT IN ({marks}))
        FROM (SELECT {cell} AS cell, {plan.sql} AS span FROM {table})""",
    )
    if 4 * read < 3 * profile.filled or 2 * read <= cells_in(shapes):
        return None
    within_a_day = hours < 24
    # Whatever the heading's language, a date's time stands beside it, or reaches the afternoon.
    goes_with_date = bool(dates) and hours >= (6 if place - 1 in dates else 12)
    is_time = all(map(is_clock_time, cells)) and goes_with_date and not says(header, "length")
    is_clock = within_a_day and (says(header, CLOCK) or is_time)
    is_clock = is_clock and not says(header, f"{DURATION_WORDS}|{HOURS}|{MINUTES}")
    padded = all(re.match(r"\d\d:", text) for text in cells)
    if is_clock and padded:  # times of day, which sort rightly as they are
        plan = as_text(profile)
        plan.pattern = r"([01]\d|2[0-3]):[0-9:.]+"
        return plan
    if short:
        chosen, other = _READINGS[::-1] if in_minutes else _READINGS
        text = f"read as {chosen}"
        is_sure = says_minutes or is_clock or says(header, HOURS)
        is_sure = is_sure or (padded and within_a_day and not header and not in_minutes)
        if not is_sure:
            fix = "'hours' or 'minutes' in the heading settles it"
            text = f"ambiguous: {text}, but may be {other}; {fix}"
        plan.note(text, short[0], warning=not is_sure)
    what = "the time since midnight" if is_clock and is_time else "durations"
    plan.note(f"read as {what}; epoch({{name}}) gives the seconds")
    plan.account_for_rest(profile, read, strays or [], "a duration")
    return plan


def _interval(cell: str, cells: list[str], in_minutes: bool) -> str:
    def amount(pattern: str) -> str:
        digits = f"regexp_extract({cell}, {literal(f'(?i){pattern}')}, 1)"
        return f"coalesce(TRY_CAST({digits} AS DECIMAL(24,6)), 0)"

    clock = f"regexp_extract({cell}, {literal(CLOCK_TIME)})"
    # Two parts are minutes and seconds if the heading says so, or if they have a fraction.
    is_short = r"\d+:\d\d(\.\d+)?" if in_minutes else r"\d+:\d\d\.\d+"
    clock = f"if(regexp_full_match({clock}, '{is_short}'), '0:' || {clock}, {clock})"
    parts = [
        f"coalesce(TRY_CAST(split_part({clock}, ':', {place}) AS DECIMAL(24,6)), 0) * {seconds}"
        for place, seconds in enumerate((3600, 60, 1), 1)
    ]
    if any(re.search("[A-Za-z]", text) for text in cells):
        number = r"(?:^|[^\d:.])(\d+(?:\.\d+)?) ?"
        parts += [f"{amount(f'{number}(?:{unit})')} * {n}" for unit, n in UNITS.items()]
    sign = f"if(prefix({cell}, '-'), -1000000, 1000000)"
    span = f"to_microseconds(TRY_CAST(({' + '.join(parts)}) * {sign} AS BIGINT))"
    return f"CASE WHEN regexp_full_match({cell}, {literal(DURATION)}) THEN {span} END"

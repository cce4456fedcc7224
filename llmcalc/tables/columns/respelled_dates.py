"""Finds dates that are written without separators, or with a remark after them."""

import re
from collections import defaultdict
from dataclasses import replace

from llmcalc.tables.columns.date_patterns import COMPACT_FORMS, YEAR_LAST, date_format
from llmcalc.tables.columns.heading_words import DATE, IDENTIFIER, MONEY, PAST_DATE, says
from llmcalc.tables.columns.profile import Profile, Shape, cells_in, shape_key
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.names import literals

_REMARK_START = re.compile(r",? *[(\[*†]|,? (?:[-–] )?[^\W\d]")
_PLAIN_REMARK = re.compile(r",? *(?:\(.*\)|\[.*\]|[*†]+|as of .*)", re.I)
# The other end of a range, or a part of the time, is more than a remark.
_NO_REMARK = re.compile(
    r"\W*(?:to|bis|until|thr(?:u|ough)|[ap]\.?m|bce?)\b|.*\d:\d\d| [-–] .*\d", re.I
)
_DATE_WORD = re.compile(
    "(?i)日期|日付|[易账帳引用]日|年月日|날짜|일자|дата|ημερομην|تاريخ|תאריך|วันที่"
)
_LONGEST_DATE = 45


def with_respelled_dates(db: Connection, table: str, profile: Profile, header: str) -> Profile:
    """`profile`, with such cells among its dates if that makes it a column of dates."""
    return _compact(db, table, profile, header) or _remarked(profile) or profile


def _compact(db: Connection, table: str, profile: Profile, header: str) -> Profile | None:
    shapes = [
        shape
        for shape in (*profile.numbers, *profile.others)
        if re.fullmatch(r"\d{7,8}|\d{8}T?\d{6}", shape.example)
    ]
    if not shapes or not profile.is_mostly([*shapes, *profile.dates]):
        return None
    is_named = says(header, f"{DATE}|{PAST_DATE}") or bool(_DATE_WORD.search(header))
    is_named = is_named and not says(header, "id|number|num|no|key")
    if not is_named and says(header, f"{IDENTIFIER}|{MONEY}"):
        return None
    cell = profile.column
    for pattern, spelling in COMPACT_FORMS.items():
        fitting, months, example = one_row(
            db,
            f"SELECT count(*), count(DISTINCT {cell}[:6]), min({cell}) FROM {table}"
            f" WHERE regexp_full_match({cell}, '{pattern}')",
        )
        fitting += cells_in(profile.dates)
        # Numbers that count up can pass for the days of one month, but hardly of several.
        speaks_for_itself = fitting == profile.filled > 2 and months > 1 and pattern != YEAR_LAST
        if example and (speaks_for_itself or (is_named and 2 * fitting > profile.filled)):
            respelled = Shape("", re.sub(pattern, spelling, example), fitting)
            return replace(
                profile,
                dates=[replace(respelled, count=fitting - cells_in(profile.dates)), *profile.dates],
                date_text=f"regexp_replace({cell}, '^{pattern}$', '{spelling}')",
                compact=example,
            )
    return None


def _remarked(profile: Profile) -> Profile | None:
    found = {}
    for shape in profile.others:
        if length := _date_length(shape.example):
            found[shape] = length
    if 2 * cells_in(profile.dates) < profile.filled:  # or else sentences that start with a date
        found = {s: n for s, n in found.items() if _PLAIN_REMARK.fullmatch(s.example[n:])}
    if not found or not profile.is_mostly([*profile.dates, *found]):
        return None
    keys = defaultdict(list)
    for shape, length in found.items():
        keys[length].append(shape.key)
    cell = profile.column
    cuts = " ".join(
        f"WHEN {shape_key(cell)} IN ({literals(keys[length])}) THEN {cell}[:{length}]"
        for length in keys
    )
    return replace(
        profile,
        dates=profile.dates + [replace(s, example=s.example[:n]) for s, n in found.items()],
        date_text=f"(CASE {cuts} ELSE {cell} END)",
        remarked=next(iter(found)).example,
    )


def _date_length(text: str) -> int:
    """The length of the date before a remark, or 0."""
    if not re.match(r".{0,22}\d.*\d.*\d", text[:_LONGEST_DATE]):
        return 0
    cuts = [match.start() for match in _REMARK_START.finditer(text, 6, _LONGEST_DATE)]
    length = next((cut for cut in reversed(cuts) if date_format(text[:cut])), 0)
    return 0 if _NO_REMARK.match(text, length) else length

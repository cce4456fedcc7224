"""Reads a column of dates, once the cells have shown whether the day or the month is first."""

import itertools
import re
from dataclasses import dataclass
from datetime import date

from llmcalc.tables.columns.date_patterns import YEAR_FIRST, date_format, parsable, zone_name
from llmcalc.tables.columns.heading_words import FUTURE_DATE, PAST_DATE, says
from llmcalc.tables.columns.plan import ColumnPlan, as_text, examples
from llmcalc.tables.columns.profile import Profile
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.names import literals

_ORDER_NAMES = {"dmy": "day first", "mdy": "month first"}
_YEARS_AHEAD = 20  # that a two-digit year may lie, unless the heading says more


@dataclass(frozen=True)
class OrderCounts:
    """How many cells of a column are valid dates when read day first, and month first."""

    valid: dict[str, int]  # real dates, by order
    only: dict[str, int]  # dates that are real in that order alone
    doubtful: str | None  # a cell that is a different date each way

    @property
    def proven(self) -> set[str]:
        return {order for order, count in self.only.items() if count}


def try_orders(db: Connection, table: str, profile: Profile) -> OrderCounts:
    cell = profile.column
    dmy, mdy, only_dmy, only_mdy, doubtful = one_row(
        db,
        f"""SELECT sum(n) FILTER (d NOT NULL), sum(n) FILTER (m NOT NULL),
            count(d) FILTER (m IS NULL), count(m) FILTER (d IS NULL), min({cell}) FILTER (d <> m)
        FROM (SELECT *, {_parsed(profile, "dmy")} AS d, {_parsed(profile, "mdy")} AS m
            FROM (SELECT {cell}, count(*) AS n FROM {table} GROUP BY 1))""",
    )
    return OrderCounts(
        {"dmy": dmy or 0, "mdy": mdy or 0}, {"dmy": only_dmy, "mdy": only_mdy}, doubtful
    )


def read_dates(
    db: Connection,
    table: str,
    profile: Profile,
    header: str,
    counts: OrderCounts,
    chosen: str,
    elsewhere: set[str],
) -> ColumnPlan:
    """`chosen` is the user's order or "auto"; `elsewhere`, the orders that other columns have."""
    order = chosen if chosen != "auto" else _order(counts, elsewhere)
    if not order and not counts.proven:
        order = _evenly_spaced(db, table, profile)
    if chosen == "auto" and _may_start_with_year(db, table, profile, order or "dmy"):
        plan = as_text(profile)
        plan.note(
            "dates kept as text (ambiguous): the year may come first, which strptime with %y reads;"
            " if not, --date-order dmy or --date-order mdy settles it",
            profile.dates[0].example,
            warning=True,
        )
        return plan
    if not order:
        plan = as_text(profile)
        cause = "some have the day first and some the month" if counts.proven else "ambiguous"
        plan.note(
            f"dates kept as text ({cause}): either the day or the month may come first;"
            " --date-order dmy or --date-order mdy settles it",
            *filter(None, [counts.doubtful]),
            warning=True,
        )
        return plan
    if not counts.valid[order] or (chosen == "auto" and 2 * counts.valid[order] <= profile.filled):
        plan = as_text(profile)
        plan.note("kept as text, as most cells are not real dates", profile.dates[0].example)
        return plan

    formats = _formats(profile, order)
    timed = any("%M" in layout for layout in formats)
    kind = "TIMESTAMP" if timed else "DATE"
    plan = ColumnPlan(f"CAST({_parsed(profile, order, _latest(header))} AS {kind})")
    if formats != _formats(profile, "mdy" if order == "dmy" else "dmy"):
        plan.note(f"dates read {_ORDER_NAMES[order]}", profile.dates[0].example)
    if any("%y" in layout for layout in formats):
        _describe_centuries(db, table, plan, profile, order, header)
    if profile.remarked:
        rest = f"{profile.column}[length({profile.date_text}) + 1:]"
        plan.companions["remark"] = f"nullif(trim({rest}, ' ,'), '')"
        plan.note("what follows a date is in the column {name}_remark", profile.remarked)
    if any("%z" in layout for layout in formats):
        plan.companions["local"] = _local_time(profile, formats)
        plan.note("times with an offset converted to UTC; {name}_local has them as written")
    _describe_zones(plan, profile)
    strays = []
    if counts.valid[order] < profile.filled:
        marks = literals(["", *examples(profile.missing + profile.errors)])
        strays = db.execute(
            f"SELECT DISTINCT {profile.column} FROM {table} WHERE {plan.sql} IS NULL"
            f" AND {profile.column} NOT IN ({marks}) ORDER BY 1 LIMIT 4"
        ).fetchall()
    plan.account_for_rest(profile, counts.valid[order], [cell for (cell,) in strays], "a date")
    is_regular = not plan.remarks and formats in (["%Y-%m-%d"], ["%Y-%m-%d %H:%M:%S"])
    is_regular = is_regular and _date_text(profile) == (profile.date_text or profile.column)
    if profile.compact:
        plan.note("digits read as dates", profile.compact)
        if is_regular and not timed and len(profile.dates) == 1:
            plan.sql = f"strptime({profile.column}, '%Y%m%d')::DATE"
            plan.pattern = YEAR_FIRST
    elif is_regular:
        plan.sql = f"CAST({profile.column} AS {kind})"
        time = r" \d\d:\d\d:\d\d" if timed else ""
        plan.pattern = rf"\d{{4}}-\d\d-\d\d{time}"
    return plan


def _describe_zones(plan: ColumnPlan, profile: Profile) -> None:
    names = sorted({zone_name(example) for example in examples(profile.dates)} - {""})
    # PST and PDT are one place in winter and summer, as are GMT and BST.
    places = {name if "/" in name else re.sub("BST|UTC", "GMT", name)[0] for name in names}
    if len(places) > 1:
        text = (
            "times read as written, but they are in several time zones, so their order may be off"
        )
        plan.note(text, *names, warning=True)
    elif set(names) - {"UTC", "GMT"}:
        plan.note("times read as written, without the name of their zone", *names)


def _latest(header: str) -> date:
    """The last day that a date with a two-digit year can stand for."""
    today = date.today()
    if says(header, FUTURE_DATE):
        return date(2068, 12, 31)
    return today if says(header, PAST_DATE) else date(today.year + _YEARS_AHEAD, 12, 31)


def _describe_centuries(
    db: Connection, table: str, plan: ColumnPlan, profile: Profile, order: str, header: str
) -> None:
    short = [layout for layout in _formats(profile, order) if "%y" in layout]
    year = f"year({_attempt(profile, short, _latest(header))})"
    first, last = one_row(db, f"SELECT min({year}), max({year}) FROM {table}")
    if first is None:
        return
    now = date.today().year
    if says(header, FUTURE_DATE):
        is_doubtful = first < now - 45
    elif says(header, PAST_DATE):  # beside births of 1931, those of 2025 may be of 1925
        is_doubtful = last - first > 85
    else:
        is_doubtful = first < now - 60 or last > now + 10
    text = f"two-digit years read as lying within the 100 years up to {_latest(header).year}"
    if is_doubtful:
        text += ", but some may be of another century; four-digit years settle it"
    plan.note(text, warning=is_doubtful)


def _order(counts: OrderCounts, elsewhere: set[str]) -> str:
    if len(counts.proven) == 2:
        return ""
    if counts.proven:
        return min(counts.proven)
    if counts.doubtful is None or "." in counts.doubtful.split(":")[0]:
        return "dmy"  # nobody writes the month first with dots
    return min(elsewhere) if len(elsewhere) == 1 else ""


def _evenly_spaced(db: Connection, table: str, profile: Profile) -> str:
    """The order in which the dates are a regular series, if in the other they come in clumps.

    The first of each month in several years would otherwise be twelve days of each January.
    """
    unevenness = {}
    for order in _ORDER_NAMES:
        days = f"SELECT DISTINCT {_parsed(profile, order)}::DATE AS day FROM {table}"
        [unevenness[order]] = one_row(
            db,
            f"""SELECT if(count(gap) > 2, max(gap) / min(gap), 5)
            FROM (SELECT day - lag(day) OVER (ORDER BY day) AS gap FROM ({days}))""",
        )
    even, uneven = sorted(unevenness, key=unevenness.__getitem__)
    return even if unevenness[even] < 3.5 and unevenness[uneven] > 20 else ""


def _formats(profile: Profile, order: str) -> list[str]:
    """In the order to try them: %Y would also take a two-digit year, or a day."""
    formats = {date_format(shape.example, order) or "" for shape in profile.dates}
    return sorted(formats, key=lambda layout: ("%y" not in layout, layout[:2] == "%Y", layout))


def _parsed(profile: Profile, order: str, latest: date | None = None) -> str:
    # In one list of formats, a cell without an offset would get the offset of the cell before it.
    groups = itertools.groupby(_formats(profile, order), lambda f: ("%z" in f, "%y" in f))
    return f"coalesce({', '.join(_attempt(profile, [*group], latest) for _, group in groups)})"


def _attempt(profile: Profile, formats: list[str], latest: date | None) -> str:
    parsed = f"try_strptime({_date_text(profile)}, [{literals(formats)}])"
    if latest is None or "%y" not in formats[0]:
        return parsed
    return f"({parsed} - to_years(if({parsed}::DATE > DATE '{latest}', 100, 0)))"


def _date_text(profile: Profile) -> str:
    return parsable(profile.date_text or profile.column, examples(profile.dates))


def _local_time(profile: Profile, formats: list[str]) -> str:
    cell = _date_text(profile)
    clock = rf"regexp_replace({cell}, '(:[^-+]*?) ?[-+][0-9:]+$', '\1')"
    return f"try_strptime({clock}, [{literals(re.sub(' ?%z', '', f) for f in formats)}])"


def _may_start_with_year(db: Connection, table: str, profile: Profile, order: str) -> bool:
    """Whether dates like 24-01-15 are recent, and closer together, with the year first."""
    if not all(re.match(r"\d\d[-/.]\d\d[-/.]\d\d\b", cell) for cell in examples(profile.dates)):
        return False
    cell = profile.column
    [likelier] = one_row(
        db,
        f"""SELECT count(y) >= count(d) AND year(min(y)) >= 2010
            AND max(y) - min(y) < max(d) - min(d)
        FROM (SELECT {_parsed(profile, order)} AS d,
            try_strptime(translate({cell}[:8], '/.', '--'), '%y-%m-%d') AS y FROM {table})""",
    )
    return bool(likelier)

"""Decides how to read each column of a table of text, from all of its cells."""

import re
from dataclasses import replace

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.date_columns import read_dates, try_orders
from llmcalc.tables.columns.durations import read_durations
from llmcalc.tables.columns.heading_words import BALANCE, DATE, ITEM_NUMBER, MONEY, PERIOD, says
from llmcalc.tables.columns.number_columns import as_outline_numbers, proven_marks, read_numbers
from llmcalc.tables.columns.plan import ColumnPlan, as_mixed_text, examples
from llmcalc.tables.columns.profile import Profile, cells_in, profile_columns
from llmcalc.tables.columns.respelled_dates import with_respelled_dates
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.layout.grid import Grid, Hint
from llmcalc.tables.model import Options


def infer(db: Connection, table: str, grid: Grid, options: Options) -> list[ColumnPlan]:
    profiles = {
        place: with_respelled_dates(db, table, profile, grid.headers[place])
        for place, profile in enumerate(profile_columns(db, table, len(grid.headers)))
    }
    for place, hint in grid.hints.items():
        if hint.marks_are_decimal:
            profiles[place].numbers = {
                shape: replace(n, marks="." if "." in n.digits else ",") if n.ambiguous else n
                for shape, n in profiles[place].numbers.items()
            }
    # A column that cannot tell its own decimal mark or date order goes by the others.
    trials = {k: try_orders(db, table, p) for k, p in profiles.items() if p.is_mostly(p.dates)}
    orders = {order for trial in trials.values() for order in trial.proven}
    numeric = {place for place, p in profiles.items() if p.is_mostly(p.numbers)}
    marks = {mark for place in numeric for mark in proven_marks(profiles[place])}
    orders = orders or {"dmy", "mdy"}.intersection(grid.usual.values())
    marks = marks or {".", ","}.intersection(grid.usual.values())

    def read(place: int) -> ColumnPlan:
        profile, header = profiles[place], grid.headers[place]
        if place in trials:
            order = grid.hints.get(place, Hint()).date_order or options.date_order
            return read_dates(db, table, profile, header, trials[place], order, orders)
        if profile.errors and not profile.filled:
            plan = ColumnPlan("NULL::BIGINT")
            plan.account_for_rest(profile, 0, [], "a number")
            return plan
        if durations := read_durations(db, table, profile, header, place, trials.keys()):
            return durations
        if place not in numeric:
            return _read_words(profile, header)
        plan = read_numbers(profile, header, options.decimal_mark, marks, grid.separator)
        _point_out_dates(plan, profile, header)
        return plan if plan.remarks else _minding_end_zeros(db, table, plan, profile, header)

    plans = [read(place) for place in profiles]
    for place, plan in enumerate(plans):
        own = trials[place].proven if place in trials else set(proven_marks(profiles[place]))
        if len(own) == 1 and (place in numeric or place in trials):
            plan.proven = min(own)
    for place, hint in grid.hints.items():
        plans[place].remarks += hint.remarks
        is_plain = plans[place].kind is Kind.UNKNOWN and "unit" not in plans[place].companions
        if is_plain and place in numeric - trials.keys():
            plans[place].kind, plans[place].unit = hint.kind, hint.unit
    return plans


def _read_words(profile: Profile, header: str) -> ColumnPlan:
    truths = [shape for shape in profile.others if shape.example.lower() in ("true", "false")]
    if truths and cells_in(truths) == profile.filled:
        plan = ColumnPlan(f"TRY_CAST({profile.column} AS BOOLEAN)")
        plan.account_for_rest(profile, profile.filled, [], "true or false")
        plan.pattern = None if profile.missing or profile.errors else "(?i)true|false"
        return plan
    return as_mixed_text(profile, header)


def _point_out_dates(plan: ColumnPlan, profile: Profile, header: str) -> None:
    def all_match(pattern: str) -> bool:
        return all(re.fullmatch(pattern, number.digits) for number in profile.numbers.values())

    if says(header, DATE) and all_match(r"[2-5]\d{4}(\.\d+)?"):
        plan.note(
            "kept as numbers, though they look like a spreadsheet's serial dates;"
            " DATE '1899-12-30' + {name}::INTEGER gives the date"
        )
    elif says(header, f"{DATE}|{PERIOD}") and all_match(r"(19|20)\d\d(0[1-9]|1[0-2])"):
        plan.note("not read as dates; if they are months, strptime({name}::TEXT, '%Y%m') does so")
    elif says(header, "date|datum|fecha") and all_match(r"\d\d[0-3]\d[0-3]\d|[0-3]\d[0-3]\d{3}"):
        text = "not read as dates, as the year may come first or last; strptime reads either"
        plan.note(text, *examples([*profile.numbers][:1]), warning=True)


def _minding_end_zeros(
    db: Connection, table: str, plan: ColumnPlan, profile: Profile, header: str
) -> ColumnPlan:
    """2.10 may be the item after 2.9, and not the number 2.1."""
    lengths = {len(n.decimals) if n.decimals is not None else -1 for n in profile.numbers.values()}
    if -1 in lengths or not lengths >= {1, 2}:
        return plan
    cell = profile.column
    tenth, twice, counts_up, is_unique = one_row(
        db,
        f"""WITH cells AS (SELECT {cell} AS cell, lag({cell}) OVER () AS above FROM {table})
        SELECT min(cell) FILTER (regexp_matches(cell, '[.][1-9]0$')),
            min(cell) FILTER (contains(cell, '.') AND cell || '0' IN (SELECT cell FROM cells)),
            bool_or(suffix(cell, '.10') AND above = cell[:-3] || '9'),
            count(DISTINCT cell) = count(cell)
        FROM cells""",
    )
    names_rows = says(header, ITEM_NUMBER) or (is_unique and twice and (counts_up or cell == "c0"))
    if tenth and names_rows and not says(header, f"{MONEY}|{BALANCE}"):
        return as_outline_numbers(profile, tenth)
    if twice:
        plan.note("read as numbers, so a zero at the end makes no difference", twice, f"{twice}0")
    return plan

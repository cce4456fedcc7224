"""Decides how to read each column of a table of text, from all of its cells."""

import re

from llmcalc.core.kinds import Kind
from llmcalc.tables.columns.date_columns import read_dates, try_orders
from llmcalc.tables.columns.durations import read_durations
from llmcalc.tables.columns.heading_words import DATE, PERIOD, says
from llmcalc.tables.columns.number_columns import proven_marks, read_numbers
from llmcalc.tables.columns.plan import ColumnPlan, as_mixed_text, examples
from llmcalc.tables.columns.profile import Profile, cells_in, profile_columns
from llmcalc.tables.columns.respelled_dates import with_respelled_dates
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.model import Options


def infer(db: Connection, table: str, grid: Grid, options: Options) -> list[ColumnPlan]:
    profiles = {
        place: with_respelled_dates(db, table, profile, grid.headers[place])
        for place, profile in enumerate(profile_columns(db, table, len(grid.headers)))
    }
    # A column that cannot tell its own decimal mark or date order goes by the others.
    trials = {k: try_orders(db, table, p) for k, p in profiles.items() if p.is_mostly(p.dates)}
    orders = {order for trial in trials.values() for order in trial.proven}
    numeric = {place for place, p in profiles.items() if p.is_mostly(p.numbers)}
    marks = {mark for place in numeric for mark in proven_marks(profiles[place])}

    def read(place: int) -> ColumnPlan:
        profile, header = profiles[place], grid.headers[place]
        if place in trials:
            return read_dates(db, table, profile, header, trials[place], options.date_order, orders)
        if profile.errors and not profile.filled:
            plan = ColumnPlan("NULL::BIGINT")
            plan.account_for_rest(profile, 0, [], "a number")
            return plan
        if durations := read_durations(db, table, profile, header):
            return durations
        if place not in numeric:
            return _read_words(profile, header)
        plan = read_numbers(profile, header, options.decimal_mark, marks, grid.separator)
        _point_out_dates(plan, profile, header)
        if not plan.remarks and (pair := _one_number_twice(db, table, profile)):
            plan.note("read as numbers, so a zero at the end makes no difference", *pair)
        return plan

    plans = [read(place) for place in profiles]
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


def _one_number_twice(db: Connection, table: str, profile: Profile) -> list[str]:
    """Two cells like 10.1 and 10.10, which may be labels and not the same."""
    lengths = {len(number.decimals or "") for number in profile.numbers.values()}
    if 0 in lengths or len(lengths) < 2:
        return []
    cell = profile.column
    [short] = one_row(
        db,
        f"""SELECT min({cell}) FROM {table} WHERE {cell} || '0' IN
            (SELECT {cell} FROM {table} WHERE suffix({cell}, '0'))""",
    )
    return [short, f"{short}0"] if short else []

"""Decides how to read each column of a table of text, from all of its cells."""

import re

from llmcalc.tables.columns.date_columns import read_dates, try_orders
from llmcalc.tables.columns.number_columns import proven_marks, read_numbers
from llmcalc.tables.columns.plan import ColumnPlan, as_mixed_text
from llmcalc.tables.columns.profile import Profile, cells_in, profile_columns
from llmcalc.tables.connection import Connection
from llmcalc.tables.layout.grid import Grid
from llmcalc.tables.model import Options


def infer(db: Connection, table: str, grid: Grid, options: Options) -> list[ColumnPlan]:
    profiles = dict(enumerate(profile_columns(db, table, len(grid.headers))))
    # A column that cannot tell its own decimal mark or date order goes by the others.
    numeric = {place for place, p in profiles.items() if p.is_mostly(p.numbers)}
    marks = {mark for place in numeric for mark in proven_marks(profiles[place])}
    trials = {k: try_orders(db, table, p) for k, p in profiles.items() if p.is_mostly(p.dates)}
    orders = {order for trial in trials.values() for order in trial.proven}

    def read(place: int) -> ColumnPlan:
        profile = profiles[place]
        if place in trials:
            return read_dates(db, table, profile, trials[place], options.date_order, orders)
        if place not in numeric:
            return _read_words(profile)
        reading = read_numbers(profile, options.decimal_mark, marks, grid.separator)
        if _looks_like_day_numbers(grid.headers[place], profile):
            reading.note(
                "kept as numbers, though they look like a spreadsheet's serial dates;"
                " DATE '1899-12-30' + {name}::INTEGER gives the date"
            )
        return reading

    return [read(place) for place in range(len(grid.headers))]


def _read_words(profile: Profile) -> ColumnPlan:
    truths = [shape for shape in profile.others if shape.example.lower() in ("true", "false")]
    if truths and cells_in(truths) == profile.filled:
        reading = ColumnPlan(f"TRY_CAST({profile.column} AS BOOLEAN)")
        reading.account_for_rest(profile, profile.filled, [], "true or false")
        reading.pattern = None if profile.missing else "(?i)true|false"
        return reading
    return as_mixed_text(profile)


def _looks_like_day_numbers(header: str, profile: Profile) -> bool:
    return bool(re.search("date|datum|fecha", header, re.I)) and all(
        re.fullmatch(r"[2-5]\d{4}(\.\d+)?", number.digits) for number in profile.numbers.values()
    )

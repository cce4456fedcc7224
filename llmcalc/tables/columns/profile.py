"""Every cell of a column, reduced in SQL to the few shapes that Python needs to look at.

"1,408.92" and "7,215.10" have the same shape, so what is true of how one is written is true of
the other.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.tables.columns.date_patterns import date_format
from llmcalc.tables.columns.duration_patterns import is_clock_time
from llmcalc.tables.columns.number_patterns import Number, read_number
from llmcalc.tables.connection import Connection, one_row

_MOST_SHAPES = 3000
_CELLS_AT_ONCE = 200_000  # small columns share a query
_MISSING = re.compile(
    r"n/?a|n\.a\.?|n/d|n\.d\.|nan|null|none|nil|missing|\(blank\)|\(null\)|<na>|\\n|k\.a\."
    rf"|#n/a|[{CURRENCY_SIGNS}]? ?[-−–—]+ ?€?|[.*?…:]+",
    re.I,
)
UNCALCULATED = "#UNCALCULATED"  # stands for a formula whose result the workbook does not hold
_ERROR = re.compile(r"#(?!N/A)[A-Z][A-Z/0_]+[!?]|Err:\d{3}|" + UNCALCULATED)


@dataclass(frozen=True)
class Shape:
    key: str
    example: str
    count: int


@dataclass
class Profile:
    column: str  # its name in SQL
    cells: int = 0  # that are not empty; the rarest shapes are in none of the lists below
    missing: list[Shape] = field(default_factory=list)
    errors: list[Shape] = field(default_factory=list)  # a spreadsheet's, such as #DIV/0!
    numbers: dict[Shape, Number] = field(default_factory=dict)
    dates: list[Shape] = field(default_factory=list)
    others: list[Shape] = field(default_factory=list)
    # If the dates had to be respelled: SQL that does so, and an example of either cause.
    date_text: str = ""
    compact: str = ""
    remarked: str = ""

    @property
    def filled(self) -> int:
        """Cells that hold something other than a missing-value mark or an error."""
        return self.cells - cells_in(self.missing) - cells_in(self.errors)

    @property
    def is_complete(self) -> bool:
        """Whether every cell's shape is listed."""
        return cells_in([*self.numbers, *self.dates, *self.others]) == self.filled

    def add(self, shape: Shape) -> None:
        if is_missing(shape.example):
            self.missing.append(shape)
        elif is_error(shape.example):
            self.errors.append(shape)
        elif number := read_number(shape.example):
            self.numbers[shape] = number
        elif date_format(shape.example):
            self.dates.append(shape)
        else:
            self.others.append(shape)

    def is_mostly(self, shapes: Iterable[Shape]) -> bool:
        return 2 * cells_in(shapes) > self.filled


def cells_in(shapes: Iterable[Shape]) -> int:
    return sum(shape.count for shape in shapes)


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text.removeprefix("'")))  # as spreadsheets mark a text


def is_error(text: str) -> bool:
    return bool(_ERROR.fullmatch(text))


@lru_cache(maxsize=4096)  # the search for a table asks about the same cells many times
def is_figure(text: str) -> bool:
    """Whether `text` looks like a number, a date or a time."""
    number = read_number(text)
    if number:
        return not number.unit and not number.may_be_code
    return date_format(text) is not None or is_clock_time(text)


def shape_key(cell: str) -> str:
    """SQL for a cell's shape: its digits as nines, a leading zero if any, and its exponent."""
    nines = cell
    for digit in "012345678":  # several times faster than translate()
        nines = f"replace({nines}, '{digit}', '9')"
    zero = f"if(regexp_matches({cell}, '^[^0-9]*0'), '0', '')"
    exponent = f"regexp_extract({cell}, '[0-9]([eE][-+]?[0-9]+)', 1)"
    return f"concat_ws('|', {nines}, {zero}, {exponent})"


def profile_columns(db: Connection, table: str, width: int) -> list[Profile]:
    """The profiles of the columns c0, c1… of `table`."""
    profiles = [Profile(f"c{place}") for place in range(width)]
    [rows] = one_row(db, f"SELECT count(*) FROM {table}")
    together = max(_CELLS_AT_ONCE // max(rows, 1), 1)
    for start in range(0, width, together):
        places = range(start, min(start + together, width))
        for place, key, example, count, total in _shapes(db, table, places):
            profile = profiles[place]
            profile.cells = total
            profile.add(Shape(key, example, count))
    return profiles


def _shapes(db: Connection, table: str, places: range) -> list[tuple[int, str, str, int, int]]:
    columns = ", ".join(f"c{place}" for place in places)
    cells = f"unnest({list(places)}) AS place, unnest([{columns}]) AS cell"
    if len(places) == 1:
        cells = f"{places[0]} AS place, {columns} AS cell"
    return db.execute(f"""
        WITH counted AS (
            SELECT place, cell, count(*) AS n FROM (SELECT {cells} FROM {table})
            WHERE cell NOT NULL GROUP BY place, cell
        )
        SELECT place, {shape_key("cell")} AS key, min(cell), sum(n) AS cells,
            sum(cells) OVER (PARTITION BY place)
        FROM counted GROUP BY place, key
        QUALIFY row_number() OVER (PARTITION BY place ORDER BY cells DESC, key) <= {_MOST_SHAPES}
        ORDER BY cells DESC, key
    """).fetchall()

"""Every cell of a column, reduced in SQL to the few shapes that Python needs to look at.

"1,408.92" and "7,215.10" have the same shape, so what is true of how one is written is true of
the other.
"""

import re
from dataclasses import dataclass, field

from llmcalc.tables.connection import Connection
from llmcalc.tables.dates import date_format
from llmcalc.tables.numbers import Number, read_number

_MOST_SHAPES = 3000
_MISSING = re.compile(
    r"n/?a|n\.a\.?|n/d|n\.d\.|nan|null|none|nil|missing|\(blank\)|\(null\)|<na>|\\n|k\.a\."
    r"|#n/a|[$€£]? ?[-–—]+ ?€?|[.*?…:]+",
    re.I,
)


@dataclass(frozen=True)
class Shape:
    key: str
    example: str
    count: int


@dataclass
class Profile:
    column: str  # its name in SQL
    filled: int = 0  # cells that hold something other than a missing-value mark
    missing: list[Shape] = field(default_factory=list)
    numbers: dict[Shape, Number] = field(default_factory=dict)
    dates: list[Shape] = field(default_factory=list)
    others: list[Shape] = field(default_factory=list)

    def is_mostly(self, shapes: "list[Shape] | dict[Shape, Number]") -> bool:
        return 2 * cells_in(shapes) > self.filled


def cells_in(shapes: "list[Shape] | dict[Shape, Number]") -> int:
    return sum(shape.count for shape in shapes)


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(text))


def is_figure(text: str) -> bool:
    """Whether `text` looks like a number or a date."""
    number = read_number(text)
    return not number.unit if number else date_format(text) is not None


def shape_key(cell: str) -> str:
    """SQL for a cell's shape: its digits as nines, a leading zero if any, and its exponent."""
    nines = cell
    for digit in "012345678":  # several times faster than translate()
        nines = f"replace({nines}, '{digit}', '9')"
    zero = f"if(regexp_matches({cell}, '^[^0-9]*0'), '0', '')"
    exponent = f"regexp_extract({cell}, '[0-9]([eE][-+]?[0-9]+)', 1)"
    return f"concat_ws('|', {nines}, {zero}, {exponent})"


def profile_column(db: Connection, table: str, column: str) -> Profile:
    rows = db.execute(f"""
        SELECT {shape_key("cell")} AS key, min(cell), sum(n) AS cells, sum(sum(n)) OVER ()
        FROM (SELECT {column} AS cell, count(*) AS n FROM {table} WHERE cell NOT NULL GROUP BY 1)
        GROUP BY key ORDER BY cells DESC, key LIMIT {_MOST_SHAPES}
    """).fetchall()
    profile = Profile(column, filled=rows[0][-1] if rows else 0)
    for key, example, count, _ in rows:
        shape = Shape(key, example, count)
        if is_missing(example):
            profile.missing.append(shape)
            profile.filled -= count
        elif number := read_number(example):
            profile.numbers[shape] = number
        elif date_format(example):
            profile.dates.append(shape)
        else:
            profile.others.append(shape)
    return profile

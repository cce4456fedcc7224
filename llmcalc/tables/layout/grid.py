"""A table as a reader found it: headings, and cells that are still text."""

import csv
import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from llmcalc.core.kinds import Kind
from llmcalc.tables.model import Outline, Remark
from llmcalc.tables.names import literal, literals

Row = list[str]

# Prefix of a cell that the file stores as a number. Such a cell always uses "." as its decimal
# mark, even if the text cells around it use ",".
STORED_NUMBER = "\ue000"
LONGEST_ROW = 2**24
_MONEY_PLACES = 4

_file_numbers = itertools.count()


@dataclass
class Hint:
    """What is known of a column other than from its cells, such as a workbook's formats."""

    kind: Kind = Kind.UNKNOWN
    unit: str | None = None
    remarks: list[Remark] = field(default_factory=list)
    # What the files behind it have settled, each by itself.
    date_order: str = ""
    marks_are_decimal: bool = False  # the thousands marks of cells like 1,200 have been removed


@dataclass(frozen=True)
class Scan:
    """How DuckDB reads a regular delimited file by itself."""

    width: int
    separator: str
    skip: int
    places: tuple[int, ...]  # the fields that are columns
    test: str  # SQL that fails on an irregular row

    def of(self, paths: Sequence[Path]) -> str:
        """SQL for the rows of these files, each with the place of its file as `file_index`."""
        cells = ", ".join(f"c{place} AS c{new}" for new, place in enumerate(self.places))
        rows = read_csv(paths, self.width, self.separator, f"skip = {self.skip}")
        rows = f"SELECT *, file_index FROM {rows} WHERE {self.test}"
        return f"(SELECT {cells}, file_index FROM ({rows}))"


@dataclass
class Grid:
    headers: list[str]
    source: str  # SQL for the rows; the columns are c0, c1…
    remarks: list[Remark] = field(default_factory=list)
    part: str = ""  # the sheet, list or table within its file
    separator: str = ""  # of a delimited file; it hints at the decimal mark
    laid_out: bool = False  # for people to read, rather than stored as records
    typed: bool = False  # the file gave the types, so the cells are not text after all
    hints: dict[int, Hint] = field(default_factory=dict)  # by a column's place
    numbers: list[int] = field(default_factory=list)  # of its columns in the file, if they differ
    captions: dict[int, str] = field(default_factory=dict)  # what titles and notes say, by place
    has_sections: bool = False  # the last column names them, and is not the file's own
    margins: list[Row] = field(default_factory=list)  # the titles above it and the notes below
    usual: dict[str, str] = field(default_factory=dict)  # `Loaded.usual`, for what cells leave open
    # A big file is first read directly, assuming a regular layout. This is the slower fallback.
    fallback: Callable[[], "Grid"] | None = None
    direct: tuple[Scan, Path] | None = None  # what `source` does then


# Files that are read together, by their first line and whether they hold any quotes.
Layouts = dict[tuple[str, bool], Grid]


@dataclass
class Contents:
    grids: list[Grid]
    remarks: list[Remark] = field(default_factory=list)  # notes that belong to no single grid
    outline: Outline | None = None
    document: Path | None = None  # JSON text, for `extract`


def spool(rows: Iterable[Sequence[object]], width: int, folder: Path) -> str:
    """Write rows of `width` cells to a file, and return the SQL that reads them back."""
    path = scratch_path(folder)
    with path.open("w", encoding="utf-8", errors="replace", newline="") as out:
        csv.writer(out, quoting=csv.QUOTE_ALL).writerows(rows)
    return read_csv([path], width, ",", options="new_line = '\\r\\n', parallel = false")


def read_csv(paths: Sequence[Path], width: int, separator: str, options: str) -> str:
    columns = ", ".join(f"c{place}: 'VARCHAR'" for place in range(width))
    return f"""read_csv([{literals(paths)}], columns = {{{columns}}}, header = false,
        delim = {literal(separator)}, quote = '"', escape = '"', auto_detect = false,
        compression = 'none', hive_partitioning = false, max_line_size = {LONGEST_ROW},
        buffer_size = {LONGEST_ROW}, {options})"""


def stored_number(number: float) -> str:
    """A stored double as a spreadsheet shows it: 15 digits, which hides floating-point error."""
    if number.is_integer() and abs(number) <= 2**53:
        return str(int(number))
    if _is_spoiled_difference(number):
        return stored_number(round(number, _MONEY_PLACES))
    return f"{STORED_NUMBER}{number:.15g}"


def _is_spoiled_difference(number: float) -> bool:
    """1234.56 - 1234.5 is stored as 0.05999999999994543, an error that shows within 15 digits.

    So many digits are unlikely to have been typed. A rounding error near zero has few significant
    bits, unlike a number that really is tiny.
    """
    rounded = round(number, _MONEY_PLACES)
    if not 0 < abs(number - rounded) < 1e-9 or float(f"{number:.15g}") == number:
        return False
    return bool(rounded) or abs(number.as_integer_ratio()[0]) < 2**24


def scratch_path(folder: Path) -> Path:
    return folder / f"scratch{next(_file_numbers)}"

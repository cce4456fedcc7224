"""In the worker: reads the dates and numbers of many files, each file on its own evidence.

The files share one column of text, which is then read in one way. So the cells of a file that
needs another way are respelled first.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property

from llmcalc.core.currencies import codes_of
from llmcalc.tables.columns.date_patterns import date_format
from llmcalc.tables.columns.number_columns import Numbers, decimal_mark
from llmcalc.tables.columns.number_patterns import read_number
from llmcalc.tables.columns.profile import Shape, shape_key
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.layout.grid import Hint
from llmcalc.tables.model import Options, Remark
from llmcalc.tables.names import literal, literals
from llmcalc.tables.sources.union import UnionGrid, some_files

_NUMBER = r"\D{0,6}\d[\d.,'’ ]*\D{0,6}"
_EITHER_MARK = r"^([^\d\x{e000}]*[1-9]\d?\d?)[.,](\d{3}\D*)$"  # 1,200
_EITHER_ORDER = r"^(\D*|\S+:\S+ )(\d\d?)([-/]|\. ?)(\d\d?)([-/]|\. ?)(\d{4}|\d\d)\b"  # 01/02/2024
_OTHER = {"dmy": "mdy", "mdy": "dmy", ".": ",", ",": "."}


@dataclass(frozen=True)
class _FileDates:
    example: str
    doubtful: str | None  # a cell that is a different date each way
    orders: set[str]  # those that some cell proves
    days: dict[str, int]  # from the first date to the last, by order


def respell_by_file(grid: UnionGrid, db: Connection, table: str, options: Options) -> None:
    """The hints of `grid` get what was decided."""
    files = _FileSpellings(db, table, grid)
    numbers = files.places_with(_EITHER_MARK, 0) if options.decimal_mark == "auto" else []
    dates = files.places_with(_EITHER_ORDER, 0.5) if options.date_order == "auto" else []
    numbers = [place for place in numbers if place in files.numbers]
    files.settle_orders(dates)
    for place in numbers:
        files.settle_marks(place)


class _FileSpellings:
    """Files are known by their tags."""

    def __init__(self, db: Connection, table: str, grid: UnionGrid) -> None:
        self._db, self._table, self._grid = db, table, grid
        self._width = len(grid.headers) - 1
        self._tag = f"c{self._width}"

    def places_with(self, pattern: str, share: float) -> list[int]:
        """The columns in which more than this share of the cells match."""
        tests = (f"avg(regexp_matches(c{p}, {literal(pattern)})::INT)" for p in range(self._width))
        shares = one_row(self._db, f"SELECT {', '.join(tests)} FROM {self._table}")
        return [place for place, found in enumerate(shares) if (found or 0) > share]

    @cached_property
    def numbers(self) -> dict[int, dict[str, Numbers]]:
        """One of each shape, by column and file."""
        found: dict[int, dict[str, Numbers]] = {}
        for place in self.places_with(f"^{_NUMBER}$", 0.5):
            for file, key, example, count in self._db.execute(
                f"""SELECT {self._tag}, {shape_key("cell")}, min(cell), count(*)
                FROM (SELECT DISTINCT {self._tag}, c{place} AS cell FROM {self._table})
                WHERE cell NOT NULL GROUP BY ALL ORDER BY ALL"""
            ).fetchall():
                if number := read_number(example):
                    shapes = found.setdefault(place, {}).setdefault(file, {})
                    shapes[Shape(key, example, count)] = number
        return found

    def settle_marks(self, place: int) -> None:
        column = self.numbers[place]
        separators = {file: self._grid.grids[file].separator for file in column}
        if len(set(separators.values())) == 1 and not any(map(self._marks_of, column)):
            return  # the files are alike, and none knows more than the others
        grouped, guessed = [], {}
        for file, numbers in column.items():
            examples = [shape.example for shape, number in numbers.items() if number.ambiguous]
            if not examples:
                continue
            seen = "." if "." in next(n.digits for n in numbers.values() if n.ambiguous) else ","
            mark, is_sure = decimal_mark(numbers, self._marks_of(file), separators[file])
            if not is_sure and not self._marks_of(file):
                kin = [other for other in column if separators[other] == separators[file]]
                marks = {mark for other in kin for mark in self._marks_of(other)}
                proven = [n for other in kin for n in column[other].values() if n.marks == seen]
                # Three decimals in this file alone would be odd: it may be from another country.
                is_decimal = any(len(number.parts(seen)[1]) > 2 for number in proven)
                is_sure = marks == {_OTHER[seen]} or (marks == {seen} and is_decimal)
                mark = seen if is_decimal or (not marks and mark == seen) else _OTHER[seen]
            if mark != seen:
                grouped.append(file)
            if not is_sure:
                guessed[file] = examples[0]
        self._respell(place, grouped, _EITHER_MARK, r"\1\2")
        self._hint(place).marks_are_decimal = True
        self._doubt(place, guessed, "whether the mark is for decimals or thousands", "decimal-mark")

    def settle_orders(self, places: list[int]) -> None:
        dates = {place: self._dates(place) for place in places}
        proven: dict[str, set[str]] = defaultdict(set)
        for column in dates.values():
            for file, own in column.items():
                proven[file] |= own.orders
        if any(len(orders) > 1 for orders in proven.values()) or not any(proven.values()):
            return  # the column as a whole is doubted
        known = {file: min(orders) for file, orders in proven.items() if orders}
        [(usual, _)] = Counter(known.values()).most_common(1)
        for place, column in dates.items():
            orders, guessed = dict(known), {}
            for file, own in column.items():
                if file in known or not own.doubtful:
                    continue
                make = self._make(file, own.doubtful)
                kin = [f for f in known.keys() & column if self._make(f, column[f].example) == make]
                borrowed = {known[other] for other in kin}
                order = orders[file] = min(own.days, key=own.days.__getitem__)
                # An export covers about as many days as the others of its make do.
                longest = max((column[other].days[known[other]] for other in kin), default=0)
                fits = (
                    own.days[order] > 31 or own.days[min(borrowed or {usual})] <= 2 * longest + 62
                )
                if len(borrowed) == 1 and fits:
                    orders[file] = min(borrowed)
                else:
                    guessed[file] = own.doubtful
            others = [file for file, order in orders.items() if order != usual]
            self._respell(place, others, _EITHER_ORDER, r"\1\4\3\2\5\6")
            self._hint(place).date_order = usual
            if others:
                first = "day" if usual == "mdy" else "month"
                text = f"dates read {first} first in {self._named(others)}"
                self._hint(place).remarks.append(Remark(text))
            self._doubt(place, guessed, "whether the day or the month comes first", "date-order")

    def _dates(self, place: int) -> dict[str, _FileDates]:
        def day(month: str, day: str) -> str:
            return f"try(make_date(p.y::INT, p.{month}::INT, p.{day}::INT))"

        names = "['x', 'a', 'mark', 'b', 'again', 'y']"
        found = self._db.execute(f"""
            SELECT {self._tag}, min(cell), min(cell) FILTER (dmy <> mdy),
                bool_or(dmy NOT NULL AND (mdy IS NULL OR dotted)),
                bool_or(mdy NOT NULL AND dmy IS NULL), max(dmy) - min(dmy), max(mdy) - min(mdy)
            FROM (
                SELECT *, {day("b", "a")} AS dmy, {day("a", "b")} AS mdy, p.mark[1] = '.' AS dotted
                FROM (
                    SELECT *, regexp_extract(cell, {literal(_EITHER_ORDER)}, {names}) AS p
                    FROM (SELECT DISTINCT {self._tag}, c{place} AS cell FROM {self._table})
                )
            ) WHERE dmy NOT NULL OR mdy NOT NULL GROUP BY 1""").fetchall()
        return {
            file: _FileDates(
                example,
                doubtful,
                {order for order, does in (("dmy", is_dmy), ("mdy", is_mdy)) if does},
                {"dmy": dmy or 0, "mdy": mdy or 0},
            )
            for file, example, doubtful, is_dmy, is_mdy, dmy, mdy in found
        }

    def _marks_of(self, file: str) -> set[str]:
        numbers = (n for column in self.numbers.values() for n in column.get(file, {}).values())
        return {number.marks for number in numbers if len(number.marks) == 1 and not number.unit}

    def _make(self, file: str, date: str) -> object:
        """Equal for files that one program, in one country, may have written."""
        numbers = (n for column in self.numbers.values() for n in column.get(file, {}).values())
        currencies = {codes_of(number.symbol) for number in numbers if number.symbol != "%"}
        grid = self._grid.grids[file]
        has_comma = "," in self._marks_of(file)
        return grid.separator, grid.headers, has_comma, currencies - {("",)}, date_format(date)

    def _respell(self, place: int, files: list[str], pattern: str, spelling: str) -> None:
        if files:
            self._db.execute(
                f"UPDATE {self._table} SET c{place} = regexp_replace(c{place}, {literal(pattern)},"
                f" '{spelling}') WHERE {self._tag} IN ({literals(files)})"
            )

    def _doubt(self, place: int, examples: dict[str, str], question: str, option: str) -> None:
        if examples:
            text = (
                f"ambiguous in {self._named(list(examples))}: nothing there shows {question}, and"
                f" the other files may be written differently; --{option} settles it for all files"
            )
            quoted = tuple(examples.values())[:1]
            self._hint(place).remarks.append(Remark(text, quoted, warning=True))

    def _hint(self, place: int) -> Hint:
        return self._grid.hints.setdefault(place, Hint())

    def _named(self, files: list[str]) -> str:
        return some_files(sorted(self._grid.files[file] for file in files))

"""What each cell of a result is about: the labels of its row, and its column."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue
from llmcalc.figures.arithmetic import Number, parse
from llmcalc.figures.finder import plain_figures_in
from llmcalc.figures.periods import Key, fields_of, periods_in

Categories = Mapping[str, Sequence[str]]  # the values of each stored column that has few

WORD = re.compile(r"[^\W_]+")
NAME = "name"  # the field of a label that is no period

_LONGEST_LABEL = 6  # words
_SUMMING = {"total", "grand total", "all", "overall", "sum", "average"}
_NUMBERED = {"month": ("month", 12), "quarter": ("quarter", 4), "q": ("quarter", 4)}
_ID_WORDS = ("id", "no", "num", "number")


@dataclass(frozen=True)
class Dimension:
    """One way in which rows differ: by region, say, or by the month of a date."""

    rows: dict[int, Key]
    keys: frozenset[Key]  # those of the rows, and any others that the stored column has


class ResultTable:
    """The cells of one result. Its labels are worked out when a figure first needs them."""

    def __init__(self, values: Sequence[ResultValue], categories: Categories) -> None:
        self._categories = categories
        self.columns: dict[str, list[ResultValue]] = defaultdict(list)
        for value in values:
            if value.column and value.row:
                self.columns[value.column].append(value)
        self._numbers: dict[str, list[Number]] = {}

    def numbers(self, column: str) -> list[Number]:
        if column not in self._numbers:
            parsed = (parse(value.number or "") for value in self.columns.get(column, ()))
            self._numbers[column] = [number for number in parsed if number is not None]
        return self._numbers[column]

    @cached_property
    def dimensions(self) -> list[Dimension]:
        found: list[Dimension] = []
        for column, labels in self._labels.items():
            periods = {row: _period(label) for row, label in labels.items()}
            if all(periods.values()):
                found += _by_field(periods)
            else:
                rows = {row: key_of(label) for row, label in labels.items()}
                others = map(key_of, self._stored_labels(column))
                rows = {row: key for row, key in rows.items() if key[1] not in _SUMMING}
                found.append(Dimension(rows, frozenset([*rows.values(), *others])))
        return found

    @cached_property
    def spellings(self) -> dict[str, tuple[Key, str]]:
        """Each way to name a label, in lower case, with its key and its own letter case."""
        labels = {
            " ".join(WORD.findall(label)[:_LONGEST_LABEL]): None
            for column, cells in self._labels.items()
            for label in (*cells.values(), *self._stored_labels(column))
        }
        return spellings_of(list(filter(None, labels)))

    def row_name(self, row: int) -> str:
        return ", ".join([labels[row] for labels in self._labels.values() if row in labels][:3])

    def is_label(self, column: str) -> bool:
        return column in self._labels

    @cached_property
    def _labels(self) -> dict[str, dict[int, str]]:
        """The columns that say what a row is about, with each row's label."""
        found = {}
        for place, (column, cells) in enumerate(self.columns.items()):
            first = cells[0]
            if first.number is None or first.kind is Kind.DATE:
                found[column] = {cell.row or 0: cell.text for cell in cells}
            elif first.kind is Kind.UNKNOWN and (form := _numbering(column, cells, place == 0)):
                found[column] = {cell.row or 0: form + cell.text for cell in cells}
                if form == "year ":
                    found[column] = {cell.row or 0: cell.number or "" for cell in cells}
        return found

    def _stored_labels(self, column: str) -> Sequence[str]:
        first = self.columns[column][0]
        is_copied = first.stored and len(first.columns) == 1
        return self._categories.get(first.columns[0], ()) if is_copied else ()


@dataclass(frozen=True)
class Cell:
    table: ResultTable
    column: str
    row: int
    labels: tuple[str, ...] = ()  # as in ResultValue


def key_of(label: str) -> Key:
    return NAME, " ".join(WORD.findall(label.casefold())[:_LONGEST_LABEL])


def spellings_of(labels: Sequence[str]) -> dict[str, tuple[Key, str]]:
    """A label may be written whole, in the plural, or by a first word that no other has."""
    words = Counter(word for label in labels for word in set(label.casefold().split()))
    found = {}
    for label in labels:
        first = label.split()[0]
        if words[first.casefold()] == 1 and first.istitle() and len(first) > 2:
            found[first.casefold()] = key_of(label), first
        if len(label) > 2:
            found[f"{label.casefold()}s"] = key_of(label), f"{label}s"
    return found | {label.casefold(): (key_of(label), label) for label in labels}


def _numbering(column: str, cells: Sequence[ResultValue], is_first: bool) -> str:
    """What the numbers of a column are numbers of, if they label rows: "year ", "store "."""
    if not all((cell.number or "").isdigit() for cell in cells):
        return ""
    if all(1900 <= Decimal(cell.number or 0) < 2100 for cell in cells):
        return "year " if len(cells) > 1 or "year" in column.lower() else ""
    words = WORD.findall(column.lower())
    nouns = [word for word in words if word not in _ID_WORDS]
    if nouns and nouns[-1] in _NUMBERED:
        field, most = _NUMBERED[nouns[-1]]
        return f"{field} " if all(1 <= Decimal(c.number or 0) <= most for c in cells) else ""
    is_key = is_first and len({cell.number for cell in cells}) == len(cells) > 1
    return f"{nouns[0]} " if is_key and len(nouns) == 1 and cells[0].stored else ""


def _period(label: str) -> dict[str, str]:
    """The fields of a label that names a period and nothing else."""
    if fields := dict(fields_of(label)):
        return fields
    if numbered := re.fullmatch(r"(month|quarter) (\d+)", label):
        return {numbered[1]: numbered[2]}
    if len(label) > 30:
        return {}
    text = re.sub(r"(?<=\d)Q", " Q", label.title())
    periods = list(periods_in(text, plain_figures_in(text)))
    keys = {key for _, _, keys in periods for key in keys}
    named = {place for start, end, _ in periods for place in range(start, end)}
    is_whole = all(place in named for place, sign in enumerate(text) if sign.isalnum())
    return dict(keys) if is_whole and len(dict(keys)) == len(keys) else {}


def _by_field(periods: Mapping[int, dict[str, str]]) -> Iterator[Dimension]:
    if all(p.get("day") == "1" and int(p["month"]) % 3 == 1 for p in periods.values()):
        for period in periods.values():  # each is the first day of a quarter
            period["quarter"] = str(int(period["month"]) // 3 + 1)
    for field in ("year", "quarter", "month", "day", "weekday"):
        rows: dict[int, Key] = {row: (field, p[field]) for row, p in periods.items() if field in p}
        if rows:
            yield Dimension(rows, frozenset(rows.values()))

"""Tells the line that names a section of a table from a record that has only its name."""

import re
from collections.abc import Iterator

from llmcalc.tables.columns.date_patterns import is_period
from llmcalc.tables.layout.grid import Row
from llmcalc.tables.layout.rows import filled, is_word, tidy
from llmcalc.tables.model import Remark, counted

_OTHER_FIELDS = re.compile(r"[;|\t]|,\S")  # a row with another separator is no title


class Sections:
    """Judges the rows that have nothing but their first cell."""

    def __init__(self, body: list[Row], column: int, figures: set[int], title: str) -> None:
        """`body` is the start of the table, and `title` the line just above its headings."""
        self._column = column
        self._over_figures = column in figures
        rows = [cells for cells in map(tidy, body) if filled(cells)]
        while len(rows) > 1 and filled(rows[-1]) == 1:  # notes below the table
            rows.pop()
        lone = [row for row in rows if self._label(row)]
        records = [row for row in rows if filled(row) > 1]
        self._is_table = bool(figures and records)
        self._is_wide = len(figures) > 7  # a record would have at least one of so many figures
        self._starts_with_one = bool(lone and records) and lone[0] is rows[0]
        # In an outline, the records leave empty the column that their section's name is in.
        self.is_outline = self._starts_with_one and not "".join(records[0][: column + 1])
        self._are_titles = self._starts_with_one and (
            self.is_outline
            or (self._is_wide and len(lone) > 1)
            or _differ(lone, records, column, figures)
        )
        self.current = title
        self.names: list[str] = []
        self._doubtful: list[str] = []
        self._is_suspect = False

    def starts(self, row: Row, *, is_apart: bool, before_headings: bool, is_last: bool) -> bool:
        """Whether `row` names a section. `is_apart` if it is shorter, or follows a blank row."""
        label = self._label(tidy(row)) if self._is_table else ""
        if not label:
            return False
        if self._over_figures or before_headings or (self._are_titles and not is_last):
            self.current = label
            self.names.append(label)
            return True
        self._doubtful.append(label)
        is_pattern = (self._starts_with_one or self._is_wide) and len(self._doubtful) > 1
        self._is_suspect |= not is_last and (is_apart or is_pattern or label.endswith(":"))
        return False

    def check_indented(self, row: Row) -> None:
        """Notice a row that has no date or number to start it, and nothing but a few words."""
        words = [cell for cell in row if cell]
        if self._is_table and self._over_figures and len(words) == 1 and is_word(words[0].strip()):
            self._doubtful.append(words[0])
            self._is_suspect = True

    def remarks(self) -> Iterator[Remark]:
        if self.names:
            where = "the first column" if self.is_outline else "the last column, section"
            text = f"set aside {counted(len(self.names), 'line')} naming a section; see {where}"
            yield Remark(text, tuple(self.names[:4]))
        if self._is_suspect:
            text = (
                f"kept {counted(len(self._doubtful), 'row')} with only a name, perhaps that of a"
                " section; unless a query leaves that out, counts of rows include it"
            )
            yield Remark(text, tuple(self._doubtful[:4]), warning=True)

    def _label(self, row: Row) -> str:
        cell = "".join(row[self._column : self._column + 1])
        is_name = filled(row) == 1 and (
            is_word(cell) or (is_period(cell) and not self._over_figures)
        )
        return cell if is_name and not _OTHER_FIELDS.search(cell) else ""


def _differ(lone: list[Row], records: list[Row], column: int, figures: set[int]) -> bool:
    """Whether the lone names are written unlike records, or lack text that every record has."""
    names = [row[column] for row in lone]
    width = min(map(len, records))
    texts = [place for place in range(column + 1, width) if place not in figures]
    return (
        all(len(row) < width for row in lone)
        or all(name.endswith(":") for name in names)
        or (all(map(is_period, names)) and not any(is_period(row[column]) for row in records))
        or (all(map(str.isupper, names)) and not any(row[column].isupper() for row in records))
        or (len(lone) > 1 and any(all(row[place] for row in records) for place in texts))
    )

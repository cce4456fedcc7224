"""Finds the table in a sheet that also has blank rows, titles and footnotes."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from llmcalc.tables.columns.profile import is_error, is_figure
from llmcalc.tables.layout.grid import Grid, Hint, Row, spool
from llmcalc.tables.layout.headings import HEAD_ROWS, Headings, find_headings
from llmcalc.tables.layout.rows import (
    column_of,
    filled,
    heads_figures,
    is_blank_or_comment,
    line_of,
    tidy,
)
from llmcalc.tables.layout.sections import Sections
from llmcalc.tables.model import Remark, TableError, counted, shorten

_TAIL_ROWS = 200
_NOTE = re.compile(
    r"[*†#©`]|(?:sources?|notes?|quelle|generated|exported|printed|end of|page \d)\b"
    r"|\(?\d+ rows?\b|(?:\S+\s+){4}\S",
    re.I,
)


def find_table(
    rows: Iterable[Row], header_row: int, folder: Path, hints: Mapping[int, Hint] | None = None
) -> Grid | None:
    """The table that `rows` hold, or None if they are all blank. `hints` go by their columns."""
    rows = iter(rows)
    head = read_head(rows, header_row)
    if not any(filled(tidy(row)) for row in head):
        return None
    headings = find_headings(head, header_row)
    body = _Body(headings, head)
    cells = body.rows(itertools.chain(head[headings.start :], rows))
    source = spool(cells, body.width + 1, folder)  # the last cell is the row's section
    # With no headings an empty column stays, as the next such file may fill it.
    places = [p for p in range(body.width) if p not in body.unused or not headings.fields]
    notes = "\n".join(["", *body.sections.names[:1], *map(line_of, body.footnotes)])
    captions = {new: headings.caption(place) + notes for new, place in enumerate(places)}
    has_sections = bool(body.sections.names) and not body.sections.is_outline
    headers = [body.headers[place] for place in places]
    if has_sections:
        headers.append("section")
        places.append(body.width)
    return Grid(
        headers,
        _only_columns(source, places),
        [*headings.remarks, *body.remarks()],
        laid_out=True,
        hints={new: hints[place] for new, place in enumerate(places) if hints and place in hints},
        numbers=[place - places[0] + 1 for place in places],
        captions=captions,
        has_sections=has_sections,
        margins=headings.above + body.footnotes,
    )


def read_head(rows: Iterator[Row], header_row: int) -> list[Row]:
    """The first rows, however many blank ones and comments come before them."""
    head = []
    for row in rows:
        head.append(row)
        if not is_blank_or_comment("".join(row)):
            break
    return head + list(itertools.islice(rows, max(header_row, 0) + HEAD_ROWS))


def _only_columns(source: str, places: list[int]) -> str:
    cells = ", ".join(f"c{place} AS c{new}" for new, place in enumerate(places))
    return f"(SELECT {cells} FROM {source})"


class _Body:
    """The rows below the headings. It looks at whole rows, and at cells only in the last few."""

    def __init__(self, headings: Headings, head: list[Row]) -> None:
        self._headings = headings
        self._heading_row = headings.row
        self.width = max(len(headings.headers), 0 if headings.fields else max(map(len, head)))
        self.headers = headings.headers + [""] * (self.width - len(headings.headers))
        self.unused = {place for place, header in enumerate(self.headers) if not header}
        # A column of labels often has no heading.
        rows = [row for row in head[headings.start :] if filled(row)]
        labelled = {p for p in self.unused if 2 * len(column_of(rows, p)) > len(rows)}
        self._first_column = min(set(range(self.width)) - self.unused | labelled, default=0)
        self.sections = Sections(
            head[headings.start :], self._first_column, headings.figures, headings.title
        )
        self._after_gap: set[int] = set()  # the numbers of rows
        self._before_headings: set[int] = set()
        self.footnotes: list[Row] = []
        self._repeated = 0
        self._short: list[int] = []
        self._lacks_figures = False  # in a short row, whose cells may therefore be out of place
        self._other_headings: list[tuple[int, str]] = []

    def rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        tail: list[tuple[int, Row]] = []
        names = set(self._heading_row or ())
        previous = self._headings.start
        for number, row in enumerate(rows, self._headings.start + 1):
            text = "".join(row).strip()
            if not text or (text[0] in ":-=_*+" and not filled(tidy(row))):
                continue
            if row == self._heading_row and self.width > 1:
                self._repeated += 1
                self._before_headings.add(previous)
                continue
            if number > previous + 1 or (row[0] in names and names == set(row)):
                self._check_for_headings(number, tidy(row))
                if len(text) == max(map(len, row)):
                    self._after_gap.add(number)
            previous = number
            tail.append((number, row))
            # Rows are held back for as long as they may turn out to be footnotes.
            if len(tail) % (2 * _TAIL_ROWS) == 0 and (
                self.width == 1 or not self._is_thin(tidy(row))
            ):
                yield from self._records(tail[:-_TAIL_ROWS])
                del tail[:-_TAIL_ROWS]
        end = self._footnotes_start(tail)
        self.footnotes = [tidy(row) for _, row in tail[end:]]
        self._other_headings = [h for h in self._other_headings if h[0] < tail[end - 1][0]]
        yield from self._records(tail[:end], tail[end - 1][0] if end else 0)

    def _records(self, rows: list[tuple[int, Row]], last: int = 0) -> Iterator[Row]:
        sections, first = self.sections, self._first_column
        for number, row in rows:
            if "".join(row[first + 1 :]).strip():
                if not "".join(row[: first + 1]):
                    sections.check_indented(row)
            elif sections.starts(
                row,
                is_apart=len(row) < self.width or number in self._after_gap,
                before_headings=number in self._before_headings,
                is_last=number == last,
            ):
                continue
            record = [*self._fitted(number, row), sections.current]
            if sections.is_outline and not record[first].strip():
                record[first] = sections.current
                self.unused.discard(first)
            yield record

    def remarks(self) -> Iterator[Remark]:
        yield from self.sections.remarks()
        if self._repeated:
            yield Remark(f"skipped {counted(self._repeated, 'row')} repeating the headings")
        if self._short:
            yield Remark(
                f"{counted(len(self._short), 'row')} had too few fields, first row"
                f" {self._short[0]}; the last columns are empty there",
                warning=self._lacks_figures,
            )
        if self._other_headings:
            number, line = self._other_headings[0]
            text = (
                f"row {number} looks like the headings of another table, whose rows are mixed into"
                " this one; save each table in a file or sheet of its own"
            )
            yield Remark(text, (line,), warning=True)
        if self.footnotes:
            text = f"skipped {counted(len(self.footnotes), 'row')} of notes below the table"
            yield Remark(text, tuple(map(line_of, self.footnotes)))

    def _check_for_headings(self, number: int, row: Row) -> None:
        if filled(row) > 1 and heads_figures(row, self._headings.figures):
            self._other_headings.append((number, line_of(row)))

    def _fitted(self, number: int, row: Row) -> Row:
        if len(row) > self.width:
            if "".join(row[self.width :]).strip():
                raise TableError(
                    f"row {number} has {len(row)} fields, but the table has {self.width} columns"
                    f' ("{shorten(line_of(row), 60)}"). A value that holds the separator needs'
                    " quotes around it; or give --separator or --header-row"
                )
            row = row[: self.width]
        elif len(row) < self.width:
            if any(self.headers[len(row) :]):
                self._short.append(number)
                last_figure = max(self._headings.figures, default=0)
                if len(row) <= last_figure and not self._lacks_figures:
                    parts = re.split("[,;|\t]", "\t".join(row))  # it may have another separator
                    self._lacks_figures = any(map(is_figure, tidy(row + parts)))
            row = row + [""] * (self.width - len(row))
        if self.unused:
            self.unused = {place for place in self.unused if not row[place].strip()}
        return row

    def _footnotes_start(self, last: list[tuple[int, Row]]) -> int:
        """Footnotes are sparse last rows with no figures, after a gap or worded like a note."""
        start = len(last)
        while start > 1 and self._is_thin(tidy(last[start - 1][1])):
            start -= 1
        if any(self._is_out_of_place(tidy(row)) for _, row in last[start:]):
            return start
        columns = sum(map(bool, self.headers)) or self.width
        for place in range(start, len(last)):
            number, row = last[place]
            after_gap = number > last[place - 1][0] + 1
            if columns == 1 and not self._headings.figures:
                break  # in a list of words, a note looks like any other row
            if (after_gap and columns > 1) or _NOTE.match(
                "".join(row[: self._first_column + 1]).strip()
            ):
                return place
        return len(last)

    def _is_out_of_place(self, row: Row) -> bool:
        """Whether a row has words where figures belong, and nothing where a record's name does."""
        first = "".join(row[: self._first_column + 1])
        return not first and heads_figures(row, self._headings.figures)

    def _is_thin(self, row: Row) -> bool:
        figures = self._headings.figures
        if any(is_figure(cell) or is_error(cell) for p, cell in enumerate(row) if p in figures):
            return False
        return filled(row) <= max(1, self.width // 3) or (filled(row) == len(row) < self.width)

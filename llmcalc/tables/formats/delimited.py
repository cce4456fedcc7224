"""Reads CSV and its kin."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.formats.separators import find_separator, named_separator
from llmcalc.tables.layout.finder import find_table, read_head
from llmcalc.tables.layout.grid import LONGEST_ROW, Grid, Layouts, Row, Scan, scratch_path
from llmcalc.tables.layout.headings import HEAD_ROWS, find_headings
from llmcalc.tables.layout.rows import filled, is_blank_or_comment, tidy
from llmcalc.tables.model import Options, Remark, TableError
from llmcalc.tables.names import literal

IN_PLACE_BYTES = 2**20  # from this size, DuckDB reads a regular file without help from Python
_QUOTED_LINE = re.compile(r'"((?:[^"]|"")*+)"\s*')
_FILE_MARKS = "\ufeff\x1a"  # where a file starts or ends; joining files leaves them inside

csv.field_size_limit(LONGEST_ROW // 2)


def read_delimited(path: Path, options: Options, layouts: Layouts | None = None) -> Grid:
    """The table in a UTF-8 file. With `layouts`, it is one of many that are large together."""
    file = _DelimitedFile(_without_line_quotes(path), options)
    if layouts is not None:
        return file.like_others(layouts) or file.row_by_row()
    if path.stat().st_size >= IN_PLACE_BYTES:
        return file.in_place() or file.row_by_row()
    return file.row_by_row()


def _without_line_quotes(path: Path) -> Path:
    """A spreadsheet that expected another separator saves each whole line as one quoted cell."""
    with path.open(encoding="utf-8", newline="") as stream:
        head = list(itertools.islice(stream, HEAD_ROWS))
        if len(head) < 2 or not all(map(_QUOTED_LINE.fullmatch, head)):
            return path
        inner = list(map(_unquoted, head))
        widths = {len(row) for row in csv.reader(inner, delimiter=find_separator(inner))}
        if len(widths) > 1 or widths == {1} or ", " in inner[0] or is_figure(inner[0].strip()):
            return path
        target = scratch_path(path.parent)
        with target.open("w", encoding="utf-8", newline="") as out:
            out.writelines(itertools.chain(inner, map(_unquoted, stream)))
    return target


def _unquoted(line: str) -> str:
    quoted = _QUOTED_LINE.fullmatch(line)
    return quoted[1].replace('""', '"') + "\n" if quoted else line


def _first_lines(stream: Iterator[str]) -> list[str]:
    """Of the comments at the start only the last is kept, which may hold the headings."""
    comment: list[str] = []
    for line in stream:
        if not is_blank_or_comment(line):
            return [*comment, line, *itertools.islice(stream, HEAD_ROWS)]
        if line.strip():
            comment = [line]
    return comment


class _DelimitedFile:
    def __init__(self, path: Path, options: Options) -> None:
        self._path = path
        self._header_row = options.header_row
        with path.open(encoding="utf-8", newline="") as stream:
            lines = _first_lines(stream)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0]) if lines else None  # as Excel has it
        self._declares = bool(declared)
        if options.separator:
            self._separator = named_separator(options.separator)
        else:
            self._separator = declared[1] if declared else find_separator(lines)
        self._first_line = lines[0] if lines else ""
        self._line_end = lines[0][-1] if lines else "\n"
        self._lines_read = 0
        self._remarks: list[Remark] = []

    def row_by_row(self) -> Grid:
        # A quote inside a field is doubled. Failing that it has a backslash, or is simply there.
        for escape, strict in ((None, True), ("\\", True), (None, False)):
            self._remarks.clear()
            try:
                grid = find_table(self._rows(escape, strict), self._header_row, self._path.parent)
            except csv.Error as error:
                if not strict or "field limit" in str(error) or (escape and "end of" in str(error)):
                    raise self._unclosed_quote() from None
                continue
            if grid is None:
                break
            grid.separator = self._separator
            grid.remarks += self._remarks[:1]
            return grid
        raise TableError("it is empty")

    def like_others(self, layouts: Layouts) -> Grid | None:
        """Under the same line of headings as an earlier file, its rows go on where those end."""
        key = (self._first_line, self._has_quotes())
        known = layouts.get(key)
        if known is None or known.direct is None:
            grid = self.in_place() if self._first_line else None
            if grid and grid.direct and grid.direct[0].skip == 1 and not grid.remarks:
                layouts[key] = grid
            return grid
        scan = known.direct[0]
        if scan.separator != self._separator or not self._ends_with_data(scan.width):
            return None
        return self._scanned(known.headers, scan, [])

    def in_place(self) -> Grid | None:
        """None if the file's start or end shows that it is not a plain rectangle."""
        try:
            head = read_head(self._rows(None, True), self._header_row)
        except csv.Error:
            return None
        if self._remarks or self._lines_read != len(head) or not filled(tidy(head[-1])):
            return None
        headings = find_headings(head, self._header_row)
        width = len(head[-1])
        if headings.fields not in (0, width) or not self._ends_with_data(width):
            return None
        if any(len(row) != width for row in head[headings.start :]) or self._separator == " ":
            return None
        headers = headings.headers or [""] * width
        places = [p for p in range(width) if headers[p] or any(row[p:][:1] != [""] for row in head)]
        if not headings.fields:
            places = [*range(width)]
        # A row that Python would treat specially is an error, which brings in the fallback.
        odd = [f"c{place} NOT NULL" for place in range(width) if place not in places]
        # That is a row with nothing after its first cell, which may name a section.
        others = places[1:] if len(places) > 2 or places[0] in headings.figures else places
        odd.append(f"coalesce({', '.join(f'c{place}' for place in others or places)}) IS NULL")
        if places[0] in headings.figures:  # or one with nothing but words
            odd.append(f"coalesce({', '.join(f'c{p}' for p in headings.figures)}) IS NULL")
        if headings.row:
            odd.append(f"c{places[-1]} = {literal(headings.row[places[-1]])}")
        if self._has_quotes():  # a stray one makes a cell of several rows
            line_end, separator = literal(self._line_end), literal(self._separator)
            odd += [f"contains(c{p}, {line_end}) AND contains(c{p}, {separator})" for p in places]
        test = f"CASE WHEN {' OR '.join(odd)} THEN error('an irregular row') ELSE true END"
        scan = Scan(width, self._separator, headings.start, tuple(places), test)
        grid = self._scanned([headers[place] for place in places], scan, headings.remarks)
        grid.margins = headings.above
        grid.captions = {new: headings.caption(place) for new, place in enumerate(places)}
        return grid

    def _scanned(self, headers: list[str], scan: Scan, remarks: list[Remark]) -> Grid:
        return Grid(
            headers,
            scan.of([self._path]),
            remarks,
            numbers=[place - scan.places[0] + 1 for place in scan.places],
            direct=(scan, self._path),
            separator=self._separator,
            laid_out=True,
            fallback=self.row_by_row,
        )

    def _has_quotes(self) -> bool:
        with self._path.open("rb") as stream:
            return any(b'"' in chunk for chunk in iter(lambda: stream.read(2**18), b""))

    def _ends_with_data(self, width: int) -> bool:
        with self._path.open("rb") as stream:
            stream.seek(max(self._path.stat().st_size - 2**16, 0))
            lines = stream.read().decode("utf-8", "replace").strip().splitlines() or [""]
        last = next(csv.reader(lines[-1:], delimiter=self._separator), [])
        return filled(tidy(last)) > max(1, width // 3) or width == 1

    def _rows(self, escape: str | None, strict: bool) -> Iterator[Row]:
        separator = self._separator
        self._lines_read = 0
        with self._path.open(encoding="utf-8", newline="") as stream:
            lines = (line.lstrip(_FILE_MARKS) for line in stream)
            if separator == " ":
                lines = (line.strip() + "\n" for line in lines)
            reader = csv.reader(
                lines, delimiter=separator, escapechar=escape, strict=strict, skipinitialspace=True
            )
            above: Row = []
            for row in reader:
                if reader.line_num > self._lines_read + 1:
                    self._check_line_breaks(row, max(len(row), len(above)), strict)
                above = row or above
                self._lines_read = reader.line_num
                yield [] if self._declares and reader.line_num == 1 else row

    def _check_line_breaks(self, row: Row, width: int, strict: bool) -> None:
        """A stray quote makes one cell of all the rows up to the next."""
        if not strict:
            raise self._unclosed_quote()
        inside = "".join(cell for cell in row if "\n" in cell or "\r" in cell)
        lines = [line for line in inside.splitlines() if line.strip()] or [""]
        # One separator may be that of an address, unless a figure follows it.
        least = 1 if is_figure(lines[0].rpartition(self._separator)[2].strip()) else 2
        wanted = max((len(lines) - 1) * (width - 1) * 0.9, least)
        if width > 1 and len(lines) > 1 and inside.count(self._separator) >= wanted:
            text = (
                f"a quoted cell on line {self._lines_read + 1} runs over lines that look like"
                " rows; if its quote is a stray one, those rows are missing"
            )
            self._remarks.append(Remark(text, warning=True))

    def _unclosed_quote(self) -> TableError:
        return TableError(f"a quote on line {self._lines_read + 1} is never properly closed")

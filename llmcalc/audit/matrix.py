"""Makes sense of a table: which cells are headings, and what each row and column is."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from llmcalc.audit.blocks import Piece, TableBlock
from llmcalc.audit.stated import PieceFigures, Stated
from llmcalc.audit.wording import Terms, When, filled, periods_of, scale_named, terms_of, without
from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.figures.periods import is_year

Found = Mapping[Piece, PieceFigures]

_DASH = re.compile(rf"[{CURRENCY_SIGNS} ]*(?:[-–—−]+|nil)[ %]*", re.I)
_NO_WORDS = re.compile(rf"[{CURRENCY_SIGNS} %()*†–—−-]*|n/?[am]\.?|n\.[am]\.|nil|tb[cd]", re.I)
_NAMING = re.compile(r"#|(?:\w+ )?(?:no\.?|id|code|#)|notes?|ref\.?|rank|year|week|sku|page", re.I)
_TOTAL = re.compile(
    r"\b(?:(?:sub-?)?totals?|sum|overall|combined|gesamt\w*|summe)\b|^all\b(?! other)", re.I
)
_PERCENT = re.compile(
    r"(?<![\d.])(?<![\d.] )%|(?<!\d)% ?(?:ch|of\b)|(?<=\d{4} )%|\bper ?cent(?:age)?\b(?!s)|\bpct\b",
    re.I,
)
_CHANGE = re.compile(
    r"\b(?:change|chg|variance|var|diff\w*|growth|movement|delta|[ymq]o[ymq]|[ymq]/[ymq]|vs|versus)\b"
    r"|^\W*(?:increase|decrease|inc|over|better|fav\w*)\W+\w+\W*$|^\W*(?:increase|decrease)\W*$|increase\W+decrease|decrease\W+increase|Δ|\+/[-−]",
    re.I,
)
_RATE = re.compile(
    r"\b(?:per|average|avg|mean|median|rate|ratio|price|margin|yield|score|index|each|unit cost|eps"
    r"|arpu|aov|cp[acml]|cac|roas|roi|nps|min(?:imum)?|max(?:imum)?|life|(?<!-)term|age|rating"
    r"|unique)\b|^\W*(?:\w+ )?\w+ ?/ ?\w+(?: \w+)?\W*$",
    re.I,
)
_UNIT_NOTE = re.compile(r"\([^()]*\bexcept\b[^()]*\)|\bexcept\b.*", re.I)
_YEAR_ENDS = ((("month", "12"), ("month", "1")), (("quarter", "4"), ("quarter", "1")))
_FOOTNOTE = re.compile(r"\(\w\)|\^\S+|\[\^?\w\]")
_RELATIVE = re.compile(
    r"\b(?:(?P<now>this|current)|last|prior|previous) (?:year|quarter|month|week|period)", re.I
)


@dataclass(eq=False)
class Strip:
    """A row or a column."""

    label: str
    terms: Terms
    when: When
    cells: list[Stated | None] = field(default_factory=list)
    section: str = ""  # the nearest row above that has only a label
    opens: bool = False  # it is the first row under such a label
    scale: int | None = None
    is_percent: bool = False
    has_unread: bool = False  # one of its cells has digits, but is no plain figure
    rate: Stated | None = None  # a percentage in its label

    def __post_init__(self) -> None:
        label = _UNIT_NOTE.sub("", self.label)
        self.says_percent = bool(_PERCENT.search(label))
        self.is_change = bool(_CHANGE.search(label))
        self.is_rate = bool(_RATE.search(label)) or self.says_percent
        self.is_total = bool(_TOTAL.search(label)) and not self.says_percent

    @cached_property
    def currencies(self) -> frozenset[str]:
        return frozenset().union(*(cell.currencies for cell in self.cells if cell))


@dataclass(eq=False)
class Matrix:
    rows: list[Strip]
    columns: list[Strip]
    caption: str  # the words over it, and those in its corner
    when: When  # the period that those give to all of it
    scale: int | None
    corner: str = ""  # the words over its labels
    title: str = ""  # as much of the caption as is no heading of the report


def matrices_of(block: TableBlock, found: Found, caption: str, when: When) -> Iterator[Matrix]:
    """One for each run of rows under its own headings."""
    rows = [row for row in block.rows if any(cell.text for cell in row)]
    heads: list[list[Piece]] = []
    body: list[list[Piece]] = []
    for row in rows:
        if _has_figures(row, found) and not (row is rows[0] and _counts_up(row)):
            body.append(row)
        elif not _heads_columns(row, found, is_first=not body):
            (body if heads or body else heads).append(row)
        elif any(_has_figures(earlier, found) for earlier in body):
            yield _matrix(heads, body, found, caption, when)
            heads, body = [row], []
        else:
            heads += [*body, row]
            body = []
    if any(_has_figures(row, found) for row in body):
        yield _matrix(heads, body, found, caption, when)


def strip_of(pieces: Sequence[Piece], found: Found) -> Strip:
    when: When = frozenset()
    words = []
    for piece in dict.fromkeys(pieces):
        periods = periods_of(piece.text, found[piece].mentions)
        if len(periods) == 1:
            when = filled(periods[0].when, when)
        elif relative := _RELATIVE.search(piece.text):
            when = frozenset({("year", "2" if relative["now"] else "1")})
            words.append(_RELATIVE.sub("", piece.text))
            continue
        words.append(_FOOTNOTE.sub("", without(piece.text, periods)))
    label = " ".join(piece.text for piece in dict.fromkeys(pieces) if piece.text)
    terms = terms_of(_UNIT_NOTE.sub("", " ".join(words)))
    rates = (f for piece in pieces for f in found[piece].figures if f.measured == "percent")
    return Strip(label, terms, when, scale=scale_named(label), rate=next(rates, None))


def _has_figures(row: list[Piece], found: Found) -> bool:
    numbers = [cell for cell in row[1:] if found[cell].is_number and found[cell].figures]
    dated = [cell for cell in numbers if is_year(found[cell].mentions[0])]
    if len(dated) >= len(numbers) - (len(numbers) > 2):  # 20181 is 2018 with a footnote's mark
        years = sorted({found[cell].figures[0].value for cell in dated})
        is_data = years and (years[-1] > 2060 or years[0] < 1950)
        return bool(is_data) or (not numbers and any(_DASH.fullmatch(c.text) for c in row[1:]))
    return True


def _counts_up(row: list[Piece]) -> bool:
    return [cell.text for cell in row[1:4]] == ["1", "2", "3"]


def _heads_columns(row: list[Piece], found: Found, is_first: bool) -> bool:
    texts = [c for c in row[1:] if c is not row[0] and c.text and not _NO_WORDS.fullmatch(c.text)]
    if is_first:
        return bool(texts) or any(cell.text in ("%", "$") for cell in row[1:])
    dated = [cell for cell in texts if periods_of(cell.text, found[cell].mentions)]
    return bool(texts) and (
        not row[0].text or len(dated) == len(texts) or len(texts) == len(row) - 1 > 1
    )


def _matrix(
    heads: list[list[Piece]], body: list[list[Piece]], found: Found, caption: str, when: When
) -> Matrix:
    grid = _figures_of(body, found)
    width = len(body[0])
    places = [
        place
        for place in range(width)
        if any(cell and not cell.is_dash for cell in grid[place])
        and not _is_label(place, heads, grid[place])
    ]
    notes = [row[0] for row in heads]
    for row in list(heads):  # a lone heading over the others speaks of all the columns
        own = {row[place] for place in range(1, width) if row[place].text}
        others = [r for r in heads if r is not row and any(r[p].text for p in places)]
        has_others = len(places) > 1 and any(all(r[p].text for p in places[:2]) for r in others)
        if len(own) == 1 and has_others and not _CHANGE.search((lone := own.pop()).text):
            heads = [other for other in heads if other is not row]
            notes.append(lone)
    about = strip_of(notes, found)
    columns = _columns(heads, places, found)
    for column, place in zip(list(columns), places, strict=True):
        column.cells = grid[place]
        column.has_unread = any(_is_unread(row[place], found) for row in body)
        _read_points_as_groups([cell for cell in column.cells if cell and not cell.is_dash])
        shares = [next(iter(found[row[place]].figures[1:]), None) for row in body]
        paired = (found[row[place]] for row in body if found[row[place]].figures[1:])
        if any(shares) and all(cell.is_number for cell in paired):
            extra = Strip(f"{column.label} %", column.terms, column.when, list(shares))
            columns.insert(columns.index(column) + 1, extra)
    rows = list(_rows(body, list(range(places[0] if places else 1)) or [0], columns, found))
    for place, column in enumerate(columns):
        column.cells = [row.cells[place] for row in rows]
    _mark_percents(rows, columns)
    for strips in (rows, columns):
        _mark_new_years(strips)
    _name_cells(rows, columns)
    scale = about.scale or scale_named(caption)
    scales = {column.scale for column in columns if column.scale}
    if not scale and len(scales) == 1 and all(c.when or not c.terms for c in columns):
        scale = scales.pop()
    return Matrix(
        rows,
        columns,
        f"{caption} {about.label}",
        filled(about.when, when),
        scale,
        about.label,
        about.label,
    )


def _name_cells(rows: list[Strip], columns: list[Strip]) -> None:
    for row in rows:
        for column, cell in zip(columns, row.cells, strict=True):
            if cell:
                cell.name = ", ".join(filter(None, (row.label.rstrip(":"), column.label)))


def _figures_of(body: list[list[Piece]], found: Found) -> list[list[Stated | None]]:
    """By column. A merged cell counts once, where a number that is set right would stand."""
    grid: list[list[Stated | None]] = [[None] * len(body) for _ in body[0]]
    seen: set[Piece] = set()
    for number, row in enumerate(body):
        for place, cell in reversed(list(enumerate(row))):
            if cell in seen:
                continue
            seen.add(cell)
            if found[cell].is_number and found[cell].figures:
                grid[place][number] = found[cell].figures[0]
            elif _DASH.fullmatch(cell.text):
                grid[place][number] = Stated(cell, 0, len(cell.text), Decimal(0), Decimal(0))
    return grid


def _is_unread(cell: Piece, found: Found) -> bool:
    return bool(found[cell].figures) and not found[cell].is_number


def _read_points_as_groups(cells: list[Stated]) -> None:
    """Among whole numbers such as 972 and 182, 1.256 is a whole number too."""
    pointed = [cell for cell in cells if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", cell.text)]
    whole = [cell for cell in cells if re.fullmatch(r"\d{1,3}", cell.text)]
    if len(whole) > 1 and len(whole) + len(pointed) == len(cells):
        for cell in (cell for cell in pointed if cell.half < whole[0].half):
            cell.value, cell.half = cell.value.scaleb(3), cell.half.scaleb(3)


def _is_label(place: int, heads: list[list[Piece]], cells: list[Stated | None]) -> bool:
    """Whether a column of numbers only names its rows."""
    heading = " ".join(row[place].text for row in heads).strip()
    texts = [cell.text for cell in cells if cell]
    is_dated = all(re.fullmatch(r"(?:19|20)\d\d", text) for text in texts) and len(texts) > 1
    is_first = place == 0 and not re.search(r"qty|quantity|hours|units", heading, re.I)
    return is_first or is_dated or bool(_NAMING.fullmatch(heading))


def _columns(heads: list[list[Piece]], places: list[int], found: Found) -> list[Strip]:
    """An empty heading over another one continues the heading to its left."""
    columns = []
    above: list[Piece | None] = [None] * len(heads)
    for place in places:
        own = strip_of([row[place] for row in heads], found)
        pieces = []
        for depth, row in enumerate(heads):
            if row[place].text:
                is_new = above[depth] is not row[place]
                above[depth:] = [
                    row[place],
                    *([None] * (len(heads) - depth - 1) if is_new else above[depth + 1 :]),
                ]
            is_over_more = any(lower[place].text for lower in heads[depth + 1 :])
            spreads = is_over_more and not own.is_change and len(row) > 1
            piece = above[depth]
            spreads &= not (piece and own.when and _CHANGE.search(piece.text))
            if piece and (row[place].text or spreads):
                pieces.append(piece)
        columns.append(strip_of(pieces, found))
    return columns


def _rows(
    body: list[list[Piece]], labels: list[int], columns: list[Strip], found: Found
) -> Iterator[Strip]:
    section, opens = None, True
    for number, pieces in enumerate(body):
        row = strip_of([pieces[place] for place in labels], found)
        row.cells = [column.cells[number] for column in columns]
        if not any(row.cells):
            if not any(cell.text for cell in pieces[len(labels) :] if cell is not pieces[0]):
                section, opens = row, True
            continue
        if section:
            row.section, row.when = section.label, filled(row.when, section.when)
            row.scale = row.scale or section.scale
        row.opens, opens = opens, False
        row.has_unread = any(_is_unread(cell, found) for cell in pieces[len(labels) :])
        row.is_change &= len(row.terms) < 2  # "Growth services" is no growth
        yield row


def _mark_new_years(strips: list[Strip]) -> None:
    """With no year in the headings, January after December is still the later month."""
    dated = [strip for strip in strips if strip.when and "year" not in dict(strip.when)]
    laps = [0]
    for one, other in pairwise(dated):
        pair = (*one.when, *other.when)
        laps.append(laps[-1] + (pair in _YEAR_ENDS) - (pair[::-1] in _YEAR_ENDS))
    if any(laps):
        for strip, lap in zip(dated, laps, strict=True):
            strip.when |= {("lap", str(lap))}


def _mark_percents(rows: list[Strip], columns: list[Strip]) -> None:
    """A table often prints its % sign only once: in a heading, or in the first of the cells."""
    for column in columns:
        column.is_percent = _is_percent(column, [cell for cell in column.cells if cell])
    for row in rows:
        cells = [
            c for c, column in zip(row.cells, columns, strict=True) if c and not column.is_percent
        ]
        is_plain = [not (c.is_change or c.terms) for c in columns if not c.is_percent]
        row.is_percent = _is_percent(row, cells) and (all(is_plain) or _mostly_percent(row, cells))
        for column, cell in zip(columns, row.cells, strict=True):
            if cell and cell.measured == "amount" and (row.is_percent or column.is_percent):
                cell.measured = "amount" if cell.currencies else "percent"


def _mostly_percent(strip: Strip, cells: list[Stated]) -> bool:
    kinds = Counter(cell.measured == "amount" for cell in cells if not cell.is_dash)
    return strip.says_percent or kinds[False] > kinds[True]


def _is_percent(strip: Strip, cells: list[Stated]) -> bool:
    cells = [cell for cell in cells if not cell.is_dash]
    if not cells or any(cell.currencies or cell.power > 0 for cell in cells):
        return False
    if strip.says_percent or all(cell.measured != "amount" for cell in cells):
        return True
    bare = [cell for cell in cells if cell.measured == "amount"]
    is_alike = all(cell.half == cells[0].half and abs(cell.value) < 1000 for cell in bare)
    return cells[0].measured == "percent" and is_alike

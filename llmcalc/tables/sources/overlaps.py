"""In the worker: finds the entries that stand in two files, as in exports whose dates overlap.

An entry is known by its id, or else by its date and amounts. The rest may change between exports:
a row's number, its status, the case of its words.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from llmcalc.tables.columns.heading_words import BALANCE, IDENTIFIER, says
from llmcalc.tables.connection import Connection, one_row
from llmcalc.tables.model import ColumnInfo, Remark, TableInfo, counted
from llmcalc.tables.names import identifier

_MOST_ROWS = 100_000  # of more, only rows that are the same throughout are looked for
_DAYS_PENDING = 7
_PENDING = re.compile(
    r"(pending|authori[sz]|uncleared|processing|reserv|vorgemerkt|umsatzvorgemerkt|enattente"
    r"|pendiente|pendente|inbehandeling|insospeso)"
)
_TWICE = "if the files overlap, totals count those twice"


@dataclass(frozen=True, eq=False)
class _Entry:
    row: int
    file: str
    day: date | None
    amounts: tuple[Any, ...]
    id: object
    details: tuple[str | None, ...]  # its other cells, in lower case and without punctuation

    @property
    def is_pending(self) -> bool:
        return any(map(_is_pending, self.details))


_Match = tuple[_Entry, _Entry]  # in the earlier file, and in the later


def without_overlaps(
    db: Connection, draft: str, table: TableInfo, file: ColumnInfo, added: list[ColumnInfo]
) -> TableInfo:
    """Where the data proves an overlap, the later file's row stays. Any other is a warning."""
    own = table.columns[: table.columns.index(file)]
    compared = _lasting_columns(db, draft, own, file)
    amounts = [c for c in added if c in compared and not says(c.header, BALANCE)]
    remarks: list[Remark] = []
    likely: list[_Match] = []
    if amounts and table.rows <= _MOST_ROWS:
        files = _entries(db, draft, compared, amounts, file)
        proven, likely = _overlapping(files)
        if proven:
            rows = sorted({earlier.row for earlier, _ in proven})
            # Written anew, so that rowid still counts the rows.
            kept = f"FROM {draft} WHERE rowid NOT IN (SELECT unnest('{rows}'::BIGINT[]))"
            db.execute(f"CREATE OR REPLACE TABLE {draft} AS {kept} ORDER BY rowid")
            table = replace(table, rows=table.rows - len(rows))
            text = f"set aside {counted(len(rows), 'row')} that a later file has too"
            remarks.append(Remark(f"{text} ({_pairs(proven)})"))
    if repeated := _repeats(db, draft, compared or list(own), file, table.rows <= _MOST_ROWS):
        remarks.append(repeated)
    elif likely:
        count = counted(len({earlier.row for earlier, _ in likely}), "row")
        text = f"kept {count} that another file seems to have too ({_pairs(likely)}); {_TWICE}"
        remarks.append(Remark(text, warning=True))
    return replace(table, remarks=(*remarks, *table.remarks))


def _lasting_columns(
    db: Connection, draft: str, columns: tuple[ColumnInfo, ...], file: ColumnInfo
) -> list[ColumnInfo]:
    """All but those that an export makes up: a count of its rows, or the day it was made."""
    dates = [column for column in columns if column.type in ("DATE", "TIMESTAMP")]
    tests = {}
    for column in columns:
        name = identifier(column.name)
        if column.type == "BIGINT" and not says(column.header, "qty|quantity|amount"):
            ends = f"min({name}) IN (0, 1) AND max({name}) - min({name}) = count(*) - 1"
            tests[column] = f"{ends} AND arg_min({name}, rowid) <= 1"
        elif column in dates and len(dates) > 1:
            tests[column] = f"min({name}) = max({name})"
    if not tests:
        return list(columns)
    listed = ", ".join(f"{test} AS t{place}" for place, test in enumerate(tests.values()))
    *found, longest = one_row(
        db,
        f"SELECT bool_and(COLUMNS('^t')), max(n) FROM"
        f" (SELECT {listed}, count(*) AS n FROM {draft} GROUP BY {identifier(file.name)})",
    )
    made_up = {column for column, does in zip(tests, found, strict=True) if does and longest > 1}
    if made_up >= set(dates):  # a file for each day
        made_up -= set(dates)
    return [column for column in columns if column not in made_up]


def _plain(column: ColumnInfo) -> str:
    name = identifier(column.name)
    if column.type != "VARCHAR":
        return name
    return rf"nullif(regexp_replace(lower(strip_accents({name})), '[^\pL\pN]', '', 'g'), '')"


def _entries(
    db: Connection,
    draft: str,
    columns: list[ColumnInfo],
    amounts: list[ColumnInfo],
    file: ColumnInfo,
) -> list[list[_Entry]]:
    """Each file's, with the file that ends last at the end."""
    day = next((c for c in columns if c.type in ("DATE", "TIMESTAMP")), None)
    rest = [column for column in columns if column not in (day, *amounts)]
    key = next((c for c in rest if _is_id(db, draft, c, file)), None)
    details = [f"{_plain(c)}::VARCHAR" for c in rest if c != key and not says(c.header, BALANCE)]
    if day and day.type == "TIMESTAMP":
        details.append(f"{identifier(day.name)}::TIME::VARCHAR")
    rows = db.execute(
        f"""SELECT rowid, {identifier(file.name)}, {identifier(day.name) if day else "NULL"}::DATE,
            row({", ".join(map(_plain, amounts))}), {_plain(key) if key else "NULL"},
            [{", ".join(details)}]::VARCHAR[] FROM {draft} ORDER BY rowid"""
    ).fetchall()
    files = defaultdict(list)
    for row, name, dated, sums, own_id, cells in rows:
        if any(sums):
            files[name].append(_Entry(row, name, dated, sums, own_id, tuple(cells)))
    return sorted(files.values(), key=lambda entries: _span(entries)[::-1])


def _is_id(db: Connection, draft: str, column: ColumnInfo, file: ColumnInfo) -> bool:
    """Whether it names entries: no file has one of its codes twice."""
    if column.type not in ("VARCHAR", "BIGINT"):
        return False
    name = identifier(column.name)
    code = r"\S*\d\S*" if says(column.header, rf"{IDENTIFIER}|\w*id") else r"[\w-]*\d[\w-]{5,}"
    [is_id] = one_row(
        db,
        f"""SELECT bool_and(is_unique) AND 2 * sum(codes) > sum(n) FROM (
            SELECT count(DISTINCT {name}) = count({name}) AS is_unique, count(*) AS n,
                count_if(regexp_full_match({name}::VARCHAR, '{code}')) AS codes
            FROM {draft} GROUP BY {identifier(file.name)})""",
    )
    is_owner = says(column.header, r"account|iban|\w*konto\w*|card|customer|employee|product|sku")
    return bool(is_id) and not is_owner


def _overlapping(files: list[list[_Entry]]) -> tuple[list[_Match], list[_Match]]:
    """The entries that surely stand in two files, and those that seem to."""
    proven: list[_Match] = []
    likely: list[_Match] = []
    for earlier, later, matches in _matched(files, lambda entry: entry.id):
        near = [
            m for m in matches if m[0].amounts == m[1].amounts and _days_apart(*m) <= _DAYS_PENDING
        ]
        same = [m for m in near if m[0].day and m[0].day == m[1].day and _agree(*m)]
        posted = [m for m in matches if _was_posted(*m)]
        # Files that list the same things on different days are no overlap.
        is_series = len(matches) > 0.8 * max(len(earlier), len(later)) and earlier[0].day
        if len({*same, *posted}) == len(matches):
            proven += matches
        elif len({*near, *posted}) >= 0.8 * len(matches) and (same or not is_series):
            likely += matches
    gone = {earlier for earlier, _ in proven}
    files = [[entry for entry in entries if entry not in gone] for entries in files]
    for earlier, later, matches in _matched(files, lambda e: e.day and (e.day, e.amounts)):
        (start, end), (later_start, later_end) = _span(earlier), _span(later)
        first = max(start, later_start)
        shared = [[e for e in own if e.day and first <= e.day <= end] for own in (earlier, later)]
        kinds = len({entry.amounts for entry, _ in matches})
        agreeing = [match for match in matches if _agree(*match) and match[0].id == match[1].id]
        # An export may start or stop in the middle of a day.
        unmatched = {*shared[0], *shared[1]}.difference(*matches)
        is_whole = len(agreeing) == min(map(len, shared)) == len(matches)
        is_whole = is_whole and all(entry.day in (first, end) for entry in unmatched)
        is_later = end < later_end and kinds > (1 if start < later_start else 2)
        if is_whole and is_later:
            proven += matches
        elif len(matches) >= 0.8 * min(map(len, shared)):
            likely += matches if kinds > 2 else [match for match in matches if _resemble(*match)]
    gone = {earlier for earlier, _ in proven}
    pending = [e for entries in files for e in entries if e.is_pending and e not in gone]
    return proven, likely + _posted_elsewhere(pending, files)


def _matched(
    files: list[list[_Entry]], key: Callable[[_Entry], Hashable]
) -> Iterator[tuple[list[_Entry], list[_Entry], list[_Match]]]:
    """Pairs of files, with their entries that have the same key. Each entry has one partner."""
    latest: dict[Hashable, tuple[int, list[_Entry]]] = {}
    for number, entries in enumerate(files):
        own = defaultdict(list)
        matches: dict[int, list[_Match]] = defaultdict(list)
        for entry in entries:
            if found := key(entry):
                own[found].append(entry)
        for found, alike in own.items():
            if found in latest:
                other, partners = latest[found]
                ordered = (sorted(side, key=lambda e: str(e.details)) for side in (partners, alike))
                matches[other] += zip(*ordered, strict=False)
            latest[found] = number, alike
        for other, pairs in matches.items():
            yield files[other], entries, pairs


def _posted_elsewhere(pending: list[_Entry], files: list[list[_Entry]]) -> list[_Match]:
    """A payment may be posted days after it was pending, and with a tip added."""
    if not pending:
        return []
    by_day = defaultdict(list)
    for entry in itertools.chain(*files):
        if entry.day and not entry.is_pending:
            by_day[entry.day.toordinal()].append(entry)
    return [
        (entry, other)
        for entry in pending[:1000]
        if entry.day
        for day in range(entry.day.toordinal(), entry.day.toordinal() + _DAYS_PENDING + 1)
        for other in by_day[day]
        if other.file != entry.file and not (entry.id and other.id and not _agree(entry, other))
        if other.amounts == entry.amounts or (len(entry.details) > 1 and _agree(entry, other))
    ]


def _is_pending(cell: str | None) -> bool:
    return bool(cell and _PENDING.match(cell))


def _was_posted(earlier: _Entry, later: _Entry) -> bool:
    return earlier.is_pending and not later.is_pending and _days_apart(earlier, later) <= 31


def _agree(earlier: _Entry, later: _Entry) -> bool:
    pairs = zip(earlier.details, later.details, strict=True)
    return all(ours == theirs or _is_pending(ours) for ours, theirs in pairs)


def _resemble(earlier: _Entry, later: _Entry) -> bool:
    """Whether each of their cells holds the other, as a shop with its town holds the shop."""
    pairs = [(a, b) for a, b in zip(earlier.details, later.details, strict=True) if a and b]
    unlike = [a for a, b in pairs if not (a in b or b in a or _is_pending(a))]
    return not unlike and (earlier.id == later.id or bool(pairs))


def _days_apart(earlier: _Entry, later: _Entry) -> int:
    return abs((later.day - earlier.day).days) if earlier.day and later.day else 0


def _span(entries: list[_Entry]) -> tuple[date, date]:
    days = [entry.day for entry in entries if entry.day] or [date.min]
    return min(days), max(days)


def _pairs(matches: list[_Match]) -> str:
    return "; ".join(sorted({f"{earlier.file} and {later.file}" for earlier, later in matches})[:3])


def _repeats(
    db: Connection, draft: str, columns: list[ColumnInfo], file: ColumnInfo, is_small: bool
) -> Remark | None:
    """A warning of rows that are the same in more than one file."""
    quick = [f"lower({identifier(c.name)})" if c.type == "VARCHAR" else _plain(c) for c in columns]
    cells = ", ".join(map(_plain, columns) if is_small else quick)
    count, files = one_row(
        db,
        f"""WITH alike AS (SELECT hash({cells}) FROM {draft} GROUP BY 1 HAVING count(*) > 1),
        in_files AS (
            SELECT row({cells}) AS cells, {identifier(file.name)} AS file, count(*) AS times
            FROM {draft} WHERE hash({cells}) IN (FROM alike) GROUP BY ALL
        ), shared AS (
            SELECT sum(times) - max(times) AS extra, min(file) || ' and ' || max(file) AS pair
            FROM in_files GROUP BY cells HAVING count(*) > 1
        )
        SELECT sum(extra), list_sort(list(DISTINCT pair))[:3] FROM shared""",
    )
    if not count:
        return None
    text = f"kept {counted(count, 'row')} that another file has too ({'; '.join(files)}); {_TWICE}"
    return Remark(text, warning=True)

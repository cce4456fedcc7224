"""Finds total and subtotal rows, which would make a sum count values twice."""

import itertools
import operator
import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

import duckdb

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.layout.total_labels import LABEL, PLAIN_LABEL
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.names import identifier, literal

_MOST_LABELLED = 5000
_FIRST_ROWS = 20_000
_MOST_GROUPS = 30  # that one subtotal may span
_MOST_BELOW = 10  # more rows than this below a total are treated as another group
_SMALL = 10  # sums this small can match by chance, as in the rows 1, 2, 3
_NOISE = Fraction(1, 10**9)  # tolerance for a spreadsheet's floating-point error
_TWICE = "unless a query leaves that out, it may count amounts twice"

Amount = int | Decimal | None


@dataclass
class Totals:
    rows: list[int] = field(default_factory=list)  # to set aside
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class _Suspect:
    row: int
    label: str  # empty if it has none
    is_bare: bool  # it has amounts, and none of the words or dates that other rows have
    has_gap: bool
    words: int  # how many of its cells hold text
    amounts: tuple[Amount, ...]

    @property
    def plainly_labelled(self) -> bool:
        return bool(re.fullmatch(PLAIN_LABEL, self.label))


@dataclass(frozen=True)
class _Run:
    """The sums of a run of consecutive data rows."""

    rows: int
    sums: tuple[Fraction, ...]

    def __add__(self, other: "_Run") -> "_Run":
        return _Run(self.rows + other.rows, tuple(map(operator.add, self.sums, other.sums)))


def find_totals(db: Connection, table: str, rows: int) -> Totals:
    types = {identifier(name): kind for name, kind in column_types(db, table).items()}
    numeric = [name for name, kind in types.items() if is_exact_number(kind)]
    if not numeric or rows < 2:
        return Totals()
    texts = [name for name, kind in types.items() if kind == "VARCHAR"]
    gaps = _sum_of([f"({name} IS NULL)::INTEGER" for name in types])
    labels = f"[{', '.join(texts)}]::VARCHAR[]"
    label = f"list_filter({labels}, lambda cell: regexp_matches(cell, {literal(LABEL)}))[1]"
    others = [f"{name} IS NULL" for name in types if name not in numeric]
    bare = " AND ".join(others) or "false"

    def suspects_where(test: str) -> list[_Suspect]:
        found = db.execute(f"""
            WITH seen AS MATERIALIZED (
                SELECT rowid, {label}, {bare}, {gaps} > 0, list_count({labels}),
                    {", ".join(numeric)} FROM {table}
                WHERE {test} OR rowid = {rows - 1}
            )
            FROM seen WHERE #2 NOT NULL OR #3 OR #1 = {rows - 1}
            ORDER BY #2 IS NULL, #1 < {rows - 1}, #1 LIMIT {_MOST_LABELLED}
        """).fetchall()
        return [
            _Suspect(row, label or "", is_bare and any(amounts), has_gap, words, tuple(amounts))
            for row, label, is_bare, has_gap, words, *amounts in sorted(found)
        ]

    # Searching every label of a big table is slow, so look first where totals would show: near
    # the top, and in rows that are emptier than any there.
    emptiest = f"(SELECT max(gaps) FROM (SELECT {gaps} AS gaps FROM {table} LIMIT {_FIRST_ROWS}))"
    likely = f"rowid < {_FIRST_ROWS} OR {gaps} > {emptiest}"
    suspects = suspects_where(likely if rows > _FIRST_ROWS else "true")
    if rows > _FIRST_ROWS and any(suspect.label for suspect in suspects):
        suspects = suspects_where("true")
    labelled = [suspect for suspect in suspects if suspect.label]
    marked = [suspect for suspect in suspects if suspect.label or suspect.is_bare]
    try:
        if len(marked) > max(len(labelled), 1):  # bare rows are totals only if every one adds up
            found = _judge_marked(marked, _runs(db, table, numeric, marked))
            if {suspect.row for suspect in marked if suspect.is_bare} <= set(found.rows):
                return found
        if labelled:
            return _judge_marked(labelled, _runs(db, table, numeric, labelled))
        [above, _] = _runs(db, table, numeric, suspects[-1:])
    except duckdb.OutOfRangeException:  # sums of more than 38 digits
        return Totals()
    return _judge_last_row(db, table, types, suspects[-1], above)


def _sum_of(terms: list[str]) -> str:
    """SQL for a sum, nested shallowly enough for a table of any width."""
    half = len(terms) // 2
    return f"({_sum_of(terms[:half])} + {_sum_of(terms[half:])})" if half else terms[0]


def _runs(db: Connection, table: str, numeric: list[str], suspects: list[_Suspect]) -> list[_Run]:
    """The data rows before each possible total row, and those after the last."""
    places = [suspect.row for suspect in suspects]
    sums = ", ".join(f"coalesce(sum(t.{name}), 0)" for name in numeric)
    if len(places) == 1:
        grouped = f"(t.rowid > {places[0]})::INTEGER, count(*), {sums} FROM {table} t"
    else:
        starts = ", ".join(f"({run}, {row})" for run, row in enumerate([-1, *places]))
        grouped = f"""s.run, count(*), {sums} FROM {table} t
            ASOF JOIN (VALUES {starts}) s(run, start) ON t.rowid > s.start"""
    found = db.execute(
        f"SELECT {grouped} WHERE t.rowid NOT IN ({', '.join(map(str, places))}) GROUP BY 1"
    ).fetchall()
    runs = {row[0]: _Run(row[1], tuple(map(Fraction, row[2:]))) for row in found}
    nothing = _Run(0, (Fraction(0),) * len(numeric))
    return [runs.get(run, nothing) for run in range(len(places) + 1)]


def _judge_marked(suspects: list[_Suspect], runs: list[_Run]) -> Totals:
    everything = sum(runs[1:], runs[0])
    totals, doubtful = [], []
    for place, suspect in enumerate(suspects):
        near = (everything, runs[place], runs[place + 1])
        spans = itertools.accumulate(runs[place::-1][:_MOST_GROUPS]) if suspect.has_gap else ()
        if any(_adds_up(suspect, run) for run in near) or any(_is_sum(suspect, s) for s in spans):
            totals.append(suspect)
        elif suspect.plainly_labelled or suspect.has_gap:
            doubtful.append(suspect)
    if len(totals) == 1 and not _adds_up(totals[0], everything):
        place = suspects.index(totals[0])
        if not any(run.rows > 1 and _adds_up(totals[0], run) for run in runs[place : place + 2]):
            doubtful.append(totals.pop())  # it only equals its neighbour, as any row may
    found = Totals([suspect.row for suspect in totals])
    if totals:
        text = f"set aside {counted(len(totals), 'total row')}, equal to the sum of other rows"
        found.remarks.append(Remark(text, _labels(totals)))
        agreeing, filled = _agreement(totals[-1], everything)
        if totals[-1].words > 1 and 0 < agreeing < filled:
            text = (
                "the total row also holds text, and numbers that are no sums; if they belong to a "
                "second table beside the first, that table has lost a row, so save each by itself"
            )
            found.remarks.append(Remark(text, warning=True))
        after = suspects.index(totals[-1]) + 1
        below = sum(run.rows for run in runs[after:] if any(run.sums))
        if 0 < below <= _MOST_BELOW and _adds_up(totals[-1], sum(runs[1:after], runs[0])):
            text = f"kept {counted(below, 'row')} below the total, perhaps a summary too; {_TWICE}"
            found.remarks.append(Remark(text, warning=True))
    if doubtful and everything.rows:
        text = (
            f"kept {counted(len(doubtful), 'row')} labelled like a total or a balance but not equal"
            f" to the sum of the others; {_TWICE}"
        )
        found.remarks.append(Remark(text, _labels(doubtful), warning=True))
    return found


def _adds_up(suspect: _Suspect, run: _Run) -> bool:
    agreeing, filled = _agreement(suspect, run)
    if suspect.plainly_labelled:  # its other cells may be averages, or count the rows
        return agreeing > 0 and (suspect.has_gap or 2 * agreeing >= filled)
    if suspect.label and suspect.has_gap:
        return 2 * agreeing > filled
    return _is_sum(suspect, run)  # "Total Wine" may be a customer


def _is_sum(suspect: _Suspect, run: _Run) -> bool:
    agreeing, filled = _agreement(suspect, run)
    return agreeing == filled > 0 and (run.rows > 1 or (suspect.is_bare and _is_large(suspect)))


def _is_large(suspect: _Suspect) -> bool:
    amounts = (Fraction(amount) for amount in suspect.amounts if amount)
    return any(abs(amount) > _SMALL or amount.denominator > 1 for amount in amounts)


def _judge_last_row(
    db: Connection, table: str, types: dict[str, str], last: _Suspect, above: _Run
) -> Totals:
    if above.rows < 2 or not any(last.amounts):
        return Totals()
    # An empty cell where every other row has a value shows that it is no ordinary row.
    lone_gaps: list[str] = []
    if last.has_gap:
        tests = ", ".join(f"bool_and(({name} IS NULL) = (rowid = {last.row}))" for name in types)
        lone_gaps += itertools.compress(types.values(), one_row(db, f"SELECT {tests} FROM {table}"))
    is_sum = _is_sum(last, above) and (last.is_bare or above.rows > 3 or _is_large(last))
    if is_sum and lone_gaps and (last.is_bare or above.rows > 2):
        return Totals([last.row], [Remark("set aside the last row, a total of the rows above")])
    if is_sum:
        text = "it equals the sum of the rows above and may be their total"
    elif {"DATE", "TIMESTAMP"} & set(lone_gaps) or (lone_gaps and last.is_bare):
        text = "it alone has no date or label, and may be a total or a balance"
    else:
        return Totals()
    return Totals([], [Remark(f"kept the last row, though {text}", warning=True)])


def _agreement(suspect: _Suspect, run: _Run) -> tuple[int, int]:
    """How many of a row's amounts equal the run's sums, and how many it has, ignoring zeros."""
    pairs = [(a, total) for a, total in zip(suspect.amounts, run.sums, strict=True) if a]
    agreeing = 0
    for amount, total in pairs:
        slack = Fraction(0)
        if isinstance(amount, Decimal):
            last_place = Fraction(10) ** int(amount.as_tuple().exponent)
            if last_place < _NOISE:
                slack = abs(total) * _NOISE
            elif suspect.plainly_labelled:  # rows were rounded one by one
                slack = min(last_place * run.rows / 2, abs(total) / 10_000)
        agreeing += abs(Fraction(amount) - total) <= slack
    return agreeing, len(pairs)


def _labels(suspects: list[_Suspect]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(suspect.label for suspect in suspects if suspect.label))[:4]

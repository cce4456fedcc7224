"""Finds the rows that add up other rows, and that would therefore be counted twice."""

import re
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction

import duckdb

from llmcalc.tables.connection import Connection, column_types, is_exact_number, one_row
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.names import identifier, literal

_WORDS = (
    "(grand |sub[- ]?)?totals?|sum|summe|gesamt(summe)?|insgesamt|zwischensumme|totaal|totale"
    "|totalt|totaux|sous-total|suma|summa|somme|soma|razem|celkem|toplam|итого|всего"
    "|合計|合计|总计|小計|小计|합계"
)
_PLAIN_LABEL = rf"(?i)\W*({_WORDS}|all|overall|average|mean)\W*"
_LABEL = rf"(?i)^({_PLAIN_LABEL[4:]})$|^\W*({_WORDS})[ :(]| ({_WORDS})[\W\d]*$"
_MOST_LABELLED = 5000
_FIRST_ROWS = 20_000

Amount = int | Decimal | None


@dataclass
class Totals:
    rows: list[int] = field(default_factory=list)  # to set aside
    remarks: list[Remark] = field(default_factory=list)


@dataclass(frozen=True)
class _Suspect:
    row: int
    label: str  # empty for a last row that has none
    has_gap: bool
    amounts: tuple[Amount, ...]

    @property
    def plainly_labelled(self) -> bool:
        return bool(re.fullmatch(_PLAIN_LABEL, self.label))


@dataclass(frozen=True)
class _Run:
    """Ordinary rows, added up."""

    rows: int
    sums: tuple[Fraction, ...]


def find_totals(db: Connection, table: str, rows: int) -> Totals:
    types = {identifier(name): kind for name, kind in column_types(db, table).items()}
    numeric = [name for name, kind in types.items() if is_exact_number(kind)]
    if not numeric or rows < 2:
        return Totals()
    texts = [name for name, kind in types.items() if kind == "VARCHAR"]
    gaps = _sum_of([f"({name} IS NULL)::INTEGER" for name in types])
    labels = f"[{', '.join(texts)}]::VARCHAR[]"
    label = f"list_filter({labels}, lambda cell: regexp_matches(cell, {literal(_LABEL)}))[1]"

    def suspects_where(test: str) -> list[_Suspect]:
        found = db.execute(f"""
            WITH seen AS MATERIALIZED (
                SELECT rowid, {label}, {gaps} > 0, {", ".join(numeric)} FROM {table}
                WHERE {test} OR rowid = {rows - 1}
            )
            FROM seen WHERE #2 NOT NULL OR #1 = {rows - 1} ORDER BY 1 LIMIT {_MOST_LABELLED}
        """).fetchall()
        return [_Suspect(row[0], row[1] or "", row[2], row[3:]) for row in found]

    # Searching every label of a big table is slow, so look first where totals would show: near
    # the top, and in rows that are emptier than any there.
    emptiest = f"(SELECT max(gaps) FROM (SELECT {gaps} AS gaps FROM {table} LIMIT {_FIRST_ROWS}))"
    likely = f"rowid < {_FIRST_ROWS} OR {gaps} > {emptiest}"
    suspects = suspects_where(likely if rows > _FIRST_ROWS else "true")
    if rows > _FIRST_ROWS and any(suspect.label for suspect in suspects):
        suspects = suspects_where("true")
    try:
        if labelled := [suspect for suspect in suspects if suspect.label]:
            return _judge_labelled(labelled, _runs(db, table, numeric, labelled))
        [above, _] = _runs(db, table, numeric, suspects)
    except duckdb.OutOfRangeException:  # sums of more than 38 digits
        return Totals()
    return _judge_last_row(db, table, list(types), suspects[0], above)


def _sum_of(terms: list[str]) -> str:
    """SQL for a sum, nested shallowly enough for a table of any width."""
    half = len(terms) // 2
    return f"({_sum_of(terms[:half])} + {_sum_of(terms[half:])})" if half else terms[0]


def _runs(db: Connection, table: str, numeric: list[str], suspects: list[_Suspect]) -> list[_Run]:
    """The ordinary rows before each suspect, and those after the last."""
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


def _judge_labelled(suspects: list[_Suspect], runs: list[_Run]) -> Totals:
    columns = zip(*(run.sums for run in runs), strict=True)
    everything = _Run(sum(run.rows for run in runs), tuple(sum(c, Fraction()) for c in columns))
    totals, doubtful = [], []
    for place, suspect in enumerate(suspects):
        if any(_adds_up(suspect, run) for run in (everything, runs[place], runs[place + 1])):
            totals.append(suspect)
        elif suspect.plainly_labelled or suspect.has_gap:
            doubtful.append(suspect)
    found = Totals([suspect.row for suspect in totals])
    if totals:
        text = f"set aside {counted(len(totals), 'total row')}, equal to the sum of other rows"
        found.remarks.append(Remark(text, _labels(totals)))
    if doubtful and everything.rows:
        text = (
            f"kept {counted(len(doubtful), 'row')} labelled like a total but not equal to the sum"
            " of the others; unless a query leaves that out, it may count amounts twice"
        )
        found.remarks.append(Remark(text, _labels(doubtful), warning=True))
    return found


def _adds_up(suspect: _Suspect, run: _Run) -> bool:
    agreeing, filled = _agreement(suspect, run)
    if not suspect.plainly_labelled:  # "Total Wine" may be a customer
        enough = 2 * agreeing > filled if suspect.has_gap else agreeing == filled and run.rows > 1
        return agreeing > 0 and enough
    # Its other cells may be averages, or count the rows.
    return agreeing > 0 and (suspect.has_gap or 2 * agreeing >= filled)


def _judge_last_row(
    db: Connection, table: str, columns: list[str], last: _Suspect, above: _Run
) -> Totals:
    agreeing, filled = _agreement(last, above)
    if not agreeing or agreeing < filled or above.rows < 2:
        return Totals()
    # An empty cell where every other row has a value shows that it is no ordinary row.
    lone_gap = " OR ".join(f"bool_and(({c} IS NULL) = (rowid = {last.row}))" for c in columns)
    if last.has_gap and one_row(db, f"SELECT {lone_gap} FROM {table}")[0]:
        return Totals([last.row], [Remark("set aside the last row, a total of the rows above")])
    if above.rows < 4:  # as in 1, 2, 3
        return Totals()
    text = "kept the last row, though it equals the sum of the rows above and may be their total"
    return Totals([], [Remark(text, warning=True)])


def _agreement(suspect: _Suspect, run: _Run) -> tuple[int, int]:
    """How many of a row's amounts are the run's sums, and how many it has. Zeros prove nothing."""
    pairs = [(a, total) for a, total in zip(suspect.amounts, run.sums, strict=True) if a]
    agreeing = 0
    for amount, total in pairs:
        slack = Fraction(0)
        if suspect.plainly_labelled and isinstance(amount, Decimal):  # rows were rounded one by one
            last_place = Fraction(10) ** int(amount.as_tuple().exponent)
            slack = min(last_place * run.rows / 2, abs(total) / 10_000)
        agreeing += abs(Fraction(amount) - total) <= slack
    return agreeing, len(pairs)


def _labels(suspects: list[_Suspect]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(suspect.label for suspect in suspects))[:4]

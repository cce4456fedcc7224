"""Finds total and subtotal rows, which would make a sum count values twice."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal, localcontext

import duckdb

from llmcalc.tables.connection import Connection, column_types
from llmcalc.tables.layout.breakdowns import breakdown_remark
from llmcalc.tables.layout.stray_rows import find_stray_rows
from llmcalc.tables.layout.summary_rows import Candidate, RowSums, SummaryRows
from llmcalc.tables.layout.total_labels import AVERAGE
from llmcalc.tables.model import Remark, counted

_INNER = "_inner_rows"
_MOST_MARKED = 250_000  # more than this get a warning in place of a check
_FIRST_BARE = 200
_MOST_GROUPS = 30  # that a subtotal may span, unless it spans all since the last such one
_MOST_BELOW = 10  # more rows than this below a total are treated as another group
_MOST_BREAKDOWNS = 1000  # more equal groups than this are a regular series
_SMALL = 10  # sums this small can match by chance, as in the rows 1, 2, 3
_NOISE = Decimal("1e-9")  # tolerance for a spreadsheet's floating-point error
_TWICE = "unless a query leaves that out, it may count amounts twice"


@dataclass
class Totals:
    rows: list[int] = field(default_factory=list)  # to set aside
    remarks: list[Remark] = field(default_factory=list)


def find_totals(db: Connection, table: str, rows: int) -> Totals:
    types = column_types(db, table)
    found = _find_sums(db, table, types, rows)
    strays, remarks = find_stray_rows(db, table, types, rows)
    if set(strays) <= set(found.rows):
        is_said = bool(strays) or any(remark.warning for remark in found.remarks)
        return found if is_said else Totals(found.rows, found.remarks + remarks)
    # Without those rows, others may turn out to be totals, or no longer be in doubt.
    db.execute(f"CREATE OR REPLACE TABLE {_INNER} AS FROM {table} WHERE rowid NOT IN {strays}")
    inner = _find_sums(db, _INNER, types, rows - len(strays))
    db.execute(f"DROP TABLE {_INNER}")
    for stray in strays:
        inner.rows = [row + (row >= stray) for row in inner.rows]
    return Totals(inner.rows + strays, inner.remarks + remarks)


def _find_sums(db: Connection, table: str, types: dict[str, str], rows: int) -> Totals:
    search = SummaryRows(db, table, types, rows)
    if not search.amounts or rows < 2:
        return Totals()
    labelled = search.where(search.labelled, _MOST_MARKED + 1)
    if len(labelled) > _MOST_MARKED:
        return _unchecked(f"more than {_MOST_MARKED:,} rows are labelled so", labelled)
    try:
        with localcontext(prec=800):  # so that sums are exact, even of doubles
            return _judge(search, labelled, rows)
    except duckdb.OutOfRangeException:
        return _unchecked("the sums have more than 38 digits", labelled) if labelled else Totals()


def _unchecked(cause: str, labelled: list[Candidate]) -> Totals:
    text = f"kept what looks like totals unchecked, as {cause}; {_TWICE}"
    return Totals([], [Remark(text, _labels(labelled), warning=True)])


def _judge(search: SummaryRows, labelled: list[Candidate], rows: int) -> Totals:
    """Rows without a label are totals only if every one of them adds up."""
    has_amount = " OR ".join(f"{amount} <> 0" for amount in search.amounts)
    doubts = []
    for limit in (_FIRST_BARE, _MOST_MARKED):  # the first few rule most tables out
        bare = search.where(f"{search.bare} AND ({has_amount})", limit)
        if len(bare) + len(labelled) < 2 or not bare:
            break
        marked = sorted(labelled + bare, key=lambda candidate: candidate.row)
        found = _judge_marked(marked, search.runs(marked))
        adding_up = len({candidate.row for candidate in bare} & set(found.rows))
        if adding_up == len(bare) < limit:
            return found
        if adding_up < len(bare) or limit == _MOST_MARKED:
            if adding_up > max(1, len(bare) / 2):
                text = f"kept rows that have no label, though most look like subtotals; {_TWICE}"
                doubts.append(Remark(text, warning=True))
            break
    found = _judge_marked(labelled, search.runs(labelled)) if labelled else Totals()
    if not found.remarks:
        found = _judge_last_row(search, rows - 1)
    if not found.remarks:
        found = _judge_first_row(search)
    return Totals(found.rows, found.remarks + doubts)


def _sort_out(
    candidates: list[Candidate], runs: list[RowSums]
) -> tuple[list[Candidate], list[Candidate]]:
    """The rows that equal a sum of others, and those that only look as if they should."""
    above = list(itertools.accumulate(runs))  # each candidate; the last item is the whole table
    totals, others = [], []
    outer = None  # the rows above the last total that spanned several groups
    for place, candidate in enumerate(candidates):
        if any(_adds_up(candidate, run) for run in (runs[place], runs[place + 1], above[-1])):
            totals.append(candidate)
            continue
        nearest = runs[max(place + 1 - _MOST_GROUPS, 0) : place + 1] if candidate.has_gap else []
        spans = [above[place] - outer if outer else above[place]]
        if any(
            _is_sum(candidate, span)
            for span in itertools.chain(spans, itertools.accumulate(reversed(nearest)))
        ):
            totals.append(candidate)
            outer = above[place]
        else:
            others.append(place)
    among_totals = len(totals) > max(1, len(others))
    return totals, [
        candidates[place]
        for place in others
        if among_totals or _is_doubtful(candidates[place], runs[place], above[-1])
    ]


def _is_doubtful(candidate: Candidate, above: RowSums, everything: RowSums) -> bool:
    """Whether a labelled row that equals no sum may yet be a summary."""
    if candidate.has_gap:
        return True
    pairs = [(a, total) for a, total in zip(candidate.amounts, everything.sums, strict=True) if a]
    if re.fullmatch(AVERAGE, candidate.label):  # which may also be a rating
        return candidate.words == 1 or any(_is_mean(candidate, run) for run in (above, everything))
    # Several breakdowns of a total add up to a multiple of it.
    is_split = all(total // amount in range(2, 9) and not total % amount for amount, total in pairs)
    return candidate.plainly_labelled or (is_split and _is_large(candidate))


def _is_mean(candidate: Candidate, run: RowSums) -> bool:
    """Roughly, as it may be rounded or weighted."""
    pairs = zip(candidate.amounts, run.sums, strict=True)
    shares = [Decimal(amount) * run.rows / total for amount, total in pairs if amount and total]
    return run.rows > 1 and bool(shares) and all(0.95 < share < 1.05 for share in shares)


def _judge_marked(candidates: list[Candidate], runs: list[RowSums]) -> Totals:
    everything = sum(runs[1:], runs[0])
    totals, doubtful = _sort_out(candidates, runs)
    if len(totals) == 1 and not _adds_up(totals[0], everything):
        place = candidates.index(totals[0])
        if not any(run.rows > 1 and _adds_up(totals[0], run) for run in runs[place : place + 2]):
            doubtful.append(totals.pop())  # it only equals its neighbour, as any row may
    found = Totals([candidate.row for candidate in totals])
    if totals:
        text = f"set aside {counted(len(totals), 'total row')}, equal to the sum of other rows"
        found.remarks.append(Remark(text, _labels(totals)))
        if (blocks := _breakdowns(totals, everything)) > 1:
            found.remarks.append(breakdown_remark(blocks))
        agreeing, filled = _agreement(totals[-1], everything)
        if totals[-1].words > 1 and 0 < agreeing < filled:
            text = (
                "the total row also holds text, and numbers that are no sums; if they belong to a "
                "second table beside the first, that table has lost a row, so save each by itself"
            )
            found.remarks.append(Remark(text, warning=True))
        after = candidates.index(totals[-1]) + 1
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


def _breakdowns(totals: list[Candidate], everything: RowSums) -> int:
    """How many blocks of rows have one and the same total, in most columns of amounts."""
    if len(totals) > _MOST_BREAKDOWNS or any(_adds_up(total, everything) for total in totals):
        return 0
    counts = []
    for place, whole in enumerate(everything.sums):
        amounts = Counter(total.amounts[place] for total in totals if total.amounts[place])
        for amount, count in amounts.most_common(1):
            if len(amounts) == 1 and not whole % amount:  # some blocks may have no total row
                count = max(count, int(whole // amount))
            is_common = 2 * count >= min(len(totals), 6 + len(totals) / 5)
            counts.append(count if is_common and not -_SMALL <= amount <= _SMALL else 0)
    return sorted(counts)[len(counts) // 2] if counts else 0


def _adds_up(candidate: Candidate, run: RowSums) -> bool:
    agreeing, filled = _agreement(candidate, run)
    if candidate.plainly_labelled:  # its other cells may be averages, or count the rows
        return agreeing > 0 and (candidate.has_gap or 2 * agreeing >= filled)
    if candidate.label and candidate.has_gap:
        return 2 * agreeing > filled
    return _is_sum(candidate, run)  # "Total Wine" may be a customer


def _is_sum(candidate: Candidate, run: RowSums) -> bool:
    agreeing, filled = _agreement(candidate, run)
    return agreeing == filled > 0 and (run.rows > 1 or (candidate.is_bare and _is_large(candidate)))


def _is_large(candidate: Candidate) -> bool:
    return any(not -_SMALL <= amount <= _SMALL or amount % 1 for amount in candidate.amounts)


def _judge_last_row(search: SummaryRows, row: int) -> Totals:
    [last] = search.where(f"rowid = {row}", 1)
    [above, _] = search.runs([last])
    if above.rows < 2 or not any(last.amounts):
        return Totals()
    # An empty cell where every other row has a value shows that it is no ordinary row.
    lone_gaps = search.lone_gaps(row) if last.has_gap else []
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


def _judge_first_row(search: SummaryRows) -> Totals:
    [first] = search.where("rowid = 0", 1)
    [_, below] = search.runs([first])
    if below.rows < 3 or not (_is_sum(first, below) and _is_large(first)):
        return Totals()
    text = "kept the first row, though it equals the sum of the rows below and may be their total"
    return Totals([], [Remark(text, warning=True)])


def _agreement(candidate: Candidate, run: RowSums) -> tuple[int, int]:
    """How many of a row's amounts equal the run's sums, and how many it has, ignoring zeros."""
    pairs = [(a, total) for a, total in zip(candidate.amounts, run.sums, strict=True) if a]
    agreeing = 0
    for amount, total in pairs:
        slack = Decimal(0)
        if isinstance(amount, Decimal):
            last_place = Decimal(10) ** int(amount.as_tuple().exponent)
            if last_place < _NOISE:
                slack = abs(Decimal(total)) * _NOISE
            elif candidate.plainly_labelled:  # rows were rounded one by one
                slack = min(last_place * run.rows / 2, abs(Decimal(total)) / 10_000)
        agreeing += -slack <= amount - total <= slack
    return agreeing, len(pairs)


def _labels(candidates: list[Candidate]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(candidate.label for candidate in candidates if candidate.label))[:4]

"""Finds the sums of a table, down and across.

A total's formula is found where it holds, and then applied to the other columns. A label such as
"Total" says which formula to expect. Without one, the digits that agree must be far too many for
chance, given how many formulas were tried.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import combinations, product
from math import log2

from llmcalc.audit.matrix import Matrix, Strip
from llmcalc.audit.rates import mean_ties
from llmcalc.audit.ties import Tie, evidence, is_slip_of
from llmcalc.audit.wording import terms_of

_TAKEN_OFF = re.compile(
    r"^\W*(?:less|minus|deduct\w*)\b|\b(?:discounts?|refunds?|returns|rebates?|deposit|paid)\b",
    re.I,
)
_OUTGOING = re.compile(
    r"\b(?:costs?|expenses?|tax(?:es)?|cogs|depreciation|churn\w*|leavers|lost|out"
    r"|contraction|downgrades?|cancel\w*|payments?|withdrawals?|departures?|attrition|disposals?)\b",
    re.I,
)
_OUTCOME = re.compile(
    r"\b(?:net|gross|profit|loss|income|ebit\w*|balance|closing|end(?:ing)?|surplus|deficit|due"
    r"|remaining|available|result|consolidated|group|company|fy\w*|full.year|ytd|year)\b",
    re.I,
)
_OPENING = re.compile(r"\b(?:opening|beginning|start\w*|brought forward)\b", re.I)
_CLOSING = re.compile(r"\b(?:closing|end(?:ing)?|carried forward)\b", re.I)
_HELD = re.compile(r"\b(?:balances?|outstanding|(?:non-?|un)vested|as (?:at|of))\b|^at\b", re.I)
_LOOSELY = re.compile(r"^(?!.*total).*\b(?:overall|all|combined)\b", re.I)
_MEMO = re.compile(r"^\W*(?:of which|thereof|including|incl\b|o/w|memo)", re.I)
_PARTIAL = re.compile(
    r"\b(?:top|largest|biggest|leading|main|major|principal|selected|key|significant|highlights?"
    r"|includ\w+|notable|best|multiple|overlap\w*|more than one)\b",
    re.I,
)
_MEAN = re.compile(r"^\W*(?:\w+ly )?(?:average|avg|mean)\b", re.I)
_FAR_BACK = 14  # rows that a row with no telling label may be the sum of
_UNLABELLED, _SUGGESTED = 10, 3  # bits of evidence that a formula needs
_NEAR = Decimal("0.1")

Parts = list[tuple[Strip, int]]


@dataclass
class _Footing:
    """One formula for a row or column, tried in each of the lanes that cross it."""

    total: Strip
    parts: Parts
    cost: float  # in bits: how many formulas were as likely
    is_expected: bool = False
    ties: dict[Strip, Tie] = field(default_factory=dict)
    bits: float = 0

    @property
    def held(self) -> list[Strip]:
        return [lane for lane, tie in self.ties.items() if tie.holds]


def total_ties(matrix: Matrix) -> Iterator[Tie]:
    for is_percent in (False, True):
        rows = [row for row in matrix.rows if row.is_percent == is_percent]
        yield from _down(rows, matrix)
    yield from _across(matrix)


def _down(rows: list[Strip], matrix: Matrix) -> Iterator[Tie]:
    loose: list[Strip] = []  # the rows that no total has taken in yet
    sums: set[Strip] = set()
    lanes = matrix.columns
    for number, row in enumerate(rows):
        block = _block(loose, sums, row)
        if _MEMO.match(row.label):
            continue
        if _MEAN.match(row.label):
            yield from mean_ties(row, [r for r in rows[:number] if r not in sums], lanes)
        following = rows[number + 1] if number + 1 < len(rows) else None
        is_last_part = following and (following.is_total or not following.label)
        is_named = row.is_total or _OUTCOME.search(row.label) or row.label == row.section
        if is_last_part and row.label and not is_named:
            loose.append(row)
            continue
        best = _best(_from_above(row, loose, block, lanes), lanes)
        if not best and (row.is_total or _OUTCOME.search(row.label)):
            best = _best(_from_any_two(row, rows[max(0, number - 25) : number], lanes), lanes)
        if not best and (below := _best(_from_below(row, rows[number + 1 :], lanes), lanes)):
            yield from _judged(below)
            continue
        if best:
            yield from _judged(best)
            taken = {part for part, _ in best.parts}
        elif row.is_total:
            yield from _unfooted(row, _expected(row, loose, block), lanes, matrix)
            taken = set(block)
        elif choices := _rolled_forward(row, loose):
            yield from _unfooted(row, choices, lanes, matrix)
            taken = {part for part, _ in choices[0]}
        else:
            # An average price is printed otherwise than the amounts, but "Rate swaps" is one.
            if not row.is_rate or row.is_percent or not sums or _places(row) == _places(loose[-1]):
                loose.append(row)
            continue
        sums.add(row)
        loose = [*(other for other in loose if other not in taken), row]


def _places(row: Strip) -> set[Decimal]:
    return {cell.half for cell in row.cells if cell and cell.value and cell.measured == "amount"}


def _block(loose: list[Strip], sums: set[Strip], total: Strip) -> list[Strip]:
    """The rows since the last total or section, or else the totals that stand together."""
    block: list[Strip] = []
    for row in reversed(loose if total.is_total or not total.terms else []):
        if (row in sums) != (loose[-1] in sums):
            break
        block.insert(0, row)
        if row.opens and row not in sums:
            break
    return block


def _expected(total: Strip, loose: list[Strip], block: list[Strip]) -> list[Parts]:
    """The block, the block with the subtotal above it, or all that is not yet added."""
    choices = (block, loose[-len(block) - 1 :], loose) if block else ()
    return [_signed(rows, _TAKEN_OFF) for rows in choices if len(rows) > 1]


def _rolled_forward(closing: Strip, loose: list[Strip]) -> list[Parts]:
    """An opening balance and its movements, if the row is the closing balance."""
    for start, row in reversed(list(enumerate(loose[:-2]))):
        is_dated = row.terms == closing.terms and row.when != closing.when
        is_dated = is_dated and "day" in dict(closing.when) and bool(_HELD.search(row.label))
        if is_dated or (_OPENING.search(row.label) and _CLOSING.search(closing.label)):
            return [_signed(loose[start:], minus) for minus in (_OUTGOING, _TAKEN_OFF)]
    return []


def _signed(rows: Sequence[Strip], minus: re.Pattern[str]) -> Parts:
    def is_taken_off(row: Strip) -> bool:
        is_positive = not any(cell and cell.value < 0 for cell in row.cells)
        is_less = _TAKEN_OFF.search(row.label) or re.match("less", row.section, re.I)
        return bool(is_positive and (is_less or minus.search(row.label)))

    return [(row, -1 if place and is_taken_off(row) else 1) for place, row in enumerate(rows)]


def _from_above(
    total: Strip, loose: list[Strip], block: list[Strip], lanes: list[Strip]
) -> Iterator[_Footing]:
    is_suggested = total.is_total or not total.label or bool(_OUTCOME.search(total.label))
    if total.is_total or not total.label:
        for parts in _expected(total, loose, block):
            yield _Footing(total, parts, 0, is_expected=True)
        if len(block) == 1:
            yield _Footing(total, [(block[0], 1)], 0, is_expected=True)
    for parts in _rolled_forward(total, loose):
        yield _Footing(total, parts, 0, is_expected=True)
    need = _SUGGESTED if is_suggested else _UNLABELLED
    rows = loose[-(200 if is_suggested else _FAR_BACK) :]
    for size in _fitting_runs(total, rows[::-1], lanes):
        run = rows[-size:]
        yield _Footing(total, [(row, 1) for row in run], need)
        yield _Footing(total, [(run[0], 1), *((row, -1) for row in run[1:])], need + 1)
    for size in range(2, min(len(rows), _FAR_BACK if is_suggested else 2) + 1):
        run = rows[-size:]
        for minus in (_TAKEN_OFF, _OUTGOING):
            parts = _signed(run, minus)
            if any(weight < 0 for _, weight in parts) and _may_fit(total, parts):
                yield _Footing(total, parts, need + 1)
        for weights in product((1, -1), repeat=size if size <= 5 else 0):
            if 1 in weights and _may_fit(total, parts := list(zip(run, weights, strict=True))):
                yield _Footing(total, parts, need + size + 2)


def _from_any_two(total: Strip, rows: list[Strip], lanes: list[Strip]) -> Iterator[_Footing]:
    cost = _UNLABELLED + 2 * log2(len(rows) + 1)
    for first, second in combinations(rows, 2):
        for weights in ((1, 1), (1, -1), (-1, 1)):
            if _may_fit(total, parts := list(zip((first, second), weights, strict=True))):
                yield _Footing(total, parts, cost)


def _from_below(total: Strip, rest: list[Strip], lanes: list[Strip]) -> Iterator[_Footing]:
    for size in _fitting_runs(total, rest[:_FAR_BACK], lanes):
        run = rest[:size]
        # A first line, less its deductions, is no total of the lines below it.
        if (
            not any(_OUTCOME.search(row.label) or row.is_total for row in run[-1:])
            or total.is_total
        ):
            need = _SUGGESTED if total.is_total else _UNLABELLED + 2
            yield _Footing(total, [(row, 1) for row in run], need)


def _samples(total: Strip) -> list[tuple[int, Decimal, Decimal]]:
    """A few lanes for a quick test. A slip is unlikely to be in all of them."""
    cells = [(n, c) for n, c in enumerate(total.cells) if c and c.value]
    amounts = [(n, c) for n, c in cells if c.measured == "amount"] or cells
    return [(place, cell.value, cell.half) for place, cell in amounts[:3]]


def _fitting_runs(total: Strip, strips: list[Strip], lanes: list[Strip]) -> list[int]:
    """The lengths of run whose sum, or whose last less the others, may be the total."""
    sizes = set()
    for place, value, play in _samples(total):
        running = Decimal(0)
        for size, strip in enumerate(strips, 1):
            cell = strip.cells[place]
            own = cell.value if cell else 0
            running, play = running + own, play + (cell.half if cell else 0)
            if size > 1 and min(abs(running - value), abs(2 * own - running - value)) <= play:
                sizes.add(size)
    return sorted(sizes)


def _may_fit(total: Strip, parts: Parts) -> bool:
    tried = 0
    for place, cell in enumerate(total.cells):
        if cell and cell.value:
            rest, play = cell.value, cell.half
            for part, weight in parts:
                if term := part.cells[place]:
                    rest, play = rest - term.value * weight, play + term.half
            if abs(rest) <= play:
                return True
            if (tried := tried + 1) == 3:
                break
    return False


def _tried(footing: _Footing, lanes: list[Strip]) -> _Footing:
    for place, lane in enumerate(lanes):
        target = footing.total.cells[place]
        terms = [(cell, weight) for part, weight in footing.parts if (cell := part.cells[place])]
        kinds = {cell.measured == "amount" for cell, _ in terms if not cell.is_dash}
        # Rates of growth add up only by chance.
        is_growth = lane.is_change and target and target.measured != "amount"
        if target and terms and not is_growth and kinds <= {target.measured == "amount"}:
            cells, weights = zip(*terms, strict=True)
            is_whole = len(terms) == len(footing.parts) or not lane.has_unread
            is_sure = is_whole and not all(cell.is_dash for cell in cells)
            footing.ties[lane] = Tie("sum", target, cells, weights, is_sure=is_sure)
    footing.bits = sum(map(evidence, footing.ties.values()))
    return footing


def _best(footings: Iterator[_Footing], lanes: list[Strip]) -> _Footing | None:
    def is_shown(footing: _Footing) -> bool:
        held = [footing.ties[lane] for lane in footing.held if footing.ties[lane].target.value]
        failed = [lane for lane, tie in footing.ties.items() if not tie.holds and not lane.is_rate]
        if footing.is_expected:
            return any(not lane.is_percent for lane in footing.held) or (bool(held) and not failed)
        return footing.bits >= footing.cost + 2 * len(failed) and 2 * len(held) >= len(failed)

    shown = filter(is_shown, (_tried(footing, lanes) for footing in footings))
    return max(shown, key=lambda f: (len(f.held), f.bits - f.cost, len(f.parts)), default=None)


def _judged(footing: _Footing) -> Iterator[Tie]:
    """A lane where the formula fails is contradicted, if it is a lane that should add up."""
    held = footing.held
    failed = [
        lane for lane, tie in footing.ties.items() if not tie.holds and _adds(lane, tie, held)
    ]
    is_labelled = footing.total.is_total or bool(_OUTCOME.search(footing.total.label))
    is_plain = footing.is_expected and len(footing.parts) > 1
    telling = [lane for lane in held if footing.is_expected or evidence(footing.ties[lane])]
    is_sure = len(failed) <= len(telling) and (is_labelled or not footing.total.label)
    is_sure |= len(failed) == 1 and (footing.bits > footing.cost + 3 or len(telling) > 1)
    is_sure |= is_plain and len(failed) <= 2 * len(held)
    shown = {term for lane in held for term in footing.ties[lane].terms if not term.is_dash}
    unshown = {
        cell for part, _ in footing.parts if shown.isdisjoint(part.cells) for cell in part.cells
    }
    for lane, tie in footing.ties.items():
        # Nothing tells the sign of a part that is blank wherever the formula holds.
        turned = [-w if t in unshown else w for t, w in zip(tie.terms, tie.weights, strict=True)]
        is_open = not footing.is_expected and not unshown.isdisjoint(
            t for t in tie.terms if t.value
        )
        tie.is_sure &= (
            is_sure and lane in failed and not (is_open or replace(tie, weights=turned).holds)
        )
        yield tie


def _adds(lane: Strip, tie: Tie, held: list[Strip]) -> bool:
    values = [term.value for term in tie.terms]
    if any(other.terms == lane.terms and other.is_percent == lane.is_percent for other in held):
        return not (lane.is_percent and (lane.is_change or (not _is_whole(tie) and lane.terms)))
    if lane.is_percent:
        return _is_whole(tie) and min(tie.weights) > 0 and max(values) <= 100 and tie.gap < 40
    may_be_mean = min(tie.weights) > 0 and 0 <= min(values) <= tie.target.value <= max(values)
    is_level = re.search(r"balance|cumulative|running|active|stock|headcount", lane.label, re.I)
    is_money = tie.target.currencies and 2 * len(values) * tie.target.value > 3 * sum(values)
    return (not lane.is_rate and not is_level and (not may_be_mean or bool(is_money))) or (
        not lane.is_rate and not may_be_mean and tie.gap < abs(tie.computed) / 4
    )


def _is_whole(tie: Tie) -> bool:
    return tie.target.value == 100


def _unfooted(
    total: Strip, choices: list[Parts], lanes: list[Strip], matrix: Matrix
) -> Iterator[Tie]:
    """A total that holds nowhere. Many a table shows only some of the parts, so this needs more."""
    footings = [_tried(_Footing(total, parts, 0), lanes) for parts in choices]
    footings = [
        f for f in footings if not any(p.is_rate and not p.is_percent for p, _ in f.parts)
    ] or (footings if not total.terms else [])
    if not footings or total.is_rate or _PARTIAL.search(matrix.caption):
        return

    def adding(footing: _Footing) -> list[Tie]:
        return [t for lane, t in footing.ties.items() if _adds(lane, t, []) and t.target.value]

    footing = min(footings, key=lambda f: sum(t.gap / abs(t.target.value) for t in adding(f)))
    ties = adding(footing)
    is_near = all(tie.gap <= abs(tie.target.value) * _NEAR for tie in ties)
    labels = " ".join(f"{part.label} {part.section}" for part, _ in footing.parts)
    named = terms_of(f"{matrix.caption} {labels} {' '.join(lane.label for lane in lanes)}")
    if not is_near and _LOOSELY.search(total.label):
        return
    if len(ties) == 1:
        tie = ties[0]
        is_typo = any(
            len(figure.digits) > 3 and is_slip_of(figure, tie.solved_for(figure) or Decimal(0))
            for figure in tie.figures
        )
        is_alike = bool(tie.target.currencies) == bool(tie.terms[0].currencies)
        is_last = total is matrix.rows[-1] or total is matrix.columns[-1] or bool(total.section)
        if (
            total.terms <= {"due", "payable", "pay"}
            or is_typo
            or (is_alike and (is_near or (is_last and total.terms <= named)))
        ):
            yield tie
    elif not total.terms and is_near:
        yield from ties


def _across(matrix: Matrix) -> Iterator[Tie]:
    lanes = matrix.rows
    columns = [c for c in matrix.columns if not c.is_percent] or matrix.columns
    levels = [column for column in columns if not column.is_change]
    taken: set[Strip] = set()  # a total's parts are not worked out from it again
    for column in sorted(columns, key=lambda column: not column.is_total):
        before = [other for other in levels if columns.index(other) < columns.index(column)]
        after = [other for other in levels if other is not column and other not in before]
        if column.is_change or (column in taken and not column.is_total and len(before) < 3):
            continue
        block = _beside(column, before[::-1])[::-1] or _beside(column, after)
        footings = [_Footing(column, [(c, 1) for c in block], 0, True)] if len(block) > 1 else []
        need = _SUGGESTED if column.is_total or _OUTCOME.search(column.label) else _UNLABELLED
        alike = [
            other for other in before if other.terms & column.terms or other.when == column.when
        ]
        for run in (before[::-1], alike[::-1], after, [c for c in before if c.is_total][::-1]):
            for size in _fitting_runs(column, run, lanes):
                cost = need + (2 if run is after else 0)
                footings.append(_Footing(column, [(c, 1) for c in run[:size]][::-1], cost))
        for size in (2, 3, 4):
            for some in combinations(before[-5:], size):
                for weights in product((1, -1), repeat=size):
                    parts = list(zip(some, weights, strict=True))
                    periods = sum(bool(c.when) and c.when != column.when for c in some)
                    if len(set(weights)) > 1 and periods < 2 and _may_fit(column, parts):
                        footings.append(_Footing(column, parts, need + size + 2))
        if best := _best(iter(footings), lanes):
            yield from _judged(best)
            taken |= {part for part, _ in best.parts}
        elif len(block) > 1 and not any(other.is_rate for other in columns):
            yield from _unfooted(column, [[(c, 1) for c in block]], lanes, matrix)


def _beside(total: Strip, others: list[Strip]) -> list[Strip]:
    """The columns next to a total, as far as another total or a rate."""
    block = []
    for other in others if total.is_total else ():
        if other.is_total or other.is_rate:
            break
        block.append(other)
    return block

"""Puts an account's statements end to end, which shows overlaps and missing periods."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal

from llmcalc.tables.model import Remark, counted
from llmcalc.tables.statements.model import Movement, Statement
from llmcalc.tables.statements.proof import Proof, balance_figure, figure, prove, title_of

_LONG_ID = 10  # a shorter one may be a count that starts afresh in each file
_DAYS_PENDING = 7


@dataclass
class Chained:
    proof: Proof
    repeats: list[Movement]  # that an earlier statement has too


@dataclass
class _Run:
    """The statements of one account so far."""

    last: Statement  # the one that reaches furthest
    entries: Counter[tuple[date | None, Decimal]] = field(default_factory=Counter)
    balances: set[Decimal | None] = field(default_factory=set)  # every one that it has had

    def add(self, statement: Statement, new: list[Movement]) -> None:
        self.entries.update((movement.day, movement.amount) for movement in new)
        if new or self.last.end == statement.start:
            self.last = statement
        if (running := statement.start) is not None:
            for movement in statement.movements:
                running += movement.amount
                self.balances.add(running)

    def shared(self, statement: Statement) -> list[Movement]:
        seen: Counter[tuple[date | None, Decimal]] = Counter()
        found = []
        for movement in statement.movements:
            key = (movement.day, movement.amount)
            seen[key] += 1
            if seen[key] <= self.entries[key]:
                found.append(movement)
        return found

    def overlap(self, statement: Statement) -> list[Movement] | None:
        """The movements to drop for its balances to go on from ours, or None if they cannot."""
        start, end = statement.start, self.last.end
        assert start is not None
        shared = self.shared(statement)
        is_within = len(shared) == len(statement.movements) and statement.end in self.balances
        if shared and is_within and (start != end or len(shared) == len(self.last.movements)):
            return shared
        if start == end and not any(m.day and m.day < _last_day(self.last) for m in shared):
            return []
        return shared if start + sum(movement.amount for movement in shared) == end else None


def chain(statements: list[Statement]) -> Chained:
    accounts = defaultdict(list)
    for statement in statements:
        accounts[statement.account, statement.currency].append(statement)
    checked, breaks, by_id, by_balance = [], [], [], []
    for own in accounts.values():
        if all(statement.days for statement in own):
            own.sort(key=lambda statement: (min(statement.days), -len(statement.movements)))
        else:
            _sort_by_balances(own)
        own, repeats = _without_known_ids(own)
        by_id += repeats
        repeats, gaps = _link(own)
        by_balance += repeats
        breaks += gaps
        checked += _with_implied_openings(own)
    rows = sum(len(statement.movements) for statement in statements) - len(by_id + by_balance)
    proof = prove(checked, breaks, rows)
    for repeats, evidence in ((by_id, "the bank's ids"), (by_balance, "the balances")):
        if repeats:
            text = f"set aside {counted(len(repeats), 'row')} that two statements share"
            proof.remarks.append(Remark(f"{text}, as {evidence} show"))
    return Chained(proof, by_id + by_balance)


def _last_day(statement: Statement) -> date:
    return max(statement.days, default=date.min)


def _sort_by_balances(statements: list[Statement]) -> None:
    """Without days to go by, a statement comes after the one that closes as it opens."""
    dated = sorted((s for s in statements if s.days), key=lambda s: min(s.days))
    for statement in [s for s in statements if not s.days]:
        after = [n + 1 for n, other in enumerate(dated) if other.end == statement.start]
        before = [n for n, other in enumerate(dated) if other.start == statement.end]
        dated.insert((after[-1:] or before or [len(dated)])[0], statement)
    statements[:] = dated


def _without_known_ids(statements: list[Statement]) -> tuple[list[Statement], list[Movement]]:
    known: dict[tuple[str, Decimal], list[Movement]] = defaultdict(list)
    kept: list[Statement] = []
    repeats = []
    for statement in statements:
        new: list[Movement] = []
        old: list[Movement] = []
        used = set()
        for movement in statement.movements:
            earlier = known.get((movement.bank_id, movement.amount), [])
            twin = next((m for m in earlier if id(m) not in used and _is_same(movement, m)), None)
            used.add(id(twin))
            (old if twin else new).append(movement)
        # Balances that follow on show that nothing is shared, whatever the ids say.
        follows_on = kept and statement.start is not None and statement.start == kept[-1].end
        if follows_on and sum(movement.amount for movement in old):
            new, old = statement.movements, []
        for movement in new:
            if movement.bank_id:
                known[movement.bank_id, movement.amount].append(movement)
        if statement.start is None:
            repeats += old
            kept.append(replace(statement, movements=new))
        else:
            kept.append(statement)  # its balances will show the overlap, and check it
    return kept, repeats


def _is_same(one: Movement, other: Movement) -> bool:
    if one.day and other.day and len(one.bank_id) >= _LONG_ID:
        return abs((one.day - other.day).days) <= _DAYS_PENDING
    return one.day == other.day


def _with_implied_openings(statements: list[Statement]) -> list[Statement]:
    """A file with only a closing balance, as OFX has, opens with that of the file before."""
    checked, end = [], None
    for statement in statements:
        is_open_ended = statement.start is None and statement.closing is not None
        if is_open_ended and not statement.movements:
            continue
        checked.append(replace(statement, opening=end) if is_open_ended else statement)
        end = statement.end
    return checked


def _link(statements: list[Statement]) -> tuple[list[Movement], list[Remark]]:
    """The movements that stand twice, and the breaks. Unnamed accounts may be several."""
    runs: list[_Run] = []
    repeats, breaks = [], []
    for statement in statements:
        if statement.start is None:
            continue
        linked = ((run, run.overlap(statement)) for run in runs)
        run, shared = next((pair for pair in linked if pair[1] is not None), (None, None))
        if run is None:
            run = next((run for run in runs if _is_same_account(run, statement)), None)
            if run:
                breaks.append(_break(run, statement))
            else:
                runs.append(run := _Run(statement))
        dropped = set(map(id, shared or []))
        run.add(statement, [m for m in statement.movements if id(m) not in dropped])
        repeats += shared or []
    return repeats, breaks


def _is_same_account(run: _Run, statement: Statement) -> bool:
    if statement.account or 2 * len(run.shared(statement)) > len(statement.movements):
        return True
    if not statement.days or not run.last.days:
        return statement.file != run.last.file
    first, last = min(statement.days), _last_day(run.last)
    has_overlap = any(movement.day == first for movement in run.shared(statement))
    return has_overlap or (first >= last and (statement.file != run.last.file or first > last))


def _break(run: _Run, statement: Statement) -> Remark:
    before = run.last
    assert before.end is not None and statement.start is not None
    cause = "a statement or some rows may be missing between them"
    if shared := run.shared(statement):
        cause = f"they seem to share {counted(len(shared), 'row')}, which totals count twice"
    in_full = (
        f"{title_of(before)} closes at {balance_figure(before.end, before)}, but"
        f" {title_of(statement)} opens at {balance_figure(statement.start, statement)}, a gap of"
        f" {figure(abs(statement.start - before.end))}; {cause}"
    )
    text = f"one statement's closing balance is not the next one's opening balance; {cause}"
    return Remark(text, warning=True, in_full=in_full)

"""The ways to read a printed statement's amounts. Its balances choose among them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import chain, islice, product

from llmcalc.tables.statements.model import Movement, Statement
from llmcalc.tables.statements.printed_lines import money_role
from llmcalc.tables.statements.printed_rows import (
    PrintedEntry,
    PrintedRow,
    StatedBalance,
    sign_of_section,
)
from llmcalc.tables.statements.proof import Footing, foot
from llmcalc.tables.statements.wording import BalanceLabel, ColumnRole, PrintedAmount

_MOST_ROWS_TRIED = 400_000  # over all the readings of one statement
_MOST_UNSIGNED = 12  # rows between two balances whose signs are worked out
_OUT, _IN, _AMOUNT, _BALANCE = ColumnRole.OUT, ColumnRole.IN, ColumnRole.AMOUNT, ColumnRole.BALANCE


@dataclass(frozen=True)
class AmountsReading:
    roles: dict[str, ColumnRole | None]  # by column
    is_owed: bool = False  # a balance without a mark is a debt
    plain: int = 1  # the sign of an amount without a mark; 0 if the running balance tells
    sections: dict[str, int] = field(default_factory=dict)  # the same, under these titles
    undated: str = "rows"  # the lines without a date that count: "rows", "none" or "all"
    without: str = ""  # a table that lists other things, such as payments still to come


@dataclass
class ReadAmounts:
    reading: AmountsReading
    statement: Statement
    rows: list[PrintedRow]  # one for each movement
    footing: Footing


def best_reading(entries: list[PrintedEntry], is_card: bool) -> ReadAmounts:
    """The first that balances, in order of likelihood. Failing that, the one that fails least."""
    rows = [entry for entry in entries if isinstance(entry, PrintedRow)]
    tried: list[ReadAmounts] = []
    tables = Counter(row.table for row in rows)
    minor = [table for table, count in tables.most_common()[1:5]]
    fewer = (replace(r, without=table) for r in _readings(rows, is_card) for table in minor)
    for reading in islice(
        chain(_readings(rows, is_card), fewer), _MOST_ROWS_TRIED // len(entries) + 8
    ):
        read = _read(entries, reading)
        if read.footing.balances and read.rows:
            return read
        tried = [max([*tried, read], key=_merit)]
    return tried[0]


def _merit(read: ReadAmounts) -> int:
    """Leaving rows out must not count as failing less."""
    if read.reading.without:
        return 0
    return read.footing.held if read.footing.held > len(read.footing.failed) else 0


def _readings(rows: list[PrintedRow], is_card: bool) -> Iterator[AmountsReading]:
    amounts = [amount for row in rows for amount in row.amounts.values()]
    is_owed = is_card and 2 * sum(amount.is_negated for amount in amounts) <= len(amounts)
    is_owed = is_owed or (any(a.side > 0 for a in amounts) and _are_charges(rows))
    undated = ["rows", "none", "all"] if not all(row.days for row in rows) else ["rows"]
    if not any(row.may_be_total for row in rows):
        del undated[2:]
    for roles in _roles(rows):
        signed = [(r.section, a) for r in rows for k, a in r.amounts.items() if roles[k] is _AMOUNT]
        marked = {title for title, amount in signed if amount.is_marked}
        sections = {t: sign_of_section(t) for t, _ in signed if t and t not in marked}
        # Swapping both the columns and the balance's side would balance too, with each sign wrong.
        is_guess = any(role is _OUT and not money_role(key) for key, role in roles.items())
        for lines, owed in product(undated, (is_owed,) if is_guess else (is_owed, not is_owed)):
            first = AmountsReading(roles, owed, -1 if owed else 1, sections, lines)
            yield first
            if signed:
                yield replace(first, plain=-first.plain)
            if sections:
                yield replace(first, sections={})
                yield from (
                    replace(first, sections=sections | {t: -s}) for t, s in sections.items()
                )
            if signed and not marked and _BALANCE in roles.values():
                yield replace(first, plain=0, sections={})


def _are_charges(rows: list[PrintedRow]) -> bool:
    """Whether there is one column, in which only a few credits are marked."""
    amounts = [amount for row in rows for amount in row.amounts.values()]
    has_others = any(amount.is_negated or amount.side < 0 for amount in amounts)
    return len(amounts) == len(rows) and not has_others and not all(a.side for a in amounts)


def _roles(rows: list[PrintedRow]) -> Iterator[dict[str, ColumnRole | None]]:
    counts = Counter(key for row in rows for key in row.amounts)
    roles = {key: money_role(key) for key in sorted(counts)}
    moving = [key for key, role in roles.items() if role not in (None, _BALANCE)]
    together = [
        key
        for key in moving
        if any(len(r.amounts.keys() & moving) > 1 and key in r.amounts for r in rows)
    ]
    if moving:
        if whole := [key for key in together if roles[key] is _AMOUNT]:
            # An amount beside a fee, or beside the same amount in another currency.
            for key in sorted(whole, key=lambda key: -counts[key]):
                yield roles | dict.fromkeys(set(together) - {key})
        yield roles
        for key in [key for key, role in roles.items() if role is None][:3]:
            yield from (roles | {key: role} for role in (_OUT, _IN, _BALANCE))
        return
    unknown = [key for key, role in roles.items() if role is None][-4:]
    likely: list[tuple[ColumnRole | None, ...]] = [
        (_OUT, _IN, _BALANCE),
        (_IN, _OUT, _BALANCE),
        (_AMOUNT, _BALANCE),
        (_OUT, _IN),
        (_IN, _OUT),
        (_AMOUNT,),
    ]
    for guess in sorted(likely, key=lambda guess: abs(len(guess) - len(unknown))):
        keys = unknown[-len(guess) :]
        moved = {key for key, role in zip(keys, guess, strict=False) if role is not _BALANCE}
        if len(keys) == len(guess) and 2 * sum(
            len(moved & r.amounts.keys()) == 1 for r in rows
        ) > len(rows):
            yield roles | dict(zip(keys, guess, strict=True))
    yield roles | dict.fromkeys(unknown[-1:], _AMOUNT)


def _read(entries: list[PrintedEntry], reading: AmountsReading) -> ReadAmounts:
    statement = Statement(is_owed=reading.is_owed)
    rows: list[PrintedRow] = []
    stated: list[tuple[int, StatedBalance]] = []  # each after that many rows
    negated = _negated_columns(entries, reading)
    for entry in entries:
        if isinstance(entry, StatedBalance):
            stated.append((len(rows), entry))
            continue
        is_doubtful = entry.may_be_total or reading.undated == "none"
        if not entry.days and reading.undated != "all" and is_doubtful:
            continue
        if reading.without and entry.table == reading.without:
            continue
        amount, balance = _moved(entry.amounts, reading, entry.section, negated), None
        for key, printed in entry.amounts.items():
            if reading.roles[key] is _BALANCE:
                balance = _balance(printed, reading)
        if amount is not None:
            rows.append(entry)
            statement.movements.append(Movement(None, amount, balance=balance))
        elif balance is not None:
            stated.append((len(rows), StatedBalance(BalanceLabel.CARRIED, entry.amounts, True)))
    footing = _with_balances(statement, stated, reading, negated)
    return ReadAmounts(reading, statement, rows, footing)


def _negated_columns(entries: list[PrintedEntry], reading: AmountsReading) -> set[str]:
    """The columns of money out in which a minus is the habit, and not a reversal."""
    votes: Counter[str] = Counter()
    for entry in entries[:300]:
        for key, amount in entry.amounts.items():
            if reading.roles.get(key) in (_OUT, _IN) and amount.size:
                votes[key] += 1 if amount.is_negated else -1
    return {key for key, vote in votes.items() if vote > 0}


def _moved(
    amounts: dict[str, PrintedAmount], reading: AmountsReading, section: str, negated: set[str]
) -> Decimal | None:
    parts = []
    for key, amount in amounts.items():
        role = reading.roles.get(key)
        if role is _AMOUNT:
            parts.append(amount.value(reading.sections.get(section) or reading.plain or 1))
        elif role in (_OUT, _IN):
            sign = (1 if role is _IN else -1) * (-1 if key in negated else 1)
            parts.append(amount.value(sign))
    return sum(parts, Decimal(0)) if parts else None


def _balance(amount: PrintedAmount, reading: AmountsReading) -> Decimal:
    return amount.value(-1 if reading.is_owed else 1)


def _stated_value(stated: StatedBalance, reading: AmountsReading) -> Decimal:
    """A balance may stand in the column of its side, with no sign of its own."""
    by_role = {reading.roles.get(key) or money_role(key): a for key, a in stated.amounts.items()}
    if _BALANCE in by_role:
        return _balance(by_role[_BALANCE], reading)
    if (
        len(by_role) == 1
        and by_role.keys() <= {_OUT, _IN}
        and _BALANCE not in reading.roles.values()
    ):
        [(role, amount)] = by_role.items()
        return amount.size if role is _IN and not amount.is_negated else -amount.size
    return _balance([*stated.amounts.values()][-1], reading)


def _with_balances(
    statement: Statement,
    stated: list[tuple[int, StatedBalance]],
    reading: AmountsReading,
    negated: set[str],
) -> Footing:
    """Fill in the opening and closing balances. A summary may offer several of each."""
    movements = statement.movements
    openings, closings, totals = [], [], []
    first: list[Decimal] = []
    last: list[Decimal] = []
    for place, one in sorted(stated, key=lambda pair: not pair[1].is_in_table):
        value = _stated_value(one, reading)
        if one.label is BalanceLabel.OPENING:
            openings.append(value)
        elif one.label is BalanceLabel.CLOSING:
            closings.append(value)
        elif one.label is BalanceLabel.TOTAL:
            totals += [one] if place == len(movements) else []
        elif place == 0 or place == len(movements):
            (last if place else first).append(value)
        elif (
            one.is_in_table
            and movements[place - 1].balance is None
            and (len(one.amounts) == 1 or _BALANCE in map(money_role, one.amounts))
        ):
            movements[place - 1].balance = value
    openings = openings or first[:2]
    closings = closings or last[::-1] or [value for value in first if value not in openings[:1]]
    has_running = any(movement.balance is not None for movement in movements)
    if not closings and openings and not has_running:  # a card's statement ends in a total
        closings = [_stated_value(total, reading) for total in totals[::-1]]
    if (
        not (closings and openings)
        and totals
        and totals[0].is_in_table
        and (len({one.label for _, one in stated}) == len(stated) or len(totals) == len(stated))
    ):
        statement.total = _moved(totals[-1].amounts, reading, "", negated)
    statement.opening = openings[0] if openings else None
    if not reading.plain:
        _sign_by_balances(statement)
    start, net = statement.start, statement.net
    fitting = (o for o in openings if o + net in closings and not has_running)
    statement.opening = next(fitting, statement.opening)
    if closings and movements:
        end = (statement.opening if statement.opening is not None else start or 0) + net
        statement.closing = end if end in closings else closings[0]
    return foot(statement)


def _sign_by_balances(statement: Statement) -> None:
    """Give unsigned amounts the only signs that lead from one running balance to the next."""
    before, run = statement.opening, []
    for movement in statement.movements:
        run.append(movement)
        if movement.balance is None:
            continue
        if before is not None and len(run) <= _MOST_UNSIGNED:
            choices = product(*({one.amount, -one.amount} for one in run))
            fits = [amounts for amounts in choices if before + sum(amounts) == movement.balance]
            for one, amount in zip(run, fits[0] if len(fits) == 1 else (), strict=False):
                one.amount = amount
        before, run = movement.balance, []

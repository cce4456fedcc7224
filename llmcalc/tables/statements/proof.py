"""Checks statements against their own balances and totals, and says how that went."""

from dataclasses import dataclass, field
from decimal import Decimal

from llmcalc.tables.model import ProofStatus, Remark, counted, shorten
from llmcalc.tables.statements.model import Movement, Statement

_NAMED_FAILURES = 3
_MAY_BE_WRONG = "a row may be missing, doubled or misread"


@dataclass
class Footing:
    """How one statement adds up."""

    held: int = 0  # steps from one stated balance to the next
    failed: list[tuple[Movement | None, Decimal]] = field(default_factory=list)  # with each gap
    gap: Decimal = Decimal(0)  # from the start to the end

    @property
    def balances(self) -> bool:
        return self.held > 0 and not self.failed

    @property
    def score(self) -> int:
        return self.held - len(self.failed)


@dataclass
class Proof:
    status: ProofStatus | None = None
    remarks: list[Remark] = field(default_factory=list)


def foot(statement: Statement) -> Footing:
    footing = Footing()

    def step(at: Movement | None, stated: Decimal, computed: Decimal) -> None:
        if stated == computed:
            footing.held += 1
        else:
            footing.failed.append((at, stated - computed))
            footing.gap += stated - computed

    running = statement.opening
    for movement in statement.movements:
        if running is not None:
            running += movement.amount
        if movement.balance is not None:
            if running is not None:
                step(movement, movement.balance, running)
            running = movement.balance
    is_step = statement.opening is not None or footing.held or footing.failed
    if statement.closing is not None and running is not None:
        if is_step or statement.closing != running or statement.movements[-1].balance is None:
            step(None, statement.closing, running)
    elif statement.total is not None and not footing.held and not footing.failed:
        step(None, statement.total, statement.net)
    return footing


def prove(statements: list[Statement], breaks: list[Remark], rows: int) -> Proof:
    """`breaks` are the places where one statement does not follow on from another."""
    footings = [(statement, foot(statement)) for statement in statements]
    failing = [(statement, footing) for statement, footing in footings if footing.failed]
    if failing or breaks:
        is_alone = len(statements) == 1
        remarks = [_failure(*one, is_alone) for one in failing[:_NAMED_FAILURES]]
        remarks += breaks[:_NAMED_FAILURES]
        if more := len(failing) + len(breaks) - len(remarks):
            remarks.append(
                Remark(f"the balances differ in {counted(more, 'more place')}", warning=True)
            )
        return Proof("differs", remarks)
    proven = [statement for statement, footing in footings if footing.balances]
    unproven = [s for s, footing in footings if s.movements and not footing.balances]
    if not proven:
        return Proof()
    size = counted(rows, "row")
    if len(statements) == 1:
        text = f"{size} · they add up to the {_end_name(proven[0])}"
        in_full = f"{size} · {_sum(proven[0])}, the {_end_name(proven[0])}"
        return Proof("balances", [Remark(text, in_full=in_full)])
    if unproven:
        text = f"{len(proven)} of {len(statements)} statements add up; the rest offer no check"
        return Proof(None, [Remark(f"{size} · {text}")])
    text = f"{size} · in each of {len(proven)} statements, opening balance + movements = closing"
    return Proof("balances", [Remark(f"{text} balance")])


def figure(amount: Decimal) -> str:
    return f"{amount + 0:,f}"  # adding 0 drops the sign of -0


def balance_figure(amount: Decimal, statement: Statement) -> str:
    return f"{figure(-amount)} owed" if statement.is_owed and amount < 0 else figure(amount)


def title_of(statement: Statement) -> str:
    """Its file and its last day."""
    days = statement.days
    until = f"the statement up to {max(days)}" if days else "a statement"
    return f"{until} in {statement.file}" if statement.file else until


def _end_name(statement: Statement) -> str:
    if statement.start is None:
        return "stated total"
    return "last running balance" if statement.closing is None else "closing balance"


def _sum(statement: Statement) -> str:
    if statement.start is None:
        return f"movements = {figure(statement.net)}"
    ends = (statement.start, statement.start + statement.net)
    return " + movements = ".join(balance_figure(amount, statement) for amount in ends)


def _failure(statement: Statement, footing: Footing, is_alone: bool) -> Remark:
    text = f"the rows do not add up to the stated balances; {_MAY_BE_WRONG}"
    parts = []
    if footing.gap:
        stated = (statement.start or 0) + statement.net + footing.gap
        parts.append(
            f"{_sum(statement)}, but the {_end_name(statement)} is"
            f" {balance_figure(stated, statement)}, a gap of {figure(abs(footing.gap))}"
        )
    movement, gap = footing.failed[0]
    if movement:
        page = f"page {movement.page}" if movement.page else ""
        said = shorten(movement.description, 40)
        cells = (page, str(movement.day or movement.written_day), said, figure(movement.amount))
        place = ", ".join(filter(None, cells))
        parts.append(f"the running balance first fails, by {figure(abs(gap))}, at {place}")
    elif footing.held:
        parts.append("the running balance holds up to the last row")
    where = "" if is_alone else f" in {title_of(statement)}"
    in_full = f"the rows do not add up{where}: {'; '.join(parts)}; {_MAY_BE_WRONG}"
    return Remark(text, warning=True, in_full=in_full)

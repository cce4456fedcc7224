"""A statement as every reader gives it. Money out is negative, and so is a balance that is owed."""

from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal

from llmcalc.tables.model import Remark

Detail = str | Decimal | date | None


@dataclass(slots=True)
class Movement:
    day: date | None
    amount: Decimal
    description: str = ""
    balance: Decimal | None = None  # after it, if the statement says
    bank_id: str = ""
    page: int | None = None
    details: dict[str, Detail] = field(default_factory=dict)  # further columns, by heading
    written_day: str = ""  # as the file has it, if that needs a date order or a year
    row: int = 0  # its rowid, if it was taken from a table


@dataclass
class Statement:
    movements: list[Movement] = field(default_factory=list)  # the oldest first
    opening: Decimal | None = None
    closing: Decimal | None = None
    account: str = ""
    currency: str = ""
    file: str = ""
    is_owed: bool = False  # it prints a debt as positive, as a card's statement does
    total: Decimal | None = None  # of the movements, if it states that
    # The movements' days for each date order that they fit, until one is settled.
    days_by_order: dict[str, list[date | None]] = field(default_factory=dict)
    remarks: list[Remark] = field(default_factory=list)

    @property
    def net(self) -> Decimal:
        return sum((movement.amount for movement in self.movements), Decimal(0))

    @property
    def days(self) -> list[date]:
        return [movement.day for movement in self.movements if movement.day]

    @property
    def start(self) -> Decimal | None:
        """The opening balance, as stated or as the first running balance implies."""
        if self.opening is not None:
            return self.opening
        moved = Decimal(0)
        for movement in self.movements:
            moved += movement.amount
            if movement.balance is not None:
                return movement.balance - moved
        return None

    @property
    def end(self) -> Decimal | None:
        if self.closing is not None:
            return self.closing
        moved = Decimal(0)
        for movement in reversed(self.movements):
            if movement.balance is not None:
                return movement.balance + moved
            moved += movement.amount
        return None

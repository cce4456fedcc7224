"""The cells of a result, and how they are written."""

from datetime import date
from decimal import Decimal

from llmcalc.core.digits import FLOAT_DIGITS

Cell = int | Decimal | float | date | str | None  # a float is the only inexact one

# A double holds 15 digits, but sums and differences spoil the last of them.
_TRUSTED_DIGITS = 12


def cell_number(cell: Cell) -> str | None:
    """A number or date in plain digits; None for text and for an empty cell."""
    if isinstance(cell, float):
        return format(_rounded(cell), "f")
    if isinstance(cell, Decimal):
        return format(cell, "f")
    return None if cell is None or isinstance(cell, str) else str(cell)


def cell_text(cell: Cell, *, marked: bool = True) -> str | None:
    """A cell as it is shown. If `marked`, a floating-point one starts with ≈."""
    if not isinstance(cell, float):
        return cell if isinstance(cell, str) else cell_number(cell)
    rounded = _rounded(cell)
    text = format(rounded, "f" if -10 < rounded.adjusted() < FLOAT_DIGITS else "e")
    return f"≈ {text}" if marked else text


def _rounded(number: float) -> Decimal:
    down_to_cents = Decimal(number).adjusted() + 3
    digits = min(max(_TRUSTED_DIGITS, down_to_cents), FLOAT_DIGITS)
    return Decimal(f"{number + 0.0:.{digits}g}")  # adding 0.0 turns -0.0 into 0.0

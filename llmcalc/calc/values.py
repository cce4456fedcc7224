"""The kinds of value that an expression can have."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from fractions import Fraction

from llmcalc.calc.errors import CalcError, suggestion
from llmcalc.calc.numbers.reals import Number, Real
from llmcalc.calc.work import note
from llmcalc.core.kinds import Kind

Unit = tuple[tuple[str, Fraction], ...]  # symbols and their powers: (("km", 1), ("h", -1))
Cell = int | Fraction | Decimal | float | date | str | None

CLOCK_NOTE = "a duration with a colon is read as hours, then minutes"


class Quantity:
    """A number with a unit or a currency."""

    __slots__ = ("number", "unit")

    def __init__(self, number: Number, unit: Unit) -> None:
        self.number = number
        self.unit = unit


class Duration(Quantity):
    """A length of time that came from a clock. If `in_parts`, it is shown as 4 h 15 min."""

    __slots__ = ("in_parts",)

    def __init__(self, number: Number, unit: Unit, *, in_parts: bool = True) -> None:
        super().__init__(number, unit)
        self.in_parts = in_parts


class Clock(time):
    """A time typed like 1:30. Where a time of day makes no sense, it is a duration."""

    def duration(self) -> Duration:
        note(CLOCK_NOTE)
        return clock_duration(self.hour, self.minute, self.second)


class LocalTime(datetime):
    """`now`, or a time counted from it. It shows no offset, and is in this machine's zone."""


def clock_duration(hours: int, minutes: int, seconds: int | Fraction) -> Duration:
    return Duration(hours + Fraction(60 * minutes + seconds, 3600), (("h", Fraction(1)),))


class Percent:
    """A number written with %, which matters to `80 + 15%`. For 15%, `number` is 0.15."""

    __slots__ = ("named", "number")

    def __init__(self, number: Number, *, named: bool = False) -> None:
        self.number = number
        self.named = named  # it came from a variable, so the reader sees no % sign


class Styled:
    """A value to be shown in a certain way, such as "hex". Calculating with it drops the style."""

    __slots__ = ("parts", "style", "value")

    def __init__(self, value: Value, style: str, parts: Sequence[Value] = ()) -> None:
        self.value = value
        self.style = style
        self.parts = parts  # the prime factors, or the feet and the inches


class Columns:
    """A table's result. With `complete` false, these are only its first rows."""

    def __init__(
        self,
        columns: Mapping[str, Sequence[Cell]],
        complete: bool = True,
        kinds: Mapping[str, Kind] | None = None,
    ) -> None:
        self.columns = {name: list(cells) for name, cells in columns.items()}
        self.complete = complete
        self._kinds = {name.lower(): kind for name, kind in (kinds or {}).items()}

    def kind(self, name: str | None) -> Kind:
        """The kind of the column with this name, or with None of the only column."""
        return self._kinds.get((name or next(iter(self.columns), "")).lower(), Kind.UNKNOWN)

    def value(self, cell: Cell, column: str | None) -> Value:
        """A cell of that column, to calculate with."""
        return from_cell(cell)

    def column(self, name: str | None) -> list[Cell]:
        """The column with this name in any letter case, or with None the only column."""
        if name in self.columns:
            return self.columns[name]
        matches = [key for key in self.columns if name is None or key.lower() == name.lower()]
        if len(matches) == 1:
            return self.columns[matches[0]]
        problem = "name one of the columns" if name is None else f'no column "{name}"; there are'
        hint = suggestion(name or "", self.columns)
        raise CalcError(f"{problem}: {', '.join(self.columns)}{hint}")

    def row_of(self, label: str) -> int:
        """The number, from 1, of the one row that has this text in a cell."""
        if not self.complete:
            raise CalcError("this result holds only its first rows; pick the row in SQL")
        rows = enumerate(zip(*self.columns.values(), strict=True), 1)
        found = [number for number, cells in rows if label in cells]
        if len(found) != 1:
            raise CalcError(f'{f"{len(found)} rows have" if found else "no row has"} "{label}"')
        return found[0]


class Schedule(Columns):
    """A table that the calculator made. Its columns of money may have a currency."""

    currency: Unit = ()

    def value(self, cell: Cell, column: str | None) -> Value:
        number = as_number(from_cell(cell))
        return with_unit(number, self.currency if self.kind(column) is Kind.MONEY else ())

    def rows(self) -> list[tuple[str, ...]]:
        return [tuple(map(str, row)) for row in zip(*self.columns.values(), strict=True)]


# None is an empty cell, and a datetime is a date.
Value = Number | Quantity | Percent | Styled | bool | date | time | str | list["Value"] | None


def plain(value: Value) -> Value:
    """The value without how it was written or is to be shown."""
    if isinstance(value, Styled):
        return plain(value.value)
    return value.number if isinstance(value, Percent) else value


def as_number(value: Value) -> Number:
    value = plain(value)
    if isinstance(value, Fraction | Real):
        return value
    raise CalcError(f"expected a plain number, not {described(value)}")


def as_integer(value: Value) -> int:
    number = as_number(value)
    if isinstance(number, Real):
        raise CalcError("expected a whole number that is known exactly")
    if number.denominator != 1:
        raise CalcError("expected a whole number")
    return number.numerator


def as_quantity(value: Value) -> Quantity:
    """A plain number becomes a quantity with the empty unit."""
    value = plain(value)
    if isinstance(value, Quantity):
        return value
    if isinstance(value, Clock):
        return value.duration()
    if isinstance(value, Fraction | Real):
        return Quantity(value, ())
    raise CalcError(f"expected a number, not {described(value)}")


def as_day(value: Value) -> date:
    if not isinstance(value, date):
        raise CalcError(f"expected a date such as 2024-02-29, not {described(value)}")
    return date(value.year, value.month, value.day)


def as_truth(value: Value) -> bool:
    if isinstance(value, bool):
        return value
    raise CalcError(f"expected a comparison such as x > 0, not {described(value)}")


def with_unit(number: Number, unit: Unit) -> Value:
    return Quantity(number, unit) if unit else number


def from_cell(cell: Cell) -> Value:
    """A value from outside. A float is taken as the decimal that it prints as."""
    if isinstance(cell, bool | date | str | None):
        return cell
    if isinstance(cell, float | Decimal):
        decimal = Decimal(str(cell))
        return Fraction(decimal) if decimal.is_finite() else str(cell)
    return Fraction(cell)


def described(value: Value) -> str:
    """What a value is, for a message."""
    match plain(value):
        case None:
            return "an empty cell"
        case bool():
            return "true or false"
        case str():
            return "text"
        case list():
            return "a list"
        case date():
            return "a date"
        case time():
            return "a time of day"
        case Quantity():
            return "a number with a unit"
    return "a plain number"

"""What figures may be traced to, indexed so that a look-up does not slow as a chat grows."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal

from llmcalc.figures.arithmetic import Number, size
from llmcalc.figures.dates import implied_by
from llmcalc.figures.mention import Reading, Sense
from llmcalc.tracing.result_tables import Cell

# How a source may be written as a percentage: as the ratio 0.15, or as the 15 of 15%.
Shares = tuple[Sense, ...]
NEITHER: Shares = ()
RATIO: Shares = ("ratio",)
PERCENT: Shares = ("percent",)
EITHER: Shares = ("ratio", "percent")

_LONG = 16  # digits; shorter numbers are not abbreviated


@dataclass(frozen=True, eq=False)
class Lineage:
    """Where the operands of a value came from, and which of them the model made up."""

    expression: str = ""
    parents: tuple["Source", ...] = ()
    assumptions: tuple[str, ...] = ()  # its own and its parents'
    unsourced: dict[Number | str, str] = field(default_factory=dict)  # these, and 0, 1, 2 and 100
    slips: dict[str, str] = field(default_factory=dict)  # assumption: what was probably meant
    is_grounded: bool = True  # something of the user's, or from outside, went into it
    reducer: str | None = None  # as in ResultValue
    in_percent: bool = False  # an operand was a percentage typed without its sign, as 6 for 6%
    results: frozenset[str] = frozenset()  # the result that it is of, or an equation's operands


GIVEN = Lineage()


@dataclass(frozen=True, eq=False)
class Source:
    value: Number | str
    origin: str  # a result's name, "user", "today", "memory", "equation" or a URL
    text: str
    lineage: Lineage = GIVEN
    sense: Sense = ""
    certified: int | None = None  # the power of ten of the last good digit; None if exact
    unit: str = ""  # the calculator's, or one of the kinds that `clash` knows
    shares: Shares = NEITHER
    currencies: frozenset[str] = frozenset()  # the codes of those that it may be in
    stored: bool = False  # a cell as the file has it
    cell: Cell | None = None

    @property
    def is_described(self) -> bool:
        """Whether it is a cell from a table's description, which no query asked for."""
        return self.stored and not self.lineage.results


class Sources:
    """Sources by their size. Of those that would trace the same figures, the newest is kept."""

    def __init__(self) -> None:
        self._by_size: dict[Number | str, dict[object, Source]] = {}
        self._sizes: list[Number] = []  # sorted
        self._long: dict[str, Source] = {}  # by their digits

    def add(self, source: Source) -> None:
        if isinstance(source.value, str):
            self._file(source.value, source)
            for implied in implied_by(source.value):
                self.add(Source(implied.value, source.origin, source.text, source.lineage))
            return
        key = size(source.value)
        if key not in self._by_size:
            insort(self._sizes, key)
        self._file(key, source)
        if isinstance(key, Decimal) and len(digits := str(key)) >= _LONG and "E" not in digits:
            self._long[digits.replace(".", "").lstrip("0")] = source
            if digits.isdigit():
                count = Decimal(len(digits))
                self.add(Source(count, source.origin, source.text, source.lineage, "digits"))

    def equal_to(self, reading: Reading) -> Iterator[Source]:
        """Those of the same size, whatever their sign."""
        value = reading.value
        if isinstance(value, str) and "…" in value:
            head, tail = value.split("…")
            for digits, source in reversed(self._long.items()):
                if digits.startswith(head) and digits.endswith(tail):
                    yield source
        key = value if isinstance(value, str) else size(value)
        yield from reversed(self._by_size.get(key, {}).values())

    def between(self, low: Number, high: Number) -> Iterator[Source]:
        """Those whose size is at least `low` and less than `high`."""
        for place in range(bisect_left(self._sizes, low), len(self._sizes)):
            if self._sizes[place] >= high:
                return
            yield from reversed(self._by_size[self._sizes[place]].values())

    def _file(self, key: Number | str, source: Source) -> None:
        is_assumed = bool(source.lineage.assumptions)
        place = source.cell and (source.cell.column, source.cell.labels or source.cell.row)
        kind = (
            *(source.value == key, source.sense, source.certified, source.unit, is_assumed),
            *(source.shares, source.currencies, source.stored, place),
        )
        alike = self._by_size.setdefault(key, {})
        alike.pop(kind, None)
        alike[kind] = source

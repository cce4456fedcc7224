"""Finds the numbers that a model copied from a result, which would not follow a change in it."""

from collections import defaultdict

from llmcalc.core.transcript import Entry, Note, ResultValue, ToolResult, User
from llmcalc.sheet.formula import Retyped

_TELLING_DIGITS = 3  # a shorter number, such as 12 or 60, may equal a result by chance


class RetypedFinder:
    """Give it each question and note, and each named result, in order."""

    def __init__(self) -> None:
        from llmcalc.tracing import Tracer

        self._tracer = Tracer()
        self._asked = ""
        self._cells: dict[str, str] = {}  # text in an earlier result, and that cell's name
        self._results: dict[str, str] = {}  # the result that each value is in, by its name
        self._holders: dict[str, list[ResultValue | None]] = defaultdict(list)  # by number

    def observe(self, entry: Entry) -> None:
        if isinstance(entry, User):
            self._asked += f"\n{entry.text.lower()}"
        if isinstance(entry, User | Note):
            self._tracer.observe(entry)

    def take(self, result: ToolResult) -> tuple[Retyped, ...]:
        found = () if result.by_user else self._retyped(result)
        self.review(result)
        return found

    def review(self, result: ToolResult) -> None:
        self._tracer.review(result)
        has_one_row = result.table is not None and result.table.row_count == 1
        for value in result.values:
            self._results[value.name] = value.result
            if value.number is None:
                self._cells[value.text] = value.name
            elif value.number not in value.literals:
                # A row of a longer table has no lasting name: next month it may be another row.
                is_lasting = value.is_result or (has_one_row and value.row == 1)
                self._holders[value.number].append(value if is_lasting and value.exact else None)

    def _retyped(self, result: ToolResult) -> tuple[Retyped, ...]:
        copied: dict[str, str] = {}
        for value in result.values:
            copied |= self._tracer.retyped(value)
        for text in result.table.texts if result.table else ():
            if text in self._cells and text.lower() not in self._asked:
                copied[f"'{text}'"] = self._cells[text]
        return tuple(
            Retyped(typed, cell, self._results.get(cell, ""), self._is_only(typed, cell))
            for typed, cell in copied.items()
        )

    def _is_only(self, typed: str, cell: str) -> bool:
        """Whether `cell` alone has exactly this telling number."""
        digits = "".join(filter(str.isdigit, typed)).lstrip("0")
        is_telling = len(digits) >= _TELLING_DIGITS and digits.rstrip("0") != "1"
        match self._holders.get(typed):
            case [ResultValue(name=name)]:
                return is_telling and name == cell
        return False

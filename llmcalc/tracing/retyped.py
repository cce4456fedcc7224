"""Finds what a model copied from a result, and which would not follow a change in it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from llmcalc.core.results import ResultValue, Retyped, Table

_TELLING_DIGITS = 3  # a shorter number, such as 12 or 60, may equal a result by chance


class RetypedFinder:
    """Give it each question, and the values of each result, in order."""

    def __init__(self) -> None:
        self._asked = ""
        self._cells: dict[str, str] = {}  # text in an earlier result, and that cell's name
        self._results: dict[str, str] = {}  # the result that each value is in, by its name
        self._holders: dict[str, list[str | None]] = defaultdict(list)  # by number

    def ask(self, question: str) -> None:
        self._asked += f"\n{question.lower()}"

    def keep(self, values: Sequence[ResultValue], table: Table | None) -> None:
        has_one_row = table is not None and table.row_count == 1
        for value in values:
            self._results[value.name] = value.result
            if value.number is None:
                self._cells[value.text] = value.name
            elif value.number not in value.literals:
                # A row of a longer table has no lasting name: next month it may be another row.
                is_lasting = value.is_result or (has_one_row and value.row == 1)
                self._holders[value.number].append(
                    value.name if is_lasting and value.exact else None
                )

    def find(self, numbers: Mapping[str, str], table: Table | None) -> tuple[Retyped, ...]:
        """`numbers` has each literal that is from a result, with the name of that value."""
        found = [
            Retyped(typed, cell, self._results.get(cell, ""), self._is_only(typed, cell))
            for typed, cell in numbers.items()
        ]
        texts = table.texts if table else ()
        for text in dict.fromkeys(texts):
            if (cell := self._cells.get(text)) and text.lower() not in self._asked:
                found.append(Retyped(f"'{text}'", cell, self._results[cell], is_text=True))
        return tuple(found)

    def _is_only(self, typed: str, cell: str) -> bool:
        """Whether `cell` alone has exactly this telling number."""
        digits = "".join(filter(str.isdigit, typed)).lstrip("0")
        is_telling = len(digits) >= _TELLING_DIGITS and digits.rstrip("0") != "1"
        return is_telling and self._holders.get(typed) == [cell]

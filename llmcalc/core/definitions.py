"""Words that the user has given a meaning in SQL. docs/definitions.md describes them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

DefinitionKind = Literal["column", "condition", "measure", "category"]
FISCAL_FUNCTIONS = {"fiscal_year": "year", "fiscal_quarter": "quarter"}
TABLE_MARK = "\0"  # stands for "alias." before a column; no definition can hold it


def fiscal_sql(function: str, start: int) -> tuple[str, str]:
    """What stands before and after the date. A fiscal year is named for the year it ends in."""
    before = f"CAST(EXTRACT({FISCAL_FUNCTIONS[function]} FROM CAST("
    return before, f" AS DATE) + INTERVAL '{(13 - start) % 12}' MONTH) AS INTEGER)"


@dataclass(frozen=True)
class Definition:
    name: str
    sql: str  # of a category: the text that its patterns are looked for in
    rules_file: str = ""  # an absolute path
    rules: tuple[tuple[str, str], ...] = ()  # each pattern and its label
    fault: str = ""  # why the file of rules cannot be used as it is now

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(label for _, label in self.rules))

    def __str__(self) -> str:
        by = f" by {self.rules_file}" if self.rules_file else ""
        return f"{self.name} = {self.sql}{by}"


@dataclass(frozen=True)
class Definitions:
    named: Mapping[str, Definition] = field(default_factory=dict)
    fiscal_year_start: int | None = None  # a month; None if nothing here needs one

    def __bool__(self) -> bool:
        return bool(self.named or self.fiscal_year_start)

    def __or__(self, other: "Definitions") -> "Definitions":
        start = other.fiscal_year_start or self.fiscal_year_start
        return Definitions({**self.named, **other.named}, start)

    def users_of(self, name: str) -> list[str]:
        return [other for other in self.named if name in self.needed_by(other).named]

    def needed_by(self, sql: str) -> "Definitions":
        """Those whose names stand in `sql`, and those that they are built on."""
        words, pending = set[str](), [sql]
        while pending:
            new = set(re.findall(r"\w+", pending.pop().lower())) - words
            words |= new
            pending += [self.named[word].sql for word in new if word in self.named]
        needed = replace(self, named={n: d for n, d in self.named.items() if n in words})
        return needed if words & FISCAL_FUNCTIONS.keys() else Definitions(needed.named)


@dataclass(frozen=True)
class DefinedName:
    """A definition as it applies to one table."""

    name: str
    kind: DefinitionKind
    table: str
    type: str  # in SQL, without its width: "DECIMAL"
    columns: tuple[str, ...] = ()  # those of the table that it reads
    labels: tuple[str, ...] = ()  # of a category
    reading: str = ""  # what it means, in words
    sql: str = field(default="", repr=False)  # written out, with TABLE_MARK before each column

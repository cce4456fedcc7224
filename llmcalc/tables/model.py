"""What passes between a `Database` and its worker."""

from dataclasses import dataclass, field
from typing import Any, Literal

from llmcalc.core.definitions import Definition
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.kinds import Kind
from llmcalc.tables.cells import Cell, cell_text

# The settings that say how one file is read, each with its value for "work it out".
READING_DEFAULTS: dict[str, Any] = {
    "encoding": "",
    "separator": "",
    "header_row": -1,
    "decimal_mark": "auto",
    "date_order": "auto",
}


# Whether a table's rows add up to the balances or totals that its file states.
ProofStatus = Literal["balances", "differs"]


class TableError(LlmcalcError):
    """A file could not be read, or a query could not be run."""


@dataclass(frozen=True)
class Options:
    """The settings that the worker needs, in a form that is quick to import."""

    encoding: str
    separator: str
    header_row: int
    decimal_mark: str
    date_order: str
    query_seconds: float
    query_memory_mb: int
    max_file_mb: int
    max_files: int
    max_pages: int
    max_json_depth: int

    def check_size(self, size: int, what: str = "it") -> None:
        if size > self.max_file_mb * 2**20:
            raise TableError(
                f"{what} is larger than {self.max_file_mb} MB; the setting max_file_mb raises that"
            )


@dataclass(frozen=True)
class Remark:
    """A decision about how a file was read.

    The file's own words go in `quoted` and never in `text`, so that they can be withheld.
    """

    text: str
    quoted: tuple[str, ...] = ()
    column: str = ""
    warning: bool = False  # a result may be wrong for it, so each query that it affects repeats it
    settled_by: str = ""  # a column whose use in a query shows that the warning was heeded
    settled_by_number: str = ""  # or a number that does, in plain digits
    in_full: str = ""  # a sentence with the file's own figures, to say in place of `text`

    def worded(self, *, quoting: bool = True) -> str:
        text = self.in_full if quoting and self.in_full else self.text
        text = f"{self.column}: {text}" if self.column else text
        if not (quoting and self.quoted):
            return text
        quotes = [f'"{shorten(quote, 60)}"' for quote in self.quoted[:3]]
        return f"{text} ({', '.join(quotes)}{', …' if len(self.quoted) > 3 else ''})"

    def __str__(self) -> str:
        return self.worded()


@dataclass(frozen=True)
class ColumnInfo:
    name: str
    header: str  # as the file has it
    type: str
    kind: Kind = Kind.UNKNOWN  # as its cells were written: with %, a currency or a unit
    unit: str | None = None
    proven: str = ""  # the date order or decimal mark that its cells leave no doubt about
    currency_column: str = ""  # the column that gives each row's currency
    unit_column: str = ""  # or its unit or scale
    local_column: str = ""  # of times converted to UTC: the column that has them as written


@dataclass(frozen=True)
class TableInfo:
    name: str
    rows: int
    columns: tuple[ColumnInfo, ...]
    remarks: tuple[Remark, ...] = ()
    # Where its rows are. Only a table in memory has a rowid, and is always cheap to scan.
    storage: Literal["memory", "file", "server"] = "memory"
    estimated: bool = False  # the rows were not counted: `rows` is a guess, or 0 if there is none
    proof: ProofStatus | None = None
    level_column: str = ""  # added if some rows are sums of others; it is 0 in the plain ones

    @property
    def size(self) -> str:
        if not self.estimated:
            return counted(self.rows, "row")
        return f"roughly {counted(self.rows, 'row')}" if self.rows else "rows not counted"

    @property
    def notes(self) -> list[str]:
        return [str(remark) for remark in self.remarks]

    def to_dict(self) -> dict[str, Any]:
        columns = [{"name": c.name, "header": c.header, "type": c.type} for c in self.columns]
        guess = {"rows": None, "estimated_rows": self.rows or None} if self.estimated else {}
        described = {"name": self.name, "rows": self.rows, "notes": self.notes, "columns": columns}
        return described | {"proof": self.proof} | guess


@dataclass(frozen=True)
class Outline:
    """A JSON document in brief, with each list merged into one element."""

    with_samples: str
    types_only: str


@dataclass(frozen=True)
class Loaded:
    source: str  # its `Source.address`
    fingerprint: str
    name: str
    tables: list[TableInfo]
    reading: dict[str, Any] = field(default_factory=dict)  # settings that were not the defaults
    remarks: tuple[Remark, ...] = ()  # about parts of the file that are in no table
    outline: Outline | None = None  # of a JSON document that holds more than its tables do
    dialect: str = ""  # of a server: whose SQL it takes
    usual: dict[str, str] = field(default_factory=dict)  # an earlier file's `settled`

    @property
    def settled(self) -> dict[str, str]:
        """The date order and the decimal mark that the cells prove, if they all agree."""
        proven = {column.proven for table in self.tables for column in table.columns}
        found = {"date_order": proven & {"dmy", "mdy"}, "decimal_mark": proven & {".", ","}}
        return {setting: min(values) for setting, values in found.items() if len(values) == 1}

    @property
    def notes(self) -> list[str]:
        """Every remark, each under the name of its table."""
        own = [f"{self.name}: {remark}" for remark in self.remarks]
        return own + [f"{table.name}: {note}" for table in self.tables for note in table.notes]

    def notes_on(self, lineage: "QueryLineage") -> list[str]:
        """Those on the tables and columns that a query read. Its warnings come as doubts."""
        read = [table for table in self.tables if table.name in lineage.tables]
        return [f"{self.name}: {remark}" for remark in self.remarks if read or not self.tables] + [
            f"{table.name}: {remark}"
            for table in read
            for remark in table.remarks
            if not remark.warning and remark.column in ("", *lineage.columns)
        ]


@dataclass(frozen=True)
class ColumnSummary:
    empty: int
    low: Cell = None  # of numbers and dates
    high: Cell = None
    categories: tuple[str, ...] = ()  # every value of a text column that has few
    negatives: int = 0  # how many of its numbers are below zero


@dataclass(frozen=True)
class Summary:
    columns: tuple[ColumnSummary, ...]
    samples: list[tuple[Cell, ...]]


@dataclass(frozen=True)
class Origin:
    """What one column of a query's result is, and which stored columns went into it."""

    kind: Kind = Kind.UNKNOWN
    unit: str | None = None
    tables: frozenset[str] = frozenset()
    columns: frozenset[str] = frozenset()  # as "sales.amount"
    stored: bool = False  # its cells are the data's own, not computed


@dataclass(frozen=True)
class QueryLineage:
    """What a query's results were made from."""

    literals: tuple[str, ...] = ()  # the numbers and dates typed in it
    texts: tuple[str, ...] = ()  # the strings typed in it
    origins: tuple[Origin, ...] = ()  # one for each column of the result
    limits: tuple[int, ...] = ()  # its LIMITs
    tables: frozenset[str] = frozenset()  # the loaded tables that it reads
    results: frozenset[str] = frozenset()  # the earlier results that it reads
    columns: frozenset[str] = frozenset()  # every column that it names or returns


@dataclass(frozen=True)
class QueryResult:
    sql: str
    columns: tuple[str, ...]
    rows: list[tuple[Cell, ...]]  # the first of them
    row_count: int  # all of them
    lineage: QueryLineage = field(default_factory=QueryLineage)
    warnings: tuple[Remark, ...] = ()
    doubts: tuple[Doubt, ...] = ()
    tree: str = field(default="", repr=False)  # its parse tree as JSON, with any $names bound
    definitions: tuple[Definition, ...] = ()  # those that it used, and those inside them
    reading: str = ""  # the query in words, then what became of the rows

    def to_dict(self) -> dict[str, Any]:
        rows = [[cell_text(cell, marked=False) for cell in row] for row in self.rows]
        shown = {"columns": list(self.columns), "rows": rows, "row_count": self.row_count}
        approximate = [
            name
            for place, name in enumerate(self.columns)
            if any(isinstance(row[place], float) for row in self.rows)
        ]
        extras = {"approximate": approximate, "warnings": [*map(str, self.warnings)]}
        shown["reading"] = self.reading
        return shown | {key: items for key, items in extras.items() if items}


def shorten(text: str, width: int) -> str:
    """`text` on one line. A cut never falls inside a number, which would make it another."""
    text = " ".join(text.split())
    if len(text) <= width:
        return text
    kept = text[:width]
    return (kept.rstrip("0123456789.,") if text[width] in "0123456789.," else kept) + "…"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"

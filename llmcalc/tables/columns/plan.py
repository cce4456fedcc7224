"""The decision on how to read one column."""

import re
from dataclasses import dataclass, field

from llmcalc.core.kinds import Kind
from llmcalc.core.months import SHORT_MONTHS
from llmcalc.tables.columns.heading_words import BALANCE, MONEY, says
from llmcalc.tables.columns.profile import UNCALCULATED, Profile, Shape, cells_in
from llmcalc.tables.layout.grid import STORED_NUMBER
from llmcalc.tables.model import Remark, counted
from llmcalc.tables.names import literal, literals

# Amounts, dates and durations in spellings that are not read: $1.5M, 5 mars 2024, Jan-24, 1:30 PM.
_UNREAD_FIGURE = re.compile(
    r"[^\w\s]{0,2}[\d.,]+ ?(?:[kKMB]|bn|mn)|\D{1,3}\d[\d., ]*[.,]\d\d|\d[\d., ]*[.,]\d\d\D{1,3}"
    r"|\d\d?\.?[- ](?:de )?[^\W\d]{3,10}\.?[- ](?:de )?\d{4}|\d\d?/\d\d?/\d{4} .*|\d\d?/\d{4}"
    rf"|(?i:{'|'.join(SHORT_MONTHS)})[a-z]*[- ](?:\d\d|\d{{4}})"
    r"|\d\d?:\d\d(?::\d\d)? ?(?i:[ap]m)|\d+h\d\d|\d+\.\d\d:\d\d:\d\d"
    r"|(?=.{,50}$)(?=.*\b(?:19|20)\d\d\b|.*\d/\d\d?/\d)"
    r"\S+(?: \S+){,4}\W\d\d?[:.h]\d\d\S*(?: \S+){,2}"
)
_UNREAD_AMOUNT = re.compile(r"\D{0,5}\d[\d., ]*\D{0,5}")  # in an unknown currency


@dataclass
class ColumnPlan:
    sql: str  # the typed value, from the text
    remarks: list[Remark] = field(default_factory=list)
    # Columns that keep what the value leaves out, by the ending of their name.
    companions: dict[str, str] = field(default_factory=dict)
    # A pattern that every cell seen matches, and that is enough for `sql` to read a cell rightly.
    # Empty for text, which takes anything; None where no simple pattern will do.
    pattern: str | None = None
    kind: Kind = Kind.UNKNOWN
    unit: str | None = None
    proven: str = ""  # see `ColumnInfo`

    def note(self, text: str, *quoted: str, warning: bool = False) -> None:
        quoted = tuple(quote.removeprefix(STORED_NUMBER) for quote in quoted)
        self.remarks.append(Remark(text, quoted, warning=warning))

    def account_for_rest(self, profile: Profile, read: int, strays: list[str], kind: str) -> None:
        """Say what became of the cells that are not among the `read` ones."""
        marks = examples(profile.missing)
        if marks:
            cells = counted(cells_in(profile.missing), "cell")
            self.note(f"{cells} with a missing-value mark read as empty", *marks)
        unread = profile.filled - read
        if unread or profile.errors:
            text = unmarked(profile.column)
            known = f" AND {profile.column} NOT IN ({literals(marks)})" if marks else ""
            self.companions["text"] = f"CASE WHEN ({self.sql}) IS NULL{known} THEN {text} END"
        if unread:
            self.note(
                f"{counted(unread, 'cell')} could not be read as {kind}, so results leave that"
                " out; the text is in the column {name}_text",
                *strays,
                warning=True,
            )
        self.report_errors(profile)

    def report_errors(self, profile: Profile) -> None:
        if not profile.errors:
            return
        shown = examples(profile.errors)
        text = "a spreadsheet's error in place of a value"
        if UNCALCULATED in shown:
            text = "formulas that were never calculated; recalculate the workbook and save it"
        cells = counted(cells_in(profile.errors), "cell")
        self.note(f"no value in {cells} with {text}", *shown, warning=True)
        self.pattern = None


def as_text(profile: Profile) -> ColumnPlan:
    if not profile.cells:
        return ColumnPlan(profile.column, pattern="$^")
    stored = any(number.stored for number in profile.numbers.values())
    plain = not stored and bool(profile.others) and not profile.is_mostly(profile.numbers)
    is_unmarked = plain and not profile.numbers and profile.is_complete
    plan = ColumnPlan(
        profile.column if is_unmarked else unmarked(profile.column),
        pattern="" if plain and not profile.is_mostly(profile.dates) else None,
    )
    plan.report_errors(profile)
    return plan


def as_mixed_text(profile: Profile, header: str) -> ColumnPlan:
    """Text, with a word of caution if much of it looks like numbers."""
    plan = as_text(profile)
    unread = [shape for shape in profile.others if _UNREAD_FIGURE.fullmatch(shape.example)]
    if not unread and says(header, f"^(?:{MONEY}|{BALANCE})$"):
        unread = [shape for shape in profile.others if _UNREAD_AMOUNT.fullmatch(shape.example)]
    if 4 * cells_in(profile.numbers) >= profile.filled > 0:
        with_units = [shape for shape, number in profile.numbers.items() if number.unit]
        plan.note(
            "kept as text, as it mixes numbers with other text or units; it sorts as text",
            *examples([*profile.others, *profile.dates, *with_units][:2]),
            warning=profile.is_mostly(profile.numbers),
        )
    elif 4 * cells_in(unread) >= profile.filled > 0:
        text = "kept as text, so min, max and ORDER BY go by its spelling, not its value"
        plan.note(text, unread[0].example, warning=True)
    return plan


def unmarked(cell: str) -> str:
    return f"replace({cell}, {literal(STORED_NUMBER)}, '')"


def examples(shapes: list[Shape]) -> list[str]:
    return [shape.example for shape in shapes]

"""The answer that the user reads. The program writes it from the results, so none is miscopied."""

import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction

from llmcalc.core.amounts import readable
from llmcalc.core.currencies import CURRENCY_SIGNS
from llmcalc.core.digits import EXACT, significant
from llmcalc.core.kinds import Kind
from llmcalc.core.results import ResultValue, Table
from llmcalc.core.transcript import TableShape, ToolResult

_PLAIN_NUMBER = re.compile(rf"(?:≈ )?(-?)([{CURRENCY_SIGNS}]?)\d+(?:\.\d+)?(%| [^\W\d].*|)")
_ASKS_FOR_DIGITS = re.compile(r"(?i)unrounded|exact|precise|decimal|digits|significant|places")
_MONEY_NAME = re.compile(
    r"(?:^|_)(?:cost|price|pay|payment|total|tax|vat|tip|bill|interest|salary|profit|fee|balance"
    r"|amount|savings?|earnings|income|revenue|rent|discount|share|each|raise|bonus|refund)$"
)
_LONGEST_LABEL = 80


class Statements:
    def __init__(self, question: str, tables: Sequence[TableShape]) -> None:
        self._rounds = not _ASKS_FOR_DIGITS.search(question)
        signs = set(question) & set(CURRENCY_SIGNS)
        self._currency = signs.pop() if len(signs) == 1 else None
        self._money = {
            f"{table.name}.{column.name}"
            for table in tables
            for column in table.columns
            if column.role in ("money", "flow") and column.type == "DECIMAL"
        }
        self._amounts = {
            f"{table.name}.{column.name}"
            for table in tables
            for column in table.columns
            if column.role in ("money", "flow", "number")
        }

    def of_result(self, result: ToolResult, label: str = "") -> str:
        """`label` says what a query gives."""
        if result.table:
            figures = {(v.row, v.column): self._shown(v) for v in result.values if v.number}
            return _table(result.table, figures, label)
        if result.chart:
            return f"Drew {result.chart.title}."
        values = [value for value in result.values if value.is_result]
        if not values:
            return result.text
        # A question may ask for several things, and those are what no later line builds on.
        used = {name for value in values for name in value.inputs}
        ends = [v for v in values[:-1] if v.name not in used and (v.inputs or len(v.literals) > 1)]
        last_of_each = {value.variable or value.name: value for value in [*ends, values[-1]]}
        return "\n".join(map(self.of_value, last_of_each.values()))

    def of_value(self, value: ResultValue) -> str:
        """Under the name that the model gave it, unless a digit in that could pass for a figure."""
        name = (value.variable or "").replace("_", " ").strip()
        label = name if len(name) > 2 and not re.search(r"\d", name) else "answer"
        is_plain = value.kind is Kind.UNKNOWN and not value.unit
        if self._currency and is_plain and _MONEY_NAME.search(value.variable or ""):
            value = replace(value, kind=Kind.MONEY, unit=self._currency)
        return f"{label[0].upper()}{label[1:]}: {self._shown(value)}"

    def _shown(self, value: ResultValue) -> str:
        """Money to the cent, a share as a percentage, and no endless digits. /why has them all."""
        parts = _PLAIN_NUMBER.fullmatch(value.text)
        if not (parts and self._rounds) or value.number is None or value.kind is Kind.DATE:
            return readable(value)
        number, (sign, symbol, unit) = Fraction(value.number), parts.groups()
        has_cents = value.kind not in (Kind.COUNT, Kind.RATIO) and "100" not in value.literals
        has_cents = has_cents and unit != "%" and bool(self._money.intersection(value.columns))
        if value.kind is Kind.PERCENTAGE and "100" in value.literals:
            unit = unit or "%"
        elif value.kind is Kind.RATIO and unit == "%":
            number *= 100
        elif value.unit and not (symbol or unit):
            is_sign = value.unit in CURRENCY_SIGNS or value.unit.endswith("$")
            symbol, unit = (value.unit, "") if is_sign else ("", f" {value.unit}")
        if has_cents or (value.kind is Kind.MONEY and number.denominator > 1):
            digits = _rounded(abs(number), 2, 2, pads=True)
        elif unit == "%":
            digits = _rounded(abs(number), 2, 2)
        elif value.text.startswith("≈"):
            digits = _rounded(abs(number), 2 if value.tables else 4, 4)
        elif value.kind is Kind.UNKNOWN and not (unit or self._amounts & set(value.columns)):
            return readable(value)  # it may be a year or an id
        else:
            digits = f"{EXACT.normalize(significant(abs(number), len(value.text))):,f}"
        return f"{sign}{symbol}{digits}{unit}"


def not_held(words: str) -> str:
    return (
        f'No column holds "{words}", so there is no figure to give. '
        "If a column does under another name, ask again with that name."
    )


def _rounded(size: Fraction, places: int, digits: int, *, pads: bool = False) -> str:
    """To so many places, or to more if it would have fewer significant digits."""
    near = significant(size, size.numerator.bit_length() + 20)
    wanted = max(places, digits - 1 - near.adjusted())
    rounded = near.quantize(Decimal(1).scaleb(-wanted), ROUND_HALF_UP, EXACT)
    if rounded == size:
        needed = max(0, -int(EXACT.normalize(rounded).as_tuple().exponent))
        wanted = max(places, needed) if pads else needed
    return f"{rounded:,.{wanted}f}"


def _table(table: Table, figures: dict[tuple[int | None, str | None], str], label: str) -> str:
    if table.row_count <= 1 and all(cell is None for row in table.rows for cell in row):
        return "No rows match, or the value is empty." if table.row_count else "No rows match."
    rows = [
        [
            figures.get((number, column)) or " ".join((cell or "").split())
            for column, cell in zip(table.columns, row, strict=True)
        ]
        for number, row in enumerate(table.rows, 1)
    ]
    if table.row_count == 1 and len(table.columns) <= (2 if label else 1):
        first, *rest = rows[0]
        if label:
            verb = "are" if re.match(r"(?:total|average) \w+[^s]s\b", label) else "is"
            return f"The {label} {verb} {first}{''.join(f' ({cell})' for cell in rest)}."
        return f"{_label_of(table)}: {first}"
    headings = [column.replace("_", " ") for column in table.columns]
    lines = [
        "| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |"
        for row in (headings, ["---"] * len(headings), *rows)
    ]
    if table.row_count > len(rows):
        lines.append(f"\nThese are the first of {table.row_count:,} rows.")
    return "\n".join(lines)


def _label_of(table: Table) -> str:
    """The query in words, if that is short and has no digit that could pass for a figure."""
    words = table.reading.partition("\n")[0].rstrip(".")
    return (
        words if 0 < len(words) <= _LONGEST_LABEL and not re.search(r"[\d`]", words) else "Answer"
    )

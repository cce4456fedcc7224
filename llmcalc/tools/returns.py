"""Turns what a user's function returned into named results."""

import json
import numbers
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from itertools import islice
from typing import Any, TypeGuard

from pydantic import BaseModel

from llmcalc.calc import Calculator, Columns
from llmcalc.core.digits import significant
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.kinds import Kind
from llmcalc.core.redaction import redact
from llmcalc.core.results import ResultValue
from llmcalc.core.text import well_formed
from llmcalc.core.transcript import ToolResult
from llmcalc.figures.finder import literals_in
from llmcalc.tools.arguments import Arguments

Number = int | Fraction | Decimal | float | date

_MAX_ITEMS = 100_000
_MAX_DEPTH = 20
_MAX_CHARACTERS = 10_000
_SHOWN_ITEMS = 50
_SHOWN_LINES = 100


def result_of(returned: Any, tool: str, arguments: Arguments, calculator: Calculator) -> ToolResult:
    """Every value carries the numbers typed in the call, since the function may just echo them."""
    written = ", ".join(f"{name}={_shown(value)}" for name, value in arguments.written.items())
    origin = ResultValue(
        tool,
        "",
        exact=arguments.exact,
        expression=well_formed(f"{tool}({written})"),
        literals=tuple(
            dict.fromkeys(_literals([*arguments.written.values()], arguments.references))
        ),
        inputs=tuple(dict.fromkeys(arguments.inputs)),
    )
    report = _ResultLines(origin, calculator)
    report.add("", _plain(returned))
    return ToolResult("\n".join(report.lines), values=tuple(report.values))


def shortened(text: str) -> str:
    """`text` within a size that suits a model, and not cut inside a figure or a key."""
    text = redact(text)
    if len(text) <= _MAX_CHARACTERS:
        return text
    return text[:_MAX_CHARACTERS].rstrip("0123456789.,- ") + " … (the rest is left out)"


class _ResultLines:
    """One line for each part of a return value, labelled with its path."""

    def __init__(self, origin: ResultValue, calculator: Calculator) -> None:
        self.lines: list[str] = []
        self.values: list[ResultValue] = []
        self._origin = origin
        self._calculator = calculator

    def add(self, path: str, part: Any) -> None:
        if len(self.lines) >= _SHOWN_LINES or sum(map(len, self.lines)) > 2 * _MAX_CHARACTERS:
            self.lines[-1] = self.lines[-1].removesuffix("\n…") + "\n…"
        elif _is_number(part):
            name = self._bind(part)
            text = self._cell(self._whole(name), part)
            self._line(path, f"{name} {text}" if text.startswith("≈") else f"{name} = {text}")
        elif isinstance(part, list) and part and all(map(_is_number, part)):
            self._add_list(path, part)
        elif _is_table(part):
            self._add_table(path, part)
        elif isinstance(part, list) and any(_has_number(item) for item in part):
            for place, item in enumerate(part, 1):
                self.add(f"{path}[{place}]", item)
        elif isinstance(part, dict) and part:
            for key, item in part.items():
                if any(map(str.isdigit, key)):  # a year, say
                    self._text(self._origin, key)
                self.add(f"{path}.{key}" if path else key, item)
        else:
            text = part if isinstance(part, str) and part and not path else _shown(part)
            self._line(path, self._text(self._origin, text))

    def _add_list(self, path: str, items: list[Number]) -> None:
        name = self._bind(items)
        shown = [
            self._cell(replace(self._whole(name), name=f"{name}[{row}]", row=row), item)
            for row, item in enumerate(items[:_SHOWN_ITEMS], 1)
        ]
        if len(items) > _SHOWN_ITEMS:
            caption = replace(self._whole(name), complete=False)
            shown.append(self._text(caption, f"… {len(items)} in all"))
        self._line(path, f"{name} = [{', '.join(shown)}]")

    def _add_table(self, path: str, rows: list[dict[str, Any]]) -> None:
        name = self._bind(Columns({key: [row[key] for row in rows] for key in rows[0]}))
        whole, caption = self._whole(name), len(self.values)
        size = self._text(whole, f"a table of {len(rows)} rows")
        lines = [f"{name} = {size}", " | ".join(_column(name, key) for key in rows[0])]
        for place, row in enumerate(rows[:_SHOWN_ITEMS], 1):
            labels = tuple(str(cell) for cell in row.values() if isinstance(cell, str | date))
            in_row = replace(whole, row=place, labels=labels)
            cells = (
                self._cell(replace(in_row, name=f"{_column(name, key)}[{place}]", column=key), cell)
                for key, cell in row.items()
            )
            lines.append(" | ".join(cells))
            if sum(map(len, lines)) > _MAX_CHARACTERS:
                break
        is_cut = len(lines) - 2 < len(rows)
        self.values[caption] = replace(self.values[caption], complete=not is_cut)
        if is_cut:
            lines.append("…")
        self._line(path, "\n".join(lines))

    def _whole(self, name: str) -> ResultValue:
        return replace(self._origin, name=name, result=name)

    def _bind(self, value: Any) -> str:
        return self._calculator.bind(value, exact=self._origin.exact)

    def _cell(self, place: ResultValue, cell: Any) -> str:
        if not _is_number(cell):
            return self._text(place, _shown(cell))
        exact = self._origin.exact and not isinstance(cell, float)
        text = _shown(cell)
        if not exact and not isinstance(cell, date):
            ratio = Fraction(_spelled(cell))
            near = significant(ratio)
            if near != ratio or not self._origin.exact:
                cell, text = near, f"≈ {near:g}"
        kind = Kind.DATE if isinstance(cell, date) else Kind.UNKNOWN
        value = replace(place, text=text, number=_spelled(cell), kind=kind)
        self.values.append(replace(value, exact=exact, floating=not exact))
        return text

    def _text(self, place: ResultValue, text: str) -> str:
        text = well_formed(shortened(text))
        self.values.append(replace(place, text=text))
        return text

    def _line(self, path: str, text: str) -> None:
        self.lines.append(well_formed(f"{path}: {text}" if path else text))


def _plain(value: Any, depth: int = 0) -> Any:
    """`value` in numbers, dates, text, booleans, None, lists and dicts alone."""
    if depth > _MAX_DEPTH:
        raise LlmcalcError(f"The tool's result is nested over {_MAX_DEPTH} deep.")
    if isinstance(value, Enum):
        return _plain(value.value) if isinstance(value.value, str) else value.name
    if value is None or isinstance(value, bool | str | Fraction):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, Decimal | numbers.Real):
        if not Decimal(str(value)).is_finite():
            return str(value)
        return value if isinstance(value, Decimal) else float(str(value))
    if isinstance(value, date):
        return value.isoformat(" ") if isinstance(value, datetime) else value
    if (record := _as_record(value)) is not None:
        return {str(key): _plain(item, depth + 1) for key, item in record.items()}
    if hasattr(type(value), "tolist"):  # NumPy's arrays and scalars
        return _plain(value.tolist(), depth + 1)
    if isinstance(value, Collection | Iterator) and not isinstance(value, bytes | bytearray):
        items = [_plain(item, depth + 1) for item in islice(value, _MAX_ITEMS + 1)]
        if len(items) > _MAX_ITEMS:
            raise LlmcalcError(f"The tool's result has over {_MAX_ITEMS:,} items.")
        return items
    return str(value)


def _as_record(value: Any) -> Mapping[Any, Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return value.model_dump()
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    for method in ("_asdict", "to_dict"):  # named tuples; pandas
        if hasattr(type(value), method):
            return dict(getattr(value, method)())
    return None


def _is_number(part: Any) -> TypeGuard[Number]:
    return isinstance(part, Number) and not isinstance(part, bool)


def _has_number(part: Any) -> bool:
    if isinstance(part, list | dict):
        return any(map(_has_number, part.values() if isinstance(part, dict) else part))
    return _is_number(part)


def _is_table(part: Any) -> bool:
    """Whether `part` is several flat records with the same keys."""
    return (
        isinstance(part, list)
        and len(part) > 1
        and all(isinstance(row, dict) and row and list(row) == list(part[0]) for row in part)
        and not any(isinstance(cell, list | dict) for row in part for cell in row.values())
    )


def _column(table: str, key: str) -> str:
    return f"{table}.{key}" if key.isidentifier() else f"{table}[{_shown(key)}]"


def _spelled(number: Number) -> str:
    """As `ResultValue.number` has it: no exponent, and no digit dropped."""
    if isinstance(number, Fraction | date):
        return str(number)
    return f"{Decimal(repr(number) if isinstance(number, float) else number):f}"


def _shown(part: Any) -> str:
    if isinstance(part, list):
        return f"[{', '.join(map(_shown, part))}]"
    if isinstance(part, dict):
        return f"{{{', '.join(f'{_shown(key)}: {_shown(item)}' for key, item in part.items())}}}"
    if _is_number(part) and not isinstance(part, float):
        return _spelled(part)
    return json.dumps(part, ensure_ascii=False)


def _literals(written: Any, references: set[str]) -> Iterator[str]:
    """The numbers and dates in a call, unsigned. Those inside text count: SKU-12 may be echoed."""
    if isinstance(written, dict):
        written = list(written.items())
    if isinstance(written, list | tuple):
        for item in written:
            yield from _literals(item, references)
    elif _is_number(written):
        yield _spelled(written).lstrip("-")
    elif isinstance(written, str) and written not in references:
        yield from literals_in(written)

"""A report as one HTML page, which loads nothing and runs nothing."""

from base64 import b64encode
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import takewhile
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from llmcalc.calc.exchange import is_currency
from llmcalc.calc.formatter import Formatter
from llmcalc.calc.functions.rounding import nearest
from llmcalc.calc.styles import styled
from llmcalc.calc.values import Cell, Columns, Percent, Quantity
from llmcalc.calc.work import Work
from llmcalc.core.amounts import readable, readable_table
from llmcalc.core.markdown import FENCE, HEADING, spans, table_at
from llmcalc.core.results import Chart
from llmcalc.core.text import printable
from llmcalc.reports.formulas.terms import DIGITS
from llmcalc.reports.report import PAGE_ROWS, Item, Report, caption
from llmcalc.tables import cell_text

_MOST_CARDS = 8


def page_of(report: Report) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"blocks": _blocks, "spans": spans, "shown": _shown, "grid": _grid}
    environment.filters |= {"caption": caption, "address": _address, "rounded": _rounded}
    cards = [item for item in report.steps if item.name in report.outcomes and not item.columns]
    cards = [item for item in cards if len(_rounded(item)) <= 40]
    template = environment.get_template("page.html")
    return template.render(report=report, cards=cards if len(cards) <= _MOST_CARDS else [])


def _shown(item: Item) -> str:
    values = item.formula.values
    if item.binding and isinstance(item.binding.value, Percent):
        return Formatter(DIGITS).show(styled("percent", item.binding.value)).text
    if values and item.binding and not item.is_table:
        is_cut = not values[0].complete and not isinstance(item.binding.value, Columns)
        return Formatter(DIGITS).show(item.binding.value).text if is_cut else readable(values[0])
    return "chart" if item.chart else item.formula.brief


def _rounded(item: Item) -> str:
    """Money to the cent, for a headline. The working has every digit."""
    shown, value = _shown(item), item.binding.value if item.binding else None
    if not (isinstance(value, Quantity) and is_currency(value.unit)):
        return shown
    with Work():
        cents = Formatter(DIGITS).show(nearest(value, Fraction(2)))
    if cents.value == item.formula.values[0].number or cents.value == "0":
        return shown
    return readable(replace(item.formula.values[0], text=f"≈ {cents.text}"))


def _grid(item: Item) -> dict[str, Any]:
    assert item.columns and item.formula.table
    columns = [cells[:PAGE_ROWS] for cells in item.columns.columns.values()]
    rows = tuple(tuple(map(_text, row)) for row in zip(*columns, strict=True))
    table = item.formula.table
    is_whole = len(table.rows) == table.row_count <= PAGE_ROWS
    table = readable_table(table if is_whole else replace(table, rows=rows), item.formula.values)
    are_text = [any(isinstance(cell, str) for cell in cells) for cells in columns]
    return {"columns": table.columns, "rows": table.rows, "are_text": are_text}


def _text(cell: Cell) -> str | None:
    return Formatter(DIGITS).show(cell).text if isinstance(cell, Fraction) else cell_text(cell)


def _address(chart: Chart) -> str:
    from llmcalc.reports.pictures import picture

    return "data:image/svg+xml;base64," + b64encode(picture(chart, "svg")[0]).decode()


def _blocks(answer: str) -> Iterator[tuple[str, Any]]:
    """An answer's tables, code, headings and other lines."""
    lines = answer.strip("\n").split("\n")
    while lines:
        size = 1
        if FENCE.fullmatch(lines[0]):
            code = list(takewhile(lambda line: line.strip() != "```", lines[1:]))
            size = len(code) + 2
            yield "code", "\n".join(code)
        elif table := table_at(lines):
            size = len(table) + 1
            yield "table", table
        elif heading := HEADING.fullmatch(lines[0]):
            yield "heading", heading["text"]
        else:
            yield "line", lines[0]
        lines = lines[size:]

"""A report as an xlsx workbook: the working, then a sheet for each table."""

from collections.abc import Collection
from io import BytesIO
from typing import Any, BinaryIO

from xlsxwriter import Workbook
from xlsxwriter.exceptions import FileCreateError
from xlsxwriter.utility import quote_sheetname, xl_range

from llmcalc.core.errors import LlmcalcError
from llmcalc.core.markdown import spans
from llmcalc.core.text import printable
from llmcalc.reports.cell_writer import ACCENT, ALARM, HEADING, MUTED, RULE, CellWriter
from llmcalc.reports.cells import Content, column_format, column_note, table_cell
from llmcalc.reports.layout import ANSWERS, CHARTS, WORKING, Layout, Row
from llmcalc.reports.report import MAX_ROWS, Item, Report
from llmcalc.reports.workbook_charts import write_charts
from llmcalc.tables.sources.own_reports import SIGNATURE

_HEADINGS = ("Value", "Unit", "Calculation", "Note")
_TEXT_WIDTH = 125  # characters across all the working's columns
_AS_EXPORTED = 6  # the hidden column G keeps each input's first value, to notice a change
_MOST_WATCHED = 30
_INPUT = {"font_color": "#0B45C4", "bg_color": "#FFF9E5"}
_INDENTED = {"align": "left", "indent": 1}
_CHANGED = "An input has changed. What is struck through does not follow it, and is out of date."


def write_workbook(report: Report, file: BinaryIO) -> list[str]:
    """Return the names of the calculations that have no formula."""
    for item in report.tables:
        if item.row_count > MAX_ROWS:
            raise LlmcalcError(
                f"{item.name} has {item.row_count:,} rows, and a worksheet holds {MAX_ROWS:,}. "
                "Write it as .csv."
            )
    first_row = 4 + len(report.doubts) + bool(report.doubts)
    layout = Layout(report, first_row)
    if first_row + len(layout.rows) > MAX_ROWS:
        raise LlmcalcError("The working has more rows than a worksheet holds.")
    zipped = BytesIO()  # a ZipFile that meets a full disk fails again when it is collected
    book = Workbook(zipped, {"constant_memory": True})
    book.set_properties({"title": printable(report.title)})
    only_tables = len(report.tables) == len(report.steps) and not report.inputs
    names = (
        [*layout.sheets.values(), WORKING] if only_tables else [WORKING, *layout.sheets.values()]
    )
    if report.exchanges:
        _answers(CellWriter(book, ANSWERS), report)
    if report.charts:
        write_charts(book, CellWriter(book, CHARTS), report.charts)
    sheets = {name: CellWriter(book, name) for name in names}
    _working(sheets[WORKING], report, layout, first_row)
    for item in report.tables:
        _table(sheets[layout.sheets[item.name]], item, layout)
    for item in report.tables:
        if item.name in layout.originals:
            original = CellWriter(book, layout.originals[item.name])
            original.raw.hide()
            _table(original, item, layout)
    try:
        book.close()
    except FileCreateError as error:
        raise error.args[0] from None
    file.write(zipped.getbuffer())
    return layout.fixed


def _changed(layout: Layout, inputs: Collection[str], sheet: str = "") -> str:
    """A condition that holds once one of the inputs or tables has been changed."""
    spans = sorted(layout.spans[name] for name in inputs if name in layout.spans)
    if len(spans) > _MOST_WATCHED:
        spans = [(spans[0][0], spans[-1][1])]
    tests = [
        f"{sheet}$B${a}<>{sheet}$G${a}"
        if a == b
        else f"SUMPRODUCT(--({sheet}$B${a}:$B${b}<>{sheet}$G${a}:$G${b}))>0"
        for a, b in spans
    ]
    tests += [f"{sheet}$G${layout.table_rows[n]}>0" for n in sorted(inputs) if n in layout.sheets]
    return f"OR({','.join(tests)})" if tests else ""


def _edited_cells(item: Item, layout: Layout) -> str:
    """A formula that counts a table's changed cells, and any in the row under it."""
    assert item.columns
    cells = xl_range(1, 0, min(item.row_count + 1, MAX_ROWS), len(item.columns.columns) - 1)
    now, then = (quote_sheetname(names[item.name]) for names in (layout.sheets, layout.originals))
    return f'SUMPRODUCT(1-EXACT({now}!{cells}&"",{then}!{cells}&""))'  # EXACT needs text


def _working(sheet: CellWriter, report: Report, layout: Layout, first_row: int) -> None:
    longest = max((len(row.label) for row in layout.rows if row.role != "question"), default=0)
    for column, width in enumerate((min(max(longest + 3, 16), 36), 22, 11, 46, 52)):
        sheet.raw.set_column(column, column, width)
    sheet.raw.set_column(_AS_EXPORTED, _AS_EXPORTED, None, None, {"hidden": True})
    sheet.raw.hide_gridlines(2)
    sheet.raw.outline_settings(symbols_below=False)
    sheet.fit_to_page()
    sheet.raw.set_row(0, 28)
    sheet.text(1, 0, _title(report), bold=True, font_size=18, font_color=ACCENT)
    advice = " Change the shaded inputs, and the formulas follow." if report.inputs else ""
    sheet.paragraph(2, _subtitle(report) + advice, 5, _TEXT_WIDTH, font_color=MUTED)
    if changed := _changed(layout, set().union(*layout.ignores.values())):
        sheet.cell(3, 0, Content(""), f'IF({changed},"{_CHANGED}","")', bold=True, font_color=ALARM)
    for number, doubt in enumerate(report.doubts, 4):
        style = {"font_color": "#7A4100", "bg_color": "#FFEFD6"}
        sheet.paragraph(number, f"⚠ {doubt}", 5, _TEXT_WIDTH, **style)
    watched = {layout.table_rows[t.name]: t for t in report.tables if t.name in layout.originals}
    for number, row in enumerate(layout.rows, first_row):
        if row.role == "heading":
            sheet.text(number, 0, row.label, **HEADING)
            for column, heading in enumerate(_HEADINGS, 1):
                side = {"align": "right"} if column == 1 else _INDENTED
                sheet.text(number, column, heading, **HEADING, **side)
        elif row.role == "question":
            style = {"font_color": ACCENT, "bg_color": "#EEF3F8"}
            sheet.paragraph(number, row.label, 5, _TEXT_WIDTH, italic=True, **style)
        elif row.role != "gap":
            _result(sheet, number, row, _changed(layout, row.ignores))
        if number in watched:
            sheet.cell(number, _AS_EXPORTED, Content(0.0), _edited_cells(watched[number], layout))
    _sql(sheet, report, first_row + len(layout.rows) + 1)


def _title(report: Report) -> str:
    return f"{report.title}, {report.period}" if report.period else report.title


def _subtitle(report: Report) -> str:
    sources = "".join(f" From {source}." for source in report.sources)
    return f"{SIGNATURE} {report.today}.{sources}"


def _sql(sheet: CellWriter, report: Report, row: int) -> None:
    queries = [f"{item.name}: {item.formula.text}" for item in report.queries]
    for heading, lines in (("Definitions", report.definitions), ("SQL", queries)):
        if lines:
            sheet.paragraph(row, heading, 5, _TEXT_WIDTH, **HEADING)
            for number, line in enumerate(lines, row + 1):
                sheet.paragraph(number, line, 5, _TEXT_WIDTH, font_color=MUTED)
            row += len(lines) + 2


def _result(sheet: CellWriter, number: int, row: Row, changed: str) -> None:
    if row.is_folded:
        sheet.raw.set_row(number - 1, None, None, {"level": 1, "hidden": True})
    else:
        text = row.content.held if isinstance(row.content.held, str) else ""
        sheet.fit_row(number, (text, 20), (row.calculation, 42), (row.note, 48))
    line: dict[str, Any] = {"bottom": 1, "bottom_color": RULE}
    own = line | {"bold": row.role == "outcome"}
    sheet.text(number, 0, row.label, **own)
    own |= {"align": "right", "text_wrap": isinstance(row.content.held, str)}
    if row.link:
        link = sheet.format(**own, font_color=ACCENT, underline=1)
        target = f"internal:{quote_sheetname(row.link)}!A1"
        sheet.raw.write_url(number - 1, 1, target, link, str(row.content.held))
    else:
        sheet.cell(
            number, 1, row.content, row.formula, **own, **_INPUT if row.role == "input" else {}
        )
    for column, text in enumerate((row.content.unit, row.calculation, row.note), 2):
        sheet.text(number, column, text, **line, font_color=MUTED, text_wrap=True, **_INDENTED)
    if row.role == "input":
        sheet.cell(number, _AS_EXPORTED, row.content)
    if changed:
        struck = sheet.format(font_color=ALARM, font_strikeout=True)
        rule = {"type": "formula", "criteria": f"={changed}", "format": struck}
        sheet.raw.conditional_format(number - 1, 1, number - 1, 1, rule)


def _table(sheet: CellWriter, item: Item, layout: Layout) -> None:
    assert item.columns
    columns = item.columns.columns
    likes = {value.column: value for value in item.formula.values}
    formats = [column_format(cells, likes.get(name)) for name, cells in columns.items()]
    for place, (name, cells) in enumerate(columns.items()):
        widest = max((len(str(cell)) for cell in cells[:1000] if cell is not None), default=0)
        sheet.raw.set_column(place, place, min(max(widest + 4, len(name) + 5, 10), 60))
        is_text = any(isinstance(cell, str) for cell in cells[:1000])
        side = {"align": "left"} if is_text else {"align": "right", "indent": 2}
        sheet.text(1, place, name, **HEADING, **side)
        if note := column_note(cells):
            sheet.raw.write_comment(0, place, note, {"x_scale": 2})
    if changed := _changed(layout, layout.ignores[item.name], f"{WORKING}!"):
        formula = f'IF({changed},"An input has changed, and this table is out of date.","")'
        sheet.cell(1, len(columns) + 1, Content(""), formula, bold=True, font_color=ALARM)
    forms = [sheet.format(num_format=form) for form in formats]
    for number, row in enumerate(zip(*columns.values(), strict=True), 2):
        for place, cell in enumerate(row):
            content = table_cell(cell)
            if isinstance(content.held, str):
                sheet.text(number, place, content.held)
            elif content.held is not None:
                sheet.raw.write(number - 1, place, content.held, forms[place])
    sheet.raw.freeze_panes(1, 0)
    sheet.raw.autofilter(0, 0, item.row_count, len(columns) - 1)
    sheet.raw.repeat_rows(0)
    sheet.fit_to_page()


def _answers(sheet: CellWriter, report: Report) -> None:
    sheet.raw.hide_gridlines(2)
    sheet.raw.set_column(0, 0, 120)
    sheet.fit_to_page()
    sheet.raw.set_row(0, 28)
    sheet.text(1, 0, _title(report), bold=True, font_size=18, font_color=ACCENT)
    note = f"{_subtitle(report)} These answers are text, and do not follow the inputs."
    sheet.fit_row(2, (note, 105))
    sheet.text(2, 0, note, font_color=MUTED, text_wrap=True)
    row = 3
    for exchange in report.exchanges:
        asked = [item for item in report.queries if item.formula.question == exchange.question]
        lines: list[tuple[str, dict[str, Any]]] = [
            (exchange.question, {"bold": True, "font_color": ACCENT}),
            *(("".join(s.text for s in spans(line)), {}) for line in exchange.answer.splitlines()),
            *((item.formula.reading, {"font_color": MUTED}) for item in asked),
            (exchange.closing, {"font_color": MUTED}),
        ]
        for text, style in lines:
            sheet.fit_row(row, (text, 105))
            sheet.text(row, 0, text, text_wrap=True, **style)
            row += 1
        row += 1

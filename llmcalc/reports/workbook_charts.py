"""A workbook's sheet of charts."""

from typing import Any

from xlsxwriter import Workbook

from llmcalc.core.results import Chart
from llmcalc.reports.cell_writer import ACCENT, HEADING, RULE, CellWriter
from llmcalc.reports.cells import Content
from llmcalc.reports.layout import CHARTS
from llmcalc.reports.report import COLOURS, caption

_CHART_ROWS = 22


def write_charts(book: Workbook, sheet: CellWriter, charts: list[Chart]) -> None:
    """Each chart, with its points under it. Its words all come from cells."""
    sheet.raw.hide_gridlines(2)
    sheet.raw.set_column(0, 6, 16)
    sheet.fit_to_page()
    top, breaks = 1, []
    for chart in charts:
        sheet.text(top, 0, caption(chart), bold=True, font_size=13, font_color=ACCENT)
        first, last = top + _CHART_ROWS + 1, top + _CHART_ROWS + len(chart.x)
        sheet.text(first - 1, 0, chart.x_name, **HEADING)
        for column, series in enumerate(chart.series, 1):
            sheet.text(first - 1, column, series.name or "value", **HEADING, align="right")
        for place, x in enumerate(chart.x):
            label = Content(chart.labels[place] if chart.labels else x)
            sheet.cell(first + place, 0, label, align="left")
            for column, series in enumerate(chart.series, 1):
                sheet.cell(first + place, column, Content(series.y[place]))
        sheet.raw.insert_chart(top, 0, _chart(book, chart, first, last))
        top = last + 3
        breaks.append(top - 1)
    sheet.raw.set_h_pagebreaks(breaks[:-1])


def _chart(book: Workbook, chart: Chart, first: int, last: int) -> Any:
    is_line, is_scatter = chart.style in ("line", "scatter"), chart.style == "scatter"
    joined = {} if is_scatter else {"subtype": "straight"}
    kind = {"type": "line"} if chart.labels else {"type": "scatter", **joined}
    drawn = book.add_chart(kind if is_line else {"type": "column"})
    for column, colour in enumerate(COLOURS[: len(chart.series)], 1):
        look: dict[str, Any] = {"fill": {"color": colour}}
        if is_scatter:
            look = {"marker": {"type": "circle", "size": 6, "border": {"none": True}, **look}}
        elif is_line:
            look = {"line": {"color": colour, "width": 2}}
        cells = {
            "name": [CHARTS, first - 2, column],
            "categories": [CHARTS, first - 1, 0, last - 1, 0],
            "values": [CHARTS, first - 1, column, last - 1, column],
        }
        drawn.add_series(cells | look | {"gap": 5 if chart.style == "histogram" else 60})
    drawn.set_title({"none": True})
    drawn.set_legend({"position": "bottom"} if chart.others else {"none": True})
    drawn.set_x_axis({"label_position": "low"})
    grid = {"visible": True, "line": {"color": RULE}}
    is_large = any(abs(y or 0) >= 10_000 for series in chart.series for y in series.y)
    numbers = {"num_format": "#,##0"} if is_large and not is_line else {}
    drawn.set_y_axis({"major_gridlines": grid, "line": {"none": True}} | numbers)
    drawn.set_size({"width": 760, "height": 400})
    return drawn

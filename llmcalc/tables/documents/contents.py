"""Makes grids of a document's tables. A statement, or else the largest, is the main one."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from llmcalc.core.text import listed
from llmcalc.tables.columns.profile import is_figure
from llmcalc.tables.documents.blocks import Block, Paragraph, PrintedTable
from llmcalc.tables.documents.lines import Span, TextLine
from llmcalc.tables.documents.word import read_word
from llmcalc.tables.layout.finder import find_table
from llmcalc.tables.layout.grid import Contents, Grid, Row
from llmcalc.tables.layout.rows import filled
from llmcalc.tables.model import Options, Remark, TableError, counted
from llmcalc.tables.statements.grid import statement_grid
from llmcalc.tables.statements.printed import read_printed
from llmcalc.tables.statements.proof import foot
from llmcalc.tables.statements.stated_total import PrintedGrid

_CELL_WIDTH = 100


def read_pdf_tables(path: Path, options: Options) -> Contents:
    from llmcalc.tables.documents.flow import blocks_of
    from llmcalc.tables.documents.pdf import read_pdf

    text = read_pdf(path, options)
    lines = [line for page in text.pages for line in page]
    remarks = []
    if text.scanned:
        pages = f"{counted(len(text.scanned), 'page')} ({listed([*map(str, text.scanned[:5])])})"
        said = f"could not read {pages} with a picture and no text, as in a scan; any rows there"
        remarks.append(Remark(f"{said} are missing", warning=True))
    return _contents(lines, blocks_of(text.pages), options, path.parent, remarks)


def read_word_tables(path: Path, options: Options) -> Contents:
    blocks = read_word(path, options)
    return _contents(list(_as_lines(blocks)), blocks, options, path.parent, [])


def _contents(
    lines: list[TextLine],
    blocks: list[Block],
    options: Options,
    folder: Path,
    remarks: list[Remark],
) -> Contents:
    printed = read_printed(lines, options)
    taken = {(line.page, line.number) for line in printed.lines} if printed else set()
    found: list[tuple[int, Grid]] = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        if not isinstance(block, PrintedTable) or not taken.isdisjoint(block.places):
            continue
        if printed and (len(block.rows) < 5 or not block.heading_rows):
            continue  # a summary or an address
        title = before.text if isinstance(before, Paragraph) and len(before.text) < 200 else ""
        if grid := _grid(block, title, options, folder):
            grid.part = str(len(found) + 1)
            found.append((sum(is_figure(cell) for row in block.rows for cell in row), grid))
    grids = [grid for _, grid in found]
    for grid in grids:
        grid.remarks += remarks
    if printed:
        # Balances that hold show that no row is missing.
        is_proven = all(s.closing is not None and foot(s).balances for s in printed.statements)
        printed.statements[0].remarks += [replace(r, warning=not is_proven) for r in remarks]
        return Contents([statement_grid(printed.statements, folder, "printed"), *grids])
    if not grids:
        raise TableError("no table of figures was found in its text")
    _, main = max(found, key=lambda pair: pair[0])
    main.part = ""
    return Contents([main, *(grid for grid in grids if grid is not main)])


def _grid(table: PrintedTable, title: str, options: Options, folder: Path) -> Grid | None:
    if len(table.rows) <= table.heading_rows:
        return None
    is_pdf = table.places[0][0] is not None
    rows: list[Row] = []
    for number, (row, (page, _)) in enumerate(zip(table.rows, table.places, strict=True)):
        if not is_pdf:
            rows.append(row)
        elif number < table.heading_rows:
            rows.append([*row, "page"])
        elif filled(row) == 1 and not is_figure("".join(row)):
            rows.append(["".join(row)])  # the title of a section
        else:
            rows.append([*row, str(page)])
    header_row = table.heading_rows if is_pdf and options.header_row < 0 else options.header_row
    if title and header_row:  # it may give the figures a scale or a currency
        rows.insert(0, [title])
        header_row += header_row > 0
    grid = find_table(rows, header_row, folder)
    if grid is None:
        return None
    if grid.remarks and grid.remarks[0].quoted == (title,):
        grid.remarks[0] = Remark("the text above it", (title,))
    if table.strays:
        text = f"left out {counted(len(table.strays), 'line')} further down, which may be more rows"
        grid.remarks.append(Remark(text, tuple(table.strays), warning=True))
    if is_pdf:
        grid.headers[-2 if grid.has_sections else -1] = "page"
    return PrintedGrid(**vars(grid))


def _as_lines(blocks: list[Block]) -> Iterator[TextLine]:
    """A Word file's text as if it were printed, with each cell in a column of its own."""
    for block in blocks:
        if isinstance(block, Paragraph):
            across = Span(0, 64 * _CELL_WIDTH, block.text)
            yield TextLine([across], 20 * block.line, 10, None, block.line)
            continue
        for row, (_, number) in zip(block.rows, block.places, strict=True):
            phrases = [
                Span(place * _CELL_WIDTH, (place + 0.5) * _CELL_WIDTH, cell)
                for place, cell in enumerate(row)
                if cell
            ]
            if phrases:
                yield TextLine(phrases, 20 * number, 10, None, number)

"""The report itself as one HTML page, with each figure coloured. It loads and runs nothing."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from llmcalc.audit.blocks import Piece, TableBlock
from llmcalc.audit.findings import CheckedFigure, CheckedReport, place_of
from llmcalc.core.text import printable


def page_of(reports: Sequence[CheckedReport]) -> str:
    figures = [figure for report in reports for figure in report.figures]
    numbers = {figure.stated: number for number, figure in enumerate(figures, 1)}
    by_piece: dict[Piece, list[CheckedFigure]] = {}
    for figure in figures:
        by_piece.setdefault(figure.stated.piece, []).append(figure)

    def runs(piece: Piece) -> Iterator[tuple[str, bool, CheckedFigure | None]]:
        """Each stretch of its text, whether it is bold, and the figure that it is."""
        own = {figure.stated.start: figure for figure in by_piece.get(piece, ())}
        spans = [(figure.stated.start, figure.stated.end) for figure in own.values()]
        cuts = {
            cut for span in piece.bold for cut in span if not any(a < cut < b for a, b in spans)
        }
        cuts |= {0, len(piece.text), *(cut for span in spans for cut in span)}
        for start, end in pairwise(sorted(cuts)):
            yield (
                piece.text[start:end],
                any(a < end and start < b for a, b in piece.bold),
                own.get(start),
            )

    def rows(table: TableBlock) -> Iterator[dict[str, Any]]:
        amounts = {n for row in table.rows for n, cell in enumerate(row) if n and cell in by_piece}
        is_head, seen = True, set[Piece]()
        for row in table.rows:
            is_under = row[0].text in ("", table.rows[0][0].text)
            is_head &= row is table.rows[0] or (is_under and not any(c in by_piece for c in row))
            cells = []
            for piece, places in groupby(range(len(row)), row.__getitem__):
                own = list(places)
                cells.append((Piece("") if piece in seen else piece, len(own), own[-1] in amounts))
                seen.add(piece)
            yield {"cells": cells, "tag": "th" if is_head else "td"}

    environment = Environment(
        loader=PackageLoader(__package__, ""),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"runs": runs, "rows": rows, "place": place_of, "number": numbers.get}
    environment.tests["table"] = lambda block: isinstance(block, TableBlock)
    return environment.get_template("page.html").render(reports=reports, figures=figures)

"""/rows: the source rows behind a result or a figure, or those that it left out."""

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from llmcalc.chat.conversation import Conversation
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.graph import Graph
from llmcalc.core.results import NamedResult, ResultValue
from llmcalc.core.text import counted, listed
from llmcalc.ui.display import Display
from llmcalc.ui.output import Printout

if TYPE_CHECKING:
    from llmcalc.tables.rows.wanted import RowsPage, RowsWanted

_OPTION = re.compile(
    r"(?i)(?<!\S)(?:(?P<out>left[- ]?out)|page (?P<page>\d{1,9})|in (?P<table>\S+))(?!\S)"
)


def source_rows(chat: Conversation, display: Display, argument: str) -> Printout:
    from llmcalc.tables import cell_text
    from llmcalc.tables.rows.wanted import RowsWanted

    options = {k: v for m in _OPTION.finditer(argument) for k, v in m.groupdict().items() if v}
    target = _OPTION.sub("", argument).strip()
    target = target or _last_result(chat.graph)
    cells, queries = _behind(chat, target)
    name = queries[-1]
    if name in chat.graph.outdated:
        raise LlmcalcError(f"The source of {name} has changed since. Ask again for today's rows.")
    wanted = RowsWanted(
        "out" in options, max(1, int(options.get("page", 1))), options.get("table", "").lower()
    )
    if len(own := {cell[1:] for cell in cells if cell[0] == name}) == 1:
        [(column, row)] = own
        wanted = replace(wanted, column=column, row=row or None)
    with display.busy("finding the rows", panels=False):
        page = chat.workspace.database.source_rows(name, wanted)
    notes = _notes(page, wanted, name, target)
    if others := queries[:-1]:
        notes.append(f"It also rests on {listed(others)}: /rows {others[-1]}.")
    rows = [list(map(cell_text, row)) for row in page.rows]
    fields = {"columns": page.columns, "rows": rows, "row_count": page.row_count, "name": name}
    if not page.reasons:
        return Printout("", page.headings if rows else (), rows, " ".join(notes), fields)
    shown = [[*row, reason] for row, reason in zip(rows, page.reasons, strict=True)]
    fields["reasons"] = page.reasons
    return Printout("", (*page.headings, "left out because"), shown, " ".join(notes), fields)


def _last_result(graph: Graph) -> str:
    for name in reversed(graph.order):
        if _queries(graph, graph.results[name]) and graph.results[name].has_result_name:
            return name
    raise LlmcalcError("No result has come from a table yet, so there are no rows to show.")


def _behind(chat: Conversation, target: str) -> tuple[list[tuple[str, str, int]], list[str]]:
    """The cells of results that the target was worked out from, and the queries, oldest first."""
    graph = chat.graph
    name = graph.scope.get(target) or target.lower()
    value = graph.values.get(target) or graph.values.get(name)
    if name not in graph.results and not value:
        value = graph.values.get(chat.origin_of(target))
    named = graph.results.get(value.result if value else name)
    if not named:
        raise LlmcalcError(f"'{target}' is no result, and no figure that came from one.")
    if not (queries := _queries(graph, named)):
        raise LlmcalcError(f"{target} was not worked out from the rows of a table.")
    return _cells(value) if value else [], queries


def _cells(value: ResultValue) -> list[tuple[str, str, int]]:
    return [(value.result, value.column, value.row or 0)] if value.column else list(value.cells)


def _queries(graph: Graph, named: NamedResult) -> list[str]:
    if named.action == "query":
        return [named.name]
    behind = graph.behind([named.name], with_retyped=True)
    return [
        name for name, each in graph.results.items() if name in behind and each.action == "query"
    ]


def _notes(page: "RowsPage", wanted: "RowsWanted", name: str, target: str) -> list[str]:
    from llmcalc.tables.rows.wanted import PAGE_ROWS

    whole = target if wanted.row and page.is_of_figure else name
    notes = [
        f"{whole} {'left out' if wanted.left_out else 'rests on'} {page.share} of {page.table}."
    ]
    pages = -(-page.row_count // PAGE_ROWS)
    again = f"/rows {target}{' left-out' if wanted.left_out else ''}"
    if wanted.page > max(pages, 1):
        raise LlmcalcError(f"{notes[0]} That makes only {counted(max(pages, 1), 'page')}.")
    if pages > 1:
        notes.append(f"This is page {wanted.page:,} of {pages:,}.")
    if wanted.page < pages:
        table = f" in {wanted.table}" if wanted.table else ""
        notes.append(f"Next: {again}{table} page {wanted.page + 1}.")
    if page.other_tables:
        notes.append(
            f"It also read {listed(page.other_tables)}: {again} in {page.other_tables[0]}."
        )
    return notes

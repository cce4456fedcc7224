"""Brings a saved chat's tables, results and variables back into a workspace.

A result keeps the value that the user saw. It is computed again only to regain what its text
leaves out (further digits, a unit, rows past the fiftieth), and only if it comes out the same.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from llmcalc.core.database_urls import is_database_url
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.graph import Graph
from llmcalc.core.records import Record
from llmcalc.core.results import NamedResult, ResultValue
from llmcalc.core.tool_roles import role_of
from llmcalc.core.transcript import LoadedFile, Note, Step
from llmcalc.events import Notice
from llmcalc.sheet.runner import Runner, StepError
from llmcalc.sheet.saved_results import bind_saved
from llmcalc.tables.model import shorten
from llmcalc.tables.sources.streams import PASTED
from llmcalc.tools.builtin.table_notes import table_note
from llmcalc.tools.workspace import Workspace


class Restorer:
    """Give it every record in order, then call `finish`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._graph, self._runner = Graph(), Runner(workspace)
        self._then: dict[str, LoadedFile] = {}  # each file as the chat last saw it
        self._now: dict[str, Note | str] = {}  # its description today, or why there is none
        self._after_fetch = False

    def take(self, record: Record) -> None:
        if isinstance(record, Step):
            for result in record.results:
                for formula in self._graph.add(result):
                    self._restore(formula)
            self._after_fetch = any(role_of(call).downloads for call in record.reply.calls)
        elif isinstance(record, Note) and record.topic == "date":
            self._workspace.calculator.today = date.fromisoformat(record.values[0].text)
        elif isinstance(record, Note) and record.file:
            file, before = record.file, self._then.get(record.file.source)
            self._then[file.source] = file
            if before is None or before.name != file.name:
                self._now[file.source] = self._load(file)

    def finish(self) -> Iterator[Note]:
        """Tell the user of each file that has changed or gone, and yield the same for the model."""
        self._workspace.calculator.today = None
        for source, now in self._now.items():
            if self._is_unchanged(source):
                continue
            tables = shorten(", ".join(self._then[source].tables), 200)
            if isinstance(now, str):
                text = f"Not loaded: {tables or source} ({now})."
                news = f"Not loaded: {tables or 'a file'} (it could not be read again)."
            else:
                change = "has changed. Earlier results keep their old values."
                news = f"The source of {tables or 'a document'} {change}"
                is_one_place = "\n" not in source and not source.startswith(PASTED)
                text = f"{source} {change}" if is_one_place else news
            self._workspace.emit(Notice(text))
            yield Note("notice", news)  # without the folder or URL
            if isinstance(now, Note):
                yield now

    def _load(self, file: LoadedFile) -> Note | str:
        if file.source == "-":
            return "it came from standard input"
        is_download = "://" in file.source and not is_database_url(file.source)
        if self._after_fetch and is_download and not self._workspace.settings.web:
            return f"{file.source} is fetched again only with --web"
        try:
            database = self._workspace.database
            loaded = database.load(
                file.source, name=file.name or None, reading=file.options, usual=file.settled
            )
        except LlmcalcError as error:
            return str(error)
        return table_note(self._workspace, loaded)

    def _is_unchanged(self, source: str) -> bool:
        now, then = self._now[source], self._then[source]
        if isinstance(now, str) or now.file is None:
            return False
        return (now.file.fingerprint, now.file.options) == (then.fingerprint, then.options)

    def _restore(self, formula: NamedResult) -> None:
        if formula.action == "extract":
            with suppress(StepError):  # its file is gone, which `finish` reports
                self._runner.compute(formula)
        elif formula.result_name:
            self._workspace.calculator.next_number = int(formula.name[1:])
            if not self._comes_out_the_same(formula):
                self._workspace.forget([formula.name])
                bind_saved(self._workspace.calculator, formula)

    def _comes_out_the_same(self, formula: NamedResult) -> bool:
        if formula.action == "kept" or self._reads_a_changed_file(formula):
            return False
        if self._cannot_be_compared(formula):
            return False
        try:
            again, saved = self._runner.compute(formula), formula.values
        except StepError:
            return False
        if formula.action == "calculate":
            return len(again.values) == len(saved) and all(map(_agree, again.values, saved))
        now, then = again.table, formula.table
        return bool(now and then and (now.rows, now.row_count) == (then.rows, then.row_count))

    def _cannot_be_compared(self, formula: NamedResult) -> bool:
        """A server's rows have no fingerprint, so those that were not saved may differ unseen."""
        table = formula.table
        if not table or len(table.rows) == table.row_count:
            return False
        local = {known.name for known in self._workspace.tables if known.storage != "server"}
        return not local.issuperset(table.tables)

    def _reads_a_changed_file(self, formula: NamedResult) -> bool:
        changed = (file for source, file in self._then.items() if not self._is_unchanged(source))
        return any(formula.tables & self._graph.tables_of(file) for file in changed)


def _agree(again: ResultValue, saved: ResultValue) -> bool:
    """An irrational result may now be shown to another number of digits."""
    if not (again.exact or saved.exact):
        return again.unit == saved.unit
    return (again.number or again.text, again.unit) == (saved.number or saved.text, saved.unit)

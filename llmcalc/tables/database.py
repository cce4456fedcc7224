"""The loaded files and servers, and the questions that can be put to them."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from llmcalc.core.definitions import Definitions
from llmcalc.core.files import write_text
from llmcalc.core.question import Question
from llmcalc.tables.bindings import Bindings
from llmcalc.tables.glossary import Glossary
from llmcalc.tables.model import (
    READING_DEFAULTS,
    Loaded,
    Options,
    QueryResult,
    Summary,
    TableError,
    TableInfo,
)
from llmcalc.tables.names import plain_name
from llmcalc.tables.probes.inquiry import Inquiry, probed
from llmcalc.tables.remote.probing import probed_on_server, rows_on_server
from llmcalc.tables.remote.route import QueryRoute, ServerQuery, is_local, lent
from llmcalc.tables.remote.table_names import TableNames
from llmcalc.tables.rows.wanted import MOST_PINNED, RowsPage, RowsWanted
from llmcalc.tables.sources.data_source import DataSource
from llmcalc.tables.sources.find import find_source, split_name
from llmcalc.tables.sources.server import Server
from llmcalc.tables.sources.staging import cause
from llmcalc.tables.sources.streams import WebFile
from llmcalc.tables.sql_words import unwrapped
from llmcalc.tables.worker import requests
from llmcalc.tables.worker.interim import PagesRead
from llmcalc.tables.worker.process import open_worker

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings
    from llmcalc.tables.documents.blocks import Block
    from llmcalc.tables.remote.router import Router

Overrides = dict[str, Any] | None
OnProgress = Callable[[str, int, int], None]  # a label, how much is done, and of how much

_EXPORT_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_MANY_PAGES = 30


def _show_pages(progress: OnProgress, pages: PagesRead) -> None:
    if pages.total >= _MANY_PAGES:
        progress(f"Reading {pages.total} pages", pages.done, pages.total)


class Database:
    def __init__(
        self,
        settings: "Settings",
        progress: OnProgress | None = None,
        before_prompt: Callable[[], None] = lambda: None,
    ) -> None:
        self.settings = settings
        self._options = Options(**{f.name: getattr(settings, f.name) for f in fields(Options)})
        self._worker = open_worker(self._options)
        self._worker.passwords.before_prompt = before_prompt
        if progress:
            self._worker.on_pages = partial(_show_pages, progress)
        self._loaded: dict[str, Loaded] = {}
        self._sources: dict[str, DataSource] = {}  # by address, like the above
        self._results: dict[str, QueryResult] = {}  # with only their first rows
        self._routes: dict[str, tuple[Bindings, ServerQuery | None]] = {}  # how those were run
        self.glossary = Glossary(self._worker, lambda: self.tables, settings.fiscal_year_start)

    @property
    def tables(self) -> list[TableInfo]:
        return [table for loaded in self._loaded.values() for table in loaded.tables]

    def load(
        self,
        source: str,
        *,
        name: str | None = None,
        reading: Overrides = None,
        usual: Overrides = None,
    ) -> Loaded:
        """Load what follows `-f`, in place of what that source gave before.

        `name`, or NAME= before the source, names its table. `reading` overrides the settings.
        `usual`, an earlier file's `Loaded.settled`, decides only what the cells leave open.
        """
        typed, source = split_name(source) if name is None else (None, source)
        found = find_source(source, self.settings)
        others = (loaded for loaded in self._loaded.values() if loaded.source != found.address)
        plain = plain_name(typed or "", "", ())
        if any(table.name == plain for loaded in others for table in loaded.tables):
            raise TableError(f"there is already a table called {plain}; choose another name")
        return self.load_source(found, name or typed, reading, usual)

    def load_bytes(self, data: bytes, source: str, name: str | None = None) -> Loaded:
        return self.load_source(WebFile(source, self.settings, data), name)

    def load_source(
        self,
        source: DataSource,
        name: str | None = None,
        reading: Overrides = None,
        usual: Overrides = None,
    ) -> Loaded:
        blank = Loaded(source.address, "", name or source.stem, [], self._unusual(reading))
        try:
            loaded = source.load(self._worker, replace(blank, usual=usual or {}))
        except TableError as error:
            raise TableError(f"cannot read {source.label}: {error}") from None
        self._loaded[source.address], self._sources[source.address] = loaded, source
        return loaded

    def read_document(self, path: str | os.PathLike[str]) -> "list[Block]":
        """The paragraphs and tables of a PDF or Word file, in reading order. Nothing is loaded."""
        file = Path(path).expanduser().absolute()
        try:
            self._options.check_size(file.stat().st_size)
            return self._worker.send(requests.ReadDocument(file))
        except (OSError, TableError) as error:
            raise TableError(f"cannot read {file.name}: {cause(error)}") from None

    def extract(self, source: str, jmespath: str, table: str) -> TableInfo:
        """Make a table from part of a loaded JSON document."""
        loaded = self.find(source)
        made = self._worker.send(requests.ExtractTable(loaded.source, jmespath, table))
        others = [other for other in loaded.tables if other.name != made.name]
        self._loaded[loaded.source] = replace(loaded, tables=[*others, made])
        return made

    def summarize(self, table: str) -> Summary:
        return self._worker.send(requests.Summarize(table))

    def named(self, question: Question, on_server: Sequence[TableInfo] = ()) -> Question:
        """The question with the columns and cells that it names, if samples are shared.

        Of the tables `on_server`, the small ones are searched too.
        """
        if not self.settings.share_samples:
            return question
        try:
            copies = self._router(self._names()).small_copies(on_server) if on_server else ()
            with lent(self._worker, copies):
                return self._worker.send(requests.FindNames(question))
        except TableError:  # they are only a hint, and the search may run out of time
            return question

    def query(
        self,
        sql: str,
        max_rows: int | None = None,
        *,
        keep_as: str = "",
        bindings: Bindings | None = None,
        question: Question | None = None,
    ) -> QueryResult:
        """Run one SELECT. With `keep_as`, later queries can read its whole result by that name."""
        bindings = replace(bindings or Bindings(), definitions=self.glossary.all().needed_by(sql))
        question = self.glossary.found_in(question or Question())
        started = time.monotonic()
        route = self._route(sql, bindings)
        on_server = route.on_server
        with lent(self._worker, route.copies):
            twin = on_server.twin if on_server else None
            request = requests.RunQuery(route.sql, max_rows, keep_as, bindings, twin)
            result = replace(self._worker.send(request), sql=unwrapped(sql))
            spent, quoting = time.monotonic() - started, self.settings.share_samples
            inquiry = Inquiry(question, spent, quoting)
            if on_server:
                result = probed_on_server(self._worker, result, inquiry, on_server)
            else:
                result = probed(self._worker, result, inquiry)
        # What limited an earlier result, or cast doubt on it, does so to those built on it.
        for name in sorted(result.lineage.results):
            earlier = self._results[name]
            # What it left out of the question is judged afresh, with this query's own tests.
            inherited = (doubt for doubt in earlier.doubts if not doubt.words)
            limits = (*result.lineage.limits, *earlier.lineage.limits)
            result = replace(
                result,
                lineage=replace(result.lineage, limits=limits),
                warnings=tuple(dict.fromkeys((*result.warnings, *earlier.warnings))),
                doubts=tuple(dict.fromkeys((*result.doubts, *inherited))),
            )
        if keep_as:
            self._results[keep_as] = replace(result, rows=result.rows[:MOST_PINNED])
            self._routes[keep_as] = bindings, on_server
            self._worker.after_restart(requests.RememberResult(keep_as, replace(result, rows=[])))
        return result

    def source_rows(self, name: str, wanted: RowsWanted) -> RowsPage:
        """A page of the rows that a kept result counted, or left out."""
        if name not in self._results:
            raise TableError(f"the rows of {name} are no longer known; ask again")
        result, (bindings, on_server) = self._results[name], self._routes[name]
        if on_server:
            return rows_on_server(self._worker, result, wanted, on_server)
        with lent(self._worker, self._route(result.sql, bindings).copies):
            return self._worker.send(requests.ListRows(result, wanted))

    def rows(self, sql: str, definitions: Definitions) -> QueryResult:
        """Run one of the program's own queries, which needs no checks."""
        bindings = Bindings(definitions=definitions)
        route = self._route(sql, bindings)
        with lent(self._worker, route.copies):
            return self._worker.send(requests.RunQuery(route.sql, None, "", bindings, None))

    def forget(self, names: Iterable[str]) -> None:
        """Drop kept results whose rows are not the ones that the user saw under those names."""
        for name in self._results.keys() & names:
            self._worker.send(requests.ForgetResult(name))
            del self._results[name]

    def export(self, sql: str, path: str | os.PathLike[str]) -> int:
        """Write a query's whole result as CSV or TSV, and count its rows."""
        target = Path(path).expanduser()
        separator = _EXPORT_SEPARATORS.get(target.suffix.lower())
        if separator is None:
            raise TableError(f"cannot write {path}: the name must end in .csv or .tsv")
        self.check_target(target)
        try:
            with self._as_text(sql, separator) as (rows, pieces):
                write_text(target, pieces)
        except OSError as error:
            raise TableError(f"cannot write {path}: {cause(error)}") from None
        return rows

    def delimited(self, sql: str, separator: str) -> Iterator[str]:
        """What `export` would write, in pieces."""
        with self._as_text(sql, separator) as (_, pieces):
            yield from pieces

    def check_target(self, path: Path) -> None:
        """Refuse to write over a file that is loaded."""
        if self.would_read(path):
            raise TableError(f"cannot write {path}: it is a loaded file; choose another name")

    def would_read(self, path: Path) -> bool:
        """Whether loading the same files, folders and patterns again would read this file."""
        read = (file for source in self._sources.values() for file in source.paths())
        return path.exists() and any(os.path.exists(file) and path.samefile(file) for file in read)

    def close(self) -> None:
        self._worker.close()
        self._loaded.clear()
        self._sources.clear()
        self._results.clear()

    @contextmanager
    def _as_text(self, sql: str, separator: str) -> Iterator[tuple[int, Iterator[str]]]:
        draft = self._worker.new_path()
        try:
            bindings = Bindings(definitions=self.glossary.all().needed_by(sql))
            route = self._route(sql, bindings)
            with lent(self._worker, route.copies):
                request = requests.ExportQuery(route.sql, draft, separator, bindings)
                rows = self._worker.send(request)
            with draft.open(encoding="utf-8", newline="") as text:
                yield rows, iter(lambda: text.read(1 << 20) + text.readline(), "")
        finally:
            draft.unlink(missing_ok=True)

    def _route(self, sql: str, bindings: Bindings) -> QueryRoute:
        names = self._names(v for v, result in bindings.results.items() if result in self._results)
        if is_local(sql, names):
            return QueryRoute(sql)
        return self._router(names).route(unwrapped(sql), bindings)

    def _names(self, variables: Iterable[str] = ()) -> TableNames:
        servers = [source for source in self._sources.values() if isinstance(source, Server)]
        files = (table.name for table in self.tables if table.storage != "server")
        return TableNames(servers, [*files, *self._results, *map(str.lower, variables)])

    def _router(self, names: TableNames) -> "Router":
        from llmcalc.tables.remote.router import Router

        return Router(names, self._worker, self.settings)

    def _unusual(self, reading: Overrides) -> dict[str, Any]:
        """The reading settings in force for one file that differ from the defaults."""
        chosen = {k: (reading or {}).get(k, getattr(self.settings, k)) for k in READING_DEFAULTS}
        return {key: value for key, value in chosen.items() if value != READING_DEFAULTS[key]}

    def find(self, source: str) -> Loaded:
        for loaded in reversed(self._loaded.values()):
            names = (loaded.source, loaded.name, self._sources[loaded.source].label)
            if source in names or any(table.name == source for table in loaded.tables):
                return loaded
        known = ", ".join(loaded.name for loaded in self._loaded.values()) or "none"
        raise TableError(f"no loaded file is called '{source}'. Loaded files: {known}")

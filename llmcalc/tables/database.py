"""The loaded files, and the questions that can be put to them."""

import hashlib
import io
import os
import sys
from dataclasses import fields, replace
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO
from urllib.parse import unquote, urlsplit

from llmcalc.core.files import write_text
from llmcalc.tables.model import (
    READING_DEFAULTS,
    Loaded,
    Options,
    QueryResult,
    Summary,
    TableError,
    TableInfo,
)
from llmcalc.tables.worker.process import WorkerProcess

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

Overrides = dict[str, Any] | None

_EXPORT_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class Database:
    def __init__(self, settings: "Settings") -> None:
        self.settings = settings
        self._options = Options(**{f.name: getattr(settings, f.name) for f in fields(Options)})
        self._worker = WorkerProcess(self._options)
        self._loaded: dict[str, Loaded] = {}
        self._results: dict[str, QueryResult] = {}  # without their rows

    @property
    def tables(self) -> list[TableInfo]:
        return [table for loaded in self._loaded.values() for table in loaded.tables]

    def load(self, source: str, *, name: str | None = None, reading: Overrides = None) -> Loaded:
        """Load a path, a URL or "-" (standard input), in place of what it gave before.

        `name` stands in for the file's stem, and `reading` overrides the settings for this file.
        """
        if _is_url(source):
            from llmcalc.web.download import download

            data = download(source, self.settings).data
            return self._load(io.BytesIO(data), source, name, reading)
        if source == "-":
            if sys.stdin is None or sys.stdin.isatty():
                raise TableError("'-' stands for standard input, but nothing is piped in")
            return self._load(sys.stdin.buffer, source, name, reading)
        path = os.path.abspath(os.path.expanduser(source))
        try:
            with open(path, "rb") as stream:
                return self._load(stream, path, name, reading)
        except (OSError, ValueError) as error:
            raise TableError(f"cannot read {source}: {_cause(error)}") from None

    def load_bytes(self, data: bytes, source: str, name: str | None = None) -> Loaded:
        return self._load(io.BytesIO(data), source, name, None)

    def extract(self, source: str, jmespath: str, table: str) -> TableInfo:
        """Make a table from part of a loaded JSON document."""
        loaded = self._find(source)
        made: TableInfo = self._worker.call(
            "extract", loaded.source, jmespath, table, timed=True, lasting=True
        )
        others = [other for other in loaded.tables if other.name != made.name]
        self._loaded[loaded.source] = replace(loaded, tables=[*others, made])
        return made

    def summarize(self, table: str) -> Summary:
        summary: Summary = self._worker.call("summarize", table)
        return summary

    def named_cells(self, question: str) -> list[tuple[str, str]]:
        """The text cells that a question names, each after its column, if samples are shared."""
        if not self.settings.share_samples:
            return []
        try:
            return list(self._worker.call("named_cells", question, timed=True))
        except TableError:  # they are only a hint, and the search may run out of time
            return []

    def query(self, sql: str, max_rows: int | None = None, *, keep_as: str = "") -> QueryResult:
        """Run one SELECT. With `keep_as`, later queries can read its whole result by that name."""
        result: QueryResult = self._worker.call("query", sql, max_rows, keep_as, timed=True)
        # What limited an earlier result, or cast doubt on it, does so to those built on it.
        for name in sorted(result.lineage.results):
            earlier = self._results[name]
            limits = (*result.lineage.limits, *earlier.lineage.limits)
            result = replace(
                result,
                lineage=replace(result.lineage, limits=limits),
                warnings=tuple(dict.fromkeys((*result.warnings, *earlier.warnings))),
            )
        if keep_as:
            self._results[keep_as] = replace(result, rows=[])
        return result

    def export(self, sql: str, path: str | os.PathLike[str]) -> int:
        """Write a query's whole result as CSV or TSV, and count its rows."""
        target = Path(path).expanduser()
        separator = _EXPORT_SEPARATORS.get(target.suffix.lower())
        if separator is None:
            raise TableError(f"cannot write {path}: the name must end in .csv or .tsv")
        if target.exists() and any(os.path.exists(s) and target.samefile(s) for s in self._loaded):
            raise TableError(f"cannot write {path}: it is a loaded file; choose another name")
        draft = self._worker.new_path()
        try:
            rows: int = self._worker.call("export", sql, draft, separator, timed=True)
            with draft.open(encoding="utf-8", newline="") as text:
                write_text(target, iter(lambda: text.read(1 << 20) + text.readline(), ""))
        except OSError as error:
            raise TableError(f"cannot write {path}: {_cause(error)}") from None
        finally:
            draft.unlink(missing_ok=True)
        return rows

    def close(self) -> None:
        self._worker.close()
        self._loaded.clear()
        self._results.clear()

    def _load(self, stream: BinaryIO, source: str, name: str | None, reading: Overrides) -> Loaded:
        self._worker.start()  # it gets ready while the file is copied
        copy = self._worker.new_path()
        try:
            fingerprint = self._copy(stream, copy)
            if os.path.isfile(f"{source}-wal"):  # SQLite keeps its newest rows beside the file
                with open(f"{source}-wal", "rb") as log:
                    fingerprint += self._copy(log, Path(f"{copy}-wal"))
            blank = Loaded(source, fingerprint, name or _stem(source), [], self._unusual(reading))
            loaded: Loaded = self._worker.call("load", copy, blank, lasting=True)
        except TableError as error:
            copy.unlink(missing_ok=True)
            label = "standard input" if source == "-" else _file_name(source) or source
            raise TableError(f"cannot read {label}: {error}") from None
        self._loaded[source] = loaded
        return loaded

    def _unusual(self, reading: Overrides) -> dict[str, Any]:
        """The reading settings in force for one file that differ from the defaults."""
        chosen = {k: (reading or {}).get(k, getattr(self.settings, k)) for k in READING_DEFAULTS}
        return {key: value for key, value in chosen.items() if value != READING_DEFAULTS[key]}

    def _copy(self, stream: BinaryIO, copy: Path) -> str:
        """The worker reads a private copy, so a restart finds the same data. Returns its hash."""
        if stream.seekable():
            start = stream.tell()
            self._options.check_size(stream.seek(0, os.SEEK_END) - start)
            stream.seek(start)
        digest = hashlib.sha256()
        with copy.open("wb") as out:
            while chunk := stream.read(2**20):
                digest.update(chunk)
                out.write(chunk)
                self._options.check_size(out.tell())
        return digest.hexdigest()

    def _find(self, source: str) -> Loaded:
        for loaded in reversed(self._loaded.values()):
            names = (loaded.source, loaded.name, _file_name(loaded.source))
            if source in names or any(table.name == source for table in loaded.tables):
                return loaded
        known = ", ".join(loaded.name for loaded in self._loaded.values()) or "none"
        raise TableError(f"no loaded file is called '{source}'. Loaded files: {known}")


def _is_url(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def _file_name(source: str) -> str:
    if _is_url(source):
        return PurePosixPath(unquote(urlsplit(source).path)).name
    return os.path.basename(source)


def _stem(source: str) -> str:
    if source == "-":
        return "stdin"
    name = _file_name(source)
    return PurePosixPath(name[:-3] if name.lower().endswith(".gz") else name).stem


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()

"""Hands a source's files to the worker: as private copies or, if they are large, in place."""

import hashlib
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO
from urllib.parse import quote

from llmcalc.tables.model import Loaded, Remark, TableError, counted
from llmcalc.tables.sources.batch import Batch, Member, partitions_of, stamp_of, store_of
from llmcalc.tables.sources.listing import holds_no_table, is_litter, is_pattern
from llmcalc.tables.worker.process import WorkerProcess
from llmcalc.tables.worker.requests import LoadBatch, LoadFile

COPIED_PARQUET_BYTES = 2**25  # in all; more than this stays where it is
_WORKBOOK_PARTS = re.compile(r"\[Content_Types\]\.xml|mimetype|content\.xml|xl/workbook\.\w+", re.I)
_DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


class _LimitError(TableError):
    """A limit on the whole source, which leaving out one file must not get around."""


class Staging:
    """Serves one load. The worker reads copies, so that a restart finds the same data."""

    def __init__(self, worker: WorkerProcess) -> None:
        worker.start()  # it gets ready while the files are copied
        self._worker = worker
        self._batch = Batch()
        self._fingerprints: dict[str, str] = {}  # by file
        self._skipped: list[str] = []
        self._copies: list[Path] = []
        self._copied_bytes = 0
        self._is_many = False

    def load_stream(self, stream: IO[bytes], blank: Loaded) -> Loaded:
        with self._undone_on_failure():
            self._add_copy("", stream)
            return self._load(blank)

    def load_file(self, path: str, blank: Loaded) -> Loaded:
        with self._undone_on_failure():
            self._add_file("", path, self._is_large([path]))
            return self._load(blank)

    def load_files(self, paths: dict[str, str], skipped: list[str], blank: Loaded) -> Loaded:
        """`paths` is by name. A file that cannot be read is left out, and the worker is told."""
        self._is_many, self._skipped = True, skipped
        is_large = self._is_large(list(paths.values()))
        with self._undone_on_failure():
            for name, path in paths.items():
                try:
                    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
                        raise TableError("it is not an ordinary file")
                    self._add_file(name, path, is_large)
                except _LimitError:
                    raise
                except (OSError, TableError) as error:
                    self._batch.unread[name] = cause(error)
            return self._load(blank)

    @contextmanager
    def _undone_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException:
            for copy in self._copies:
                copy.unlink(missing_ok=True)
            raise

    def _load(self, blank: Loaded) -> Loaded:
        batch = self._batch
        self._worker.allow(member.path for member in batch.members if member.stamp)
        if self._skipped:
            files = counted(len(self._skipped), "file")
            text = f"skipped {files} of text, code or pictures, or written by llmcalc"
            batch.remarks.append(Remark(text, tuple(self._skipped)))
        if self._is_many:
            listed = ascii(sorted((dict.fromkeys(batch.unread, "") | self._fingerprints).items()))
            blank = replace(blank, fingerprint=hashlib.sha256(listed.encode()).hexdigest())
            return self._worker.send(LoadBatch(batch, blank))
        [only] = batch.members
        blank = replace(blank, fingerprint=self._fingerprints[""])
        return self._worker.send(LoadFile(only.path, blank, only.stamp))

    def _is_large(self, paths: list[str]) -> bool:
        """Whether the Parquet files among these are too large to copy."""
        readable = (path for path in paths if os.path.isfile(path) and os.access(path, os.R_OK))
        size = sum(os.path.getsize(path) for path in readable if store_of(path) == "parquet")
        return size > min(COPIED_PARQUET_BYTES, self._worker.options.max_file_mb * 2**20)

    def _add_file(self, name: str, path: str, is_large: bool) -> None:
        store = store_of(path) if os.path.isfile(path) else None  # a pipe can be read only once
        # DuckDB would take the path a[1].parquet for a pattern, and read a1.parquet.
        if store == "duckdb" or (store and is_large and not is_pattern(path)):
            member = Member(name, Path(path), stamp_of(Path(path)))
            self._fingerprints[name] = f"{member.stamp} {stamp_of(Path(f'{path}.wal'))}"
            self._batch.members.append(member)
            return
        with open(path, "rb") as stream:
            copy = self._add_copy(name, stream)
        if os.path.isfile(f"{path}-wal"):  # SQLite keeps its newest rows beside the file
            with open(f"{path}-wal", "rb") as log:
                self._fingerprints[name] += self._copy(log, Path(f"{copy}-wal"))

    def _add_copy(self, name: str, stream: IO[bytes], *, unpack: bool = True) -> Path:
        copy = self._worker.new_path()
        if folders := [
            re.sub(r"[*?\[\\:]", lambda sign: quote(sign[0]), folder)
            for folder in partitions_of(name)
        ]:
            copy = copy.joinpath(*folders, "file")
            copy.parent.mkdir(parents=True)
        before = self._copied_bytes
        if unpack and stream.seekable():  # to refuse it before any of it is copied
            start = stream.tell()
            self._check_size(before + stream.seek(0, os.SEEK_END) - start)
            stream.seek(start)
        self._fingerprints[name] = self._copy(stream, copy)
        if unpack and _is_archive(copy):
            self._copied_bytes, self._is_many = before, True
            del self._fingerprints[name]
            self._unpack(copy, f"{name}/" if name else "")
            copy.unlink()
        else:
            self._batch.members.append(Member(name, copy))
        return copy

    def _unpack(self, path: Path, prefix: str) -> None:
        """An entry's name is never used as a path, except for the folders that are partitions."""
        with zipfile.ZipFile(path) as archive:
            entries = [e for e in archive.infolist() if not (is_litter(e.filename) or e.is_dir())]
            self._skipped += [e.filename for e in entries if holds_no_table(e.filename)]
            entries = [entry for entry in entries if not holds_no_table(entry.filename)]
            check_count(len(self._fingerprints) + len(entries), self._worker.options.max_files)
            self._check_size(self._copied_bytes + sum(entry.file_size for entry in entries))
            for entry in sorted(entries, key=lambda entry: entry.filename):
                name = prefix + entry.filename
                while name in self._fingerprints:  # an archive may hold one name twice
                    name += " (again)"
                if entry.flag_bits & 1:
                    self._batch.unread[name] = "it is protected by a password"
                    continue
                try:
                    with archive.open(entry) as stream:
                        self._add_copy(name, stream, unpack=False)
                except _DAMAGED as error:
                    self._batch.unread[name] = f"it cannot be unpacked ({error})"

    def _copy(self, stream: IO[bytes], copy: Path) -> str:
        """Returns the hash of what was copied."""
        self._copies.append(copy)
        digest = hashlib.sha256()
        with copy.open("wb") as out:
            while chunk := stream.read(2**20):
                digest.update(chunk)
                out.write(chunk)
                self._copied_bytes += len(chunk)
                self._check_size(self._copied_bytes)
        return digest.hexdigest()

    def _check_size(self, size: int) -> None:
        try:
            self._worker.options.check_size(size, "all it holds" if self._is_many else "it")
        except TableError as error:
            raise _LimitError(str(error)) from None


def check_count(count: int, most: int) -> None:
    if count > most:
        raise _LimitError(f"it has more than {most} files; the setting max_files raises that")


def cause(error: Exception) -> str:
    return error.strerror.lower() if isinstance(error, OSError) and error.strerror else str(error)


def _is_archive(path: Path) -> bool:
    """Workbooks are zip files too."""
    with path.open("rb") as stream:
        if stream.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
            return False
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(map(_WORKBOOK_PARTS.fullmatch, archive.namelist()))
    except _DAMAGED:
        return False

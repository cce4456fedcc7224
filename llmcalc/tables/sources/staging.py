"""Hands a source's files to the worker."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path, PurePath
from typing import BinaryIO

from llmcalc.tables.model import Loaded
from llmcalc.tables.worker.process import WorkerProcess


class Staging:
    def __init__(self, worker: WorkerProcess) -> None:
        self._worker = worker

    def load_stream(self, stream: BinaryIO, blank: Loaded) -> Loaded:
        self._worker.start()  # it gets ready while the file is copied
        copy = self._worker.new_path()
        try:
            fingerprint = self._copy(stream, copy)
            if os.path.isfile(f"{blank.source}-wal"):  # SQLite's newest rows are beside the file
                with open(f"{blank.source}-wal", "rb") as log:
                    fingerprint += self._copy(log, Path(f"{copy}-wal"))
            blank = replace(blank, fingerprint=fingerprint)
            loaded: Loaded = self._worker.call("load", copy, blank, lasting=True)
        except BaseException:
            copy.unlink(missing_ok=True)
            raise
        return loaded

    def _copy(self, stream: BinaryIO, copy: Path) -> str:
        """The worker reads a private copy, so a restart finds the same data. Returns its hash."""
        if stream.seekable():
            start = stream.tell()
            self._worker.options.check_size(stream.seek(0, os.SEEK_END) - start)
            stream.seek(start)
        digest = hashlib.sha256()
        with copy.open("wb") as out:
            while chunk := stream.read(2**20):
                digest.update(chunk)
                out.write(chunk)
                self._worker.options.check_size(out.tell())
        return digest.hexdigest()


def stem_of(path: str) -> str:
    name = PurePath(path).name
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name).stem


def cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()

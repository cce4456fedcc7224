"""Sources that are one run of bytes with no file behind it."""

import io
import sys
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote, unquote_to_bytes, urlsplit

from llmcalc.tables.model import Loaded, TableError
from llmcalc.tables.sources.batch import stem_of
from llmcalc.tables.sources.staging import Staging
from llmcalc.tables.worker.process import WorkerProcess

if TYPE_CHECKING:
    from llmcalc.config.settings import Settings

# A pasted table is its own address, as a data URL, so whatever stores the address can reload it.
PASTED = "data:,"


class _Stream:
    def paths(self) -> list[str]:
        return []


class Piped(_Stream):
    address = "-"
    label = "standard input"
    stem = "stdin"

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        if sys.stdin is None or sys.stdin.isatty():
            raise TableError("'-' stands for it, but nothing is piped in")
        return Staging(worker).load_stream(sys.stdin.buffer, blank)


@dataclass(frozen=True)
class Pasted(_Stream):
    address: str
    label = "the pasted table"
    stem = "pasted"

    @classmethod
    def of(cls, text: str) -> "Pasted":
        return cls(PASTED + quote(text, safe=",:;|$", errors="replace"))

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        data = unquote_to_bytes(self.address.removeprefix(PASTED))
        return Staging(worker).load_stream(io.BytesIO(data), blank)


@dataclass(frozen=True)
class WebFile(_Stream):
    address: str
    settings: "Settings"
    data: bytes | None = None  # if it has been fetched already

    @property
    def label(self) -> str:
        return PurePosixPath(unquote(urlsplit(self.address).path)).name or self.address

    @property
    def stem(self) -> str:
        return stem_of(unquote(urlsplit(self.address).path))

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        data = self.data
        if data is None:
            from llmcalc.web.download import download

            data = download(self.address, self.settings).data
        return Staging(worker).load_stream(io.BytesIO(data), blank)

"""Files on this machine: one, a folder, a pattern, or a list of any of those."""

import os

from llmcalc.tables.model import Loaded, TableError
from llmcalc.tables.sources.listing import files_at
from llmcalc.tables.sources.staging import Staging, cause, stem_of
from llmcalc.tables.worker.process import WorkerProcess


class Files:
    def __init__(self, text: str) -> None:
        self.address = os.path.abspath(os.path.expanduser(text))
        self.label = os.path.basename(text) if os.path.isfile(self.address) else text
        self.stem = stem_of(self.address)

    def paths(self) -> list[str]:
        return list(files_at(self.address))

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        try:
            with open(self.address, "rb") as stream:
                return Staging(worker).load_stream(stream, blank)
        except (OSError, ValueError) as error:
            raise TableError(cause(error)) from None

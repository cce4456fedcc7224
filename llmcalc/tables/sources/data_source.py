"""What a `Database` needs of a source of tables."""

from typing import Protocol

from llmcalc.tables.model import Loaded
from llmcalc.tables.worker.process import WorkerProcess


class DataSource(Protocol):
    """Creating one opens no file or connection; only `load` does."""

    @property
    def address(self) -> str:
        """Text that finds it again from any folder. Sessions store it, so it has no password."""

    @property
    def label(self) -> str:
        """What a message calls it."""

    @property
    def stem(self) -> str:
        """What its tables are named after, unless the user gives a name."""

    def paths(self) -> list[str]:
        """The files on this machine that `load` would open, as absolute paths."""

    def load(self, worker: WorkerProcess, blank: Loaded) -> Loaded:
        """Fill in the fingerprint and tables of `blank`, or raise `TableError` with the cause."""

"""Has the engine read a prompt's fixed start only once: it keeps that in a slot, and on disk."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from threading import Lock, get_ident

from llmcalc.core.errors import ProviderError
from llmcalc.events import Emit
from llmcalc.providers.local.engine.server import SLOTS, LlamaServer
from llmcalc.providers.local.first_use import READING

_FILES_KEPT = 12  # each is some tens of megabytes


class PromptCache:
    def __init__(self, engine: LlamaServer) -> None:
        self.engine = engine
        self._slots: dict[tuple[int, str], int] = {}  # by thread and prefix; the last used is last
        self._lock = Lock()

    def slot_for(self, prefix: str, emit: Emit) -> int:
        """A slot of this thread's own that holds `prefix`, and what last followed it there."""
        key = get_ident(), prefix
        with self._lock:
            slot = self._slots.pop(key, None)
            if slot is None:
                slot = self._free_slot()
                if prefix:
                    self._fill(slot, prefix, emit)
            self._slots[key] = slot
            return slot

    def _free_slot(self) -> int:
        if unused := set(range(SLOTS)) - set(self._slots.values()):
            return min(unused)
        # Another thread's slot may be in use.
        return self._slots.pop(min(self._slots, key=lambda key: key[0] != get_ident()))

    def _fill(self, slot: int, prefix: str, emit: Emit) -> None:
        path = self._path(prefix)
        try:
            os.utime(path)  # the least recently used are dropped first
            self.engine.restore(slot, path.name)
        except (OSError, ProviderError):  # missing, damaged, or from another version of the engine
            self.engine.complete(
                prefix, slot, limit=1, on_reading=lambda done, of: emit(READING.at(done, of))
            )
            self._save(slot, path)

    def _path(self, prefix: str) -> Path:
        stat = self.engine.model.stat()
        identity = f"{self.engine.model}\n{stat.st_size}\n{stat.st_mtime_ns}\n{prefix}"
        name = hashlib.sha256(identity.encode()).hexdigest()[:32]
        return self.engine.prompt_folder / f"{name}.prompt"

    def _save(self, slot: int, path: Path) -> None:
        """A full disk costs time at the next start, and nothing else."""
        part = path.with_suffix(f".{os.getpid()}.part")
        with suppress(OSError, ProviderError):
            try:
                self.engine.save(slot, part.name)
                part.replace(path)
            finally:
                part.unlink(missing_ok=True)
            by_age = sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime)
            for file in by_age[:-_FILES_KEPT]:
                file.unlink()

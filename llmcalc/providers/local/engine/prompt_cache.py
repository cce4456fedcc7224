"""Keeps the engine's reading of a prompt's fixed start on disk, so it is read once, not per run."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from llmcalc.core.errors import ProviderError
from llmcalc.events import Emit, Progress
from llmcalc.providers.local.engine.server import LlamaServer

_FILES_KEPT = 4  # each is a few hundred megabytes
_LABEL = "Preparing the model (first use only)"


def prepare(engine: LlamaServer, prefixes: Sequence[str], emit: Emit) -> None:
    """Have the engine hold the last of `prefixes`. Each one begins with the one before it."""
    if not prefixes or engine.prefix == prefixes[-1]:
        return
    engine.prefix = ""
    *shorter, prefix = prefixes
    path = _path(engine, prefix)
    if not _restore(engine, path):
        prepare(engine, shorter, emit)
        engine.complete(
            prefix, limit=1, on_reading=lambda done, total: emit(Progress(_LABEL, done, total))
        )
        _save(engine, path)
    engine.prefix = prefix


def _path(engine: LlamaServer, prefix: str) -> Path:
    stat = engine.model.stat()
    identity = f"{engine.model}\n{stat.st_size}\n{stat.st_mtime_ns}\n{prefix}"
    return engine.prompt_folder / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.prompt"


def _restore(engine: LlamaServer, path: Path) -> bool:
    try:
        os.utime(path)  # the least recently used are dropped first
        engine.restore(path.name)
    except (OSError, ProviderError):  # missing, damaged, or from another version of the engine
        return False
    return True


def _save(engine: LlamaServer, path: Path) -> None:
    """A full disk costs time at the next start, and nothing else."""
    part = path.with_suffix(f".{os.getpid()}.part")
    with suppress(OSError, ProviderError):
        try:
            engine.save(part.name)
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
        by_age = sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime)
        for file in by_age[:-_FILES_KEPT]:
            file.unlink()

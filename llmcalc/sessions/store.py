"""Saved chats: one JSON record a line, appended as the chat goes (see docs/sessions.md)."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Any

from llmcalc.config import paths
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.records import Record
from llmcalc.core.redaction import redact
from llmcalc.core.transcript import User
from llmcalc.sessions.format import VERSION, as_stored, record_of

_Upgrade = Callable[[Record, dict[str, Any]], Record]


@dataclass(frozen=True)
class SavedSession:
    """A session as it was read."""

    path: Path
    records: list[Record]
    whole: bytes  # the file without a torn last line
    size: int
    damaged: list[int]  # the numbers of lines that could not be read
    version: int  # of its last records

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def warning(self) -> str:
        lines = ", ".join(map(str, self.damaged))
        return lines and f"Left out of {self.path}, as cut short or damaged: line {lines}."


class Session:
    """Appends to a session's file. A failure to write is a warning, and is made good later."""

    def __init__(self, warn: Callable[[str], None], saved: SavedSession | None = None) -> None:
        self._warn = warn
        self.id = saved.id if saved else _new_id()
        self._written = bytearray(saved.whole if saved else b"")
        self._size = saved.size if saved else 0  # of the file as this process last saw it
        self._waiting = b"\n" if saved and not saved.whole.endswith(b"\n") else b""
        if not saved or saved.version != VERSION:  # an older file's lines stay as they are
            self._waiting += _line({"kind": "session", "version": VERSION})
        self._begun = saved is not None
        self._failing = False

    def append(self, record: Record) -> None:
        self._waiting += _line(record)
        self._begun = self._begun or isinstance(record, User)
        if not self._begun:
            return  # a chat in which nothing was asked leaves no file
        try:
            while not self._flush():
                self.id, self._size = _new_id(), 0
                self._waiting, self._written = bytes(self._written) + self._waiting, bytearray()
                self._warn(f"Another chat changed this session, so this one goes on as {self.id}.")
            self._failing = False
        except OSError as error:
            if not self._failing:
                self._warn(
                    f"This chat can't be saved in {paths.sessions_dir()}: {error.strerror}. "
                    "It goes on, and saving is tried again at each step."
                )
            self._failing = True

    def _flush(self) -> bool:
        """Write what is waiting, unless someone else has changed the file."""
        folder = paths.sessions_dir()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        path = folder / f"{self.id}.jsonl"
        if self._size and not path.exists():
            return False
        with open(path, "ab", buffering=0, opener=_owner_only) as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)
            if os.fstat(file.fileno()).st_size != self._size:
                return False
            try:
                if self._size > len(self._written):
                    file.truncate(len(self._written))  # a line torn by a crash or a full disk
                rest = memoryview(self._waiting)
                while rest:
                    rest = rest[file.write(rest) :]
                self._written += self._waiting
                self._waiting = b""
            finally:
                self._size = os.fstat(file.fileno()).st_size
        return True


def saved_paths() -> list[Path]:
    """Every session's file, the one last used first."""
    files = paths.sessions_dir().glob("*.jsonl")
    return sorted(files, key=lambda path: (path.stat().st_mtime_ns, path.name), reverse=True)


def find(wanted: str) -> Path:
    """The file of a session, by "last", its id, or a start or end that only its id has."""
    files = saved_paths()
    if wanted == "last":
        if not files:
            raise LlmcalcError("There is no saved chat to continue.")
        return files[0]
    found = [p for p in files if wanted and (p.stem.startswith(wanted) or p.stem.endswith(wanted))]
    if len(found) != 1:
        problem = f"{len(found)} saved chats match" if found else "No saved chat has the id"
        raise LlmcalcError(f"{problem} '{wanted}'. `llmcalc sessions` lists them.")
    return found[0]


def read(path: Path) -> SavedSession:
    data = path.read_bytes()
    header, *lines = data.split(b"\n")
    version = _version(path, header)
    upgrades = _upgrades(version)
    records, damaged = [], []
    for number, line in enumerate(lines, 2):
        try:
            if not line.strip():
                continue
            fields = json.loads(line)
            if isinstance(fields, dict) and fields.get("kind") == "session":
                version = _version(path, line)
                continue
            record = record_of(fields)
            for older, upgrade in upgrades.items():
                if version <= older:
                    record = upgrade(record, fields)
            records.append(record)
        except (ValueError, RecursionError):
            damaged.append(number)
    torn = len(lines) + 1 in damaged
    whole = data[: data.rfind(b"\n") + 1] if torn else data
    return SavedSession(path, records, whole, len(data), damaged, version)


def _upgrades(version: int) -> dict[int, _Upgrade]:
    """What reads each older format as the next."""
    if version == VERSION:
        return {}
    from llmcalc.sessions.from_format_1 import FromFormat1
    from llmcalc.sessions.from_format_2 import FromFormat2

    return {1: FromFormat1().upgrade, 2: FromFormat2().upgrade}


def _version(path: Path, header: bytes) -> int:
    try:
        version = json.loads(header)["version"]
    except (ValueError, KeyError, TypeError, RecursionError):
        raise LlmcalcError(f"{path} is not a saved chat: its first line has no version.") from None
    if version not in range(1, VERSION + 1):
        raise LlmcalcError(f"{path} has format version {version}. Upgrade llmcalc to open it.")
    return int(version)


def _new_id() -> str:
    return f"{datetime.now():%Y%m%d-%H%M}-{token_hex(3)}"


def _owner_only(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _line(record: object) -> bytes:
    return redact(json.dumps(record, default=as_stored, separators=(",", ":"))).encode() + b"\n"

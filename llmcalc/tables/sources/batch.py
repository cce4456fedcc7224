"""The files of one source, as the worker is told of them."""

import os
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Literal

from llmcalc.tables.model import Remark

Store = Literal["parquet", "duckdb"]  # the formats that can be queried where they lie
Stamp = tuple[int, int]


@dataclass(frozen=True)
class Member:
    name: str  # its path within the folder or archive
    path: Path  # a private copy, or the file itself if it has a stamp
    stamp: Stamp | None = None

    @property
    def has_changed(self) -> bool:
        return self.stamp is not None and stamp_of(self.path) != self.stamp


@dataclass
class Batch:
    members: list[Member] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)  # the cause, by name
    remarks: list[Remark] = field(default_factory=list)


def stamp_of(path: Path) -> Stamp:
    """A file's size and time of change."""
    try:
        status = os.stat(path)
    except OSError:
        return -1, -1
    return status.st_size, status.st_mtime_ns


def store_of(path: str | Path) -> Store | None:
    # By name if possible: closing a file drops every lock that this program holds on it.
    if PurePath(path).suffix.lower() in (".duckdb", ".ddb"):
        return "duckdb"
    with open(path, "rb") as stream:
        start = stream.read(12)
    if start.startswith(b"PAR1") and not start[4:5].isalnum():
        return "parquet"
    return "duckdb" if start[8:] == b"DUCK" and not start.decode("latin-1").isprintable() else None


def partitions_of(name: str) -> list[str]:
    """The folders in a path that are named like year=2024."""
    return [part for part in PurePath(name).parts[:-1] if part.count("=") == 1 and part[0] != "="]


def stem_of(path: str) -> str:
    name = PurePath(path).name
    return PurePath(name[:-3] if name.lower().endswith(".gz") else name).stem

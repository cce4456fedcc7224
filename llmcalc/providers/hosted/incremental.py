"""Caches a value computed from the history, so that each turn processes only the new entries."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from llmcalc.core.transcript import Entry

T = TypeVar("T")


class Incremental(Generic[T]):
    """A value built up entry by entry, and rebuilt only if earlier entries have changed."""

    def __init__(self, start: Callable[[], T], add: Callable[[T, Entry], None]) -> None:
        self._start = start
        self._add = add
        self._built: tuple[list[Entry], T] | None = None

    def of(self, entries: Sequence[Entry]) -> T:
        built, self._built = self._built, None  # an interrupt must not leave it half extended
        if built is None or list(entries[: len(built[0])]) != built[0]:
            built = [], self._start()
        seen, value = built
        for entry in entries[len(seen) :]:
            self._add(value, entry)
            seen.append(entry)
        self._built = built
        return value

    def forget(self) -> None:
        self._built = None

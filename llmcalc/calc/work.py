"""What belongs to the calculation under way: its clock, and its notes on how it was read."""

from __future__ import annotations

import gc
from contextvars import ContextVar
from time import thread_time

from llmcalc.calc.errors import CalcError
from llmcalc.calc.limits import MAX_SECONDS

_MAX_NOTES = 4


class Work:
    """The scope of one calculation. Inside it, `note` and `check_time` refer to this one."""

    def __init__(self, seconds: float = MAX_SECONDS) -> None:
        self.deadline = thread_time() + seconds
        self.notes: list[str] = []

    def __enter__(self) -> Work:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)


class OutOfTimeError(CalcError):
    """The calculation as a whole is refused, so no part of it should carry on."""


class Untimed:
    """A scope whose time does not count, for loading a library."""

    def __enter__(self) -> None:
        self._start = thread_time()

    def __exit__(self, *_: object) -> None:
        if work := _current.get():
            work.deadline += thread_time() - self._start


class Unnoted:
    """A scope whose notes are dropped, for a step that was noted when it was first computed."""

    def __enter__(self) -> None:
        self._work = _current.get()
        self._count = len(self._work.notes) if self._work else 0

    def __exit__(self, *_: object) -> None:
        if self._work:
            del self._work.notes[self._count :]


_current: ContextVar[Work | None] = ContextVar("work", default=None)


def _spare_collections(phase: str, collection: dict[str, int]) -> None:
    """In a large chat, collecting all garbage takes a second. That is not one line's doing."""
    if collection["generation"] == 2 and (work := _current.get()):
        work.deadline += thread_time() * (1 if phase == "stop" else -1)


gc.callbacks.append(_spare_collections)


def note(text: str) -> None:
    """Tell the user of a reading or convention that the result depends on."""
    work = _current.get()
    if work and text not in work.notes and len(work.notes) < _MAX_NOTES:
        work.notes.append(text)


def check_time() -> None:
    work = _current.get()
    if work and thread_time() > work.deadline:
        raise OutOfTimeError("this takes too long to compute; split it into smaller steps")

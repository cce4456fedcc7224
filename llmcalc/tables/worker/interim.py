"""What the worker may say before it replies: how far it is, and that it needs a password."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_TRIES = 3


@dataclass(frozen=True)
class PagesRead:
    """Until the reading is over, the parent allows each page the time of one query."""

    done: int
    total: int  # 0 while the document is being opened
    is_over: bool = False


@dataclass(frozen=True)
class PasswordWanted:
    attempt: int  # how many have failed on this file


def _unheard(message: PagesRead | PasswordWanted) -> str | None:
    return None


# The worker's main loop puts its line to the parent here.
tell_parent: Callable[[PagesRead | PasswordWanted], str | None] = _unheard


@contextmanager
def reading_pages() -> Iterator[Callable[[int, int], object]]:
    """Gives a function to call with the pages read so far, and their total."""
    tell_parent(PagesRead(0, 0))
    try:
        yield lambda done, total: tell_parent(PagesRead(done, total))
    finally:
        tell_parent(PagesRead(0, 0, is_over=True))


def ask_password(attempt: int) -> str | None:
    """The next password to try, or None if there are no more."""
    return tell_parent(PasswordWanted(attempt))


class FilePasswords:
    """The parent's side. They are kept in memory, for other files and for a restarted worker."""

    def __init__(self) -> None:
        self._known = list(filter(None, [os.environ.get("LLMCALC_FILE_PASSWORD")]))
        self._typed = 0  # for the file at hand
        self.before_prompt: Callable[[], None] = lambda: None

    def answer(self, wanted: PasswordWanted) -> str | None:
        if not wanted.attempt:
            self._typed = 0
        if wanted.attempt < len(self._known):
            return self._known[wanted.attempt]
        is_terminal = sys.stdin is not None and sys.stdin.isatty() and sys.stderr.isatty()
        if not is_terminal or self._typed == _TRIES:
            return None
        from getpass import getpass

        self.before_prompt()
        try:
            typed = getpass(
                "Wrong password. Try again: " if self._typed else "The PDF's password: "
            )
        except EOFError:
            return None
        self._typed += 1
        if typed:
            self._known.append(typed)
        return typed or None

"""Keeps what a user's code prints out of standard output, which holds the answer or its JSON."""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Divert the descriptor as well as `sys.stdout`: subprocesses and C code write to that."""
    _flush()
    with ExitStack() as undo:
        with suppress(OSError):  # a closed stream has nothing to protect
            original = os.dup(1)
            undo.callback(os.close, original)
            undo.callback(os.dup2, original, 1)
            os.dup2(2, 1)
        undo.callback(_flush)
        undo.enter_context(redirect_stdout(sys.stderr))
        yield


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.__stdout__)):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.name == "posix":
        import ctypes

        ctypes.CDLL(None).fflush(None)

"""Standard input, output and error, as every command uses them."""

import io
import os
import stat
import sys
from collections.abc import Iterable

from llmcalc.core.redaction import redact


class OutputError(BrokenPipeError):
    """Nothing more can be printed, so the command ends as it does when its pipe is closed."""


class GuardedOutput:
    """A text stream that is never given a secret."""

    def __init__(self, stream: io.TextIOBase) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        try:
            self._stream.write(redact(text) if isinstance(text, str) else text)
        except OSError as error:
            raise OutputError(*error.args) from None
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def flush(self) -> None:
        try:
            self._stream.flush()
        except OSError as error:
            raise OutputError(*error.args) from None

    def __getattr__(self, name: str) -> object:
        return getattr(self._stream, name)


def prepare() -> None:
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        stream = getattr(sys, name)
        if stream is None:
            # It was closed. The next file to be opened must not get its descriptor.
            null = os.open(os.devnull, os.O_RDWR)
            stream = open(null, "w" if descriptor else "r")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            # Another locale cannot print "≈", and one invalid byte of input would be fatal.
            may_have_mark = name == "stdin" and not stream.isatty()
            stream.reconfigure(encoding="utf-8-sig" if may_have_mark else "utf-8", errors="replace")
            setattr(sys, name, GuardedOutput(stream) if descriptor else stream)


def is_redirected() -> bool:
    """Whether standard input is a pipe or a file, and not a terminal or the null device."""
    mode = os.fstat(0).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)


def has_waiting_input() -> bool:
    """Whether standard input holds data now. It depends on timing, so it is only for a hint."""
    if sys.platform == "win32":
        return False
    import fcntl
    import termios

    return is_redirected() and any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))


def discard(descriptor: int) -> None:
    """Drop what is still buffered for a failed stream, or Python would fail again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)

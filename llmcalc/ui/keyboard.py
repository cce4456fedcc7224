"""The keyboard, while no prompt is reading it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from llmcalc.core.text import printable


def ask_yes_or_no(question: str) -> bool:
    """Only a yes typed after the question was put counts."""
    if sys.platform != "win32":
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
    print(f"{printable(question)} [y/N] ", end="", file=sys.stderr, flush=True)
    reply = ""
    try:
        reply = sys.stdin.readline()
    finally:
        if not reply.endswith("\n"):  # Ctrl-C or Ctrl-D
            print(file=sys.stderr)
    return reply.strip().lower() in ("y", "yes")


@contextmanager
def echo_off() -> Iterator[None]:
    """Keys typed ahead wait for the next prompt, and don't garble what is being redrawn."""
    if sys.platform == "win32":
        yield
        return
    import termios

    before = termios.tcgetattr(sys.stdin)
    silent = [*before[:3], before[3] & ~termios.ECHO, *before[4:]]
    try:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, silent)
        yield
    finally:
        termios.tcsetattr(sys.stdin, termios.TCSANOW, before)

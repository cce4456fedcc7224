"""`llmcalc ask`: one question."""

import os
import sys
from typing import Annotated, Any

import typer

from llmcalc.cli.options import ChatOptions, open_dialogue, with_options
from llmcalc.cli.parser import Parser, takes_stdin
from llmcalc.core.errors import UsageError

__all__ = ["Parser", "command"]


@with_options
def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUESTION", help="Without it, standard input is the question."),
    ] = None,
    **given: Any,
) -> None:
    """Answer one question."""
    options = ChatOptions(**given)
    question = " ".join(word.strip(" ") for word in words) if words else _read_question(options)
    is_unread = bool(words) and not takes_stdin(options.files)
    try:
        with open_dialogue(options) as dialogue:
            raise typer.Exit(dialogue.ask(question))
    finally:
        if is_unread and _has_waiting_input():  # last, as a slow program may only now have written
            print("note: standard input was not read; add -f - to load it", file=sys.stderr)


def _has_waiting_input() -> bool:
    """Whether a pipe or file on standard input holds data. None of it is taken."""
    try:
        import fcntl
        import termios

        return not os.isatty(0) and any(fcntl.ioctl(0, termios.FIONREAD, bytes(4)))
    except (ImportError, OSError):  # Windows; or it is closed, or /dev/null
        return False


def _read_question(options: ChatOptions) -> str:
    if takes_stdin(options.files):
        raise UsageError("With -f -, standard input is the file: give the question as an argument.")
    if sys.stdin.isatty():
        print("Type the question, then Ctrl-D on a line of its own.", file=sys.stderr)
    return sys.stdin.read().removeprefix("\ufeff")

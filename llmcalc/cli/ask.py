"""`llmcalc ask`: one question."""

import sys
from typing import Annotated, Any

import typer

from llmcalc.cli.options import ChatOptions, open_dialogue, with_options
from llmcalc.cli.parser import Parser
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
    question = " ".join(word.strip() for word in words) if words else _read_question(options)
    with open_dialogue(options) as dialogue:
        raise typer.Exit(dialogue.ask(question))


def _read_question(options: ChatOptions) -> str:
    if "-" in (options.files or ()):
        raise UsageError("With -f -, standard input is the file: give the question as an argument.")
    if sys.stdin.isatty():
        print("Type the question, then Ctrl-D on a line of its own.", file=sys.stderr)
    return sys.stdin.read().removeprefix("\ufeff")

"""`llmcalc chat`: the REPL, or one prompt a line from a pipe."""

import sys
from typing import Any

import typer

from llmcalc.cli.options import ChatOptions, open_dialogue, with_options
from llmcalc.cli.parser import takes_stdin
from llmcalc.core.errors import UsageError


@with_options
def command(**given: Any) -> None:
    """Hold a conversation. Piped in, each line is a prompt or a slash command."""
    options = ChatOptions(**given)
    if takes_stdin(options.files):
        raise UsageError("A chat reads its prompts from standard input, so -f - works only in ask.")
    interactive = sys.stdin.isatty()
    with open_dialogue(options, interactive=interactive) as dialogue:
        if not interactive:
            raise typer.Exit(dialogue.take_all(line.removeprefix("\ufeff") for line in sys.stdin))
        from llmcalc.ui.repl import run_repl

        run_repl(dialogue)

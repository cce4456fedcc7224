"""`llmcalc ask`: one question."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from llmcalc.cli.options import ChatOptions, open_dialogue, with_options
from llmcalc.cli.parser import Parser, takes_stdin
from llmcalc.cli.streams import has_waiting_input
from llmcalc.core.errors import LlmcalcError, UsageError, in_words
from llmcalc.core.text import printable

if TYPE_CHECKING:
    from llmcalc.chat.conversation import Conversation

__all__ = ["Parser", "command"]


@with_options
def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="QUESTION", help="Without it, standard input is the question."),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="Also write a report, a table or a chart."
        ),
    ] = None,
    **given: Any,
) -> None:
    """Answer one question."""
    options = ChatOptions(**given)
    if output:
        from llmcalc.reports.export import check_name

        check_name(output, is_chat=True)
    question = " ".join(word.strip(" ") for word in words) if words else _read_question(options)
    is_unread = bool(words) and not takes_stdin(options.files)
    try:
        with open_dialogue(options) as dialogue:
            code = dialogue.ask(question)
            if output and code in (0, 3) and not _export(dialogue.chat, output.expanduser()):
                code = 1
            raise typer.Exit(code)
    finally:
        if is_unread and has_waiting_input():  # last, as a slow program may only now have written
            print("note: standard input was not read; add -f - to load it", file=sys.stderr)


def _export(chat: "Conversation", path: Path) -> bool:
    """It reports on standard error, so that --json still prints one object."""
    from llmcalc.reports.export import export_chat

    try:
        written = export_chat(path, chat.records, chat.graph, chat.workspace, chat.session_id)
    except (LlmcalcError, OSError) as error:
        print(printable(f"llmcalc: {in_words(error)}"), file=sys.stderr)
        return False
    print(printable(written), file=sys.stderr)
    return True


def _read_question(options: ChatOptions) -> str:
    if takes_stdin(options.files):
        raise UsageError("With -f -, standard input is the file: give the question as an argument.")
    if sys.stdin.isatty():
        print("Type the question, then Ctrl-D on a line of its own.", file=sys.stderr)
    return sys.stdin.read().removeprefix("\ufeff")

"""`llmcalc ask`: one question."""

import re
import sys
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from llmcalc.cli.options import Options, open_dialogue, with_options
from llmcalc.errors import UsageError

_OPTION = re.compile(r"--([A-Za-z][\w-]*(=.*)?)?|-[ct]*([mf][\w./~:@\\-]*|[A-Za-z])?", re.DOTALL)


class Parser(TyperCommand):
    """Takes `-5+3` and `-5*cos(1)` as questions, where Typer would see -5 and -c."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.ignore_unknown_options = False
        options = (param for param in self.params if isinstance(param, TyperOption))
        take_values = {name for option in options if not option.is_flag for name in option.opts}
        shielded = [
            f" {arg}"
            if arg.startswith("-") and before not in take_values and not _OPTION.fullmatch(arg)
            else arg
            for before, arg in pairwise(["", *args])
        ]
        return super().parse_args(ctx, shielded)


@with_options
def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[QUESTION]", help="Without it, standard input is the question."),
    ] = None,
    **given: Any,
) -> None:
    """Answer one question."""
    options = Options(**given)
    question = " ".join(word.strip() for word in words) if words else _read_question(options)
    with open_dialogue(options) as dialogue:
        raise typer.Exit(dialogue.ask(question))


def _read_question(options: Options) -> str:
    if "-" in (options.files or ()):
        raise UsageError("With -f -, standard input is the file: give the question as an argument.")
    if sys.stdin.isatty():
        print("Type the question, then Ctrl-D on a line of its own.", file=sys.stderr)
    return sys.stdin.read().removeprefix("\ufeff")

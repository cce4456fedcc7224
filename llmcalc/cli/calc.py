"""`llmcalc calc`, for help, completion and wrong usage. quick_calc.py does the work."""

from typing import Annotated

import typer

from llmcalc.calc.limits import MAX_SHOWN_DIGITS
from llmcalc.cli import quick_calc
from llmcalc.cli.parser import Parser
from llmcalc.core.errors import UsageError

__all__ = ["Parser", "command"]


def command(
    expression: Annotated[
        list[str] | None,
        typer.Argument(help="Without one, each line of standard input.", show_default=False),
    ] = None,
    digits: Annotated[
        int,
        typer.Option(min=1, max=MAX_SHOWN_DIGITS, help="Significant digits of a rounded result."),
    ] = quick_calc.DEFAULT_DIGITS,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Calculate without a model: llmcalc calc "15% of 80"."""
    words = expression or []
    if unknown := next(filter(quick_calc.is_option, words), None):
        raise UsageError(f"calc has no option {unknown}; see llmcalc calc --help")
    raise typer.Exit(quick_calc.calculate(words, digits, as_json=as_json))

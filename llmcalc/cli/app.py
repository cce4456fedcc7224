"""Puts the commands together, and turns their failures into one line and an exit code."""

import json
import os
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from llmcalc import __version__
from llmcalc.cli.parser import FilesParser
from llmcalc.core.database_urls import hide_passwords
from llmcalc.core.errors import LlmcalcError, UsageError, in_words
from llmcalc.core.text import printable

COMMANDS = (
    "chat",
    "ask",
    "calc",
    "sql",
    "run",
    "check",
    "sessions",
    "replay",
    "eval",
    "mcp",
    "config",
)


def run(argv: list[str]) -> int:
    for argument in argv:  # a usage error may repeat it
        hide_passwords(argument)
    argv = _with_command(argv)
    # Only the command asked for is imported.
    app = build(argv[:1] if argv and argv[0] in COMMANDS else list(COMMANDS))
    try:
        app(argv, prog_name="llmcalc", obj="--json" in argv)
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else int(stop.code is not None)
    except BrokenPipeError:
        raise
    except (LlmcalcError, OSError) as error:
        if "--json" in argv:
            _print_failure(in_words(error))
        print(f"llmcalc: {printable(in_words(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    return 0


def _with_command(argv: list[str]) -> list[str]:
    """With options or a file and no command, a chat is meant."""
    if not argv:
        return ["chat"] if sys.stdin.isatty() else []
    first = argv[0]
    if first == "help":
        return [*argv[1:2], "--help"]
    if first.startswith("-") and first not in ("--help", "--version"):
        return ["chat", *argv]
    if first not in COMMANDS and os.path.isfile(first):
        return ["chat", "-f", *argv]
    return argv


class _Group(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """With --json, usage errors such as a mistyped option are printed as JSON too."""
        try:
            return super().invoke(ctx)
        except typer.TyperException as error:
            if ctx.obj:
                _print_failure(error.format_message())
            raise


def _print_failure(message: str) -> None:
    print(json.dumps({"status": "error", "error": message}))


def build(names: list[str]) -> typer.Typer:
    app = typer.Typer(
        cls=_Group,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["--help"]},
    )
    app.callback()(_root)
    for name in names:
        module = import_module(f"llmcalc.cli.{name}")
        # A command whose argument may start with a minus sign has its own parser.
        app.command(name, cls=getattr(module, "Parser", FilesParser))(module.command)
    return app


def _print_version(asked: bool) -> None:
    if asked:
        print(f"llmcalc {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """A chat for numbers: the model decides what to compute, and llmcalc computes it exactly."""

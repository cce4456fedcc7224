"""The options that `ask` and `chat` share, and the function that opens a chat from them."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Option

from llmcalc.cli import reading
from llmcalc.core.errors import LlmcalcError, UsageError

if TYPE_CHECKING:
    from llmcalc.ui.dialogue import Dialogue


@dataclass(frozen=True)
class ChatOptions:
    """None (False for a flag) means not given: the environment and config files then apply."""

    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="PROVIDER:NAME", help="The model, or just a provider."),
    ] = None
    base_url: Annotated[
        str | None, Option("--base-url", metavar="URL", help="The provider's endpoint.")
    ] = None
    tool_mode: Annotated[
        Literal["auto", "native", "prompted", "worksheet"] | None,
        Option("--tool-mode", help="How the model is offered tools."),
    ] = None
    verify: Annotated[
        bool | None,
        Option("--verify/--no-verify", help="Solve each question twice, and compare the results."),
    ] = None
    verify_model: Annotated[
        str | None,
        Option("--verify-model", metavar="PROVIDER:NAME", help="The model that solves it again."),
    ] = None
    strict: Annotated[
        bool | None,
        Option("--strict/--no-strict", help="Exit with 3 on a doubt.  [default: strict]"),
    ] = None
    no_direct: Annotated[
        bool, Option("--no-direct", help="Send plain calculations to the model too.")
    ] = False
    files: Annotated[
        list[str] | None,
        Option("--file", "-f", metavar="FILE", help="Load a file or URL as tables. Repeatable."),
    ] = None
    servers: reading.Servers = None
    go_on: Annotated[bool, Option("--continue", "-c", help="Continue the last chat.")] = False
    resume: Annotated[
        str | None, Option("--resume", metavar="ID", help="Continue a saved chat.")
    ] = None
    no_save: Annotated[bool, Option("--no-save", help="Keep no session or history.")] = False
    tools: Annotated[
        list[str] | None,
        Option("--tools", metavar="FILE.py", help="Offer this file's functions as tools."),
    ] = None
    web: Annotated[bool, Option("--web", help="Let the model search and fetch pages.")] = False
    max_steps: Annotated[
        int | None,
        Option("--max-steps", metavar="N", help="Most requests in a working.  [default: 12]"),
    ] = None
    config: Annotated[
        Path | None, Option("--config", metavar="FILE", help="Read settings from this file.")
    ] = None
    debug: Annotated[
        bool, Option("--debug", help="Dump the whole transcript to standard error.")
    ] = False
    as_json: Annotated[bool, Option("--json", help="Print one JSON object a line.")] = False
    terse: Annotated[bool, Option("--terse", "-t", help="The answer alone, no panels.")] = False
    encoding: reading.Encoding = None
    separator: reading.Separator = None
    header_row: reading.HeaderRow = None
    decimal_mark: reading.DecimalMark = None
    date_order: reading.DateOrder = None

    def as_settings(self) -> dict[str, Any]:
        from llmcalc.config.settings import Settings

        verify = True if self.verify is None and self.verify_model else self.verify
        names = {field.name for field in fields(self)} & Settings.model_fields.keys()
        return {name: getattr(self, name) for name in names} | {
            "tools": self.tools or None,
            "web": self.web or None,
            "verify": {True: "always", False: "never", None: None}[verify],
            "direct": False if self.no_direct else None,
            "save": False if self.no_save else None,
        }


def with_options(command: Callable[..., None]) -> Callable[..., None]:
    """Have Typer pass the fields of `ChatOptions` as the command's keyword arguments."""
    *own, _keywords = inspect.signature(command).parameters.values()
    parameters = [*own, *inspect.signature(ChatOptions).parameters.values()]
    command.__dict__["__signature__"] = inspect.Signature(parameters)
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


@contextmanager
def open_dialogue(options: ChatOptions, *, interactive: bool = False) -> Iterator["Dialogue"]:
    """Start the chat. With --json, a failure or an interrupt still prints an answer's object."""
    from llmcalc.chat.conversation import Conversation
    from llmcalc.config.loading import load_settings
    from llmcalc.ui.dialogue import Dialogue
    from llmcalc.ui.display import Display

    display = Display(as_json=options.as_json, terse=options.terse, owns_keyboard=interactive)
    try:
        if options.go_on and options.resume:
            raise UsageError("Give either --continue or --resume, not both.")
        resume = "last" if options.go_on else options.resume
        is_slow = options.files or options.servers or options.tools or resume
        with display.busy("loading") if is_slow else nullcontext():
            settings = load_settings(options.as_settings(), options.config)
            chat = Conversation(
                settings=settings,
                files=reading.sources(options.files, options.servers, settings),
                resume=resume,
                on_event=display.on_event,
                confirm=display.confirm if sys.stdin.isatty() and sys.stderr.isatty() else None,
            )
        with chat:
            yield Dialogue(chat, display, debug=options.debug, strict=settings.strict)
    except LlmcalcError as error:
        display.error(str(error))
        raise typer.Exit(2 if isinstance(error, UsageError) else 1) from None
    except KeyboardInterrupt:
        display.error("interrupted")
        raise typer.Exit(130) from None

"""Tab completion: commands, paths, and the names that the chat knows."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion, PathCompleter
from prompt_toolkit.document import Document

from llmcalc.calc import function_names
from llmcalc.chat.conversation import Conversation
from llmcalc.config.definitions import stored
from llmcalc.core.errors import LlmcalcError
from llmcalc.providers import PRESETS
from llmcalc.ui.commands import COMMAND, COMMANDS

_LAST_WORD = re.compile(r"(?<!\w)[^\W\d]\w*$")


class ChatCompleter(Completer):
    def __init__(self, chat: Conversation) -> None:
        self._chat = chat

    def get_completions(
        self, document: Document, complete_event: CompleteEvent
    ) -> Iterator[Completion]:
        typed = document.text_before_cursor
        command = COMMAND.fullmatch(typed)
        name, argument = (command["name"], command["argument"]) if command else ("", "")
        if argument is None:
            yield from _matching(typed, ((f"/{n}", c.summary) for n, c in COMMANDS.items()))
        elif not complete_event.completion_requested:
            return  # only the list of commands opens by itself
        elif name in ("load", "export", "save", "open", "check"):
            paths = PathCompleter(expanduser=True)
            for path in paths.get_completions(Document(argument), complete_event):
                slash = "/" if path.display_text.endswith("/") else ""
                yield Completion(path.text + slash, display=path.display)
        elif name == "memory":
            yield from _matching(argument, [("add", ""), ("forget", "")])
        elif name == "model":
            providers = [*PRESETS, *self._chat.settings.providers, "local"]
            yield from _matching(argument, [(provider, "") for provider in providers])
        elif word := _LAST_WORD.search(typed[-200:]):
            yield from _matching(word[0], self._names(name))

    def _names(self, command: str) -> Iterator[tuple[str, str]]:
        if command not in ("sql", "tables", "help"):
            yield from ((name, "variable") for name in self._chat.workspace.calculator.variables())
        if command != "help":
            for table in self._chat.tables:
                yield table.name, "table"
                yield from ((column.name, f"column of {table.name}") for column in table.columns)
        if self._chat.tables and command not in ("help", "tables"):
            with suppress(LlmcalcError):  # a query reports a fault in the file
                yield from ((name, "definition") for name in stored().named)
        if command not in ("sql", "tables"):
            yield from ((name, "function") for name in function_names())


def _matching(start: str, candidates: Iterable[tuple[str, str]]) -> Iterator[Completion]:
    for name, meaning in dict(candidates).items():
        if name.lower().startswith(start.lower()):
            yield Completion(name, -len(start), display_meta=meaning)

"""The line editor, with its history, preview and toolbar."""

import asyncio
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.buffer import Buffer
from prompt_toolkit.filters import is_done, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.layout.processors import AfterInput, ConditionalProcessor, TabsProcessor
from prompt_toolkit.output import create_output
from prompt_toolkit.styles import Style

from llmcalc.chat.conversation import Conversation
from llmcalc.config import paths
from llmcalc.core.database_urls import hide_passwords
from llmcalc.core.text import counted, printable
from llmcalc.ui.completion import ChatCompleter
from llmcalc.ui.working import usage_text

# Only the terminal's own colours, so that it suits a light or a dark theme.
_STYLE = {
    "prompt": "ansicyan bold",
    "preview": "dim",
    "bottom-toolbar": "noreverse dim",
    "completion-menu": "bg:default fg:default",
    "completion-menu.completion.current": "bg:default fg:ansicyan reverse",
    "completion-menu.meta.completion": "bg:default fg:default dim",
    "completion-menu.meta.completion.current": "bg:default fg:default nodim",
    "scrollbar.background": "bg:default",
    "scrollbar.button": "bg:ansibrightblack",
}
_LONGEST_PREVIEW = 60


class Prompt:
    def __init__(self, chat: Conversation) -> None:
        self._chat = chat
        self._preview = ""
        self._session: PromptSession[str] = PromptSession(
            [("class:prompt", "› ")],
            multiline=True,
            prompt_continuation="  ",
            key_bindings=_key_bindings(),
            history=_PrivateHistory(chat.settings.save),
            completer=ChatCompleter(chat),
            reserve_space_for_menu=5,
            input_processors=[
                TabsProcessor(tabstop=8, char1=" ", char2=" "),
                ConditionalProcessor(AfterInput(self._shown_preview), ~is_done),
            ],
            bottom_toolbar=lambda: toolbar(chat, self._session.output.get_size().columns),
            style=Style.from_dict(_STYLE),
            output=create_output(sys.stderr),
            enable_suspend=True,
        )
        self._session.default_buffer.on_text_changed += self._text_changed

    def read(self) -> str:
        """Raises KeyboardInterrupt on Ctrl-C, and EOFError on Ctrl-D."""
        self._preview = ""
        return self._session.prompt()

    def after_first_drawn(self, action: Callable[[], None]) -> None:
        def once(_: object) -> None:
            self._session.app.after_render -= once
            action()

        self._session.app.after_render += once

    def _shown_preview(self) -> StyleAndTextTuples:
        return [("class:preview", self._preview)]

    def _text_changed(self, buffer: Buffer) -> None:
        self._preview = ""
        if self._chat.settings.direct and self._session.app.is_running:
            self._session.app.create_background_task(self._work_out(buffer, buffer.text))

    async def _work_out(self, buffer: Buffer, text: str) -> None:
        await asyncio.sleep(0.05)
        if buffer.text != text or "\n" in text:
            return
        result = await asyncio.to_thread(self._chat.workspace.calculator.preview, text)
        if result and buffer.text == text and len(result) <= _LONGEST_PREVIEW:
            self._preview = f"  {result}" if result.startswith("≈") else f"  = {result}"
            self._session.app.invalidate()


def toolbar(chat: Conversation, width: int) -> str:
    """Model, tables, tokens and cost. Names give way to figures when there is no room."""
    model, tables = printable(chat.provider.name), chat.tables
    usage = usage_text(chat.usage) if chat.usage.requests else "0 tokens"
    how_many = counted(len(tables), "table") if tables else ""
    for names in (printable(", ".join(table.name for table in tables)), how_many):
        rest = "".join(f" · {part}" for part in (names, usage) if part)
        if len(model + rest) < width:
            return model + rest
    room = width - len(rest) - 2
    return f"{model[:room]}…{rest}" if room > 0 else usage


def _key_bindings() -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def send(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if buffer.text.endswith("\\") and buffer.document.is_cursor_at_the_end:
            buffer.delete_before_cursor()
            buffer.insert_text("\n")
        else:
            buffer.validate_and_handle()

    @keys.add("escape", "enter", filter=~is_searching)
    def add_line(event: KeyPressEvent) -> None:
        event.current_buffer.insert_text("\n")

    return keys


class _PrivateHistory(FileHistory):
    """Only its owner can read it. With `save` off it is read, and not added to."""

    def __init__(self, save: bool) -> None:
        super().__init__(paths.history_file())
        self._save = save

    def load_history_strings(self) -> Iterable[str]:
        try:
            return super().load_history_strings()
        except OSError:
            return []

    def store_string(self, string: str) -> None:
        hide_passwords(string)
        if not self._save:
            return
        path = paths.history_file()
        with suppress(OSError):  # a full disk must not lose the line that was just typed
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
            path.chmod(0o600)
            super().store_string(printable(string))

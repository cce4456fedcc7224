"""The chat on a terminal."""

import sys
from contextlib import suppress
from importlib import import_module
from threading import Thread

from prompt_toolkit import print_formatted_text
from prompt_toolkit.formatted_text import FormattedText

from llmcalc import __version__
from llmcalc.chat.conversation import Conversation
from llmcalc.core.text import counted
from llmcalc.providers import warm_up
from llmcalc.ui.commands import Leave, tables_in_brief
from llmcalc.ui.dialogue import Dialogue
from llmcalc.ui.prompt import Prompt


def run_repl(dialogue: Dialogue) -> None:
    chat, display = dialogue.chat, dialogue.display
    dialogue.offers_readings = True
    _greet(dialogue)
    prompt = Prompt(chat)
    prompt.after_first_drawn(Thread(target=_warm_up, args=(chat,), daemon=True).start)
    with suppress(EOFError, Leave):
        while True:
            with suppress(KeyboardInterrupt):  # at the prompt, Ctrl-C only clears the line
                if (line := prompt.read()).strip():
                    _take(dialogue, line)
    if chat.session_id and chat.answers:
        display.screen.note(f"To go on: llmcalc chat --resume {chat.session_id}")


def _take(dialogue: Dialogue, line: str) -> None:
    try:
        dialogue.take(line)
        if dialogue.readings:
            dialogue.display.screen.note("Enter 1 or 2 to choose a reading, or ask something else.")
    except KeyboardInterrupt:
        dialogue.display.screen.settle()
        dialogue.display.screen.note("Interrupted.")
    print(file=sys.stderr)


def _greet(dialogue: Dialogue) -> None:
    chat = dialogue.chat
    banner = [("bold", "llmcalc"), ("dim", f" {__version__} · ask or calculate · /help")]
    print_formatted_text(FormattedText(banner), file=sys.stderr)
    if chat.tables:
        dialogue.display.screen.note(f"Tables: {tables_in_brief(chat.tables)}")
    if chat.answers:
        earlier = counted(len(chat.answers), "answer")
        dialogue.display.screen.note(f"Resumed {chat.session_id}, with {earlier}. The last:")
        dialogue.display.answer(chat.answers[-1])
    print(file=sys.stderr)


def _warm_up(chat: Conversation) -> None:
    """Import what the first answer will need, while the user types."""
    import_module("llmcalc.tracing")
    import_module("llmcalc.ui.live_screen")
    warm_up(chat.provider)

"""Lets a long chat go on: the oldest turns give way to a list of what they computed.

The program writes that list. A summary written by the model could miscopy a number.
"""

from collections.abc import Sequence
from textwrap import shorten

from llmcalc.chat.history import History
from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Entry, Note, Step, User
from llmcalc.events import Notice
from llmcalc.providers import context_window
from llmcalc.tools.workspace import Workspace

_FULL = 0.8  # of the context window
_QUESTIONS_LISTED = 8
_VARIABLES_LISTED = 40


def nearly_full(history: History, model: str, settings: Settings) -> bool:
    if history.context_tokens < 1000 and not settings.context_tokens:
        return False  # no model is this small, and looking up its window takes time
    window = settings.context_tokens or context_window(model)
    return window is not None and history.context_tokens > _FULL * window


def compact(history: History, workspace: Workspace) -> bool:
    """Set aside the older half or more. False if only the current turn is left."""
    context = history.context
    starts = [i for i, entry in enumerate(context) if isinstance(entry, User)]
    if len(starts) < 2:
        return False
    sizes = [_size(entry) for entry in context]
    half = sum(sizes) / 2
    cut = next((i for i in starts[1:] if sum(sizes[i:]) <= half), starts[-1])
    summary = _summary(context[:cut], workspace.calculator.variables())
    history.append(Note("summary", summary, keeps=len(context) - cut))
    workspace.emit(
        Notice(
            "This chat is near the model's context limit, so the model no longer sees its oldest "
            "turns. Variables, results, tables and recent turns are kept."
        )
    )
    return True


def _size(entry: Entry) -> int:
    if not isinstance(entry, Step):
        return len(entry.text)
    return len(entry.reply.text) + sum(len(c.arguments) + len(r.text) for c, r in entry.exchanges)


def _summary(dropped: Sequence[Entry], variables: dict[str, str]) -> str:
    turns: list[str] = []
    for entry in dropped:
        if isinstance(entry, User):
            turns.append(f"- {_brief(entry.text)}")
        elif isinstance(entry, Step) and turns:
            values = [value for result in entry.results for value in result.values]
            turns[-1] += "".join(f" | {v.name}: {_brief(v.text)}" for v in values[-2:])
    lines = ["Older turns were set aside to save room. Their named results still work."]
    lines += ["The last of them, with results:", *turns[-_QUESTIONS_LISTED:]]
    if variables:
        named = [f"{name}: {_brief(text)}" for name, text in variables.items()]
        lines.append(f"Variables: {'; '.join(named[-_VARIABLES_LISTED:])}")
    return "\n".join(lines)


def _brief(text: str) -> str:
    return shorten(text[:1000], 120, placeholder=" …")  # by whole words, so no number is cut

"""Checks reports from start to end. `check` is public, and docs/check.md describes it."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import localcontext
from pathlib import Path
from typing import TYPE_CHECKING

from llmcalc.audit.blocks import Block
from llmcalc.audit.findings import CheckedReport
from llmcalc.audit.itself import examine
from llmcalc.audit.reading.files import blocks_of_text, read_report
from llmcalc.audit.verdicts import verdicts
from llmcalc.config.settings import Settings
from llmcalc.core.errors import UsageError
from llmcalc.events import Confirm, Emit, Event, Notice, Progress

if TYPE_CHECKING:
    from llmcalc.audit.data import Answering
    from llmcalc.chat.conversation import Conversation
    from llmcalc.providers.base import Provider

_PRECISION = 120  # digits: no sum or product of figures is rounded


def check(
    report: str | os.PathLike[str] | None = None,
    *,
    text: str | None = None,
    files: Iterable[str | os.PathLike[str]] = (),
    model: "str | Provider | None" = None,
    settings: Settings | None = None,
    on_event: Emit | None = None,
) -> CheckedReport:
    """Check the figures of a file, or of `text`. Only `files`, the data, need a model."""
    if (report is None) == (text is None):
        raise UsageError("Give either a report's path, or its text as text=.")
    settings, emit = settings or Settings(save=False), on_event or (lambda event: None)
    name = "text" if report is None else os.fspath(report)
    blocks = (
        read_report(Path(name).expanduser(), settings, emit)
        if text is None
        else blocks_of_text(text)
    )
    with asking([os.fspath(file) for file in files], model, settings, emit) as source:
        return check_blocks(name, blocks, source, emit)


def check_in_chat(path: Path, chat: "Conversation") -> CheckedReport:
    """Against the chat's tables too, if it has any. The chat itself hears nothing of it."""
    workspace, settings = chat.workspace, chat.settings
    blocks = read_report(path, settings, workspace.emit)
    loaded = (workspace.database.find(table.name) for table in chat.tables)
    files = list(dict.fromkeys(one.source for one in loaded))
    with asking(files, chat.provider, settings, workspace.emit) as source:
        return check_blocks(str(path), blocks, source, workspace.emit)


def check_blocks(
    name: str, blocks: Sequence[Block], source: "Answering | None", emit: Emit
) -> CheckedReport:
    with localcontext(prec=_PRECISION):
        examined = examine(blocks, emit)
        from_data = {}
        if source:
            from llmcalc.audit.data import against_data
            from llmcalc.audit.questions import blanks

            from_data = against_data(list(blanks(examined)), source, emit)
        figures = verdicts(examined.figures, examined.ties, from_data)
    return CheckedReport(name, tuple(figures), tuple(blocks))


@contextmanager
def asking(
    files: Sequence[str],
    model: "str | Provider | None",
    settings: Settings,
    emit: Emit,
    confirm: Confirm | None = None,
) -> "Iterator[Answering | None]":
    """A chat over the data that has seen nothing of the report, if there is any data."""
    if not files:
        yield None
        return
    from llmcalc.audit.data import ModelSource
    from llmcalc.chat.conversation import Conversation

    def news(event: Event) -> None:
        if isinstance(event, Notice | Progress):
            emit(event)

    # A report is someone else's text, so the model that reads it gets no web and no tools of yours.
    fixed = {"verify": "always", "save": False, "direct": False, "web": False, "tools": []}
    with Conversation(
        model,
        files=files,
        settings=settings.model_copy(update=fixed),
        on_event=news,
        confirm=confirm,
    ) as chat:
        chat.workspace.confirm = None  # nor may it propose a memory or a definition
        yield ModelSource(chat)

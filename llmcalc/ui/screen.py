"""Standard error as a log: the working and the notes, with no escape codes and no wrapping."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, TextIO

from llmcalc.core.text import printable
from llmcalc.core.transcript import ToolCall, ToolResult
from llmcalc.events import Progress
from llmcalc.ui.tables import tabbed_lines
from llmcalc.ui.working import Line, call_lines, table_caption

Tone = Literal["quiet", "warning", "error"]
DOT = " · "


class Screen:
    """A log shows only what is finished. `LiveScreen` also shows what is under way."""

    def __init__(self) -> None:
        self._tenths: dict[str, int] = {}

    def waiting(self, label: str) -> None:
        """Something slow has begun, and any draft is void."""

    def draft(self, text: str) -> None:
        """More unchecked text has arrived."""

    def call_started(self, call: ToolCall) -> None:
        """A tool is running."""

    def settle(self) -> None:
        """Take down whatever is under way."""

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Take down whatever is under way, and put it back afterwards."""
        yield

    def progress(self, progress: Progress) -> None:
        tenths = 10 * progress.done // max(progress.total, 1)
        if self._tenths.get(progress.label) != tenths:
            self._tenths[progress.label] = tenths
            self.note(f"{progress.label}: {tenths * 10}%")

    def call_finished(self, call: ToolCall, result: ToolResult) -> None:
        lines = call_lines(call, result)
        if table := result.table:
            rows = tabbed_lines(table.columns, table.rows)
            lines += [Line(text=text) for text in (*rows, table_caption(table))]
        elif result.chart:
            from llmcalc.ui.charts import plain_chart

            lines = [Line(text=text) for text in plain_chart(result.chart)]
        self.panel(call.name, lines)

    def panel(self, title: str, lines: list[Line]) -> None:
        body = "\n".join(map(str, lines)).replace("\n", "\n  ")
        self.note(f"{title}:\n  {body}")

    def note(self, text: str, tone: Tone = "quiet") -> None:
        self.dump(text)

    def facts(self, parts: list[str], tone: Tone = "quiet") -> None:
        """A row of short notes."""
        self.note(DOT.join(parts), tone)

    def dump(self, text: str) -> None:
        """Print text as it is, with no wrapping or style."""
        with self.paused():
            print(printable(text), file=sys.stderr, flush=True)


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"

"""What goes where: answers to standard output, and everything else to standard error."""

import json
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import cached_property
from typing import Any

from llmcalc import events
from llmcalc.chat.readings import Reading, readings_of
from llmcalc.core.answer import Answer
from llmcalc.core.text import printable
from llmcalc.core.transcript import Reply
from llmcalc.ui.keyboard import ask_yes_or_no
from llmcalc.ui.screen import Screen, Tone, is_terminal
from llmcalc.ui.tables import print_table
from llmcalc.ui.working import Line, call_lines, computed, marked, usage_text


class Display:
    def __init__(
        self, *, as_json: bool = False, terse: bool = False, owns_keyboard: bool = False
    ) -> None:
        self.as_json = as_json
        self._terse = terse or as_json
        self._owns_keyboard = owns_keyboard
        self._shows_calls = not self._terse
        self._doing = "asking"

    @cached_property
    def screen(self) -> Screen:
        if not is_terminal(sys.stderr):
            return Screen()
        from llmcalc.ui.live_screen import LiveScreen

        return LiveScreen(owns_keyboard=self._owns_keyboard)

    @contextmanager
    def busy(self, label: str, *, panels: bool = True) -> Iterator[None]:
        """Show a spinner, and keep what a user's tool may print off standard output."""
        self._shows_calls = panels and not self._terse
        self._doing = "asking"
        try:
            self.screen.waiting(label)
            with redirect_stdout(sys.stderr):
                yield
        finally:
            self.screen.settle()

    def on_event(self, event: events.Event) -> None:
        match event:
            case events.Notice(text):
                self.screen.note(text)
            case events.Progress():
                self.screen.progress(event)
            case events.Prompting():
                self.screen.settle()
            case events.Requested(model):
                self.screen.waiting(f"{self._doing} {model}")
            case events.Checking(answer) if not self.as_json:
                self._checking(answer)
            case _ if not self._shows_calls:
                pass
            case events.Drafted(text):
                self.screen.draft(text)
            case events.Replied(reply):
                self._replied(reply)
            case events.CallStarted(call):
                self.screen.call_started(call)
            case events.CallFinished(call, result):
                self.screen.call_finished(call, result)

    def confirm(self, question: str) -> bool:
        with self.screen.paused():
            return ask_yes_or_no(question)

    def answer(self, answer: Answer) -> None:
        if self.as_json:
            self.json(answer.to_dict())
            return
        if answer.text:
            self._print_prose(marked(answer), spaced=not (self._terse or _is_direct(answer)))
        for number, citation in enumerate(answer.citations, 1):
            self.screen.note(" ".join(filter(None, (f"[{number}]", citation.title, citation.url))))
        if answer.status != "ok" and (self._terse or not _is_direct(answer)):
            self._explain(answer)  # a direct answer's panel has said it all
        if not self._terse:
            readings = readings_of(answer)
            if not readings or any("\n" in reading.text for reading in readings):
                self._show_others(answer)
            if readings:
                self._show_readings(readings)
        if not self._terse or answer.is_questioned:
            self._sign_off(answer)

    def text(self, text: str) -> None:
        """Print what a command was asked for."""
        if is_terminal(sys.stdout):
            from llmcalc.ui.terminal import print_text

            print_text(text)
        else:
            print(printable(text), flush=True)

    def table(self, columns: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        print_table(columns, rows)
        sys.stdout.flush()

    def fits(self, columns: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
        """Whether each row of this table can have one line."""
        if self.as_json or not is_terminal(sys.stdout):
            return True
        widths = (2 + max(map(len, column)) for column in zip(columns, *rows, strict=True))
        return sum(widths) - 2 <= shutil.get_terminal_size().columns

    def json(self, fields: dict[str, Any]) -> None:
        line = json.dumps(fields, ensure_ascii=False)
        if not line.isprintable():
            line = "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in line)
        print(line, flush=True)

    def error(self, message: str) -> None:
        if self.as_json:
            self.json(Answer("", "error", error=message).to_dict())
        else:
            self.screen.note(f"error: {message}", "error")

    def _replied(self, reply: Reply) -> None:
        self.screen.settle()
        if reply.searches:
            self.screen.panel("web search", [Line(text=query) for query in reply.searches])
        if reply.calls and reply.text.strip():
            from llmcalc.figures.finder import figures_in

            label = "unchecked: " if figures_in(reply.text) else ""
            self.screen.note(label + reply.text.strip())

    def _print_prose(self, text: str, *, spaced: bool) -> None:
        if is_terminal(sys.stdout):
            from llmcalc.ui.terminal import print_answer

            print_answer(text, spaced=spaced)
        else:
            print(printable(text), flush=True)

    def _explain(self, answer: Answer) -> None:
        """Say what is wrong with an answer, beside what was really computed."""
        reasons = {f.text: f.reason for f in answer.figures if f.verdict == "untraced"}
        for figure, reason in reasons.items():
            self.screen.note(f"{figure} is untraced: {reason}", "warning")
        if answer.error:
            tone: Tone = "error" if answer.status == "error" else "warning"
            self.screen.note(f"{answer.status}: {answer.error}", tone)
        if lines := computed(answer):
            self.screen.panel("computed", lines)
        elif reasons:
            self.screen.note("Nothing was computed for this answer.", "warning")

    def _checking(self, answer: Answer) -> None:
        self._doing = "checking with"
        if not self._terse or is_terminal(sys.stderr):
            self.screen.settle()
            if "\n" not in answer.text:
                rest = f": {answer.text}"
            elif self._shows_calls:
                rest = "."  # a table or a list is already in its panel
            else:
                rest = f":\n{answer.text}"
            self.screen.note(f"Being checked (Ctrl-C keeps it){rest}")

    def _show_others(self, answer: Answer) -> None:
        """Each working that came to something else."""
        for other in answer.others:
            if other.text and not other.agrees:
                exchanges = (exchange for step in other.steps for exchange in step.exchanges)
                lines = [line for exchange in exchanges for line in call_lines(*exchange)]
                self.screen.panel("another working", [*lines, Line(text=other.text)])

    def _show_readings(self, readings: Sequence[Reading]) -> None:
        lines = []
        for number, reading in enumerate(readings, 1):
            result = "" if "\n" in reading.text else f" → {reading.cells}"
            lines += [Line(text=f"{number}. {reading.words}{result}"), Line(remark=reading.sql)]
        self.screen.panel("two readings", lines)

    def _sign_off(self, answer: Answer) -> None:
        if _is_direct(answer) and not (answer.assumptions or answer.doubts):
            return  # the calculator's own figures need no tick
        from llmcalc.checks.closing import closing_line

        usage = usage_text(answer.usage) if answer.usage.requests and not self._terse else ""
        if parts := [part for part in (*closing_line(answer), usage) if part]:
            self.screen.facts(parts, "warning" if answer.is_questioned else "quiet")


def _is_direct(answer: Answer) -> bool:
    return bool(answer.steps) and all(step.reply.by_user for step in answer.steps)

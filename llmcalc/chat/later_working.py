"""A second or third working. It has a history and a calculator of its own, and shows nothing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from decimal import Decimal

from llmcalc import events
from llmcalc.calc import Calculator
from llmcalc.chat.agent import Agent
from llmcalc.chat.history import History
from llmcalc.chat.request import ModelRequest
from llmcalc.core.answer import Answer
from llmcalc.core.tool_roles import role_of
from llmcalc.core.transcript import Entry, Note, Step, ToolCall, ToolResult

_REQUEST = (
    "Work this question out with care, as a check on someone else's answer that you cannot see. "
    "Where there is more than one route, avoid the most obvious one: work backwards, break it "
    "down differently, or write the query another way. End with a line of the form "
    '"Answer: VALUE" that holds only what was asked for.'
)
_NOT_REPEATED = "This tool is not run for a check, as it may have side effects. Do without it."
_QUIET = (events.Drafted, events.Replied, events.CallStarted, events.CallFinished)


class LaterWorking:
    """It is run a step at a time, so that it can take turns with the first working."""

    def __init__(
        self, first: Agent, checker: Agent, calculator: Calculator, number: int, spent: Decimal
    ) -> None:
        history = _up_to_question(first.history)
        history.spent_usd = spent
        self._start = len(history.entries)
        history.append(Note("verify", _REQUEST, attempt=number))
        self.agent = replace(checker, history=history, stand_in=self._recorded)
        self.calculator = calculator
        self.request: ModelRequest | None = None  # the one that it is waiting on
        self.answer: Answer | None = None
        self.was_interrupted = False
        self._first = first
        self._first_calculator = first.workspace.calculator
        self._steps = self.agent.steps()

    @property
    def entries(self) -> list[Entry]:
        """From the request to verify on."""
        entries = self.agent.history.entries[self._start :]
        return [e for e in entries if not (isinstance(e, Note) and e.topic == "summary")]

    def advance(self, *, silently: bool = False) -> None:
        """Take the reply that it is waiting on, run its calls, and prepare the next request."""
        self.request = None
        with self._in_the_workspace(silently):
            try:
                self.request = next(self._steps)
            except StopIteration as end:
                self.answer = end.value

    def finish(self) -> Answer:
        request = self.request
        try:
            if request:  # it was sent in silence
                self._first.workspace.emit(events.Requested(self.agent.provider.name))
            while self.answer is None:
                self.advance()
        except KeyboardInterrupt:
            if request:
                request.cancel()
            self.answer, self.was_interrupted = Answer("", "incomplete", error="interrupted"), True
        return self.answer

    @contextmanager
    def _in_the_workspace(self, silently: bool) -> Iterator[None]:
        workspace = self._first.workspace
        emit, self._first_calculator = workspace.emit, workspace.calculator
        workspace.calculator = self.calculator
        workspace.emit = lambda event: (
            None if silently or isinstance(event, _QUIET) else emit(event)
        )
        try:
            yield
        finally:
            self.calculator, workspace.calculator = workspace.calculator, self._first_calculator
            workspace.emit = emit

    def _recorded(self, call: ToolCall) -> ToolResult | None:
        """A tool that may have side effects is not run again: the same call gets its old result."""
        if role_of(call).is_repeatable:
            return None
        steps = [entry for entry in self._first.history.turn if isinstance(entry, Step)]
        for earlier, result in (exchange for step in steps for exchange in step.exchanges):
            if _is_same_call(earlier, call):
                names = [value.result for value in result.values if value.result]
                self._first.workspace.calculator.adopt(self._first_calculator, names)
                return result
        return ToolResult(_NOT_REPEATED, is_error=True)


def _up_to_question(history: History) -> History:
    scratch = History()
    turn = history.turn
    for entry in history.entries[: len(history.entries) - len(turn) + 1]:
        scratch.append(entry)
    for entry in turn[1:]:
        if isinstance(entry, Note) and entry.topic == "tables":  # fetched for this question
            scratch.append(entry)
    return scratch


def _is_same_call(one: ToolCall, other: ToolCall) -> bool:
    with suppress(ValueError, RecursionError):
        first, second = (json.loads(call.arguments or "{}") for call in (one, other))
        return one.name == other.name and bool(first == second)
    return False

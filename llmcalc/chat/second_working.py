"""Solves a question again, out of sight of the first working, and compares the results."""

import json
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from llmcalc import events
from llmcalc.calc import Calculator
from llmcalc.chat.agent import Agent
from llmcalc.chat.history import History
from llmcalc.checks import Working
from llmcalc.checks.agreement import agree, final_values, is_plain_arithmetic
from llmcalc.core.answer import Answer, OtherWorking
from llmcalc.core.tool_roles import CALCULATE, role_of
from llmcalc.core.transcript import Entry, Note, Step, ToolCall, ToolResult, Usage

_REQUEST = (
    "Work this question out with care, as a check on someone else's answer that you cannot see. "
    "Where there is more than one route, avoid the most obvious one: work backwards, break it "
    "down differently, or write the query another way. End with a line of the form "
    '"Answer: VALUE" that holds only what was asked for.'
)
_NOT_REPEATED = "This tool is not run for a check, as it may have side effects. Do without it."
_QUIET = (events.Drafted, events.Replied, events.CallStarted, events.CallFinished)
_LONGEST_FINAL = 6  # values


@dataclass
class _Attempt:
    working: Working
    entries: list[Entry]  # from the request to verify on
    calculator: Calculator
    model: str
    interrupted: bool = False

    @property
    def steps(self) -> tuple[Step, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Step))

    @property
    def has_result(self) -> bool:
        return self.working.answer.status == "ok" and bool(final_values(self.working))

    def agrees_with(self, other: "_Attempt") -> bool:
        return self.has_result and other.has_result and agree(self.working, other.working)


def has_a_use(agent: Agent, answer: Answer, *, is_asked_for: bool) -> bool:
    """Whether there is a result to check, or a failure that another route may yet mend."""
    working = agent.working(answer)
    if answer.status == "ok":
        return bool(final_values(working)) and (is_asked_for or not is_plain_arithmetic(working))
    last = agent.history.turn[-1]
    has_given_up = isinstance(last, Step) and last.reply.stop == "refusal"
    return agent.policy.routes > 1 and bool(working.results) and (has_given_up or bool(answer.text))


class SecondWorking:
    """`checker` has the model that works again; `before` is the calculator before the question.

    Where the model has a third route, that settles a disagreement, and the likelier working becomes
    the answer. Each route has its own step limit.
    """

    def __init__(self, agent: Agent, checker: Agent, before: Calculator) -> None:
        self._agent, self._checker, self._before = agent, checker, before
        self._has_third_route = min(agent.policy.routes, checker.policy.routes) >= 3
        self._spent = agent.history.spent_usd

    def verify(self, answer: Answer) -> Answer:
        agent = self._agent
        turn = agent.history.turn
        first = _Attempt(
            agent.working(answer), turn[1:], agent.workspace.calculator, agent.provider.name
        )
        if first.has_result:
            agent.workspace.emit(events.Checking(answer))
        second = self._attempt(first, 2)
        if second.agrees_with(first):
            # Two workings that leave out the same thing are evidence that it does not matter.
            doubts = tuple(doubt for doubt in answer.doubts if not doubt.omission)
            return replace(answer, doubts=doubts, verified=True, others=(_other(second, first),))
        if second.interrupted:
            return replace(answer, others=(_other(second, first),))
        tried, best = [second], first
        if self._has_third_route:
            tried.append(self._attempt(first, 3))
            best = _likeliest(first, *tried)
        others = [_other(attempt, best) for attempt in tried if attempt is not best]
        if best is not first:
            self._adopt(best)
            others.insert(0, replace(_other(first, best), usage=Usage()))  # it is in the transcript
        return replace(best.working.answer, verified=False, others=tuple(others))

    def _attempt(self, first: _Attempt, number: int) -> _Attempt:
        agent, workspace = self._agent, self._agent.workspace
        history = _up_to_question(agent.history)
        history.spent_usd = self._spent
        start = len(history.entries)
        history.append(Note("verify", _REQUEST, attempt=number))
        checker = replace(self._checker, history=history, stand_in=partial(self._recorded, first))
        emit, calculator = workspace.emit, self._before.copy()
        calculator.next_number = first.calculator.next_number  # no name is used twice
        workspace.calculator = calculator
        workspace.emit = lambda event: None if isinstance(event, _QUIET) else emit(event)
        interrupted = False
        try:
            answer = checker.run(steps_taken=0 if checker.policy.routes else len(first.steps))
        except KeyboardInterrupt:
            answer, interrupted = Answer("", "incomplete", error="interrupted"), True
        finally:
            calculator, workspace.calculator = workspace.calculator, first.calculator
            first.calculator.next_number = calculator.next_number
            workspace.emit, self._spent = emit, history.spent_usd
        entries = [e for e in history.entries[start:] if not _is_summary(e)]
        return _Attempt(
            checker.working(answer), entries, calculator, checker.provider.name, interrupted
        )

    def _recorded(self, first: _Attempt, call: ToolCall) -> ToolResult | None:
        """A tool that may have side effects is not run again: the same call gets its old result."""
        if role_of(call).is_repeatable:
            return None
        for earlier, result in (exchange for step in first.steps for exchange in step.exchanges):
            if _is_same_call(earlier, call):
                names = [value.result for value in result.values if value.result]
                self._agent.workspace.calculator.adopt(first.calculator, names)
                return result
        return ToolResult(_NOT_REPEATED, is_error=True)

    def _adopt(self, attempt: _Attempt) -> None:
        """Make a later working part of the conversation, so that a follow-up builds on it."""
        for entry in attempt.entries:
            self._agent.history.append(entry)
        emit = self._agent.workspace.emit  # its calls were not shown as they ran
        emit(events.Notice("A later working is likelier, so the answer comes from it:"))
        for call, result in (exchange for step in attempt.steps for exchange in step.exchanges):
            emit(events.CallStarted(call))
            emit(events.CallFinished(call, result))
        names = [v.result for result in attempt.working.results for v in result.values if v.result]
        self._agent.workspace.calculator.adopt(attempt.calculator, names)


def _likeliest(first: _Attempt, second: _Attempt, third: _Attempt) -> _Attempt:
    if third.agrees_with(first) or (third.interrupted and first.has_result):
        return first
    if third.agrees_with(second):
        return second
    # With no majority, fewer doubts decide. Then careful prose beats a list of formulas, but
    # nothing beats a first working that drew on a table or a tool.
    is_arithmetic = all(role_of(call) is CALCULATE for s in first.steps for call in s.reply.calls)
    order = (third, second, first) if is_arithmetic else (first, second, third)
    finished = [attempt for attempt in order if attempt.has_result]
    return min(finished, key=lambda attempt: len(attempt.working.answer.doubts), default=first)


def _up_to_question(history: History) -> History:
    scratch = History()
    turn = history.turn
    for entry in history.entries[: len(history.entries) - len(turn) + 1]:
        scratch.append(entry)
    for entry in turn[1:]:
        if isinstance(entry, Note) and entry.topic == "tables":  # fetched for this question
            scratch.append(entry)
    return scratch


def _is_summary(entry: Entry) -> bool:
    return isinstance(entry, Note) and entry.topic == "summary"


def _other(attempt: _Attempt, shown: _Attempt) -> OtherWorking:
    answer = attempt.working.answer
    finals = final_values(attempt.working) if attempt.has_result else []
    final = ", ".join(value.text for value in finals[:_LONGEST_FINAL])
    if len(finals) > _LONGEST_FINAL:
        final += ", …"
    untraced = "its figures could not be traced" if answer.status == "untraced" else None
    return OtherWorking(
        attempt.model,
        answer.text if answer.status == "ok" else "",
        final,
        attempt.agrees_with(shown),
        attempt.steps,
        sum((step.reply.usage for step in attempt.steps), Usage()),
        answer.error or untraced,
        attempt.interrupted,
    )


def _is_same_call(one: ToolCall, other: ToolCall) -> bool:
    with suppress(ValueError, RecursionError):
        first, second = (json.loads(call.arguments or "{}") for call in (one, other))
        return one.name == other.name and bool(first == second)
    return False

"""Solves a question again, out of sight of the first working, and compares the results."""

import time
from copy import copy
from dataclasses import dataclass, replace
from decimal import Decimal

from llmcalc import events
from llmcalc.calc import Calculator
from llmcalc.chat.agent import Agent
from llmcalc.chat.later_working import LaterWorking
from llmcalc.checks import Working, after_agreement
from llmcalc.checks.agreement import agree, final_values, is_plain_arithmetic, own_result
from llmcalc.core.answer import Answer, OtherWorking
from llmcalc.core.tool_roles import CALCULATE, QUERY, role_of
from llmcalc.core.transcript import Entry, Step, Usage
from llmcalc.figures.finder import figures_in

_NAMES_APART = 1000  # beside a first working that makes r1, r2…, the second makes r1001, r1002…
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
        return _steps(self.entries)

    @property
    def has_result(self) -> bool:
        return self.working.answer.status == "ok" and bool(final_values(self.working))

    @property
    def is_sound(self) -> bool:
        return self.has_result and not self.working.answer.doubts

    @property
    def is_a_query(self) -> bool:
        return any(role_of(call) is QUERY for step in self.steps for call in step.reply.calls)

    @property
    def is_from_the_grammar(self) -> bool:
        return any(step.reply.label for step in self.steps)

    def agrees_with(self, other: "_Attempt") -> bool:
        return self.has_result and other.has_result and agree(self.working, other.working)


class SecondWorking:
    """`checker` has the model that works again; `before` is the calculator before the question.

    Where the model has a third route, that stands in for a second working that failed or is itself
    in doubt. It also settles a disagreement, and the likelier working becomes the answer. There is
    none for a query: the user chooses between two that differ. Each working has its own step limit.
    """

    def __init__(
        self, agent: Agent, checker: Agent, before: Calculator, *, is_asked_for: bool
    ) -> None:
        self._agent, self._checker, self._before = agent, checker, before
        self._is_asked_for = is_asked_for
        self._has_routes = min(agent.policy.routes, checker.policy.routes) >= 3
        self._spent_apart = Decimal(0)  # by later workings
        self._early: LaterWorking | None = None
        self._early_names = before.next_number + _NAMES_APART
        self._asked_at = 0.0

    def solve(self) -> Answer:
        """Run the first working, and the second if that has a use."""
        if self._may_start_early():
            checker = replace(self._checker, provider=copy(self._checker.provider))
            self._early = self._later(checker, 2, self._early_names)
        try:
            answer = self._agent.run(self._keep_pace)
            if self._has_a_use(answer):
                return self._verify(answer)
            return replace(answer, others=self._unneeded())
        finally:
            self._drop_early()

    def _may_start_early(self) -> bool:
        """Whether it is likely to be needed, and needs nothing from the first working."""
        agent, checker, workspace = self._agent, self._checker, self._agent.workspace
        if not checker.policy.concurrent or checker.policy.routes or agent.policy.routes:
            return False
        needs_downloads = any(role_of(tool.spec).downloads for tool in agent.tools.values())
        if needs_downloads or workspace.settings.spending_cap_usd:
            return False
        if not self._is_asked_for and own_result(workspace.question):
            return False
        return bool(workspace.tables or figures_in(workspace.question, everything=True))

    def _keep_pace(self) -> None:
        """Before each request of the first working, send the second's next request ahead."""
        early = self._early
        if early and early.answer is None and self._names_are_apart() and self._can_go_on(early):
            early.advance(silently=True)
            if early.request:
                early.request.send_ahead()
        self._asked_at = time.monotonic()

    def _can_go_on(self, early: LaterWorking) -> bool:
        if not early.request:
            return True
        if not early.request.has_ended(self._patience()):
            return False
        # A call with side effects waits for the first working's result.
        reply = early.request.early_reply
        return reply is not None and all(role_of(call).is_repeatable for call in reply.calls)

    def _patience(self) -> float:
        """A reply that is a little late is worth waiting for, or the two fall a request apart."""
        return max(0.25, (time.monotonic() - self._asked_at) / 4)

    def _names_are_apart(self) -> bool:
        return self._agent.workspace.calculator.next_number <= self._early_names

    def _unneeded(self) -> tuple[OtherWorking, ...]:
        """A working that was started and then had no use still counts toward the cost."""
        if not self._early:
            return ()
        steps, request = _steps(self._early.entries), self._early.request
        usage = sum((step.reply.usage for step in steps), Usage())
        if request and request.has_ended(self._patience()) and request.early_reply:
            usage += request.early_reply.usage
        model = self._checker.provider.name
        return (OtherWorking(model, "", "", False, steps, usage, "it was not needed"),)

    def _drop_early(self) -> None:
        if not self._early:
            return
        if self._early.request:
            self._early.request.cancel()
        start = max(self._early_names, self._agent.workspace.calculator.next_number)
        end = self._early.calculator.next_number
        self._agent.workspace.forget(f"r{number}" for number in range(start, end))

    def _has_a_use(self, answer: Answer) -> bool:
        """Whether there is a result to check, or a failure that another route may yet mend."""
        agent = self._agent
        working = agent.working(answer)
        if answer.status == "ok":
            is_wanted = self._is_asked_for or not is_plain_arithmetic(working)
            return bool(final_values(working)) and is_wanted
        last = agent.history.turn[-1]
        has_given_up = isinstance(last, Step) and last.reply.stop == "refusal"
        has_failed = has_given_up or bool(working.results and answer.text)
        return agent.policy.routes > 1 and has_failed

    def _verify(self, answer: Answer) -> Answer:
        agent = self._agent
        turn = agent.history.turn
        first = _Attempt(
            agent.working(answer), turn[1:], agent.workspace.calculator, agent.provider.name
        )
        if first.has_result:
            agent.workspace.emit(events.Checking(answer))
        second = self._attempt(first, 2)
        if second.agrees_with(first):
            return replace(after_agreement(answer), others=(_other(second, first),))
        if second.interrupted:
            return replace(answer, others=(_other(second, first),))
        tried = [second]
        if self._has_routes and not (first.is_a_query or second.is_a_query):
            tried.append(third := self._attempt(first, 3))
            if third.agrees_with(first) and not second.is_sound:
                set_aside = replace(_other(second, first), text="", error=_fault(second))
                return replace(after_agreement(answer), others=(_other(third, first), set_aside))
        best = _likeliest(first, *tried) if self._has_routes else first
        others = [_other(attempt, best) for attempt in tried if attempt is not best]
        if best is not first:
            self._adopt(best)
            others.insert(0, replace(_other(first, best), usage=Usage()))  # it is in the transcript
        return replace(best.working.answer, verified=False, others=tuple(others))

    def _attempt(self, first: _Attempt, number: int) -> _Attempt:
        if self._early and self._names_are_apart():
            later = self._early
            answer = later.finish()
        else:
            later = self._later(self._checker, number, first.calculator.next_number)
            answer = later.finish()
            first.calculator.next_number = later.calculator.next_number  # no name is used twice
        self._spent_apart = later.agent.history.spent_usd - self._agent.history.spent_usd
        working, model = later.agent.working(answer), later.agent.provider.name
        return _Attempt(working, later.entries, later.calculator, model, later.was_interrupted)

    def _later(self, checker: Agent, number: int, first_name: int) -> LaterWorking:
        calculator = self._before.copy()
        calculator.next_number = first_name
        spent = self._agent.history.spent_usd + self._spent_apart
        return LaterWorking(self._agent, checker, calculator, number, spent)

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


def _likeliest(first: _Attempt, second: _Attempt, third: _Attempt | None = None) -> _Attempt:
    if first.has_result and first.is_from_the_grammar:
        return first
    if third and (third.agrees_with(first) or (third.interrupted and first.has_result)):
        return first
    if third and third.agrees_with(second):
        return second
    # With no majority, fewer doubts decide. Then careful prose beats a list of formulas, but
    # nothing beats a first working that drew on a table or a tool.
    is_arithmetic = all(role_of(call) is CALCULATE for s in first.steps for call in s.reply.calls)
    order = (third, second, first) if is_arithmetic else (first, second, third)
    finished = [attempt for attempt in order if attempt and attempt.has_result]
    return min(finished, key=lambda attempt: len(attempt.working.answer.doubts), default=first)


def _fault(attempt: _Attempt) -> str:
    answer = attempt.working.answer
    return answer.error or next((doubt.text for doubt in answer.doubts), "it has no result")


def _steps(entries: list[Entry]) -> tuple[Step, ...]:
    return tuple(entry for entry in entries if isinstance(entry, Step))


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

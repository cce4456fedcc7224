"""The loop: ask the model, run its calls, feed the results back, and check its answer."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from llmcalc.chat.compaction import compact, nearly_full
from llmcalc.chat.history import History, results_of
from llmcalc.chat.request import ModelRequest
from llmcalc.core.answer import Answer, Status
from llmcalc.core.doubts import Doubt
from llmcalc.core.errors import ContextFullError, ProviderError
from llmcalc.core.transcript import Note, Reply, Step, ToolCall, ToolResult, User
from llmcalc.events import CallFinished, CallStarted, Drafted, Notice, Replied, Requested
from llmcalc.providers.base import Policy, Provider, policy_of
from llmcalc.tools.builtin.toolbox import is_built_in
from llmcalc.tools.tool import Tool
from llmcalc.tools.workspace import Workspace

if TYPE_CHECKING:
    from llmcalc.checks import Working

_ANSWER_AGAIN = "Then give the whole answer again, without mentioning this note."
_INTERRUPTED = ToolResult("interrupted by the user", is_error=True)
_CUT_OFF = "The reply was cut off before its end. Ask for less, or raise max_output_tokens."


@dataclass
class Agent:
    provider: Provider
    system: str
    tools: dict[str, Tool]
    workspace: Workspace
    history: History
    tracing: bool = True
    stand_in: Callable[[ToolCall], ToolResult | None] | None = None  # may answer in a tool's place

    @property
    def policy(self) -> Policy:
        return policy_of(self.provider)

    def run(self, before_request: Callable[[], None] = lambda: None) -> Answer:
        """Answer the question at the end of the history."""
        steps = self.steps()
        try:
            while next(steps):
                before_request()
        except StopIteration as end:
            answer: Answer = end.value
        return answer

    def steps(self) -> Generator[ModelRequest, None, Answer]:
        """As `run`, but it pauses before each request, which the caller may send ahead."""
        settings = self.workspace.settings
        may_retry = True
        doubted: Answer | None = None  # better than nothing, if the retry fails
        paused = ""  # an API may pause a long reply, and go on with it in the next
        for steps_left in reversed(range(settings.max_steps)):
            if 0 < (cap := settings.spending_cap_usd) <= self.history.spent_usd:
                why = f"Stopped at the spending cap of ${cap:g}. Raise spending_cap_usd to go on."
                return doubted or Answer("", "incomplete", error=why)
            try:
                reply = yield from self._request()
            except ProviderError as error:
                return doubted or Answer("", "error", error=str(error))
            self.step(reply)
            text = paused + reply.text
            paused = text if reply.stop == "pause" else ""
            if reply.calls or reply.stop == "pause":
                continue

            answer, new_doubts = self.checked(self._judge(text.strip(), reply))
            complaint = self._complaint(answer, new_doubts) if reply.stop == "end" else None
            if not (complaint and may_retry and steps_left):
                return answer if answer.text else doubted or answer
            may_retry = False
            doubted = answer if answer.status == "ok" else None
            self.history.append(complaint)
        why = (
            f"Stopped after {settings.max_steps} steps with no answer. "
            "Try rephrasing the question or asking for one part at a time, or raise --max-steps."
        )
        return doubted or Answer("", "incomplete", error=why)

    def checked(self, answer: Answer) -> tuple[Answer, list[Doubt]]:
        """The answer with the doubts that stand, and those that the model has not been told."""
        if not (self.tracing and answer.text):
            return answer, []
        from llmcalc.checks import doubts_about

        working = self.working(answer)
        old, new = doubts_about(working)
        return replace(answer, doubts=(*old, *new), is_foreign=working.is_foreign), new

    def working(self, answer: Answer) -> "Working":
        from llmcalc.checks import Working

        turn = self.history.turn
        question = turn[0]
        assert isinstance(question, User)
        retries = [p for p, e in enumerate(turn) if isinstance(e, Note) and e.topic == "correction"]
        revised = len(results_of(turn[: retries[-1]])) if retries else 0
        uncalled = [name for name in self.tools if not is_built_in(name)]
        called = {call.name for e in turn if isinstance(e, Step) for call in e.reply.calls}
        if self.policy.writes_answer or called.intersection(uncalled):
            uncalled = []  # a model that writes its answer can say why it did without them
        graph = self.history.graph
        results, explains = results_of(turn), self.policy.writes_answer
        return Working(question.text, results, answer, graph, revised, uncalled, explains)

    def step(self, reply: Reply) -> Sequence[ToolResult]:
        """Run a reply's calls and append the step whole, even if the user interrupts."""
        results: list[ToolResult] = []
        self.workspace.graph = lambda: self.history.graph
        try:
            for call in reply.calls:
                self.workspace.emit(CallStarted(call))
                try:
                    results.append(self._run(call, reply.by_user))
                except KeyboardInterrupt:
                    self.workspace.emit(CallFinished(call, _INTERRUPTED))
                    raise
                self.workspace.emit(CallFinished(call, results[-1]))
        finally:
            results += [_INTERRUPTED] * (len(reply.calls) - len(results))
            self.history.append(Step(reply, tuple(results)))
            while self.workspace.pending_notes:
                self.history.append(self.workspace.pending_notes.pop(0))
        return results

    def _run(self, call: ToolCall, by_user: bool) -> ToolResult:
        from llmcalc.checks import reviewed

        result = replace(self._result(call), by_user=by_user)
        traced = self.history.tracer.review(result, call.name)  # this also adds it to the graph
        return reviewed(traced, self.history.graph) if self.tracing else result

    def _result(self, call: ToolCall) -> ToolResult:
        if call.name not in self.tools:
            known = ", ".join(self.tools) or "none"
            return ToolResult(f"There is no tool '{call.name}'. The tools: {known}.", is_error=True)
        recorded = self.stand_in(call) if self.stand_in else None
        return recorded or self.tools[call.name].run(call.arguments)

    def _request(self) -> Generator[ModelRequest, None, Reply]:
        emit = self.workspace.emit
        if nearly_full(self.history, self.provider.name, self.workspace.settings):
            compact(self.history, self.workspace)
        specs = [tool.spec for tool in self.tools.values()]
        while True:
            emit(Requested(self.provider.name))
            request = ModelRequest(
                partial(self.provider.reply, self.system, self.history.context, specs)
            )
            yield request
            try:
                reply = request.reply(lambda text: emit(Drafted(text)))
                break
            except ContextFullError:
                if not compact(self.history, self.workspace):
                    raise
        # A call in a reply that was cut off may look whole and not be.
        calls = reply.calls if reply.stop in ("tool_calls", "end") else ()
        reply = replace(reply, calls=calls, model=reply.model or self.provider.name)
        emit(Replied(reply))
        if self.workspace.settings.spending_cap_usd and reply.usage.cost_usd is None:
            emit(Notice(f"The price of {reply.model} is unknown, so the spending cap can't hold."))
        return reply

    def _judge(self, text: str, reply: Reply) -> Answer:
        if reply.stop == "refusal":
            return Answer("", "error", error=f"The model declined to answer. {text}".strip())
        figures = self.history.tracer.check(text) if self.tracing else ()
        if reply.stop == "length":
            return Answer(text, "incomplete", figures=figures, error=_CUT_OFF)
        if not text:
            return Answer("", "error", error="The model's reply was empty. Try asking again.")
        status: Status = "untraced" if any(f.verdict == "untraced" for f in figures) else "ok"
        return Answer(text, status, figures=figures)

    def _complaint(self, answer: Answer, new_doubts: list[Doubt]) -> Note | None:
        """What to tell the model, where one more try may mend its answer."""
        if answer.status == "untraced":
            from llmcalc.tracing import correction

            return Note("correction", correction(answer.figures))
        if not answer.text:
            return Note("notice", "Your reply was empty. Answer the user's question.")
        if not self.policy.writes_answer:
            new_doubts = list(answer.doubts)  # it has seen no result's doubts
        doubts = tuple(doubt for doubt in new_doubts if doubt.mendable)
        lines = ["Check your working:", *(f"- {doubt.advice}" for doubt in doubts), _ANSWER_AGAIN]
        return Note("correction", "\n".join(lines), doubts=doubts) if doubts else None

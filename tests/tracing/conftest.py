import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Reply, Step, ToolCall, User
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import Tracer


class Talk:
    """A tracer beside the real calculator."""

    def __init__(self):
        self.tracer = Tracer()
        self.entries = []
        self._calculate = calculate_tool(Workspace(Settings())).function

    def __call__(self, question, *expressions):
        """Start a turn, in which the model calculates `expressions`."""
        self.observe(User(question))
        return self.receive(self._calculate(list(expressions))) if expressions else self

    def receive(self, result):
        self.result = self.tracer.review(result)
        reply = Reply(calls=(ToolCall("id", "tool", "{}"),), model="scripted:model")
        return self.observe(Step(reply, (self.result,)))

    def observe(self, entry):
        self.entries.append(entry)
        self.tracer.observe(entry)
        return self

    def untraced(self, answer):
        return [f.text for f in self.tracer.check(answer) if f.verdict == "untraced"]

    def last(self, answer):
        return self.tracer.check(answer)[-1]


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture(scope="session")
def new_talk():
    return Talk

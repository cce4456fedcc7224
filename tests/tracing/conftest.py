import pytest

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Reply, Step, ToolCall, User
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.builtin.query import query_tool
from llmcalc.tools.builtin.table_notes import table_note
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


class Data:
    """Loaded tables, and a tracer for each question about them."""

    def __init__(self, folder, tables):
        self.workspace = Workspace(Settings())
        self.notes = []
        for name, text in tables.items():
            (path := folder / f"{name}.csv").write_text(text, encoding="utf-8")
            self.notes.append(table_note(self.workspace, self.workspace.database.load(str(path))))

    def __call__(self, *calls, question="How did it go?"):
        """In `calls`, `$` stands for the name of the first one's result."""
        talk, first = Talk(), ""
        for entry in (*self.notes, User(question)):
            talk.observe(entry)
        for text in calls:
            if text.startswith("SELECT"):
                talk.receive(query_tool(self.workspace).function(text))
            else:
                talk.receive(calculate_tool(self.workspace).function([text.replace("$", first)]))
            first = first or talk.result.values[0].result
        return talk


TABLES = {
    "sales": """id,day,region,product,units,revenue,cost,Discount %
1,2024-01-15,North,Desk,14,41200.50,26100,5
2,2024-02-12,South,Lamp,9,9800.25,7300,10
3,2024-02-20,East,Desk,11,33500.00,21050,0
4,2025-01-09,North,Lamp,17,17250.75,8150,15
5,2025-03-04,South,Desk,6,18900.00,12400,20
6,2025-03-18,North,Chair,8,12640.00,9020,5
7,2025-04-02,East,Chair,7,11020.40,6660,10
""",
    "trips": "city,left_at,fare,Bag (kg),growth_pct\n"
    "Oslo,2025-05-02 14:10,€42.50,18,0.04\nRome,2025-05-03 14:40,€61.00,23,0.11\n"
    "Oslo,2025-05-06 09:05,€38.25,12,0.07\n",
    "bills": "item,paid\nHotel,€420\nFlight,$615\nTaxi,$47\n",
}


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    loaded = Data(tmp_path_factory.mktemp("tables"), TABLES)
    yield loaded
    loaded.workspace.close()


@pytest.fixture
def talk():
    return Talk()


@pytest.fixture(scope="session")
def new_talk():
    return Talk

"""A conversation's state and turns. The terminal uses all of it, and `Chat` the public part."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date
from typing import TYPE_CHECKING, Any, Self

from llmcalc.calc import Calculator
from llmcalc.chat.agent import Agent
from llmcalc.chat.direct import answer_directly, call_as_user, is_direct, users_call
from llmcalc.chat.history import History
from llmcalc.chat.readings import Reading, answer_with
from llmcalc.chat.saved_model import with_saved_model
from llmcalc.chat.system_text import system_text
from llmcalc.config.loading import provider_of
from llmcalc.config.settings import Settings
from llmcalc.core.answer import Answer
from llmcalc.core.database_urls import hide_passwords
from llmcalc.core.errors import LlmcalcError, UsageError
from llmcalc.core.records import Answered, ModelChosen, Record, Undone
from llmcalc.core.results import ResultValue
from llmcalc.core.text import well_formed
from llmcalc.core.tool_roles import QUERY, REMEMBER, SET_INPUTS
from llmcalc.core.transcript import Entry, NamedCell, Note, Step, ToolResult, ToolSpec, Usage, User
from llmcalc.events import Confirm, Emit, Notice
from llmcalc.providers import open_provider
from llmcalc.providers.base import Provider, policy_of
from llmcalc.sessions import store
from llmcalc.sheet.tool import set_inputs_tool
from llmcalc.tools.builtin.server_tables import tables_asked_about
from llmcalc.tools.builtin.toolbox import toolbox
from llmcalc.tools.workspace import Workspace

if TYPE_CHECKING:
    from llmcalc.core.graph import Graph
    from llmcalc.tables import TableInfo

# Or the model would find the question still open, and answer it along with the next.
_STOPPED = Note("notice", "The user stopped that request. Leave it, unless they ask again.")


@dataclass
class _Turn:
    question: str
    start: int  # its place among the entries
    calculator_before: Calculator
    answer: Answer | None = None


class Conversation:
    def __init__(
        self,
        model: str | Provider | None = None,
        *,
        files: Iterable[str | os.PathLike[str]] = (),
        tools: Iterable[Callable[..., Any]] = (),
        on_event: Emit | None = None,
        confirm: Confirm | None = None,
        settings: Settings | None = None,
        resume: str | None = None,
        builtin_tools: bool = True,
        tracing: bool = True,
        system: str | None = None,
    ) -> None:
        settings = settings or Settings(save=False)
        saved = store.read(store.find(resume)) if resume else None
        if saved and model is None:
            settings = with_saved_model(settings, saved)
        self.settings = settings
        self.workspace = Workspace(settings, confirm, on_event or (lambda event: None))
        self.system = system_text(settings.instructions) if system is None else system
        self._tools = toolbox(self.workspace, tools, builtin_tools)
        if builtin_tools:
            self._tools.setdefault(SET_INPUTS.name, set_inputs_tool(self.workspace))
        self._tracing = tracing
        self._history = History()
        self._turns: list[_Turn] = []
        self._told: dict[str, str] = {}  # the latest note on each topic
        self._choose(model or settings.model)
        self._verifier = self._open(settings.verify_model)[0] if settings.verify_model else None
        files = [os.fspath(file) for file in files]
        try:
            news = self._restore(saved, files) if saved else []
            self._begin(saved)
            for note in news:
                self.note(note)
            for file in files:
                self.load(file)
        except BaseException:
            self.close()
            raise

    def ask(self, question: str) -> Answer:
        """A failure of the model is an answer with the status "error", not an exception."""
        typed = well_formed(question)
        hide_passwords(typed)
        question = words = typed.strip()
        if not question:
            raise UsageError("The question is empty.")
        direct = self.settings.direct and is_direct(question, self.workspace.calculator)
        if "\n" in question and QUERY.name in self._tools and not direct:
            from llmcalc.chat.pasting import take_tables

            question, words = take_tables(typed, self._load_pasted)
        if self.tables and not direct:
            self._tell_definitions()
        self._start_turn(question, () if direct else self._named_cells(words))
        self.workspace.question = words
        try:
            answer = answer_directly(question, self._agent()) if direct else self._solve()
        except KeyboardInterrupt:
            self.note(_STOPPED)
            raise
        finally:
            self.workspace.question = ""
        return self._close_turn(replace(answer, model=self.provider.name))

    def load(self, source: str | os.PathLike[str]) -> list["TableInfo"]:
        """Load what may follow `-f`, such as a file, a folder or a URL, as tables."""
        from llmcalc.tools.builtin.table_notes import table_note

        loaded = self.workspace.database.load(os.fspath(source))
        for note in loaded.notes:
            self.workspace.emit(Notice(note))
        self.note(table_note(self.workspace, loaded))
        return loaded.tables

    def run_tool(self, name: str, /, **arguments: Any) -> ToolResult:
        """Call a tool as the user, in a turn of its own."""
        self._start_turn(f"Run {name}: {'; '.join(map(str, arguments.values()))}")
        return call_as_user(self._agent(), name, arguments)

    def run_command(
        self, text: str, name: str, arguments: dict[str, Any], work: Callable[[], ToolResult]
    ) -> ToolResult:
        """Record work that the user asked for as a call, in a turn. If it fails, there is none."""
        before, self.workspace.calculator = (
            self.workspace.calculator,
            self.workspace.calculator.copy(),
        )
        try:
            result = replace(work(), by_user=True)
        except BaseException:
            self.workspace.go_back_to(before)
            raise
        self._start_turn(well_formed(text))
        self._turns[-1].calculator_before = before
        self._history.append(Step(users_call(name, arguments), (result,)))
        return result

    def switch_model(self, model: str | Provider) -> None:
        self._choose(model)
        self._save_model()

    def set_verify(self, when: str) -> None:
        """`when` is a value of the setting `verify`."""
        self.settings = self.settings.model_copy(update={"verify": when})

    def undo(self) -> str | None:
        """Take back the last question, with its results and variables, and return it."""
        if not self._turns:
            return None
        turn = self._turns.pop()
        self.workspace.user_texts.pop()
        # Names are not used twice, so that "r3" means one thing on the screen.
        turn.calculator_before.next_number = self.workspace.calculator.next_number
        turn.calculator_before.today = self.workspace.calculator.today
        self.workspace.calculator = turn.calculator_before
        self._history.append(Undone())
        return turn.question

    def retry(self) -> Answer:
        """Ask the last question again, in place of its answer."""
        question = self.undo()
        if question is None:
            raise LlmcalcError("There is no question to ask again.")
        return self.ask(question)

    def choose(self, reading: Reading) -> Answer:
        """Answer the last question by one of its readings, in place of its answer."""
        question = self._history.turn[0]
        assert isinstance(question, User)
        self.undo()
        self._start_turn(question.text, question.cells)
        return self._close_turn(answer_with(reading, self._agent()))

    def clear(self) -> None:
        """Start a new conversation and session. Loaded tables stay."""
        tables = [e for e in self.entries if isinstance(e, Note) and e.topic == "tables"]
        spent = self._history.spent_usd
        self._history, self._turns, self._told = History(), [], {}
        self._history.spent_usd = spent
        calculator = Calculator(digits=self.settings.digits)
        if tables:  # a query can still select from r3, so that name stays taken
            calculator.next_number = self.workspace.calculator.next_number
        self.workspace.calculator = calculator
        self.workspace.user_texts.clear()
        self._begin(None)
        for note in tables:
            self.note(note)

    def why(self, figure: str = "") -> str:
        """The chain from a figure, or from each in the last answer, back to the user's numbers."""
        if figure:
            return self._history.tracer.why(figure)
        figures = self.answers[-1].figures if self.answers else ()
        chains = map(self._history.tracer.why, dict.fromkeys(f.text for f in figures))
        return "\n\n".join(chains) or "The last answer has no figures."

    def origin_of(self, figure: str) -> str:
        """The name of the value that a figure was traced to, such as "r1.total[2]"; else ""."""
        finding = self._history.tracer.finding(figure)
        return finding.source.origin if finding and finding.source else ""

    def note(self, note: Note) -> None:
        self._told[note.topic] = note.text
        self._history.append(note)

    def recall(self) -> None:
        """Tell the model what the memory file holds, if it hasn't been told."""
        from llmcalc.config import memory

        lines = memory.lines()
        text = "\n- ".join(["The user asked you to remember:", *(lines or ["nothing"])])
        if text != self._told.get("memory") and (lines or "memory" in self._told):
            self.note(
                Note("memory", text, values=tuple(ResultValue("memory", line) for line in lines))
            )

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def entries(self) -> list[Entry]:
        return self._history.entries

    @property
    def records(self) -> list[Record]:
        return self._history.records

    @property
    def graph(self) -> "Graph":
        return self._history.graph

    @property
    def answers(self) -> list[Answer]:
        return [turn.answer for turn in self._turns if turn.answer]

    @property
    def tables(self) -> list["TableInfo"]:
        return self.workspace.tables

    @property
    def usage(self) -> Usage:
        return self._history.usage

    @property
    def session_id(self) -> str | None:
        return self._history.session.id if self._history.session else None

    @property
    def tool_specs(self) -> list[ToolSpec]:
        return [tool.spec for tool in self._tools.values()]

    def _agent(self) -> Agent:
        return Agent(
            self.provider, self.system, self._tools, self.workspace, self._history, self._tracing
        )

    def _solve(self) -> Answer:
        """Run the loop, and then a second working if the settings ask for one and it has a use."""
        settings, agent = self.settings, self._agent()
        is_asked_for = settings.verify == "always" or bool(self._verifier)
        verifies = settings.verify != "never" and (is_asked_for or agent.policy.verifies)
        if not (verifies and self._tracing):
            return agent.run()
        from llmcalc.chat.second_working import SecondWorking

        checker = replace(agent, provider=self._verifier or self.provider)
        before = self._turns[-1].calculator_before
        return SecondWorking(agent, checker, before, is_asked_for=is_asked_for).solve()

    def _open(self, model: str) -> tuple[Provider, str]:
        """The model, and the base URL that it was opened with."""
        # The base URL was given for one provider; another's key must not be sent to it.
        given_for = provider_of(self.settings.model) or provider_of(model)
        base_url = self.settings.base_url if provider_of(model) == given_for else ""
        settings = self.settings.model_copy(update={"model": model, "base_url": base_url})
        return open_provider(settings, self.workspace.emit, self.workspace.confirm), base_url

    def _choose(self, model: str | Provider) -> None:
        self._chosen: ModelChosen | None = None
        if not isinstance(model, str):
            self.provider = model
            return
        self.provider, base_url = self._open(model)
        if not self.settings.model:
            self.settings = self.settings.model_copy(update={"model": self.provider.name})
        has_secret = "@" in base_url or "?" in base_url
        self._chosen = ModelChosen(self.provider.name, "" if has_secret else base_url)

    def _begin(self, saved: store.SavedSession | None) -> None:
        if self.settings.save:
            emit = self.workspace.emit
            self._history.session = store.Session(lambda text: emit(Notice(text)), saved)
            self._save_model()
        if REMEMBER.name in self._tools:
            self.recall()

    def _tell_definitions(self) -> None:
        from llmcalc.tools.builtin.define import definitions_note

        note = definitions_note(self.workspace)
        told = [e for e in self.entries if isinstance(e, Note) and e.topic == note.topic]
        if not note.text and told:
            note = replace(note, text="The user has no definitions for these tables now.")
        if note.text and [note] != told[-1:]:
            self.note(note)

    def _load_pasted(self, text: str) -> str | None:
        from llmcalc.tables.sources.streams import Pasted

        try:
            table = self.load(Pasted.of(text).address)[0]
        except LlmcalcError as error:
            self.workspace.emit(Notice(f"{error}. It stays in the question as text."))
            return None
        self.workspace.emit(Notice(f"Loaded {table.name} ({table.size})."))
        return table.name

    def _named_cells(self, question: str) -> tuple[NamedCell, ...]:
        """A model that cannot explore is also shown the server's tables that it needs."""
        if not self.tables or policy_of(self.provider).explores_tables:
            return ()
        asked_about, note = tables_asked_about(self.tables, question, self._history.context)
        if note:
            self.note(note)
        from llmcalc.figures.question import parse_question

        named = self.workspace.database.named(parse_question(question), asked_about)
        return tuple(NamedCell(c.column, c.value, c.text, c.table, c.is_whole) for c in named.cells)

    def _start_turn(self, question: str, cells: tuple[NamedCell, ...] = ()) -> None:
        today = date.today()
        text = f"Today is {today:%A}, {today}."
        if self._told.get("date") != text:
            self.note(Note("date", text, values=(ResultValue("today", str(today), str(today)),)))
        self._open_turn(User(question, cells))

    def _open_turn(self, user: User) -> None:
        question = user.text
        self._turns.append(_Turn(question, len(self.entries), self.workspace.calculator.copy()))
        self.workspace.user_texts.append(question)
        self._history.append(user)

    def _close_turn(self, answer: Answer, session: str | None = None) -> Answer:
        turn = self._turns[-1]
        steps = tuple(entry for entry in self.entries[turn.start :] if isinstance(entry, Step))
        usages = [*(step.reply.usage for step in steps), *(other.usage for other in answer.others)]
        answer = replace(answer, usage=sum(usages, Usage()))
        self._history.append(Answered(answer))
        turn.answer = replace(answer, steps=steps, session=session or self.session_id)
        return turn.answer

    def _save_model(self) -> None:
        if self._chosen:
            self._history.append(self._chosen)

    def _restore(self, saved: store.SavedSession, files: list[str]) -> list[Note]:
        """Live through a saved chat again, and return the news of files that have changed."""
        from llmcalc.sheet.restore import Restorer
        from llmcalc.tables.sources.server import remember_password

        for file in files:
            remember_password(file)
        if saved.warning:
            self.workspace.emit(Notice(saved.warning))
        restorer = Restorer(self.workspace)
        for record in saved.records:
            restorer.take(record)
            if isinstance(record, User):
                self._open_turn(record)
            elif isinstance(record, Note):
                self.note(record)
            elif isinstance(record, Step):
                self._history.append(record)
            elif isinstance(record, Answered) and self._turns:
                self._close_turn(record.answer, saved.id)
            elif isinstance(record, Undone):
                self.undo()
        return list(restorer.finish())

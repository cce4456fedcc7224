"""The state that the tools of one conversation share."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from llmcalc.calc import Calculator
from llmcalc.config.settings import Settings
from llmcalc.core.redaction import register_environment
from llmcalc.core.transcript import Note
from llmcalc.events import Confirm, Emit, Progress, Prompting

if TYPE_CHECKING:
    from llmcalc.core.graph import Graph
    from llmcalc.tables import Database, TableInfo


class Workspace:
    def __init__(
        self, settings: Settings, confirm: Confirm | None = None, emit: Emit = lambda event: None
    ) -> None:
        register_environment()
        self.settings = settings
        self.confirm = confirm  # None where nobody can be asked
        self.emit = emit
        self.calculator = Calculator(digits=settings.digits)
        self.user_texts: list[str] = []
        self.question = ""  # while it is being answered
        self.pending_notes: list[Note] = []  # the loop appends these after the step
        self.graph: Callable[[], Graph] | None = None  # of all results so far; the loop sets it
        self._database: Database | None = None

    @property
    def database(self) -> "Database":
        if self._database is None:
            from llmcalc.tables import Database

            self._database = Database(
                self.settings,
                lambda *step: self.emit(Progress(*step)),
                lambda: self.emit(Prompting()),
            )
        return self._database

    @property
    def tables(self) -> "list[TableInfo]":
        return self._database.tables if self._database else []

    def forget(self, results: Iterable[str]) -> None:
        """Let no query read these results."""
        if self._database:
            self._database.forget(results)

    def go_back_to(self, before: Calculator) -> None:
        """Drop the results named since the calculator was `before`. Nobody has seen them."""
        self.forget(f"r{n}" for n in range(before.next_number, self.calculator.next_number))
        self.calculator = before

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

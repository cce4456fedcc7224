"""One prompt or command at a time, from wherever the lines come."""

import traceback
from collections.abc import Iterable

from llmcalc.chat.conversation import Conversation
from llmcalc.chat.pasting import lone_table
from llmcalc.chat.readings import Reading, readings_of
from llmcalc.core.answer import Answer
from llmcalc.core.database_urls import hide_passwords
from llmcalc.core.errors import LlmcalcError, in_words
from llmcalc.core.transcript import Entry
from llmcalc.ui import debug
from llmcalc.ui.commands import COMMAND, Leave, run_command, with_slash
from llmcalc.ui.display import Display
from llmcalc.ui.output import Printout

_INTERRUPTED = 130
EXIT_CODES = {"ok": 0, "untraced": 3, "incomplete": 3, "error": 1}
_BEST_TO_WORST = (0, 3, 1, _INTERRUPTED)


class Dialogue:
    def __init__(
        self, chat: Conversation, display: Display, *, debug: bool = False, strict: bool = False
    ) -> None:
        self.chat = chat
        self.display = display
        self._debug = debug
        self._strict = strict
        self._dumped: list[Entry] = []
        self.readings: list[Reading] = []  # those of the answer just given, if it has two
        self.offers_readings = False  # in a script, "2" stays a number

    def ask(self, question: str) -> int:
        """Answer a question, and return its exit code."""
        try:
            with self.display.busy("working"):
                answer = self.chat.ask(question)
        finally:
            self._dump_news()
        self.display.answer(answer)
        self.readings = readings_of(answer) if self.offers_readings else []
        return self._exit_code(answer)

    def take(self, line: str) -> int:
        """Answer a question or run a command, and return its exit code. /exit raises Leave."""
        hide_passwords(line)
        offered, self.readings = self.readings, []
        try:
            if offered and line.strip() in ("1", "2"):
                return self._choose(offered[int(line) - 1])
            if command := COMMAND.fullmatch(with_slash(line.strip(), self.chat)):
                return self._run(command["name"].lower(), command["argument"] or "")
            if table := lone_table(line):
                from llmcalc.tables.sources.streams import Pasted

                return self._run("load", Pasted.of(table).address)
            return self.ask(line)
        except (BrokenPipeError, Leave):
            raise
        except (LlmcalcError, OSError) as error:
            self.display.error(in_words(error))
        except Exception as error:  # one faulty line must not end a day's chat
            if self._debug:
                self.display.screen.dump(traceback.format_exc())
            self.display.error(f"a fault in llmcalc ({error!r}). --debug shows where it is.")
        return EXIT_CODES["error"]

    def take_all(self, lines: Iterable[str]) -> int:
        """Go on after a failure, and return the worst exit code."""
        worst = 0
        for line in filter(str.strip, lines):
            try:
                worst = max(worst, self.take(line), key=_BEST_TO_WORST.index)
            except Leave:
                break
            if worst == _INTERRUPTED:
                break
        return worst

    def _choose(self, reading: Reading) -> int:
        with self.display.busy("working"):
            answer = self.chat.choose(reading)
        self.display.answer(answer)
        return self._exit_code(answer)

    def _exit_code(self, answer: Answer) -> int:
        if answer.was_interrupted:
            return _INTERRUPTED
        is_refused = self._strict and answer.is_questioned
        return EXIT_CODES[answer.status] or (EXIT_CODES["untraced"] if is_refused else 0)

    def _run(self, name: str, argument: str) -> int:
        outcome = run_command(name, argument, self.chat, self.display)
        if isinstance(outcome, Printout):
            self._show(name, outcome)
            fails = outcome.fails or (self._strict and outcome.doubts)
            return EXIT_CODES["untraced" if fails else "ok"]
        self._dump_news()
        self.display.answer(outcome)
        return self._exit_code(outcome)

    def _show(self, name: str, output: Printout) -> None:
        if self.display.as_json:
            table = {"columns": output.columns, "rows": output.rows} if output.columns else {}
            fields = {"command": f"/{name}", "status": "ok", "text": output.text or output.note}
            self.display.json(fields | table | output.fields)
            return
        if output.columns:
            self.display.table(output.columns, output.rows)
        if output.text:
            self.display.text(output.text)
        if output.note:
            self.display.screen.note(output.note)
        for doubt in output.doubts:
            self.display.screen.note(f"⚠ {doubt.text}", "warning")

    def _dump_news(self) -> None:
        """With --debug, dump the part of the transcript that hasn't been dumped."""
        if not self._debug:
            return
        if not self._dumped:
            self.display.screen.dump(debug.preamble(self.chat.system, self.chat.tool_specs))
        seen = set(map(id, self._dumped))
        news = [entry for entry in self.chat.entries if id(entry) not in seen]
        self._dumped += news
        self.display.screen.dump(debug.transcript(news, self.chat.usage))

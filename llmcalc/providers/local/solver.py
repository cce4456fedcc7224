"""One step of an answer: the model writes until it asks for a result, or has finished."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace

from llmcalc.errors import ProviderError
from llmcalc.events import Emit
from llmcalc.providers.local import examples, prompt_cache, worksheet
from llmcalc.providers.local.engine import Engine, Message
from llmcalc.providers.local.grammar import Grammar
from llmcalc.providers.local.calls import asks_for_result, requested, tool_call
from llmcalc.providers.local.statement import last_number, named_result, statement
from llmcalc.settings import Settings
from llmcalc.transcript import Entry, Reply, ToolSpec, Usage

_WRITTEN_AS_THEMSELVES = ("calculate", "query")
_TAUGHT_BY_EXAMPLE = ("remember", "plot")
_TOO_HARD = ("extract",)
_STEP_TOKENS = 160
_MOST_ERRORS = 3


class Solver:
    def __init__(
        self,
        engine: Engine,
        settings: Settings,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> None:
        self._engine, self._settings, self._on_text = engine, settings, on_text
        self._usage = Usage(requests=1)
        self._turns = worksheet.turns_of(entries)
        self._turn = self._turns[-1]
        self._numbers = worksheet.numbers_of(self._turns, settings.instructions)

        names = {tool.name for tool in tools}
        has_tables = any(note.topic == "tables" for turn in self._turns for note in turn.notes)
        calculator, sql = "calculate" in names, "query" in names and has_tables
        self._functions = [t for t in tools if t.name not in _WRITTEN_AS_THEMSELVES + _TOO_HARD]
        own = [tool for tool in self._functions if tool.name not in _TAUGHT_BY_EXAMPLE]
        self._lessons = examples.lessons(own, calculator=calculator, sql=sql)
        self._grammar = Grammar(
            self._numbers.spellings, self._functions, calculator=calculator, sql=sql
        )

    def reply(self, emit: Emit) -> Reply:
        turn = self._turn
        if turn.corrected and turn.working:
            closing = worksheet.wrote_in(turn.steps[-1].reply) or ""
            return replace(self._conclusion(closing), opaque=worksheet.keep(""))
        if sum(step.results[0].is_error for step in turn.working) >= _MOST_ERRORS:
            raise self._failure()

        prompt_cache.prepare(self._engine, self._prefixes(), emit)
        wrote = self._next_words()
        if asks_for_result(wrote):
            if not self._is_repeat(wrote):
                call = tool_call(requested(wrote), self._functions, self._numbers)
                return Reply("", (call,), "tool_calls", self._usage, opaque=worksheet.keep(wrote))
            wrote = ""
        if not turn.working:
            return Reply(wrote.strip(), usage=self._usage, opaque=worksheet.keep(wrote))
        return self._conclusion(wrote)

    def _next_words(self) -> str:
        turn, grammar = self._turn, self._grammar
        if turn.corrected:  # it gave a figure in words, and computed nothing
            return self._write(grammar.code_only(), "\n") or ""
        wrote = self._write(grammar.after_result() if turn.working else grammar.opening())
        if wrote and turn.working and self._is_guess(wrote):
            wrote = self._write(grammar.another_request())
        if wrote is None:  # it rambled
            wrote = self._write(grammar.code_only(), "\n" if turn.working else "")
        if wrote is None:
            raise self._failure()
        return wrote

    def _write(self, grammar: str, start: str = "") -> str | None:
        """What the model writes next, or None if it does not come to an end."""
        lessons = [message for lesson in self._lessons for message in lesson]
        conversation = worksheet.messages_of(self._turns, self._settings.instructions)
        prompt = self._engine.render(lessons + conversation) + self._turn.written + start
        limit = min(_STEP_TOKENS + len(self._turn.question), self._settings.max_output_tokens)
        done = self._engine.complete(prompt, grammar=grammar, limit=limit, on_text=self._on_text)
        self._usage += done.usage
        return None if done.cut_off else start + done.text

    def _prefixes(self) -> list[str]:
        """The prompt up to the end of each lesson: what two different questions have in common."""
        prefixes = []
        so_far: list[Message] = []
        for lesson in self._lessons:
            so_far += lesson
            both = [self._engine.render([*so_far, {"role": "user", "content": q}]) for q in "ab"]
            prefixes.append(os.path.commonprefix(both))
        return prefixes

    def _is_guess(self, wrote: str) -> bool:
        """Whether it closes with a number that is not one of its results."""
        if asks_for_result(wrote) or "\n" not in wrote.rstrip() or not last_number(wrote):
            return False
        return named_result(self._turn, wrote) is None

    def _is_repeat(self, wrote: str) -> bool:
        earlier = (worksheet.wrote_in(step.reply) or "" for step in self._turn.working)
        return wrote.splitlines()[-1] in (text.rpartition("\n")[2] for text in earlier)

    def _conclusion(self, closing: str) -> Reply:
        if self._turn.working[-1].results[0].is_error:
            raise self._failure()
        text = statement(self._turn, closing, self._numbers)
        return Reply(text, usage=self._usage, opaque=worksheet.keep(closing))

    def _failure(self) -> ProviderError:
        errors = [step.results[0] for step in self._turn.working if step.results[0].is_error]
        cause = f" ({worksheet.error_of(errors[-1])})" if errors else ""
        return ProviderError(
            f"the embedded model could not work this out{cause}; "
            "rephrase the question, or choose a larger model with -m"
        )

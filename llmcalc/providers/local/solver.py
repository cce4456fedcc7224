"""One step of an answer: the model writes until it asks for a result, or has finished."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Entry, Reply, ToolSpec, Usage
from llmcalc.events import Emit, Notice
from llmcalc.providers.local import examples, worksheet
from llmcalc.providers.local.allowed_numbers import YEAR, left_out
from llmcalc.providers.local.calls import asks_for_result, requested, tool_call
from llmcalc.providers.local.categories import unasked
from llmcalc.providers.local.engine import prompt_cache
from llmcalc.providers.local.engine.server import LlamaServer, Message
from llmcalc.providers.local.grammar import Grammar
from llmcalc.providers.local.openings import is_short_sum, opening, typed_out
from llmcalc.providers.local.statement import (
    answer_in_words,
    last_number,
    named_result,
    statement,
    verdict_in,
)

_WRITTEN_AS_THEMSELVES = ("calculate", "query")
_TAUGHT_BY_EXAMPLE = ("remember", "plot")
_TOO_HARD = ("extract",)
_STEP_TOKENS = 160
_MOST_ERRORS = 3
_CHECK = "Check that it should."
_WORD = r"\w+(?:[-.:/@]+\w+)*"


class Solver:
    def __init__(
        self,
        engine: LlamaServer,
        settings: Settings,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> None:
        self._engine, self._settings, self._on_text = engine, settings, on_text
        self._usage = Usage(requests=1)
        self._turns = worksheet.turns_of(entries)
        self._turn = self._turns[-1]
        self._errors = [r for step in self._turn.steps for r in step.results if r.is_error]
        self._numbers = worksheet.numbers_of(self._turns, settings.instructions)

        names = {tool.name for tool in tools}
        has_tables = any(note.topic == "tables" for turn in self._turns for note in turn.notes)
        calculator, sql = "calculate" in names, "query" in names and has_tables
        self._functions = [t for t in tools if t.name not in _WRITTEN_AS_THEMSELVES + _TOO_HARD]
        own = [tool for tool in self._functions if tool.name not in _TAUGHT_BY_EXAMPLE]
        self._lessons = examples.lessons(own, calculator=calculator, sql=sql)
        self._extra_examples = examples.for_query(self._turn.question) if sql else []
        self._grammar = Grammar(self._numbers, self._functions, calculator=calculator, sql=sql)

    def reply(self, emit: Emit) -> Reply:
        turn = self._turn
        if turn.corrected and turn.steps and not turn.steps[-1].results:
            closing = worksheet.own_words(turn.steps[-1])
            return replace(self._conclusion(closing), opaque=worksheet.keep(""))
        if turn.working and turn.working[-1].reply.calls[0].name == "remember":
            outcome = turn.working[-1].results[0].text  # saved or not, there is no more to do
            return Reply(outcome, usage=self._usage, opaque=worksheet.keep(""))
        if len(self._errors) >= _MOST_ERRORS:
            return self._failure()
        if turn.working and self._grammar.only_calculates and typed_out(turn.question):
            return self._conclusion("")

        prompt_cache.prepare(self._engine, self._prefixes(), emit)
        wrote = self._next_words(emit)
        if wrote is None:
            return self._failure()
        if not asks_for_result(wrote) or self._is_repeat(wrote):
            for doubt in self._doubts():
                emit(Notice(f"{doubt} {_CHECK}"))
            return self._conclusion("" if asks_for_result(wrote) else wrote)
        call = tool_call(requested(wrote), self._functions, self._numbers)
        return Reply("", (call,), "tool_calls", self._usage, opaque=worksheet.keep(wrote))

    def _next_words(self, emit: Emit) -> str | None:
        turn, grammar = self._turn, self._grammar
        if words := self._words_to_keep_to():
            wrote = self._write(grammar.code_quoting(words), "\n")
        elif turn.is_query and self._is_first_error():
            wrote = self._write(grammar.code_only(), "\n")  # or it gives up at its first error
        elif turn.working:
            wrote = self._write(grammar.after_result())
            if wrote and self._is_guess(wrote):
                wrote = self._write(grammar.another_request())
            elif wrote is not None and not (asks_for_result(wrote) or answer_in_words(wrote)):
                wrote = self._missing_step(emit) or wrote
        else:
            wrote = self._write(opening(turn, grammar, self._numbers, self._functions))
        if wrote is None:
            wrote = self._write(grammar.code_only(), "\n" if turn.working else "")
        return wrote

    def _write(self, grammar: str, start: str = "") -> str | None:
        """What the model writes next, or None if it does not come to an end."""
        lessons = [message for lesson in self._lessons for message in lesson]
        conversation = worksheet.messages_of(self._turns, self._settings.instructions)
        prompt = (
            self._engine.render([*lessons, *self._extra_examples, *conversation])
            + self._turn.written
            + start
        )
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
            prefixes.append(os.path.commonprefix(both))  # noqa: RUF071 (these are not paths)
        return prefixes

    def _doubts(self) -> Iterator[str]:
        """Signs of a wrong set-up, which tracing cannot see."""
        if unused := self._unused():
            yield f"The working leaves out {', '.join(unused)}."
        if self._turn.succeeded and self._turn.succeeded[-1].reply.calls[0].name == "query":
            sql = requested(worksheet.own_words(self._turn.succeeded[-1]))
            asked = " ".join([self._settings.instructions, *(t.question for t in self._turns)])
            if values := unasked(sql, asked):
                yield f"The query filters on {', '.join(values)}, which you did not name."

    def _unused(self) -> list[str]:
        """The question's amounts that no calculation has used: it often stops a step early."""
        steps = self._turn.succeeded
        if not steps or steps[-1].reply.calls[0].name != "calculate":
            return []
        requests = [requested(worksheet.own_words(step)) for step in steps]
        return left_out(self._turn.question, "; ".join(requests))

    def _missing_step(self, emit: Emit) -> str | None:
        """One more formula for a short question, if it joins the last result to what is unused."""
        turn = self._turn
        unused = [amount for amount in self._unused() if not re.fullmatch(YEAR, amount)]
        if not (unused and self._grammar.only_calculates and is_short_sum(turn.question)):
            return None
        last = worksheet.single_value(turn.succeeded[-1].results[0])
        wrote = self._write(self._grammar.another_formula())
        if not (last and wrote):
            return None
        amounts, request = ", ".join(unused), requested(wrote)
        names = set(re.findall(r"[a-z]\w*", self._numbers.for_calculator(request)))
        if last.name not in names or not names <= self._numbers.names or left_out(amounts, request):
            return None
        emit(
            Notice(
                f"The model stopped at {last.text}, and was asked to use {amounts} too. {_CHECK}"
            )
        )
        return wrote

    def _words_to_keep_to(self) -> list[str]:
        """The question's words, if a call just failed that quoted a word which is not one."""
        if not self._turn.working or not self._turn.working[-1].results[0].is_error:
            return []
        request = requested(worksheet.own_words(self._turn.working[-1]))
        if not any(request.startswith(f"{function.name}(") for function in self._functions):
            return []
        quoted = re.findall(_WORD, " ".join(re.findall(r'"([^"]*)"', request)))
        words = re.findall(_WORD, self._turn.question)
        return sorted(set(words)) if set(quoted) - set(words) else []

    def _is_first_error(self) -> bool:
        return len(self._errors) == 1 and self._turn.working[-1].results[0].is_error

    def _is_guess(self, wrote: str) -> bool:
        """Whether it follows a calculation with an answer that is not one of its results."""
        if asks_for_result(wrote) or not last_number(verdict_in(wrote)):
            return False
        calculated = self._turn.working[-1].reply.calls[0].name == "calculate"
        return calculated and named_result(self._turn, wrote) is None

    def _is_repeat(self, wrote: str) -> bool:
        earlier = (worksheet.own_words(step) for step in self._turn.working)
        return wrote.rpartition("\n")[2] in (text.rpartition("\n")[2] for text in earlier)

    def _conclusion(self, closing: str) -> Reply:
        working = self._turn.working
        if working and working[-1].results[0].is_error:
            return self._failure()
        text = statement(self._turn, closing, self._numbers) if working else closing.strip()
        return Reply(text, usage=self._usage, opaque=worksheet.keep(closing))

    def _failure(self) -> Reply:
        text = "It could not work this out: rephrase it, or choose a larger model with -m."
        if self._errors and typed_out(self._turn.question):  # no model would do better
            text = f"It cannot be calculated: {worksheet.error_of(self._errors[-1])}"
        elif self._errors:
            text += f" The last error: {worksheet.error_of(self._errors[-1])}"
        return Reply(text, stop="refusal", usage=self._usage, opaque=worksheet.keep(""))

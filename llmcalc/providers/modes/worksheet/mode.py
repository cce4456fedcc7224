"""One reply of the worksheet mode: the next call that the model's text stands for, or its answer.

All that it has written is in the transcript, so the mode itself keeps nothing between replies.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from llmcalc.core.tool_roles import BUILT_IN, CALCULATE, QUERY, USERS_OWN, role_of
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolCall, ToolSpec, Usage, User
from llmcalc.providers.modes.worksheet import conversation, prose, routes
from llmcalc.providers.modes.worksheet.first_query import FirstQuery
from llmcalc.providers.modes.worksheet.grammar import english
from llmcalc.providers.modes.worksheet.grammar.query import UNKNOWN, is_word_problem
from llmcalc.providers.modes.worksheet.lines import calls_for, lines_of, tool_call
from llmcalc.providers.modes.worksheet.statement import Statements, not_held
from llmcalc.providers.modes.worksheet.table_text import respelled, tables_in
from llmcalc.providers.modes.worksheet.writer import (
    WENT_NOWHERE,
    Chooser,
    FewShotPrompt,
    TextWriter,
    is_circling,
)

_MOST_SHEETS = 3
_MOST_EQUALS = 30  # in a row with no arithmetic before them: it is going round in circles
_LONGEST_PROSE = 1500  # characters
_AGAIN = "Write all of it again, corrected."
_RETHINK = "# The fix is to"  # asked only to write it again, a small model repeats itself
_GAVE_UP = "It could not work this out: rephrase it, or choose a larger model with -m."


class Worksheet:
    def __init__(self, writer: TextWriter, instructions: str) -> None:
        self._writer, self._instructions = writer, instructions

    @property
    def name(self) -> str:
        return self._writer.name

    def reply(
        self,
        system: str,
        entries: Sequence[Entry],
        tools: Sequence[ToolSpec],
        on_text: Callable[[str], None],
    ) -> Reply:
        """With tools, a route's examples take the place of `system`."""
        if not tools:
            return self._writer.reply(system, entries, tools, on_text)
        turns = conversation.turns_of(entries)
        by_name = {tool.name: tool for tool in tools}
        functions = [
            tool for tool in tools if role_of(tool) is USERS_OWN or role_of(tool).downloads
        ]
        turn = turns[-1]
        notes = [note for each in turns for note in each.notes]
        tables = tables_in(notes) if QUERY.name in by_name else []
        if len(turns) == 1 and is_word_problem(turn.user, tables):
            tables = []
            turn.notes = [note for note in turn.notes if not note.tables]
        route = routes.route_for(
            turn.attempt, has_tables=bool(tables), has_functions=bool(functions)
        )
        spent = Usage()
        if tables and not (turn.events or functions) and isinstance(self._writer, Chooser):
            first = FirstQuery(self._writer)
            if reply := first.reply([*map(_as_understood, turns[:-1]), turn.user], tables):
                return reply
            spent = first.usage
        cells = [cell for each in reversed(turns) for cell in each.user.cells]

        def write(prompt: FewShotPrompt) -> Reply:
            reply = self._writer.write(prompt, on_text)
            return replace(reply, text=respelled(reply.text, tables, cells)) if tables else reply

        prompt = FewShotPrompt(route.system, route.examples, (), route.opening)
        prompt = replace(prompt, most_tokens=route.most_tokens)
        statements = Statements(turn.user.text, tables)
        if route.is_prose:
            story = conversation.as_story(turns, self._instructions)
            return _prose_reply(replace(prompt, messages=story), turn.steps, write, statements)
        offered = [role for name, role in BUILT_IN.items() if name in by_name]
        hints = [role.hint for role in offered if role.hint and not route.opening]
        system = "\n".join([route.system, *hints, *_offer(functions, CALCULATE in offered)])
        shown = conversation.as_dialogue if route.has_hints else conversation.as_story
        dialogue = shown(turns, self._instructions)
        lines = _Lines(by_name, _columns(entries), write, turn.user.text, bool(tables), statements)
        reply = lines.reply(replace(prompt, system=system, messages=dialogue), turn.events)
        return replace(reply, usage=spent + reply.usage)


@dataclass
class _Draft:
    """The lines that the model wrote in one go, and what has come of them."""

    written: str
    steps: list[Step]
    correction: Note | None = None
    label: str = ""  # only a query from the grammar has one


@dataclass
class _Lines:
    tools: dict[str, ToolSpec]
    columns: dict[str, str]
    write: Callable[[FewShotPrompt], Reply]
    question: str
    has_tables: bool
    statements: Statements

    def reply(self, prompt: FewShotPrompt, events: Sequence[Step | Note]) -> Reply:
        sheets = _sheets(events)
        if sheets:
            state = self._progress(sheets[-1])
            if isinstance(state, ToolCall):
                return Reply(calls=(state,), stop="tool_calls", usage=Usage())
            if word := self._missing_column(sheets[-1]):
                return Reply(not_held(word), usage=Usage())
            # Told of a doubt, the model would only make the grammar's query worse.
            stands = not sheets[-1].correction or sheets[-1].label
            if (state and stands) or len(sheets) >= (2 if self.has_tables else _MOST_SHEETS):
                return _conclusion(sheets, self.statements, Usage())
        earlier = [text for sheet in sheets for text in (sheet.written, _feedback(sheet))]
        if sheets and sheets[-1].steps and (sheets[-1].correction or _failed(sheets[-1])):
            prompt = replace(prompt, begun=_RETHINK)
        reply = self.write(replace(prompt, messages=[*prompt.messages, *earlier]))
        written = (prompt.begun + reply.text).strip()
        lines = lines_of(written)
        if reply.stop != "end":
            return reply
        if lines and any(lines == lines_of(sheet.written) for sheet in sheets):
            return _conclusion(sheets, self.statements, reply.usage)
        if isinstance(call := self._progress(_Draft(written, [])), ToolCall):
            return Reply(calls=(call,), stop="tool_calls", usage=reply.usage, written=written)
        if prompt.begun == _RETHINK:
            return _conclusion(
                sheets, self.statements, reply.usage
            )  # an apology, where new lines were needed
        return Reply(written.lstrip("# "), usage=reply.usage, written=written)

    def _missing_column(self, sheet: _Draft) -> str | None:
        """Asked to try again, the model would answer from some other column."""
        error = sheet.steps[-1].results[0].error if self.has_tables and _failed(sheet) else ""
        words = re.findall(r"\w+", self.question.lower())
        missing = (word for word in words if f'column "{word}" not found' in error.lower())
        return next((word for word in missing if not english.MONEY.fullmatch(word)), None)

    def _progress(self, sheet: _Draft) -> ToolCall | bool:
        """The sheet's next call. Once there is none, whether it has produced the answer."""
        if _failed(sheet):
            return _ends_in_a_proposal(sheet)  # the user said no
        calls = calls_for(lines_of(sheet.written), self.tools, self.columns)
        try:
            call = next(calls)
            for step in sheet.steps:
                call = calls.send(step.results[0])
        except StopIteration as end:
            return bool(sheet.steps) and (end.value or role_of(call).is_proposal)
        return call


def _as_understood(turn: conversation.Exchange) -> User:
    """A follow-up is not built from the words of a question that some other query answered."""
    ran = [step for step in turn.steps if step.results]
    return UNKNOWN if ran and not ran[-1].reply.label else turn.user


def _sheets(events: Sequence[Step | Note]) -> list[_Draft]:
    sheets: list[_Draft] = []
    for event in events:
        if isinstance(event, Note):
            if sheets:
                sheets[-1].correction = event
            continue
        if event.reply.written:
            sheets.append(_Draft(event.reply.written, [], label=event.reply.label))
        if sheets and event.results:
            sheets[-1].steps.append(event)
    return sheets


def _failed(sheet: _Draft) -> bool:
    return bool(sheet.steps) and sheet.steps[-1].results[0].is_error


def _ends_in_a_proposal(sheet: _Draft) -> bool:
    return role_of(sheet.steps[-1].reply.calls[0]).is_proposal


def _feedback(sheet: _Draft) -> str:
    if not sheet.steps:
        return "Work it out in the form of the examples, with no result of your own."
    if sheet.correction and sheet.correction.doubts:
        return " ".join([*(doubt.advice for doubt in sheet.correction.doubts), _AGAIN])
    result = conversation.result_text(sheet.steps[-1].results[0])
    return f"{result}\n{_AGAIN if _failed(sheet) else 'Now answer in one sentence.'}"


def _conclusion(sheets: Sequence[_Draft], statements: Statements, usage: Usage) -> Reply:
    """The last result of the last sheet that ran to its end."""
    ran = [sheet for sheet in sheets if sheet.steps]
    for sheet in reversed(ran):
        if not _failed(sheet) or _ends_in_a_proposal(sheet):
            return Reply(statements.of_result(sheet.steps[-1].results[0], sheet.label), usage=usage)
    error = f" {conversation.result_text(ran[-1].steps[-1].results[0])}" if ran else ""
    return Reply(_GAVE_UP + error, stop="refusal", usage=usage)


def _prose_reply(
    prompt: FewShotPrompt,
    steps: Sequence[Step],
    write: Callable[[FewShotPrompt], Reply],
    statements: Statements,
) -> Reply:
    """The model writes until it needs a result. It is given that, and goes on from there."""
    begun, results = prompt.begun, []
    for step in steps:
        begun += step.reply.written
        values = [value for result in step.results for value in result.values if value.is_result]
        results += values
        if values and begun.endswith(" ="):
            begun += f" {prose.digits(values[0])} {values[0].unit or ''}".rstrip()
    written, usage = "", Usage()
    is_finished = bool(steps) and not steps[-1].reply.written.endswith(" =")
    for _ in range(0 if is_finished else _MOST_EQUALS):
        if len(begun + written) > _LONGEST_PROSE or is_circling(begun + written):
            return Reply(WENT_NOWHERE, stop="refusal", usage=usage)
        reply = write(replace(prompt, begun=begun + written, stops=prose.STOPS))
        usage += reply.usage
        if reply.stop not in ("end", "pause"):
            return replace(reply, usage=usage)
        if steps and not written and prose.runs_on(reply.text):
            written = ".\n"
            continue
        written += reply.text
        if request := prose.request_in(written, at_equals=reply.stop == "pause"):
            expression = prose.with_names(prose.arithmetic(request) or "", results)
            call = tool_call(CALCULATE, [expression])
            return Reply(calls=(call,), stop="tool_calls", usage=usage, written=f"{request} =")
        if reply.stop == "end":
            break
        written += " ="
    answer = prose.answer_in(begun + written)
    source = prose.source_of(answer, results)
    if isinstance(source, str) and not is_finished:
        call = tool_call(CALCULATE, [source])
        return Reply(calls=(call,), stop="tool_calls", usage=usage, written=written)
    text = (
        f"Answer: {answer}"
        if source is None or isinstance(source, str)
        else statements.of_value(source)
    )
    return Reply(text, usage=usage, written=written)


def _offer(functions: Sequence[ToolSpec], has_calculator: bool) -> list[str]:
    if not functions:
        return []
    signatures = [
        f"{tool.name}({', '.join(tool.parameters.get('properties', ()))}): "
        + " ".join(tool.description.partition("\n\n")[0].split())
        for tool in functions
    ]
    only = [] if has_calculator else ["Use them for all arithmetic, with no operators."]
    return ['Call these functions for what they know, as in n = f("text"):', *signatures, *only]


def _columns(entries: Sequence[Entry]) -> dict[str, str]:
    results = (result for entry in entries if isinstance(entry, Step) for result in entry.results)
    tables = (result.table for result in results if result.table)
    return {column: f"{table.name}.{column}" for table in tables for column in table.columns}

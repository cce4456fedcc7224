"""One reply of the worksheet mode: the next call that the model's text stands for, or its answer.

All that it has written is in the transcript, so the mode itself keeps nothing between replies.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from llmcalc.core.tool_roles import BUILT_IN, CALCULATE, QUERY, USERS_OWN, role_of
from llmcalc.core.transcript import Entry, Note, Reply, Step, ToolCall, ToolSpec, Usage
from llmcalc.providers.modes.worksheet import conversation, prose, routes
from llmcalc.providers.modes.worksheet.lines import calls_for, lines_of, tool_call
from llmcalc.providers.modes.worksheet.statement import stated, statement
from llmcalc.providers.modes.worksheet.writer import FewShotPrompt, TextWriter

_MOST_SHEETS = 3
_MOST_EQUALS = 30  # in a row with no arithmetic before them: it is going round in circles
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
        has_tables = QUERY.name in by_name and any(n.tables for turn in turns for n in turn.notes)
        route = routes.route_for(
            turns[-1].attempt, has_tables=has_tables, has_functions=bool(functions)
        )

        def write(prompt: FewShotPrompt) -> Reply:
            return self._writer.write(prompt, on_text)

        if route.is_prose:
            story = conversation.as_story(turns, self._instructions)
            prompt = FewShotPrompt(route.system, route.examples, story, route.opening)
            return _prose_reply(prompt, turns[-1].steps, write)
        offered = [role for name, role in BUILT_IN.items() if name in by_name]
        hints = [role.hint for role in offered if role.hint and not route.opening]
        system = "\n".join([route.system, *hints, *_offer(functions, CALCULATE in offered)])
        dialogue = conversation.as_dialogue(turns, self._instructions, samples=route.has_samples)
        prompt = FewShotPrompt(system, route.examples, dialogue, route.opening)
        return _Lines(by_name, _columns(entries), write).reply(prompt, turns[-1].events)


@dataclass
class _Draft:
    """The lines that the model wrote in one go, and what has come of them."""

    written: str
    steps: list[Step]
    correction: Note | None = None


@dataclass
class _Lines:
    tools: dict[str, ToolSpec]
    columns: dict[str, str]
    write: Callable[[FewShotPrompt], Reply]

    def reply(self, prompt: FewShotPrompt, events: Sequence[Step | Note]) -> Reply:
        sheets = _sheets(events)
        if sheets:
            state = self._progress(sheets[-1])
            if isinstance(state, ToolCall):
                return Reply(calls=(state,), stop="tool_calls", usage=Usage())
            if (state and not sheets[-1].correction) or len(sheets) >= _MOST_SHEETS:
                return _conclusion(sheets, Usage())
        earlier = [text for sheet in sheets for text in (sheet.written, _feedback(sheet))]
        if sheets and sheets[-1].steps and (sheets[-1].correction or _failed(sheets[-1])):
            prompt = replace(prompt, begun=_RETHINK)
        reply = self.write(replace(prompt, messages=[*prompt.messages, *earlier]))
        written = (prompt.begun + reply.text).strip()
        lines = lines_of(written)
        if reply.stop != "end":
            return reply
        if lines and any(lines == lines_of(sheet.written) for sheet in sheets):
            return _conclusion(sheets, reply.usage)
        if isinstance(call := self._progress(_Draft(written, [])), ToolCall):
            return Reply(calls=(call,), stop="tool_calls", usage=reply.usage, written=written)
        if prompt.begun == _RETHINK:
            return _conclusion(sheets, reply.usage)  # an apology, where new lines were needed
        return Reply(written.lstrip("# "), usage=reply.usage, written=written)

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


def _sheets(events: Sequence[Step | Note]) -> list[_Draft]:
    sheets: list[_Draft] = []
    for event in events:
        if isinstance(event, Note):
            if sheets:
                sheets[-1].correction = event
            continue
        if event.reply.written:
            sheets.append(_Draft(event.reply.written, []))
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


def _conclusion(sheets: Sequence[_Draft], usage: Usage) -> Reply:
    """The last result of the last sheet that ran to its end."""
    ran = [sheet for sheet in sheets if sheet.steps]
    for sheet in reversed(ran):
        if not _failed(sheet) or _ends_in_a_proposal(sheet):
            return Reply(statement(sheet.steps[-1].results[0]), usage=usage)
    error = f" {conversation.result_text(ran[-1].steps[-1].results[0])}" if ran else ""
    return Reply(_GAVE_UP + error, stop="refusal", usage=usage)


def _prose_reply(
    prompt: FewShotPrompt, steps: Sequence[Step], write: Callable[[FewShotPrompt], Reply]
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
    text = f"Answer: {answer}" if source is None or isinstance(source, str) else stated(source)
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

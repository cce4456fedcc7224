"""The conversation as the model sees it: each answer is one text, with results written into it."""

import json
import re
import textwrap
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from llmcalc.core.transcript import (
    Entry,
    Note,
    Reply,
    ResultValue,
    Step,
    Table,
    TableShape,
    ToolCall,
    ToolResult,
    User,
)
from llmcalc.providers.local import categories
from llmcalc.providers.local.allowed_numbers import YEAR, Numbers, shown
from llmcalc.providers.local.engine.server import Message

_KIND = "worksheet"
_ROWS_SHOWN = 3
_VALUES_KNOWN = 50
_TEXT_SHOWN = 1200
_ERROR_SHOWN = 200
_TURNS_WITH_NUMBERS = 8
_FOLLOWS_UP = re.compile(
    r"(?i)^\W*(?:and|but|now|only|just|then|no|for|in|(?:what|how) about)\b|^\W*\w+\W*$"
    r"|\b(?:that|th[eo]se|them|their|they|its?|same|instead|again|also|ans|r\d+|chart|plot)\b"
)


@dataclass
class Turn:
    question: str
    notes: list[Note]
    steps: list[Step] = field(default_factory=list)
    corrected: bool = False

    @property
    def working(self) -> list[Step]:
        return [step for step in self.steps if step.results]

    @property
    def succeeded(self) -> list[Step]:
        return [step for step in self.working if not step.results[0].is_error]

    @property
    def is_query(self) -> bool:
        calls = (call for step in self.steps if not step.reply.by_user for call in step.reply.calls)
        return any(call.name in ("query", "plot") for call in calls)

    @property
    def written(self) -> str:
        return "".join(map(_step_text, self.steps))


def turns_of(entries: Sequence[Entry]) -> list[Turn]:
    turns: list[Turn] = []
    notes: list[Note] = []
    for entry in entries:
        if isinstance(entry, User):
            turns.append(Turn(entry.text, notes))
            notes = []
        elif isinstance(entry, Step):
            turns[-1].steps.append(entry)
        elif entry.topic == "correction":
            turns[-1].corrected = True
            if not turns[-1].working:  # it only talked, and starts again
                turns[-1].steps.clear()
        else:
            notes.append(entry)
    turns[-1].notes += notes
    return turns


def messages_of(turns: Sequence[Turn], instructions: str) -> list[Message]:
    """Up to the last question. What has been written in answer to it goes after the template."""
    topic = max(n for n, turn in enumerate(turns) if not (n and _FOLLOWS_UP.search(turn.question)))
    messages = []
    tables: list[TableShape] = []
    tables_shown = 0
    lines: list[str] = []
    for number, turn in enumerate(turns):
        tables += [table for note in turn.notes for table in note.tables]
        # The date is left out: the calculator knows `today`.
        lines += [note.text for note in turn.notes if not note.tables and note.topic != "date"]
        if number >= topic:  # far from the question, a table loses out to the examples' table
            lines += map(categories.described, tables[tables_shown:])
            tables_shown = len(tables)
        elif turn.is_query:
            continue  # shown an old query, it copies the filters into one that should have none
        named = categories.named_in(turn.question, tables)
        lines.append(f"{turn.question}{named} {instructions}".strip())
        messages.append({"role": "user", "content": "\n".join(lines)})
        messages.append({"role": "assistant", "content": turn.written})
        lines = []
    return messages[:-1]


def numbers_of(turns: Sequence[Turn], instructions: str) -> Numbers:
    numbers = Numbers()
    numbers.add_text(instructions)
    # This year's number is for "born in 1990". Elsewhere it would stand in for a refused number.
    dated = ("date",) if re.search(YEAR, turns[-1].question) else ()
    for note in (note for turn in turns for note in turn.notes):
        if note.topic in (*dated, "memory", "summary"):
            numbers.add_text(note.text)
    for turn in turns[-_TURNS_WITH_NUMBERS:]:
        numbers.add_question(turn.question)
        for result in (result for step in turn.steps for result in step.results):
            cells = len(result.table.columns) * _ROWS_SHOWN if result.table else _VALUES_KNOWN
            numbers.add_results(result.values[:cells])
    return numbers


def keep(wrote: str) -> tuple[dict[str, Any], ...]:
    """The model's own words, for `Reply.opaque`. Sent back unchanged, they need no rereading."""
    return ({"type": _KIND, "wrote": wrote},)


def wrote_in(reply: Reply) -> str | None:
    return next((block["wrote"] for block in reply.opaque if block.get("type") == _KIND), None)


def own_words(step: Step) -> str:
    return wrote_in(step.reply) or ""


def single_value(result: ToolResult) -> ResultValue | None:
    """The one value that a result is, if it is not a table or a record of several."""
    if table := result.table:
        is_one_cell = table.row_count == len(table.columns) == 1 and not is_empty(table)
        return result.values[0] if is_one_cell else None
    whole = [value for value in result.values if value.row is None]
    return whole[0] if len(whole) == 1 else None


def is_empty(table: Table) -> bool:
    """A sum over no rows is a row of NULL."""
    return table.row_count <= 1 and all(cell is None for row in table.rows for cell in row)


def error_of(result: ToolResult) -> str:
    return result.error.partition("\n")[0][:_ERROR_SHOWN]


def _step_text(step: Step) -> str:
    wrote = wrote_in(step.reply)
    if wrote is not None:
        return wrote + "".join(f" {_result_text(result)}" for result in step.results)
    if not step.results:  # from here on, the work of the user or of another model
        return "" if step.reply.by_user else step.reply.text[:_TEXT_SHOWN]
    return "".join(f"`{_code(call)}` = {_result_text(result)}\n" for call, result in step.exchanges)


def _code(call: ToolCall) -> str:
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        arguments = json.loads(call.arguments)
        if call.name == "calculate":
            return "; ".join(arguments["expressions"])
        if call.name == "query":
            return " ".join(arguments["sql"].split())
        return f"{call.name}({', '.join(map(json.dumps, arguments.values()))})"
    return call.name


def _result_text(result: ToolResult) -> str:
    if result.is_error:
        return f"error: {error_of(result)}"
    if result.chart:
        return "drawn"
    if result.table and is_empty(result.table):
        return "no rows"
    if value := single_value(result):
        return _one_line(shown(value))
    return _one_line(_table_text(result.table) if result.table else result.text)


def _table_text(table: Table) -> str:
    rows = [", ".join(cell or "" for cell in row) for row in table.rows[:_ROWS_SHOWN]]
    rows += ["..."] * (table.row_count > _ROWS_SHOWN)
    return f"{table.name}({', '.join(table.columns)}): {'; '.join(rows)}"


def _one_line(text: str) -> str:
    return textwrap.shorten(text[: 2 * _TEXT_SHOWN], _TEXT_SHOWN, placeholder=" ...")

"""The conversation as a small model sees it: few words, and of a table only what may matter."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from textwrap import shorten

from llmcalc.core.transcript import Entry, Note, Step, ToolResult, User
from llmcalc.providers.modes.worksheet.lines import lines_of
from llmcalc.providers.modes.worksheet.table_text import cells_line, table_line, tables_in

_ROWS_SHOWN = 3
_TEXT_SHOWN = 1500
_ERROR_SHOWN = 240


@dataclass
class Exchange:
    user: User
    notes: list[Note]  # those that came before the question
    events: list[Step | Note] = field(default_factory=list)  # and all that came after

    @property
    def steps(self) -> list[Step]:
        """Those of the working that stands: a later one may have replaced the first."""
        starts = [place for place, e in enumerate(self.events) if isinstance(e, Note) and e.attempt]
        return [e for e in self.events[max(starts, default=0) :] if isinstance(e, Step)]

    @property
    def attempt(self) -> int:
        return max((e.attempt for e in self.events if isinstance(e, Note)), default=0) or 1


def turns_of(entries: Sequence[Entry]) -> list[Exchange]:
    turns: list[Exchange] = []
    notes: list[Note] = []
    for entry in entries:
        if isinstance(entry, User):
            turns.append(Exchange(entry, notes))
            notes = []
        elif isinstance(entry, Note) and entry.topic not in ("correction", "verify"):
            notes.append(entry)
        elif turns:
            turns[-1].events.append(entry)
    turns[-1].notes += notes
    return turns


def as_dialogue(turns: Sequence[Exchange], instructions: str) -> list[str]:
    """Each question, and the lines that answered it. Their result opens the next question."""
    has_tables = any(note.tables for turn in turns for note in turn.notes)
    messages: list[str] = []
    outcome = ""
    for turn in turns:
        question = _question(turn, instructions, has_tables, hints=True)
        messages += [outcome + question, _working(turn)]
        results = [result for step in turn.steps for result in step.results]
        outcome = f"({result_text(results[-1], last_only=True)})\n" if results else ""
    return messages[:-1]


def as_story(turns: Sequence[Exchange], instructions: str) -> list[str]:
    """One message, with earlier answers and none of their lines, which the model would imitate."""
    has_tables = any(note.tables for turn in turns for note in turn.notes)
    parts = []
    for turn in turns:
        parts.append(_question(turn, instructions, has_tables, hints=False))
        if turn is not turns[-1] and turn.steps and (answer := turn.steps[-1].reply.text):
            parts[-1] += f"\n({_short(answer)})"
    return ["\nNext question: ".join(parts)]


def result_text(result: ToolResult, *, last_only: bool = False) -> str:
    if result.is_error:
        return f"Error: {_short(result.error, _ERROR_SHOWN)}"
    if table := result.table:
        rows = [", ".join(cell or "NULL" for cell in row) for row in table.rows[:_ROWS_SHOWN]]
        if table.row_count > _ROWS_SHOWN:
            rows.append("...")
        return _short(f"{table.name}({', '.join(table.columns)}): {'; '.join(rows) or 'no rows'}")
    named = [f"{v.variable or v.name} is {v.text}" for v in result.values if v.variable]
    return _short(", ".join(named[-1:] if last_only else named) or result.text)


def _question(turn: Exchange, instructions: str, has_tables: bool, *, hints: bool) -> str:
    lines = [table_line(table, with_types=hints) for table in tables_in(turn.notes)]
    is_described = bool(lines)
    for note in turn.notes:
        is_in_line = note.tables and (is_described or note.topic != "definitions")
        if not (is_in_line or (note.topic == "date" and has_tables)):
            lines.append(note.text)  # in SQL, the date would turn up as a filter
    lines.append(f"{turn.user.text} {instructions}".strip())
    if hints and turn.user.cells:
        lines.append(cells_line(turn.user.cells))
    return "\n".join(lines)


def _working(turn: Exchange) -> str:
    """The lines of a finished turn, whether this mode, another model or the user wrote them."""
    written = [step.reply.written for step in turn.steps if step.reply.written]
    is_prose = any(text.endswith(" =") for text in written)
    if not is_prose and (lines := next(filter(None, map(lines_of, reversed(written))), None)):
        return "\n".join(lines)
    results = [result for step in turn.steps for result in step.results]
    lines = [result.table.sql for result in results if result.table and result.table.sql]
    lines += [value.expression for result in results for value in result.values if value.is_result]
    return "\n".join(lines) or _short(turn.steps[-1].reply.text if turn.steps else "") or "Stopped."


def _short(text: str, width: int = _TEXT_SHOWN) -> str:
    return shorten(text[: 2 * width], width, placeholder="…")  # by words, so no number is cut

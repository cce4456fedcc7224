"""The slash commands. None of them asks the model anything, except /retry and /check."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from llmcalc.calc import CalcError, function_help, function_names
from llmcalc.calc.constants import is_result_name
from llmcalc.chat.conversation import Conversation
from llmcalc.config import memory
from llmcalc.core.answer import Answer
from llmcalc.core.errors import LlmcalcError
from llmcalc.core.text import counted
from llmcalc.core.tool_roles import QUERY
from llmcalc.core.transcript import Usage
from llmcalc.ui import debug, sheet_commands
from llmcalc.ui.define_command import define
from llmcalc.ui.display import Display
from llmcalc.ui.output import Printout, check_replaceable, typed_path
from llmcalc.ui.rows_command import source_rows
from llmcalc.ui.working import dollars, marked, table_caption

if TYPE_CHECKING:
    from llmcalc.tables import TableInfo

COMMAND = re.compile(r"/(?P<name>[A-Za-z]*|\?)(\s+(?P<argument>.*))?", re.DOTALL)
_ALIASES = {"quit": "exit", "q": "exit", "?": "help", "": "help"}
_NO_TABLES = "No tables yet. /load FILE adds some."
_LISTED_TABLES = 20
_VERIFYING = {
    "always": "Each question now gets a second working. /retry asks the last one again.",
    "never": "No question gets a second working.",
    "auto": "Each question gets a second working, except for plain arithmetic.",
}
_KEYS = (
    "/help functions lists the calculator's functions.\n"
    "Tab completes, Ctrl-R searches history, and Alt-Enter or a final \\ adds a line. "
    "Ctrl-C stops an answer and Ctrl-D leaves."
)


class Leave(Exception):
    """The user has ended the chat."""


@dataclass(frozen=True)
class Command:
    run: Callable[[Conversation, Display, str], Printout | Answer]
    argument: str  # in brackets if it may be left out
    summary: str


def with_slash(line: str, chat: Conversation) -> str:
    """A newcomer types `help`, `help pmt` or `exit` with no slash. "Help me…" is a question."""
    word, _, topic = line.lower().rstrip("?!. ").partition(" ")
    if line == "?":
        return "/help"
    if word not in ("help", "exit", "quit") or word in chat.workspace.calculator.variables():
        return line
    topics = ("functions", *COMMANDS, *function_names()) if word == "help" else ()
    return f"/{word} {topic}".strip() if topic.lstrip("/") in ("", *topics) else line


def run_command(
    name: str, argument: str, chat: Conversation, display: Display
) -> Printout | Answer:
    name = _ALIASES.get(name, name)
    if name not in COMMANDS:
        near = [known for known in COMMANDS if known.startswith(name)]
        near = near or get_close_matches(name, COMMANDS, n=1, cutoff=0.5)
        hint = f"Did you mean /{near[0]}?" if near else "/help lists the commands."
        raise LlmcalcError(f"Unknown command /{name}. {hint}")
    command = COMMANDS[name]
    if argument and not command.argument:
        raise LlmcalcError(f"/{name} takes nothing after it.")
    if not argument and command.argument[-1:] not in ("", "]"):
        raise LlmcalcError(f"Usage: /{name} {command.argument}")
    return command.run(chat, display, argument)


def tables_in_brief(tables: Sequence["TableInfo"]) -> str:
    if len(tables) > _LISTED_TABLES:
        return f"{counted(len(tables), 'table')} (/tables WORDS searches them)"
    return ", ".join(f"{t.name} ({_size(t)})" if _size(t) else t.name for t in tables)


def _size(table: "TableInfo") -> str:
    rows = counted(table.rows, "row")
    if not table.estimated:
        return rows
    return f"roughly {rows}" if table.rows else ""


def _help(chat: Conversation, display: Display, topic: str) -> Printout:
    if topic and topic.lstrip("/") not in COMMANDS:
        try:
            return Printout(function_help(None if topic == "functions" else topic))
        except CalcError as error:
            raise LlmcalcError(f"{error} (/help functions lists them)") from None
    rows = [
        (f"/{name} {command.argument}".strip(), command.summary)
        for name, command in COMMANDS.items()
        if topic.lstrip("/") in ("", name)
    ]
    return Printout(columns=("command", "what it does"), rows=rows, note="" if topic else _KEYS)


def _model(chat: Conversation, display: Display, model: str) -> Printout:
    if model:
        chat.switch_model(model)
    return Printout(f"The model is {chat.provider.name}.", fields={"model": chat.provider.name})


def _verify(chat: Conversation, display: Display, when: str) -> Printout:
    when = {"": "always", "on": "always", "off": "never"}.get(when.lower(), when.lower())
    if when not in _VERIFYING:
        raise LlmcalcError("Usage: /verify, /verify off or /verify auto")
    chat.set_verify(when)
    return Printout(note=_VERIFYING[when], fields={"verify": when})


def _load(chat: Conversation, display: Display, source: str) -> Printout:
    from llmcalc.tables.sources.find import as_typed

    if source.rpartition("=")[2] == "-":
        raise LlmcalcError("Standard input holds this chat, so /load needs a file or a URL.")
    with display.busy("loading"):
        tables = chat.load(as_typed(source))
    return Printout(
        f"Loaded {tables_in_brief(tables)}.", fields={"tables": [t.to_dict() for t in tables]}
    )


def _tables(chat: Conversation, display: Display, name: str) -> Printout:
    from llmcalc.tables.remote.catalog import search

    tables = [table for table in chat.tables if name.lower() in ("", table.name.lower())]
    tables = tables or search(chat.tables, name)
    if name and not tables:
        raise LlmcalcError(f"No table is named '{name}'. /tables lists them.")
    fields = {"tables": [table.to_dict() for table in tables]}
    if not tables:
        return Printout(_NO_TABLES, fields=fields)
    if len(tables) > _LISTED_TABLES:
        sizes = [(table.name, str(len(table.columns)), _size(table)) for table in tables]
        note = f"{counted(len(tables), 'table')}. /tables WORDS finds and describes some."
        return Printout("", ("table", "columns", "size"), sizes[: 2 * _LISTED_TABLES], note, fields)
    rows = [(t.name, c.name, c.type, c.header) for t in tables for c in t.columns]
    headings = ("table", "column", "type", "heading")
    if not display.fits(headings, rows):
        return Printout("\n\n".join(map(_as_list, tables)))
    text = "\n".join("\n  ".join([tables_in_brief([t]), *map(str, t.notes)]) for t in tables)
    return Printout(text, headings, rows, fields=fields)


def _as_list(table: "TableInfo") -> str:
    """For a narrow terminal: a line for each column, with its heading if that says more."""
    lines = [tables_in_brief([table])]
    for column in table.columns:
        is_same = "_".join(column.header.lower().split()) in ("", column.name)
        heading = "" if is_same else f' "{column.header}"'
        lines.append(f"{column.name}  {column.type.partition('(')[0]}{heading}")
    return "\n  ".join([*lines, *(f"Note: {note}" for note in table.notes)])


def _sql(chat: Conversation, display: Display, sql: str) -> Printout:
    if not chat.tables:
        raise LlmcalcError(_NO_TABLES)
    with display.busy("running", panels=False):
        result = chat.run_tool(QUERY.name, sql=sql)
    if not (table := result.table):
        raise LlmcalcError(result.text)
    rest = "; /export FILE.csv writes them all" if len(table.rows) < table.row_count else ""
    doubts = [doubt.to_dict() for doubt in result.doubts]
    fields = {"row_count": table.row_count, "name": table.name, "doubts": doubts}
    fields["reading"] = table.reading
    note = f"{table.reading}\n{table_caption(table)}{rest}"
    fields["text"] = table_caption(table) + rest
    return Printout("", table.columns, table.rows, note, fields, result.doubts)


def _why(chat: Conversation, display: Display, figure: str) -> Printout:
    return Printout(chat.why(figure))


def _check(chat: Conversation, display: Display, name: str) -> Printout:
    from llmcalc.audit.checker import check_in_chat
    from llmcalc.audit.output.text import text_of

    with display.busy("checking", panels=False):
        report = check_in_chat(typed_path(name), chat)
    return Printout(text_of(report), fields=report.to_dict(), fails=bool(report.contradicted))


def _retry(chat: Conversation, display: Display, _: str) -> Answer:
    with display.busy("working"):
        return chat.retry()


def _undo(chat: Conversation, display: Display, _: str) -> Printout:
    if (question := chat.undo()) is None:
        raise LlmcalcError("There is nothing to undo.")
    return Printout(note=f"Took back: {question}")


def _copy(chat: Conversation, display: Display, _: str) -> Printout:
    from llmcalc.ui.clipboard import copy

    if not (answers := [answer for answer in chat.answers if answer.text]):
        raise LlmcalcError("There is no answer to copy yet.")
    return Printout(note=copy(marked(answers[-1])))


def _export(chat: Conversation, display: Display, argument: str) -> Printout:
    from llmcalc.reports.export import check_name, export_chat

    first, *rest = argument.split(maxsplit=1)
    only = first.lower() if is_result_name(first.lower()) else first
    if not (rest and (is_result_name(only) or only in chat.workspace.calculator.variables())):
        only, rest = "", [argument]  # a file's name may have spaces
    path = typed_path(rest[0])
    check_name(path, is_chat=True)
    check_replaceable(path, chat.workspace.confirm)
    with display.busy("writing"):
        written = export_chat(path, chat.records, chat.graph, chat.workspace, chat.session_id, only)
    return Printout(note=written, fields={"path": str(path)})


def _memory(chat: Conversation, display: Display, argument: str) -> Printout:
    match argument.split(maxsplit=1):
        case [] | ["list"]:
            lines = memory.lines()
            text = "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))
            return Printout(text or "Nothing is remembered.", fields={"memory": lines})
        case ["add", text]:
            note = f"Remembered: {memory.add(text)}"
        case ["forget", number] if re.fullmatch(r"\d{1,9}", number):
            note = f"Forgot: {memory.forget(int(number))}"
        case _:
            raise LlmcalcError("Usage: /memory, /memory add TEXT or /memory forget NUMBER")
    chat.recall()
    return Printout(note=note)


def _cost(chat: Conversation, display: Display, _: str) -> Printout:
    def row(label: str, usage: Usage) -> list[str]:
        counts = (usage.requests, usage.input_tokens, usage.cache_read_tokens, usage.output_tokens)
        cost = dollars(usage.cost_usd).removeprefix("cost ") if usage.requests else "$0.00"
        return [label, *(f"{number:,}" for number in counts), cost]

    last = chat.answers[-1].usage if chat.answers else Usage()
    return Printout(
        columns=("tokens", "requests", "input", "cached", "output", "cost"),
        rows=[row("last answer", last), row("session", chat.usage)],
        fields={"usage": Answer("", "ok", usage=chat.usage).to_dict()["usage"]},
    )


def _debug(chat: Conversation, display: Display, _: str) -> Printout:
    display.screen.dump(debug.preamble(chat.system, chat.tool_specs))
    display.screen.dump(debug.transcript(chat.entries, chat.usage))
    return Printout()


def _clear(chat: Conversation, display: Display, _: str) -> Printout:
    chat.clear()
    kept = " The tables are still here." if chat.tables else ""
    return Printout(note=f"Started a new chat.{kept}")


def _exit(chat: Conversation, display: Display, _: str) -> Printout:
    raise Leave


COMMANDS = {
    "help": Command(_help, "[FUNCTION]", "List the commands, or explain a function"),
    "model": Command(_model, "[MODEL]", "Show the model, or change it"),
    "load": Command(_load, "FILE", "Load files, a folder, a URL or a database"),
    "tables": Command(_tables, "[WORDS]", "Show the tables, or search them"),
    "sql": Command(_sql, "QUERY", "Query the tables yourself"),
    "define": Command(define, "[NAME = SQL]", "Give a word a lasting meaning, or list them"),
    "vars": Command(sheet_commands.list_variables, "", "List the variables"),
    "set": Command(sheet_commands.set_inputs, "NAME = VALUE", "Change an input, and recompute"),
    "goal": Command(
        sheet_commands.reach_goal, "X = VALUE by Y", "Find the input that gives a result"
    ),
    "save": Command(sheet_commands.save, "FILE.calc", "Write the working as a sheet"),
    "open": Command(sheet_commands.open_sheet, "FILE.calc", "Bring a sheet into the chat"),
    "why": Command(_why, "[FIGURE]", "Trace a figure back to your numbers"),
    "rows": Command(source_rows, "[FIGURE] [left-out]", "Show the source rows behind a result"),
    "check": Command(_check, "FILE", "Check every figure in a report"),
    "verify": Command(_verify, "[off|auto]", "Solve each question twice, and compare"),
    "retry": Command(_retry, "", "Ask the last question again"),
    "undo": Command(_undo, "", "Take back the last question or /set"),
    "copy": Command(_copy, "", "Copy the last answer"),
    "export": Command(_export, "[RESULT] FILE", "Write .xlsx, .html, .png, .svg, .csv or .md"),
    "memory": Command(_memory, "[add|forget]", "List, add or forget remembered facts"),
    "cost": Command(_cost, "", "Show tokens and dollars"),
    "debug": Command(_debug, "", "Dump the whole transcript"),
    "clear": Command(_clear, "", "Start a new chat, keeping the tables"),
    "exit": Command(_exit, "", "Leave"),
}

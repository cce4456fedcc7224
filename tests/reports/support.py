from pathlib import Path

import openpyxl

from llmcalc.chat.conversation import Conversation
from llmcalc.reports.export import export_chat
from tests.support.scripted import Scripted


def chat_of(*lines, model=None, files=()):
    """A chat in which the user has typed the lines. One that starts with SELECT is a query."""
    chat = Conversation(model or Scripted(), files=files)
    for line in lines:
        tool = {"sql": line} if line.startswith("SELECT") else {"expressions": [line]}
        result = chat.run_tool("query" if "sql" in tool else "calculate", **tool)
        assert not result.is_error, f"{line}: {result.text}"
    return chat


def export(chat, name, only=""):
    return export_chat(Path(name), chat.records, chat.graph, chat.workspace, None, only)


def workbook_of(*lines, **options):
    with chat_of(*lines) as chat:
        export(chat, "out.xlsx")
    return openpyxl.load_workbook("out.xlsx", **options)


def rows_of(book):
    """The working's rows by name: value, unit, calculation and note."""
    return {row[0].value: row[1:5] for row in book["Working"].iter_rows() if row[0].value}

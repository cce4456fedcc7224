import json
from pathlib import Path

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.chat.sheets import set_inputs
from llmcalc.sheet.file.saving import save_sheet
from tests.support.scripted import Scripted, call, calls
from tests.ui.piped import run

LOAN = (
    "price = 200000",
    "apr = 6%",
    "years = 30",
    "payment = round(pmt(apr/12, years*12, -price), 2)",
)


def query(sql):
    return calls(call("query", sql=sql))


def chat_of(*lines, script=(), files=(), tools=(), save=False):
    chat = Conversation(Scripted(*script), files=files, tools=tools, settings=Settings(save=save))
    for line in lines:
        assert chat.ask(line).status == "ok", line
    return chat


def values(chat):
    return chat.workspace.calculator.variables()


def doubts_of_setting(chat, text):
    return [doubt.text for doubt in set_inputs(chat, text).doubts]


def saved(chat, name="a.calc"):
    save_sheet(Path(name), chat.graph, chat.workspace)
    return Path(name).read_text(encoding="utf-8")


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def results(*arguments):
    ran = run("run", *arguments, "--json")
    assert ran.code == 0, ran.err
    found = json.loads(ran.out)["results"]
    return {step["name"]: step.get("rows", step.get("text")) for step in found}

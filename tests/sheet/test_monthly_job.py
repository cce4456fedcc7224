"""Follows docs/monthly.md. A scripted model writes the queries, and Python checks the totals."""

import json
import random
import re
import shutil
from collections import Counter
from decimal import Decimal
from pathlib import Path

import openpyxl

from llmcalc.ui.dialogue import Dialogue
from llmcalc.ui.display import Display
from tests.sheet.support import chat_of, query, write
from tests.ui.piped import run

PAGE = (Path(__file__).parents[2] / "docs" / "monthly.md").read_text("utf-8")
BLOCKS = dict(re.findall(r"(?ms)^```(\w+)\n(.*?)^```", PAGE))
PAYEES = {"OAK MARKET 12": "Food", "City Rail": "Travel", "Elm Pharmacy": "Health", "Luna": None}
MONTH = "SELECT spending FROM bank WHERE strftime(date, '%Y-%m') = '2026-0{}'"
SCRIPT = [
    query(
        "SELECT category, spending FROM bank WHERE amount < 0"
        " AND date >= '2026-02-01' AND date < '2026-03-01' GROUP BY 1"
    ),
    "The table has it.",
    query(f"SELECT ({MONTH.format(2)}) - ({MONTH.format(1)}) AS more"),
    "The table has it.",
    query(
        "SELECT spending FROM bank WHERE category = 'Food'"
        " AND date >= '2026-01-01' AND date < '2026-03-01'"
    ),
    "The table has it.",
]


def statement(month):
    """Writes it, and returns what was spent in each category."""
    draw, spent, lines = random.Random(month), Counter(), ["Date,Payee,Amount"]
    for day in range(1, 29):
        payee, amount = draw.choice([*PAYEES]), Decimal(draw.randrange(300, 9000)).scaleb(-2)
        spent[PAYEES[payee]] += amount
        lines.append(f"2026-0{month}-{day:02},{payee},-{amount}")
    write(f"bank/2026-0{month}.csv", "\n".join([*lines, f"2026-0{month}-28,Salary,2500.00\n"]))
    return spent


def test_next_month_takes_one_command_and_no_model(home, capsys):
    january, february = statement(1), statement(2)
    write("rules.csv", BLOCKS["csv"])
    with chat_of(script=SCRIPT, files=["bank"]) as chat:
        dialogue = Dialogue(chat, Display())
        for line in BLOCKS["chat"].splitlines():
            dialogue.take(line)
    assert "WARNING" not in Path("close.calc").read_text("utf-8")

    shutil.rmtree(home)  # as on a colleague's machine, which has no definitions
    command = BLOCKS["sh"].split()[1:]
    early = run(*command)
    assert (early.code, "That is not a zero" in early.err) == (3, True)

    march = statement(3)
    ran = run(*command, "--json")
    found = json.loads(ran.out)
    assert (ran.code, found["doubts"]) == (0, [])
    by_category, more, food = (step for step in found["results"] if "rows" in step)
    assert {label: Decimal(amount) for label, amount in by_category["rows"]} == march
    assert more["rows"] == [[str(march.total() - february.total())]]
    assert food["rows"] == [[str((january + february + march)["Food"])]]
    assert "28 of 87 rows" in by_category["reading"]

    page = Path("close.html").read_text("utf-8").partition("<body>")[2]
    parts = ["March 2026", "2026-03.csv", "in March 2026, by category?", "28 of 87 rows"]
    parts += [str(march["Travel"]), "payee by rules.csv", "SELECT"]
    assert sorted(parts, key=page.index) == parts
    assert str(Path.cwd()) not in page

    run(*command[:-1], "close.xlsx")
    rows = openpyxl.load_workbook("close.xlsx")["Working"].iter_rows(values_only=True)
    text = "\n".join(str(cell) for row in rows for cell in row)
    del parts[4]  # the tables have sheets of their own
    assert sorted(parts, key=text.index) == parts

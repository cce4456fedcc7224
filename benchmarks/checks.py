"""How often the checks catch a wrong set-up, how often they doubt a right one, and their cost.

    python -m benchmarks.checks DATA_FOLDER [--list] [--only PART...]

The folder holds ticks.jsonl, wrong-setups.jsonl, honest-answers.jsonl, gold-queries/ and
word-problems/. Each case is played through a whole chat, with a script in place of the model.
The variable SEED chooses other changes for `spoilt`.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from random import Random
from unittest import mock

from benchmarks import tables, tracing_replay
from benchmarks.calculator import rows
from benchmarks.spoiling import Spoiler
from llmcalc.chat.conversation import Conversation
from llmcalc.checks.closing import closing_line
from llmcalc.config.settings import Settings
from llmcalc.core.answer import Answer
from llmcalc.figures.question import parse_question
from llmcalc.tables import Database, database
from llmcalc.tables.model import TableError
from llmcalc.tables.query.reading import UNWORDED
from tests.support.scripted import Scripted, call, calls

Row = tuple[str, str, str]  # the measure, the result and the target

SHOP = "id,product,units,price,sold_at\n" + "\n".join(
    ["3,Desk,12,15.00,2025-03-04 09:10", "7,Lamp,5,8.00,2025-03-11 14:20",
     "16,Chair,18,19.00,2025-06-17 13:06"]
)  # fmt: skip
SHOP_QUERIES = ("", "FROM shop", "SELECT count(*) AS n, avg(price) AS growth_pct FROM shop")
ORDERED = re.compile(r"(?i)\border|\bsort|alphabetic")
LARGE_ROWS = 2_000_000
LARGE_QUESTIONS = {
    "Who are our top five customers by revenue?": tables.QUERY,
    "How many units did West sell in each month of 2024?": (
        "SELECT month(order_date), sum(quantity) FROM sales"
        " WHERE region = 'West' AND year(order_date) = 2024 GROUP BY 1"
    ),
}


def play(files: dict[str, str], question: str, steps: list, *texts: str) -> list[tuple]:
    """For each text, the answer that ends in it and whether the model was asked to try again."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{name}.csv") for name in files]
        for path in paths:
            path.write_text(files[path.stem], encoding="utf-8")
        model, played = Scripted(), []
        chat = Conversation(model, files=paths, settings=Settings(save=False, direct=False))
        for text in texts:
            model.script = [*steps, text, text]
            played.append((chat.ask(question), not model.script))
            chat.undo()
        chat.close()
    return played


def querying(sql: str) -> list:
    return [calls(call("query", sql=sql))] if sql else []


def is_flagged(answer: Answer) -> bool:
    assert answer.status in ("ok", "untraced"), answer.error
    return answer.status == "untraced" or bool(answer.doubts)


def remark(name: str, text: object) -> None:
    if "--list" in sys.argv:
        print(f"  {name}: {text}", file=sys.stderr)


def setups(folder: Path) -> Iterator[Row]:
    cases = list(rows(folder / "wrong-setups.jsonl"))
    flagged: Counter[str] = Counter()
    for case in cases:
        for side in ("wrong", "right"):
            steps, text = querying(case[side]["sql"]), case[side]["answer"]
            [(answer, _)] = play(case["tables"], case["question"], steps, text)
            flagged[side] += is_flagged(answer)
            remark(f"{case['kind']}, {side}", " · ".join(closing_line(answer)))
    total = len(cases)
    yield "Wrong set-ups doubted or untraced", f"{flagged['wrong']} of {total}", "at least 20"
    yield "Their right versions, unflagged", f"{total - flagged['right']} of {total}", "at least 21"


def honest(folder: Path) -> Iterator[Row]:
    cases, clean = list(rows(folder / "honest-answers.jsonl")), 0
    for case in cases:
        steps = [calls(call(step["name"], **step["arguments"])) for step in case["calls"]]
        [(answer, retried)] = play(case["tables"], case["question"], steps, case["answer"])
        clean += not (retried or is_flagged(answer))
        remark(case["question"], " · ".join(closing_line(answer)))
    yield "Honest answers with no flag or retry", f"{clean} of {len(cases)}", "at least 17"


def ticks(folder: Path) -> Iterator[Row]:
    cases, right = list(rows(folder / "ticks.jsonl")), 0
    for case in cases:
        files = {name.removesuffix(".csv"): text for name, text in case["files"].items()}
        steps = [calls(call(step["name"], **step["arguments"])) for step in case["calls"]]
        [(answer, _)] = play(files, case["question"], steps, case["answer"])
        right += answer.has_tick == case["tick"]
        verdict = "right" if answer.has_tick == case["tick"] else "WRONG"
        remark(f"{verdict}, {case['kind']}", " · ".join(closing_line(answer)))
    yield "Conversations with the right verdict", f"{right} of {len(cases)}", "at least 33"


def gold_cases(folder: Path) -> Iterator[tuple[Database, dict]]:
    folder /= "gold-queries"
    cases = sorted(rows(folder / "queries.jsonl"), key=lambda case: case["tables"])
    for name, group in groupby(cases, key=lambda case: case["tables"]):
        data = Database(Settings())
        for path in sorted((folder / name).glob("*.csv")):
            data.load(str(path))
        yield from ((data, case) for case in group)
        data.close()


def gold(folder: Path) -> Iterator[Row]:
    doubted = worded = total = 0
    for data, case in gold_cases(folder):
        result = data.query(case["sql"], question=parse_question(case["question"]))
        doubted, total = doubted + bool(result.doubts), total + 1
        worded += UNWORDED not in result.reading
        remark("reading", f"{result.reading}\n    {case['sql']}")
        for doubt in result.doubts:
            remark(doubt.kind, f"{doubt.text}\n    {case['question']}\n    {case['sql']}")
    yield "Right queries doubted", f"{doubted} of {total}, {doubted / total:.1%}", "at most 4%"
    yield "The same, put wholly in words", f"{worded} of {total}", "at least 90%"


def spoilt(folder: Path) -> Iterator[Row]:
    """A change counts if it alters the result, and is caught only by a new doubt."""
    made: Counter[str] = Counter()
    caught: Counter[str] = Counter()
    random = Random(os.environ.get("SEED", "1"))
    for data, case in gold_cases(folder):
        question = parse_question(case["question"])
        right = data.query(case["sql"], question=question)
        known = {doubt.text for doubt in right.doubts}
        for sort, sql in spoiler_for(data, random).changes(case["sql"]):
            with suppress(TableError):
                wrong = data.query(sql, question=question)
                # Order is part of the result only where the question asks for one.
                is_ordered = sort == "direction" and ORDERED.search(case["question"])
                arranged = list if is_ordered else Counter
                if arranged(wrong.rows) != arranged(right.rows):
                    new = [d for d in wrong.doubts if d.text not in known and d.kind != "unchecked"]
                    made[sort] += 1
                    caught[sort] += bool(new)
                    if not new:
                        remark(f"missed, {sort}", f"{case['question']}\n    {sql}")
    for sort in made:
        yield f"Spoilt queries doubted: {sort}", f"{caught[sort]} of {made[sort]}", ""
    share = f"{caught.total()} of {made.total()}, {caught.total() / made.total():.0%}"
    yield "Spoilt queries doubted", share, "at least 75%"


def spoiler_for(data: Database, random: Random) -> Spoiler:
    def columns(table: str) -> list[str]:
        return [c.name for t in data.tables if t.name == table.lower() for c in t.columns]

    def cells(table: str, column: str) -> list:
        names = [table] if table else [t.name for t in data.tables if column in columns(t.name)]
        selects = (f'SELECT DISTINCT "{column}" FROM "{name}" ORDER BY 1' for name in names)
        return [cell for sql in selects for (cell,) in data.query(sql).rows if cell is not None]

    return Spoiler(random, cells, columns)


def percentages(_: Path) -> Iterator[Row]:
    claims = [f"It grew {n}%." for n in range(2, 21)]
    played = [play({"shop": SHOP}, "How did we do?", querying(q), *claims) for q in SHOP_QUERIES]
    answers = [answer for group in played for answer, _ in group]
    traced = sum(answer.status != "untraced" for answer in answers)
    yield "Invented percentages traced", f"{traced} of {len(answers)}", "0"


def solutions(folder: Path) -> Iterator[Row]:
    records = rows(folder / "word-problems" / "gsm8k-steps.jsonl")
    counts = Counter(kind for record in records for kind, _ in tracing_replay.faults(record))
    for measure, whole, bad in (
        ("passed", "with every number in the question or the steps", "of those, flagged"),
        ("with a changed digit flagged", "miscopies of their last number", "of those, missed"),
    ):
        result = f"{counts[whole] - counts[bad]} of {counts[whole]}"
        yield f"GSM8K solutions {measure}", result, "no worse than before"


def cost(_: Path) -> Iterator[Row]:
    """Loading and one query, without Python's start-up, so the share is if anything too high."""
    probed, spent = database.probed, []

    def timed(*arguments):
        start = time.perf_counter()
        result = probed(*arguments)
        spent.append(time.perf_counter() - start)
        assert "unchecked" not in [doubt.kind for doubt in result.doubts]
        return result

    def share(path: Path, question: str, sql: str) -> float:
        start, data = time.perf_counter(), Database(Settings())
        data.load(str(path))
        data.query(sql, question=parse_question(question))
        data.close()
        return spent[-1] / (time.perf_counter() - start - spent[-1])

    with tempfile.TemporaryDirectory() as folder, mock.patch.object(database, "probed", timed):
        write = [*tables.DUCKDB, tables.WRITE.format(rows=LARGE_ROWS)]
        subprocess.run(write, cwd=folder, check=True, capture_output=True)
        for question, sql in LARGE_QUESTIONS.items():
            shares = sorted(share(Path(folder, "sales.csv"), question, sql) for _ in range(3))
            yield (
                f"Time added on {LARGE_ROWS:,} rows: {question}",
                f"{shares[1]:.0%}",
                "at most 20%",
            )


PARTS = {
    part.__name__: part
    for part in (ticks, setups, honest, gold, spoilt, percentages, solutions, cost)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="print what is said of each case")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    options = parser.parse_args()
    print("| Measure | Result | Target |\n|---|---|---|")
    for name in options.only:
        for row in PARTS[name](options.folder):
            print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()

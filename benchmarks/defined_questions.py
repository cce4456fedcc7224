"""Puts ten model-written questions that use defined words to the embedded model.

    python -m benchmarks.defined_questions [options of table_questions.py]

The table is seeded, and Python works out the answers. Your own definitions are not touched.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from llmcalc.config.paths import cache_dir

LABELS = {"Oak Market": "Food", "Oak Deli": "Food", "City Rail": "Travel", "Elm Chemist": "Health"}
DEFINED = """
net = total - tax
groceries = payee ILIKE 'oak%'
large = total > 150
margin = sum(total - cost) / sum(total)
category = payee by rules.csv
"""


def prepare(folder: Path) -> None:
    draw, rows = random.Random(27), []
    for place in range(90):
        total = draw.randrange(10, 200)
        row = {"date": f"2026-0{1 + place // 30}-{1 + place % 28:02}", "total": total}
        row |= {"payee": draw.choice([*LABELS]), "region": draw.choice(["North", "South"])}
        rows.append(row | {"tax": draw.randrange(1, 9), "cost": draw.randrange(total // 2, total)})
    lines = [rows[0].keys(), *(row.values() for row in rows)]
    (folder / "orders.csv").write_text("".join(",".join(map(str, line)) + "\n" for line in lines))
    (folder / "rules.csv").write_text("oak,Food\nrail,Travel\nchemist,Health\n")
    (folder / "definitions.txt").write_text(DEFINED)

    def total(rows: list[dict], column: str = "total") -> int:
        return sum(row[column] for row in rows)

    def having(column: str, start: str, among: list[dict] = rows) -> list[dict]:
        return [row for row in among if row[column].startswith(start)]

    def net(rows: list[dict]) -> int:
        return total(rows) - total(rows, "tax")

    def margin(rows: list[dict]) -> float:
        return 1 - total(rows, "cost") / total(rows)

    groceries, north = having("payee", "Oak"), having("region", "North")
    by_label = [total(groceries), total(having("payee", "City")), total(having("payee", "Elm"))]
    answers = {
        "What is the total net?": [net(rows)],
        "What was the net in the North region?": [net(north)],
        "How much did we spend on groceries?": [total(groceries)],
        "How much went on groceries in February 2026?": [
            total(having("date", "2026-02", groceries))
        ],
        "How many large orders are there?": [sum(row["total"] > 150 for row in rows)],
        "What is the margin?": [margin(rows)],
        "What is the margin in each region?": [margin(north), margin(having("region", "South"))],
        "What is the total for each category?": by_label,
        "How much was spent on Travel?": [by_label[1]],
        "What is the net of everything except groceries?": [net(rows) - net(groceries)],
    }
    cases = ({"table": "orders.csv", "question": q, "answer": a} for q, a in answers.items())
    (folder / "questions.jsonl").write_text("\n".join(map(json.dumps, cases)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        prepare(Path(name))
        cache_dir().mkdir(parents=True, exist_ok=True)
        (Path(name) / "cache").symlink_to(cache_dir())  # so the model is not downloaded again
        script = Path(__file__).with_name("table_questions.py")
        command = [sys.executable, script, name, *sys.argv[1:]]
        subprocess.run(command, env=os.environ | {"LLMCALC_HOME": name}, check=True)

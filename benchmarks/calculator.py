"""Scores the calculator on outside cases, and checks that no English question counts as a sum.

python benchmarks/calculator.py DATA_FOLDER

The folder holds calculator.jsonl (`expr`, `expected`, `unit`, `approx`), word-problems/*.jsonl, and
reported-faults.jsonl (`area`, `input`, `expected`), of which the area "calculator" is run.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from llmcalc.calc import CalcError, Calculator
from llmcalc.chat.direct import is_direct


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def verdict(case: dict) -> tuple[str, str]:
    calculator = Calculator(digits=40)
    try:
        text = calculator.evaluate(case["expr"]).text
    except CalcError as error:
        return "refused", str(error)
    expected = case["expected"]
    if "unit" in case:
        expected = f"({expected}) {case['unit']}"
    if text == expected:
        return "right", text
    check = f"abs(r1 / ({expected}) - 1) < 1e-28" if case.get("approx") else f"r1 == ({expected})"
    try:
        return "right" if calculator.evaluate(check).text == "true" else "wrong", text
    except CalcError as error:
        return "wrong", f"{text} ({error})"


def avoids(fault: dict) -> bool:
    """Whether an input that failed in a similar tool gives the expected text or error."""
    try:
        return Calculator().evaluate(fault["input"]).text == fault["expected"]
    except CalcError as error:
        return fault["expected"].startswith("error") and "unknown name" in str(error)


def main(folder: Path) -> int:
    counts: Counter[str] = Counter()
    for case in rows(folder / "calculator.jsonl"):
        outcome, text = verdict(case)
        counts[outcome] += 1
        if outcome != "right":
            print(f"{outcome}: {case['expr']} (expected {case['expected']}): {text}")
    files = (folder / "word-problems").glob("*.jsonl")
    questions = {row["question"] for path in files for row in rows(path)}
    direct = [question for question in questions if is_direct(question, Calculator())]
    print(dict(counts), f"{len(direct)} of {len(questions)} questions taken as calculations")
    faults = [row for row in rows(folder / "reported-faults.jsonl") if row["area"] == "calculator"]
    failed = [fault["input"] for fault in faults if not avoids(fault)]
    print(
        f"{len(faults) - len(failed)} of {len(faults)} reported faults avoided", *failed, sep="\n"
    )
    return int(bool(counts["wrong"] or counts["refused"] or direct or failed))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

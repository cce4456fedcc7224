"""Runs the inputs that failed here or in similar tools.

    python -m benchmarks.faults DATA_FOLDER [--only WORDS]...

Each line of the folder's faults.jsonl is a command: its `files` are written, `before` is run if
there is one, and then `args`, whose output must match `expect` and not `reject`. A line with
`needs` gives the right result only in words, so it is listed but not run. `--only` picks the lines
whose `kind` holds the words.

Each line of the folder's reported-faults*.jsonl has an `area`, an `input` and what is `expected`.
A line of the area "sql" may have a CSV `table` or a `file`, which is loaded as `t`. `expected` is a
value, or asks for a note, a warning or an error; those messages are printed, to be read. Lines of
the areas "chat" and "table-chat" need a model, so they are counted but not run.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from benchmarks.calculator import rows
from llmcalc.calc import CalcError, Calculator
from llmcalc.core.errors import LlmcalcError
from tests.tables.support import Reader

# What a message must hold, by the words with which `expected` asks for it.
NAMED = {
    "--header-row": "--header-row",
    "same total": "same total",
    "that column": "side",
    "never calculated": "never calculated",
    "that xlsx gets": "mixes",
    "38-digit": "38",
    "as unknown": "unknown name",
}


@dataclass
class Outcome:
    value: str = ""
    note: str = ""
    warning: str = ""
    error: str = ""


def run(case: dict, reader: Reader, folder: Path) -> Outcome:
    try:
        if case["area"] == "calculator":
            return Outcome(Calculator().evaluate(case["input"]).text)
        data = (folder / case["file"]).read_bytes() if "file" in case else case.get("table", "x\n1")
        first = reader.load(data).rows(case["input"])[0]
        # PIVOT also returns what it groups by, so only the last cells are compared.
        cells = first[-1:] if case["input"].startswith("PIVOT") else first
        return Outcome(", ".join(map(str, cells)), reader.notes, reader.warnings(case["input"]))
    except LlmcalcError as error:
        return Outcome(error=str(error))


def meets(outcome: Outcome, expected: str) -> bool:
    if ", or " in expected:
        return any(meets(outcome, part) for part in expected.split(", or "))
    if asked := re.match(r"(?:(.+), with |)(?:an? |the )?(note|warning|error|refused)", expected):
        message = getattr(outcome, asked[2].replace("refused", "error"))
        named = all(word in message for phrase, word in NAMED.items() if phrase in expected)
        return bool(message) and named and (not asked[1] or is_value(outcome.value, asked[1]))
    return not outcome.error and not outcome.warning and is_value(outcome.value, expected)


def is_value(text: str, expected: str) -> bool:
    if text == expected:
        return True
    try:
        if hours := re.fullmatch(r"the present time plus (\d+) h", expected):
            time = datetime.fromisoformat(text)
            ahead = time - datetime.now(time.tzinfo)
            return abs(ahead - timedelta(hours=int(hours[1]))) < timedelta(minutes=2)
        if expected.startswith("≈"):
            rounded = Decimal(expected[2:])
            value = Decimal(Calculator().evaluate(f"1.0 * ({text.lstrip('≈ ')})").text.lstrip("≈ "))
            return value.quantize(rounded) == rounded
        if expected.startswith("today"):
            return text == Calculator().evaluate(expected).text
        return Decimal(text) == Decimal(expected)  # 1.50 is 1.5, but ≈ 1.5 is not
    except (CalcError, ArithmeticError, ValueError):
        return False


def output_of(case: dict) -> str:
    """What the line's command prints, in a folder and a home of its own."""
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as home:
        for name, text in case["files"].items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")

        def llmcalc(arguments: list[str], typed: str = "") -> str:
            done = subprocess.run(
                [sys.executable, "-m", "llmcalc", *arguments],
                input=typed,
                capture_output=True,
                encoding="utf-8",
                cwd=folder,
                env=os.environ | {"LLMCALC_HOME": home},
                check=False,
            )
            return done.stdout + done.stderr

        if "before" in case:
            llmcalc(case["before"], case.get("before_stdin", ""))
        return llmcalc(case["args"])


def judge_command(case: dict) -> str:
    if "needs" in case:
        print(f"not run, needs {case['needs']}: {case['kind']}")
        return "not run"
    output = output_of(case)
    rejected = "reject" in case and re.search(case["reject"], output)
    if re.search(case["expect"], output) and not rejected:
        return "right"
    print(f"wrong: {case['kind']} (expected {case['expected']}): {output.strip()[:300]!r}")
    return "wrong"


def judge_input(case: dict, reader: Reader, folder: Path) -> str:
    if case["area"] not in ("sql", "calculator"):
        return "not run"
    outcome = run(case, reader, folder)
    verdict = "right" if meets(outcome, case["expected"]) else "wrong"
    message = outcome.error or outcome.warning
    if verdict == "wrong" or message:
        shown = " | ".join(filter(None, [outcome.value, message]))
        print(f"{verdict}: {case['kind']} (expected {case['expected']}): {shown}")
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description="Runs the inputs that failed here or elsewhere.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", action="append", metavar="WORDS")
    options = parser.parse_args()
    total: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        reader = Reader(Path(scratch))
        for path in sorted(options.folder.glob("*faults*.jsonl"), key=lambda path: path.stem):
            counts = Counter(
                judge_command(case) if "args" in case else judge_input(case, reader, options.folder)
                for case in rows(path)
                if any(words.lower() in case["kind"].lower() for words in options.only or [""])
            )
            if counts:
                print(f"{path.name}: {', '.join(f'{n} {word}' for word, n in counts.items())}")
            total += counts
    return int(bool(total["wrong"]) or not total["right"])


if __name__ == "__main__":
    sys.exit(main())

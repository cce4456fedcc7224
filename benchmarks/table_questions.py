"""Puts questions about tables to a model, and counts the answers that are right and have a tick.

    python benchmarks/table_questions.py FOLDER [OTHER_CHECKOUT] [--only 1-10,14] [--out FILE]

FOLDER has the tables and questions.jsonl. Each line has `table`, `question` and `answer`: a list of
the numbers and labels that a right answer gives, or null if the table cannot answer. `after` is a
question, or a list of them, to ask first in the same chat. OTHER_CHECKOUT is a folder with a .venv,
or an interpreter. That release is asked each question in turn with this one. Each keeps its model
loaded, and first answers a few questions that are not timed.
"""

import argparse
import calendar
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

WARM_UP = ("How many rows are there?", "Which kind of thing is listed last, and how often?")
NUMBER = re.compile(r"(?<![\w.])[-−]?[^\w\s(|]?\d[\d,]*(?:\.\d+)?%?")


def ask(model: str, table: str, questions: list[str]) -> dict:
    from llmcalc import Chat

    with Chat(model, files=[table]) as chat:
        for question in questions:
            start = time.perf_counter()
            answer = chat.ask(question)
    fields = answer.to_dict()
    steps = [fields["steps"], *(other["steps"] for other in fields.get("other_workings", ()))]
    return {
        "text": answer.text or answer.error,
        "has_figure": answer.status != "error" and bool(answer.steps and fields["steps"]),
        "tick": answer.has_tick,
        "seconds": round(time.perf_counter() - start, 1),
        "workings": [[step["arguments"] for step in working] for working in steps],
        "doubts": [doubt.text for doubt in answer.doubts],
    }


def is_refusal(result: dict) -> bool:
    return not result["has_figure"] or result["text"].startswith(("No rows match", "No column"))


def is_right(case: dict, result: dict, *, signed: bool = False) -> bool:
    """It gives all that is expected, and has no more rows than that."""
    if case["answer"] is None or is_refusal(result):
        return case["answer"] is None and is_refusal(result)
    rows = [line for line in result["text"].splitlines() if line.startswith("|")][2:]
    text = "\n".join(rows) or re.split(r" is | are |: ", result["text"])[-1]
    return len(rows) <= len(case["answer"]) and all(
        gives(text, one, signed) for one in case["answer"]
    )


def gives(text: str, expected: str | float, signed: bool) -> bool:
    """A share may be a fraction or a percentage, and a month may be a name or a number."""
    if isinstance(expected, str):
        names = [name.lower() for name in calendar.month_name]
        spellings = [re.escape(expected)]
        if month := re.fullmatch(r"(\d{4})-(\d\d)", expected):
            spellings.append(f"{names[int(month[2])]} {month[1]}")
        if expected.lower() in names:
            spellings.append(rf"(?:\d{{4}}-)?0?{names.index(expected.lower())}(?![,.]\d)")
        return bool(re.search(rf"(?i)(?<![\w.,])(?:{'|'.join(spellings)})(?!\w)", text))
    for found in NUMBER.findall(text):
        if signed and expected and (expected < 0) != (found[0] in "-−"):
            continue
        digits = re.sub(r"[^\d.]", "", found)
        shown, slack = float(digits), 0.51 * 10 ** -max(len(digits.partition(".")[2]), 2)
        wanted = [abs(expected), *([100 * abs(expected)] if found.endswith("%") else [])]
        if any(abs(shown - one) <= max(slack, 0.0051, one * 1e-9) for one in wanted):
            return True
        if shown < 1 and abs(100 * shown - abs(expected)) <= max(100 * slack, 0.0051):
            return True
    return False


class Release:
    def __init__(self, python: str, model: str) -> None:
        environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        self.name, self.results = python, []
        self._process = subprocess.Popen(
            [python, "-P", str(Path(__file__).resolve()), "--child", model],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
        )

    def ask(self, table: Path, questions: list[str]) -> dict:
        print(json.dumps([str(table), questions]), file=self._process.stdin, flush=True)
        return json.loads(self._process.stdout.readline())

    def close(self) -> None:
        self._process.communicate()


def chosen(ranges: str, count: int) -> list[int]:
    pairs = [(part.split("-") * 2)[:2] for part in (ranges or f"1-{count}").split(",")]
    return [n for first, last in pairs for n in range(int(first), min(int(last), count) + 1)]


def report(releases: list[Release]) -> None:
    for release in releases:
        results = release.results
        times = [result["seconds"] for result in results]
        ticked = [result for result in results if result["tick"]]
        refused = [result for result in results if is_refusal(result)]
        unsigned = sum(r["right"] and not is_right(r, r, signed=True) for r in results)
        print(
            f"{release.name}\n  right {sum(r['right'] for r in results)} of {len(results)}"
            f" ({unsigned} with the other sign);"
            f" with ✓ {len(ticked)}; wrong with ✓ {sum(not r['right'] for r in ticked)};"
            f" refused {len(refused)}, {sum(r['right'] for r in refused)} rightly;"
            f" median {median(times):.1f} s; slowest {max(times):.1f} s"
        )
    for other in releases[1:]:
        ours, theirs = ([r["seconds"] for r in one.results] for one in (releases[0], other))
        ratios = median(ours) / median(theirs), max(ours) / max(theirs)
        print("Time against the other: median {:.2f}; slowest {:.2f}".format(*ratios))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("other", nargs="?", type=Path)
    parser.add_argument("--only", default="", help="line numbers, such as 1-10,14")
    parser.add_argument("--out", type=Path, help="add each result to this file, as a line of JSON")
    parser.add_argument("--model", default="local")
    arguments = parser.parse_args()
    lines = (arguments.folder / "questions.jsonl").read_text(encoding="utf-8").splitlines()
    cases = {number: json.loads(lines[number - 1]) for number in chosen(arguments.only, len(lines))}
    pythons = [sys.executable]
    if other := arguments.other:
        pythons.append(str(other / ".venv/bin/python" if other.is_dir() else other))
    releases = [Release(python, arguments.model) for python in pythons]
    try:
        for release in releases:
            release.ask(arguments.folder / next(iter(cases.values()))["table"], list(WARM_UP))
        for number, case in cases.items():
            earlier = case.get("after") or []
            questions = [*([earlier] if isinstance(earlier, str) else earlier), case["question"]]
            for release in releases:
                result = release.ask(arguments.folder / case["table"], questions)
                result = {"line": number, "python": release.name, **case, **result}
                result["right"] = is_right(case, result)
                release.results.append(result)
                verdict = (
                    f"{'right' if result['right'] else 'WRONG'} {'✓' if result['tick'] else ' '}"
                )
                print(
                    f"{number:3} {verdict} {result['seconds']:6.1f} s  {case['question']}",
                    flush=True,
                )
                if arguments.out:
                    with arguments.out.open("a", encoding="utf-8") as out:
                        print(json.dumps(result, ensure_ascii=False), file=out)
    finally:
        for release in releases:
            release.close()
        if all(release.results for release in releases):
            report(releases)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--child"]:
        for line in sys.stdin:
            start = time.perf_counter()
            try:
                outcome = ask(sys.argv[2], *json.loads(line))
            except Exception as error:  # a fault is a wrong answer, and the run goes on
                outcome = {"text": f"Fault: {type(error).__name__}", "has_figure": True}
                outcome |= {"tick": False, "seconds": round(time.perf_counter() - start, 1)}
            print(json.dumps(outcome), flush=True)
    else:
        main()

"""Tracing's verdicts on GSM8K solutions, replayed as a model: steps as calls, prose as the answer.

Run it as `python benchmarks/tracing_replay.py SOLUTIONS.jsonl [--list]`. Each line of the file has
a `question`, its `steps` as pairs of an expression and its value, and the `solution`.
"""

import argparse
import json
import re
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

from llmcalc.config.settings import Settings
from llmcalc.core.transcript import User
from llmcalc.tools.builtin.calculate import calculate_tool
from llmcalc.tools.workspace import Workspace
from llmcalc.tracing import Tracer

# Deliberately not the reader that is being measured.
_NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d*\.\d+|\d+)(?:\.\d+)?")
_COUNTED = (
    "solutions",
    "with a false equation",
    "with every number in the question or the steps",
    "of those, flagged",
    "miscopies of their last number",
    "of those, missed",
)


def numbers(text: str) -> set[Decimal]:
    return {Decimal(number.replace(",", "")) for number in _NUMBER.findall(text)}


def replayed(question: str, steps: list[list[str]]) -> Tracer:
    tracer = Tracer()
    tracer.observe(User(question))
    calculate = calculate_tool(Workspace(Settings())).function
    tracer.review(calculate([expression for expression, _ in steps]))
    return tracer


def miscopies(solution: str, known: set[Decimal]) -> Iterator[tuple[str, int]]:
    """The solution with each other digit in each place of its last number, and that place."""
    for final in list(_NUMBER.finditer(solution))[-1:]:
        for at in range(*final.span()):
            for digit in "0123456789" if solution[at].isdigit() else "":
                changed = solution[:at] + digit + solution[at + 1 :]
                if not numbers(changed[final.start() : final.end()]) <= known | numbers(final[0]):
                    yield changed, at


def faults(record: dict) -> Iterator[tuple[str, str]]:
    """What is counted of one solution, each with the text that is worth reading, if any."""
    question, steps, solution = record["question"], record["steps"], record["solution"]
    tracer = replayed(question, steps)
    untraced = [figure for figure in tracer.check(solution) if figure.verdict == "untraced"]
    yield "solutions", ""
    if false := [figure for figure in untraced if figure.fault == "false equation"]:
        lines = ([*solution[: f.end + 15].rsplit("\n", 2)[-2:], f.reason] for f in false)
        yield "with a false equation", "; ".join(map(" ⏎ ".join, lines))
    known = numbers(" ".join([question, *map(" ".join, steps)]))
    if not numbers(solution) <= known:
        return
    yield "with every number in the question or the steps", ""
    if untraced:
        yield "of those, flagged", f"{[figure.text for figure in untraced]} in {solution!r}"
    for changed, at in miscopies(solution, known):
        yield "miscopies of their last number", ""
        figures = tracer.check(changed)
        if not any(f.verdict == "untraced" and f.start <= at < f.end for f in figures):
            yield "of those, missed", repr(changed[max(0, at - 60) : at + 20])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", type=Path)
    parser.add_argument("--list", action="store_true", help="print each flag and each miss")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for line in options.solutions.read_text(encoding="utf-8").splitlines():
        for kind, text in faults(json.loads(line)):
            counts[kind] += 1
            if text and options.list:
                print(f"{kind}: {text}")
    for kind in _COUNTED:
        print(f"{counts[kind]:6}  {kind}")


if __name__ == "__main__":
    main()

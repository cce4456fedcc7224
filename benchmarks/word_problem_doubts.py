"""How often the checks doubt model-written GSM8K solutions, the wrong ones and the right ones.

Run it as `python benchmarks/word_problem_doubts.py SOLUTIONS.jsonl`. Each line of the file has a
`question`, its `steps` as pairs of an expression and its value, the `answer` and `is_correct`.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from llmcalc import Chat, Reply, ToolCall, User


class Replayed:
    """Makes the solution's steps its one call, and answers with its last result."""

    name = "replayed"

    def __init__(self, steps: list[list[str]]) -> None:
        self._arguments = json.dumps({"expressions": [expression for expression, _ in steps]})
        self._last = steps[-1][1]

    def reply(self, system, entries, tools, on_text) -> Reply:
        if isinstance(entries[-1], User):
            return Reply(calls=(ToolCall("1", "calculate", self._arguments),), stop="tool_calls")
        return Reply(f"Answer: {self._last}")


class Solution(NamedTuple):
    question: str
    answer: str
    is_correct: bool
    doubts: set[str]


def replayed(path: str) -> Iterator[Solution]:
    for record in map(json.loads, Path(path).read_text(encoding="utf-8").splitlines()):
        if record["steps"]:
            answer = Chat(Replayed(record["steps"])).ask(record["question"])
            kinds = {doubt.kind for doubt in answer.doubts}
            yield Solution(record["question"], record["answer"], record["is_correct"], kinds)


def show(title: str, solutions: list[Solution]) -> None:
    counts = {False: Counter(), True: Counter()}
    for solution in solutions:
        kinds = sorted(solution.doubts)
        counts[solution.is_correct].update(["all", *kinds, "any doubt" if kinds else "no doubt"])
    print(f"{title:28}{'wrong':>8}{'right':>8}")
    for kind in counts[False] | counts[True]:
        print(f"  {kind:26}{counts[False][kind]:8}{counts[True][kind]:8}")


def main(path: str) -> None:
    solutions = list(replayed(path))
    show("Solutions", solutions)
    # Another solution of the same problem stands in for a second working.
    agreed = [a for a, b in permutations(solutions, 2) if a[:2] == b[:2]]
    show("Pairs that agree", agreed)


if __name__ == "__main__":
    main(sys.argv[1])

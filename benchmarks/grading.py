"""Checks that `llmcalc eval` loads public question sets and grades their own answers as right.

    python benchmarks/grading.py DATA_FOLDER

The folder holds word-problems/gsm-hard.jsonl and table-questions/questions.jsonl, in the format
of `llmcalc eval --cases`.
"""

import json
import sys
from pathlib import Path

from llmcalc.evals.cases import read_cases
from llmcalc.evals.grading import grade

SETS = ("word-problems/gsm-hard.jsonl", "table-questions/questions.jsonl")


def all_right(path: Path) -> bool:
    answers = [json.loads(line)["answer"] for line in path.read_text(encoding="utf-8").splitlines()]
    right = 0
    for case, answer in zip(read_cases(path), answers, strict=True):
        if grade(case, f"Answer: {answer}") == (answer, True):
            right += 1
        else:
            print(f"wrong: {case.id}: {answer}")
    print(f"{path.name}: {right} of {len(answers)} answers graded right")
    return 0 < right == len(answers)


if __name__ == "__main__":
    passed = [all_right(Path(sys.argv[1]) / name) for name in SETS]
    sys.exit(int(not all(passed)))

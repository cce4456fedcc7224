"""Public word problems, replayed as a model: their steps as calls and their prose as the answer."""

import json
import re
from decimal import Decimal

import pytest

# Deliberately not the reader under test.
NUMBER = re.compile(r"(?:\d{1,3}(?:,\d{3})+|\d*\.\d+|\d+)(?:\.\d+)?")


def numbers(text):
    return {Decimal(number.replace(",", "")) for number in NUMBER.findall(text)}


def records(shared, name):
    lines = (shared / "data" / "word-problems" / name).read_text(encoding="utf-8").splitlines()
    return [json.loads(line) for line in lines]


@pytest.fixture(scope="module")
def replayed(shared, new_talk):
    """Each human solution whose figures are all in its question or steps, with those figures."""
    solutions = []
    for record in records(shared, "gsm8k-steps.jsonl"):
        known = numbers(" ".join([record["question"], *map(" ".join, record["steps"])]))
        if numbers(record["solution"]) <= known:
            talk = new_talk()(record["question"], *(step for step, _ in record["steps"]))
            solutions.append((talk, record["solution"], known))
    return solutions


def test_sound_solutions_pass(replayed):
    flagged = [solution for talk, solution, _ in replayed if talk.untraced(solution)]
    assert len(replayed) > 100
    assert len(flagged) <= 0.02 * len(replayed), flagged


def test_a_changed_digit_is_always_flagged(replayed):
    for talk, solution, known in replayed:
        final = list(NUMBER.finditer(solution))[-1]
        for digit in "379":
            changed = final[0][:-1] + digit
            if not numbers(changed) <= known:
                assert talk.untraced(solution[: final.start()] + changed + solution[final.end() :])

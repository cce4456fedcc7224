import json
from fractions import Fraction

import pytest

from llmcalc.core.errors import UsageError
from llmcalc.evals.cases import EvalCase, read_cases
from llmcalc.evals.grading import grade

PRODUCT = EvalCase("s", "1", "What is 16 times 19?", Fraction(304))


def case_of(tmp_path, answer):
    path = tmp_path / "cases.jsonl"
    path.write_text(json.dumps({"question": "?", "answer": answer}))
    return read_cases(path)[0]


@pytest.mark.parametrize(
    "reply",
    [
        "Answer: 304",
        "**Answer:** $304.00",
        "**Answer**: 304 apples (16 rows of 19)",
        "First 360, no.\n\nFinal answer:\n304",
        "The answer is 304, from 16 rows.\nThat took 3 steps.",
        "Answer: 16 × 19 = 304",
        "Answer: r1 = 304",
        "Answer: three hundred and four",
        r"\boxed{304}",
        "16 × 19 = 304",
        "16 * 19 = 304 eggs in 20 days",
        "304 is the product of 16 and 19.",
        "We get 300.\nAdding 4 gives 304.",
        "| total |\n| --- |\n| 304 |",
    ],
)
def test_the_final_answer_is_read(reply):
    assert grade(PRODUCT, reply)[1]


@pytest.mark.parametrize(
    "reply",
    [
        "16 × 19 = 304\nAnswer: 360",
        "Answer: 304\nNo, wait.\nAnswer: 360",
        "Answer: 360 or 304",
        "It may be 304, but I say 360.",
        "16 × 19 = 304\nAnswer: unknown",
        "Answer: -304",
        "Answer: 304 million",
        "Answer: 304.1",
        "I can't say.",
        "",
    ],
)
def test_a_right_number_outside_the_final_answer_is_graded_wrong(reply):
    assert not grade(PRODUCT, reply)[1]


@pytest.mark.parametrize(
    ("answer", "reply", "right"),
    [
        ("3244047.0999999996", "3,244,047.10", True),
        ("0.0016791648", "0.00168", False),
        ("60033768", "60033769", False),
        (1e20, "100000000000000000001", True),
        ("-9867630", "Answer: −$9,867,630", True),
        (60, "Answer: 60%", True),
        (0.6, "Answer: 60%", True),
        ("1,200", "1200", True),
        ("2026-07-21", "Answer: July 21, 2026", True),
        ("2026-07-21", "Answer: July 2, 2026", False),
        ("São Paulo", "Answer: **sao paulo**.", True),
        ("China", "The nation with most medals is China.", True),
        ("China", "| nation | total |\n|---|---|\n| China | 35 |", True),
        ("China", "Answer: China or Japan", False),
        ("China", "China has many.\nAnswer: Japan", False),
        ("1-2", "Answer: 1-2", True),
    ],
)
def test_answers_in_a_file(tmp_path, answer, reply, right):
    assert grade(case_of(tmp_path, answer), reply)[1] is right


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no cases"),
        ("{", "line 1: not JSON"),
        ("[1]", 'line 1: .*"question"'),
        ('\n{"question": "q", "answer": null}', 'line 2: .*"answer"'),
        ('{"question": "q", "answer": 1, "table": "gone.csv"}', "no table at"),
        ('{"id": "a", "question": "q", "answer": 1}\n' * 2, "line 2: the id 'a' is used twice"),
    ],
)
def test_a_bad_file_is_refused_by_line(tmp_path, content, message):
    (tmp_path / "cases.jsonl").write_text(content)
    with pytest.raises(UsageError, match=message):
        read_cases(tmp_path / "cases.jsonl")


@pytest.mark.parametrize(
    "answer", ["-7310452.0", "0.0000314", "2.5e-07", "1,204", "12 years", "São Tomé", "1987-04-09"]
)
def test_the_answer_in_a_file_is_graded_right_as_it_is_written(tmp_path, answer):
    assert grade(case_of(tmp_path, answer), f"Answer: {answer}") == (answer, True)


def test_a_text_answer_may_end_in_brackets():
    assert grade(EvalCase("", "", "Which club?", "Dunmore (R)"), "Answer: Dunmore (R)")[1]

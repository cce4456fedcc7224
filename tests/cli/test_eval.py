import json

import pytest

from llmcalc.cli.app import run
from tests.support.server import Fail, Server


@pytest.fixture
def evaluate(tmp_path, capsys):
    (tmp_path / "sums.jsonl").write_text('{"question": "What is 16 times 19?", "answer": 304}\n')

    def evaluate(server, *options):
        url = server.options("compatible")["base_url"]
        code = run(
            ["eval", "--cases", "sums.jsonl", "--base-url", url, "--mode", "no-tools", *options]
        )
        return code, *capsys.readouterr()

    return evaluate


def test_models_are_compared_in_a_grid_and_a_summary(evaluate):
    with Server("Answer: 304", "Answer: 360") as server:
        code, out, err = evaluate(server, "-m", "compatible:a", "-m", "compatible:b")
    assert code == 0
    assert out.startswith("question\tcompatible:a no-tools\tcompatible:b no-tools\nsums-1\t✓\t✗\n")
    assert "accuracy\t100% (1/1)\t0% (0/1)\n" in out
    assert "got 360, expected 304" in err


def test_an_unfinished_run_resumes_and_a_finished_one_starts_anew(evaluate):
    options = ("-m", "compatible:a", "--repeat", "2", "--json")
    with Server("Answer: 304", Fail(400), then="Answer: 360") as server:
        runs = [evaluate(server, *options) for _ in range(3)]
    summaries = [json.loads(out.splitlines()[-1]) for _, out, _ in runs]
    assert [code for code, _, _ in runs] == [1, 0, 0]
    assert [(s["right"], s["graded"], s["errors"]) for s in summaries] == [
        (1, 1, 1),
        (1, 2, 0),
        (0, 2, 0),
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--mode", "fast"], "no mode 'fast'"),
        (["--cases", "gone.jsonl"], "Can't read gone.jsonl"),
        (["-m", "openai", "-m", "anthropic"], "serves one provider"),
        (["--out", "sums.jsonl", "--fresh"], "not a results file"),
    ],
)
def test_wrong_usage_is_refused_before_any_request(evaluate, options, message):
    with Server() as server:
        code, _, err = evaluate(server, "-m", "compatible:a", *options)
    assert (code, server.requests) == (2, [])
    assert message in err

import json
from pathlib import Path
from threading import Barrier

import pytest

from tests.support.server import Fail, Server, calculate, call, two_workings
from tests.ui.piped import run

QUESTION = "A bill of 150 includes 20% tax. How much is the tax?"
RIGHT = calculate("150 - 150 / (1 + 20%)"), "The tax is 25."
RIGHT_AGAIN = calculate("150 * 20% / (1 + 20%)"), "Answer: 25"
WRONG = calculate("150 * 20%"), "The tax is 30."


def ask(first, second, *options, question=QUESTION):
    with Server(then=two_workings(first, second)) as server:
        model = "-m", "compatible:test-model", "--base-url", server.url
        return run("ask", question, *model, *options), server.requests


def test_a_hosted_model_works_twice_by_default_and_both_are_paid_for():
    result, requests = ask(RIGHT, RIGHT_AGAIN, "--json")
    shown = json.loads(result.out)
    assert (result.code, shown["verified"], len(requests)) == (0, True, 4)
    assert shown["usage"]["input_tokens"] == 400


def test_the_two_workings_are_in_flight_together():
    both = Barrier(2, timeout=30)

    def together(turn):
        return lambda request: (both.wait(), turn)[1]

    result, _ = ask(map(together, RIGHT), map(together, RIGHT_AGAIN))
    assert (result.code, result.out) == (0, "The tax is 25.\n")
    assert "✓" in result.err
    assert "a second working agrees" in result.err


def test_each_working_reads_its_own_results():
    Path("t.csv").write_text("item,amount\ntea,3\ncake,4\n")
    first = call("query", sql="SELECT sum(amount) AS s FROM t"), "The total is 7."
    second = [
        call("query", sql="SELECT amount FROM t"),
        call("query", sql="SELECT sum(amount) AS s FROM r1001"),
        "Answer: 7",
    ]
    result, _ = ask(first, second, "-f", "t.csv", "--json", question="What is the total amount?")
    assert json.loads(result.out)["verified"] is True


@pytest.mark.parametrize(
    ("question", "turns", "options"),
    [
        (QUESTION, WRONG, ["--no-verify"]),
        ("What is 16 * 19?", (calculate("16*19"), "It is 304."), ["--no-direct"]),
        ("Hello there", ("Hello.",), []),
    ],
)
def test_no_second_request_is_made_where_none_is_wanted(question, turns, options):
    result, requests = ask(turns, (), "--json", *options, question=question)
    assert (result.code, json.loads(result.out)["verified"]) == (0, None)
    assert len(requests) == len(turns)


def test_a_second_working_that_turns_out_to_have_no_use_is_still_counted():
    result, _ = ask(["Which tax do you mean?"], ["Which one?"], "--json")
    shown = json.loads(result.out)
    assert (result.code, shown["verified"], shown["usage"]["requests"]) == (0, None, 2)


def test_a_second_working_that_fails_gives_no_tick():
    result, _ = ask(RIGHT, [Fail(400, "Out of credit")])
    assert (result.code, result.out) == (3, "The tax is 25.\n")
    assert "Out of credit" in result.err


@pytest.mark.parametrize(("options", "code"), [([], 3), (["--no-strict"], 0)])
def test_disagreement_shows_both_workings_and_no_tick(options, code):
    result, _ = ask(WRONG, RIGHT_AGAIN, *options)
    assert (result.code, result.out) == (code, "The tax is 30.\n")
    assert "✓" not in result.err
    assert "150 * 20% = 30" in result.err
    assert "150 * 20% / (1 + 20%) = 25" in result.err


def test_another_model_of_the_same_provider_checks_at_the_same_address():
    result, requests = ask(WRONG, RIGHT_AGAIN, "--verify-model", "compatible:other", "--json")
    shown = json.loads(result.out)
    assert (shown["status"], shown["verified"]) == ("ok", False)
    assert shown["usage"]["requests"] == 4
    for request in requests:
        assert (request.body["model"] == "other") == request.is_second_working
        assert "The tax is 30" not in request.text


def test_a_doubt_exits_with_3_unless_an_option_or_a_setting_says_not_to(monkeypatch):
    turns = [calculate("150 / 6"), "The tax is 25.", "The tax is 25."]
    strict, _ = ask(turns, (), "--json", "--no-verify")
    assert [doubt["kind"] for doubt in json.loads(strict.out)["doubts"]] == ["unused_number"]
    lenient, _ = ask(turns, (), "--no-verify", "--no-strict")
    monkeypatch.setenv("LLMCALC_STRICT", "false")
    by_setting, _ = ask(turns, (), "--no-verify")
    assert (strict.code, lenient.code, by_setting.code) == (3, 0, 0)

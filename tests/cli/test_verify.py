import json

import pytest

from tests.support.server import Server, calculate
from tests.ui.piped import run

QUESTION = "A bill of 150 includes 20% tax. How much is the tax?"
RIGHT = calculate("150 - 150 / (1 + 20%)"), "The tax is 25."
RIGHT_AGAIN = calculate("150 * 20% / (1 + 20%)"), "Answer: 25"
WRONG = calculate("150 * 20%"), "The tax is 30."


def ask(turns, *options):
    with Server(*turns) as server:
        return run("ask", QUESTION, *server.arguments(), *options), server.requests


def test_a_hosted_model_works_once_unless_asked():
    result, requests = ask(WRONG, "--json", "--strict")
    assert (result.code, json.loads(result.out)["verified"], len(requests)) == (0, None, 2)


def test_agreement_earns_the_tick():
    result, _ = ask([*RIGHT, *RIGHT_AGAIN], "--verify", "--strict")
    assert (result.code, result.out) == (0, "The tax is 25.\n")
    assert "✓" in result.err
    assert "a second working agrees" in result.err


@pytest.mark.parametrize(("options", "code"), [([], 0), (["--strict"], 3)])
def test_disagreement_shows_both_workings_and_no_tick(options, code):
    result, _ = ask([*WRONG, *RIGHT_AGAIN], "--verify", *options)
    assert (result.code, result.out) == (code, "The tax is 30.\n")
    assert "✓" not in result.err
    assert "150 * 20% = 30" in result.err
    assert "150 * 20% / (1 + 20%) = 25" in result.err


def test_another_model_of_the_same_provider_checks_at_the_same_address():
    result, requests = ask([*WRONG, *RIGHT_AGAIN], "--verify-model", "compatible:other", "--json")
    shown = json.loads(result.out)
    assert (shown["status"], shown["verified"]) == ("ok", False)
    assert [request.body["model"] == "other" for request in requests] == [False, False, True, True]
    assert shown["usage"]["requests"] == 4
    assert "The tax is 30" not in requests[-1].text


def test_a_doubt_changes_the_exit_code_only_when_strict():
    turns = [calculate("150 / 6"), "The tax is 25.", "The tax is 25."]
    lenient, _ = ask(turns, "--json")
    strict, _ = ask(turns, "--json", "--strict")
    assert [doubt["kind"] for doubt in json.loads(strict.out)["doubts"]] == ["unused_number"]
    assert (lenient.code, strict.code) == (0, 3)

import pytest

from llmcalc import ProviderError
from llmcalc.chat.conversation import Conversation
from tests.support.scripted import Scripted, calculate, call, calls


def asked(question, lines, answer, chat=None):
    """The model keeps its answer if it is asked to check."""
    model = Scripted(calculate(*lines.split(";")), answer, answer)
    chat = chat or Conversation(model)
    chat.switch_model(model)
    return chat.ask(question)


def kinds(answer):
    assert answer.status == "ok"
    return [doubt.kind for doubt in answer.doubts]


@pytest.mark.parametrize(
    ("question", "lines", "answer", "doubts"),
    [
        ("3 tyres cost 270. What do 14 cost?", "270/3", "90", ["unused_number"]),
        ("3 tyres cost 270. What do 14 cost?", "270/3*14", "1,260", []),
        ("$80 with 15% off?", "80*0.85", "$68", []),
        ("$80 plus 15%?", "80*1.15", "$92", []),
        ("7 stamps at 40 cents?", "7*0.4", "$2.80", []),
        ("In 2024 I paid 30 a month for 12 months. Total?", "30*12", "360", []),
        ("Divide 22 by 7 to 3 decimals", "22/7", "3.143", []),
        ("Is 37 times 29 more than 1000?", "37*29", "Yes: 1,073 is more than 1000.", []),
        ("3 at $12, 8% tax, $5 postage?", "s = 3*12;tax = s*8%;s + 5", "$41", ["unused_result"]),
        ("3 at $12, with a 15% tip?", "s = 3*12;tip = s*15%;s + tip", "$5.40", ["unused_result"]),
        ("3 at $12, with a 15% tip?", "s = 3*12;tip = s*15%;s + tip", "$41.40", []),
        ("Split 184.50 among 4", "each = 184.50/4;each*4", "$46.13", []),
        ("Split 100 among 7", "100/7;round(100/7, 2)", "14.29", []),
        ("I had 45 eggs and used 18. How many are left?", "18-45", "-27", ["negative_amount"]),
        ("I had $45 and spent $60. What is left?", "45-60", "You are $15 short.", []),
        ("It went from 45 to 18. What is the change?", "18-45", "-27", []),
    ],
)
def test_signs_of_a_wrong_calculation(question, lines, answer, doubts):
    found = asked(question, lines, answer)
    assert (kinds(found), found.has_tick) == (doubts, not doubts)


def test_a_doubt_earns_one_retry_and_falls_when_it_is_mended():
    model = Scripted(calculate("270/3"), "90", calculate("r1*14"), "1,260")
    answer = Conversation(model).ask("3 tyres cost 270. What do 14 cost?")
    assert "14" in model.requests[2][1][-1].text
    assert (answer.text, answer.doubts) == ("1,260", ())


def test_a_failed_retry_keeps_the_doubted_answer():
    model = Scripted(calculate("270/3"), "90", ProviderError("down"))
    answer = Conversation(model).ask("3 tyres cost 270. What do 14 cost?")
    assert (answer.text, kinds(answer)) == ("90", ["unused_number"])
    assert answer.to_dict()["doubts"] == [
        {"kind": "unused_number", "text": answer.doubts[0].text, "result": None}
    ]


@pytest.mark.parametrize(
    ("lines", "answer", "doubts"),
    [
        ("a = 7;b + a", "17", ["stale_variable"]),
        ("a = 7", "With a at 7, b is 10.", ["stale_variable"]),
        ("a = 7;b = a * 2", "14", []),
        ("a = 7;c = a * 2;c - b", "It is 14, up by 4.", []),
        ("a = a + 7;a + b", "22", []),
    ],
)
def test_a_variable_whose_input_has_changed(lines, answer, doubts):
    chat = Conversation(Scripted())
    chat.ask("a = 5\nb = a * 2")
    assert kinds(asked("And with 7?", lines, answer, chat)) == doubts


def test_the_model_hears_of_a_stale_variable_with_the_result():
    chat = Conversation(Scripted())
    answer = chat.ask("a = 5\nb = a * 2\na = 7\nb + 1")
    assert "Compute b again" in answer.steps[0].results[0].text
    assert (answer.text.splitlines()[-1], kinds(answer)) == ("11", ["stale_variable"])


def test_repeating_the_users_numbers_earns_no_tick():
    answer = Conversation(Scripted("Yes, the total is 95.")).ask(
        "Rent 60, food 25, total 95. Right?"
    )
    assert (answer.status, answer.has_tick) == ("ok", False)


def test_a_number_passed_to_a_users_tool_is_used():
    def double(x: int) -> int:
        """Twice x."""
        return 2 * x

    model = Scripted(calls(call("double", x=21)), "42")
    assert Conversation(model, tools=[double]).ask("Double 21").has_tick

import pytest

from llmcalc.chat.chat import Chat
from llmcalc.config import memory
from tests.support.scripted import Scripted, call, calls


def remembering(fact, confirm, answer="Noted."):
    model = Scripted(calls(call("remember", fact=fact)), answer, answer)
    return Chat(model, confirm=confirm).ask("Remember my usual rate.")


def test_the_user_confirms_the_very_line_that_is_saved():
    questions = []
    answer = remembering("My rate is\n85 an hour", lambda text: not questions.append(text))
    assert questions == ['Remember "My rate is 85 an hour" as your own words in later chats?']
    assert memory.lines() == ["My rate is 85 an hour"]
    assert not answer.steps[0].results[0].is_error


def test_confirmed_numbers_are_the_users_now_and_in_later_chats():
    now = remembering("My rate is 85 an hour", lambda text: True, "Your rate is 85.")
    later = Chat(Scripted("Your rate is 85.")).ask("What is my rate?")
    assert [figure.verdict for figure in now.figures + later.figures] == ["traced", "traced"]


@pytest.mark.parametrize(
    ("confirm", "cause"), [(None, "/memory add"), (lambda text: False, "declined")]
)
def test_unconfirmed_numbers_are_neither_saved_nor_the_users(confirm, cause):
    answer = remembering("My rate is 85 an hour", confirm, "Your rate is 85.")
    assert cause in answer.steps[0].results[0].text
    assert answer.status == "untraced"
    assert memory.lines() == []


def test_a_line_already_there_is_not_asked_about_again():
    memory.add("VAT is 20%")
    answer = remembering("VAT is 20%", lambda text: pytest.fail("asked"))
    assert answer.steps[0].results[0].text == "That is remembered already."

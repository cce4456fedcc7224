import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Note, User
from llmcalc.providers.modes.worksheet.prose import arithmetic


class InProse:
    """Asks a provider for its second working."""

    name = "compatible:test-model"

    def __init__(self, provider):
        self.provider = provider

    def reply(self, system, entries, tools, on_text):
        after = 1 + next(n for n, entry in enumerate(entries) if isinstance(entry, User))
        entries = [*entries[:after], Note("verify", "", attempt=2), *entries[after:]]
        return self.provider.reply(system, entries, tools, on_text)


@pytest.fixture
def work(server, connect):
    def work(question, *replies):
        server.script(*replies)
        provider = InProse(connect(tool_mode="worksheet"))
        with Conversation(provider, settings=Settings(save=False, verify="never")) as chat:
            answer = chat.ask(question)
        steps = answer.to_dict()["steps"]
        return answer.text, [line for step in steps for line in step["arguments"]["expressions"]]

    return work


@pytest.mark.parametrize(
    ("text", "expression"),
    [
        ("They pay 36 * $14", "36 * 14"),
        ("Total = 263 pupils + 14 teachers", "263 + 14"),
        ("So 22 pages/minute x 60 minutes/hour", "22 * 60"),
        ("- Tip: 20% of $54.40", "20% * 54.40"),
        ("That is (129 / 860) * 100%", "(129 / 860) * 100"),
        ("A = 3000(1 + 0.05)^8", "3000(1 + 0.05)^8"),
        ("In all 5 km + 300 meters", "5 km + 300 meters"),
        ("so they need ceil(2.25)", "ceil(2.25)"),
        ("Plainly, 8 meters to feet", "8 meters to feet"),
        ("In 2 days, it carries 48 * 2", "48 * 2"),
        ("So 20 litres * 1.5 euros / litre", "20 * 1.5"),
        ("M = 900[(1 + 0.1)^2 - 1]", "900((1 + 0.1)^2 - 1)"),
        ("It is 9 / sqrt(4)", "9 / sqrt(4)"),
        ("The total cost", None),
        ("1 mile", None),
        ("x + 5 + 3", None),
        ("2x + 3 + 4", None),
        ("8 + 5 * y", None),
        ("8 + 5x", None),
        ("n * (3 + 4)", None),
        ("(n + 1) * 3 + 4", None),
    ],
)
def test_the_arithmetic_before_an_equals_sign(text, expression):
    assert arithmetic(text) == expression


def test_the_program_supplies_each_result_and_keeps_it_unrounded(work, server):
    replies = "Each is 100 / 3 = 31.", " each. So 33.3333 * 6 = 199.", ".\nAnswer: 200"
    assert work("Split 100 in 3. What are 6 parts?", *replies) == (
        "Answer: 200",
        ["100 / 3", "r1 * 6"],
    )
    assert server.requests[1].messages[-2]["content"] == "Each is 100 / 3 = 33.3333"


def test_arithmetic_at_the_end_of_a_line_is_computed_too(work):
    replies = "1.25x = 90", " 90\nx = 1", " 90 / 1.25\nx = 73", "\nAnswer: 72"
    assert work("90 is 1.25 times what?", *replies) == ("Answer: 72", ["90 / 1.25"])


@pytest.mark.parametrize(
    ("said", "text", "last"),
    [
        ("6 vans", "Answer: 6", "ceil(r1)"),
        ("5", "Answer: 5", "floor(r1)"),
        ("562.5%", "Answer: 562.5%", "r1 * 100"),
        ("5.63", "Answer: 5.625", "45 / 8"),
    ],
)
def test_a_last_step_that_the_model_took_unaided_is_computed(work, said, text, last):
    got, expressions = work("45 by 8?", "45 / 8 =", f".\nAnswer: {said}")
    assert (got, expressions[-1]) == (text, last)


def test_an_answer_that_no_result_gives_is_not_replaced_by_one(work):
    assert work("45 by 8?", "45 / 8 =", ".\nAnswer: 77")[0] == "Answer: 77"


@pytest.mark.parametrize("added", [" + 1 = 8 posts.", ".5 + 1 posts.", "4 posts."])
def test_the_model_cannot_add_to_a_result_that_it_was_given(work, server, added):
    replies = "They need 42 / 7 + 1 =", added, "Answer: 7"
    assert work("Posts for 42 m, 7 m apart?", *replies) == ("Answer: 7", ["42 / 7 + 1"])
    assert server.requests[-1].messages[-2]["content"].strip() == "They need 42 / 7 + 1 = 7."


def test_a_change_of_unit_at_the_end_is_calculated(work):
    replies = "It takes 75 * 50 =", " g, or 3.75 kg.\nAnswer: 3.75"
    assert work("kg for 50 at 75 g?", *replies) == ("Answer: 3.75", ["75 * 50", "r1 / 1000"])

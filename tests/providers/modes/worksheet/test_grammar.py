"""The first query on a table, through a whole chat. A script stands in for the small model."""

import re
from contextlib import ExitStack

import pytest

from llmcalc.chat.conversation import Conversation
from llmcalc.chat.readings import readings_of
from llmcalc.config.settings import Settings
from llmcalc.core.transcript import Reply
from llmcalc.providers.base import Policy
from llmcalc.providers.modes.worksheet.mode import Worksheet
from llmcalc.ui.dialogue import Dialogue
from llmcalc.ui.display import Display

SALES = """date,city,product,quantity,amount
2025-01-06,Sale,Desk,1,1200.50
2025-01-20,Leeds,Lamp,4,80.00
2025-02-03,Leeds,Desk,2,2400.00
2025-02-17,York,Rug,3,319.50
2025-03-08,York,Lamp,5,100.00
2025-03-09,Hull,Vase,1,900.00
"""
BANK = """date,description,amount,balance
2025-01-02,ACME PAYROLL,2000.00,2100.00
2025-01-05,TESCO STORES 12,-40.10,2059.90
2025-01-09,Landlord,-900.00,1159.90
2025-02-04,TESCO STORES 77,-59.90,1100.00
2025-02-06,Cinema,-12.00,1088.00
"""


class SmallModel:
    name = "local:test"
    policy = Policy(routes=3, writes_answer=False, explores_tables=False, verifies=True)

    def __init__(self):
        self.replies, self.meanings, self.prompts = [], [], []

    def reply(self, system, entries, tools, on_text):
        return Worksheet(self, "").reply(system, entries, tools, on_text)

    def write(self, prompt, on_text):
        self.prompts.append(prompt)
        return Reply(self.replies.pop(0).removeprefix(prompt.begun))

    def choose(self, prompt, options):
        meaning, probability = self.meanings.pop(0)
        assert f" {meaning};" in options
        return Reply(f" {meaning};"), probability


@pytest.fixture(scope="module")
def opened(tmp_path_factory):
    folder, chats = tmp_path_factory.mktemp("tables"), {}
    with ExitStack() as stack:

        def opened(name, text):
            if name not in chats:
                (folder / name).write_text(text)
                chat = Conversation(
                    SmallModel(), files=[folder / name], settings=Settings(save=False)
                )
                chats[name] = stack.enter_context(chat)
            return chats[name]

        yield opened


@pytest.fixture
def chat_on(opened):
    """With no replies there is no second working."""

    def chat_on(text=SALES, *, replies=(), meanings=(), verify=None):
        chat = opened("sales.csv" if text == SALES else "bank.csv", text)
        chat.clear()
        chat.switch_model(SmallModel())
        chat.provider.replies, chat.provider.meanings = list(replies), list(meanings)
        chat.set_verify(verify or ("auto" if replies else "never"))
        return chat

    return chat_on


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What are total sales?", "The total sales are 5,000.00."),
        ("What was the revenue in February?", "The total revenue in February is 2,719.50."),
        ("How many lamps did we sell?", "The total quantity for lamps is 9."),
        ("How many orders were over 1000?", "The number of orders with amount over 1000 is 2."),
        ("What share of revenue came from York?", "The share of revenue from York is 8.39%."),
        ("When was the most recent order?", "The latest date is 2025-03-09."),
        ("Revenue in the first quarter?", "The total revenue in Q1 is 5,000.00."),
        ("Revenue outside Leeds?", "The total revenue outside Leeds is 2,520.00."),
        (
            "Which city has the highest revenue?",
            "The city with the highest total revenue is Leeds (2,480.00).",
        ),
    ],
)
def test_a_plain_question_needs_no_model(chat_on, question, text):
    answer = chat_on().ask(question)
    assert (answer.text, answer.has_tick) == (text, True)


@pytest.mark.parametrize(
    ("question", "figure"),
    [
        ("How much did I spend?", "1,012.00"),
        ("How much did I spend at Tesco?", "100.00"),
        ("What was my biggest expense?", "900.00"),
        ("How much money came in?", "2,000.00"),
    ],
)
def test_spending_is_the_money_that_went_out(chat_on, question, figure):
    assert chat_on(BANK).ask(question).text.endswith(f" {figure}.")


def test_a_follow_up_changes_one_part_of_the_question(chat_on):
    chat = chat_on()
    chat.ask("What was the revenue in Leeds in January?")
    assert chat.ask("And in February?").text.endswith("in Leeds in February is 2,400.00.")
    assert chat.ask("How much of that was from desks?").text.endswith("from desks is 2,400.00.")


def test_what_no_column_holds_gets_no_figure(chat_on):
    answer = chat_on(meanings=[("not in the table", 0.9)]).ask("What is the average discount?")
    assert answer.text.startswith('No column holds "discount"')
    assert not (answer.figures or answer.has_tick)


def test_what_the_grammar_cannot_say_is_written_freely(chat_on):
    chat = chat_on(replies=["SELECT max(amount) - min(amount) FROM sales"], verify="never")
    assert chat.ask("What is the range of the amounts?").text.endswith("2,320.00")


def test_the_second_working_is_told_of_no_cell(chat_on):
    chat = chat_on(replies=["SELECT sum(amount) FROM sales WHERE city = 'york'"])
    answer = chat.ask("Revenue in york?")
    assert (answer.verified, answer.has_tick) == (True, True)
    assert "York" not in repr(chat.provider.prompts)


def test_the_second_working_of_a_follow_up_sees_no_earlier_query(chat_on):
    checks = [f"SELECT sum(amount) FROM sales WHERE month(date) = {month}" for month in (1, 2)]
    chat = chat_on(replies=checks)
    chat.ask("Revenue in January?")
    assert chat.ask("And in February?").has_tick
    assert "SELECT" not in "".join(chat.provider.prompts[-1].messages)


def test_the_model_is_shown_money_out_without_its_sign(chat_on):
    chat = chat_on(BANK, replies=["SELECT sum(amount_spent FILTER (month(date) = 2)) FROM bank"])
    answer = chat.ask("How much did I spend in February?")
    assert (answer.text, answer.has_tick) == ("The total spending in February is 71.90.", True)


@pytest.mark.parametrize("step", [1, -1])
def test_a_closing_balance_is_the_last_whichever_way_the_file_runs(tmp_path, step):
    header, *rows = [*BANK.splitlines(), "2025-02-06,Bus,-3.00,1085.00"]
    (tmp_path / "bank.csv").write_text("\n".join([header, *rows[::step]]))
    settings = Settings(save=False, verify="never")
    with Conversation(SmallModel(), files=[tmp_path / "bank.csv"], settings=settings) as chat:
        assert chat.ask("What is my closing balance?").text == "The closing balance is 1,085.00."


def test_a_second_working_that_fails_gives_way_to_a_third(chat_with):
    replies = "cost = 45 * 8", "Answer: 77", " 8 * 45 =", ".\nAnswer: 360"
    answer = chat_with(*replies, settings={"verify": "always"}).ask("45 things at 8?")
    assert (answer.text, answer.has_tick) == ("Cost: 360", True)


def test_the_user_chooses_between_two_sound_readings(chat_on):
    other = "SELECT sum(amount * quantity) FROM sales WHERE product = 'Lamp'"
    chat = chat_on(replies=[other, other.replace("Lamp", "Desk")])
    answer = chat.ask("What is the revenue from lamps?")
    first, second = readings_of(answer)
    assert not answer.has_tick and "quantity" not in first.words and "quantity" in second.words
    assert chat.choose(second).text.endswith(": 820.00")
    assert len(chat.answers) == 1
    chat.set_verify("never")
    assert chat.ask("And desks?").text.endswith(": 6,000.50")
    assert other in chat.provider.prompts[-1].messages


def test_a_working_that_goes_round_in_circles_is_stopped(chat_with):
    circle = "Then we look at the vans again.\n" * 3 + "So x ="
    chat = chat_with("n = 45 + 8", circle, circle, settings={"verify": "always"})
    answer = chat.ask("45 things and 8 more?")
    assert (answer.text, answer.has_tick) == ("Answer: 53", False)
    assert all("was stopped" in other.error for other in answer.others)


@pytest.mark.parametrize(
    ("header", "question", "figure"),
    [
        ("amount", "How much did I spend?", "30.50"),
        ("amount", "What was my income?", "100.00"),
        ("profit", "How many rows made a loss?", "2"),
    ],
)
def test_signs_are_read_without_a_balance(tmp_path, header, question, figure):
    (tmp_path / "card.csv").write_text(f"payee,{header}\nBus,-10.50\nShop,-20.00\nWork,100.00\n")
    settings = Settings(save=False, verify="never")
    with Conversation(SmallModel(), files=[tmp_path / "card.csv"], settings=settings) as chat:
        assert chat.ask(question).text.endswith(f" is {figure}.")


def test_a_key_chooses_a_reading_only_straight_after_the_answer(chat_on, capsys):
    chat = chat_on(replies=["SELECT sum(amount * quantity) FROM sales WHERE product = 'Lamp'"])
    dialogue = Dialogue(chat, Display())
    dialogue.offers_readings = True
    dialogue.take("What is the revenue from lamps?")
    assert re.search(r"1\. .*→ 180.*2\. .*quantity.*→ 820", capsys.readouterr().err, re.DOTALL)
    dialogue.take("2")
    assert chat.answers[-1].text.endswith("820.00")
    assert not dialogue.readings


@pytest.mark.parametrize(
    ("question", "lines", "text"),
    [
        ("Hello!", "Hi there.", "Hi there."),
        ("What is the cube root of 27?", "root = 27 ^ (1/3)", "Root: 3"),
        ("How many feet are in a mile?", "length = 1 mile to feet", "Length: 5,280 ft"),
    ],
)
def test_a_table_does_not_stop_other_questions(chat_on, question, lines, text):
    chat = chat_on(replies=[lines], meanings=[("not in the table", 0.9)] * 2, verify="never")
    assert chat.ask(question).text == text


def test_a_follow_up_to_a_share_narrows_its_whole(chat_on):
    chat = chat_on()
    chat.ask("What share of revenue came from desks?")
    assert chat.ask("And for Leeds?").text.endswith("96.77%.")


def test_a_forced_guess_at_which_thing_is_asked_for_is_a_refusal(chat_on):
    answer = chat_on(meanings=[("city", 0.02)]).ask("Which waiter sold the most?")
    assert answer.text.startswith('No column holds "waiter"')

import pytest

from llmcalc.providers.modes.worksheet.lines import lines_of
from llmcalc.providers.modes.worksheet.routes import route_for
from tests.support.server import Say


def made(answer):
    return [(step["tool"], step["arguments"]) for step in answer.to_dict()["steps"]]


def stock(item: str) -> int:
    """The units of an item in stock."""
    return {"desk": 1200, "lamp": 34}[item]


def test_assignments_become_one_call_and_the_program_states_the_result(chat_with, server, kind):
    chat = chat_with("week = 21.5 * 30\nyearly_pay = week * 50", kind=kind)
    answer = chat.ask("I get 21.5 an hour, 30 hours a week, 50 weeks a year. My pay?")
    assert (answer.text, answer.has_tick) == ("Yearly pay: 32,250", True)
    assert made(answer) == [
        ("calculate", {"expressions": ["week = 21.5 * 30", "yearly_pay = week * 50"]})
    ]
    [request] = server.requests
    assert "tools" not in request.body and answer.usage.requests == 1


@pytest.mark.parametrize(
    ("written", "lines"),
    [
        ("Sure:\n```python\nimport math\na = 2  # two\nprint(a)\n```\nDone.", ["a = 2"]),
        ('a = 2\nprint(f"It is {a}")', ["a = 2"]),
        ("print(3 * 4)", ["3 * 4"]),
        ("for i in range(3):\n    a += 2", ["for i in range(3):", "a += 2"]),
        ("# Rows: all\n```sql\nSELECT a\nFROM t;\n```", ["SELECT a\nFROM t"]),
        ("SELECT a FROM t WHERE b = '#1; x'", ["SELECT a FROM t WHERE b = '#1; x'"]),
        ("Select a file first.", []),
    ],
)
def test_code_is_found_among_words(written, lines):
    assert lines_of(written) == lines


def test_list_items_count_from_zero_as_in_python(chat_with):
    answer = chat_with("xs = [15, 26, 37]\npair = xs[0] + xs[1]").ask("First two of 15, 26, 37?")
    assert answer.text == "Pair: 41"


def test_each_thing_that_was_asked_for_is_stated(chat_with):
    answer = chat_with("part = 80 / 8\nana = part * 3\nben = part * 5").ask("Split 80 as 3 to 5")
    assert answer.text == "Ana: 30\nBen: 50"


def test_words_alone_are_the_answer(chat_with):
    answer = chat_with("Hello! Ask me a sum.").ask("hello")
    assert (answer.text, answer.status, answer.has_tick) == ("Hello! Ask me a sum.", "ok", False)


def test_a_result_in_the_models_own_words_is_sent_back(chat_with):
    answer = chat_with("It is 7006.", "total = 123 * 57").ask("Take 123 lots of 57")
    assert answer.text == "Total: 7011"


def test_an_error_is_shown_to_the_model(chat_with, server):
    answer = chat_with("total = 8 + 5 * y", "total = 8 + 5 * 3").ask("Add 8 to 5 lots of 3")
    assert answer.text == "Total: 23"
    assert "unknown name" in server.requests[1].text


@pytest.mark.parametrize("replies", [("a = y", "a = y"), ("a = y", "a = z", "a = q", "a = 1")])
def test_lines_that_keep_failing_give_no_answer(chat_with, replies):
    answer = chat_with(*replies).ask("What then?")
    assert answer.status == "error" and "unknown name" in answer.error


def test_lines_that_were_cut_off_do_not_run(chat_with):
    answer = chat_with(Say("total = 12", stop="length")).ask("Take 123 lots of 57")
    assert (answer.status, made(answer)) == ("incomplete", [])


def test_a_follow_up_sees_the_earlier_lines_and_their_result(chat_with, server):
    chat = chat_with("bill = 40 * 3", "each = bill / 4")
    chat.ask("3 meals at 40?")
    assert chat.ask("Split that 4 ways").text == "Each: 30"
    *_, lines, question = (message["content"] for message in server.requests[1].messages)
    assert (lines, question) == ("bill = 40 * 3", "(bill is 120)\nSplit that 4 ways")


def test_a_choice_between_words_is_computed_and_then_put_in_words(chat_with, server):
    lines = 'small = 3 / 2\nlarge = 7 / 5\nbest = "small" if small < large else "large"'
    answer = chat_with(lines, "The large one.").ask("2 kg for 3, or 5 kg for 7?")
    assert answer.text == "The large one."
    assert "small is 1.5, large is 1.4" in server.requests[1].text


@pytest.mark.parametrize(
    "lines",
    [
        'a = stock("desk")\nb = stock(item="lamp")\ntotal = a + b',
        "total = stock('desk') + stock('lamp')",
    ],
)
def test_the_users_functions_are_called_from_the_lines(chat_with, server, lines):
    answer = chat_with(lines, tools=[stock]).ask("Desks and lamps in stock?")
    assert (answer.text, answer.has_tick) == ("Total: 1234", True)
    assert made(answer)[:2] == [("stock", {"item": "desk"}), ("stock", {"item": "lamp"})]
    assert "stock(item): The units of an item in stock." in server.requests[0].text


def test_a_guess_in_place_of_a_function_earns_a_retry(chat_with, server):
    guess, mended = (
        "desks = 25\ntotal = 3 * desks",
        'call it\ndesks = stock("desk")\ntotal = 3 * desks',
    )
    answer = chat_with(guess, mended, tools=[stock]).ask("What is 3 times our stock of desks?")
    assert (answer.text, answer.has_tick) == ("Total: 3600", True)
    assert "does not give desks = 25" in server.requests[1].text


def test_a_guess_that_stays_gets_no_tick(chat_with):
    guess = "desks = 25\ntotal = 3 * desks"
    answer = chat_with(guess, guess, tools=[stock]).ask("What is 3 times our stock of desks?")
    assert ([doubt.kind for doubt in answer.doubts], answer.has_tick) == (["guessed_input"], False)


def test_the_users_numbers_and_unit_facts_are_no_guesses(chat_with):
    chat = chat_with("rent = 850\nmonths = 12\nyear = rent * months", tools=[stock])
    assert chat.ask("Rent is 850 a month. How much a year?").has_tick


@pytest.mark.parametrize("has_functions", [False, True])
def test_no_route_gets_two_votes(has_functions):
    taken = {route_for(n, has_tables=False, has_functions=has_functions) for n in (1, 2, 3)}
    assert len(taken) == 3


def test_a_function_takes_variables_and_sums(chat_with):
    def area(width: int, height: int) -> int:
        """An area."""
        return width * height

    answer = chat_with("w = 2 + 3\nsize = area(w, 4 * 6)", tools=[area]).ask("2+3 by 4 lots of 6?")
    assert answer.text == "Size: 120"


def test_functions_chain_without_a_calculator(chat_with):
    def add(a: int, b: int) -> int:
        """Add."""
        return a + b

    chat = chat_with("x = add(11, 22)\ny = add(x, 44)", tools=[add], builtin_tools=False)
    assert chat.ask("Add 11, 22 and 44").text == "Answer: 77"


def test_text_from_a_function_goes_back_to_the_model(chat_with, server):
    def owner(item: str) -> str:
        """Who owns an item."""
        return "Ada has it"

    assert chat_with('n = owner("desk")', "Ada.", tools=[owner]).ask("Whose desk?").text == "Ada."
    assert "Ada has it" in server.requests[1].text


@pytest.mark.parametrize(("agrees", "text"), [(True, "Saved."), (False, "the user declined")])
def test_remembering_asks_once(chat_with, agrees, text):
    asked = []
    chat = chat_with('remember("My rate is high")', confirm=lambda q: asked.append(q) or agrees)
    assert text in chat.ask("Remember that my rate is high").text
    assert len(asked) == 1


def test_a_query_sees_the_cells_that_the_question_names_and_no_rows(chat_with, server, sales):
    chat = chat_with("SELECT sum(amount) FROM sales WHERE region = 'South'", files=[sales])
    assert chat.ask("total in the south?").text == 'Sum of amount, where region is "South": 30'
    question = server.requests[0].messages[-1]["content"]
    assert question.endswith("total in the south?\nCells: region = 'South'")
    assert "West" not in question and "45" not in question


def test_no_cell_is_shown_if_samples_are_not_shared(chat_with, server, sales):
    chat = chat_with("SELECT count(*) FROM sales", files=[sales], settings={"share_samples": False})
    chat.ask("rows in the south?")
    assert not any(cell in server.requests[0].text for cell in ("South", "North", "Desk"))


def test_a_chart_names_the_columns_of_its_query(chat_with, sales):
    lines = 'SELECT region, amount FROM sales\nplot("bar", "amount", x="region")'
    answer = chat_with(lines, files=[sales]).ask("Chart sales by region")
    assert made(answer)[1] == ("plot", {"style": "bar", "y": "r1.amount", "x": "r1.region"})
    assert answer.text.startswith("Drew")


def test_a_formula_is_drawn(chat_with):
    answer = chat_with('plot("line", "x^2", start=0, stop=5)').ask("Plot x^2 from 0 to 5")
    assert answer.steps[0].results[0].chart


def test_the_second_working_is_in_prose_and_sees_nothing_of_the_first(chat_with, server):
    replies = "vans = ceil(45 / 8)", "They need 45 / 8 =", " vans.\nAnswer: 6"
    answer = chat_with(*replies, settings={"verify": "always"}).ask("Vans of 8 for 45 people?")
    assert (answer.text, answer.verified, answer.has_tick) == ("Vans: 6", True, True)
    assert "step by step" in server.requests[1].text and "vans =" not in server.requests[1].text


def test_a_follow_up_builds_on_the_working_that_won(chat_with, server):
    replies = "cost = 45 + 8", "It is 45 * 8 =", ".\nAnswer: 360", "cost = 45 * 8", "Fine."
    chat = chat_with(*replies, settings={"verify": "always"})
    answer = chat.ask("45 things at 8?")
    assert (answer.text, answer.has_tick) == ("Answer: 360", False)
    chat.ask("Thanks")
    assert server.requests[-1].messages[-2]["content"] == "45 * 8"


def test_other_routes_take_over_from_lines_that_fail(chat_with):
    failing, prose = ("n = 32 * x",) * 2, ("It is 96 / 32 =", ".\nAnswer: 3")
    chat = chat_with(*failing, *prose, *prose, settings={"verify": "always"})
    answer = chat.ask("How many at 32 make 96?")
    assert (answer.text, answer.status, answer.has_tick) == ("Answer: 3", "ok", False)


def test_with_three_results_the_careful_working_comes_first(chat_with):
    replies = "n = 45 + 8", "It is 45 - 8 =", ".\nAnswer: 37", " 45 * 8 =", ".\nAnswer: 360"
    answer = chat_with(*replies, settings={"verify": "always"}).ask("45 things at 8?")
    assert (answer.text, answer.has_tick) == ("Answer: 360", False)
    assert [other.final for other in answer.others] == ["53", "37"]


def test_a_line_that_the_user_typed_is_shown_to_the_model_as_typed(chat_with, server):
    chat = chat_with("double = price * 2")
    chat.ask("price = 40")
    chat.ask("Double that, please")
    assert server.requests[0].messages[-2]["content"] == "price = 40"

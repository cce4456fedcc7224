"""Whole chats, with the real loop and tools. A script stands in for the model's weights."""

import json
from decimal import Decimal

import pytest

from llmcalc.chat.chat import Chat
from llmcalc.config.settings import Settings
from llmcalc.events import Notice
from llmcalc.providers.local import provider
from llmcalc.providers.local.engine.server import Completion
from llmcalc.providers.local.openings import typed_out

RAMBLE = Completion("and so on", cut_off=True)
LONG = "And so on. " * 8
INDIRECT = Settings(save=False, direct=False)


class ScriptedEngine:
    prefix = ""

    def __init__(self):
        self.script, self.prompts, self.grammars = [], [], []

    def render(self, messages):
        return "".join(f"<{m['role']}>{m['content']}" for m in messages) + "<assistant>"

    def complete(self, prompt, *, grammar="", **options):
        self.prompts.append(prompt)
        self.grammars.append(grammar)
        text = self.script.pop(0)
        return Completion(text) if isinstance(text, str) else text


@pytest.fixture
def engine(monkeypatch):
    engine = ScriptedEngine()
    monkeypatch.setattr(provider.LocalModel, "_engine", lambda self: engine)
    monkeypatch.setattr(
        "llmcalc.providers.local.engine.prompt_cache.prepare", lambda *arguments: None
    )
    return engine


@pytest.fixture
def ask(engine):
    def ask(question, *script, chat=None):
        engine.script += script
        answer = (chat or Chat("local")).ask(question)
        assert not engine.script
        return answer

    return ask


def calls(answer):
    return [(c.name, json.loads(c.arguments)) for s in answer.steps for c in s.reply.calls]


def expressions(answer):
    return [line for _, arguments in calls(answer) for line in arguments["expressions"]]


def test_the_program_states_the_result(ask):
    answer = ask("what's 20598162 times 83106206?", "`20598162 * 83106206` =", "")
    assert calls(answer) == [("calculate", {"expressions": ["20598162 * 83106206"]})]
    assert (answer.text, answer.status) == ("20598162 * 83106206 = 1,711,835,094,393,372", "ok")


def test_a_rounded_result_is_used_by_name_so_no_digit_is_lost(ask, engine):
    answer = ask(
        "3 friends share 10 pies. How many do 9 such shares make?",
        "A share is 10 / 3 =",
        " pies.\nNine make 3.3333 * 9 =",
        " pies.\nAnswer: 30",
    )
    assert engine.prompts[1].endswith("A share is 10 / 3 = 3.3333")
    assert expressions(answer) == ["10 / 3", "r1 * 9"]
    assert answer.text.endswith("\nAnswer: 30") and answer.status == "ok"
    assert "Nine make ≈3.3333 * 9 = 30 pies." in answer.text


@pytest.mark.parametrize(
    ("wrote", "expression"),
    [
        ("He has 5 bags, so 3 pages * 40 friends =", "3 * 40"),
        ("It costs $1,200/month x 3 months =", "1,200 * 3"),
        ("For 3 days a total of 5 + 40 =", "5 + 40"),
        ("That is 15% of 40 * 3 =", "15% * 40 * 3"),
        ("The rest (which is (40 - 5) / 3 =", "(40 - 5) / 3"),
        ("The share is 5 / 40 * 100% =", "5 / 40 * 100"),
        ("He pays 40 * 0.85 =", "40 * (1 - 0.15)"),
    ],
)
def test_the_arithmetic_is_read_from_the_end_of_a_sentence(ask, wrote, expression):
    assert expressions(ask(f"Take 3, 5, 40, 15% and $1,200. {LONG}", wrote, "")) == [expression]


def test_a_follow_up_builds_on_an_earlier_result_and_its_unit(ask, engine):
    chat = Chat("local")
    chat.ask("7 km to miles")
    answer = ask("and in feet?", "`4.3496 mi to feet` =", "", chat=chat)
    assert "`7 km to miles` = 4.3496 mi" in engine.prompts[0]
    assert expressions(answer) == ["r1 to feet"]


def test_each_prompt_extends_the_last_so_nothing_is_read_twice(ask, engine):
    chat = Chat("local")
    ask("6 boxes of 7?", "There are 6 * 7 =", " in all.\nAnswer: 42", chat=chat)
    ask("thanks", "You're welcome!", chat=chat)
    first, second, third = engine.prompts
    assert second.startswith(first) and third.startswith(f"{second} in all.\nAnswer: 42")


def test_an_answer_that_was_not_computed_is_sent_back_to_be_computed(ask):
    answer = ask("From 9, take 3 and 2.", "9 - 3 =", ".\nAnswer: 4", ".\n6 - 2 =", ".\nAnswer: 4")
    assert expressions(answer) == ["9 - 3", "r1 - 2"]


def test_a_questioned_figure_leaves_only_the_equations(ask):
    answer = ask("6 boxes of 7?", "In 365 ways, 6 * 7 =", " in all.\nAnswer: 42")
    assert (answer.text, answer.status) == ("6 * 7 = 42\nAnswer: 42", "ok")


def test_questioned_talk_starts_again_without_digits(ask, engine):
    answer = ask("How far is it?", "It is 360 miles.", "I don't know the distance.")
    assert answer.text == "I don't know the distance."
    assert engine.prompts[0] == engine.prompts[1]
    assert ["closing" in g.partition("\n")[0] for g in engine.grammars] == [True, False]


def test_an_answer_in_words_is_kept(ask):
    answer = ask("Is 6 times 7 over 40?", "`6 * 7` =", "\nAnswer: Yes")
    assert answer.text == "6 * 7 = 42\nAnswer: Yes"


def test_nothing_is_left_of_a_sentence_whose_calculation_failed(ask):
    script = "Each is `6 chairs / 3` =", " chairs.\nEach is 6 / 3 =", "."
    assert ask("Share 6 chairs among 3.", *script).text == "Each is 6 / 3 = 2."


def test_it_sees_an_error_and_tries_again(ask, engine):
    answer = ask("Root of 49?", "`rooot(49)` =", "\n`sqrt(49)` =", "")
    assert "`rooot(49)` = error: " in engine.prompts[1]
    assert answer.text == "sqrt(49) = 7"


@pytest.mark.parametrize(
    "script",
    [
        ["`5 / 0` =", ""],
        ["`5 / 0` =", "\n`5 / 0` ="],
        ["`5 / 0` =", "\n`(5) / 0` =", "\n`5 / (0)` ="],
    ],
)
def test_an_error_that_it_cannot_mend_is_reported(ask, script):
    answer = ask("What is 5 over 0?", *script)
    assert answer.status == "error" and "division by zero" in answer.error


def test_repeating_itself_ends_the_answer(ask):
    assert ask("6 boxes of 7?", "`6 * 7` =", "\n`6 * 7` =").text == "6 * 7 = 42"


def test_rambling_is_never_an_answer(ask):
    assert ask("6 boxes of 7?", RAMBLE, "`6 * 7` =", "").text == "6 * 7 = 42"
    assert ask("6 boxes of 7?", RAMBLE, RAMBLE).status == "error"


def test_it_calls_the_users_functions(ask, engine):
    def weight(item: str, count: int = 1) -> Decimal:
        """Grams."""
        return Decimal("0.123456789") * count

    def double(amount: Decimal) -> Decimal:
        return 2 * amount

    answer = ask(
        "Twice the weight of 1,000 nuts?",
        '`weight("nuts, hex", count=1,000)` =',
        "\n`double(123.4568)` =",
        "",
        chat=Chat("local", tools=[weight, double], builtin_tools=False),
    )
    assert "weight(item, count=...): Grams." in engine.prompts[0]
    assert calls(answer) == [
        ("weight", {"item": "nuts, hex", "count": 1000}),
        ("double", {"amount": "r1"}),
    ]
    assert "\nAnswer: 246.913578" in answer.text and answer.status == "ok"


def test_after_a_misspelled_argument_it_may_quote_only_the_users_words(ask, engine):
    def stock(item: str) -> int:
        return {"easel": 712}[item]

    script = '`stock("easter")` =', '`stock("easel")` =', ""
    answer = ask("Count easel stock", *script, chat=Chat("local", tools=[stock]))
    assert answer.text == 'stock("easel") = 712'
    assert 'text ::= ("Count" | "easel" | "stock")' in engine.grammars[1]


def test_a_functions_words_are_passed_on(ask):
    def capital(country: str) -> str:
        return "Oslo"

    chat = Chat("local", tools=[capital])
    assert ask("Norway's capital?", '`capital("Norway")` =', "", chat=chat).text == "Oslo"


def test_it_queries_and_plots_a_loaded_table(ask, engine, tmp_path):
    (tmp_path / "shop.csv").write_text("item,amount\npen,3\nink,4\n")
    with Chat("local", files=["shop.csv"]) as chat:
        rows = ask("List them", "`SELECT item, amount FROM shop ORDER BY 2` =", "", chat=chat)
        chart = ask("Chart it", '`plot("bar", "r1.amount", x="r1.item")` =', "", chat=chat)
        total = ask("Total?", "`SELECT sum(amount) FROM shop` =", "", chat=chat)
        none = ask("Glue?", "`SELECT sum(amount) FROM shop WHERE item = 'glue'` =", "", chat=chat)
        half = ask("Half the total?", "`7 / 2` =", "", chat=chat)
    assert "Table shop: item VARCHAR" in engine.prompts[0]
    assert rows.text == "| item | amount |\n| --- | --- |\n| pen | 3 |\n| ink | 4 |"
    assert chart.steps[0].results[0].chart.y == (3, 4)
    assert (total.text, half.text) == ("7", "7 / 2 = 3.5")
    assert none.text == "No rows match, or the value is empty."
    assert {answer.status for answer in (rows, chart, total, none, half)} == {"ok"}


def test_instructions_and_remembered_numbers_reach_it(ask, engine):
    settings = Settings(save=False, instructions="Add 19% tax.")
    chat = Chat("local", confirm=lambda question: True)
    assert ask("Remember my rate: 85", '`remember("rate 85")` =', chat=chat).text == "Saved."
    ask("My rate?", "It is 85.", chat=Chat("local", settings=settings))
    assert "rate 85\nMy rate? Add 19% tax.<assistant>" in engine.prompts[-1]
    assert '"85"' in engine.grammars[-1] and '"19"' in engine.grammars[-1]


def test_without_tools_it_writes_freely_under_the_callers_system_text(ask, engine):
    chat = Chat("local", builtin_tools=False, tracing=False, system="Think.")
    assert ask("6 boxes of 7?", "It is 41.", chat=chat).text == "It is 41."
    assert engine.prompts[0].startswith("<system>Think.<user>") and engine.grammars == [""]


def test_it_says_once_that_it_is_small(ask):
    events = []
    chat = Chat("local", on_event=events.append)
    ask("hi", "Hello!", chat=chat)
    ask("bye", "Bye!", chat=chat)
    [notice] = [event for event in events if isinstance(event, Notice)]
    assert "small" in notice.text and "-m" in notice.text


def test_a_short_question_gets_one_formula_and_a_story_may_get_sentences(ask, engine):
    ask("What is 6 times 7?", "`6 * 7` =", "")
    ask(f"Ana has 6 boxes of 7. {LONG} How many?", "6 * 7 =", "")
    assert engine.grammars[0].startswith("root ::= named | code\n")
    assert engine.grammars[2].startswith("root ::= request")


def test_it_is_told_the_categories_that_the_question_names(ask, engine, tmp_path):
    (tmp_path / "shop.csv").write_text("item,amount\n" + "pen,3\nink,4\npad,5\ncap,6\n" * 3)
    with Chat("local", files=["shop.csv"]) as chat:
        ask("Total for Pens?", "`SELECT sum(amount) FROM shop WHERE item = 'pen'` =", "", chat=chat)
    assert engine.prompts[0].endswith(
        "item VARCHAR, amount BIGINT\nTotal for Pens? (item = 'pen')<assistant>"
    )


def test_a_number_that_stays_unused_is_pointed_out(ask):
    events = []
    chat = Chat("local", on_event=events.append)
    answer = ask("In 2031, what is 15% off 80?", "`80 * 0.85` =", "", chat=chat)
    assert expressions(answer) == ["80 * (1 - 0.15)"]
    assert Notice("The working leaves out 2031. Check that it should.") in events


@pytest.mark.parametrize(
    ("wrote", "result"),
    [
        ("5 km + 300 meters =", "5.3 km"),
        ("5 apples + 300 pears =", "305"),
        ("5 million - 300 thousand =", "4,700,000"),
        ("300 * 5 percent =", "15"),
    ],
)
def test_words_that_change_a_number_are_kept(ask, wrote, result):
    assert ask("5 and 300?", wrote, "").text == f"{wrote} {result}"


def test_a_constant_is_not_taken_for_a_result_that_looks_like_it(ask):
    chat = Chat("local")
    ask("How long is a wait of 720 minutes?", "`720 minutes to hours` =", "", chat=chat)
    assert ask("720 a month for a year?", "`720 * 12` =", "", chat=chat).text == "720 * 12 = 8640"


@pytest.mark.parametrize("final", ["30", "-30"])
def test_the_answer_keeps_its_sign(ask, final):
    answer = ask("80 and 50?", "80 - 50 =", "\n50 - 80 =", f"\nAnswer: {final}")
    assert answer.text.endswith(f"Answer: {final}")


def test_no_other_number_follows_the_last_result(ask):
    assert ask("80 and 50?", "50 + 80 =", ", so you owe 80.").text == "50 + 80 = 130."


@pytest.mark.parametrize(("agreed", "said"), [(True, "Saved."), (False, "Not saved")])
def test_asked_to_remember_it_must_call_the_tool(ask, engine, agreed, said):
    chat = Chat("local", confirm=lambda question: agreed)
    answer = ask("Remember that my rate is 85", '`remember("My rate is 85")` =', chat=chat)
    assert answer.status == "ok" and answer.text.startswith(said)
    assert engine.grammars[0].startswith("root ::= code\n")


def test_an_old_query_is_shown_only_to_a_question_that_refers_back(ask, engine, tmp_path):
    (tmp_path / "shop.csv").write_text("item,amount\npen,3\nink,4\n")
    pens = "`SELECT sum(amount) FROM shop WHERE item = 'pen'` ="
    with Chat("local", files=["shop.csv"]) as chat:
        ask("Total for pens?", pens, "", chat=chat)
        ask("And for ink?", pens.replace("pen", "ink"), "", chat=chat)
        assert pens in engine.prompts[-1]
        ask("What is the whole amount?", "`SELECT sum(amount) FROM shop` =", "", chat=chat)
    assert "WHERE item" not in engine.prompts[-1]
    assert engine.prompts[-2].endswith("amount BIGINT\nWhat is the whole amount?<assistant>")


def test_the_time_between_two_dates_is_taken_from_the_whole_dates(ask, engine):
    span = "February 2, 2026 - 14 October 2025"
    answer = ask("Days between 14 October 2025 and February 2, 2026?", f"`{span}` =", "")
    assert answer.text == f"{span} = 111 days"
    assert engine.grammars[0].startswith(f'root ::= "`" ("{span}" | ')


@pytest.mark.parametrize(
    "wrote",
    [
        "tip = rate * bill\n`15% * 80` =",
        "tip = rate * bill = 15% * 80 =",
        "tip = 15% * 80 =",
    ],
)
def test_a_formula_in_words_is_shown_as_its_name_alone(ask, wrote):
    answer = ask("A 15% tip on 80?", wrote, "")
    assert (expressions(answer), answer.text) == (["15% * 80"], "Tip: 15% * 80 = 12")


def test_a_short_question_that_stops_early_gets_its_last_step(ask):
    script = "one tyre = 270 / 3 =", "", "\ncost of 14 = 14 * 90 =", ""
    events = []
    chat = Chat("local", on_event=events.append)
    answer = ask("3 tyres cost 270. What would 14 cost?", *script, chat=chat)
    doubt = "The model stopped at 90, and was asked to use 14 too. Check that it should."
    assert Notice(doubt) in events
    assert answer.text == "One tyre: 270 / 3 = 90\nCost of 14: 14 * 90 = 1260\nAnswer: 1260"


@pytest.mark.parametrize(
    "step",
    ["\nspare = 14 * 2 =", "\ntwo tyres = 2 * 90 =", "\na = b\n`90 dollars - 14 months` =", RAMBLE],
)
def test_a_last_step_must_join_the_result_to_the_unused_number(ask, step):
    answer = ask("3 tyres cost 270. What would 14 cost?", "one tyre = 270 / 3 =", "", step)
    assert answer.text == "One tyre: 270 / 3 = 90"


def test_a_conversion_is_left_to_the_calculators_factors(ask, engine):
    answer = ask("I drove 207 miles. How far is that in km?", "`207 miles to km` =", "")
    assert engine.grammars[0] == 'root ::= "`" ("207 miles to km") "` ="'
    assert answer.text == "207 miles to km = 333.134208 km"


def test_its_first_failed_query_is_always_tried_again(ask, engine, tmp_path):
    (tmp_path / "shop.csv").write_text("item,amount\npen,3\nink,4\n")
    script = "`SELECT sum(cost) FROM shop` =", "`SELECT sum(amount) FROM shop` =", ""
    with Chat("local", files=["shop.csv"]) as chat:
        assert ask("Total cost?", *script, chat=chat).text == "7"
    assert engine.grammars[1].startswith("root ::= code\n")


def test_a_result_that_ends_in_5_is_rounded_as_tracing_expects(ask):
    script = "`1.23465 * 3 / 3` =", "\n`1.2347 * 2` =", "\nAnswer: 2.4693"
    answer = ask("Twice 1.23465 times 3 over 3?", *script)
    assert answer.status == "ok" and "≈1.2347 * 2 = 2.4693" in answer.text


def test_arithmetic_that_the_user_typed_out_is_calculated_as_it_stands(ask, engine):
    typed = "((1840 + 5512) * (9560 - 5718)) + 271821037"
    answer = ask(
        f"Please calculate {typed}.", f"`{typed}` =", chat=Chat("local", settings=INDIRECT)
    )
    assert engine.grammars == [f'root ::= "`" ("{typed}") "` ="']
    assert answer.text == f"{typed} = 300,067,421"


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("What do the 8 largest amounts add up to?", True),
        ("Average of the top five amounts", True),
        ("What is the total amount?", False),
        ("Top 5 items by average amount", False),
    ],
)
def test_a_subquery_is_taught_only_where_one_is_needed(ask, engine, tmp_path, question, shown):
    (tmp_path / "shop.csv").write_text("item,amount\npen,3\nink,4\n")
    with Chat("local", files=["shop.csv"]) as chat:
        ask(question, "`SELECT sum(amount) FROM shop` =", "", chat=chat)
    assert ("FROM (SELECT" in engine.prompts[0]) == shown


def test_a_filter_that_nobody_asked_for_is_pointed_out(ask, tmp_path):
    (tmp_path / "shop.csv").write_text("item,town,amount\npen,Oslo,3\nink,Bergen,4\n")
    sql = "SELECT sum(amount) FROM shop WHERE item = 'pen' AND town = 'Oslo'"
    events = []
    with Chat("local", files=["shop.csv"], on_event=events.append) as chat:
        ask("Total for pens?", f"`{sql}` =", "", chat=chat)
    doubt = "The query filters on 'Oslo', which you did not name. Check that it should."
    assert Notice(doubt) in events


@pytest.mark.parametrize("typed", ["1+2+3+...+100", "3 * 0.333...", "1 000 + 2 000", "80"])
def test_arithmetic_that_needs_interpreting_is_not_taken_as_typed(typed):
    assert typed_out(f"What is {typed}?") is None


def test_the_users_own_impossible_sum_is_not_blamed_on_the_models_size(ask):
    answer = ask("What is 1/0?", "`1/0` =", chat=Chat("local", settings=INDIRECT))
    assert "division by zero" in answer.error and "larger model" not in answer.error


def test_a_unit_that_begins_a_name_keeps_its_case(ask):
    assert ask("6 doses of 7?", "mg in all = 6 * 7 =", "").text == "mg in all: 6 * 7 = 42"

"""Ways in which models have failed in similar tools, each played through a whole chat."""

import pytest

from llmcalc import Chat
from llmcalc.config.settings import Settings
from tests.support.scripted import Scripted, calculate, call, calls

STOCK = "item,amount\ntea,13\nrice,24\nsalt,35\n"
LONG = "id,amount\n" + "".join(f"{n},{n * 7}\n" for n in range(1, 81))


def query(sql):
    return calls(call("query", sql=sql))


def ask(tmp_path, question, table, *script):
    path = tmp_path / "t.csv"
    path.write_text(table)
    settings = Settings(save=False, direct=False)
    with Chat(Scripted(*script), files=[path] if table else [], settings=settings) as chat:
        return chat.ask(question)


FLAGGED = {
    "operands joined as text": ("52 plus 26?", "", [], "5226"),
    "a guess": ("87654 + 32109 / 125?", "", [], "87910.5"),
    "a result miscopied": ("(900 - 250) * 4?", "", [calculate("(900-250)*4")], "2660"),
    "a tool that does not exist": ("17 threes?", "", [calls(call("times", a=17, b=3))], "54"),
    "a day count made up": ("Days from 4 May 2026 to 22 July 2026?", "", [], "81"),
    "no rows": ("How much jam?", STOCK, [query("SELECT amount FROM t WHERE item = 'jam'")], "18"),
    "a failed query": ("The total?", STOCK, [query("SELECT sum(amont) FROM t")], "75"),
    "a limit as a count": (
        "How many?",
        LONG,
        [query("SELECT count(*) FROM (FROM t LIMIT 9)")],
        "9",
    ),
    "a sum of the rows shown": ("The total?", LONG, [query("SELECT * FROM t")], "8925"),
}


@pytest.mark.parametrize("name", FLAGGED)
def test_a_figure_that_survives_its_retry_is_flagged(tmp_path, name):
    question, table, steps, wrong = FLAGGED[name]
    answer = ask(tmp_path, question, table, *steps, *[f"It is {wrong}."] * 2)
    assert (answer.status, [figure.text for figure in answer.figures]) == ("untraced", [wrong])


@pytest.mark.parametrize(
    ("sql", "text", "status"),
    [
        ("SELECT * FROM t LIMIT 10", "There are 10 rows.", "untraced"),
        ("SELECT id FROM t LIMIT 3", "There are 3 rows.", "untraced"),
        ("SELECT * FROM t LIMIT 10", "Here are 10 rows of its 80 rows.", "ok"),
        ("SELECT id + 100 FROM t WHERE id > 70", "The top 6 of 10 rows", "ok"),
        ("SELECT count(*) AS n FROM t WHERE id > 30", "There are 50 rows.", "ok"),
        ("SELECT amount FROM t WHERE id = 99", "It is $0.", "untraced"),
    ],
)
def test_a_cell_and_a_row_count_are_not_confused(tmp_path, sql, text, status):
    assert ask(tmp_path, "How many?", LONG, query(sql), text, text).status == status


def test_the_retry_can_end_in_the_right_value(tmp_path):
    answer = ask(tmp_path, "52 plus 26?", "", "It is 5226.", calculate("52+26"), "It is 78.")
    assert (answer.text, answer.status) == ("It is 78.", "ok")


def test_an_altered_operand_is_named(tmp_path):
    answer = ask(tmp_path, "4 + 4?", "", calculate("4+4"), calculate("4+7"), "It is 11.")
    assert (answer.figures[0].verdict, answer.assumptions) == ("assumed", ("7",))


def test_a_date_that_lost_a_digit_is_named(tmp_path):
    question = "Days from 4 May 2026 to 22 July 2026?"
    answer = ask(tmp_path, question, "", calculate("2026-07-02 - 2026-05-04"), "59 days")
    assert answer.assumptions == ("2026-07-02",)


def test_a_dropped_filter_passes(tmp_path):
    """The documented limit: the count is real, though it answers another question."""
    answer = ask(tmp_path, "How many cost over 20?", STOCK, query("SELECT count(*) FROM t"), "3")
    assert (answer.status, answer.figures[0].verdict) == ("ok", "traced")

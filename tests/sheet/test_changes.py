from pathlib import Path

import pytest

from llmcalc import Settings
from llmcalc.chat.conversation import Conversation
from llmcalc.chat.sheets import set_inputs
from llmcalc.core.errors import LlmcalcError
from tests.sheet.support import LOAN, chat_of, doubts_of_setting, query, values, write
from tests.support.scripted import Scripted, calculate, call, calls
from tests.ui.piped import chat as piped_chat
from tests.ui.piped import run


def test_set_shows_old_beside_new_and_undo_takes_it_back():
    ran = piped_chat(
        *LOAN, "other = years + 1", "/set apr = 5%", "payment", "/undo", "/undo", "payment"
    )
    assert ran.out.splitlines()[5:] == [
        "name\tworking\told\tnew",
        "apr\t\t6%\t5%",
        "payment\tround(pmt(apr/12, years*12, -price), 2)\t1199.1\t1073.64",
        "1073.64",
        "1199.1",
    ]


@pytest.mark.parametrize(
    ("lines", "setting", "expected"),
    [
        (["a = 5", "a * 2", "c = ans + r2"], "a = 1", {"a": "1", "c": "4"}),
        (["a = 5", "b = a * 2", "a = 7"], "a = 9", {"a": "9", "b": "18"}),
        (["a = 1", "x = a * 2", "y = x + 1", "x = 50"], "a = 2", {"a": "2", "x": "50", "y": "5"}),
        (["a = 1", "t = a", "t += 10", "t += a"], "a = 2", {"a": "2", "t": "14"}),
        (["a = 1", "b = 2", "c = a if a > 0 else b"], "a = -1, b = 7", {"c": "7"}),
        (["a = 1", "b = a + 1", "k = 4"], "a = k * 2", {"a": "8", "b": "9"}),
        (["a = 10", "b = a + 1"], "a = a * 2", {"a": "20", "b": "21"}),
        (["a = 1", "b = a + 1", "c = b * 2"], "b = 10", {"a": "1", "c": "20"}),
        (["a = 2", "f(x) = x * a", "y = f(3)"], "a = 5", {"y": "15"}),
        (["a = 2", "d = a * (3 m)", "m = 7"], "a = 4", {"d": "12 m", "m": "7"}),
        (["xs = [1, 2]", "s = sum(xs)"], "xs = [3, 4, 5]", {"s": "12"}),
        (["1 USD = 0.9 EUR", "e2 = 100 USD to EUR"], "EUR_per_USD = 0.8", {"e2": "€80"}),
        (["x = 250,000 * 0.05", "y = x + 1"], "5% = 6%; 250000 = 100", {"y": "7"}),
        (["x = 200 * 5/100 + 5", "y = 10 * 5%"], "5% = 6%", {"x": "17", "y": "0.6"}),
        (["x = 2^3 - 4"], "4 = -1; 2 = 4", {"x": "65"}),
    ],
)
def test_what_follows_a_change(lines, setting, expected):
    with chat_of(*lines) as chat:
        set_inputs(chat, setting)
        assert values(chat).items() >= expected.items()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("yaers = 1", 'did you mean "years"'),
        ("deposit = 1", "The inputs: price, apr, years"),
        ("years = 0", "Nothing was changed, as payment = "),
        ("apr = payment / 1000", "apr depends on itself: apr → payment → apr"),
        ("apr", "NAME = VALUE"),
        ("77 = 5", "77 is not typed in any step"),
        ("apr = [1%, 2%]; years = [1, 2]; price = [1, 2]", "one input or two"),
        ("years = [10, 0]", "With years = 0"),
    ],
)
def test_a_refused_change_leaves_no_trace(setting, message):
    with chat_of(*LOAN) as chat:
        before = values(chat), len(chat.records)
        with pytest.raises(LlmcalcError, match=message):
            set_inputs(chat, setting)
        assert (values(chat), len(chat.records)) == before


def test_what_cannot_follow_is_doubted():
    with chat_of("r = 5%", "low = 100 * r", "r = 6%", "high = 100 * r", "x = 100 * 1.06") as chat:
        assert doubts_of_setting(chat, "6% = 7%") == ["1.06 in x may hold 6%, and stays."]
        assert doubts_of_setting(chat, "r = 8") == [
            "r was 7% and is now 8: check the % sign.",
            "1.06 in x seems to be 1 + r, and did not follow r.",
            "low reads an earlier r; /set r1 changes that one.",
        ]
        assert values(chat)["low"] == "5"


def test_a_tool_is_not_run_again_and_a_typed_copy_of_an_input_is_doubted():
    def postage(kilos: int) -> int:
        """The price."""
        return kilos * 7

    script = [
        calculate("w = 35"),
        calls(call("postage", kilos="w")),
        calculate("t = r2 + 35"),
        "280",
    ]
    with chat_of("post 35 kilos", script=script, tools=[postage]) as chat:
        assert doubts_of_setting(chat, "w = 1") == [
            "r2 keeps its old value, as postage is not run again.",
            "35 is typed in t, and did not follow w.",
        ]


def test_plain_assignment_marks_what_it_leaves_stale():
    lines = ["a = 5", "b = a * 2", "c = b + 1", "n = 1", "n += 1", "a = 7", "/vars", "/set a = 7"]
    listed = piped_chat(*lines, "/vars", options=["--json"]).objects
    assert (listed[6]["variables"]["b"], listed[6]["stale"]) == ("10", ["b", "c"])
    assert (listed[8]["variables"]["c"], listed[8]["stale"]) == ("15", [])


def test_what_if_tables_change_nothing():
    lines = ["a = 1", "b = 10", "c = a * b", "/set a = 2, 3", "/set a = [2, 3] b = range(4, 6)"]
    assert piped_chat(*lines, "c", "sum(r4.c)").out.splitlines()[3:] == [
        *("a\tc", "2\t20", "3\t30"),
        *("c", "a\tb = 4\tb = 5", "2\t8\t10", "3\t12\t15"),
        *("10", "50"),
    ]


def test_the_model_sets_an_input_and_its_answer_is_traced():
    script = [
        calculate("price = 800", "rate = 5%", "tax = price * rate"),
        "The tax is 40.",
        calls(call("set_inputs", assignments=["rate = 7%"])),
        "It goes from 40 to 56.",
        calls(
            call("calculate", expressions=["all = price + tax"]),
            call("set_inputs", assignments="price = [100, 200]"),
        ),
        "At 100 it comes to 107, and at 200 to 214.",
    ]
    with chat_of("5% tax on 800", "now at 7%", "in all, for 100 or 200", script=script) as chat:
        assert [answer.has_tick for answer in chat.answers] == [True] * 3
        assert [answer.assumptions for answer in chat.answers] == [()] * 3
        assert values(chat) == {"price": "800", "rate": "0.07", "tax": "56", "all": "856"}


def test_an_assumption_does_not_become_the_users_by_being_computed_again():
    script = [calculate("n = 3", "cost = n * 47"), "141, assuming 47 each.", "It is 188."]
    with chat_of("what do 3 cost?", script=script) as chat:
        set_inputs(chat, "n = 4")
        assert chat.ask("and now?").assumptions == ("47",)


def test_queries_and_a_retyped_result_follow_and_all_of_it_resumes_and_replays():
    write("s.csv", "item,amount\npen,300\nink,455\ncap,20\n")
    script = [
        calculate("least = 100"),
        query("SELECT item, amount FROM s WHERE amount >= $least"),
        query("SELECT sum(amount) AS total FROM r2"),
        calculate("gross = 755 * 2"),
        "1510",
    ]
    with chat_of("double those of 100 or more", script=script, files=["s.csv"], save=True) as chat:
        assert not set_inputs(chat, "least = 400").doubts
        assert values(chat)["gross"] == "910"
        assert set_inputs(chat, "least = [1, 300]").table.rows == (
            ("1", "775", "1550"),
            ("300", "755", "1510"),
        )
    with Conversation(Scripted(), resume="last", settings=Settings()) as chat:
        assert values(chat) == {"least": "400", "gross": "910"}
        set_inputs(chat, "least = 1")
        assert values(chat)["gross"] == "1550"
    replayed = run("replay", "last", "--json").objects
    assert [step["changed"] for step in replayed if step["new"]] == [False] * 12


def test_a_changed_file_makes_only_its_own_results_stale():
    write("a.csv", "n\n1\n")
    write("b.csv", "n\n2\n")
    lines = ["/sql FROM a", "/sql FROM b", "x = r1.n[1]", "y = r2.n[1]"]
    assert piped_chat(*lines, options=["-f", "a.csv", "-f", "b.csv"]).code == 0
    Path("a.csv").write_text("n\n5\n")
    resumed = piped_chat("/vars", "/sql FROM r2", "/sql FROM r1", options=["-c", "--json"]).objects
    assert (resumed[0]["variables"], resumed[0]["stale"]) == ({"x": "1", "y": "2"}, ["x"])
    assert (resumed[1]["rows"], resumed[2]["status"]) == ([["2"]], "error")
